//! What Copilot would send, and what it finds in a reply.

use serde_json::json;
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::Spec;
use tenterhook_core::tools::mcp;

use super::mcp::spell;
use super::{AGENT, TOOLS};
use crate::agents::profile::answer::Reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output, own_call, shell_result};

pub const STAND_IN: StandIn = StandIn { send, understand, models: Models::RowsAndMcp };

fn send(event: &Event, _: &Environment) -> Object {
    if event.name() == "PermissionRequest" {
        return permission_request(event);
    }
    let mut fields = own_call(event, &TOOLS);
    if let Some((server, tool)) = event.tool_name().and_then(mcp::split) {
        fields["tool_name"] = spell(server, tool).into();
    }
    fields["timestamp"] = jiff::Timestamp::now().to_string().into();
    let shell =
        shell_result(event).map(|(code, output)| format!("{output}<shellId: 0 completed with exit code {code}>"));
    if let Some(text) = shell.or_else(|| output(event)) {
        fields["hook_event_name"] = "PostToolUse".into();
        fields["tool_result"] = json!({"result_type": "success", "text_result_for_llm": text});
    }
    match event.name() {
        "SessionStart" if event.text("source") == Some("startup") => fields["source"] = "new".into(),
        "SessionEnd" => fields["reason"] = "complete".into(),
        _ => {}
    }
    AGENT.payload(
        event,
        fields,
        &["tool_use_id", "permission_mode", "tool_response", "is_interrupt", "last_assistant_message"],
    )
}

/// Copilot has only its camelCase form of this one, in which every change of a file is an edit.
fn permission_request(event: &Event) -> Object {
    let input = event.tool_input();
    let (name, input) = match event.tool_name().unwrap_or_default() {
        "Bash" => (json!("bash"), json!({"command": input["command"]})),
        "Write" | "Edit" => (json!("edit"), json!({"file_path": input["file_path"]})),
        "WebFetch" => (json!("web_fetch"), json!({"url": input["url"]})),
        // It asks about no other tool of its own.
        other => (json!(mcp::split(other).map(|(server, tool)| format!("{server}/{tool}"))), input.clone()),
    };
    json::object(json!({
        "hookName": "permissionRequest",
        "sessionId": event.text("session_id"),
        "timestamp": jiff::Timestamp::now().as_millisecond(),
        "cwd": event.text("cwd"),
        "toolName": name,
        "toolInput": input,
        "permissionSuggestions": [],
    }))
}

fn understand(spec: &Spec, reply: &Reply) -> Understood {
    let is_progress = |line: &str| json::parse(line).is_ok_and(|it| it["type"] == "progress");
    let text: String = reply.stdout.split_inclusive('\n').filter(|line| !is_progress(line)).collect();
    let top = json::parse(&text).unwrap_or_default();
    let inner = &top["hookSpecificOutput"];
    let with_context = if top["additionalContext"].is_null() && spec.gate { inner } else { &top };
    let blocks = top["decision"] == "block" && !spec.gate;
    Understood {
        permission: if top["permissionDecision"].is_null() { inner } else { &top }.clone(),
        behavior: top.clone(),
        refusal: blocks.then(|| top["reason"].as_str().unwrap_or_default().to_owned()),
        updated_input: top.get("modifiedArgs").unwrap_or(&inner["updatedInput"]).clone(),
        context: with_context["additionalContext"].clone(),
    }
}
