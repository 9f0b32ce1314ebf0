//! Remembers the calls that wait for the person, since many frameworks send such a call again once it is approved.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::event::Event;
use crate::event::table::CallStep;
use crate::verdict::{Decision, Verdict};

/// Calls that never come to an end are forgotten past this many.
const MOST_WAITING: usize = 1024;
/// An agent asks about a call before it goes on to the next batch. One that reports no results would keep all of them.
const MOST_PASSED: usize = 128;

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Asks {
    waiting: VecDeque<Ask>,
    /// The calls that hooks have let through, and about which the agent may yet ask by itself.
    #[serde(skip)]
    passed: VecDeque<Ask>,
}

#[derive(Serialize, Deserialize)]
struct Ask {
    id: String,
    /// Of the call as it was asked for, and as hooks have rewritten it. It may come again in either form.
    digests: Vec<String>,
    verdict: Verdict,
}

impl Asks {
    /// The verdict that this very call has had already. Any other call with its id, or its end, forgets that too.
    pub fn take(&mut self, event: &Event) -> Option<Verdict> {
        let step = event.spec().call.filter(|step| *step != CallStep::AsksPermission)?;
        remove(&mut self.passed, event);
        let ask = remove(&mut self.waiting, event)?;
        (step == CallStep::Starts && ask.digests.contains(&digest(event))).then_some(ask.verdict)
    }

    pub fn remember(&mut self, event: &Event, verdict: &Verdict) {
        match (event.spec().call, verdict.decision) {
            (Some(CallStep::Starts), Decision::Ask) => add(&mut self.waiting, Ask::of(event, verdict), MOST_WAITING),
            (Some(CallStep::Starts), Decision::Proceed) => add(&mut self.passed, Ask::of(event, verdict), MOST_PASSED),
            // No hook has answered in the person's place.
            (Some(CallStep::AsksPermission), Decision::Proceed) => {
                add(&mut self.waiting, remove(&mut self.passed, event), MOST_WAITING);
            }
            (Some(CallStep::AsksPermission), _) => {
                remove(&mut self.passed, event);
                remove(&mut self.waiting, event);
            }
            _ => {}
        }
    }
}

impl Ask {
    fn of(call: &Event, verdict: &Verdict) -> Option<Self> {
        let mut digests = vec![digest(call)];
        digests.extend(verdict.updated_input.iter().map(|input| digest(&call.rewritten(input))));
        Some(Self { id: call.tool_use_id()?.to_owned(), digests, verdict: verdict.clone() })
    }
}

fn add(asks: &mut VecDeque<Ask>, ask: Option<Ask>, most: usize) {
    asks.extend(ask);
    if asks.len() > most {
        asks.pop_front();
    }
}

fn remove(asks: &mut VecDeque<Ask>, event: &Event) -> Option<Ask> {
    let id = event.tool_use_id()?;
    asks.remove(asks.iter().position(|ask| ask.id == id)?)
}

/// The same in every process and release, whatever the order of the input's keys.
fn digest(call: &Event) -> String {
    let mut identity = json!([call.tool_name(), call.text("agent_id"), call.text("cwd"), call.tool_input()]);
    identity.sort_all_objects();
    format!("{:x}", Sha256::digest(identity.to_string()))
}
