//! Other agents' tools as Claude Code's, and back. A tool without a counterpart keeps its name and input.

use serde_json::{Value, json};

use crate::base::json::Object;

/// One of Claude Code's tools, and the tool of another agent that does the same.
pub struct Counterpart {
    pub canonical: &'static str,
    pub native: &'static str,
    /// The input's keys: Claude Code's, and the other agent's.
    pub keys: &'static [(&'static str, &'static str)],
}

impl Counterpart {
    /// The input under Claude Code's keys. Keys without a counterpart stay.
    pub fn to_canonical(&self, input: &Value) -> Value {
        renamed(input, |key| self.keys.iter().find(|(_, native)| *native == key).map(|(canonical, _)| *canonical))
    }

    /// The input under the other agent's keys. Keys without a counterpart stay.
    pub fn to_native(&self, input: &Value) -> Value {
        renamed(input, |key| self.keys.iter().find(|(canonical, _)| *canonical == key).map(|(_, native)| *native))
    }
}

/// A renamed key wins over one that had the new name already: the agent acts on its own key, so guards must see that.
fn renamed(input: &Value, new_name: impl Fn(&str) -> Option<&'static str>) -> Value {
    let Some(fields) = input.as_object() else { return input.clone() };
    let mut result = Object::new();
    for (key, value) in fields {
        match new_name(key) {
            Some(name) => drop(result.insert(name.to_owned(), value.clone())),
            None => drop(result.entry(key).or_insert_with(|| value.clone())),
        }
    }
    result.into()
}

const PATH: (&str, &str) = ("file_path", "path");
const EDIT: &[(&str, &str)] = &[PATH, ("old_string", "old_str"), ("new_string", "new_str")];

/// OpenHands' tools, each with the `command` that selects it, if the tool is `file_editor`.
static TOOLS: [(Counterpart, Option<&str>); 6] = [
    (Counterpart { canonical: "Bash", native: "terminal", keys: &[("command", "command")] }, None),
    (Counterpart { canonical: "Read", native: "file_editor", keys: &[PATH] }, Some("view")),
    (
        Counterpart { canonical: "Write", native: "file_editor", keys: &[PATH, ("content", "file_text")] },
        Some("create"),
    ),
    (Counterpart { canonical: "Edit", native: "file_editor", keys: EDIT }, Some("str_replace")),
    (Counterpart { canonical: "Edit", native: "file_editor", keys: EDIT }, Some("insert")),
    (Counterpart { canonical: "Edit", native: "file_editor", keys: EDIT }, Some("undo_edit")),
];

/// Gemini CLI's tools. Some of OpenHands' presets offer its file tools too.
pub static GEMINI_TOOLS: [Counterpart; 8] = [
    Counterpart { canonical: "Bash", native: "run_shell_command", keys: &[("run_in_background", "is_background")] },
    Counterpart { canonical: "Read", native: "read_file", keys: &[] },
    Counterpart { canonical: "Write", native: "write_file", keys: &[] },
    Counterpart { canonical: "Edit", native: "replace", keys: &[("replace_all", "allow_multiple")] },
    Counterpart {
        canonical: "Grep",
        native: "grep_search",
        keys: &[("path", "dir_path"), ("glob", "include_pattern")],
    },
    Counterpart { canonical: "Glob", native: "glob", keys: &[("path", "dir_path")] },
    Counterpart { canonical: "WebFetch", native: "web_fetch", keys: &[] },
    Counterpart { canonical: "WebSearch", native: "google_web_search", keys: &[] },
];

static PRESET_TOOLS: [Counterpart; 3] = [
    Counterpart { canonical: "apply_patch", native: "apply_patch", keys: &[("command", "patch")] },
    Counterpart { canonical: "Edit", native: "edit", keys: &[] },
    Counterpart { canonical: "Grep", native: "grep", keys: &[("glob", "include")] },
];

fn main_tool(name: &str, input: &Value) -> Option<&'static Counterpart> {
    let selected = |command: &Option<&str>| command.is_none_or(|command| input["command"] == command);
    TOOLS.iter().find(|(tool, command)| tool.native == name && selected(command)).map(|(tool, _)| tool)
}

fn preset_tool(name: &str) -> Option<&'static Counterpart> {
    PRESET_TOOLS.iter().chain(&GEMINI_TOOLS).find(|tool| tool.native == name)
}

/// An OpenHands call as Claude Code would have made it.
pub fn to_canonical<'a>(name: &'a str, input: &Value) -> (&'a str, Value) {
    if let Some(tool) = main_tool(name, input) {
        let text =
            |native: &str| input.get(native).filter(|value| !value.is_null()).cloned().unwrap_or_else(|| "".into());
        return (tool.canonical, tool.keys.iter().map(|(canonical, native)| (*canonical, text(native))).collect());
    }
    preset_tool(name).map_or_else(|| (name, input.clone()), |tool| (tool.canonical, tool.to_canonical(input)))
}

pub fn native_name(canonical: &str) -> &str {
    TOOLS.iter().find(|(tool, _)| tool.canonical == canonical).map_or(canonical, |(tool, _)| tool.native)
}

/// A Claude Code call as OpenHands would have made it.
pub fn to_native<'a>(name: &'a str, input: &Value) -> (&'a str, Value) {
    let Some((tool, command)) = TOOLS.iter().find(|(tool, _)| tool.canonical == name) else {
        return (name, input.clone());
    };
    let mut native = command.map_or_else(|| json!({}), |command| json!({"command": command}));
    for (canonical, key) in tool.keys {
        native[key] = input[canonical].clone();
    }
    (tool.native, native)
}

/// The OpenHands call `name`, `original` once a hook has rewritten its canonical input, or why there is none.
pub fn rewrite(name: &str, original: &Value, rewritten: &Value) -> Result<Value, String> {
    let Some(tool) = main_tool(name, original) else {
        return Ok(preset_tool(name).map_or_else(|| rewritten.clone(), |tool| tool.to_native(rewritten)));
    };
    // These say nothing of what the call does.
    let is_idle = |key: &str, value: &Value| key == "description" || value.is_null() || value == false;
    let mut fields = rewritten.as_object().into_iter().flatten();
    if let Some((key, _)) = fields.find(|(key, value)| !is_idle(key, value) && tool.keys.iter().all(|it| it.0 != *key))
    {
        return Err(format!("{name} has no counterpart of `{key}`"));
    }
    let mut native = original.as_object().cloned().unwrap_or_default();
    for (canonical, key) in tool.keys {
        let value = rewritten[canonical].as_str().ok_or_else(|| format!("it lacks `{canonical}`"))?;
        let unused = original[key].is_null() && matches!(original["command"].as_str(), Some("insert" | "undo_edit"));
        match (unused, value) {
            (true, "") => {}
            (true, _) => return Err(format!("this kind of edit has no counterpart of `{canonical}`")),
            (false, _) => drop(native.insert((*key).to_owned(), value.into())),
        }
    }
    Ok(native.into())
}
