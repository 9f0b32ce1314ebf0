//! What a tool gives back.

use serde_json::{Value, json};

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
