//! One configured reaction, and where it came from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::document::Document;
use super::grammar::{CommandFields, HttpFields, McpFields};
use super::mcp::Server;
use crate::dialect::Dialect;
use crate::dialect::matcher::Matcher;
use crate::event::table::Takes;
use crate::os::environment::Environment;
use crate::policy::condition::Condition;
use crate::policy::rule::Rule;
use crate::supplied::callback::Function;
use crate::verdict::Decision;
use crate::verdict::OnFailure;

#[derive(Debug)]
pub struct Hook {
    pub name: String,
    pub event: String,
    pub matcher: Arc<Matcher>,
    /// The hook's `if`, as written and as read. One that could not be read never holds.
    pub condition: Option<(String, Option<Condition>)>,
    pub handler: Handler,
    /// For an `mcp_tool` hook in force: its server, or why it has none.
    pub mcp_server: Option<Result<Box<Server>, String>>,
    pub timeout: Option<Duration>,
    pub on_failure: Option<OnFailure>,
    pub status_message: Option<String>,
    /// Set for a skill's hook that runs until it has succeeded once. Holds whether it has.
    pub once: Option<tokio::sync::Mutex<bool>>,
    pub strict: bool,
    pub source: Arc<Source>,
    /// Set for a hook of a project that lies around the present one.
    pub project: Option<PathBuf>,
    /// Where the handler stands in its document.
    pub pointer: String,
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
            source: Arc::clone(source),
            project: None,
            pointer: String::new(),
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.source.kind.dialect()
    }

    /// The folder that the hook knows as its project.
    pub fn project<'a>(&'a self, environment: &'a Environment) -> &'a Path {
        self.project.as_deref().unwrap_or(environment.project())
    }

    pub fn is_rule(&self) -> bool {
        matches!(self.handler, Handler::Rule(_))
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

/// What a prompt or agent hook asks of a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    /// Claude Code's `prompt`; OpenHands' `prompt` or, for an agent, `system_prompt`.
    pub prompt: String,
    pub model: Option<String>,
    pub continue_on_block: bool,
    /// How many answers an agent hook may take.
    pub turns: u32,
}

#[derive(Debug)]
pub struct RuleHandler {
    pub rule: Rule,
    pub decision: Decision,
    pub reason: Option<String>,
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

    /// What two handlers must share to count as one. Callbacks and rules never do.
    pub fn identity(&self) -> Option<String> {
        let details = match self {
            Self::Command(it) => format!("{:?}", (it.shell.unwrap_or_default(), &it.command, &it.args)),
            Self::Http(it) => it.url.clone(),
            Self::McpTool(it) => format!("{it:?}"),
            Self::Prompt(it) | Self::Agent(it) => it.prompt.clone(),
            Self::Callback(_) | Self::Rule(_) | Self::Withheld(_) => return None,
        };
        Some(format!("{} {details}", self.kind()))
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

/// The file name of the script that a command starts, directly or through an interpreter.
fn script_name(command: &CommandFields) -> Option<&str> {
    const ENDINGS: [&str; 12] = ["sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "cmd", "exe"];
    let words = command.command.split_whitespace().chain(command.args.iter().flatten().map(String::as_str));
    let mut names = words.take(5).map(|word| word.rsplit(['/', '\\']).next().unwrap_or(word).trim_matches(['"', '\'']));
    names.find(|name| name.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending)))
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
    /// A folder of its own that outlives its updates.
    pub data: PathBuf,
    /// The values for `${user_config.*}`.
    pub options: BTreeMap<String, String>,
}
