//! What Codex would send, and what it finds in a reply.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::Spec;
use tenterhook_core::tools::mcp;

use super::AGENT;
use super::mcp::spell;
use crate::agents::profile::answer::Reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output};

pub const STAND_IN: StandIn = StandIn { send, understand, models: Models::RowsAndMcp };

/// It reads a file with `cat`, and changes one with a patch.
fn send(event: &Event, _: &Environment) -> Object {
    let input = event.tool_input();
    let whole_path = Path::new(input["file_path"].as_str().unwrap_or_default());
    let path = whole_path.strip_prefix(event.text("cwd").unwrap_or_default()).unwrap_or(whole_path).to_string_lossy();
    let marked = |mark: char, key: &str| -> String {
        input[key].as_str().unwrap_or_default().lines().map(|line| format!("{mark}{line}\n")).collect()
    };
    let patch = |change: String| {
        let patch = format!("*** Begin Patch\n{change}*** End Patch\n");
        json!({"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_target_is_remote": false})
    };
    let is_image = [".png", ".jpg", ".jpeg", ".gif", ".webp"].iter().any(|ending| path.ends_with(ending));
    let mut fields = match event.tool_name() {
        Some("Read") if is_image => json!({"tool_name": "view_image", "tool_input": {"path": input["file_path"]}}),
        Some("Read") => {
            let command = format!("cat {}", shlex::try_quote(&path).unwrap_or_default());
            json!({"tool_name": "Bash", "tool_input": {"command": command}})
        }
        Some("Write") => patch(format!("*** Add File: {path}\n{}", marked('+', "content"))),
        Some("Edit") => {
            patch(format!("*** Update File: {path}\n@@\n{}{}", marked('-', "old_string"), marked('+', "new_string")))
        }
        Some(name) if let Some((server, tool)) = mcp::split(name) => json!({"tool_name": spell(server, tool)}),
        _ => json!({}),
    };
    fields["tool_response"] = output(event).into();
    AGENT.payload(event, fields, if event.name() == "PermissionRequest" { &["tool_use_id"] } else { &[] })
}

fn understand(spec: &Spec, reply: &Reply) -> Understood {
    let mut understood = Understood::usual(spec, reply, &["block"]);
    // The word only announces a rewrite.
    if understood.permission["permissionDecision"] == "allow" {
        understood.permission = Value::Null;
    }
    if spec.name == "PreCompact" && json::parse(&reply.stdout).is_ok_and(|said| said["continue"] == false) {
        understood.refusal.get_or_insert_default();
    }
    understood
}
