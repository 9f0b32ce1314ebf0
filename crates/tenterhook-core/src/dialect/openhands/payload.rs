//! An event as a hook that was written for OpenHands gets it.

use serde_json::{Value, json};

use crate::base::json::{self, Object};
use crate::event::Event;
use crate::os::environment::Environment;
use crate::tools::claude_code::also_known_as;
use crate::tools::openhands::TOOLS;
use crate::tools::result::result_text;

/// The name that OpenHands has for the event's tool.
pub fn tool_name(event: &Event) -> Option<&str> {
    match &event.openhands {
        Some(payload) => payload.get("tool_name")?.as_str(),
        None => event.tool_name().map(|name| TOOLS.own_name(nearest(name))),
    }
}

/// A tool that is known by another name too, of which OpenHands has a counterpart, goes by that name.
fn nearest(name: &str) -> &str {
    also_known_as(name).filter(|other| TOOLS.counterpart(other).is_some()).unwrap_or(name)
}

/// The payload that OpenHands would have sent, with `tool_use_id` added.
pub fn from_canonical(event: &Event, environment: &Environment) -> Object {
    let mut payload = json::object(json!({
        "event_type": super::event_name(event.name()),
        "tool_name": null,
        "tool_input": null,
        "tool_response": null,
        "message": event.get("prompt"),
        "session_id": null,
        "working_dir": event.text("cwd").map_or(environment.project().to_string_lossy(), Into::into),
        "metadata": if event.name() == "Stop" { json!({"reason": "agent_finished"}) } else { json!({}) },
    }));
    match (&event.openhands, event.tool_name()) {
        (Some(original), _) => payload.extend(Object::clone(original)),
        (None, Some(name)) => {
            let (name, input) = TOOLS.to_own(nearest(name), event.tool_input());
            payload["tool_response"] = observation(event);
            payload["tool_name"] = name.into();
            payload["tool_input"] = input;
        }
        (None, None) => {}
    }
    payload["session_id"] = event.text("session_id").into();
    payload.insert("tool_use_id".into(), event.tool_name().and(event.tool_use_id()).into());
    payload
}

fn observation(event: &Event) -> Value {
    let error = if event.name() == "PostToolUseFailure" { event.get("error") } else { None };
    let Some(result) = error.or(event.get("tool_response")) else { return Value::Null };
    let text = result_text(result);
    let mut observation = json!({"content": [{"type": "text", "text": text}], "is_error": error.is_some()});
    if event.tool_name() == Some("Bash") {
        let stated = || text.strip_prefix("Exit code ")?.lines().next()?.parse::<i32>().ok();
        observation["command"] = event.tool_input()["command"].clone();
        observation["exit_code"] = if error.is_some() { stated().into() } else { 0.into() };
    }
    observation
}
