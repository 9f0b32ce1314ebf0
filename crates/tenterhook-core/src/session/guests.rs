//! The hooks that skills and subagents bring into a session.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Session;
use super::background::lock;
use crate::config::HookSet;
use crate::config::hook::SourceKind;
use crate::config::loader::Loader;
use crate::config::mode::Mode;
use crate::engine::Engine;
use crate::event::Event;
use crate::verdict::Warning;

/// The hooks of a skill or subagent that is at work.
#[derive(Serialize, Deserialize)]
pub(super) struct Guest {
    file: PathBuf,
    /// Set for a subagent, whose hooks see only its own events.
    agent_id: Option<String>,
    /// Where its `once` hooks stand that had succeeded when the session was saved.
    #[serde(default)]
    spent: Vec<String>,
    #[serde(skip)]
    pub set: Arc<HookSet>,
}

impl Guest {
    pub fn sees(&self, event: &Event) -> bool {
        self.agent_id.is_none() || self.is_subagent_of(event)
    }

    pub fn is_subagent_of(&self, event: &Event) -> bool {
        self.agent_id.is_some() && self.agent_id.as_deref() == event.text("agent_id")
    }

    fn is_skill(&self, file: &Path) -> bool {
        self.agent_id.is_none() && self.file == file
    }

    /// Reads the file as it is now.
    pub fn load(&mut self, engine: &Engine) {
        let kind = if self.agent_id.is_some() { SourceKind::Subagent } else { SourceKind::Skill };
        let environment = engine.environment();
        let mut loader = Loader::new(environment).under(&engine.hooks_now().settings);
        loader.frontmatter(&environment.working_dir().join(&self.file), kind, Mode::Faithful);
        for hook in loader.hooks.iter_mut().filter(|hook| self.spent.contains(&hook.pointer)) {
            if let Some(has_succeeded) = &mut hook.once {
                *has_succeeded.get_mut() = true;
            }
        }
        self.set = Arc::new(loader.finish(Mode::strict_if(engine.0.current.sources.strict)));
    }

    pub fn note_spent_hooks(&mut self) {
        let is_spent = |once: &tokio::sync::Mutex<bool>| once.try_lock().is_ok_and(|has_succeeded| *has_succeeded);
        let spent = self.set.hooks.iter().filter(|hook| hook.once.as_ref().is_some_and(is_spent));
        self.spent = spent.map(|hook| hook.pointer.clone()).collect();
    }
}

impl Session {
    /// Adds the hooks in a skill's frontmatter, until [`Session::remove_skill`]. Returns the file's flaws.
    pub fn add_skill(&self, file: impl AsRef<Path>) -> Vec<Warning> {
        self.add_guest(file.as_ref(), None)
    }

    /// Takes a skill's hooks out again.
    pub fn remove_skill(&self, file: impl AsRef<Path>) {
        lock(&self.0.state).guests.retain(|guest| !guest.is_skill(file.as_ref()));
    }

    /// Adds the hooks in a subagent's frontmatter, for the events that carry its `agent_id`, until it has stopped.
    /// Returns the file's flaws.
    pub fn add_subagent(&self, agent_id: &str, file: impl AsRef<Path>) -> Vec<Warning> {
        self.add_guest(file.as_ref(), Some(agent_id.to_owned()))
    }

    fn add_guest(&self, file: &Path, agent_id: Option<String>) -> Vec<Warning> {
        let mut new = Guest { file: file.to_owned(), agent_id, spent: Vec::new(), set: Arc::default() };
        new.load(&self.0.engine);
        let warnings = new.set.warnings.clone();
        let mut state = lock(&self.0.state);
        state
            .guests
            .retain(|old| if new.agent_id.is_some() { old.agent_id != new.agent_id } else { !old.is_skill(file) });
        state.guests.push(new);
        warnings
    }
}
