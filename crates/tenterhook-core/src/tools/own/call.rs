//! One call of the program's tool as hooks see it, and their rewrite in the program's terms.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::Row;
use crate::base::json::{self, Object};
use crate::os::paths;
use crate::tools::{Field, Role, claude_code, literal_tilde, single_quoted, unknown};

/// Keys that a shell tool may be mapped to beside `command`: lines that run one by one, the words of one command, and
/// the directory that it runs in.
const LINES: &str = "commands";
const WORDS: &str = "argv";
const DIRECTORY: &str = "cwd";

/// The keys of Claude Code's tools that hold a path.
const PATHS: [&str; 3] = ["file_path", "notebook_path", "path"];
/// Claude Code's optional keys. A hook that leaves one of these out of its rewrite means to; others it may not know.
const OPTIONAL: [&str; 6] =
    ["timeout", "run_in_background", "dangerouslyDisableSandbox", "replace_all", "offset", "limit"];

/// A call as the program made it.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnCall {
    pub row: Arc<Row>,
    pub input: Value,
    /// Where relative paths start.
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
}

/// The same call as hooks see it.
pub struct Seen {
    pub input: Value,
    pub cwd: PathBuf,
    /// What rules must judge beyond the keys of Claude Code's tool.
    pub fields: Vec<Field>,
}

impl OwnCall {
    pub fn seen(&self) -> Seen {
        let mut seen = Seen { input: self.renamed(), cwd: self.cwd.clone(), fields: Vec::new() };
        let Value::Object(input) = &mut seen.input else { return seen };
        for (key, value) in &self.row.defaults {
            if input.get(key).is_none_or(Value::is_null) {
                input.insert(key.clone(), value.clone());
            }
        }
        if let Some(directory) = self.mapped(input, DIRECTORY).and_then(Value::as_str) {
            seen.cwd = self.absolute(&self.cwd, directory);
        }
        if self.row.tool.canonical == "Bash" {
            seen.fields = self.complete_shell_call(input);
        } else if claude_code::find(&self.row.tool.canonical).is_some() {
            for key in PATHS {
                literal_tilde(&mut seen.input, key);
                if let Some(Value::String(path)) = seen.input.get_mut(key) {
                    *path = self.absolute(&seen.cwd, path).to_string_lossy().into_owned();
                }
            }
        }
        // Rules on content then take all the text of the input for what is written.
        if self.missing_text(&seen.input).is_some() {
            seen.fields.extend(PATHS.map(|key| Field::new(key, Role::Writes)));
        }
        seen
    }

    /// The key in which hooks look for the text that this call writes, if the input that they see lacks it.
    pub fn missing_text(&self, seen: &Value) -> Option<&'static str> {
        let key = claude_code::written_key(&self.row.tool.canonical)?;
        seen.get(key).is_none().then_some(key)
    }

    fn renamed(&self) -> Value {
        let mut inner = self.row.inner(&self.input).clone();
        if let Value::Object(input) = &mut inner {
            // Frameworks send null for a key that the model left out, and it must not hide another that means the same.
            let is_renamed = |key: &str| self.row.tool.renamed_keys().any(|(own, _)| own == key);
            input.retain(|key, value| !(self.row.when.contains_key(key) || value.is_null() && is_renamed(key)));
        }
        self.row.tool.to_canonical(&inner)
    }

    /// The value of a key, if the row maps one of the tool's onto it.
    fn mapped<'a>(&self, input: &'a Object, key: &str) -> Option<&'a Value> {
        self.own_key(key).and(input.get(key))
    }

    /// Of the tool's keys that are mapped onto this one, that which the call uses, or else the first.
    fn own_key(&self, canonical: &str) -> Option<&str> {
        let mut keys =
            self.row.tool.renamed_keys().filter(|(_, name)| *name == canonical).map(|(own, _)| own).peekable();
        let first = keys.peek().copied();
        keys.find(|own| !self.row.inner(&self.input)[own].is_null()).or(first)
    }

    /// Gives a call its `command`, and says what else rules must read.
    fn complete_shell_call(&self, input: &mut Object) -> Vec<Field> {
        let mut fields = Vec::new();
        if let Some(lines) = self.mapped(input, LINES) {
            let command = texts(lines).map(|lines| lines.join("\n"));
            input.insert("command".to_owned(), command.into());
            // A quote that one line opens hides the next from whoever reads them as one.
            fields.push(Field::new(LINES, Role::Runs));
        } else if let Some(words) = self.mapped(input, WORDS) {
            let command = texts(words).map(|words| Vec::from_iter(words.into_iter().map(quoted)).join(" "));
            input.insert("command".to_owned(), command.into());
        }
        // The tool may or may not obey a key that is not mapped, so rules judge the command in both directories.
        let is_directory = |key: &str| unknown::is_working_directory(key) && self.own_key(key).is_none();
        if let Some((key, _)) = input.iter().find(|(key, value)| value.is_string() && is_directory(key)) {
            fields.extend([Field::new("command", Role::Runs), Field { key: key.clone().into(), role: Role::RunsIn }]);
        }
        fields
    }

    /// A path as Claude Code sends it: absolute, and without `.` and `..`.
    fn absolute(&self, start: &Path, path: &str) -> PathBuf {
        let joined = match (Path::new(path).strip_prefix("~"), &self.home) {
            (Ok(in_home), Some(home)) => home.join(in_home),
            _ => start.join(path),
        };
        paths::without_dots(&joined)
    }

    /// The program's input once a hook has rewritten what it saw, or why there is no such input.
    pub fn rewrite(&self, rewritten: &Value) -> Result<Value, String> {
        let (seen, name) = (json::object(self.seen().input), &self.row.tool.name);
        let rewritten = rewritten.as_object().ok_or("it is not an object")?;
        let mut inner = json::object(self.row.inner(&self.input).clone());
        let required = claude_code::find(&self.row.tool.canonical).and_then(|tool| tool.keys.required);
        if let Some(key) = required.filter(|key| !rewritten.get(*key).is_some_and(Value::is_string)) {
            return Err(format!("it lacks `{key}`"));
        }
        for key in seen.keys().filter(|key| !rewritten.contains_key(*key)) {
            if OPTIONAL.contains(&key.as_str()) || self.is_claude_codes_own() {
                inner.shift_remove(self.own_key(key).unwrap_or(key));
            }
        }
        for (key, value) in rewritten.iter().filter(|(key, value)| seen.get(*key) != Some(value)) {
            if key == "command" && self.mapped(&seen, WORDS).is_some() {
                return Err(format!("`{name}` takes the words of one command, and no line for a shell"));
            }
            let (own, value) = match (key.as_str(), self.own_key(LINES)) {
                ("command", Some(own)) => (Some(own), Value::from([value.clone()])),
                _ => (self.key_to_change(key), value.clone()),
            };
            match own {
                Some(own) if value.is_null() => drop(inner.shift_remove(own)),
                Some(own) => drop(inner.insert(own.to_owned(), value)),
                None if key == "description" || value.is_null() || value == false => {}
                None => return Err(format!("`{name}` has no counterpart of `{key}`")),
            }
        }
        let Some(wrapper) = self.row.wrapper(&self.input) else { return Ok(inner.into()) };
        let mut input = self.input.clone();
        input[wrapper] = inner.into();
        Ok(input)
    }

    /// The tool's key for one of Claude Code's, if it is known to have one.
    fn key_to_change<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        let means_something_else =
            self.row.when.contains_key(key) || self.row.tool.renamed_keys().any(|(own, _)| own == key);
        let is_taken = self.row.inner(&self.input).get(key).is_some() || self.is_claude_codes_own();
        self.own_key(key).or((is_taken && !means_something_else).then_some(key))
    }

    /// The tool has Claude Code's name and keys, and so is taken to be the same in every way.
    fn is_claude_codes_own(&self) -> bool {
        let tool = &self.row.tool;
        tool.name == tool.canonical && tool.renamed_keys().next().is_none()
    }
}

/// A text, or a list of nothing else.
fn texts(value: &Value) -> Option<Vec<&str>> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(Value::as_str).collect()
}

/// One word for a shell. Hooks grep for `git push`, so a plain word stays bare.
fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./:,@%+=".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) { word.to_owned() } else { single_quoted(word) }
}
