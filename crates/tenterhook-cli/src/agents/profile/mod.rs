//! What there is to know about an agent, and the parts that agents' folders share. It names no agent.

pub mod answer;
pub mod entry;
pub mod generated;
pub mod managed;
pub mod nested_reply;
pub mod own_hooks;
pub mod plugin;
mod reading;
pub mod settings;
pub mod stand_in;
pub mod translate;
pub mod wire;

use std::path::PathBuf;
use std::sync::LazyLock;

use tenterhook::Environment;
use tenterhook_core::dialect::Dialect;
use tenterhook_core::session::conversation::Habits;
use tenterhook_core::tools::{ShellKind, ToolMap};

use self::entry::EntryFormat;
use self::own_hooks::OwnHooks;
use self::stand_in::StandIn;
use self::wire::Wire;

pub struct Agent {
    /// What `--host` and the log call it.
    pub name: &'static str,
    /// What messages call it.
    pub title: &'static str,
    pub program: &'static str,
    /// Set if the engine reads and runs this agent's own hook files.
    pub dialect: Option<Dialect>,
    /// Claude Code's events that it has a counterpart for.
    pub events: fn() -> Vec<AgentEvent>,
    pub tools: &'static LazyLock<ToolMap>,
    /// The shells that its counterpart of `Bash` may run a line in on Windows.
    pub shell_tool_on_windows: &'static [ShellKind],
    pub can: Abilities,
    pub habits: Habits,
    /// Seconds that it gives a hook that sets no timeout.
    pub default_timeout: u64,
    pub timeout_unit: TimeUnit,
    /// The variable that names the folder in which it was started.
    pub project_var: Option<&'static str>,
    pub user_dir: fn(&Environment) -> Option<PathBuf>,
    /// Path patterns for the files by which it could switch its entry off. The starter's rule protects them.
    pub protected: &'static [&'static str],
    pub wire: Wire,
    pub entry: EntryFormat,
    pub stand_in: StandIn,
    /// Without this, `check` and `test` know nothing of the hooks that it runs by itself.
    pub own_hooks: Option<OwnHooks>,
}

/// What it can do at a hook's wish. A call that needs anything else is refused.
pub struct Abilities {
    pub ask: bool,
    pub defer: bool,
    pub rewrite: bool,
    /// Take a rewrite in the answer to a permission request too.
    pub rewrite_when_asked: bool,
    /// Say, after a call, whether it failed.
    pub tell_failure: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimeUnit {
    Seconds,
    Milliseconds,
}

impl TimeUnit {
    pub fn per_second(self) -> u64 {
        match self {
            Self::Seconds => 1,
            Self::Milliseconds => 1000,
        }
    }
}

/// One of Claude Code's events, as an agent has it.
#[derive(Clone, Copy)]
pub struct AgentEvent {
    pub canonical: &'static str,
    pub own: &'static str,
    /// The seconds that the entry asks for, where the agent allows less than the usual.
    pub entry_timeout: Option<u64>,
    pub entry_matcher: Option<&'static str>,
}

/// An event that the agent calls as Claude Code does.
pub fn event(canonical: &'static str) -> AgentEvent {
    AgentEvent { canonical, own: canonical, entry_timeout: None, entry_matcher: None }
}

impl AgentEvent {
    pub fn called(self, own: &'static str) -> Self {
        Self { own, ..self }
    }

    pub fn within(self, seconds: u64) -> Self {
        Self { entry_timeout: Some(seconds), ..self }
    }

    pub fn matching(self, matcher: &'static str) -> Self {
        Self { entry_matcher: Some(matcher), ..self }
    }
}

impl Agent {
    /// Its title wherever agents are listed.
    pub fn listed_title(&self) -> String {
        if self.wire.is_run_live { self.title.to_owned() } else { format!("{} (not run live)", self.title) }
    }

    /// The agent's own name for one of Claude Code's events, if it has a counterpart.
    pub fn own_name(&self, canonical: &str) -> Option<&'static str> {
        (self.events)().into_iter().find(|event| event.canonical == canonical).map(|event| event.own)
    }

    /// Claude Code's name for one of the agent's events.
    pub fn canonical_name<'a>(&self, own: &'a str) -> &'a str {
        let own = (self.wire.usual_spelling)(own);
        (self.events)().into_iter().find(|event| event.own == own).map_or(own, |event| event.canonical)
    }

    /// What its file tools call Claude Code's `file_path`.
    pub fn path_key(&self) -> &'static str {
        self.tools.counterpart("Write").map_or("file_path", |tool| tool.own_key("file_path"))
    }

    pub fn user_dir(&self, environment: &Environment) -> Option<PathBuf> {
        (self.user_dir)(environment)
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

impl serde::Serialize for Agent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}
