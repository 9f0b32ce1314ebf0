//! Edits the hook file and Claude Code's settings, keeping every other key, comment and line ending.

use anyhow::Context;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};
use tenterhook_core::config::document::JSONC;

use super::hooks::Written;
use super::plan::Addition;

/// The hook file with these added.
pub fn with(text: &str, includes: &[Addition], hooks: &[&Written], rules: &[Addition]) -> anyhow::Result<String> {
    edit(text, |top| {
        for include in includes {
            list_of_includes(top)?.append(cst_value(&include.value));
        }
        if !rules.is_empty() {
            let rules: Vec<&Value> = rules.iter().map(|rule| &rule.value).collect();
            groups_of(top, "PreToolUse")?.append(cst_value(&json!({"hooks": rules})));
        }
        for neighbours in hooks.chunk_by(|one, next| one.event == next.event && one.group == next.group) {
            let mut group = neighbours[0].group.clone();
            group.insert("hooks".to_owned(), neighbours.iter().map(|hook| hook.for_the_hook_file()).collect());
            groups_of(top, &neighbours[0].event)?.append(cst_value(&group.into()));
        }
        Ok(())
    })
}

/// The settings without these hooks, and without the groups and events that held nothing else.
pub fn without(text: &str, moved: &[Written]) -> anyhow::Result<String> {
    edit(text, |top| {
        for hook in moved {
            let Some(event) = top.object_value("hooks").and_then(|events| events.get(&hook.event)) else { continue };
            let groups = event.array_value().map(|groups| groups.elements()).unwrap_or_default();
            for group in groups.iter().filter_map(CstNode::as_object) {
                remove_from(group, hook);
            }
            if event.array_value().is_some_and(|groups| groups.elements().is_empty()) {
                event.remove();
            }
        }
        Ok(())
    })
}

fn remove_from(group: CstObject, hook: &Written) {
    let fields = group.to_serde_value().unwrap_or_default();
    let Some(handlers) = group.array_value("hooks") else { return };
    if fields["matcher"].as_str().unwrap_or_default() != hook.matcher() {
        return;
    }
    let is_it = |handler: &CstNode| handler.to_serde_value().is_some_and(|it| it.as_object() == Some(&hook.handler));
    let Some(handler) = handlers.elements().into_iter().find(is_it) else { return };
    if handlers.elements().len() == 1 {
        group.remove();
    } else {
        handler.remove();
    }
}

fn edit(text: &str, change: impl FnOnce(&CstObject) -> anyhow::Result<()>) -> anyhow::Result<String> {
    let body = text.trim_start_matches('\u{feff}');
    let root = CstRootNode::parse(body, &JSONC)?;
    change(&root.object_value().context("the file does not hold a JSON object")?)?;
    Ok(format!("{}{root}", &text[..text.len() - body.len()]))
}

/// A new list goes before `hooks`, which is long.
fn list_of_includes(top: &CstObject) -> anyhow::Result<CstArray> {
    if top.get("include").is_none() {
        let after_the_notes = top.get("hooks").map_or(top.properties().len(), |hooks| hooks.property_index());
        top.insert(after_the_notes, "include", CstInputValue::Array(Vec::new()));
    }
    let list = top.array_value("include").context("the hook file's `include` is not a list")?;
    list.ensure_multiline();
    Ok(list)
}

fn groups_of(top: &CstObject, event: &str) -> anyhow::Result<CstArray> {
    let events = top.object_value_or_create("hooks").context("the hook file's `hooks` is not an object")?;
    events.array_value_or_create(event).with_context(|| format!("the hook file's `{event}` is not a list"))
}

fn cst_value(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(cst_value).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), cst_value(value))).collect())
        }
    }
}
