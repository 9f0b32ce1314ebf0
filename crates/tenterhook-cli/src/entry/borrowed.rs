//! The entries of other agents that guard one.

use tenterhook::Environment;
use tenterhook_core::config::HookSet;

use super::health::{self, Installed};
use super::line::Line;
use super::{GATE, Place};
use crate::agents::profile::entry::{Effect, Level};
use crate::agents::profile::settings;
use crate::agents::{self, Agent};

pub struct Borrowed {
    pub place: Place,
    /// The borrower obeys its last resort. That of an earlier release may be in its owner's words alone.
    pub fails_closed: bool,
}

/// Those that this agent starts before every call, and that can start tenterhook.
pub fn entries(agent: &Agent, hooks: &HookSet, environment: &Environment) -> Vec<Borrowed> {
    let mut borrowed = Vec::new();
    for owner in agent.entry.borrowed_from.iter().filter_map(|name| agents::named(name)) {
        // No agent is known to start another's managed hooks.
        let is_started = |level| level != Level::Managed && (agent.entry.starts_borrowed)(owner, level, environment);
        if !Level::BOTH.into_iter().any(is_started) {
            continue;
        }
        // What else stands in the owner's way is a matter of the owner's settings.
        for Installed { place, obstacles } in health::of_entries(owner, environment, hooks) {
            if !is_started(place.level) || obstacles.iter().any(|it| it.effect == Effect::LockOut) {
                continue;
            }
            let root = settings::read(&place.path);
            let mut found = settings::entries(&root).into_iter();
            if let Some(gate) =
                found.find(|it| it.event == GATE && matches!(it.matcher.as_str(), None | Some("" | "*")))
            {
                borrowed.push(Borrowed { place, fails_closed: Line::of(gate.handler).refuses(agent, GATE) });
            }
        }
    }
    borrowed
}
