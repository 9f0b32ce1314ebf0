//! The entry: the hook in an agent's own file that starts `tenterhook hook`.

pub mod borrowed;
mod edit;
pub mod file;
mod generated;
pub mod health;
mod plugin;
mod script;
mod shortfall;
mod toml;

use std::path::PathBuf;

use anyhow::Context;
use serde_json::{Value, json};
use tenterhook::{Environment, Event, Verdict};
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::Hook;
use tenterhook_core::event::table;

use crate::agents::Agent;
use crate::agents::profile::AgentEvent;
use crate::agents::profile::entry::{FileKind, Layout, Level};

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
        let path = agent.entry_file(level, environment).context("there is no home folder")?;
        let dirs = [
            ("XDG_CONFIG_HOME", "--config-dir", environment.config_dir()),
            ("XDG_STATE_HOME", "--state-dir", environment.state_dir()),
        ];
        // A project's entry is shared with people who have other folders.
        let moved =
            dirs.into_iter().filter(|(variable, ..)| level == Level::User && environment.var(variable).is_some());
        Ok(Self { agent, level, path, moved_dirs: moved.filter_map(|(_, flag, dir)| Some((flag, dir?))).collect() })
    }

    /// The files that make up the entry, each with the groups that go into it.
    pub fn files<'a>(&self, groups: &'a [Group]) -> Vec<(Self, &'a [Group])> {
        if self.agent.entry.kind != FileKind::Scripts {
            return vec![(self.clone(), groups)];
        }
        let mut events: Vec<&str> = (self.agent.events)().iter().map(|event| event.own).collect();
        events.dedup();
        let of_event = |event: &str| {
            let path = self.path.with_file_name(event).with_extension(self.path.extension().unwrap_or_default());
            let group = groups.iter().find(|group| group.event == event);
            (Self { path, ..self.clone() }, group.map(std::slice::from_ref).unwrap_or_default())
        };
        events.into_iter().map(of_event).collect()
    }

    /// The entry's group for each event. `program` starts tenterhook.
    pub fn groups(&self, program: &str, hooks: &HookSet) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for event in (self.agent.events)() {
            let spec = table::spec(event.canonical);
            let wanted: Vec<&Hook> =
                hooks.hooks.iter().map(AsRef::as_ref).filter(|hook| hook.event == spec.name).collect();
            if groups.iter().any(|group| group.event == event.own) || spec.is_on_demand && wanted.is_empty() {
                continue;
            }
            let matcher = if spec.matcher_field == Some("file_path") {
                // The agent watches the files that the matcher names.
                wanted.iter().map(|hook| hook.matcher.text.as_str()).collect::<Vec<_>>().join("|")
            } else {
                event.entry_matcher.unwrap_or_default().to_owned()
            };
            let mut value = if matcher.is_empty() { json!({}) } else { json!({"matcher": matcher}) };
            if self.agent.entry.layout == Layout::Flat {
                value = self.handler(program, event);
            } else {
                value["hooks"] = json!([self.handler(program, event)]);
            }
            groups.push(Group { event: event.own, value });
        }
        groups
    }

    fn handler(&self, program: &str, event: AgentEvent) -> Value {
        let (agent, spec) = (self.agent, table::spec(event.canonical));
        let seconds = event.entry_timeout.unwrap_or(if spec.ends_the_session() { TIMEOUT_AT_THE_END } else { TIMEOUT });
        let is_plugin = matches!(agent.entry.kind, FileKind::Plugin(_));
        let fallback = if spec.gate && !is_plugin && agent.entry.fail_closed_key.is_none() {
            let mut verdict = Verdict::proceed(&Event::new(spec.name));
            verdict.refuse(self.last_resort());
            format!(" || echo '{}'", agent.reply_to(&verdict).stdout)
        } else {
            agent.entry.fallback_elsewhere.to_owned()
        };
        let mut flags = format!("--host {} --event {} --timeout {seconds}{}", agent.name, event.own, self.level.flag());
        for (flag, dir) in &self.moved_dirs {
            flags = format!("{flags} {flag} {}", shlex::try_quote(&dir.to_string_lossy()).unwrap_or_default());
        }
        let timeout = seconds * agent.timeout_unit.per_second();
        let mut handler =
            json!({"type": "command", "command": format!("{program} hook {flags}{fallback}"), "timeout": timeout});
        if agent.entry.is_named {
            handler["name"] = "tenterhook".into();
        }
        if spec.gate && agent.entry.takes_on_failure {
            handler["onFailure"] = "block".into();
        }
        if spec.gate
            && let Some(key) = agent.entry.fail_closed_key
        {
            handler[key] = true.into();
        }
        if spec.gate && is_plugin {
            handler["lastResort"] = self.last_resort().into();
        }
        handler
    }

    /// Why a call is refused when tenterhook is missing or has crashed. It holds no `'` and no `\`.
    fn last_resort(&self) -> String {
        let (file, again) = match self.level {
            Level::User => (
                format!("the user-level {}", self.agent.entry.user_file),
                "tenterhook install --user if it has moved, or ",
            ),
            Level::Project => (self.agent.entry.project_file.to_owned(), ""),
        };
        format!(
            "tenterhook is missing or has crashed, so this call could not be checked. The user can mend that with \
             {again}cargo install --path crates/tenterhook-cli in a clone of tenterhook, get past a crash with \
             tenterhook pause, or remove its entry from {file}."
        )
    }

    /// How the entry starts tenterhook. A project's is shared with others, so it can only rely on `PATH`; the user's
    /// also serves an agent that was started from the desktop, with a shorter `PATH`.
    pub fn program(&self, environment: &Environment) -> anyhow::Result<String> {
        if self.level == Level::Project {
            return Ok("tenterhook".to_owned());
        }
        let program = std::env::current_exe().context("cannot tell where tenterhook is")?;
        // A symlink on `PATH` outlives an upgrade that moves the file behind it.
        let on_path = which::which_in_global("tenterhook", environment.var("PATH")).into_iter().flatten().next();
        let is_this = |path: &PathBuf| path.is_absolute() && path.canonicalize().is_ok_and(|real| real == program);
        let program = on_path.filter(is_this).unwrap_or(program);
        Ok(shlex::try_quote(&program.to_string_lossy())?.into_owned())
    }
}
