//! Reads a payload in OpenHands' shape.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::json::{self, Object};
use crate::tools::mcp::UnsureName;
use crate::tools::openhands::{MCP_CALL, TOOLS};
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
    let own_name = get("tool_name").as_str().unwrap_or_default();
    let (tool_name, mut tool_input) = TOOLS.to_canonical(own_name, get("tool_input"));
    // `file_editor` takes no relative path.
    if own_name != "file_editor" && TOOLS.find(own_name, get("tool_input")).is_some() {
        start_paths_at(get("working_dir").as_str().unwrap_or("."), tool_name, &mut tool_input);
    }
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

/// Its tools start a relative path at the workspace, and take `~` for the name of a directory there.
fn start_paths_at(workspace: &str, tool_name: &str, input: &mut Value) {
    for (key, value) in input.as_object_mut().into_iter().flatten() {
        let Value::String(text) = value else { continue };
        if key == "file_path" || matches!(key.as_str(), "path" | "dir_path") && text.starts_with('~') {
            *text = Path::new(workspace).join(text.trim_start_matches("./")).to_string_lossy().into_owned();
        } else if key == "command" && tool_name == "apply_patch" {
            for action in ["Add", "Update", "Delete"] {
                *text = text.replace(&format!("\n*** {action} File: ~"), &format!("\n*** {action} File: ./~"));
            }
        }
    }
}

/// The name of an MCP tool. It has the server's in front only if there are several servers.
pub fn mcp_name(payload: &Object) -> Option<UnsureName> {
    MCP_CALL.open(payload.get("tool_input")?)?;
    Some(UnsureName { text: payload.get("tool_name")?.as_str()?.to_owned(), separator: "_", may_lack_server: true })
}
