//! OpenHands' payload as a canonical event, and back.

use serde_json::{Value, json};

use crate::base::json::{self, Object};
use crate::event::Event;
use crate::os::environment::Environment;
use crate::tools;

/// The fields of the event that Claude Code would have sent.
pub fn to_canonical(payload: &Object) -> Object {
    let mut fields = Object::new();
    for (key, value) in payload.iter().filter(|(_, value)| !value.is_null()) {
        let key = match key.as_str() {
            "event_type" => "hook_event_name",
            "working_dir" => "cwd",
            "message" => "prompt",
            "tool_input" | "tool_response" | "metadata" => continue,
            key => key,
        };
        fields.insert(key.to_owned(), value.clone());
    }
    let get = |key: &str| payload.get(key).unwrap_or(&Value::Null);
    let (tool_name, tool_input) = tools::to_canonical(get("tool_name").as_str().unwrap_or_default(), get("tool_input"));
    if !tool_name.is_empty() {
        fields.insert("tool_name".into(), tool_name.into());
        fields.insert("tool_input".into(), if tool_input.is_null() { json!({}) } else { tool_input });
    }
    let response = get("tool_response");
    let text = || result_text(response);
    let has_failed =
        response["is_error"] == true || response["timeout"] == true || response["exit_code"].as_i64() > Some(0);
    let implied = match get("event_type").as_str() {
        Some("PostToolUse") if has_failed => {
            let code = response["exit_code"].as_i64().map(|code| format!("Exit code {code}\n")).unwrap_or_default();
            fields.insert("hook_event_name".into(), "PostToolUseFailure".into());
            json!({"error": code + &text(), "is_interrupt": false})
        }
        Some("PostToolUse") if tool_name == "Bash" => json!({"tool_response": shell_response(text())}),
        Some("PostToolUse") => json!({"tool_response": response}),
        Some("SessionStart") => json!({"source": "startup"}),
        Some("SessionEnd") => json!({"reason": "other"}),
        Some("Stop") => json!({"stop_hook_active": false}),
        _ => Value::Null,
    };
    for (key, value) in json::object(implied) {
        fields.entry(key).or_insert(value);
    }
    fields
}

/// A shell call's result as Claude Code gives it.
pub fn shell_response(output: String) -> Value {
    json!({"stdout": output, "stderr": "", "interrupted": false, "isImage": false})
}

/// What a tool's result says, in either dialect's shape.
pub fn result_text(response: &Value) -> String {
    if let Some(parts) = response["content"].as_array() {
        return parts.iter().filter_map(|part| part["text"].as_str()).collect();
    }
    match response["stdout"].as_str() {
        Some(stdout) => [stdout, response["stderr"].as_str().unwrap_or_default()].concat(),
        None if response.is_null() => String::new(),
        None => response.as_str().map_or_else(|| response.to_string(), str::to_owned),
    }
}

/// The name that OpenHands has for the event's tool.
pub fn tool_name(event: &Event) -> Option<&str> {
    match &event.openhands {
        Some(payload) => payload.get("tool_name")?.as_str(),
        None => event.tool_name().map(tools::native_name),
    }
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
            let (name, input) = tools::to_native(name, event.tool_input());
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
    let error = event.get("error").filter(|_| event.name() == "PostToolUseFailure");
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
