//! What the files that are all tenterhook's have in common: a first comment that says so.

use anyhow::ensure;

const MARK: &str = "Written by `tenterhook install`";

pub fn comment() -> String {
    format!("{MARK}, which replaces any change.")
}

pub fn is_ours(text: &str) -> bool {
    text.contains(MARK)
}

/// What is to become of a file that holds `text`. `wanted` is none if the entry is to go. Another's file is never lost.
pub fn replace(text: &str, wanted: Option<String>) -> anyhow::Result<String> {
    let Some(wanted) = wanted else { return Ok(if is_ours(text) { String::new() } else { text.to_owned() }) };
    ensure!(is_ours(text) || text.trim().is_empty(), "tenterhook did not write it; give it another name");
    // Git may have changed the line endings.
    let plain = |text: &str| text.replace("\r\n", "\n");
    Ok(if plain(text) == plain(&wanted) { text.to_owned() } else { wanted })
}
