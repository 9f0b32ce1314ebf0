//! Reads a payload in OpenHands' shape.

use serde_json::{Value, json};

use crate::base::json::{self, Object};
use crate::tools::openhands::TOOLS;
use crate::tools::result::{result_text, shell_response};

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
    let (tool_name, tool_input) = TOOLS.to_canonical(get("tool_name").as_str().unwrap_or_default(), get("tool_input"));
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
