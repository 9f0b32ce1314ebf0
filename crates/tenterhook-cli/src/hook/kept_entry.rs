//! Keeps an agent that reloads its settings from dropping the entry in mid-conversation, as it would when an older
//! branch is checked out. With the entry, every guard would go.

use std::path::Path;

use tenterhook::{Decision, Environment, Event, Verdict};
use tenterhook_core::config::loader::Loader;
use tenterhook_core::trust::held::Held;

use crate::agents::Agent;

const EVENT: &str = "ConfigChange";
/// Its sources that are settings and that a hook can refuse.
const SOURCES: [&str; 3] = ["user_settings", "project_settings", "local_settings"];

const REASON: &str = "tenterhook keeps this conversation on its earlier settings, since the new ones would switch its guards off. A new conversation gets them.";

/// Whether the event is a change of settings that leaves the agent without the entry that the conversation began with.
/// Call it on every event, as the first one tells whether there was such an entry.
pub fn would_be_lost(held: &mut Held, agent: &Agent, event: &Event, project: &Path, environment: &Environment) -> bool {
    if agent.own_name(EVENT).is_none() {
        return false;
    }
    let has_entry = || {
        let environment = environment.clone().with_project(project);
        let mut loader = Loader::new(&environment);
        (agent.running().load)(&mut loader, project);
        loader.has_an_entry_for_every_call()
    };
    held.began_with_an_entry(has_entry)
        && event.name() == EVENT
        && event.text("source").is_some_and(|source| SOURCES.contains(&source))
        && !has_entry()
}

pub fn refuse_the_change(verdict: &mut Verdict) {
    verdict.decision = Decision::Block;
    verdict.reason.get_or_insert_with(|| REASON.to_owned());
    verdict.for_user.push(REASON.to_owned());
}
