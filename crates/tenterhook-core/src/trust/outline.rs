//! What a hook file and its includes say about hooks, and nothing else. Two contents with one outline are the same to
//! an approval, and `trust` shows the difference of two outlines.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::config::HookSet;
use crate::config::hook::{Hook, SourceKind};
use crate::dialect::Dialect;

/// One hook, or one setting that bears on hooks.
#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Item {
    /// A hook's event, or the word for what else this is.
    pub event: String,
    pub matcher: String,
    /// The handler's kind with its command or name, or the setting with its value.
    pub what: String,
    /// The other fields, each as `key: value`.
    pub fields: Vec<String>,
    /// The file of a hook, from the project.
    pub source: String,
    pub is_rule: bool,
}

/// The outline of a set that was loaded from one hook file.
pub fn of(set: &HookSet, project: Option<&Path>) -> Vec<Item> {
    let mut parsed: HashMap<&Path, Value> = HashMap::new();
    let mut items = Vec::new();
    for hook in &set.hooks {
        let document = &hook.source.document;
        let root = parsed.entry(&document.path).or_insert_with(|| document.parse().unwrap_or_default());
        let whole_file = || json!({"text": document.text});
        items.push(item(hook, root.pointer(&hook.pointer).cloned().unwrap_or_else(whole_file), project));
    }
    let other = |event: &str, what| Item {
        event: event.to_owned(),
        matcher: String::new(),
        what,
        fields: Vec::new(),
        source: String::new(),
        is_rule: false,
    };
    items.extend(set.settings.lines().into_iter().map(|line| other("setting", line)));
    items.extend(set.flaws.iter().filter(|flaw| flaw.closes_gates()).map(|flaw| other("flaw", flaw.message.clone())));
    items
}

fn item(hook: &Hook, written: Value, project: Option<&Path>) -> Item {
    let mut fields = crate::base::json::object(written);
    fields.shift_remove("type");
    let key = if fields.contains_key("command") { "command" } else { "name" };
    let what = match fields.shift_remove(key) {
        Some(Value::String(text)) => format!("{}: {text}", hook.handler.kind()),
        Some(other) => format!("{}: {other}", hook.handler.kind()),
        None => hook.handler.kind().to_owned(),
    };
    fields.sort_keys();
    let mut fields: Vec<String> = fields.iter().map(|(key, value)| format!("{key}: {value}")).collect();

    let source = &hook.source;
    if hook.strict != (source.kind == SourceKind::HookFile) {
        fields.push(format!("strict: {}", hook.strict));
    }
    if hook.dialect() == Dialect::OpenHands {
        fields.push("dialect: OpenHands".to_owned());
    }
    if let Some(Ok(server)) = &hook.mcp_server {
        fields.push(format!("its server: {}", json!(server)));
    }
    if let Some(plugin) = source.plugin.as_ref().filter(|plugin| !plugin.options.is_empty()) {
        fields.push(format!("its plugin's options: {}", json!(plugin.options)));
    }
    let path = &source.document.path;
    let source = match project.and_then(|project| path.strip_prefix(project).ok()) {
        Some(inner) => inner.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        None => path.display().to_string(),
    };
    Item {
        event: hook.event.clone(),
        matcher: hook.matcher.text.clone(),
        what,
        fields,
        source,
        is_rule: hook.is_rule(),
    }
}
