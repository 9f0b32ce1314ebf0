//! What OpenHands would send, and what it finds in a reply.

use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::dialect::openhands::payload::from_canonical;
use tenterhook_core::event::table::Spec;
use tenterhook_core::tools::mcp;
use tenterhook_core::tools::openhands::{MCP_CALL, TOOLS};

use crate::agents::profile::answer::Reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood};

pub const STAND_IN: StandIn = StandIn { send, understand, models: Models::RowsAndMcp };

fn send(event: &Event, environment: &Environment) -> Object {
    let mut payload = from_canonical(event, environment);
    // It names only its workspace, wherever its terminal has gone.
    payload.insert("working_dir".to_owned(), environment.project().to_string_lossy().into());
    payload.shift_remove("tool_use_id");
    let name = event.tool_name().unwrap_or_default();
    if let Some((server, tool)) = mcp::split(name) {
        // As with several servers. With one, the name is the tool's alone, and more hooks match it.
        payload["tool_name"] = format!("{server}_{tool}").into();
        payload["tool_input"] = MCP_CALL.around(event.tool_input());
    } else if let Some(row) = TOOLS.rows().iter().find(|row| row.canonical == name && row.canonical != row.name)
        && row.is_alias
    {
        payload["tool_name"] = row.name.as_str().into();
        payload["tool_input"] = row.to_own(event.tool_input());
    }
    payload
}

fn understand(spec: &Spec, reply: &Reply) -> Understood {
    let context = json::parse(&reply.stdout).unwrap_or_default()["additionalContext"].clone();
    Understood { refusal: Understood::usual(spec, reply, &["deny"]).refusal, context, ..Understood::default() }
}
