//! With several entries, each is sent every event. The first that gets one takes it on, and on a gate the others wait
//! for its ruling.
//!
//! That goes by what really arrives, and not by what is installed: an entry in a file may never be started.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use tenterhook::Event;
use tenterhook_core::audit::mask::Secrets;
use tenterhook_core::os::state;

use crate::agents::profile::entry::Level;

const MOST_CLAIMS: usize = 64;
/// An agent that starts its entries one after another may take as long as a hook does between two of them.
const CLAIM_SECONDS: u64 = 660;
const LONGEST_REFUSAL: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct Claims {
    recent: VecDeque<Claim>,
    last_ticket: u64,
}

#[derive(Deserialize)]
struct Claim {
    ticket: Ticket,
    event: Fingerprint,
    /// The entries that have been sent the event. The first has taken it on.
    entries: Vec<EntryId>,
    /// Seconds since 1970.
    since: u64,
    /// None until the first has its verdict.
    ruling: Option<Ruling>,
}

/// Every event reads all claims and writes them twice, and the names of their fields would be most of that work. A
/// derived `Deserialize` takes the fields as a list too, so releases that write the names can share the file.
impl Serialize for Claim {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { ticket, event, entries, since, ruling } = self;
        (ticket, event, entries, since, ruling).serialize(serializer)
    }
}

/// Tells one claim from another for an equal event.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket(u64);

/// What the other entries must repeat of a verdict on a call. They may have been sent an equal call, and not the same.
#[derive(Clone, Serialize, Deserialize)]
pub enum Ruling {
    Nothing,
    Refused(String),
    /// In the agent's own form.
    Rewritten(Value),
    /// The input may not be stored, so the other entries must run the hooks to get it.
    RewrittenWithASecret,
}

impl Ruling {
    pub fn refused(reason: &str, secrets: &Secrets) -> Self {
        Self::Refused(secrets.mask(reason, reason.floor_char_boundary(LONGEST_REFUSAL)))
    }

    pub fn rewritten(input: &Value, secrets: &Secrets) -> Self {
        if secrets.value(input) == *input { Self::Rewritten(input.clone()) } else { Self::RewrittenWithASecret }
    }
}

#[derive(Clone, PartialEq, Eq, Deserialize)]
pub struct EntryId {
    pub level: Level,
    pub installed_for: String,
}

/// As a list, like [`Claim`].
impl Serialize for EntryId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { level, installed_for } = self;
        (level, installed_for).serialize(serializer)
    }
}

pub enum Claimed {
    ByThisEntry(Ticket),
    ByAnother(Ticket),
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
        self.recent.retain(|claim| now < claim.since + CLAIM_SECONDS);
        let is_anothers = |claim: &&mut Claim| claim.event == event && !claim.entries.contains(&entry);
        if let Some(claim) = self.recent.iter_mut().find(is_anothers) {
            claim.entries.push(entry);
            return Claimed::ByAnother(claim.ticket);
        }
        if self.recent.len() == MOST_CLAIMS {
            self.recent.pop_front();
        }
        self.last_ticket += 1;
        let ticket = Ticket(self.last_ticket);
        self.recent.push_back(Claim { ticket, event, entries: vec![entry], since: now, ruling: None });
        Claimed::ByThisEntry(ticket)
    }

    pub fn settle(&mut self, ticket: Ticket, ruling: Ruling) {
        if let Some(claim) = self.recent.iter_mut().find(|claim| claim.ticket == ticket) {
            claim.ruling = Some(ruling);
        }
    }

    pub fn ruling(&self, ticket: Ticket) -> Option<Ruling> {
        self.recent.iter().find(|claim| claim.ticket == ticket)?.ruling.clone()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn claims_are_read_with_and_without_the_names_of_their_fields() {
        let entries = json!([{"level": "Project", "installed_for": "claude-code"}]);
        let claim =
            json!({"ticket": 7, "event": 1, "entries": entries, "since": state::now(), "ruling": {"Refused": "No."}});
        let named: Claims = serde_json::from_value(json!({"recent": [claim], "last_ticket": 7})).unwrap();
        let listed: Claims = serde_json::from_str(&serde_json::to_string(&named).unwrap()).unwrap();
        for mut claims in [named, listed] {
            let user = EntryId { level: Level::User, installed_for: "claude-code".to_owned() };
            assert!(matches!(claims.claim(Fingerprint(1), user), Claimed::ByAnother(Ticket(7))));
            assert!(matches!(claims.ruling(Ticket(7)), Some(Ruling::Refused(reason)) if reason == "No."));
            let same = EntryId { level: Level::Project, installed_for: "claude-code".to_owned() };
            assert!(matches!(claims.claim(Fingerprint(1), same), Claimed::ByThisEntry(Ticket(8))));
        }
    }
}
