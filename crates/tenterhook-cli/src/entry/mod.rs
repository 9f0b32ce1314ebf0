//! The entry: the hook in an agent's own file that starts `tenterhook hook`.

pub mod access;
pub mod borrowed;
mod edit;
pub mod file;
mod handler;
pub mod health;
mod json_text;
pub mod last_resort;
mod line;
mod plugin;
mod quoting;
mod relay;
mod script;
pub mod setting;
mod shortfall;
pub mod soundness;
mod start;
mod toml;
mod toml_text;

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};
use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::Hook;
use tenterhook_core::event::table::{self, Spec};
use tenterhook_core::os::paths;

pub use self::quoting::path_text;
use crate::agents::Agent;
use crate::agents::profile::entry::{EntryFormat, FileKind, Layout, Level};
use crate::agents::profile::generated;
use crate::agents::profile::managed::Managed;

const GATE: &str = "PreToolUse";

/// A hook may take 600 s unless it says otherwise, and tenterhook needs a little more to answer.
const TIMEOUT: u64 = 610;
/// The longest that the hooks at a session's end may take together.
const TIMEOUT_AT_THE_END: u64 = 60;

/// One agent's file at one level.
#[derive(Clone, Debug)]
pub struct Place {
    pub agent: &'static Agent,
    pub level: Level,
    pub path: PathBuf,
    /// The team's words on how to get tenterhook. Without any, the entry has the default ones.
    pub how_to_get: String,
    /// The flags of `hook` that name the folders which a variable has moved, each with its folder.
    moved_dirs: Vec<(&'static str, PathBuf)>,
}

/// The entry for one event.
pub struct Group {
    /// The agent's own name for it.
    pub event: &'static str,
    pub value: Value,
}

impl Place {
    pub fn new(agent: &'static Agent, level: Level, environment: &Environment) -> anyhow::Result<Self> {
        let path = agent.entry_file(level, environment).context("there is no home directory")?;
        // A project's entry is shared with people who have other directories.
        let moved_dirs = if level == Level::User { moved_dirs(environment) } else { Vec::new() };
        Ok(Self { agent, level, path, how_to_get: String::new(), moved_dirs })
    }

    /// The agent's managed settings, if the entry is in those.
    pub fn managed(&self) -> Option<Managed> {
        self.agent.entry.managed.filter(|_| self.level == Level::Managed)
    }

    pub fn format(&self) -> EntryFormat {
        match self.managed() {
            Some(Managed { kind, layout, .. }) => EntryFormat { kind, layout, ..self.agent.entry },
            None if self.path.extension().is_some_and(|it| it == relay::EXTENSION) => {
                EntryFormat { kind: FileKind::Relay, ..self.agent.entry }
            }
            None => self.agent.entry,
        }
    }

    /// A project's entry is shared with a team, and the others serve this machine alone.
    fn may_run_on_windows(&self) -> bool {
        cfg!(windows) || self.level == Level::Project
    }

    /// Another file in the folder of the managed settings.
    pub fn beside(&self, name: &str) -> PathBuf {
        let depth = self.managed().map_or(1, |managed| Path::new(managed.file).iter().count());
        self.path.ancestors().nth(depth).unwrap_or(&self.path).join(name)
    }

    pub fn install_command(&self) -> String {
        self.agent.install_command(self.level)
    }

    /// The files that make up the entry, each with the groups that go into it.
    pub fn files<'a>(&self, groups: &'a [Group]) -> Vec<(Self, &'a [Group])> {
        if self.agent.entry.kind != FileKind::Scripts {
            return vec![(self.clone(), groups)];
        }
        let mut events: Vec<&str> = (self.agent.events)().iter().map(|event| event.own).collect();
        events.dedup();
        let mut files = Vec::new();
        for extension in [script::EXTENSION].into_iter().chain(self.may_run_on_windows().then_some(relay::EXTENSION)) {
            for event in &events {
                let path = self.path.with_file_name(event).with_extension(extension);
                let group = groups.iter().find(|group| group.event == *event);
                files.push((Self { path, ..self.clone() }, group.map(std::slice::from_ref).unwrap_or_default()));
            }
        }
        files
    }

    /// The entry's group for each event. `program` starts tenterhook.
    pub fn groups(&self, program: &str, hooks: &HookSet) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for event in (self.agent.events)() {
            let spec = table::spec(event.canonical);
            let is_served =
                |hook: &&Hook| hook.event == spec.name && (hook.is_managed() || self.level != Level::Managed);
            let wanted: Vec<&Hook> = hooks.hooks.iter().map(AsRef::as_ref).filter(is_served).collect();
            if groups.iter().any(|group| group.event == event.own) || spec.is_on_demand && wanted.is_empty() {
                continue;
            }
            let matcher = if spec.matcher_field == Some("file_path") {
                // The agent watches the files that the matcher names.
                wanted.iter().map(|hook| hook.matcher.text.as_str()).collect::<Vec<_>>().join("|")
            } else {
                event.entry_matcher.unwrap_or_default().to_owned()
            };
            let handler = handler::of(self, program, event);
            let value = if self.format().layout == Layout::Flat {
                handler
            } else if matcher.is_empty() {
                json!({"hooks": [handler]})
            } else {
                json!({"matcher": matcher, "hooks": [handler]})
            };
            groups.push(Group { event: event.own, value });
        }
        groups
    }

    /// How the entry starts tenterhook. A project's is shared with others, so it can only rely on `PATH`; the user's
    /// also serves an agent that was started from the desktop, with a shorter `PATH`.
    pub fn program(&self, environment: &Environment) -> anyhow::Result<String> {
        Ok(if self.level == Level::Project { "tenterhook".to_owned() } else { path_text(&this_program(environment)?) })
    }
}

/// Those of tenterhook's directories that an XDG variable has moved, each with the flag of `hook` that names it.
fn moved_dirs(environment: &Environment) -> Vec<(&'static str, PathBuf)> {
    if cfg!(windows) {
        return Vec::new();
    }
    let dirs = [
        ("XDG_CONFIG_HOME", "--config-dir", environment.config_dir()),
        ("XDG_STATE_HOME", "--state-dir", environment.state_dir()),
    ];
    let moved = dirs.into_iter().filter(|(variable, ..)| environment.var(variable).is_some());
    moved.filter_map(|(_, flag, dir)| Some((flag, dir?))).collect()
}

/// The seconds that an entry has for an event, unless its agent allows less.
pub fn usual_timeout(spec: &Spec) -> u64 {
    if spec.ends_the_session() { TIMEOUT_AT_THE_END } else { TIMEOUT }
}

/// The seconds that a handler gives tenterhook, if it is the one for this event of the agent's.
pub fn seconds_for(event: &str, handler: &Value) -> Option<u64> {
    let line = line::Line::of(handler);
    if line.value_of("--event")? == event { line.value_of("--timeout")?.parse().ok() } else { None }
}

pub fn this_program(environment: &Environment) -> anyhow::Result<PathBuf> {
    let program = std::env::current_exe().context("cannot tell where tenterhook is")?;
    // A symlink on `PATH` outlives an upgrade that moves the file behind it.
    let on_path = which::which_in_global("tenterhook", environment.var("PATH")).into_iter().flatten().next();
    let is_this =
        |path: &PathBuf| path.is_absolute() && paths::real(path).is_ok_and(|real| paths::same(&real, &program));
    Ok(on_path.filter(is_this).unwrap_or(program))
}
