//! The hooks that are in force under one agent.

use std::path::PathBuf;
use std::time::Duration;

use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::Hook;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::trust::in_force::is_left_to_the_agent;

use super::sabotage::Sabotage;
use crate::agents::Agent;

/// How one agent is set up for a trial.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub agent: &'static Agent,
    pub environment: &'a Environment,
    /// The folders of plugins, from the project, for an agent that can be given some.
    pub plugins: &'a [PathBuf],
    pub sabotage: Option<&'a Sabotage>,
    pub time_limit: Option<Duration>,
}

pub struct Hooks {
    /// Those that the agent runs by itself.
    pub by_agent: HookSet,
    /// Those that it gets through tenterhook's entry.
    pub by_entry: HookSet,
}

impl Hooks {
    /// Loads them for an event about the agent's tool `tool_name`.
    pub fn load(setting: Setting, tool_name: Option<&str>) -> Self {
        let Setting { agent, environment, plugins, sabotage, .. } = setting;
        let (running, project) = (agent.running(), environment.project());
        let mut by_agent = Loader::new(environment);
        (running.load)(&mut by_agent, project);
        if running.takes_plugins {
            for folder in plugins {
                by_agent.plugin(&project.join(folder).components().collect::<PathBuf>(), Mode::Faithful);
            }
        }
        let mut by_entry = Loader::new(environment);
        by_entry.hook_files();
        let run_by_agent = agent.hooks_it_runs(project, None, tool_name, environment);
        by_entry.hooks.retain(|hook| !is_left_to_the_agent(hook, &run_by_agent));
        if let Some(sabotage) = sabotage {
            sabotage.apply(&mut by_agent.hooks, environment);
            sabotage.apply(&mut by_entry.hooks, environment);
        }
        let mut by_agent = by_agent.finish(Mode::Faithful);
        (running.imitate)(&mut by_agent, tool_name, environment);
        Self { by_agent, by_entry: by_entry.finish(Mode::Faithful) }
    }

    pub fn all(&self) -> impl Iterator<Item = &Hook> {
        self.by_agent.hooks.iter().chain(&self.by_entry.hooks).map(AsRef::as_ref)
    }
}
