//! Devin's payloads and replies, and the same from its side for `test`.

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::Object;

use super::{AGENT, TOOLS};
use crate::agents::profile::answer::{Answer, Reply};
use crate::agents::profile::nested_reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output, own_call};
use crate::agents::profile::translate::{rename_tool, set_result};
use crate::agents::profile::wire::Wire;

pub const WIRE: Wire = Wire {
    is_run_live: false,
    has_its_signs,
    telltale_var: Some(PROJECT_VAR),
    read,
    resolve: find_directory,
    ..Wire::replying(reply)
};

pub const STAND_IN: StandIn = StandIn {
    send,
    understand: |spec, reply| Understood { permission: Value::Null, ..Understood::usual(spec, reply, &["block"]) },
    models: Models::Rows,
};

pub const PROJECT_VAR: &str = "DEVIN_PROJECT_DIR";

/// An agent that Devin has started has the variable too, but names a transcript and has other tools.
fn has_its_signs(payload: &Object, environment: &Environment) -> bool {
    let tool = payload.get("tool_name").and_then(Value::as_str);
    let is_anothers = ["timestamp", "cursor_version"].iter().any(|key| payload.contains_key(*key))
        || tool.is_some_and(|name| name.starts_with(char::is_uppercase));
    let is_its_tool = tool.is_some_and(|name| TOOLS.find(name, &Value::Null).is_some());
    environment.var(PROJECT_VAR).is_some()
        && payload.contains_key("hook_event_name")
        && !is_anothers
        && (is_its_tool || !payload.contains_key("transcript_path"))
}

fn read(payload: &mut Object) {
    rename_tool(payload, &TOOLS);
    // The key of a patch is not documented.
    if payload.get("tool_name").is_some_and(|name| name == "apply_patch")
        && let Some(input) = payload.get_mut("tool_input").and_then(Value::as_object_mut)
        && let Some(patch) = input.values().find(|it| it.as_str().is_some_and(|text| text.contains("*** Begin Patch")))
    {
        input.insert("command".to_owned(), patch.clone());
    }
    if let Some(result) = payload.get("tool_response").filter(|result| result.get("success").is_some()) {
        let output = result["output"].as_str().unwrap_or_default().to_owned();
        let error = (result["success"] == false).then(|| result["error"].as_str().unwrap_or(&output).to_owned());
        set_result(payload, output, error);
    }
}

/// Its payloads have no `cwd`.
fn find_directory(event: Event, environment: &Environment) -> Event {
    let project = environment.var(PROJECT_VAR).map_or(environment.working_dir().into(), std::path::PathBuf::from);
    let mut cwd = event.text("cwd").map_or(project, Into::into);
    if let (Some("Bash"), Some(folder)) = (event.tool_name(), event.tool_input()["workdir"].as_str()) {
        cwd.push(folder);
    }
    event.with("cwd", cwd.to_string_lossy()).with_absolute_path()
}

fn reply(answer: &Answer) -> Reply {
    let mut fields = nested_reply::fields(answer);
    if let Some(reason) = answer.refusal() {
        (fields["decision"], fields["reason"]) = ("block".into(), reason.into());
    }
    Reply::json(fields)
}

fn send(event: &Event, _: &Environment) -> Object {
    let mut fields = own_call(event, &TOOLS);
    fields["tool_response"] = output(event).map(|text| json!({"success": true, "output": text})).into();
    if event.tool_name() == Some("Bash") {
        fields["tool_input"]["workdir"] = event.text("cwd").into();
    }
    AGENT.payload(event, fields, &["cwd", "transcript_path", "permission_mode"])
}
