//! The shells of Windows. A line for one of them is restated for a POSIX shell, and the one reader reads that.
//!
//! A restated line is only ever read, never run. It keeps the commands, words, pipes and redirections, with `/` for
//! each backslash.

mod choice;
mod cmd;
pub mod cmdlet;
#[cfg(test)]
mod everyday_tests;
mod posix_word;
mod powershell;
#[cfg(test)]
mod tests;

pub use self::choice::likely_shells;
use super::word::Word;
use crate::tools::ShellKind;

pub(super) struct Restated {
    pub text: String,
    pub signs: Signs,
}

/// What a parser has noticed about a line.
#[derive(Clone, Copy, Default)]
pub(super) struct Signs {
    /// It does not parse.
    pub broken: bool,
    /// It has syntax or commands that only this shell has.
    own: bool,
    /// It has another shell's syntax.
    foreign: bool,
}

/// None if the line is for a POSIX shell already.
pub(super) fn restate(kind: ShellKind, line: &str) -> Option<Restated> {
    let plain = || line.replace("\r\n", "\n").replace(r"\\?\UNC\", "//").replace(r"\\?\", "").replace('\\', "/");
    match kind {
        ShellKind::Posix => None,
        ShellKind::PowerShell => Some(powershell::restate(&plain())),
        ShellKind::Cmd => Some(cmd::restate(&plain())),
    }
}

/// The line that `pwsh -Command` or `cmd /c` is given, with the shell that runs it.
pub(super) fn inner_line(program: &str, arguments: &[Word]) -> Option<(ShellKind, Vec<Word>)> {
    let (kind, options): (_, &[&str]) = match program {
        "pwsh" | "powershell" => (ShellKind::PowerShell, &["-c", "-command"]),
        // Git Bash needs the second slash, or it takes the option for a path.
        "cmd" => (ShellKind::Cmd, &["/c", "//c", "/k", "//k"]),
        _ => return None,
    };
    let start = arguments.iter().position(|word| options.iter().any(|it| word.text.eq_ignore_ascii_case(it)))?;
    let words = &arguments[start + 1..];
    // With `-`, PowerShell reads the line from stdin.
    words.first().filter(|word| word.text != "-")?;
    // cmd gets its words with their quotes, and PowerShell without.
    let keeps_quotes = kind == ShellKind::Cmd && words.len() > 1;
    let as_passed = |word: &Word| match word.known() {
        Some(text) if keeps_quotes && text.contains(' ') => Word::literal(format!("\"{text}\"")),
        _ => word.clone(),
    };
    Some((kind, words.iter().map(as_passed).collect()))
}

/// The program and the argument in a word such as `cd..` or `cd\`, where both shells need no space.
fn split_glued_cd(word: &str) -> Option<(&str, &str)> {
    let (program, argument) = word.split_at_checked("cd".len())?;
    let is_glued = argument.starts_with("..") || argument == "/";
    (program.eq_ignore_ascii_case("cd") && is_glued).then_some((program, argument))
}
