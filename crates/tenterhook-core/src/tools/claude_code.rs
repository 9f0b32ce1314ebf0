//! Claude Code's own tools. Each has a row, if only to say that it touches nothing.

use serde_json::{Value, json};

use super::{Field, Role};

pub struct Builtin {
    pub name: &'static str,
    /// Another name by which `if`s know it.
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
    touching("Workflow", WORKFLOW),
    touching("LSP", LSP),
    touching("ReadMcpResourceTool", RESOURCE),
    touching("ReadMcpResourceDirTool", RESOURCE),
    touching("SendUserMessage", USER_MESSAGE),
    touching("SendUserFile", USER_FILE),
    touching("Artifact", ARTIFACT),
    touching("Projects", PROJECTS),
    touching_nothing("WebSearch"),
    touching_nothing("Skill"),
    touching_nothing("TodoWrite"),
    touching_nothing("TaskCreate"),
    touching_nothing("TaskGet"),
    touching_nothing("TaskList"),
    touching_nothing("TaskUpdate"),
    touching_nothing("TaskStop"),
    touching_nothing("AskUserQuestion"),
    touching_nothing("EnterPlanMode"),
    touching_nothing("ExitPlanMode"),
    touching_nothing("EnterWorktree"),
    touching_nothing("ExitWorktree"),
    touching_nothing("CronCreate"),
    touching_nothing("CronDelete"),
    touching_nothing("CronList"),
    touching_nothing("ScheduleWakeup"),
    touching_nothing("ListAgents"),
    touching_nothing("SendMessage"),
    touching_nothing("ReportFindings"),
    touching_nothing("StructuredOutput"),
    touching_nothing("ToolSearch"),
    touching_nothing("DeferredToolPlaceholder"),
    touching_nothing("ListMcpResourcesTool"),
    touching_nothing("RefreshMcpTools"),
    touching_nothing("WaitForMcpServers"),
    touching_nothing("ReadNotifications"),
    touching_nothing("PushNotification"),
    touching_nothing("RemoteTrigger"),
    touching_nothing("ProposeSkills"),
    touching_nothing("ProposeGoal"),
    touching_nothing("ShowOnboardingRolePicker"),
    touching_nothing("OfferChromeSetup"),
];

const MONITOR: &[Field] = &[Field::new("command", Role::Runs), Field::new("ws.url", Role::Fetches)];
const WORKFLOW: &[Field] = &[Field::new("scriptPath", Role::Reads)];
const LSP: &[Field] = &[Field::new("filePath", Role::Reads)];
const USER_MESSAGE: &[Field] =
    &[Field::new("attachments", Role::Reads), Field::new("attachments.file_name", Role::Reads)];
const USER_FILE: &[Field] = &[Field::new("files", Role::Reads)];
const PROJECTS: &[Field] = &[Field::new("local_path", Role::Reads)];
const RESOURCE: &[Field] = &[Field::new("uri", Role::Fetches)];
const ARTIFACT: &[Field] =
    &[Field::new("file_path", Role::Reads), Field::new("file_paths", Role::Reads), Field::new("out_dir", Role::Writes)];

pub fn find(name: &str) -> Option<&'static Builtin> {
    TOOLS.iter().find(|tool| tool.name == name)
}

pub fn also_known_as(name: &str) -> Option<&'static str> {
    find(name)?.also_known_as
}

/// The key that holds the text which the tool writes, if that is one text.
pub(crate) fn written_key(name: &str) -> Option<&'static str> {
    match name {
        "Write" => Some("content"),
        "Edit" => Some("new_string"),
        "NotebookEdit" => Some("new_source"),
        _ => None,
    }
}

/// The other name that a matcher may use. A `Monitor` has none: see [`as_shell_call`].
pub fn also_matched_as(name: &str) -> Option<&'static str> {
    also_known_as(name).filter(|other| *other != "Bash")
}

/// The input of the `Bash` call that a hook gets in place of this one, if it matches only that.
pub fn as_shell_call(event: &str, name: &str, input: &Value) -> Option<Value> {
    let is_one = name == "Monitor" && event == "PreToolUse" && input["command"].is_string();
    is_one.then(|| json!({"command": input["command"], "description": input["description"]}))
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
