//! One case, played once under one agent.

use serde::Serialize;
use tenterhook::{Decision, Event};
use tenterhook_core::session::pairing;

use super::hooks::Setting;
use super::stand_in::Player;
use super::step::Step;
use crate::agents::profile::stand_in::Heard;

/// One step, played.
#[derive(Clone, Serialize)]
pub struct Played {
    pub event: String,
    /// How it differs from what the case expects.
    pub differences: Vec<String>,
    #[serde(flatten)]
    pub heard: Heard,
}

/// Plays the steps as one conversation, up to the first that is not as expected.
pub async fn play(steps: &[Step], setting: Setting<'_>) -> Vec<Played> {
    // Trials run concurrently, and hooks keep their own state by these ids.
    let session = pairing::new_id();
    let (mut player, mut played) = (Player::new(setting), Vec::<Played>::new());
    for step in steps {
        let event = complete(step, &session, &played);
        let call_was_blocked = step.call.is_some_and(|call| played[call].heard.decision == Decision::Block);
        let fired = if call_was_blocked {
            Err(anyhow::anyhow!("the call was blocked, so the agent never sends this event"))
        } else {
            player.fire(&event, step.payload.as_ref()).await
        };
        let (differences, heard) = match fired {
            Ok(heard) => {
                (step.expect.iter().flat_map(|it| it.under(setting.agent).differences(&heard)).collect(), heard)
            }
            Err(error) => (vec![format!("{error:#}")], Heard::default()),
        };
        let has_failed = !differences.is_empty();
        played.push(Played { event: event.name().to_owned(), differences, heard });
        if has_failed {
            break;
        }
    }
    played
}

/// The event, with what the agent knows from the steps before it.
fn complete(step: &Step, session: &str, played: &[Played]) -> Event {
    let mut event = step.event.clone();
    if event.get("session_id").is_none() {
        event = event.with("session_id", session);
    }
    if pairing::lacks_id(&event) {
        event = event.with("tool_use_id", format!("{session}_{}", step.call.unwrap_or(played.len())));
    }
    if let Some(input) = step.call.and_then(|call| played[call].heard.updated_input.as_ref()) {
        // The agent may have made a patch of a write, or a command of a read, and that is what was rewritten.
        let is_same_tool = input.get("command").is_some() == event.tool_input().get("command").is_some();
        if is_same_tool {
            event = event.with("tool_input", input.clone());
        }
    }
    let last_stop = played.iter().rfind(|it| it.event == event.name() || it.event == "UserPromptSubmit");
    if event.spec().is_stop() && last_stop.is_some_and(|it| it.heard.decision == Decision::Block) {
        event = event.with("stop_hook_active", true);
    }
    event
}
