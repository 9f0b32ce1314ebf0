//! What Cline would send, and what it finds in a reply.

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::Spec;
use tenterhook_core::tools::mcp;

use super::wire::{HOOK_NAMES, NO_INPUT};
use super::{AGENT, TOOLS, calls};
use crate::agents::profile::answer::{Reply, without_nulls};
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output};

pub const STAND_IN: StandIn = StandIn { send, understand, models: Models::RowsAndMcp };

fn send(event: &Event, environment: &Environment) -> Object {
    let hook_name =
        HOOK_NAMES.iter().find(|(_, file)| AGENT.own_name(event.name()) == Some(file)).map_or("", |it| it.0);
    let mut payload = json!({
        "clineVersion": "",
        "hookName": hook_name,
        "taskId": event.text("session_id"),
        "workspaceRoots": [environment.project()],
        // This stands for the folder in which the real one starts the hook.
        "cwd": event.text("cwd"),
        "turn": event.text("last_assistant_message").map(|text| json!({"outputText": text})),
    });
    if let Some(name) = event.tool_name() {
        let (name, input) = match (TOOLS.counterpart(name), mcp::split(name)) {
            (Some(row), _) => (row.name.clone(), calls::to_own(row, event.tool_input())),
            (None, Some((server, tool))) => (format!("{server}__{tool}"), event.tool_input().clone()),
            (None, None) => (name.to_owned(), event.tool_input().clone()),
        };
        let output = match event.text("error") {
            Some(error) => json!([{"result": "", "error": error, "success": false}]),
            None => output(event).map(|text| json!([{"result": text, "success": true}])).into(),
        };
        let call = json!({"id": event.text("tool_use_id"), "name": name, "input": input, "output": output});
        payload[hook_name] = without_nulls(call).into();
    }
    without_nulls(payload)
}

fn understand(spec: &Spec, reply: &Reply) -> Understood {
    let said = json::parse(&reply.stdout).unwrap_or_default();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (input, context) = (said["overrideInput"].clone(), said["contextModification"].clone());
    if spec.gate && said["cancel"] == true {
        return Understood { refusal: Some(String::new()), ..Understood::default() };
    }
    if spec.gate && input == NO_INPUT {
        return Understood { refusal: Some(text(&context)), ..Understood::default() };
    }
    Understood { updated_input: input, context, ..Understood::default() }
}
