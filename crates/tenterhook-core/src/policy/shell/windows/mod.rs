//! The shells of Windows. A line for one of them is restated for a POSIX shell, and the one reader reads that.
//!
//! A restated line is only ever read, never run. It keeps the commands, words, pipes and redirections, with `/` for
//! each backslash.

mod cmd;
pub mod cmdlet;
mod powershell;
#[cfg(test)]
mod tests;

use super::word::Word;
use super::{Doubt, MAX_BYTES};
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

/// How well a line suits a shell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Unlikely,
    Possible,
    Evident,
}

fn fit(kind: ShellKind, line: &str) -> Fit {
    let signs = match restate(kind, line) {
        Some(restated) => restated.signs,
        None => Signs { broken: super::read(line).doubts.contains(&Doubt::Syntax), ..Signs::default() },
    };
    match signs {
        Signs { foreign: true, .. } | Signs { broken: true, own: false, .. } => Fit::Unlikely,
        Signs { own: true, .. } => Fit::Evident,
        _ => Fit::Possible,
    }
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

/// Of the shells that may run a line, those that it suits best. Reading it as the others would find commands and paths
/// that its writer never meant: to `cmd.exe`, `rm a; cd ..` removes `..`.
pub fn likely_shells(possible: &[ShellKind], line: &str) -> Vec<ShellKind> {
    if line.len() > MAX_BYTES {
        return possible.to_vec();
    }
    let fits: Vec<Fit> = possible.iter().map(|kind| fit(*kind, line)).collect();
    let best = fits.iter().copied().max().unwrap_or(Fit::Unlikely);
    let likely: Vec<ShellKind> =
        possible.iter().zip(&fits).filter(|(_, fit)| **fit == best).map(|(kind, _)| *kind).collect();
    match best {
        // Most lines are written for a POSIX shell, among them the test cases that a team shares.
        Fit::Unlikely if !possible.contains(&ShellKind::Posix) => [possible, &[ShellKind::Posix]].concat(),
        // Nearly any text parses in cmd, so that alone rules out no other shell.
        Fit::Possible if likely == [ShellKind::Cmd] => possible.to_vec(),
        _ => likely,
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

/// Text as a part of a POSIX word, in quotes only where it needs them.
fn literal(text: &str) -> String {
    let is_plain = |next: char| next.is_alphanumeric() || "-_./:,=@%+~".contains(next);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The same for text without quotes, whose wildcards stay wildcards.
fn unquoted(text: &str) -> String {
    let part = |part: &str| match part.strip_suffix(['*', '?']) {
        Some("") => part.to_owned(),
        Some(before) => literal(before) + &part[before.len()..],
        None => literal(part),
    };
    text.split_inclusive(['*', '?']).map(part).collect()
}

/// A variable as a part of a POSIX word. One whose name cannot be written there is simply unknown.
fn variable(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
    format!("\"${{{}}}\"", if is_plain { name } else { "_" })
}

/// Windows finds these in any case.
fn environment_variable(name: &str) -> String {
    match name.to_ascii_uppercase().as_str() {
        "TEMP" | "TMP" => variable("TMPDIR"),
        "HOMEPATH" => variable("HOME"),
        // It comes before `HOMEPATH`, which stands for both.
        "HOMEDRIVE" => String::new(),
        "CD" => variable("PWD"),
        name => variable(name),
    }
}
