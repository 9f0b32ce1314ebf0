//! Kimi's payloads and replies, and what `test` sends in its place. It obeys a denial at a call, a prompt and a stop.

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::Spec;

use super::{AGENT, TOOLS};
use crate::agents::profile::answer::{Answer, Reply};
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output, own_call, shell_result};
use crate::agents::profile::translate::{rename_tool, run_in, set_result, with_lost_punctuation};
use crate::agents::profile::wire::Wire;

pub const WIRE: Wire = Wire {
    has_its_signs: |payload, _| payload.get("client_type").is_some_and(|name| name == CLIENT),
    read,
    resolve: |event, _| with_lost_punctuation(event),
    ..Wire::replying(reply)
};

pub const STAND_IN: StandIn = StandIn { send, understand, models: Models::RowsAndMcp };

const CLIENT: &str = "kimi_code_cli";
const BAD_ENDING: &str = "Command failed with exit code: ";
const BLOCKABLE: &[&str] = &["PreToolUse", "UserPromptSubmit", "Stop"];

fn read(payload: &mut Object) {
    rename_tool(payload, &TOOLS);
    run_in(payload, "cwd");
    for (own, usual) in [("tool_call_id", "tool_use_id"), ("agent_name", "agent_type")] {
        if let Some(value) = payload.shift_remove(own) {
            payload.insert(usual.to_owned(), value);
        }
    }
    if let Some(parts) = payload.get("prompt").and_then(Value::as_array) {
        let words: Vec<&str> = parts.iter().filter_map(|part| part["text"].as_str()).collect();
        payload.insert("prompt".to_owned(), words.join("\n").into());
    }
    if let Some(message) = payload.get("error").and_then(|error| error["message"].as_str()) {
        let error = match message.rsplit_once(BAD_ENDING) {
            Some((output, code)) => format!("Exit code {}\n{output}", code.trim_end_matches('.')),
            None => message.to_owned(),
        };
        set_result(payload, String::new(), Some(error));
    } else if let Some(Value::String(output)) = payload.shift_remove("tool_output") {
        set_result(payload, output, None);
    }
}

fn reply(answer: &Answer) -> Reply {
    if answer.verdict.is_blocked() {
        return Reply::json(json!({"hookSpecificOutput": answer.nested_denial()}));
    }
    // Only at a prompt does it show anything, and then to both the user and the model.
    let texts: Vec<String> = [answer.context(), answer.for_user()].into_iter().flatten().collect();
    if answer.verdict.event == "UserPromptSubmit" && !texts.is_empty() {
        return Reply::json(json!({"message": texts.join("\n")}));
    }
    Reply::default()
}

fn send(event: &Event, _: &Environment) -> Object {
    let mut fields = own_call(event, &TOOLS);
    fields["client_type"] = CLIENT.into();
    fields["tool_call_id"] = event.tool_name().and(event.text("tool_use_id")).into();
    fields["tool_output"] = output(event).into();
    fields["prompt"] = event.text("prompt").map(|text| json!([{"type": "text", "text": text}])).into();
    if let Some(error) = event.text("error") {
        let of_shell = shell_result(event).map(|(code, output)| format!("{output}{BAD_ENDING}{code}."));
        fields["error"] = json!({"message": of_shell.as_deref().unwrap_or(error)});
    }
    let lacking = [
        "tool_use_id",
        "tool_response",
        "permission_mode",
        "transcript_path",
        "is_interrupt",
        "last_assistant_message",
    ];
    AGENT.payload(event, fields, &lacking)
}

fn understand(spec: &Spec, reply: &Reply) -> Understood {
    if !BLOCKABLE.contains(&spec.name) {
        return Understood::default();
    }
    let said = json::parse(&reply.stdout).unwrap_or_default();
    Understood {
        permission: said["hookSpecificOutput"].clone(),
        context: said["message"].clone(),
        ..Understood::default()
    }
}
