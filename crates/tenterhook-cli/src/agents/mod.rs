//! The agents that start `tenterhook hook`. Each is one file: its payload to an event, a verdict to its reply, and
//! where its entry goes.

mod answer;
mod claude_code;
mod codex;
pub mod copilot;
mod gemini;
mod openhands;
mod translate;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tenterhook::{Decision, Environment, Event, Verdict};
use tenterhook_core::base::json::Object;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::event::table;

pub use self::answer::{Answer, Reply};

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    ClaudeCode,
    Codex,
    Gemini,
    Copilot,
    #[value(name = "openhands")]
    OpenHands,
}

/// What one agent sends, obeys and reads.
pub struct Profile {
    pub name: &'static str,
    pub title: &'static str,
    pub program: &'static str,
    /// Claude Code's events that it has a counterpart for, each with its own name for it.
    pub events: fn() -> Vec<(&'static str, &'static str)>,
    /// The events on which it puts text before the model without blocking. None is all that take any.
    pub context_on: Option<&'static [&'static str]>,
    pub can_ask: bool,
    pub can_defer: bool,
    pub caps_stops: bool,
    /// Its after-tool event says whether the call failed.
    pub tells_failure: bool,
    /// Seconds that it gives a hook that sets no timeout.
    pub default_timeout: u64,
    /// The variable that names the folder in which it was started.
    pub project_var: Option<&'static str>,
    pub user_dir: fn(&Environment) -> Option<PathBuf>,
    /// The file for its entry, in a project and in `user_dir`.
    pub project_file: &'static str,
    pub user_file: &'static str,
    /// Turns its payload, whose event has Claude Code's name by now, into Claude Code's.
    pub read: fn(&mut Object),
    /// Its own form of a rewritten input, given the call as it sent it. None if it takes no rewrite.
    pub rewrite: Option<fn(&NativeCall, &Value) -> Value>,
    pub reply: fn(&Answer) -> Reply,
    /// Loads the hook files that it runs by itself and that could be included too.
    pub load_own: fn(&mut Loader, &Path),
    /// What keeps it from running an entry in this file, each with its cure.
    pub obstacles: fn(&Environment, &EntryFile) -> Vec<Obstacle>,
}

pub struct NativeCall {
    pub name: String,
    pub input: Value,
}

/// A payload, read.
pub struct Request {
    pub event: Event,
    /// The agent's own name for the event.
    pub name: String,
    pub call: Option<NativeCall>,
}

/// An agent's file that holds tenterhook's entry.
pub struct EntryFile<'a> {
    pub path: &'a Path,
    pub root: &'a Value,
    pub is_users: bool,
}

pub struct Obstacle {
    /// The entry does not run. Otherwise this is only worth knowing.
    pub is_problem: bool,
    pub message: String,
}

impl Obstacle {
    pub fn problem(message: impl Into<String>) -> Self {
        Self { is_problem: true, message: message.into() }
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self { is_problem: false, message: message.into() }
    }
}

impl Host {
    pub const ALL: [Self; 5] = [Self::ClaudeCode, Self::Codex, Self::Gemini, Self::Copilot, Self::OpenHands];

    pub fn profile(self) -> &'static Profile {
        match self {
            Self::ClaudeCode => &claude_code::PROFILE,
            Self::Codex => &codex::PROFILE,
            Self::Gemini => &gemini::PROFILE,
            Self::Copilot => &copilot::PROFILE,
            Self::OpenHands => &openhands::PROFILE,
        }
    }

    pub fn name(self) -> &'static str {
        self.profile().name
    }

    /// The agent's own name for one of Claude Code's events, if it has a counterpart.
    pub fn own_name(self, event: &str) -> Option<&'static str> {
        (self.profile().events)().into_iter().find(|(canonical, _)| *canonical == event).map(|(_, own)| own)
    }

    /// Claude Code's name for one of the agent's events.
    pub fn canonical_name(self, own: &str) -> &str {
        let own = if self == Self::Copilot { copilot::pascal_case(own) } else { own };
        (self.profile().events)().into_iter().find(|(_, name)| *name == own).map_or(own, |(canonical, _)| canonical)
    }

    pub fn takes_context_on(self, event: &str) -> bool {
        self.profile().context_on.is_none_or(|events| events.contains(&event))
    }

    pub fn user_dir(self, environment: &Environment) -> Option<PathBuf> {
        (self.profile().user_dir)(environment)
    }

    pub fn user_file(self, environment: &Environment) -> Option<PathBuf> {
        Some(self.user_dir(environment)?.join(self.profile().user_file))
    }

    /// Whether the agent runs the project's own hook files, given which of the entries it has started.
    pub fn runs_project_files(self, by_users_entry: bool, environment: &Environment) -> bool {
        self != Self::Copilot || !by_users_entry || copilot::trusts(environment)
    }

    /// Who really sent a payload to this agent's entry. Copilot starts Claude Code's entries too.
    pub fn sender_of(self, payload: &Object) -> Self {
        if self == Self::ClaudeCode && payload.contains_key("timestamp") { Self::Copilot } else { self }
    }

    /// Reads a payload. `named` is the event that the entry was installed for.
    pub fn request(self, mut payload: Object, named: Option<&str>) -> Result<Request, String> {
        let key = if self == Self::OpenHands { "event_type" } else { "hook_event_name" };
        let name = [key, "hookName"].iter().find_map(|key| payload.get(*key)?.as_str()).or(named);
        let name = name.ok_or_else(|| format!("the event has no `{key}`"))?.to_owned();
        if self == Self::Copilot {
            copilot::snake_case(&mut payload);
        }
        payload.insert(key.to_owned(), self.canonical_name(&name).into());
        let call = payload.get("tool_name").and_then(Value::as_str).filter(|_| is_gate(self.canonical_name(&name)));
        let call = call.map(|name| NativeCall {
            name: name.to_owned(),
            input: payload.get("tool_input").cloned().unwrap_or_default(),
        });
        (self.profile().read)(&mut payload);
        let event = Event::from_value(payload.into()).map_err(|error| error.to_string())?;
        Ok(Request { event: if self == Self::ClaudeCode { event } else { event.with_absolute_path() }, name, call })
    }

    /// Whether the agent tells of this moment in another event as well, which is the one that Claude Code has.
    pub fn is_echo(self, event: &Event) -> bool {
        self == Self::Copilot && copilot::is_echo(event)
    }

    /// The verdict of `run` on an event. Where one call would be several in Claude Code, the strictest of theirs.
    pub fn judge(self, event: &Event, run: impl Fn(&Event) -> Verdict) -> Verdict {
        let parts = if self == Self::Copilot { copilot::searches(event) } else { Vec::new() };
        let verdicts = parts.iter().map(&run).map(|mut verdict| {
            if verdict.updated_input.is_some() {
                verdict.refuse("A hook rewrote one path of this search. Search each path in a call of its own.".into());
            }
            verdict
        });
        // `allow` counts only if every part has it.
        let strictness = |verdict: &Verdict| (verdict.decision != Decision::Allow, verdict.decision);
        verdicts.max_by_key(strictness).unwrap_or_else(|| run(event))
    }

    /// Refuses what the agent could not obey, and gives a rewrite in its own form.
    pub fn adapt(self, request: &Request, verdict: &mut Verdict) -> Option<Value> {
        let Profile { title, can_ask, can_defer, rewrite, .. } = self.profile();
        let is_prompting = verdict.event == "PermissionRequest";
        let cannot = match verdict.decision {
            Decision::Ask if !can_ask && !is_prompting => {
                Some(("wants the user's approval for this call", "ask for it"))
            }
            Decision::Defer if !can_defer => Some(("wants this call put off", "do that")),
            _ if verdict.updated_input.is_some() && (rewrite.is_none() || is_prompting && self != Self::ClaudeCode) => {
                Some(("rewrote this call", "take a rewrite"))
            }
            _ => None,
        };
        if let Some((wish, lack)) = cannot {
            let instead =
                verdict.updated_input.as_ref().map(|input| format!("Make it with this input instead: {input}"));
            let detail =
                verdict.reason.clone().filter(|_| verdict.decision != Decision::Allow).or(instead).unwrap_or_default();
            verdict.refuse(
                format!("A hook {wish}, and {title} cannot {lack}, so it is refused. {detail}").trim_end().to_owned(),
            );
        }
        let (call, input) = request.call.as_ref().zip(verdict.updated_input.as_ref())?;
        let own = rewrite.as_ref()?(call, input);
        // The result will show the input as the agent has it, and must be recognised by that.
        let mut payload =
            tenterhook_core::base::json::object(json!({"hook_event_name": "PreToolUse", "tool_name": call.name}));
        payload.extend([("tool_input".to_owned(), own.clone()), ("cwd".to_owned(), request.event.text("cwd").into())]);
        verdict.updated_input = self.request(payload, None).ok().map(|as_run| as_run.event.tool_input().clone());
        Some(own)
    }
}

pub fn is_gate(event: &str) -> bool {
    table::spec(event).gate
}

/// The agents that have left their files in the project.
pub fn used_in(environment: &Environment) -> Vec<Host> {
    let has_files = |host: &Host| {
        let file = environment.project().join(host.profile().project_file);
        file.parent().is_some_and(Path::is_dir) && Some(environment.project()) != environment.home()
    };
    Host::ALL.into_iter().filter(has_files).collect()
}

/// The agents that the project uses, that are on the path, or that the user has settings for.
pub fn found(environment: &Environment) -> Vec<Host> {
    let used = used_in(environment);
    let is_here = |host: &Host| {
        used.contains(host)
            || host.user_dir(environment).is_some_and(|folder| folder.is_dir())
            || which::which_in(host.profile().program, environment.var("PATH"), environment.working_dir()).is_ok()
    };
    Host::ALL.into_iter().filter(is_here).collect()
}

fn same_names(events: &[&'static str]) -> Vec<(&'static str, &'static str)> {
    events.iter().map(|event| (*event, *event)).collect()
}

/// An agent's JSON file, or null if it is not there or does not parse.
fn settings(path: &Path) -> Value {
    let text = tenterhook_core::os::files::read(path).ok().flatten().unwrap_or_default();
    crate::entry::edit::parse(&text).unwrap_or_default()
}

/// The hooks that the agent itself finds in its files as they are now. One that was edited out is not among them, so
/// its approved copy still runs.
pub fn run_natively(host: Host, agent_dir: &Path, environment: &Environment) -> std::collections::HashSet<String> {
    let environment = environment.clone().with_project(agent_dir);
    let mut loader = Loader::new(&environment);
    (host.profile().load_own)(&mut loader, agent_dir);
    loader.finish(false).hooks.iter().map(|hook| tenterhook_core::trust::in_force::provenance(hook)).collect()
}
