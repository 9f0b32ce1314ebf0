//! Claude Code's payloads and replies.

use serde_json::{Value, json};
use tenterhook::Decision;
use tenterhook_core::base::json::Object;
use tenterhook_core::event::table::{BlockBy, Stdout};

use crate::agents::profile::answer::{Answer, Reply, without_nulls};
use crate::agents::profile::wire::{Refusals, Wire};

pub const WIRE: Wire = Wire { read, sends_whole_paths: true, refusals: Refusals::Hidden, ..Wire::replying(reply) };

/// It trims the path of a search only after the hooks have seen it. Other paths come trimmed.
fn read(payload: &mut Object) {
    if payload.get("tool_name").is_some_and(|name| name == "Grep" || name == "Glob")
        && let Some(Value::String(path)) = payload.get_mut("tool_input").and_then(|input| input.get_mut("path"))
    {
        // JavaScript counts the byte order mark as white space.
        *path = path.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}').to_owned();
    }
}

fn reply(answer: &Answer) -> Reply {
    let (verdict, spec) = (answer.verdict, answer.spec());
    let mut outer = json!({
        "continue": answer.continue_field(),
        "systemMessage": answer.for_user(),
        "terminalSequence": verdict.extras.get("terminalSequence"),
    });
    let mut inner: Value =
        verdict.extras.iter().filter(|(key, _)| spec.returns(key)).map(|(key, value)| (key, value.clone())).collect();
    if spec.returns("additionalContext") {
        inner["additionalContext"] = answer.context().into();
    }
    inner["updatedToolOutput"] = verdict.updated_output.clone().into();

    if spec.block_by == BlockBy::Behavior {
        inner["decision"] = answer.behavior();
        let more = match verdict.decision {
            Decision::Block => json!({"interrupt": verdict.halt.then_some(true)}),
            _ => json!({"updatedInput": answer.input, "updatedPermissions": verdict.extras.get("updatedPermissions")}),
        };
        if let Value::Object(decision) = &mut inner["decision"] {
            decision.extend(without_nulls(more));
        }
    } else if spec.returns("permissionDecision") {
        inner["updatedInput"] = answer.input.clone().into();
        if verdict.decision != Decision::Proceed {
            inner["permissionDecision"] = if verdict.is_blocked() { json!("deny") } else { json!(verdict.decision) };
            inner["permissionDecisionReason"] = answer.refusal().or(verdict.reason.clone()).into();
        }
        // Other agents start this entry too, and not all of them read the nested denial.
        if let Some(reason) = answer.refusal().filter(|_| spec.gate) {
            (outer["decision"], outer["reason"]) = ("block".into(), reason.into());
        }
    } else if let Some(reason) = answer.refusal() {
        // On the rarer events only the exit code is sure to count.
        if spec.block_by != BlockBy::ExitOrReply || !spec.returns("additionalContext") {
            return Reply { stderr: reason, code: 2, ..Reply::default() };
        }
        (outer["decision"], outer["reason"]) = ("block".into(), reason.into());
    }
    // Here Claude Code takes stdout as it is, JSON or not.
    if let Stdout::Extra(key) = spec.stdout {
        let text = verdict.extras.get(key).and_then(Value::as_str).unwrap_or_default();
        return Reply { stdout: text.to_owned(), stderr: answer.for_user().unwrap_or_default(), code: 0 };
    }
    outer["hookSpecificOutput"] = answer.specific(inner);
    Reply::json(outer)
}
