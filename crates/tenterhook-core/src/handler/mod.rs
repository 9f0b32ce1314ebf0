//! How hooks are carried out. A handler yields raw output or a failure, and knows nothing of verdicts.

pub mod callback;
pub mod command;
#[cfg(feature = "http")]
mod http;
pub mod machine;
mod mcp;
mod model;
pub mod shell;
#[cfg(feature = "http")]
mod web;

use std::time::Duration;

use futures_util::FutureExt;
use serde_json::Value;

use crate::base::limits;
use crate::config::hook::Handler;
use crate::config::settings::Settings;
use crate::os::environment::Environment;
use crate::os::process::Finished;
use crate::policy::rule::Hit;
use crate::select::Job;
use crate::verdict::{FailureKind, Warning};

pub enum Output {
    /// From a command; or an MCP tool's text, which is read as stdout.
    Printed(Finished),
    /// An HTTP body: nothing, or a reply.
    Body(String),
    /// A model's last message.
    Answer(String),
    /// What a callback returned.
    Returned(Value),
    Rule(Option<Hit>),
    /// The hook goes on without a say in this verdict. Unless it was detached, its output is yet to be had.
    Background(Option<Box<command::Running>>),
}

#[derive(Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// Completes "the hook ...", as in "timed out after 5 s". The model may see it.
    pub what: String,
    /// Text that is kept from the model.
    pub private: Option<String>,
}

impl Failure {
    pub fn new(kind: FailureKind, what: impl Into<String>) -> Self {
        Self { kind, what: what.into(), private: None }
    }

    pub fn not_started(cause: impl std::fmt::Display) -> Self {
        Self::new(FailureKind::NotStarted, format!("failed to start: {cause}"))
    }

    pub fn transport(cause: impl std::fmt::Display) -> Self {
        Self::new(FailureKind::Transport, format!("failed: {cause}"))
    }

    pub fn too_large() -> Self {
        let what = format!("failed: its answer is larger than the limit of {} MiB", limits::OUTPUT >> 20);
        Self::new(FailureKind::InvalidOutput, what)
    }

    pub fn with_private(self, text: impl ToString) -> Self {
        Self { private: Some(text.to_string()), ..self }
    }

    pub fn timeout(after: Duration) -> Self {
        Self::new(FailureKind::Timeout, format!("timed out after {} s", (after.as_secs_f64() * 100.0).round() / 100.0))
    }
}

/// An answer past the limit, of which this is the head. A denial in it still counts.
fn cut_off(head: String) -> Result<Output, Failure> {
    if head.trim_start().starts_with('{') {
        return Ok(Output::Printed(Finished { cut: true, ..Finished::printing(head) }));
    }
    Err(Failure::too_large())
}

/// What a handler may use.
#[derive(Clone, Copy)]
pub struct Context<'a, 'e> {
    pub job: Job<'a, 'e>,
    pub environment: &'a Environment,
    pub settings: &'a Settings,
    pub services: &'a Services,
    pub timeout: Duration,
    /// Somebody will collect the output of background hooks.
    pub in_session: bool,
}

impl Context<'_, '_> {
    /// A variable from the settings' `env`, or else from the environment. An empty one counts as unset.
    pub fn var(&self, name: &str) -> Option<String> {
        let inherited = || Some(self.environment.var(name)?.to_string_lossy().into_owned());
        self.settings.env.get(name).cloned().or_else(inherited).filter(|value| !value.is_empty())
    }
}

/// What handlers keep between events. Nothing in it is built before a hook needs it.
#[derive(Default)]
pub struct Services {
    pub(crate) mcp: mcp::Clients,
    pub(crate) models: model::Models,
    #[cfg(feature = "http")]
    web: web::Clients,
}

/// What a handler found out beside its output.
#[derive(Default)]
pub struct Notes {
    pub warnings: Vec<Warning>,
    /// What the hook left in `CLAUDE_ENV_FILE`.
    pub exports: Option<String>,
}

pub async fn run(context: Context<'_, '_>, notes: &mut Notes) -> Result<Output, Failure> {
    let subject = context.job.subject;
    let work = match &context.job.hook.handler {
        Handler::Rule(it) => return Ok(Output::Rule(subject.try_rule(context.job.hook, &it.rule))),
        Handler::Withheld(cause) => return Err(Failure::new(FailureKind::NotStarted, format!("was not run: {cause}"))),
        handler if subject.spec.is_blocked_by_kind(handler.needs()) => {
            return Err(Failure::not_started(format!("{} takes no {} hook", subject.spec.name, handler.kind())));
        }
        Handler::Callback(function) => callback::run(function, subject.event, context.environment).boxed(),
        _ if let Some(cause) = crate::os::runtime::lack_of_io() => return Err(Failure::not_started(cause)),
        // A command keeps its own deadline, since it has a process tree to end.
        Handler::Command(command) => return command::run(command, context, notes).await,
        #[cfg(feature = "http")]
        Handler::Http(fields) => http::run(fields, context).boxed(),
        #[cfg(not(feature = "http"))]
        Handler::Http(_) => return Err(Failure::not_started("this build lacks tenterhook's `http` feature")),
        Handler::Prompt(question) | Handler::Agent(question) => model::run(question, context).boxed(),
        Handler::McpTool(fields) => mcp::run(fields, context).boxed(),
    };
    tokio::time::timeout(context.timeout, work).await.unwrap_or_else(|_| Err(Failure::timeout(context.timeout)))
}
