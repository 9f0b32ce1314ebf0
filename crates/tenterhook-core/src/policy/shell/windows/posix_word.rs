//! Writes text and variables as parts of a POSIX word.

use crate::tools::single_quoted;

/// Text as a part of a POSIX word, in quotes only where it needs them.
pub(super) fn literal(text: &str) -> String {
    let is_plain = |next: char| next.is_alphanumeric() || "-_./:,=@%+~".contains(next);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    single_quoted(text)
}

/// The same for text without quotes, whose wildcards stay wildcards.
pub(super) fn unquoted(text: &str) -> String {
    let part = |part: &str| match part.strip_suffix(['*', '?']) {
        Some("") => part.to_owned(),
        Some(before) => literal(before) + &part[before.len()..],
        None => literal(part),
    };
    text.split_inclusive(['*', '?']).map(part).collect()
}

/// A variable as a part of a POSIX word. One whose name cannot be written there is simply unknown.
pub(super) fn variable(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
    format!("\"${{{}}}\"", if is_plain { name } else { "_" })
}

/// Windows finds these in any case.
pub(super) fn environment_variable(name: &str) -> String {
    match name.to_ascii_uppercase().as_str() {
        "TEMP" | "TMP" => variable("TMPDIR"),
        "HOMEPATH" => variable("HOME"),
        // It comes before `HOMEPATH`, which stands for both.
        "HOMEDRIVE" => String::new(),
        "CD" => variable("PWD"),
        name => variable(name),
    }
}
