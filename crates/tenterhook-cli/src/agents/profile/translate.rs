//! The steps that turn an agent's call and result into Claude Code's, and a rewrite back.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::Event;
use tenterhook_core::base::json::Object;
use tenterhook_core::tools::ToolMap;
use tenterhook_core::tools::mcp::UnsureName;
use tenterhook_core::tools::result::shell_response;

use super::Agent;
use super::answer::without_nulls;
use super::wire::OwnCall;

/// Gives a payload's tool and input Claude Code's names, if it is one of `tools`.
pub fn rename_tool(payload: &mut Object, tools: &ToolMap) {
    let input = payload.get("tool_input").unwrap_or(&Value::Null);
    if let Some(tool) = payload.get("tool_name").and_then(|name| tools.find(name.as_str()?, input)) {
        let input = tool.to_canonical(input);
        payload.insert("tool_name".to_owned(), tool.canonical.as_str().into());
        payload.insert("tool_input".to_owned(), input);
    }
}

/// Makes `cwd` the directory that a shell call names under `key`.
pub fn run_in(payload: &mut Object, key: &str) {
    let is_shell = payload.get("tool_name").is_some_and(|name| name == "Bash");
    let folder = payload.get("tool_input").and_then(|input| input[key].as_str());
    if is_shell && let Some((cwd, folder)) = payload.get("cwd").and_then(Value::as_str).zip(folder) {
        payload.insert("cwd".to_owned(), Path::new(cwd).join(folder).to_string_lossy().into());
    }
}

/// For an agent that names an MCP tool as Claude Code does, but changes the punctuation in its two parts.
pub fn with_lost_punctuation(event: Event) -> Event {
    match event.tool_name().and_then(|name| name.strip_prefix("mcp__")).map(str::to_owned) {
        Some(text) => event.with_unsure_name(UnsureName { text, separator: "__", may_lack_server: false }),
        None => event,
    }
}

/// The call's input with a rewrite laid over it. What a hook for Claude Code cannot know, such as a folder to run
/// in or a field that this agent requires, stays.
pub fn overlay(agent: &Agent, call: &OwnCall, rewritten: &Value) -> Value {
    let (Some(tool), Some(original)) = (agent.tools.find(&call.name, &call.input), call.input.as_object()) else {
        return rewritten.clone();
    };
    let mut input = original.clone();
    input.extend(without_nulls(tool.to_own(rewritten)));
    input.into()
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

/// Whether a rewrite, in the agent's own form, only puts new text under these keys. A `description` has no effect.
pub fn changes_only(call: &OwnCall, rewritten: &Value, keys: &[&str]) -> bool {
    let is_taken = |(key, value): (&String, &Value)| {
        call.input[key] == *value || value.is_string() && (key == "description" || keys.contains(&key.as_str()))
    };
    rewritten.as_object().is_some_and(|fields| fields.iter().all(is_taken))
}
