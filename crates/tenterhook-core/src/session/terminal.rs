//! Follows OpenHands' terminal, a shell that keeps its directory from one call to the next.
//!
//! A result tells where the shell is. But all the calls of a batch are judged before the first one runs, and a command
//! that is still running tells nothing. So until the next report, rules are also tried wherever a `cd` may have led.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::event::Event;
use crate::event::table::{Boundary, CallStep};
use crate::policy::shell;
use crate::tools::{ShellKind, single_quoted};
use crate::verdict::Verdict;

/// Of more routes than this, the shortest are kept, and the one on which every `cd` succeeds.
const MOST_ROUTES: usize = 64;
/// How many changes of directory are taken from one line, and how long a route may grow, in bytes.
const MOST_CHANGES: usize = 64;
const LONGEST_ROUTE: usize = 4096;
/// Stands for a route that is too long to keep.
const TO_ANYWHERE: &str = "cd \"$UNKNOWN\"\n";

const SHELL: ShellKind = if cfg!(windows) { ShellKind::PowerShell } else { ShellKind::Posix };

/// The terminal of the agent, and of each subagent by its id.
#[derive(Default, Serialize, Deserialize)]
pub struct Terminals(BTreeMap<String, Terminal>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Terminal {
    /// Where it last said that it was. At first it is in the workspace.
    directory: Option<String>,
    /// Where it was before, which is where `cd -` leads.
    previous: Option<String>,
    /// Each is lines of `cd` that it may have run since.
    routes: Vec<String>,
}

/// A call of the terminal, or its result.
struct Use<'a> {
    agent: &'a str,
    workspace: &'a str,
    command: &'a str,
    /// The shell is replaced by a new one first.
    resets: bool,
    reported: Option<&'a str>,
}

impl<'a> Use<'a> {
    fn of(event: &'a Event) -> Option<Self> {
        let payload = event.openhands.as_deref()?;
        let get = |key: &str| payload.get(key).unwrap_or(&Value::Null);
        if get("tool_name") != "terminal" || event.tool_name() != Some("Bash") {
            return None;
        }
        let metadata = &get("tool_response")["metadata"];
        // When it has not seen the shell's prompt it names no host, and repeats the last directory that it knows.
        let is_stale = metadata.get("hostname").is_some_and(Value::is_null);
        Some(Self {
            agent: event.text("agent_id").unwrap_or_default(),
            workspace: get("working_dir").as_str()?,
            command: get("tool_input")["command"].as_str().unwrap_or_default(),
            resets: get("tool_input")["reset"] == true,
            reported: metadata["working_dir"].as_str().filter(|path| !path.is_empty() && !is_stale),
        })
    }
}

impl Terminals {
    /// Gives a call of the terminal the directory that it runs in, and takes note of what a result says.
    pub fn recall(&mut self, mut event: Event) -> Event {
        if event.spec().boundary == Some(Boundary::SessionStarts) {
            self.0.clear();
        }
        let Some(call) = Use::of(&event) else { return event };
        let is_result = event.spec().call != Some(CallStep::Starts);
        if call.resets && !is_result {
            return event;
        }
        let terminal = self.0.entry(call.agent.to_owned()).or_default();
        if is_result {
            terminal.hear(&call);
        } else {
            event.shell_routes = terminal.routes_for(call.command);
        }
        match &terminal.directory {
            Some(directory) => event.with("cwd", directory.as_str()),
            None => event,
        }
    }

    /// Takes note of where a call may lead, unless the verdict keeps it from running.
    pub fn remember(&mut self, event: &Event, verdict: &Verdict) {
        let will_run = event.spec().call == Some(CallStep::Starts) && !verdict.is_blocked();
        let Some(call) = Use::of(event).filter(|_| will_run) else { return };
        let rewritten = verdict.updated_input.as_ref().and_then(|input| input["command"].as_str());
        let terminal = self.0.entry(call.agent.to_owned()).or_default();
        if call.resets {
            terminal.may_run(&change_to(call.workspace));
        }
        terminal.expect(SHELL, rewritten.unwrap_or(call.command), call.workspace);
    }
}

impl Terminal {
    fn hear(&mut self, result: &Use) {
        if result.resets {
            *self = Self::default();
        }
        let Some(reported) = result.reported else {
            // A shell that has died is replaced without a word.
            self.may_run(&change_to(result.workspace));
            return self.expect(SHELL, result.command, result.workspace);
        };
        self.routes.clear();
        let last = self.directory.replace(reported.to_owned()).unwrap_or_else(|| result.workspace.to_owned());
        if last != reported {
            self.previous = Some(last);
        }
    }

    fn routes_for(&self, command: &str) -> Vec<String> {
        let mut routes = self.routes.clone();
        if let (Some(previous), Some(directory)) = (&self.previous, &self.directory)
            && (command.contains("cd -") || command.contains("popd"))
        {
            routes.push(format!("{}pushd {}\n", change_to(previous), single_quoted(directory)));
        }
        routes
    }

    fn expect(&mut self, shell: ShellKind, command: &str, workspace: &str) {
        let mut changes = Vec::new();
        for command in shell::read_as(shell, command).commands {
            match (shell::as_sh_calls_it(&command.program()), command.arguments().last()) {
                ("exit" | "logout", _) => changes.push(change_to(workspace)),
                ("popd", _) => changes.extend(self.previous.as_deref().map(change_to)),
                ("cd" | "pushd", Some(to)) if to.text == "-" => changes.extend(self.previous.as_deref().map(change_to)),
                ("cd" | "pushd", Some(to)) if command.source.is_empty() => changes.push(change_to(&to.text)),
                ("cd" | "pushd", Some(to)) if shell != ShellKind::Posix => {
                    changes.push(to.known().map_or(TO_ANYWHERE.to_owned(), change_to));
                }
                ("cd" | "pushd", _) => changes.push(format!("{}\n", command.source)),
                _ => {}
            }
        }
        if changes.len() > MOST_CHANGES {
            changes.truncate(MOST_CHANGES);
            changes.push(TO_ANYWHERE.to_owned());
        }
        for change in changes {
            self.may_run(&change);
        }
    }

    /// Any `cd` may fail, or stand in a branch that is not taken. So each route goes on both with it and without.
    fn may_run(&mut self, change: &str) {
        let starts_afresh = ["cd /", "cd '/"].iter().any(|start| change.starts_with(start));
        let mut longer = vec![change.to_owned()];
        if !starts_afresh {
            longer.extend(self.routes.iter().map(|route| format!("{route}{change}")));
        }
        let kept = |route: String| if route.len() <= LONGEST_ROUTE { route } else { TO_ANYWHERE.to_owned() };
        self.routes.extend(longer.into_iter().map(kept));
        self.routes.sort_by(|one, other| (one.lines().count(), one).cmp(&(other.lines().count(), other)));
        self.routes.dedup();
        if self.routes.len() > MOST_ROUTES {
            self.routes.drain(MOST_ROUTES - 1..self.routes.len() - 1);
        }
    }
}

fn change_to(directory: &str) -> String {
    format!("cd {}\n", single_quoted(directory))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershells_own_ways_to_change_directory_are_followed() {
        for line in [r"Set-Location app\secrets", r"sl -Path app\secrets", r"Push-Location 'app\secrets'; ls"] {
            let mut terminal = Terminal::default();
            terminal.expect(ShellKind::PowerShell, line, "C:/project");
            assert_eq!(terminal.routes, ["cd 'app/secrets'\n"], "{line}");
        }
    }
}
