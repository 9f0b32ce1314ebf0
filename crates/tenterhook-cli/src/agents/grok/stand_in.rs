//! What Grok would send, but for the fields that it sends twice.

use serde_json::json;
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::Object;
use tenterhook_core::tools::mcp;

use super::{AGENT, TOOLS};
use crate::agents::profile::stand_in::{Models, StandIn, Understood, own_call, shell_result};

pub const STAND_IN: StandIn = StandIn {
    send,
    understand: |spec, reply| Understood::usual(spec, reply, &["block", "deny"]),
    models: Models::RowsAndMcp,
};

fn send(event: &Event, environment: &Environment) -> Object {
    let mut fields = own_call(event, &TOOLS);
    if let Some((server, tool)) = event.tool_name().and_then(mcp::split) {
        let name = format!("{server}__{tool}");
        fields = json!({"tool_name": name, "tool_input": {"tool_name": name, "tool_input": event.tool_input()}});
    }
    fields["timestamp"] = jiff::Timestamp::now().to_string().into();
    fields["workspaceRoot"] = environment.project().to_string_lossy().into();
    if let Some((code, output)) = shell_result(event) {
        fields["hook_event_name"] = "PostToolUse".into();
        let text = format!("exit: {code}\n{output}");
        fields["tool_response"] = json!({"type": "Bash", "output_for_prompt": text, "exit_code": code});
    }
    AGENT.payload(event, fields, &[])
}
