//! The surroundings of `test` and `run`: hooks that need no approval, and nothing stored or logged.

use std::io;

use tenterhook::{Engine, Event, Verdict, Warning};
use tenterhook_core::audit::Judged;

use super::answer::{self, Answered, Entry};
use super::memory::Memory;
use super::surroundings::{Hooks, Surroundings};
use crate::agents::Agent;
use crate::agents::profile::entry::Level;

/// What `hook` would answer to this payload at the agent's own entry, with these hooks.
pub async fn answer(agent: &'static Agent, payload: Vec<u8>, engine: &Engine, memory: &mut Memory) -> Answered {
    let entry = Entry { installed_for: agent, level: Level::Project, event: None };
    answer::answer(&entry, Ok(payload), engine.environment(), |_| DryRun { engine, memory }).await
}

struct DryRun<'a> {
    engine: &'a Engine,
    memory: &'a mut Memory,
}

impl Surroundings for DryRun<'_> {
    fn is_guarded(&self) -> bool {
        true
    }

    fn hooks(&self, _: &Event) -> Hooks {
        Hooks { engine: self.engine.clone(), notices: Vec::new() }
    }

    async fn run(&self, engine: &Engine, event: &Event) -> Verdict {
        engine.run(event).await
    }

    fn update<T>(&mut self, _: &Event, change: impl FnOnce(&mut Memory) -> T) -> (T, Option<io::Error>) {
        (change(self.memory), None)
    }

    fn wait_for_another(&mut self) -> bool {
        false
    }

    fn log(&self, _: Judged) -> Result<(), Warning> {
        Ok(())
    }
}
