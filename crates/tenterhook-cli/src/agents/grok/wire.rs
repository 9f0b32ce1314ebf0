//! Grok's payloads. It sends the same to the hooks in Claude Code's and Cursor's files.

use serde_json::{Value, json};
use tenterhook::Event;
use tenterhook_core::base::json::Object;
use tenterhook_core::dialect::openhands::snake_case;
use tenterhook_core::tools::mcp;

use super::TOOLS;
use crate::agents::profile::translate::{overlay, rename_tool, set_result};
use crate::agents::profile::wire::{OwnCall, Wire};
use crate::agents::profile::{Agent, nested_reply};

pub const WIRE: Wire = Wire {
    has_its_signs: |payload, _| payload.contains_key("workspaceRoot") && payload.contains_key("hookEventName"),
    telltale_var: Some("GROK_HOOK_EVENT"),
    event_keys: &["hook_event_name", "hookEventName"],
    normalize,
    why_cut_short,
    read,
    is_echo,
    rewrite,
    ..Wire::replying(nested_reply::reply)
};

/// A result is an object with one key besides `type`. That key has one of these words if the call has failed.
const WORDS_OF_FAILURE: &[&str] = &["NotFound", "Matches", "Error", "Invalid", "Denied", "TooLarge", "Directory"];

/// Some fields come in camelCase, and the main ones in snake_case too.
fn normalize(payload: &mut Object) {
    let rename = |key: &str| match key {
        "toolResult" => "tool_response".to_owned(),
        "subagentId" => "agent_id".to_owned(),
        "subagentType" => "agent_type".to_owned(),
        _ => snake_case(key),
    };
    *payload = std::mem::take(payload).into_iter().map(|(key, value)| (rename(&key), value)).collect();
}

fn why_cut_short(payload: &Object) -> Option<&'static str> {
    let is_cut = payload.get("tool_input_truncated").is_some_and(|it| it == true);
    is_cut.then_some("Grok shows hooks only the first 128 KiB of an input, so make the change in smaller calls")
}

fn read(payload: &mut Object) {
    // An MCP call has its tool's name, and the input of the `use_tool` that has made it.
    let name = payload.get("tool_name").and_then(Value::as_str).unwrap_or_default().to_owned();
    if let Some((server, tool)) = name.split_once("__") {
        payload.insert("tool_name".to_owned(), mcp::name(server, tool).into());
        if let Some(input) = payload.get_mut("tool_input").filter(|input| is_wrapped(&name, input)) {
            *input = input["tool_input"].take();
        }
    }
    rename_tool(payload, &TOOLS);
    if let Some(source) = payload.get_mut("source").filter(|source| **source == "new") {
        *source = "startup".into();
    }
    if let Some(result) = payload.get("tool_response") {
        let (output, error) =
            if result["type"] == "Bash" { shell_ending(result) } else { (String::new(), failure(result)) };
        set_result(payload, result.as_str().map_or(output, str::to_owned), error);
    }
}

fn is_wrapped(name: &str, input: &Value) -> bool {
    input["tool_name"] == name && input.get("tool_input").is_some()
}

fn shell_ending(result: &Value) -> (String, Option<String>) {
    let text = result["output_for_prompt"].as_str().unwrap_or_default();
    let output = text.strip_prefix("exit: ").and_then(|rest| rest.split_once('\n')).map_or(text, |(_, rest)| rest);
    let code = result["exit_code"].as_i64().filter(|code| *code != 0);
    (output.to_owned(), code.map(|code| format!("Exit code {code}\n{output}")))
}

fn failure(result: &Value) -> Option<String> {
    let (kind, detail) =
        result.as_object()?.iter().find(|(key, _)| WORDS_OF_FAILURE.iter().any(|it| key.contains(it)))?;
    Some(detail.as_str().or(detail["message"].as_str()).unwrap_or(kind).to_owned())
}

/// It stops once more when the session is over, and a subagent has a prompt and an end of its own.
fn is_echo(event: &Event) -> bool {
    match event.name() {
        "Stop" => matches!(event.text("reason"), Some("shutdown" | "channel_closed")),
        "UserPromptSubmit" | "SessionEnd" => event.text("agent_type").is_some(),
        _ => false,
    }
}

fn rewrite(agent: &Agent, call: &OwnCall, input: &Value) -> Value {
    if is_wrapped(&call.name, &call.input) {
        json!({"tool_name": call.name, "tool_input": input})
    } else {
        overlay(agent, call, input)
    }
}
