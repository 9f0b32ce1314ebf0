//! Codex's payloads and replies. It fails a reply with any field that it does not expect, and then runs the call.

use serde_json::{Value, json};
use tenterhook_core::base::json::Object;
use tenterhook_core::tools::literal_tilde;

use super::{TOOLS, mcp};
use crate::agents::profile::answer::{Answer, Reply};
use crate::agents::profile::translate::{rename_tool, set_result};
use crate::agents::profile::wire::{Refusals, Wire};

pub const WIRE: Wire = Wire { read, resolve: mcp::resolve, refusals: Refusals::Shown, ..Wire::replying(reply) };

fn read(payload: &mut Object) {
    if payload.get("tool_name").is_some_and(|name| name == "view_image")
        && let Some(input) = payload.get_mut("tool_input")
    {
        literal_tilde(input, "path");
    }
    rename_tool(payload, &TOOLS);
    if let Some(output) = payload.get("tool_response").and_then(Value::as_str) {
        set_result(payload, output.to_owned(), None);
    }
}

fn reply(answer: &Answer) -> Reply {
    let mut reply = match (answer.name, answer.refusal()) {
        ("PermissionRequest", _) => {
            json!({"hookSpecificOutput": answer.specific(json!({"decision": answer.behavior()}))})
        }
        ("PreToolUse", refusal) => json!({"hookSpecificOutput": answer.specific(json!({
            // Codex takes a rewrite only beside `allow`, and `allow` only beside a rewrite.
            "permissionDecision": if refusal.is_some() { Some("deny") } else { answer.input.as_ref().map(|_| "allow") },
            "permissionDecisionReason": refusal,
            "updatedInput": answer.input,
            "additionalContext": answer.context(),
        }))}),
        ("PreCompact", Some(reason)) => json!({"continue": false, "stopReason": reason}),
        ("SessionEnd", _) => return Reply::default(),
        _ => json!({
            "continue": answer.continue_field(),
            "decision": answer.refusal_or_result().map(|_| "block"),
            "reason": answer.refusal_or_result(),
            "hookSpecificOutput": answer.specific(json!({"additionalContext": answer.context()})),
        }),
    };
    reply["systemMessage"] = answer.for_user().into();
    Reply::json(reply)
}
