//! What Gemini would send, and what it finds in a reply.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::Object;
use tenterhook_core::event::table::Spec;
use tenterhook_core::tools::mcp;

use super::{AGENT, TOOLS};
use crate::agents::profile::answer::Reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output, own_call, shell_result};

pub const STAND_IN: StandIn = StandIn { send, understand, models: Models::RowsAndMcp };

fn send(event: &Event, environment: &Environment) -> Object {
    let project = environment.project();
    let mut fields = own_call(event, &TOOLS);
    fields["cwd"] = project.to_string_lossy().into();
    fields["timestamp"] = jiff::Timestamp::now().to_string().into();
    fields["prompt_response"] = event.get("last_assistant_message").cloned().into();
    let cwd = Path::new(event.text("cwd").unwrap_or_default());
    if event.tool_name() == Some("Bash") && cwd != project {
        fields["tool_input"]["dir_path"] = cwd.strip_prefix(project).unwrap_or(cwd).to_string_lossy().into();
    }
    if let (Some("WebFetch"), Some(url)) = (event.tool_name(), event.tool_input()["url"].as_str()) {
        let prompt = event.tool_input()["prompt"].as_str().unwrap_or_default();
        fields["tool_input"] = json!({"prompt": format!("{prompt} {url}").trim_start()});
    }
    if let Some((server, tool)) = event.tool_name().and_then(mcp::split) {
        fields["tool_name"] = format!("mcp_{server}_{tool}").into();
        fields["mcp_context"] = json!({"server_name": server, "tool_name": tool});
    }
    fields["tool_response"] = match (shell_result(event), event.name()) {
        (Some((code, output)), _) => {
            let ending = if code == 0 { String::new() } else { format!("Exit Code: {code}\n") };
            let text = format!("<untrusted_context>\nOutput: {output}\n{ending}</untrusted_context>");
            json!({"llmContent": text, "returnDisplay": output})
        }
        (None, "PostToolUse") => json!({"llmContent": output(event), "returnDisplay": ""}),
        (None, "PostToolUseFailure") => {
            let error = event.text("error").unwrap_or_default();
            json!({"llmContent": error, "returnDisplay": error, "error": {"message": error}})
        }
        _ => Value::Null,
    };
    if event.name() == "SessionEnd" {
        fields["reason"] = "exit".into();
    }
    AGENT.payload(event, fields, &["tool_use_id", "permission_mode", "error", "is_interrupt", "last_assistant_message"])
}

fn understand(spec: &Spec, reply: &Reply) -> Understood {
    let Understood { permission: specific, refusal, context, .. } = Understood::usual(spec, reply, &["block", "deny"]);
    Understood { refusal, context, updated_input: specific["tool_input"].clone(), ..Understood::default() }
}
