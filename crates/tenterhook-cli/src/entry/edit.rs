//! Puts the entry into an agent's JSON file and takes it out again, keeping every other key, comment and line ending.

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};
use tenterhook_core::config::document::{Document, JSONC, Syntax};
use tenterhook_core::config::entry::does_more;
use tenterhook_core::dialect::openhands::snake_case;

use super::Group;
use super::shortfall::LABELS;
use crate::agents::profile::entry::{EntryFormat, Layout};
use crate::agents::profile::settings::{self, Found, program_of};

/// The file's value, with the events that the agent sees where [`settings::handlers`] looks for them.
pub fn parse(text: &str, layout: Layout) -> anyhow::Result<Value> {
    let root = settings::parse(text)?;
    Ok(if layout == Layout::AtTheTop { json!({"hooks": root}) } else { root })
}

/// The file with exactly these groups as its entry. With none, and nothing else left, the result is empty.
pub fn with_entry(text: &str, format: &EntryFormat, groups: &[Group]) -> anyhow::Result<String> {
    let (bom, body) = text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 });
    let before = parse(body, format.layout)?;
    let entries = settings::entries(&before);
    if groups.is_empty() && entries.is_empty() {
        return Ok(text.to_owned());
    }
    if let Some(Found { event, .. }) =
        entries.iter().find(|found| does_more(found.handler["command"].as_str().unwrap_or_default()))
    {
        bail!("its entry for {event} starts another command too; give that a hook of its own");
    }
    let document = Document::new(PathBuf::new(), String::new(), body.to_owned(), Syntax::Jsonc);
    if let Some(lost) = document.shadowed().iter().find(|it| it.holds_more && (it.top == "hooks" || it.top == it.key)) {
        bail!("it has `{}` twice, first on line {}; join the two", lost.key, document.position(lost.span.start).0);
    }
    let fresh = format.empty_file;
    let root = CstRootNode::parse(if body.trim().is_empty() { fresh } else { body }, &JSONC)?;
    let top = root.object_value_or_create().context("it does not hold a JSON object")?;
    let is_unwrapped = match format.layout {
        Layout::AtTheTop => true,
        Layout::Lenient => top.get("hooks").is_none() && !top.properties().is_empty(),
        Layout::UnderHooks | Layout::Flat => false,
    };
    let events = if is_unwrapped {
        top.clone()
    } else {
        top.object_value_or_create("hooks").context("its `hooks` is not an object")?
    };

    let is_named = |key: &str, event: &str| {
        key == event || format.layout == Layout::Lenient && snake_case(key) == snake_case(event)
    };
    let mut lacking: Vec<&Group> = groups.iter().collect();
    for property in events.properties() {
        let key = property.name().and_then(|name| name.decoded_value().ok()).unwrap_or_default();
        let wanted = lacking.iter().position(|group| is_named(&key, group.event)).map(|at| &lacking.remove(at).value);
        match property.array_value() {
            Some(list) if set_group(&list, wanted) && is_bare(&list.to_string()) => property.remove(),
            None if wanted.is_some() => return Err(anyhow!("its `{key}` is not a list")),
            _ => {}
        }
    }
    for Group { event, value } in lacking {
        events.append(event, CstInputValue::Array(vec![input(value)]));
    }
    if let Some(hooks) = top.get("hooks")
        && !is_unwrapped
        && is_bare(&events.to_string())
    {
        hooks.remove();
    }
    let edited = root.to_string();
    Ok(if is_bare(&edited) || edited == fresh { String::new() } else { format!("{bom}{edited}") })
}

/// Makes `wanted` the one entry in a list of groups, and tells whether anything was removed. An entry that is there
/// keeps its place, since an agent's trust in a hook may go with its position.
fn set_group(list: &CstArray, mut wanted: Option<&Value>) -> bool {
    let is_entry = |handler: &CstNode| handler.to_serde_value().is_some_and(|handler| program_of(&handler).is_some());
    let mut has_removed = false;
    for group in list.elements().iter().filter_map(CstNode::as_object) {
        let handlers = group.array_value("hooks").map(|handlers| handlers.elements()).unwrap_or_default();
        let is_bare_entry = group.to_serde_value().is_some_and(|handler| program_of(&handler).is_some());
        if !is_bare_entry && (handlers.is_empty() || !handlers.iter().all(is_entry)) {
            for handler in handlers.into_iter().filter(is_entry) {
                handler.remove();
            }
        } else if let Some(wanted) = wanted.take() {
            replace(group, wanted);
        } else {
            group.remove();
            has_removed = true;
        }
    }
    if let Some(wanted) = wanted {
        list.append(input(wanted));
    }
    has_removed
}

fn replace(group: CstObject, wanted: &Value) {
    let mut found = group.to_serde_value().unwrap_or_default();
    let handler = if found.get("hooks").is_some() { "/hooks/0" } else { "" };
    if let Some(handler) = found.pointer_mut(handler).and_then(Value::as_object_mut) {
        // What only labels an entry is the user's to add, and to reword.
        for key in LABELS {
            match (handler.get_mut(*key), wanted["hooks"][0].get(key)) {
                (Some(label), Some(usual)) => *label = usual.clone(),
                _ => drop(handler.shift_remove(*key)),
            }
        }
    }
    if found != *wanted {
        group.replace_with(input(wanted));
    }
}

/// Whether this is an empty object or list, without even a comment.
fn is_bare(text: &str) -> bool {
    text.chars().all(|letter| letter.is_whitespace() || "{}[]".contains(letter))
        && text.matches(['{', '[']).count() == 1
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
