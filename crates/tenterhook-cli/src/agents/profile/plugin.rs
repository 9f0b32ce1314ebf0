//! What a plugin entry and `hook` say to each other. The payload is Claude Code's, but for the agent's own tools, and for
//! a result, which is text in `tool_output` or `error`. The reply always has a `decision`, so that silence is a failure.

use serde_json::{Value, json};
use tenterhook::{Decision, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::Spec;
use tenterhook_core::tools::ToolMap;
use tenterhook_core::tools::result::result_text;

use super::Agent;
use super::answer::{Answer, Reply};
use super::stand_in::{Understood, output};
use super::translate::{rename_tool, set_result};

pub fn read(payload: &mut Object, tools: &ToolMap) {
    rename_tool(payload, tools);
    if let Some(Value::String(output)) = payload.shift_remove("tool_output") {
        set_result(payload, output, None);
    }
}

pub fn reply(answer: &Answer) -> Reply {
    let verdict = answer.verdict;
    Reply::json(json!({
        "decision": match verdict.decision {
            Decision::Block => "deny",
            Decision::Ask => "ask",
            _ => "proceed",
        },
        "reason": answer.refusal().or(verdict.reason.clone()),
        "input": answer.input,
        "output": verdict.updated_output.as_ref().map(result_text),
        "context": answer.context(),
        "message": answer.for_user(),
    }))
}

/// What the plugin would send. `call` has the agent's `tool_name` and `tool_input`.
pub fn send(agent: &Agent, event: &Event, mut call: Value) -> Object {
    call["tool_output"] = output(event).into();
    agent.payload(event, call, &["tool_response", "permission_mode", "transcript_path", "is_interrupt"])
}

pub fn understand(_: &Spec, reply: &Reply) -> Understood {
    let said = json::parse(&reply.stdout).unwrap_or_default();
    Understood {
        permission: if said["decision"] == "ask" { json!({"permissionDecision": "ask"}) } else { Value::Null },
        refusal: (said["decision"] == "deny").then(|| said["reason"].as_str().unwrap_or_default().to_owned()),
        updated_input: said["input"].clone(),
        context: said["context"].clone(),
        ..Understood::default()
    }
}
