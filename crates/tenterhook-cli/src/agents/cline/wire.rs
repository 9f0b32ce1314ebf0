//! Cline's payloads and replies. It ignores exit codes, and its one denial ends the run and drops the reason. So where
//! that is sure to stop a call, the call is given an input that its tool rejects, and the reason comes as context.

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::tools::result::result_text;

use super::{calls, entry};
use crate::agents::profile::Agent;
use crate::agents::profile::answer::{Answer, Reply, without_nulls};
use crate::agents::profile::translate::{set_result, with_lost_punctuation};
use crate::agents::profile::wire::{OwnCall, Wire};

pub const WIRE: Wire = Wire {
    has_its_signs: |payload, _| payload.contains_key("clineVersion"),
    event_keys: &["hook_event_name", "hookName"],
    usual_spelling: |name| HOOK_NAMES.iter().find(|(sent, _)| *sent == name).map_or(name, |(_, file)| file),
    normalize,
    read,
    resolve,
    is_echo,
    split: calls::split,
    rewrite,
    ..Wire::replying(reply)
};

/// Each event's name in a payload, and that of its hook file.
pub const HOOK_NAMES: &[(&str, &str)] = &[
    ("agent_start", "TaskStart"),
    ("tool_call", "PreToolUse"),
    ("tool_result", "PostToolUse"),
    ("agent_end", "TaskComplete"),
];

pub const NO_INPUT: Value = Value::Bool(false);

/// The tools that do nothing without an input. An MCP tool would be called all the same.
const NEED_INPUT: &[&str] =
    &["run_commands", "read_files", "editor", "apply_patch", "fetch_web_content", "search_codebase"];

fn normalize(payload: &mut Object) {
    let Some(mut call) = payload.shift_remove("tool_call").or_else(|| payload.shift_remove("tool_result")) else {
        return;
    };
    for (own, usual) in [
        ("id", "tool_use_id"),
        ("name", "tool_name"),
        ("input", "tool_input"),
        ("output", "tool_output"),
        ("error", "error"),
    ] {
        if let Some(value) = call.get_mut(own) {
            // `test` lays a rewritten `tool_input` over the payload.
            payload.entry(usual).or_insert(value.take());
        }
    }
}

fn read(payload: &mut Object) {
    let sent = Value::from(std::mem::take(payload));
    let kept = ["hook_event_name", "cwd", "timestamp", "tool_use_id"];
    payload.extend(kept.into_iter().filter_map(|key| Some((key.to_owned(), sent.get(key)?.clone()))));
    payload.extend(without_nulls(json!({
        "session_id": sent["sessionContext"]["rootSessionId"].as_str().or(sent["taskId"].as_str()),
        "agent_id": sent["parent_agent_id"].as_str().and(sent["agent_id"].as_str()),
        "source": (sent["hook_event_name"] == "SessionStart").then_some("startup"),
        "last_assistant_message": sent["turn"]["outputText"],
    })));
    if let Some(name) = sent["tool_name"].as_str() {
        let (name, input) = calls::to_canonical(name, &sent["tool_input"]);
        payload.extend(json::object(json!({"tool_name": name, "tool_input": input})));
    }
    if sent["hook_event_name"] == "PostToolUse" {
        let (output, error) = result(&sent["tool_output"]);
        let thrown =
            sent["error"].as_str().map(|error| sent["tool_output"]["error"].as_str().unwrap_or(error).to_owned());
        set_result(payload, output, thrown.or(error));
    }
}

/// A result's text, and its error if any of its items has failed.
fn result(output: &Value) -> (String, Option<String>) {
    let items = output.as_array().map_or(std::slice::from_ref(output), Vec::as_slice);
    let text: String = items.iter().map(|item| result_text(item.get("result").unwrap_or(item))).collect();
    let error = items.iter().find(|item| item["success"] == false).map(|item| {
        let error = item["error"].as_str().unwrap_or_default().replace("Command exited with code", "Exit code");
        format!("{error}\n{text}").trim_end().to_owned()
    });
    (text, error)
}

/// The payload names only the project's root. Calls run where the hook is started.
fn resolve(mut event: Event, environment: &Environment) -> Event {
    if event.text("cwd").is_none() {
        event = event.with("cwd", environment.working_dir().to_string_lossy()).with_absolute_path();
    }
    with_lost_punctuation(event)
}

/// A subagent's run starts and ends like any other, and a refused call has a result.
fn is_echo(event: &Event) -> bool {
    match event.name() {
        "SessionStart" | "Stop" => event.text("agent_id").is_some(),
        "PreToolUse" => false,
        _ => *event.tool_input() == NO_INPUT,
    }
}

fn rewrite(_: &Agent, call: &OwnCall, input: &Value) -> Value {
    calls::row(&call.name, &call.input).map_or_else(|| input.clone(), |row| calls::to_own(row, input))
}

fn reply(answer: &Answer) -> Reply {
    let Some(reason) = answer.refusal().filter(|_| answer.is_gate()) else {
        let context = answer.refusal_or_result().or(answer.context());
        return Reply::json(json!({"overrideInput": answer.input, "contextModification": context}));
    };
    let needs_input = answer.call.is_some_and(|call| NEED_INPUT.contains(&call.name.as_str()));
    if needs_input && Environment::current().is_ok_and(|environment| entry::has_the_last_word(&environment)) {
        let context = format!("A hook refused this call, so it did not run. Its input was not at fault. {reason}");
        return Reply::json(json!({"overrideInput": NO_INPUT, "contextModification": context}));
    }
    Reply::json(json!({"cancel": true, "errorMessage": reason}))
}
