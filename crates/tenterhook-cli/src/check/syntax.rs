//! Asks the system's own shell whether a script parses. With `-n` a shell reads its input and runs none of it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tenterhook_core::os::paths;

use super::script::Language;
use super::system::System;

/// Why a shell does not accept a script.
#[derive(Clone)]
pub struct Rejection {
    /// From 1.
    pub line: usize,
    /// In the shell's words.
    pub cause: String,
}

/// `None` too if the system has no such shell.
pub fn rejection(text: &str, language: Language, system: &System) -> Option<Rejection> {
    let mut file = tempfile::NamedTempFile::new().ok()?;
    file.write_all(text.as_bytes()).ok()?;
    let mut shell = Command::new(parser(language, system)?);
    // A script may switch on this syntax as it runs.
    if language == Language::Bash && text.contains("extglob") {
        shell.args(["-O", "extglob"]);
    }
    for startup in ["BASH_ENV", "ENV", "SHELLOPTS", "BASHOPTS"] {
        shell.env_remove(startup);
    }
    let output = shell.arg("-n").arg(file.path()).env("LC_ALL", "C").stdin(Stdio::null()).output().ok()?;
    let complaint = pattern!(r"(?m): (?:line )?(\d+): ((?:[Ss]yntax error|unexpected|conditional).*)");
    let stderr = String::from_utf8_lossy(&output.stderr);
    let (_, [line, cause]) = complaint.captures(&stderr)?.extract();
    let cause = cause.trim().trim_start_matches("Syntax error: ").trim_start_matches("syntax error");
    Some(Rejection { line: line.parse().ok()?, cause: cause.trim_start_matches([':', ' ']).to_owned() })
}

/// Never one from the project that is being checked, into which the `PATH` may lead.
fn parser(language: Language, system: &System) -> Option<PathBuf> {
    if cfg!(windows) {
        // Git Bash is found beside the first `git` on the `PATH`.
        let is_outside = |bash: &PathBuf| !paths::is_inside(bash, system.environment.project());
        return system.git_bash().filter(|bash| language == Language::Bash && is_outside(bash));
    }
    let candidates: &[&str] = match language {
        Language::Sh => &["/bin/dash", "/usr/bin/dash", "/bin/sh"],
        // The bash of macOS is too old for many scripts, so its users install another.
        Language::Bash => &["/opt/homebrew/bin/bash", "/usr/local/bin/bash", "/usr/bin/bash", "/bin/bash"],
        _ => &[],
    };
    candidates.iter().map(Path::new).find(|shell| shell.is_file()).map(Path::to_owned)
}
