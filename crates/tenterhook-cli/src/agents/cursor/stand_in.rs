//! What Cursor would send, and what it finds in a reply.

use serde_json::json;
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::Spec;
use tenterhook_core::tools::mcp;

use super::wire::MCP;
use super::{AGENT, TOOLS};
use crate::agents::profile::answer::Reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output, own_call};

pub const STAND_IN: StandIn = StandIn { send, understand, models: Models::RowsAndMcp };

fn send(event: &Event, environment: &Environment) -> Object {
    let (mut fields, input) = (own_call(event, &TOOLS), event.tool_input());
    if event.tool_name() == Some("Edit") {
        fields["tool_name"] = "Write".into();
        fields["tool_input"] = json!({"file_path": input["file_path"], "content": input["new_string"]});
    }
    if let Some((_, tool)) = event.tool_name().and_then(mcp::split) {
        fields["tool_name"] = format!("{MCP}{tool}").into();
    }
    fields["cursor_version"] = "1.5.3".into();
    fields["conversation_id"] = event.text("session_id").into();
    fields["workspace_roots"] = json!([environment.project().to_string_lossy()]);
    fields["error_message"] = event.text("error").into();
    fields["tool_output"] = match (output(event), event.tool_name()) {
        (Some(text), Some("Bash")) => Some(json!({"output": text, "exitCode": 0}).to_string()),
        (text, _) => text,
    }
    .into();
    if event.spec().is_stop() {
        fields["status"] = "completed".into();
        fields["loop_count"] = u8::from(event.get("stop_hook_active").is_some_and(|it| it == true)).into();
    }
    let lacking = ["permission_mode", "tool_response", "error", "stop_hook_active", "last_assistant_message", "source"];
    AGENT.payload(event, fields, &lacking)
}

fn understand(spec: &Spec, reply: &Reply) -> Understood {
    let said = json::parse(&reply.stdout).unwrap_or_default();
    // It takes Claude Code's words too.
    if said["permission"].is_null() && said["hookSpecificOutput"].is_object() {
        return Understood::usual(spec, reply, &["block"]);
    }
    let stop = (said["continue"] == false).then(|| said["user_message"].as_str().unwrap_or_default());
    Understood {
        permission: json!({"permissionDecision": said["permission"], "permissionDecisionReason": said["user_message"]}),
        refusal: said["followup_message"].as_str().or(stop).map(str::to_owned),
        updated_input: said["updated_input"].clone(),
        context: said["additional_context"].clone(),
        ..Understood::default()
    }
}
