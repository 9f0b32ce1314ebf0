//! The reply of the agents that have taken over Claude Code's form, but cannot replace a tool's result.

use serde_json::{Value, json};
use tenterhook::Decision;
use tenterhook_core::event::table::BlockBy;

use super::answer::{Answer, Reply};

pub fn reply(answer: &Answer) -> Reply {
    Reply::json(fields(answer))
}

pub fn fields(answer: &Answer) -> Value {
    let verdict = answer.verdict;
    let mut outer = json!({"continue": answer.continue_field(), "systemMessage": for_user(answer)});
    let inner = if answer.spec().block_by == BlockBy::Behavior {
        json!({"decision": answer.behavior()})
    } else if answer.is_gate() {
        let word = match verdict.decision {
            Decision::Block => Some("deny"),
            Decision::Ask => Some("ask"),
            Decision::Allow => Some("allow"),
            Decision::Proceed | Decision::Defer => None,
        };
        json!({
            "permissionDecision": word,
            "permissionDecisionReason": answer.refusal().or(verdict.reason.clone()).filter(|_| word.is_some()),
            "updatedInput": answer.input,
            "additionalContext": answer.context(),
        })
    } else {
        if let Some(reason) = answer.refusal() {
            (outer["decision"], outer["reason"]) = ("block".into(), reason.into());
        }
        json!({"additionalContext": answer.context()})
    };
    outer["hookSpecificOutput"] = answer.specific(inner);
    outer
}

/// What the user is to hear, which includes that a hook's new result is lost.
pub fn for_user(answer: &Answer) -> Option<String> {
    let mut texts = answer.verdict.for_user.clone();
    if answer.verdict.updated_output.is_some() {
        texts.push("tenterhook: this agent cannot replace a tool's result, so the model sees the original".to_owned());
    }
    (!texts.is_empty()).then(|| texts.join("\n"))
}
