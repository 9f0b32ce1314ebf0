//! What spans the events of one conversation. A [`Session`](super::Session) keeps it in memory, and the command's
//! `hook` keeps it in a file from one process to the next.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

use super::pairing::{self, Pending};
pub use super::stops::StopCap;
use super::stops::Stops;
use super::terminal::Terminals;
use crate::event::table::Boundary;
use crate::event::{Event, IdOrigin};
use crate::verdict::Verdict;

/// Of more waiting texts than this, the newest are kept.
const MOST_WAITING: usize = 32;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pending: Pending,
    stops: Stops,
    terminals: Terminals,
    /// Text for the model, from events on which the agent takes none.
    context: Vec<String>,
    /// A hash of the reason for the last blocked stop, if the agent will send that back as a prompt.
    continuation: Option<u64>,
}

/// What an agent does by itself across events. The conversation does the rest.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    /// It lets a stop through after too many blocks in a row.
    pub caps_stops: bool,
    /// It sets `stop_hook_active` once a stop has been blocked.
    pub marks_repeated_stops: bool,
    pub after_a_blocked_stop: AfterBlockedStop,
    /// The events on which it puts text before the model without blocking. None is all that have any.
    pub context_on: Option<&'static [&'static str]>,
}

/// What hooks hear of the reason with which they have blocked a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterBlockedStop {
    Nothing,
    /// It comes back as a prompt, which the user never wrote.
    Prompt,
    /// The same, and other hooks' reasons may be joined to it. So no prompt is sure to be the user's.
    MixedPrompt,
}

impl Habits {
    /// Those of a program that embeds a session, and leaves all of this to it.
    pub const EMBEDDED: Self = Self {
        caps_stops: false,
        marks_repeated_stops: false,
        after_a_blocked_stop: AfterBlockedStop::Nothing,
        context_on: None,
    };

    pub fn takes_context_on(&self, event: &str) -> bool {
        self.context_on.is_none_or(|events| events.contains(&event))
    }
}

/// An event, with what the conversation so far supplies.
pub struct Recalled {
    pub event: Event,
    pub origin: IdOrigin,
    /// It is a prompt that only repeats a blocked stop's reason, so no hook is to run for it.
    pub is_continuation: bool,
}

impl Conversation {
    /// Adds what the agent leaves out of an event. Call it before the hooks run.
    pub fn recall(&mut self, mut event: Event, habits: &Habits) -> Recalled {
        let spec = event.spec();
        event = self.terminals.recall(event);
        let mut origin = IdOrigin::Given;
        if pairing::lacks_id(&event) {
            let id;
            (id, origin) = self.pending.identify(&event);
            event = event.with("tool_use_id", id);
        }
        if spec.is_stop() && !habits.marks_repeated_stops {
            let is_active = self.stops.is_active(&event) || event.get("stop_hook_active").is_some_and(|it| it == true);
            event = event.with("stop_hook_active", is_active);
        }
        let mut is_continuation = false;
        if spec.boundary == Some(Boundary::TurnStarts) {
            let prompt = event.text("prompt").unwrap_or_default();
            is_continuation = self.continuation.take().is_some_and(|reason| reason == hash(prompt));
            // A count that the agent's own prompts reset would never end a loop.
            if !is_continuation && habits.after_a_blocked_stop != AfterBlockedStop::MixedPrompt {
                self.stops.reset();
            }
        }
        Recalled { event, origin, is_continuation }
    }

    /// Keeps what later events need of a verdict, and adds to it what earlier ones have left.
    pub fn remember(&mut self, event: &Event, origin: IdOrigin, habits: &Habits, cap: StopCap, verdict: &mut Verdict) {
        let spec = event.spec();
        if origin != IdOrigin::Given {
            self.pending.expect(event, verdict);
        }
        self.pending.note_permission(event, verdict);
        self.terminals.remember(event, verdict);
        if spec.is_stop() && !habits.caps_stops {
            self.stops.count(event, cap, verdict);
        } else if spec.call.is_some() {
            self.stops.note_call(event);
        }
        let ends_the_turn = spec.boundary == Some(Boundary::TurnEnds);
        if !verdict.is_blocked() {
            if ends_the_turn {
                self.pending.clear();
            }
            self.context.append(&mut verdict.for_model);
            if habits.takes_context_on(event.name()) {
                verdict.for_model = std::mem::take(&mut self.context);
            }
            self.context.drain(..self.context.len().saturating_sub(MOST_WAITING));
        } else if ends_the_turn {
            // Some agents take no text in the middle of a turn but this reason.
            verdict.for_model.append(&mut self.context);
            if habits.after_a_blocked_stop != AfterBlockedStop::Nothing {
                self.continuation = Some(hash(&verdict.for_model.join("\n")));
            }
        }
    }
}

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text.trim())
}
