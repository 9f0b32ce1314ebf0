//! Keeps hooks from holding an agent at work for ever.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::limits;
use crate::engine::Engine;
use crate::event::Event;
use crate::verdict::{Decision, Verdict, Warning};

const CAP: &str = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP";

/// How often in a row, with no tool call between, hooks may keep an agent from stopping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopCap {
    After(u32),
    Never,
}

impl StopCap {
    /// The settings' `env` comes before the environment. As in Claude Code, zero or less lifts the cap.
    pub fn of(engine: &Engine) -> Self {
        let set = engine.hooks_now();
        let inherited = || engine.environment().var(CAP)?.to_str();
        let written = set.settings.env.get(CAP).map(String::as_str).or_else(inherited);
        match written.and_then(|text| text.trim().parse::<i64>().ok()) {
            None => Self::default(),
            Some(..=0) => Self::Never,
            Some(blocks) => u32::try_from(blocks).map_or(Self::Never, Self::After),
        }
    }
}

impl Default for StopCap {
    fn default() -> Self {
        Self::After(limits::STOP_BLOCKS)
    }
}

/// For each agent that has been kept from stopping in this turn: how often since its last tool call. The main agent's
/// key is empty.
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
    pub fn count(&mut self, stop: &Event, cap: StopCap, verdict: &mut Verdict) {
        let so_far = self.0.remove(agent(stop)).unwrap_or(0);
        let is_reached = matches!(cap, StopCap::After(most) if so_far >= most);
        if verdict.is_blocked() && !is_reached {
            self.0.insert(agent(stop).to_owned(), so_far.saturating_add(1));
        } else if verdict.is_blocked() {
            let message = format!(
                "Hooks have kept the agent from stopping {so_far} times in a row, so this time it stops. \
                 A stop hook should exit 0 when `stop_hook_active` is true; {CAP} raises the limit."
            );
            (verdict.decision, verdict.reason) = (Decision::Proceed, None);
            verdict.for_model.clear();
            verdict.for_user.push(message.clone());
            verdict.warnings.push(Warning::new("stop-loop", message));
        }
    }

    /// An agent that calls a tool is at work, even if the call is refused. `stop_hook_active` stays true.
    pub fn note_call(&mut self, call: &Event) {
        // In OpenHands, calling `finish` is the way to stop.
        if call.openhands.is_some() && call.tool_name() == Some("finish") {
            return;
        }
        if let Some(so_far) = self.0.get_mut(agent(call)) {
            *so_far = 0;
        }
    }

    /// The person has spoken, so the main agent's count starts again.
    pub fn reset(&mut self) {
        self.0.remove("");
    }
}
