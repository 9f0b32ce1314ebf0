//! Gemini's payloads and replies. It obeys JSON whatever the exit code, and takes stderr for the reply if stdout is empty.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::Object;
use tenterhook_core::tools::mcp::{self, UnsureName};

use super::{TOOLS, targets};
use crate::agents::profile::AgentEvent;
use crate::agents::profile::answer::{Answer, Reply};
use crate::agents::profile::translate::{rename_tool, set_result};
use crate::agents::profile::wire::{Refusals, Wire};

pub const WIRE: Wire = Wire {
    has_its_signs: |payload, _| has_its_own_event(payload),
    read,
    refusals: Refusals::Hidden,
    resolve,
    split: targets::split,
    rewrite: targets::rewrite,
    ..Wire::replying(reply)
};

fn has_its_own_event(payload: &Object) -> bool {
    let is_named = |event: &AgentEvent| payload.get("hook_event_name").is_some_and(|name| name == event.own);
    super::events().iter().any(|event| event.own != event.canonical && is_named(event))
}

fn read(payload: &mut Object) {
    rename_tool(payload, &TOOLS);
    let mut view = Value::from(std::mem::take(payload));
    if let (Some(server), Some(tool)) =
        (view["mcp_context"]["server_name"].as_str(), view["mcp_context"]["tool_name"].as_str())
    {
        view["tool_name"] = mcp::name(server, tool).into();
    }
    targets::spell_out(&mut view);
    if let (Some(cwd), Some(folder), true) =
        (view["cwd"].as_str(), view["tool_input"]["dir_path"].as_str(), view["tool_name"] == "Bash")
    {
        view["cwd"] = Path::new(cwd).join(folder).to_string_lossy().into();
    }
    // Without a terminal, it puts the context from the session's start before the user's words.
    let prompt = view["prompt"].as_str().filter(|prompt| prompt.starts_with("<hook_context>"));
    if let Some((_, words)) = prompt.and_then(|prompt| prompt.split_once("</hook_context>\n\n")) {
        view["prompt"] = words.into();
    }
    if let Some(message) = view.get("prompt_response") {
        view["last_assistant_message"] = message.clone();
    }
    let result = view.get("tool_response").map(|response| {
        let text = response["llmContent"].as_str().unwrap_or_default();
        let output =
            response["returnDisplay"].as_str().filter(|_| view["tool_name"] == "Bash").unwrap_or(text).to_owned();
        let code = bad_ending(text).filter(|_| view["tool_name"] == "Bash").map(|ending| format!("{ending}\n{output}"));
        (output, response["error"]["message"].as_str().map(str::to_owned).or(code))
    });
    *payload = tenterhook_core::base::json::object(view);
    if let Some((output, error)) = result {
        set_result(payload, output, error);
    }
}

/// It leaves `mcp_context` out when it does not find the server in its settings.
fn resolve(event: Event, _: &Environment) -> Event {
    let joined = event.tool_name().filter(|name| mcp::split(name).is_none()).and_then(|name| name.strip_prefix("mcp_"));
    match joined.map(str::to_owned) {
        Some(text) => event.with_unsure_name(UnsureName { text, separator: "_", may_lack_server: false }),
        None => event,
    }
}

/// A shell call's exit code or signal shows only in the lines that Gemini adds after the output, and only if it failed.
fn bad_ending(text: &str) -> Option<String> {
    let is_trailer = |line: &&str| {
        ["</untrusted_context>", "Process Group PGID:", "Background PIDs:"].iter().any(|it| line.starts_with(it))
    };
    let (key, value) = text.lines().rev().find(|line| !is_trailer(line))?.split_once(": ")?;
    match key {
        "Exit Code" => value.parse::<i32>().ok().filter(|code| *code != 0).map(|code| format!("Exit code {code}")),
        "Signal" if value.starts_with(|it: char| it == 'S' || ('1'..='9').contains(&it)) => {
            Some(format!("Signal {value}"))
        }
        _ => None,
    }
}

fn reply(answer: &Answer) -> Reply {
    let reply = Reply::json(json!({
        "continue": answer.continue_field(),
        "decision": answer.refusal_or_result().map(|_| "deny"),
        "reason": answer.refusal_or_result(),
        "systemMessage": answer.for_user(),
        "hookSpecificOutput": answer.specific(json!({"tool_input": answer.input, "additionalContext": answer.context()})),
    }));
    if reply.stdout.is_empty() { Reply { stdout: "{}".to_owned(), ..reply } } else { reply }
}
