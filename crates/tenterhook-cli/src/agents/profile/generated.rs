//! What the files that are all tenterhook's have in common: a first comment that says so.

use anyhow::ensure;

const MARK: &str = "Written by `tenterhook install`";

pub const CHANGED_SCRIPT: &str = "it is not the script that `install` writes";

pub fn comment() -> String {
    format!("{MARK}, which replaces any change.")
}

pub fn is_ours(text: &str) -> bool {
    text.contains(MARK)
}

pub fn may_replace(text: &str) -> bool {
    is_ours(text) || text.trim().is_empty()
}

/// What is to become of a file that holds `text`. `wanted` is none if the entry is to go. Another's file is never lost.
pub fn replace(text: Option<&str>, wanted: Option<String>) -> anyhow::Result<Option<String>> {
    let Some(text) = text else { return Ok(wanted) };
    let Some(wanted) = wanted else { return Ok((!is_ours(text)).then(|| text.to_owned())) };
    ensure!(may_replace(text), "tenterhook did not write it; give it another name");
    Ok(Some(if with_plain_line_endings(text) == wanted { text.to_owned() } else { wanted }))
}

/// Git may have changed them.
pub fn with_plain_line_endings(text: &str) -> String {
    text.replace("\r\n", "\n")
}
