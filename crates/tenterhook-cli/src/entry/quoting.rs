//! Makes a path or a reply one word of an entry's line, which means the same in every shell that may get it.

use std::fmt::Write;

use tenterhook_core::config::entry_ending::Shells;

/// A path as an entry names it. Every shell on Windows takes slashes, and Git Bash nothing else.
pub fn path_text(path: &std::path::Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

/// On Windows the quotes open after the drive: to PowerShell, a line that starts with one is a string and no command,
/// and cmd.exe may take that quote away.
pub fn path(path: &str, shells: Shells) -> String {
    let is_windows = path.get(1..2) == Some(":") || path.starts_with("//");
    let Some((drive, rest)) = path.split_at_checked(2).filter(|_| is_windows) else {
        return shlex::try_quote(path).unwrap_or_default().into_owned();
    };
    if shells == Shells::ShAndCmd {
        return format!("{drive}\"{rest}\"");
    }
    let letters: Vec<char> = rest.chars().collect();
    let mut word = drive.to_owned();
    for run in letters.chunk_by(|one, other| is_single_quote(*one) == is_single_quote(*other)) {
        let quote = if is_single_quote(run[0]) { '"' } else { '\'' };
        word.extend([quote].iter().chain(run).chain([&quote]));
    }
    word
}

/// A JSON reply. Shells differ on how to quote a quote, so for any but sh, JSON's own escapes do that work.
pub fn reply(json: &str, shells: Shells) -> String {
    if shells == Shells::Sh {
        return for_sh(json);
    }
    let mut word = String::from("'");
    let mut previous = ' ';
    let mut letters = json.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next().unwrap_or_default() {
                // A backslash before a quote would not survive the command line of Windows.
                escaped @ ('"' | '\\') => push_escaped(&mut word, escaped),
                other => word.extend(['\\', other]),
            },
            // Windows would recode what is not ASCII, and cmd.exe obeys its operators inside any quotes but its own.
            _ if !letter.is_ascii() || "'`$&|<>^%".contains(letter) || starts_a_comment(previous, letter) => {
                push_escaped(&mut word, letter);
            }
            _ => word.push(letter),
        }
        previous = letter;
    }
    word + "'"
}

/// One word of sh. Agents expand `$NAME` in their settings, and one cuts comments out of them, whatever the quotes.
/// So the word is closed and opened again inside each of those.
pub fn for_sh(text: &str) -> String {
    let mut word = String::from("'");
    let mut previous = ' ';
    for letter in text.chars() {
        if previous == '$' || starts_a_comment(previous, letter) {
            word.push_str("''");
        }
        if is_single_quote(letter) {
            word.extend(['\'', '"', letter, '"', '\'']);
        } else {
            word.push(letter);
        }
        previous = letter;
    }
    word + "'"
}

/// PowerShell takes the curly ones for quotes too.
fn is_single_quote(letter: char) -> bool {
    matches!(letter, '\'' | '\u{2018}'..='\u{201b}')
}

fn starts_a_comment(previous: char, letter: char) -> bool {
    previous == '/' && matches!(letter, '/' | '*')
}

fn push_escaped(json: &mut String, letter: char) {
    for unit in letter.encode_utf16(&mut [0; 2]) {
        let _ = write!(json, "\\u{unit:04x}");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_windows_path_does_not_start_with_a_quote_and_sh_reads_it_back() {
        let program = "C:/Users/O'Brien & Co/tenterhook.exe";
        assert_eq!(path(program, Shells::ShAndPowerShell), r#"C:'/Users/O'"'"'Brien & Co/tenterhook.exe'"#);
        assert_eq!(path(program, Shells::ShAndCmd), r#"C:"/Users/O'Brien & Co/tenterhook.exe""#);
        for shells in [Shells::Sh, Shells::ShAndPowerShell, Shells::ShAndCmd] {
            assert_eq!(shlex::split(&path(program, shells)).unwrap(), [program]);
        }
    }

    #[test]
    fn a_reply_for_several_shells_has_no_operator_and_keeps_its_value() {
        let value = json!({"reason": "it's \"a\" \\ `b` $c %d% & e | f <g> ^ // /* \n é ’ 🪝"});
        let word = reply(&value.to_string(), Shells::ShAndCmd);
        let text = word.trim_matches('\'');
        assert!(text.is_ascii() && !text.contains(['\'', '`', '$', '&', '|', '<', '>', '^', '%']), "{text}");
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), value);
    }
}
