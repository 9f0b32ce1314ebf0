//! Qwen's payloads, and the same from its side for `test`.

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::Object;

use super::{AGENT, TOOLS};
use crate::agents::profile::nested_reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output, own_call};
use crate::agents::profile::translate::{rename_tool, run_in, set_result};
use crate::agents::profile::wire::Wire;

pub const WIRE: Wire = Wire { has_its_signs, read, is_echo, ..Wire::replying(nested_reply::reply) };

pub const STAND_IN: StandIn = StandIn {
    send,
    understand: |spec, reply| Understood::usual(spec, reply, &["block", "deny"]),
    models: Models::RowsAndMcp,
};

fn has_its_signs(payload: &Object, _: &Environment) -> bool {
    payload.get("transcript_path").and_then(Value::as_str).is_some_and(|path| path.contains(".qwen"))
}

fn read(payload: &mut Object) {
    rename_tool(payload, &TOOLS);
    run_in(payload, "directory");
    let is_shell = payload.get("tool_name").is_some_and(|name| name == "Bash");
    if let Some(error) = payload.get_mut("error").filter(|_| is_shell)
        && let Some(ending) = error.as_str().and_then(shell_failure)
    {
        *error = ending.into();
    }
    if let Some(result) = payload.get("tool_response") {
        let text = result["returnDisplay"].as_str().or(result["llmContent"].as_str());
        set_result(payload, text.unwrap_or_default().to_owned(), None);
    }
}

/// Its report on a command, in Claude Code's words.
fn shell_failure(report: &str) -> Option<String> {
    let (before, after) = report.rsplit_once("\nExit Code: ")?;
    let code: i32 = after.lines().next()?.parse().ok()?;
    let output = before.split_once("\nOutput: ")?.1.rsplit_once("\nError: ")?.0;
    Some(format!("Exit code {code}\n{output}"))
}

/// It sends an empty prompt after each tool's result. `submitted_prompt` is no guide: some real prompts lack it.
fn is_echo(event: &Event) -> bool {
    event.name() == "UserPromptSubmit" && event.text("prompt").is_none() && event.text("submitted_prompt").is_none()
}

fn send(event: &Event, _: &Environment) -> Object {
    let mut fields = own_call(event, &TOOLS);
    fields["timestamp"] = jiff::Timestamp::now().to_string().into();
    fields["submitted_prompt"] = event.text("prompt").into();
    fields["tool_response"] = output(event).map(|text| json!({"llmContent": text, "returnDisplay": text})).into();
    AGENT.payload(event, fields, &[])
}
