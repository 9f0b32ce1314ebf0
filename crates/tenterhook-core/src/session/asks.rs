//! Remembers the calls that wait for the person, since many frameworks send such a call again once it is approved.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::event::Event;
use crate::event::table::CallStep;
use crate::verdict::{Decision, Verdict};

/// Asks that nobody answers are forgotten past this many.
const MOST_WAITING: usize = 1024;

#[derive(Default, Serialize, Deserialize)]
pub struct Asks(VecDeque<Ask>);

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
        let place = self.0.iter().position(|ask| Some(ask.id.as_str()) == event.tool_use_id())?;
        let ask = self.0.remove(place)?;
        (step == CallStep::Starts && ask.digests.contains(&digest(event))).then_some(ask.verdict)
    }

    pub fn remember(&mut self, event: &Event, verdict: &Verdict) {
        let Some(id) = event.tool_use_id() else { return };
        match (event.spec().call, verdict.decision) {
            (Some(CallStep::Starts), Decision::Ask) => {
                let mut digests = vec![digest(event)];
                digests.extend(verdict.updated_input.iter().map(|input| digest(&event.rewritten(input))));
                if self.0.len() >= MOST_WAITING {
                    self.0.pop_front();
                }
                self.0.push_back(Ask { id: id.to_owned(), digests, verdict: verdict.clone() });
            }
            (Some(CallStep::AsksPermission), Decision::Block) => self.0.retain(|ask| ask.id != id),
            _ => {}
        }
    }
}

/// The same in every process and release, whatever the order of the input's keys.
fn digest(call: &Event) -> String {
    let mut identity = json!([call.tool_name(), call.text("agent_id"), call.text("cwd"), call.tool_input()]);
    identity.sort_all_objects();
    format!("{:x}", Sha256::digest(identity.to_string()))
}
