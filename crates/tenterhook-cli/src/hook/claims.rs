//! With several entries, each is sent every event. The first that gets one takes it on.
//!
//! That goes by what really arrives, and not by what is installed: an entry in a file may never be started.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use tenterhook::Event;
use tenterhook_core::os::state;

use crate::agents::profile::entry::Level;

const MOST_CLAIMS: usize = 64;
/// An agent that starts its entries one after another may take as long as a hook does between two of them.
const CLAIM_SECONDS: u64 = 660;
const LONGEST_REFUSAL: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct Claims(VecDeque<Claim>);

#[derive(Serialize, Deserialize)]
struct Claim {
    event: Fingerprint,
    /// The entries that have been sent the event. The first has taken it on.
    entries: Vec<EntryId>,
    /// Seconds since 1970.
    since: u64,
    refusal: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryId {
    pub level: Level,
    pub installed_for: String,
}

pub enum Claimed {
    ByThisEntry,
    ByAnother { refusal: Option<String> },
}

/// What is the same in the payloads that two entries get for one event.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(event: &Event) -> Self {
        let mut hasher = DefaultHasher::new();
        for key in ["hook_event_name", "tool_name", "tool_input", "tool_use_id", "prompt", "agent_id", "timestamp"] {
            event.get(key).filter(|value| !value.is_null()).hash(&mut hasher);
        }
        // Events about no call differ in fields of their own, and are small.
        if event.tool_name().is_none() {
            serde_json::to_string(event).ok().hash(&mut hasher);
        }
        Self(hasher.finish())
    }
}

impl Claims {
    pub fn claim(&mut self, event: Fingerprint, entry: EntryId) -> Claimed {
        let now = state::now();
        self.0.retain(|claim| now < claim.since + CLAIM_SECONDS);
        if let Some(claim) = self.0.iter_mut().find(|claim| claim.event == event && !claim.entries.contains(&entry)) {
            claim.entries.push(entry);
            return Claimed::ByAnother { refusal: claim.refusal.clone() };
        }
        if self.0.len() == MOST_CLAIMS {
            self.0.pop_front();
        }
        self.0.push_back(Claim { event, entries: vec![entry], since: now, refusal: None });
        Claimed::ByThisEntry
    }

    pub fn note_refusal(&mut self, event: Fingerprint, reason: &str) {
        if let Some(claim) = self.0.iter_mut().rfind(|claim| claim.event == event) {
            claim.refusal = Some(reason[..reason.floor_char_boundary(LONGEST_REFUSAL)].to_owned());
        }
    }
}
