//! Pairs a result with its call, for agents that send no `tool_use_id`.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::event::table::CallStep;
use crate::event::{Event, IdOrigin};
use crate::verdict::Verdict;

/// Calls that never get a result, such as those that the user refuses, are forgotten past this many.
const MOST_PENDING: usize = 1024;

/// The calls that were given an id and await their result.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Pending(VecDeque<Call>);

#[derive(Debug, Serialize, Deserialize)]
struct Call {
    id: String,
    fingerprints: Fingerprints,
    has_twin: bool,
    /// Of its command or file, which is all that a permission request is sure to repeat.
    #[serde(default)]
    subject: u64,
    /// Its permission was refused, so a result is more likely that of an equal call.
    #[serde(default)]
    is_refused: bool,
}

/// Hashes of a call's tool and input. They are stored as a pair.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "[u64; 2]", into = "[u64; 2]")]
struct Fingerprints {
    asked_for: u64,
    rewritten: u64,
}

impl From<[u64; 2]> for Fingerprints {
    fn from([asked_for, rewritten]: [u64; 2]) -> Self {
        Self { asked_for, rewritten }
    }
}

impl From<Fingerprints> for [u64; 2] {
    fn from(fingerprints: Fingerprints) -> Self {
        [fingerprints.asked_for, fingerprints.rewritten]
    }
}

pub fn new_id() -> String {
    format!("th_{}", uuid::Uuid::new_v4().simple())
}

/// Whether the event is the start or the end of a call, and lacks its id.
pub fn lacks_id(event: &Event) -> bool {
    event.spec().call.is_some_and(|step| step != CallStep::AsksPermission) && event.tool_use_id().is_none()
}

impl Pending {
    /// Notes a call whose id was made up, unless the verdict keeps it from running.
    pub fn expect(&mut self, call: &Event, verdict: &Verdict) {
        if call.spec().call != Some(CallStep::Starts) || verdict.is_blocked() {
            return;
        }
        let Some(id) = call.tool_use_id() else { return };
        let asked_for = fingerprint(call);
        let rewritten = verdict.updated_input.as_ref().map_or(asked_for, |input| fingerprint(&call.rewritten(input)));
        if self.0.len() == MOST_PENDING {
            self.0.pop_front();
        }
        let subject = subject(verdict.updated_input.as_ref().unwrap_or(call.tool_input()));
        let fingerprints = Fingerprints { asked_for, rewritten };
        self.0.push_back(Call { id: id.to_owned(), fingerprints, has_twin: false, subject, is_refused: false });
    }

    /// Notes that the newest call that a permission request is about will not run, if the verdict says so.
    pub fn note_permission(&mut self, request: &Event, verdict: &Verdict) {
        if request.spec().call == Some(CallStep::AsksPermission) && verdict.is_blocked() {
            let wanted = subject(request.tool_input());
            if let Some(call) = self.0.iter_mut().rfind(|call| call.subject == wanted && !call.is_refused) {
                call.is_refused = true;
            }
        }
    }

    /// The id for an event that lacks one: a new one for a call, and its call's for a result. Equal calls are taken
    /// in the order in which they came, so each id is used once.
    pub fn identify(&mut self, event: &Event) -> (String, IdOrigin) {
        if event.spec().call == Some(CallStep::Starts) {
            return (new_id(), IdOrigin::MadeUp);
        }
        let wanted = fingerprint(event);
        let all = 0..self.0.len();
        let mut equal: Vec<usize> = all.clone().filter(|at| self.0[*at].fingerprints.rewritten == wanted).collect();
        if equal.is_empty() {
            equal = all.filter(|at| self.0[*at].fingerprints.asked_for == wanted).collect();
        }
        if equal.iter().any(|at| !self.0[*at].is_refused) {
            equal.retain(|at| !self.0[*at].is_refused);
        }
        if equal.len() > 1 {
            for at in &equal {
                self.0[*at].has_twin = true;
            }
        }
        match equal.first().and_then(|first| self.0.remove(*first)) {
            Some(call) => (call.id, if call.has_twin { IdOrigin::Guessed } else { IdOrigin::MadeUp }),
            None => (new_id(), IdOrigin::MadeUp),
        }
    }

    /// Forgets every call: the turn is over, and what has no result by now gets none.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

fn fingerprint(event: &Event) -> u64 {
    let mut hasher = DefaultHasher::new();
    // serde_json hashes an object whatever the order of its keys.
    (event.tool_name(), event.text("agent_id"), event.tool_input()).hash(&mut hasher);
    hasher.finish()
}

fn subject(input: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    ["command", "file_path"].iter().find_map(|key| input.get(key)).unwrap_or(input).hash(&mut hasher);
    hasher.finish()
}
