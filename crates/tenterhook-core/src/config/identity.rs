//! When two hooks count as one.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::grammar::{CommandFields, HttpFields, McpFields, RuleFields, Shell};
use super::hook::{Handler, Hook, SourceKind};
use crate::dialect::Question;
use crate::event::table;
use crate::os::paths;
use crate::verdict::{FailureKind, OnFailure};

/// What two hooks on one event must share for only one of them to run.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    scope: Scope<'a>,
    strict: bool,
    is_managed: bool,
    condition: Option<&'a str>,
    action: Action<'a>,
}

/// Among which hooks a duplicate is looked for.
#[derive(PartialEq, Eq, Hash)]
enum Scope<'a> {
    Settings,
    Plugin(Option<&'a Path>),
    Frontmatter(&'a Path),
    /// A project must not weaken the user's guard by repeating it, so these must be alike too.
    HookFiles {
        on_failure: Option<OnFailure>,
        timeout: Option<Duration>,
        in_background: bool,
        project: Option<&'a Path>,
    },
}

#[derive(PartialEq, Eq, Hash)]
enum Action<'a> {
    Command { shell: Shell, command: &'a str, args: Option<&'a [String]> },
    Http { url: &'a str },
    McpTool(&'a McpFields),
    Prompt(&'a str),
    Agent(&'a str),
}

impl<'a> Identity<'a> {
    /// None for a hook that is never a duplicate.
    pub fn of(hook: &'a Hook) -> Option<Self> {
        let source = &hook.source;
        let scope = match source.kind {
            SourceKind::OpenHands | SourceKind::Code => return None,
            SourceKind::Settings | SourceKind::Managed => Scope::Settings,
            SourceKind::Plugin => Scope::Plugin(source.plugin.as_ref().map(|plugin| plugin.root.as_path())),
            SourceKind::Skill | SourceKind::Subagent => Scope::Frontmatter(&source.document.path),
            SourceKind::HookFile => Scope::HookFiles {
                on_failure: hook.on_failure,
                timeout: hook.timeout,
                in_background: hook.in_background(),
                project: hook.project.as_deref(),
            },
        };
        let action = match &hook.handler {
            Handler::Command(CommandFields { shell, command, args, .. }) => {
                Action::Command { shell: shell.unwrap_or_default(), command, args: args.as_deref() }
            }
            Handler::Http(http) => Action::Http { url: &http.url },
            Handler::McpTool(fields) => Action::McpTool(fields),
            Handler::Prompt(question) => Action::Prompt(&question.prompt),
            Handler::Agent(question) => Action::Agent(&question.prompt),
            Handler::Callback(_) | Handler::Rule(_) | Handler::Withheld(_) => return None,
        };
        let condition = hook.condition.as_ref().map(|condition| condition.text.as_str());
        Some(Self { scope, strict: hook.strict, is_managed: hook.is_managed(), condition, action })
    }
}

/// What an earlier copy of a hook loses to a later one, if that is its power to block.
pub fn disarms(later: &Hook, earlier: &Hook) -> Option<&'static str> {
    let blocks = |hook: &Hook| hook.failure_blocks(FailureKind::ExitCode, OnFailure::Continue);
    if later.in_background() && !earlier.in_background() && table::spec(&earlier.event).block.decides() {
        Some("which then runs in the background and cannot block")
    } else if blocks(earlier) && !blocks(later) {
        Some("whose `onFailure: \"block\"` is lost")
    } else {
        None
    }
}

/// A hook as it is written. It is the same in two readings of a file, such as its approved copy and its present text.
#[derive(PartialEq, Eq, Hash)]
pub struct Definition {
    event: String,
    matcher: String,
    condition: Option<String>,
    handler: WrittenHandler,
}

#[derive(PartialEq, Eq, Hash)]
enum WrittenHandler {
    Command(CommandFields),
    Http(HttpFields),
    McpTool(McpFields),
    Prompt(Question),
    Agent(Question),
    /// Its patterns start from the project.
    Rule {
        fields: RuleFields,
        project: Option<PathBuf>,
    },
    NotFromAFile,
}

impl Definition {
    pub fn of(hook: &Hook) -> Self {
        let handler = match &hook.handler {
            Handler::Command(fields) => WrittenHandler::Command(fields.clone()),
            Handler::Http(fields) => WrittenHandler::Http(fields.clone()),
            Handler::McpTool(fields) => WrittenHandler::McpTool(fields.clone()),
            Handler::Prompt(question) => WrittenHandler::Prompt(question.clone()),
            Handler::Agent(question) => WrittenHandler::Agent(question.clone()),
            Handler::Rule(rule) => WrittenHandler::Rule { fields: rule.written.clone(), project: hook.project.clone() },
            Handler::Callback(_) | Handler::Withheld(_) => WrittenHandler::NotFromAFile,
        };
        let condition = hook.condition.as_ref().map(|condition| condition.text.clone());
        Self { event: hook.event.clone(), matcher: hook.matcher.text.clone(), condition, handler }
    }
}

/// Which hook of which file or plugin this is, whoever has loaded it.
#[derive(PartialEq, Eq, Hash)]
pub struct Provenance {
    home: Home,
    definition: Definition,
}

#[derive(PartialEq, Eq, Hash)]
enum Home {
    File(PathBuf),
    /// By name, since an agent runs its own copy from a cache.
    Plugin(String),
}

impl Provenance {
    pub fn of(hook: &Hook) -> Self {
        let path = &hook.source.document.path;
        let home = match &hook.source.plugin {
            Some(plugin) => Home::Plugin(plugin.name.clone()),
            None => Home::File(paths::real(path).unwrap_or_else(|_| path.clone())),
        };
        Self { home, definition: Definition::of(hook) }
    }
}
