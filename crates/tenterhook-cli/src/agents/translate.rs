//! The steps that turn an agent's call and result into Claude Code's, and a rewrite back.

use serde_json::{Value, json};
use tenterhook_core::base::json::Object;
use tenterhook_core::dialect::openhands::payload::shell_response;
use tenterhook_core::tools::Counterpart;

use super::NativeCall;
use super::answer::without_nulls;

/// Gives a payload's tool and input Claude Code's names, if it is one of `tools`.
pub fn rename_tool(payload: &mut Object, tools: &[Counterpart]) {
    if let Some(tool) = tools.iter().find(|tool| payload.get("tool_name").is_some_and(|name| name == tool.native)) {
        let input = tool.to_canonical(payload.get("tool_input").unwrap_or(&Value::Null));
        payload.extend([("tool_name".to_owned(), tool.canonical.into()), ("tool_input".to_owned(), input)]);
    }
}

/// The call's input with a rewrite laid over it. What a hook for Claude Code cannot know, such as a folder to run
/// in or a field that this agent requires, stays.
pub fn overlay(call: &NativeCall, rewritten: &Value, tools: &[Counterpart]) -> Value {
    let (Some(tool), Some(original)) = (tools.iter().find(|tool| tool.native == call.name), call.input.as_object())
    else {
        return rewritten.clone();
    };
    original.clone().into_iter().chain(without_nulls(tool.to_native(rewritten))).collect::<Object>().into()
}

/// Makes a payload say, as Claude Code would, how a call ended: with `error`, or else well and with `output`.
pub fn set_result(payload: &mut Object, output: String, error: Option<String>) {
    let fields = match error {
        Some(error) => json!({"hook_event_name": "PostToolUseFailure", "error": error, "is_interrupt": false}),
        None if payload.get("tool_name").is_some_and(|name| name == "Bash") => {
            json!({"tool_response": shell_response(output)})
        }
        None => json!({"tool_response": payload.get("tool_response").cloned().unwrap_or(output.into())}),
    };
    payload.extend(tenterhook_core::base::json::object(fields));
}
