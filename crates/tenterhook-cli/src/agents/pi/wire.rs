//! What pi's calls need beyond the table of tools, and what `test` sends in its place.

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};

use super::{AGENT, TOOLS};
use crate::agents::profile::stand_in::{Models, StandIn, own_call};
use crate::agents::profile::translate::{overlay, with_lost_punctuation};
use crate::agents::profile::wire::{OwnCall, Wire};
use crate::agents::profile::{Agent, plugin};

pub const WIRE: Wire = Wire {
    read,
    resolve: |event, _| with_lost_punctuation(event),
    split: edits,
    rewrite,
    ..Wire::replying(plugin::reply)
};

pub const STAND_IN: StandIn = StandIn { send, understand: plugin::understand, models: Models::RowsAndMcp };

fn read(payload: &mut Object) {
    let name = payload.get("tool_name").and_then(Value::as_str).unwrap_or_default();
    let (is_its_own, is_edit) = (TOOLS.find(name, &Value::Null).is_some(), name == "edit");
    if let Some(input) = payload.get_mut("tool_input").and_then(Value::as_object_mut).filter(|_| is_its_own) {
        if let Some(Value::String(path)) = input.get_mut("path") {
            *path = as_opened(path);
        }
        if is_edit && let Some(edits) = input.get("edits").and_then(Value::as_array).cloned() {
            input.extend(edits.first().map(change).unwrap_or_default());
            if edits.len() == 1 {
                input.shift_remove("edits");
            }
        }
    }
    plugin::read(payload, &TOOLS);
}

/// The path that its file tools open for this text.
fn as_opened(path: &str) -> String {
    let is_wide_space =
        |letter| matches!(letter, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}');
    let path = path.strip_prefix('@').unwrap_or(path).replace(is_wide_space, " ");
    if !path.starts_with("file://") {
        return path;
    }
    let file = reqwest::Url::parse(&path).ok().and_then(|url| url.to_file_path().ok());
    file.map_or(path, |file| file.to_string_lossy().into_owned())
}

fn change(edit: &Value) -> Object {
    json::object(json!({"old_string": edit["oldText"], "new_string": edit["newText"]}))
}

/// A call with several edits as one call for each, since a guard written for Claude Code looks at one `new_string`.
fn edits(event: &Event) -> Vec<Event> {
    if event.name() != "PreToolUse" || event.tool_name() != Some("Edit") {
        return Vec::new();
    }
    let input = event.tool_input();
    let of_one = |edit| {
        let mut one = json::object(json!({"file_path": input["file_path"]}));
        one.extend(change(edit));
        event.rewritten(&one.into())
    };
    input["edits"].as_array().into_iter().flatten().map(of_one).collect()
}

fn own_edit(input: &Value) -> Value {
    json!({"path": input["file_path"], "edits": [{"oldText": input["old_string"], "newText": input["new_string"]}]})
}

fn rewrite(agent: &Agent, call: &OwnCall, input: &Value) -> Value {
    if call.name == "edit" { own_edit(input) } else { overlay(agent, call, input) }
}

fn send(event: &Event, _: &Environment) -> Object {
    let call = match event.tool_name() {
        Some("Edit") => json!({"tool_name": "edit", "tool_input": own_edit(event.tool_input())}),
        Some(name) if name.starts_with("mcp__") => json!({"tool_name": name.replace('-', "_")}),
        _ => own_call(event, &TOOLS),
    };
    plugin::send(&AGENT, event, call)
}
