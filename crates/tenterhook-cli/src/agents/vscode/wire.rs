//! VS Code's payloads and replies. Before a tool it reads nothing outside `hookSpecificOutput`.

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::Object;
use tenterhook_core::event::table::Block;
use tenterhook_core::tools::mcp::UnsureName;

use super::{EVENTS, MULTI_REPLACE, TOOLS};
use crate::agents::profile::answer::{Answer, Reply};
use crate::agents::profile::nested_reply;
use crate::agents::profile::translate::{changes_only, rename_tool, set_result};
use crate::agents::profile::wire::{OwnCall, Wire};

pub const WIRE: Wire = Wire {
    is_run_live: false,
    has_its_signs,
    // Its documentation has the second.
    event_keys: &["hook_event_name", "hookEventName"],
    read,
    resolve: name_mcp_tool,
    split: replacements,
    takes_rewrite,
    ..Wire::replying(reply)
};

/// No one key is its own. It has a `timestamp`, as Copilot CLI has, but with a call's id or a transcript.
fn has_its_signs(payload: &Object, environment: &Environment) -> bool {
    let text = |key: &str| payload.get(key).and_then(Value::as_str);
    let event = WIRE.event_keys.iter().find_map(|key| text(key)).unwrap_or_default();
    let is_anothers = ["permission_mode", "stop_reason", "workspaceRoot"].iter().any(|key| payload.contains_key(*key));
    if text("timestamp").is_none() || !EVENTS.contains(&event) || is_anothers {
        return false;
    }
    if let Some(tool) = text("tool_name") {
        return text("tool_use_id").is_some() && !tool.starts_with(char::is_uppercase);
    }
    let Some(transcript) = text("transcript_path") else { return false };
    let is_its_start = event != "SessionStart" || text("source") == Some("new");
    transcript.contains("copilot-chat") || is_its_start && environment.var("COPILOT_CLI").is_none()
}

fn read(payload: &mut Object) {
    rename_tool(payload, &TOOLS);
    if let Some(id) = payload.shift_remove("sessionId") {
        payload.entry("session_id").or_insert(id);
    }
    if let Some(source) = payload.get_mut("source").filter(|source| **source == "new") {
        *source = "startup".into();
    }
    if let Some(output) = payload.get("tool_response").and_then(Value::as_str) {
        set_result(payload, output.to_owned(), None);
    }
}

/// It joins the server's name and the tool's with `_`, which both may hold.
fn name_mcp_tool(event: Event, _: &Environment) -> Event {
    let Some(text) = event.tool_name().and_then(|name| name.strip_prefix("mcp_")).map(str::to_owned) else {
        return event;
    };
    let name = UnsureName { text, separator: "_", may_lack_server: false };
    match name.candidates(std::iter::empty()).first() {
        Some(likeliest) => event.with("tool_name", likeliest.as_str()).with_unsure_name(name),
        None => event,
    }
}

/// Several replacements as one `Edit` each, which is what a guard written for Claude Code looks at.
fn replacements(event: &Event) -> Vec<Event> {
    let list = event.tool_input()["replacements"].as_array().filter(|_| event.tool_name() == Some(MULTI_REPLACE));
    let as_edit = |replacement: &Value| {
        let (name, input) = TOOLS.to_canonical("replace_string_in_file", replacement);
        event.rewritten(&input).with("tool_name", name).with_absolute_path()
    };
    list.into_iter().flatten().map(as_edit).collect()
}

/// It drops a rewrite that breaks the tool's schema, and runs the original. These keys take any text.
fn takes_rewrite(call: &OwnCall, rewritten: &Value) -> bool {
    let keys = ["command", "filePath", "content", "oldString", "newString", "code", "input", "query", "includePattern"];
    let has_a_counterpart = TOOLS.find(&call.name, &call.input).is_some_and(|tool| tool.name != tool.canonical);
    (has_a_counterpart || call.name == "apply_patch") && changes_only(call, rewritten, &keys)
}

fn reply(answer: &Answer) -> Reply {
    let mut fields = nested_reply::fields(answer);
    match (answer.refusal(), answer.spec().block) {
        (Some(reason), Block::KeepsWorking) => {
            fields["hookSpecificOutput"] = answer.specific(json!({"decision": "block", "reason": reason}));
        }
        (Some(reason), Block::DropsPrompt) => {
            (fields["continue"], fields["stopReason"]) = (false.into(), reason.into())
        }
        _ => {}
    }
    Reply::json(fields)
}
