//! What a tool without a row does, going by its name and the names in its input. `docs/rules.md` lists these words.

use serde_json::Value;

use super::implied::Use;
use super::{Role, mcp, single_quoted};
use crate::base::json::{self, Object};
use crate::base::limits;
use crate::os::paths::MAX_PATH;

const COMMANDS: &[&str] = &["command", "commands", "cmd", "cmds", "cmdline", "commandline"];
const URLS: &[&str] = &["url", "urls", "uri", "uris", "href"];
const PATHS: &[&str] = &[
    "path",
    "paths",
    "file",
    "files",
    "dir",
    "dirs",
    "directory",
    "directories",
    "filepath",
    "filepaths",
    "filename",
    "filenames",
    "source",
    "destination",
    "target",
];
/// Whole names, with their words run together.
const WORKING_DIRECTORIES: &[&str] = &["cwd", "workdir", "workingdir", "workingdirectory"];
const ARGUMENTS: &[&str] = &["args", "arguments", "argv"];

const READING: &[&str] = &[
    "read", "get", "list", "ls", "view", "show", "cat", "search", "find", "grep", "glob", "stat", "info", "tree",
    "fetch", "inspect", "describe", "query", "diff", "status", "log",
];
const WRITING: &[&str] = &[
    "write", "create", "edit", "update", "set", "put", "add", "append", "insert", "replace", "patch", "apply", "save",
    "copy", "download", "modify", "make", "fix", "run", "exec", "execute",
];
const REMOVING: &[&str] = &["delete", "remove", "rm", "move", "mv", "rename", "trash"];

pub(super) fn uses(tool_name: &str, input: &Value) -> Vec<Use> {
    let mut search = Search { path_role: path_role(tool_name), found: Vec::new() };
    match input {
        // Some agents pass the model's arguments on unparsed.
        Value::String(text) => search.look_into(&json::parse(text).unwrap_or_default()),
        _ => search.look_into(input),
    }
    search.found
}

pub(super) fn is_working_directory(key: &str) -> bool {
    WORKING_DIRECTORIES.contains(&words(key).concat().as_str())
}

/// A tool is taken to change the paths that it is given, unless its name says that it only reads.
fn path_role(tool_name: &str) -> Role {
    // A server's name says nothing of what one of its tools does.
    let own_name = mcp::split(tool_name).map_or(tool_name, |(_, tool)| tool);
    let words = words(own_name);
    let has = |verbs: &[&str]| words.iter().any(|word| verbs.contains(&word.as_str()));
    if has(REMOVING) {
        Role::Removes
    } else if has(READING) && !has(WRITING) {
        Role::Reads
    } else {
        Role::Writes
    }
}

/// The words of a name in snake_case, kebab-case or camelCase, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut before = ' ';
    for letter in name.chars().take(256) {
        if letter.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        before = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

struct Search {
    path_role: Role,
    found: Vec<Use>,
}

impl Search {
    fn look_into(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.look_into(item)),
            Value::Object(fields) => {
                for (key, value) in fields {
                    self.field(key, value, fields);
                    self.look_into(value);
                }
            }
            _ => {}
        }
    }

    fn field(&mut self, key: &str, value: &Value, siblings: &Object) {
        let words = words(key);
        let (whole, last) = (words.concat(), words.last().map_or("", String::as_str));
        let texts = texts(value);
        if WORKING_DIRECTORIES.contains(&whole.as_str()) {
            texts.iter().for_each(|text| self.add(Role::RunsIn, text));
        }
        if COMMANDS.contains(&last) || COMMANDS.contains(&whole.as_str()) {
            self.command(&texts, siblings);
        } else if URLS.contains(&last) {
            texts.iter().for_each(|text| self.address(text));
        } else if PATHS.contains(&last) {
            texts.iter().for_each(|text| self.path(text));
            // As in `{"files": {".env": "..."}}`.
            if let ("files", Some(by_name)) = (last, value.as_object()) {
                by_name.keys().for_each(|name| self.path(name));
            }
        }
    }

    /// A list may hold several lines, or the words of one. Both readings are judged.
    fn command(&mut self, lines: &[&str], siblings: &Object) {
        let arguments = ARGUMENTS.iter().find_map(|key| siblings.get(*key));
        let rest = match arguments {
            Some(Value::String(text)) => format!(" {text}"),
            Some(list) => quoted(&texts(list)),
            None => String::new(),
        };
        match lines {
            [] => {}
            [line] => self.add(Role::Runs, &format!("{line}{rest}")),
            several => {
                self.add(Role::Runs, &format!("{}{rest}", quoted(several)));
                several.iter().for_each(|line| self.add(Role::Runs, line));
            }
        }
    }

    fn address(&mut self, text: &str) {
        match text.strip_prefix("file://") {
            Some(path) => {
                let path = percent_encoding::percent_decode_str(path.trim_start_matches("localhost"));
                self.add(self.path_role, &path.decode_utf8_lossy());
            }
            None => self.add(Role::Fetches, text),
        }
    }

    /// A `source` may be code, and a `target` a site.
    fn path(&mut self, text: &str) {
        if ["http://", "https://", "file://"].iter().any(|scheme| text.starts_with(scheme)) {
            self.address(text);
        } else if text.len() <= MAX_PATH && !text.trim_end().contains('\n') {
            self.add(self.path_role, text.trim_end());
        }
    }

    /// One past the limit is enough to show that it is passed.
    fn add(&mut self, role: Role, text: &str) {
        if self.found.len() <= limits::IMPLIED_CALLS {
            self.found.push(Use { role, text: text.to_owned() });
        }
    }
}

/// A text, or those in a list.
fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// Each word in a shell's single quotes, after a space.
fn quoted(words: &[&str]) -> String {
    words.iter().map(|word| format!(" {}", single_quoted(word))).collect()
}
