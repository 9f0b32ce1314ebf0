//! What OpenHands would send, and what it finds in a reply.

use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::dialect::openhands::payload::from_canonical;
use tenterhook_core::event::table::Spec;

use crate::agents::profile::answer::Reply;
use crate::agents::profile::stand_in::{Models, StandIn, Understood};

pub const STAND_IN: StandIn = StandIn { send, understand, models: Models::Rows };

fn send(event: &Event, environment: &Environment) -> Object {
    let mut payload = from_canonical(event, environment);
    // It names only its workspace, wherever its terminal has gone.
    payload.insert("working_dir".to_owned(), environment.project().to_string_lossy().into());
    payload.shift_remove("tool_use_id");
    payload
}

fn understand(spec: &Spec, reply: &Reply) -> Understood {
    let context = json::parse(&reply.stdout).unwrap_or_default()["additionalContext"].clone();
    Understood { refusal: Understood::usual(spec, reply, &["deny"]).refusal, context, ..Understood::default() }
}
