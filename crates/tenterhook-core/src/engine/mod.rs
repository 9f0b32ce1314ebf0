//! The engine: load once, then run events.

mod approvals;
mod builder;
mod context_file;
pub mod openhands_sdk;
mod own_tools;
pub mod progress;
mod reload;
mod run;
mod sources;
mod turn;

use std::sync::Arc;
use std::time::Duration;

pub use self::builder::Builder;
pub(crate) use self::own_tools::AgentTools;
use self::progress::Observer;
use self::reload::Current;
pub(crate) use self::run::{Leftover, Scope};
use crate::config::HookSet;
use crate::event::Event;
use crate::handler::Services;
use crate::os::environment::Environment;
use crate::verdict::{Verdict, Warning};

/// A loaded set of hooks. It is cheap to clone, and runs any number of events at once.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    /// The hooks as they were first loaded, and what was wrong then.
    pub set: Arc<HookSet>,
    pub warnings: Vec<Warning>,
    pub current: Current,
    pub environment: Environment,
    pub options: Options,
    pub services: Services,
}

#[derive(Default)]
pub(crate) struct Options {
    pub reloads: bool,
    pub desktop_defaults: bool,
    pub time_limit: Option<Duration>,
    pub observer: Option<Observer>,
    pub tools: AgentTools,
    /// The events come from a program with tools of its own, and not from an agent that the command knows.
    pub is_embedded: bool,
}

impl Engine {
    /// Loads every source that applies in the project: Claude Code's, OpenHands' and tenterhook's.
    ///
    /// A flawed config is no error: it shows in [`Engine::warnings`] and in every verdict. Hooks are code, so load a
    /// project's only if the user trusts it.
    pub fn load(environment: Environment) -> Self {
        Self::builder(environment).discover().build()
    }

    /// An engine without hooks yet, to choose its sources and options.
    pub fn builder(environment: Environment) -> Builder {
        Builder::new(environment)
    }

    /// Runs the hooks that match the event. Dropping the future ends their process trees.
    ///
    /// A hook's failure is an outcome in the verdict, never an error. This needs a Tokio runtime with I/O and time.
    pub async fn run(&self, event: &Event) -> Verdict {
        self.reload_before(event).await;
        let seen = self.as_hooks_see_it(event, None);
        self.run_in(seen.as_ref().unwrap_or(event), Scope::default()).await
    }

    /// [`Engine::run`] for a program that is not async.
    pub fn run_blocking(&self, event: &Event) -> Verdict {
        crate::os::runtime::block_on(self.run(event))
    }

    /// What was wrong with the sources when the engine was built, each with file, line and column; and which hooks are
    /// for none of the tools.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }

    /// The environment that the engine was built with.
    pub fn environment(&self) -> &Environment {
        &self.0.environment
    }

    #[doc(hidden)]
    pub fn hook_set(&self) -> &HookSet {
        &self.0.set
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Engine");
        fields.field("hooks", &self.0.set.hooks.len()).field("environment", &self.0.environment).finish_non_exhaustive()
    }
}
