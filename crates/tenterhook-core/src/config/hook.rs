//! One configured reaction, and where it came from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::document::Document;
use super::grammar::{CommandFields, HttpFields, McpFields, RuleAccess, RuleFields};
use super::mcp::Server;
use super::settings::Settings;
use crate::dialect::matcher::Matcher;
use crate::dialect::{Dialect, Question};
use crate::event::table::{self, Block, CallStep, Takes};
use crate::os::environment::Environment;
use crate::policy::condition::Condition;
use crate::policy::rule::Rule;
use crate::supplied::callback::Function;
use crate::verdict::{Decision, FailureKind, OnFailure};

#[derive(Debug)]
pub struct Hook {
    pub name: String,
    pub event: String,
    pub matcher: Arc<Matcher>,
    pub condition: Option<If>,
    pub handler: Handler,
    /// For an `mcp_tool` hook in force: its server, or why it has none.
    pub mcp_server: Option<Result<Box<Server>, String>>,
    pub timeout: Option<Duration>,
    pub on_failure: Option<OnFailure>,
    pub status_message: Option<String>,
    /// Set for a skill's hook that runs until it has succeeded once. Holds whether it has.
    pub once: Option<tokio::sync::Mutex<bool>>,
    pub strict: bool,
    /// An embedding program has named its source, which was not just found in the project or the home.
    pub is_passed_in: bool,
    /// It is of the managed level.
    pub managed: bool,
    /// Set for a hook that runs under the settings of its own file alone, and not under the set's.
    pub own_settings: Option<Arc<Settings>>,
    pub source: Arc<Source>,
    /// Set for a hook of a project that lies around the present one.
    pub project: Option<PathBuf>,
    /// Where the handler stands in its document.
    pub pointer: String,
}

/// A hook's `if`.
#[derive(Debug)]
pub struct If {
    pub text: String,
    /// One that could not be read never holds.
    pub parsed: Option<Condition>,
}

impl Hook {
    pub fn new(event: &str, matcher: Arc<Matcher>, handler: Handler, source: &Arc<Source>) -> Self {
        Self {
            name: handler.default_name(),
            event: event.to_owned(),
            matcher,
            condition: None,
            handler,
            mcp_server: None,
            timeout: None,
            on_failure: None,
            status_message: None,
            once: None,
            strict: false,
            is_passed_in: false,
            managed: false,
            own_settings: None,
            source: Arc::clone(source),
            project: None,
            pointer: String::new(),
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.source.kind.dialect()
    }

    /// The directory that the hook knows as its project.
    pub fn project<'a>(&'a self, environment: &'a Environment) -> &'a Path {
        self.project.as_deref().unwrap_or(environment.project())
    }

    pub fn is_rule(&self) -> bool {
        matches!(self.handler, Handler::Rule(_))
    }

    pub fn is_managed(&self) -> bool {
        self.managed
    }

    /// Whether its file was written for Claude Code. Other agents keep files of the same grammar in hidden folders.
    pub fn is_from_claude_code(&self) -> bool {
        match self.source.kind {
            SourceKind::Managed | SourceKind::Plugin | SourceKind::Skill | SourceKind::Subagent => true,
            SourceKind::Settings => {
                let folder = self.source.document.path.parent().and_then(Path::file_name).unwrap_or_default();
                folder == ".claude" || !folder.as_encoded_bytes().starts_with(b".")
            }
            SourceKind::OpenHands | SourceKind::HookFile | SourceKind::Code => false,
        }
    }

    /// It is a rule that stops nothing.
    pub fn only_warns(&self) -> bool {
        matches!(&self.handler, Handler::Rule(rule) if rule.decision == Decision::Proceed)
    }

    /// Whether it is a rule that keeps paths from being read. It can tell that of a shell call as of a reading tool.
    pub fn guards_reading_by_path(&self) -> bool {
        let Handler::Rule(RuleHandler { written, .. }) = &self.handler else { return false };
        !written.paths.is_empty() && written.access != Some(RuleAccess::Write) && self.condition.is_none()
    }

    /// Whether a failure of this kind does what exit code 2 does. `on_a_gate` is what the agent does there with a hook
    /// that is not strict and sets no `onFailure`.
    pub fn failure_blocks(&self, kind: FailureKind, on_a_gate: OnFailure) -> bool {
        let spec = table::spec(&self.event);
        // Keeping the agent at work would only run the broken hook again.
        if spec.block == Block::KeepsWorking {
            return false;
        }
        if spec.is_blocked_by_kind(self.handler.needs()) {
            return true;
        }
        let is_callback_on_a_call = matches!(self.handler, Handler::Callback(_)) && spec.call == Some(CallStep::Starts);
        let timeout_blocks = spec.timeout_blocks || is_callback_on_a_call;
        if spec.block_by.takes_any_failure() || kind == FailureKind::Timeout && timeout_blocks {
            return true;
        }
        match self.on_failure {
            Some(chosen) => chosen == OnFailure::Block,
            None => spec.gate && (self.strict || on_a_gate == OnFailure::Block),
        }
    }

    pub fn in_background(&self) -> bool {
        matches!(&self.handler, Handler::Command(command) if command.r#async || command.async_rewake)
    }
}

#[derive(Debug)]
pub enum Handler {
    Command(CommandFields),
    Http(HttpFields),
    McpTool(McpFields),
    Prompt(Question),
    Agent(Question),
    Callback(Function),
    Rule(RuleHandler),
    /// Stands in for a handler that may not start, and fails for this cause.
    Withheld(String),
}

#[derive(Debug)]
pub struct RuleHandler {
    pub rule: Rule,
    /// `Proceed` for a rule that only warns.
    pub decision: Decision,
    pub written: RuleFields,
}

impl Handler {
    /// The word for it in a config.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Command(_) => "command",
            Self::Http(_) => "http",
            Self::McpTool(_) => "mcp_tool",
            Self::Prompt(_) => "prompt",
            Self::Agent(_) => "agent",
            Self::Callback(_) => "callback",
            Self::Rule(_) => "rule",
            Self::Withheld(_) => "withheld",
        }
    }

    /// What an event must take for this handler to run on it.
    pub fn needs(&self) -> Takes {
        match self {
            Self::Http(_) => Takes::Http,
            Self::Prompt(_) => Takes::Prompt,
            Self::Agent(_) => Takes::Agent,
            _ => Takes::Local,
        }
    }

    fn default_name(&self) -> String {
        match self {
            Self::Command(it) => script_name(it).map_or_else(|| shorten(&it.line()), str::to_owned),
            // A password or a query may be secret.
            Self::Http(it) => {
                let address = it.url.split(['?', '#']).next().unwrap_or_default();
                shorten(address.rsplit_once('@').map_or(address, |(_, host)| host))
            }
            Self::McpTool(it) => format!("{}/{}", it.server, it.tool),
            Self::Prompt(it) | Self::Agent(it) => shorten(&format!("{}: {}", self.kind(), it.prompt)),
            Self::Callback(_) | Self::Rule(_) | Self::Withheld(_) => self.kind().to_owned(),
        }
    }
}

pub const SCRIPT_ENDINGS: [&str; 12] = ["sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "cmd", "exe"];

/// The file name of the script that a command starts, directly or through an interpreter.
fn script_name(command: &CommandFields) -> Option<&str> {
    let words = command.command.split_whitespace().chain(command.args.iter().flatten().map(String::as_str));
    let mut names = words.take(5).map(|word| word.rsplit(['/', '\\']).next().unwrap_or(word).trim_matches(['"', '\'']));
    names.find(|name| name.rsplit_once('.').is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending)))
}

/// One line of at most 60 characters.
pub fn shorten(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    match line.char_indices().nth(59) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

#[derive(Debug)]
pub struct Source {
    pub kind: SourceKind,
    pub document: Arc<Document>,
    pub plugin: Option<Arc<Plugin>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    Managed,
    /// Claude Code's user, project or local settings, or a file like them.
    Settings,
    Plugin,
    Skill,
    Subagent,
    OpenHands,
    /// tenterhook's `hooks.json`.
    HookFile,
    Code,
}

impl SourceKind {
    pub fn dialect(self) -> Dialect {
        if self == Self::OpenHands { Dialect::OpenHands } else { Dialect::ClaudeCode }
    }
}

#[derive(Debug)]
pub struct Plugin {
    pub name: String,
    pub root: PathBuf,
    /// A directory of its own that outlives its updates.
    pub data: PathBuf,
    /// The values for `${user_config.*}`.
    pub options: BTreeMap<String, String>,
}
