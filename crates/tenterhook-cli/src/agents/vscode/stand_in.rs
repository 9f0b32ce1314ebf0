//! What VS Code would send, and what it finds in a reply.

use tenterhook::{Environment, Event};
use tenterhook_core::base::json::Object;
use tenterhook_core::event::table::Spec;
use tenterhook_core::tools::mcp;

use super::{AGENT, TOOLS};
use crate::agents::profile::answer::Reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood, output, own_call};

pub const STAND_IN: StandIn = StandIn { send, understand, models: Models::RowsAndMcp };

fn send(event: &Event, _: &Environment) -> Object {
    let mut fields = own_call(event, &TOOLS);
    if let Some((server, tool)) = event.tool_name().and_then(mcp::split) {
        fields["tool_name"] = format!("mcp_{server}_{tool}").into();
    }
    fields["timestamp"] = jiff::Timestamp::now().to_string().into();
    fields["tool_response"] = output(event).into();
    if event.text("source") == Some("startup") {
        fields["source"] = "new".into();
    }
    AGENT.payload(event, fields, &["permission_mode", "last_assistant_message"])
}

fn understand(spec: &Spec, reply: &Reply) -> Understood {
    let mut understood = Understood::usual(spec, reply, if spec.gate { &[] } else { &["block"] });
    if spec.name == "Stop" {
        let specific = &understood.permission;
        understood.refusal = specific["reason"].as_str().filter(|_| specific["decision"] == "block").map(str::to_owned);
    }
    understood
}
