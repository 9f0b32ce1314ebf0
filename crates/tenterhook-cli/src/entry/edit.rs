//! Puts the entry into an agent's JSON file and takes it out again.

use std::path::PathBuf;

use anyhow::{Context, bail};
use serde_json::{Map, Value, json};
use tenterhook_core::config::document::{Document, Syntax, child};
use tenterhook_core::config::entry::does_more;
use tenterhook_core::dialect::openhands::snake_case;

use super::Group;
use super::json_text::JsonText;
use super::shortfall::LABELS;
use crate::agents::profile::entry::{EntryFormat, Layout};
use crate::agents::profile::settings::{self, Found, program_of};

/// The file's value, with the events that the agent sees where [`settings::handlers`] looks for them.
pub fn parse(text: &str, layout: Layout) -> anyhow::Result<Value> {
    let root = settings::parse(text)?;
    Ok(if layout == Layout::AtTheTop { json!({"hooks": root}) } else { root })
}

pub fn with_entry(text: Option<&str>, format: &EntryFormat, groups: &[Group]) -> anyhow::Result<Option<String>> {
    let body = text.unwrap_or_default().trim_start_matches('\u{feff}');
    let before = parse(body, format.layout)?;
    let entries = settings::entries(&before);
    if groups.is_empty() && entries.is_empty() {
        return Ok(text.map(str::to_owned));
    }
    let starts_more = |handler: &Value| format.command_keys().filter_map(|key| handler[key].as_str()).any(does_more);
    if let Some(Found { event, .. }) = entries.iter().find(|found| starts_more(found.handler)) {
        bail!("its entry for {event} starts another command too; give that a hook of its own");
    }
    let document = Document::new(PathBuf::new(), String::new(), body.to_owned(), Syntax::Jsonc);
    if let Some(lost) = document.shadowed().iter().find(|it| it.holds_more && (it.top == "hooks" || it.top == it.key)) {
        bail!("it has `{}` twice, first on line {}; join the two", lost.key, document.position(lost.span.start).0);
    }

    let mut file = JsonText::open(text, format.empty_file)?;
    let root = file.value()?;
    let top = root.as_object().context("it does not hold a JSON object")?;
    let is_unwrapped = match format.layout {
        Layout::AtTheTop => true,
        Layout::Lenient => !top.contains_key("hooks") && !top.is_empty(),
        Layout::UnderHooks | Layout::Flat => false,
    };
    if is_unwrapped {
        set_events(&mut file, "", top, format.layout, groups)?;
    } else if let Some(hooks) = top.get("hooks") {
        let events = hooks.as_object().context("its `hooks` is not an object")?;
        set_events(&mut file, "/hooks", events, format.layout, groups)?;
    } else {
        let events = groups.iter().map(|group| (group.event.to_owned(), json!([group.value])));
        file.append("", Some("hooks"), &Value::Object(events.collect()))?;
    }
    Ok(file.close())
}

/// Makes `groups` the only entries among the `events`, which stand at `pointer`.
fn set_events(
    file: &mut JsonText,
    pointer: &str,
    events: &Map<String, Value>,
    layout: Layout,
    groups: &[Group],
) -> anyhow::Result<()> {
    let is_named =
        |key: &str, event: &str| key == event || layout == Layout::Lenient && snake_case(key) == snake_case(event);
    let mut lacking: Vec<&Group> = groups.iter().collect();
    let mut unwanted = Vec::new();
    for (key, list) in events {
        let wanted = lacking.iter().position(|group| is_named(key, group.event)).map(|at| &lacking.remove(at).value);
        match list.as_array() {
            Some(list) => unwanted.extend(set_group(file, &child(pointer, key), list, wanted)?),
            None if wanted.is_some() => bail!("its `{key}` is not a list"),
            None => {}
        }
    }
    for Group { event, value } in lacking {
        file.append(pointer, Some(event), &json!([value]))?;
    }
    // From the end, so that the other pointers stay right.
    unwanted.iter().rev().try_for_each(|pointer| file.remove(pointer))
}

/// Puts `wanted` into a list of groups, and gives the pointers of the other entries there. An entry that is there keeps
/// its place, since an agent's trust in a hook may go with its position.
fn set_group(
    file: &mut JsonText,
    pointer: &str,
    list: &[Value],
    mut wanted: Option<&Value>,
) -> anyhow::Result<Vec<String>> {
    let is_entry = |handler: &Value| program_of(handler).is_some();
    let mut unwanted = Vec::new();
    for (index, group) in list.iter().enumerate() {
        let pointer = format!("{pointer}/{index}");
        let handlers = group["hooks"].as_array().map(Vec::as_slice).unwrap_or_default();
        let is_all_ours = is_entry(group) || !handlers.is_empty() && handlers.iter().all(is_entry);
        if !is_all_ours {
            let ours = handlers.iter().enumerate().filter(|(_, handler)| is_entry(handler));
            unwanted.extend(ours.map(|(index, _)| format!("{pointer}/hooks/{index}")));
        } else if let Some(wanted) = wanted.take() {
            if !differs_only_in_labels(group, wanted) {
                file.replace(&pointer, wanted)?;
            }
        } else {
            unwanted.push(pointer);
        }
    }
    if let Some(wanted) = wanted {
        file.append(pointer, None, wanted)?;
    }
    Ok(unwanted)
}

/// What only labels an entry is the user's to add, and to reword.
fn differs_only_in_labels(group: &Value, wanted: &Value) -> bool {
    let mut found = group.clone();
    let handler = if found.get("hooks").is_some() { "/hooks/0" } else { "" };
    if let Some(handler) = found.pointer_mut(handler).and_then(Value::as_object_mut) {
        for key in LABELS {
            match (handler.get_mut(*key), wanted["hooks"][0].get(key)) {
                (Some(label), Some(usual)) => *label = usual.clone(),
                _ => drop(handler.shift_remove(*key)),
            }
        }
    }
    found == *wanted
}
