//! Claude Code's own tools. Each has a row, if only to say that it touches nothing.

use serde_json::Value;

use super::{Field, Role};

pub struct Builtin {
    pub name: &'static str,
    /// Another name by which matchers and `if`s know it.
    pub also_known_as: Option<&'static str>,
    pub keys: Keys,
    /// What else it touches.
    pub fields: &'static [Field],
}

/// The keys of an input that rules read by themselves. Each holds text.
pub struct Keys {
    pub required: Option<&'static str>,
    pub optional: &'static [&'static str],
}

const fn touching(name: &'static str, fields: &'static [Field]) -> Builtin {
    Builtin { name, also_known_as: None, keys: Keys { required: None, optional: &[] }, fields }
}

const fn touching_nothing(name: &'static str) -> Builtin {
    touching(name, &[])
}

const fn needing(name: &'static str, key: &'static str) -> Builtin {
    Builtin { keys: Keys { required: Some(key), optional: &[] }, ..touching_nothing(name) }
}

const fn taking(name: &'static str, optional: &'static [&'static str]) -> Builtin {
    Builtin { keys: Keys { required: None, optional }, ..touching_nothing(name) }
}

/// The common ones first. `apply_patch` is no tool of Claude Code's, but the one name that every patch is given.
pub static TOOLS: &[Builtin] = &[
    needing("Bash", "command"),
    needing("Read", "file_path"),
    needing("Write", "file_path"),
    needing("Edit", "file_path"),
    taking("Grep", &["path", "glob"]),
    taking("Glob", &["path"]),
    touching_nothing("apply_patch"),
    needing("PowerShell", "command"),
    Builtin { also_known_as: Some("Bash"), fields: MONITOR, ..taking("Monitor", &["command"]) },
    needing("MultiEdit", "file_path"),
    needing("NotebookEdit", "notebook_path"),
    taking("WebFetch", &["url"]),
    Builtin { also_known_as: Some("Task"), ..touching_nothing("Agent") },
    touching_nothing("Task"),
    touching_nothing("WebSearch"),
    touching_nothing("Skill"),
    touching_nothing("TodoWrite"),
    touching_nothing("AskUserQuestion"),
    touching_nothing("EnterPlanMode"),
    touching_nothing("ExitPlanMode"),
    touching_nothing("DeferredToolPlaceholder"),
    touching_nothing("ListAgents"),
    touching_nothing("ReportFindings"),
    touching_nothing("ScheduleWakeup"),
    touching_nothing("ToolSearch"),
    touching("Workflow", WORKFLOW),
];

const MONITOR: &[Field] = &[Field::new("ws.url", Role::Fetches)];
const WORKFLOW: &[Field] = &[Field::new("scriptPath", Role::Reads)];

pub fn find(name: &str) -> Option<&'static Builtin> {
    TOOLS.iter().find(|tool| tool.name == name)
}

pub fn also_known_as(name: &str) -> Option<&'static str> {
    find(name)?.also_known_as
}

impl Builtin {
    /// Whether rules have anything to judge in its calls.
    pub fn touches(&self) -> bool {
        let Keys { required, optional } = self.keys;
        required.is_some() || !optional.is_empty() || !self.fields.is_empty() || self.name == "apply_patch"
    }

    /// What is wrong with the shape of an input, if rules could not read it.
    pub fn fault(&self, input: &Value) -> Option<String> {
        let Keys { required, optional } = self.keys;
        if required.is_none() && optional.is_empty() {
            return None;
        }
        if !input.is_object() {
            return Some("it is not an object".to_owned());
        }
        if let Some(key) = required.filter(|key| input[key].is_null()) {
            return Some(format!("it has no `{key}`"));
        }
        let wrong =
            required.iter().chain(optional).find(|key| !matches!(input[key], Value::String(_) | Value::Null))?;
        Some(format!("its `{wrong}` is not text"))
    }
}
