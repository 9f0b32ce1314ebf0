//! Keeps hooks from holding an agent at work for ever.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::limits;
use crate::event::Event;
use crate::verdict::{Decision, Verdict, Warning};

/// How often in a row each agent has been kept from stopping. The main agent's key is empty.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Stops(BTreeMap<String, u32>);

fn agent(event: &Event) -> &str {
    event.text("agent_id").unwrap_or_default()
}

impl Stops {
    /// The value for `stop_hook_active`.
    pub fn is_active(&self, stop: &Event) -> bool {
        self.0.contains_key(agent(stop))
    }

    /// Counts a blocked stop, and lets it through once there have been too many.
    pub fn count(&mut self, stop: &Event, verdict: &mut Verdict) {
        let so_far = self.0.remove(agent(stop)).unwrap_or(0);
        if verdict.is_blocked() && so_far < limits::STOP_BLOCKS {
            self.0.insert(agent(stop).to_owned(), so_far + 1);
        } else if verdict.is_blocked() {
            let message = format!(
                "Hooks have kept the agent from stopping {so_far} times in a row, so this time it stops. \
                 A stop hook should exit 0 when `stop_hook_active` is true."
            );
            (verdict.decision, verdict.reason) = (Decision::Proceed, None);
            verdict.for_model.clear();
            verdict.for_user.push(message.clone());
            verdict.warnings.push(Warning::new("stop-loop", message));
        }
    }

    /// The person has spoken, so the main agent's count starts again.
    pub fn reset(&mut self) {
        self.0.remove("");
    }
}
