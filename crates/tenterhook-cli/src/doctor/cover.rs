//! What guards an agent besides its own entry, and what guards the entry.

use std::path::Path;

use serde_json::json;
use tenterhook::{Decision, Engine, Environment, Event};
use tenterhook_core::config::HookSet;
use tenterhook_core::trust::in_force;

use crate::agents::profile::entry::{Effect, Level};
use crate::agents::profile::settings;
use crate::agents::{self, Agent};
use crate::entry::Place;
use crate::entry::health::{self, Installed};

/// The entries of other agents that this one starts, and that can start tenterhook.
pub fn borrowed_entries(agent: &Agent, hooks: &HookSet, environment: &Environment) -> Vec<Place> {
    let mut places = Vec::new();
    for owner in agent.entry.borrowed_from.iter().filter_map(|name| agents::named(name)) {
        let is_started = |level| (agent.entry.starts_borrowed)(owner, level, environment);
        if !Level::BOTH.into_iter().any(is_started) {
            continue;
        }
        // What else stands in the owner's way is a matter of the owner's settings.
        for Installed { place, obstacles } in health::of_entries(owner, environment, hooks) {
            let parses = !settings::entries(&settings::read(&place.path)).is_empty();
            if is_started(place.level) && parses && obstacles.iter().all(|it| it.effect != Effect::LockOut) {
                places.push(place);
            }
        }
    }
    places
}

/// Asks the hook files' rules which entries they protect. No other hook runs.
pub struct Protection {
    rules: Engine,
    /// A hook file that protects no entry was not meant to.
    is_intended: bool,
}

impl Protection {
    pub fn new(environment: &Environment) -> Self {
        let mut hooks = in_force::present_hooks(environment);
        hooks.hooks.retain(|hook| hook.is_rule());
        let rules = Engine::builder(environment.clone()).build_with(hooks);
        let mut files = agents::all().flat_map(|agent| Level::BOTH.map(|level| agent.entry_file(level, environment)));
        Self { is_intended: files.any(|file| file.is_some_and(|file| stops_a_write(&rules, &file))), rules }
    }

    /// What to tell the user, if the agent could rewrite this entry.
    pub fn lack(&self, place: &Place) -> Option<String> {
        if !self.is_intended || stops_a_write(&self.rules, &place.path) {
            return None;
        }
        let patterns: Vec<String> = place.agent.protected.iter().map(|pattern| json!(pattern).to_string()).collect();
        Some(format!(
            "the hook file protects other entries but not {}, so an agent can switch it off; add {} to that rule's `paths`",
            self.rules.environment().label(&place.path),
            patterns.join(", ")
        ))
    }
}

fn stops_a_write(rules: &Engine, file: &Path) -> bool {
    let write = Event::pre_tool_use("Write", json!({"file_path": file.to_string_lossy(), "content": ""}));
    let write = write.with("cwd", rules.environment().project().to_string_lossy());
    matches!(rules.run_blocking(&write).decision, Decision::Block | Decision::Ask)
}
