//! The scripts of the project that a hook's command names, and how to have it run others in their place.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use crate::config::hook::{Handler, Hook, SCRIPT_ENDINGS};

/// Programs whose next word is a script, whatever its name.
const INTERPRETERS: [&str; 10] = ["sh", "bash", "zsh", "dash", "python", "python3", "py", "node", "ruby", "perl"];

const PROJECT_NAMES: [&str; 7] = [
    "$CLAUDE_PROJECT_DIR/",
    "${CLAUDE_PROJECT_DIR}/",
    "$env:CLAUDE_PROJECT_DIR/",
    "${env:CLAUDE_PROJECT_DIR}/",
    "$OPENHANDS_PROJECT_DIR/",
    "${OPENHANDS_PROJECT_DIR}/",
    "$(git rev-parse --show-toplevel)/",
];
const PLUGIN_NAMES: [&str; 2] = ["$CLAUDE_PLUGIN_ROOT/", "${CLAUDE_PLUGIN_ROOT}/"];

/// The scripts, by their paths from the project. They need not exist.
pub fn of(hook: &Hook, project: &Path) -> Vec<String> {
    mentions(hook, project).into_iter().map(|(_, script)| script).collect()
}

/// Puts the path that `copy_of` gives in the place of each script for which it gives one.
pub fn redirect(hook: &mut Hook, project: &Path, mut copy_of: impl FnMut(&str) -> Option<PathBuf>) {
    let mentions = mentions(hook, project);
    let Handler::Command(fields) = &mut hook.handler else { return };
    // From the end, so that the earlier places stay right.
    for (place, script) in mentions.into_iter().rev() {
        let Some(copy) = copy_of(&script).map(|copy| copy.to_string_lossy().into_owned()) else { continue };
        match (place, &mut fields.args) {
            (Place::InLine(range), _) => fields.command.replace_range(range, &quoted(&copy)),
            (Place::Argument(index), Some(args)) => args[index] = copy,
            (Place::Program | Place::Argument(_), _) => fields.command = copy,
        }
    }
}

pub fn has_a_scripts_ending(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending))
}

/// Where a word stands in a hook's fields.
enum Place {
    InLine(Range<usize>),
    Program,
    Argument(usize),
}

struct Word {
    place: Place,
    /// Without its quotes.
    text: String,
    begins_a_command: bool,
}

fn mentions(hook: &Hook, project: &Path) -> Vec<(Place, String)> {
    let Handler::Command(fields) = &hook.handler else { return Vec::new() };
    let words = match &fields.args {
        None => words(&fields.command),
        Some(args) => {
            let argument = |(index, text): (usize, &String)| Word {
                place: Place::Argument(index),
                text: text.clone(),
                begins_a_command: false,
            };
            let program = Word { place: Place::Program, text: fields.command.clone(), begins_a_command: true };
            [program].into_iter().chain(args.iter().enumerate().map(argument)).collect()
        }
    };
    let mut found = Vec::new();
    let mut follows_an_interpreter = false;
    for Word { place, text, begins_a_command } in words {
        let text = text.replace(std::path::MAIN_SEPARATOR, "/");
        // Any other file is data, and a guard may well be asking whether it is there.
        let is_script =
            if begins_a_command { text.contains('/') } else { follows_an_interpreter || has_a_scripts_ending(&text) };
        follows_an_interpreter = text.rsplit('/').next().is_some_and(|name| INTERPRETERS.contains(&name));
        if is_script && let Some(script) = in_project(&text, hook, project) {
            found.push((place, script));
        }
    }
    found
}

fn in_project(word: &str, hook: &Hook, project: &Path) -> Option<String> {
    let after = |names: &[&str]| names.iter().find_map(|name| word.strip_prefix(name));
    let (base, rest) = match (after(&PROJECT_NAMES), after(&PLUGIN_NAMES)) {
        (Some(rest), _) => (project, rest),
        (_, Some(rest)) => (hook.source.plugin.as_ref()?.root.as_path(), rest),
        _ => (project, word),
    };
    if rest.contains(['$', '`', '*', '?', '=', '\n']) || rest.starts_with(['-', '~']) {
        return None;
    }
    let whole: PathBuf = base.join(rest).components().collect();
    let inner = whole.strip_prefix(project).ok()?;
    let stays_inside = inner.components().all(|part| matches!(part, Component::Normal(_)));
    inner.to_str().filter(|inner| stays_inside && !inner.is_empty()).map(str::to_owned)
}

/// The words of a shell line, without the files that it writes. The shell reader cannot serve here: it keeps no places.
fn words(line: &str) -> Vec<Word> {
    let mut found = Vec::new();
    let (mut begins_a_command, mut is_written) = (true, false);
    let mut at = 0;
    while let Some(next) = line[at..].chars().next() {
        if ends_a_word(next) {
            begins_a_command |= ";&|(\n".contains(next);
            is_written |= next == '>';
            at += next.len_utf8();
            continue;
        }
        let (text, length) = word(&line[at..]);
        let leads_on = ["exec", "if", "then", "else", "do", "!", "{"].contains(&text.as_str()) || text.contains('=');
        if !is_written {
            found.push(Word { place: Place::InLine(at..at + length), text, begins_a_command });
        }
        (begins_a_command, is_written) = (begins_a_command && leads_on, false);
        at += length;
    }
    found
}

fn ends_a_word(character: char) -> bool {
    character.is_ascii_whitespace() || ";&|()<>".contains(character)
}

/// The word at the start of `text` without its quotes, and its length as written.
fn word(text: &str) -> (String, usize) {
    let mut plain = String::new();
    let (mut quote, mut open_brackets) = (None, 0);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '(' if quote != Some('\'') && (open_brackets > 0 || plain.ends_with('$')) => open_brackets += 1,
            ')' if open_brackets > 0 => open_brackets -= 1,
            _ if open_brackets > 0 => {}
            '\\' if quote.is_none() => {
                plain.extend(characters.next().map(|(_, escaped)| escaped));
                continue;
            }
            '"' | '\'' if quote.is_none_or(|open| open == character) => {
                quote = quote.xor(Some(character));
                continue;
            }
            _ if quote.is_none() && ends_a_word(character) => return (plain, at),
            _ => {}
        }
        plain.push(character);
    }
    (plain, text.len())
}

fn quoted(path: &str) -> String {
    if cfg!(windows) {
        // The one form that Git Bash, PowerShell and cmd all read.
        return format!("\"{}\"", path.replace('\\', "/"));
    }
    crate::tools::single_quoted(path)
}

#[cfg(all(test, unix))]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::config::hook::SourceKind;
    use crate::config::loader::Loader;
    use crate::os::environment::Environment;

    fn redirected(mut handler: Value) -> String {
        let environment = Environment::new("/project");
        let mut loader = Loader::new(&environment);
        handler["type"] = "command".into();
        loader.value("settings", SourceKind::Settings, &json!({"hooks": {"Stop": [{"hooks": [handler]}]}}));
        let mut hook = loader.hooks.remove(0);
        redirect(&mut hook, Path::new("/project"), |script| Some(Path::new("/copy").join(script)));
        let Handler::Command(fields) = hook.handler else { unreachable!() };
        fields.line()
    }

    #[test]
    fn scripts_are_found_however_they_are_written() {
        for (line, expected) in [
            (r#""$CLAUDE_PROJECT_DIR"/hooks/guard"#, "'/copy/hooks/guard'"),
            (
                r#"python3 -I "${CLAUDE_PROJECT_DIR}/my hooks/g.py" || exit 2"#,
                "python3 -I '/copy/my hooks/g.py' || exit 2",
            ),
            (r#"& "$env:CLAUDE_PROJECT_DIR/g.ps1""#, "& '/copy/g.ps1'"),
            ("A=1 ./guard;sh check", "A=1 '/copy/guard';sh '/copy/check'"),
            ("[ -x g.sh ] && /project/g.sh", "[ -x '/copy/g.sh' ] && '/copy/g.sh'"),
            (r#"bash "$(git rev-parse --show-toplevel)/é.sh""#, "bash '/copy/é.sh'"),
            ("$(git rev-parse --show-toplevel)/g 2>&1", "'/copy/g' 2>&1"),
        ] {
            assert_eq!(redirected(json!({"command": line})), expected);
        }
        let args = ["${CLAUDE_PROJECT_DIR}/g.py", "data.txt"];
        assert_eq!(redirected(json!({"command": "python3", "args": args})), "python3 /copy/g.py data.txt");
        assert_eq!(redirected(json!({"command": "${CLAUDE_PROJECT_DIR}/g", "args": []})), "/copy/g");
    }

    #[test]
    fn data_and_files_elsewhere_are_left_alone() {
        for line in [
            "test -f ./.freeze && exit 2",
            "cat > seen.sh",
            "/usr/bin/sh -c 'exit 0'",
            "sh ../outside.sh ~/mine.sh $HOME/a.sh",
            "prettier *.js",
            "echo 'unclosed",
        ] {
            assert_eq!(redirected(json!({"command": line})), line);
        }
    }
}
