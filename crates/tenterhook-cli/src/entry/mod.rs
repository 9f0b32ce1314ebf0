//! The entry: the hook in an agent's own file that starts `tenterhook hook`.

pub mod edit;
pub mod health;

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};
use tenterhook::{Environment, Event, Verdict};
use tenterhook_core::config::HookSet;
use tenterhook_core::policy::shell;

use crate::agents::{Answer, Host, is_gate};

/// A hook may take 600 s unless it says otherwise, and tenterhook needs a little more to answer.
const TIMEOUT: u64 = 610;
/// Merely having a hook on these changes what Claude Code does, or costs a process for each word on the screen.
const ON_DEMAND: [&str; 4] = ["WorktreeCreate", "WorktreeRemove", "FileChanged", "MessageDisplay"];

/// One agent's file at one level.
#[derive(Clone, Debug)]
pub struct Place {
    pub host: Host,
    pub is_users: bool,
    pub path: PathBuf,
}

impl Place {
    pub fn new(host: Host, is_users: bool, environment: &Environment) -> anyhow::Result<Self> {
        let path = match is_users {
            true => host.user_file(environment).context("there is no home folder")?,
            false => environment.project().join(host.profile().project_file),
        };
        Ok(Self { host, is_users, path })
    }

    /// The entry's group for each event, under the agent's own names. `program` starts tenterhook.
    pub fn groups(&self, program: &str, hooks: &HookSet) -> Vec<(&'static str, Value)> {
        let mut groups: Vec<(&str, Value)> = Vec::new();
        for (event, name) in (self.host.profile().events)() {
            let mut wanted = hooks.hooks.iter().filter(|hook| hook.event == event).peekable();
            if groups.iter().any(|(earlier, _)| *earlier == name)
                || ON_DEMAND.contains(&event) && wanted.peek().is_none()
            {
                continue;
            }
            let matcher = match (self.host, event) {
                // Claude Code watches the files that the matcher names.
                (_, "FileChanged") => wanted.map(|hook| hook.matcher.text.as_str()).collect::<Vec<_>>().join("|"),
                // Gemini announces an automatic one before every request to the model.
                (Host::Gemini, "PreCompact") => "manual".to_owned(),
                _ => String::new(),
            };
            let mut group = if matcher.is_empty() { json!({}) } else { json!({"matcher": matcher}) };
            group["hooks"] = json!([self.handler(program, event, name)]);
            groups.push((name, group));
        }
        groups
    }

    fn handler(&self, program: &str, event: &str, name: &str) -> Value {
        let seconds = match (self.host, event) {
            (Host::Codex, "SessionEnd" | "Interrupt") => 3,
            (_, "SessionEnd") => 60,
            _ => TIMEOUT,
        };
        let level = if self.is_users { " --user" } else { "" };
        let start = format!("{program} hook --host {} --event {name} --timeout {seconds}{level}", self.host.name());
        let command = match (is_gate(event), self.host) {
            (true, _) => format!("{start} || echo '{}'", self.last_resort(event, name)),
            // Gemini would take the shell's complaint, with its exit code 127, for a block.
            (false, Host::Gemini) => format!("{start} || exit 1"),
            (false, _) => start,
        };
        let mut handler = json!({"type": "command", "command": command, "timeout": if self.host == Host::Gemini { seconds * 1000 } else { seconds }});
        if is_gate(event) && matches!(self.host, Host::ClaudeCode | Host::Codex) {
            handler["onFailure"] = "block".into();
        }
        handler
    }

    /// The denial that the shell prints when tenterhook is missing or has crashed. It holds no `'` and no `\`.
    fn last_resort(&self, event: &str, name: &str) -> String {
        let (file, again) = match self.is_users {
            true => (
                format!("the user-level {}", self.host.profile().user_file),
                "tenterhook install --user if it has moved, or ",
            ),
            false => (self.host.profile().project_file.to_owned(), ""),
        };
        let mut verdict = Verdict::proceed(&Event::new(event));
        verdict.refuse(format!(
            "tenterhook is missing or has crashed, so this call could not be checked. The user can mend that with \
             {again}cargo install --path crates/tenterhook-cli in a clone of tenterhook, get past a crash with \
             tenterhook pause, or remove its entry from {file}."
        ));
        (self.host.profile().reply)(&Answer { name, verdict: &verdict, input: None }).stdout
    }

    /// How the entry starts tenterhook. A project's is shared with others, so it can only rely on the path; the user's
    /// also serves an agent that was started from the desktop, with a shorter path.
    pub fn program(&self, environment: &Environment) -> anyhow::Result<String> {
        if !self.is_users {
            return Ok("tenterhook".to_owned());
        }
        let program = std::env::current_exe().context("cannot tell where tenterhook is")?;
        // A link on the path outlives an upgrade that moves the file behind it.
        let on_path = which::which_in_global("tenterhook", environment.var("PATH")).into_iter().flatten().next();
        let is_this = |path: &PathBuf| path.is_absolute() && path.canonicalize().is_ok_and(|real| real == program);
        let program = on_path.filter(is_this).unwrap_or(program);
        Ok(shlex::try_quote(&program.to_string_lossy())?.into_owned())
    }
}

/// A handler in an agent's file.
pub struct Found<'a> {
    pub event: &'a str,
    pub group: usize,
    pub index: usize,
    pub handler: &'a Value,
}

/// Every handler in an agent's file.
pub fn handlers(root: &Value) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    for (event, groups) in root.get("hooks").unwrap_or(root).as_object().into_iter().flatten() {
        for (group, fields) in groups.as_array().into_iter().flatten().enumerate() {
            let handlers = fields["hooks"].as_array().into_iter().flatten().enumerate();
            found.extend(handlers.map(|(index, handler)| Found { event, group, index, handler }));
        }
    }
    found
}

/// The handlers in an agent's file that are tenterhook's entry.
pub fn find_all(root: &Value) -> Vec<Found<'_>> {
    handlers(root).into_iter().filter(|found| program_of(found.handler).is_some()).collect()
}

/// The program that a handler starts, if it is tenterhook's entry.
pub fn program_of(handler: &Value) -> Option<String> {
    match shlex::split(handler["command"].as_str()?)?.as_slice() {
        [program, hook, flag, ..] if hook == "hook" && flag.starts_with("--host") => {
            Path::new(program).file_name()?.to_str()?.starts_with("tenterhook").then(|| program.clone())
        }
        _ => None,
    }
}

/// Whether somebody has added a command of their own to this entry, which replacing it would lose.
pub fn is_extended(handler: &Value) -> bool {
    let line = shell::read(handler["command"].as_str().unwrap_or_default());
    line.commands.iter().skip(1).any(|command| !matches!(&*command.program(), "echo" | "exit"))
}
