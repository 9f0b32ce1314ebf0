//! A PowerShell script beside each of an entry's shell scripts. Where there is no `sh`, it runs that script's line.

use super::{generated, script};

pub const EXTENSION: &str = "ps1";

/// The line stays in the other file because Windows PowerShell reads a script as UTF-8 only after a byte order mark,
/// which would hide the first line from the agent. That line lifts the default ban on scripts.
fn source() -> String {
    let (comment, other) = (generated::comment(), script::EXTENSION);
    format!(
        r#"#!powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -File
# {comment}
# Runs the .{other} file of the same name, unless sh is there to do that.
$sh = if ($IsLinux -or $IsMacOS) {{ 'sh' }} else {{ 'sh.exe' }}
if (Get-Command $sh -CommandType Application -ErrorAction Ignore) {{ exit }}
Invoke-Expression (Get-Content -LiteralPath ($PSCommandPath -replace '{EXTENSION}$', '{other}') -Raw -Encoding UTF8)
"#
    )
}

pub fn damage(text: &str) -> Option<&'static str> {
    code_in(text).ne(code_in(&source())).then_some(generated::CHANGED_SCRIPT)
}

fn code_in(text: &str) -> impl Iterator<Item = &str> {
    text.lines().enumerate().filter(|(number, line)| *number == 0 || !line.starts_with('#')).map(|(_, line)| line)
}

/// A user's own hook keeps the name, since no other would have the agent give it to PowerShell.
pub fn with_entry(text: Option<&str>, is_wanted: bool) -> anyhow::Result<Option<String>> {
    let is_users = text.is_some_and(|text| !generated::may_replace(text));
    generated::replace(text, (is_wanted && !is_users).then(source))
}
