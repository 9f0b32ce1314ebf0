//! Arguments for the programs of MSYS and Cygwin, such as Git Bash.
//!
//! They read `\"` as a quote only inside quotes, halve every `\\` there, and expand `*`, `{}` and `~` outside.

use std::io;
use std::path::Path;

/// MSYS drops the rest of a longer argument without a word.
const LONGEST: usize = 8186;

pub fn comes_with_it(program: &Path) -> bool {
    let is_there = |library: &str| program.with_file_name(library).is_file();
    // Git's `bin` holds launchers, which hand their line on to the shells in `usr/bin`.
    let is_shell =
        program.file_stem().is_some_and(|name| ["bash", "sh"].iter().any(|it| name.eq_ignore_ascii_case(it)));
    is_there("msys-2.0.dll") || is_there("cygwin1.dll") || is_shell && is_there("../usr/bin/msys-2.0.dll")
}

pub fn quote(arg: &str) -> io::Result<String> {
    if arg.encode_utf16().count() > LONGEST {
        let cause = format!("Git Bash would cut an argument of more than {LONGEST} characters short; use a script");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    // In a word that starts with a drive, a backslash escapes nothing. An empty string in front hides the drive.
    let in_front = if arg.get(1..2) == Some(":") { "''" } else { "" };
    Ok(format!("{in_front}\"{}\"", arg.replace('\\', r"\\").replace('"', "\\\"")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_argument_is_quoted_and_one_that_would_be_cut_is_refused() {
        assert_eq!(quote(r#""$DIR"/a.sh"#).unwrap(), r#""\"$DIR\"/a.sh""#);
        assert_eq!(quote(r"C:\a\").unwrap(), r#"''"C:\\a\\""#);
        assert!(quote(&"x".repeat(LONGEST)).is_ok() && quote(&"x".repeat(LONGEST + 1)).is_err());
    }

    #[test]
    fn its_programs_are_known_by_the_library_beside_them() {
        let git = tempfile::tempdir().unwrap();
        for directory in ["bin", "usr/bin"] {
            std::fs::create_dir_all(git.path().join(directory)).unwrap();
        }
        std::fs::write(git.path().join("usr/bin/msys-2.0.dll"), "").unwrap();
        let programs = ["usr/bin/grep.exe", "bin/bash.exe", "bin/git.exe", "bash.exe"];
        assert_eq!(programs.map(|it| comes_with_it(&git.path().join(it))), [true, true, false, false]);
    }
}
