//! Which warnings the user has been shown in this turn. A lasting one would otherwise drown the conversation.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};
use tenterhook::{Verdict, Warning};
use tenterhook_core::event::table::{self, Boundary};

const MOST_REMEMBERED: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub struct Notices {
    phase: Phase,
    /// A hash of each.
    told: Vec<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Phase {
    /// No turn has been seen to start or end, so there is no telling when to say a thing again.
    #[default]
    Unknown,
    BeforeTheTurn,
    InTheTurn,
    AfterTheTurn,
}

impl Notices {
    /// Follows the turns. Call it for each event, before [`Notices::tell`].
    pub fn follow(&mut self, verdict: &Verdict) {
        let boundary = table::spec(&verdict.event).boundary;
        // A turn that the user interrupts has no end.
        let was_cut_short = self.phase == Phase::InTheTurn && boundary == Some(Boundary::TurnStarts);
        if self.phase == Phase::AfterTheTurn || was_cut_short {
            *self = Self { phase: Phase::BeforeTheTurn, told: Vec::new() };
        }
        self.phase = match boundary {
            Some(Boundary::SessionStarts) if self.phase == Phase::Unknown => Phase::BeforeTheTurn,
            Some(Boundary::TurnStarts) if verdict.is_blocked() => Phase::AfterTheTurn,
            Some(Boundary::TurnStarts) => Phase::InTheTurn,
            Some(Boundary::TurnEnds) if !verdict.is_blocked() => Phase::AfterTheTurn,
            _ => self.phase,
        };
    }

    /// Adds the warnings that are news in this turn to the text for the user.
    pub fn tell(&mut self, verdict: &mut Verdict) {
        for warning in &verdict.warnings {
            let (key, message) = (key(warning), &warning.message);
            if self.told.contains(&key) || verdict.for_user.contains(message) {
                continue;
            }
            let sender = if message.starts_with("tenterhook ") { "" } else { "tenterhook: " };
            verdict.for_user.push(format!("{sender}{message}"));
            if self.phase != Phase::Unknown && self.told.len() < MOST_REMEMBERED {
                self.told.push(key);
            }
        }
    }
}

/// Whether there are warnings, on an event at which the user is shown them.
pub fn are_due(verdict: &Verdict) -> bool {
    let spec = table::spec(&verdict.event);
    let is_boundary =
        matches!(spec.boundary, Some(Boundary::SessionStarts | Boundary::TurnStarts | Boundary::TurnEnds));
    !verdict.warnings.is_empty() && (spec.gate || is_boundary || table::find(&verdict.event).is_none())
}

fn key(warning: &Warning) -> u64 {
    // A pause's message counts its minutes down.
    let text = if warning.code == "paused" { &warning.code } else { &warning.message };
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}
