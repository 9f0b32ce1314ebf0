//! Whether the hook files keep an agent from rewriting an entry.

use std::path::Path;

use serde_json::json;
use tenterhook::{Decision, Engine, Environment, Event};
use tenterhook_core::trust::in_force;

use crate::agents;
use crate::agents::profile::entry::Level;
use crate::entry::Place;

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
