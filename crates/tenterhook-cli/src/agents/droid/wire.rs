//! Droid's payloads, and the same from its side for `test`.

use serde_json::Value;
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::Object;
use tenterhook_core::tools::mcp;

use super::{AGENT, TOOLS};
use crate::agents::profile::nested_reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output, own_call};
use crate::agents::profile::translate::{rename_tool, set_result};
use crate::agents::profile::wire::Wire;

pub const WIRE: Wire = Wire { has_its_signs, read, ..Wire::replying(nested_reply::reply) };

pub const STAND_IN: StandIn = StandIn {
    send,
    understand: |spec, reply| Understood::usual(spec, reply, if spec.gate { &[] } else { &["block"] }),
    models: Models::RowsAndMcp,
};

/// What stands between an MCP server's name and its tool's.
const SEPARATOR: &str = "___";
const SUCCESS: &str = "\n\n[Process exited with code 0]";

fn has_its_signs(payload: &Object, _: &Environment) -> bool {
    payload.get("transcript_path").and_then(Value::as_str).is_some_and(|path| path.contains(".factory"))
}

fn read(payload: &mut Object) {
    rename_tool(payload, &TOOLS);
    // It drops these after a rewrite, and then a result would not pair with its call.
    if let Some(input) = payload.get_mut("tool_input").and_then(Value::as_object_mut) {
        input.retain(|key, _| key != "riskLevel" && key != "riskLevelReason");
    }
    if let Some(name) = payload.get_mut("tool_name")
        && let Some((server, tool)) = name.as_str().and_then(|name| name.split_once(SEPARATOR))
    {
        *name = mcp::name(server, tool).into();
    }
    if let Some(text) = payload.get("tool_response").and_then(Value::as_str) {
        set_result(payload, text.strip_suffix(SUCCESS).unwrap_or(text).to_owned(), None);
    }
}

fn send(event: &Event, _: &Environment) -> Object {
    let mut fields = own_call(event, &TOOLS);
    if let Some((server, tool)) = event.tool_name().and_then(mcp::split) {
        fields["tool_name"] = format!("{server}{SEPARATOR}{tool}").into();
    }
    let ending = if event.tool_name() == Some("Bash") { SUCCESS } else { "" };
    fields["tool_response"] = output(event).map(|text| text + ending).into();
    AGENT.payload(event, fields, &["tool_use_id", "last_assistant_message"])
}
