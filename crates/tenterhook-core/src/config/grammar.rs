//! The fields of Claude Code's hook grammar, with tenterhook's additions. The JSON Schema is made from these types.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use crate::base::json::Object;
use crate::verdict::OnFailure;

/// A positive number of seconds.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        const YEAR: f64 = 365.0 * 24.0 * 3600.0;
        let positive = (seconds > 0.0).then(|| Self(Duration::from_secs_f64(seconds.min(YEAR))));
        positive.ok_or("expected a positive number of seconds")
    }
}

/// The fields that every handler takes.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommonFields {
    /// What verdicts and the log call this hook.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub name: Option<serde_json::Value>,
    /// One permission rule, such as `Bash(git push *)` or `Edit(*.ts)`. The hook runs only on calls that match it.
    pub r#if: Option<String>,
    /// Seconds until the hook has failed.
    pub timeout: Option<Seconds>,
    /// What the agent shows while the hook runs.
    pub status_message: Option<String>,
    /// In a skill: remove the hook once it has succeeded.
    #[serde(default)]
    pub once: bool,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FailureFields {
    /// What a failure does. In strict mode the default on a gate is `block`; elsewhere it is `continue`.
    pub on_failure: Option<OnFailure>,
}

/// Runs a program with the event on stdin. Exit code 0 succeeds, 2 blocks, and any other, 1 too, is a failure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommandFields {
    /// A shell command, or with `args` a program.
    pub command: String,
    /// Starts `command` with these arguments and no shell.
    pub args: Option<Vec<String>>,
    /// The shell that runs `command`.
    pub shell: Option<Shell>,
    /// Run in the background. Such a hook cannot block.
    #[serde(default)]
    pub r#async: bool,
    /// As `async`, and exit code 2 wakes the agent.
    #[serde(default)]
    pub async_rewake: bool,
    /// With `asyncRewake`: what the model is told before the hook's own words.
    pub rewake_message: Option<String>,
    /// With `asyncRewake`: what the user is shown when the hook wakes the agent.
    pub rewake_summary: Option<String>,
}

impl CommandFields {
    /// The command with its arguments, for people to read.
    pub fn line(&self) -> String {
        let mut words = vec![self.command.as_str()];
        words.extend(self.args.iter().flatten().map(String::as_str));
        words.join(" ")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Shell {
    /// `/bin/sh`, which often is not bash; Git Bash on Windows.
    #[default]
    Bash,
    /// `pwsh`, or else `powershell.exe`.
    PowerShell,
}

/// POSTs the event to a server.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HttpFields {
    /// Where to send it.
    pub url: String,
    /// Values may hold `$NAME` or `${NAME}`.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// The variables that headers may use. Any other is left empty.
    #[serde(default)]
    pub allowed_env_vars: Vec<String>,
}

/// Calls a tool of an MCP server. Its text is read as a command's stdout.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct McpFields {
    /// The server's name in `.mcp.json`.
    pub server: String,
    /// The tool's name.
    pub tool: String,
    /// Its arguments. Strings may hold `${tool_input.file_path}` and the like.
    #[serde(default)]
    pub input: Object,
}

/// Asks a model.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PromptFields {
    /// The question. The event goes at `$ARGUMENTS`, or else at the end.
    pub prompt: String,
    /// The model to ask.
    pub model: Option<String>,
    /// Let the turn go on after a refusal.
    #[serde(default)]
    pub continue_on_block: bool,
}

/// Refuses calls by their commands, paths, URLs, text or input, without starting a process.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RuleFields {
    /// Command patterns, such as `git push --force|-f` or `curl | sh`.
    #[serde(default)]
    pub commands: Vec<String>,
    /// Gitignore patterns, tried on file tools, patches and shell commands.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Gitignore patterns for paths that are let through.
    #[serde(default)]
    pub except: Vec<String>,
    /// Which uses of a path count.
    pub access: Option<RuleAccess>,
    /// Patterns for the host of a URL, such as `*.example.com`.
    #[serde(default)]
    pub urls: Vec<String>,
    /// Regular expressions for the text that a call writes into files.
    #[serde(default)]
    pub content: Vec<String>,
    /// A regular expression for each field of a tool's input, by its dotted path.
    #[serde(default)]
    pub input: BTreeMap<String, String>,
    /// The rule applies only if all of these hold too, for the command or call that matched.
    pub when: Option<Box<RuleConditions>>,
    /// The command or call that matched is spared if all of these hold.
    pub unless: Option<Box<RuleConditions>>,
    /// What a match does.
    pub decision: RuleDecision,
    /// What the model or the user is told.
    pub reason: Option<String>,
}

/// The conditions of a rule's `when` or `unless`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object of conditions")]
pub struct RuleConditions {
    /// Command patterns.
    pub commands: Option<Vec<String>>,
    /// Gitignore patterns. Under `unless`, they must cover every path that is named.
    pub paths: Option<Vec<String>>,
    /// Gitignore patterns for what `paths` leaves out.
    pub except: Option<Vec<String>>,
    /// Which uses of a path count. The rule's own unless set.
    pub access: Option<RuleAccess>,
    /// Patterns for a URL's host. Under `unless`, they must cover every URL that is named.
    pub urls: Option<Vec<String>>,
    /// Regular expressions for the text that is written.
    pub content: Option<Vec<String>>,
    /// A regular expression for each field of the tool's input. All must match.
    pub input: Option<BTreeMap<String, String>>,
    /// Patterns for the git branch that is checked out, such as `release/*`.
    pub branches: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum RuleAccess {
    /// Reading and changing.
    Any,
    /// Only changing.
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum RuleDecision {
    /// Block the call.
    Deny,
    /// Ask the user.
    Ask,
    /// Let the call go on, tell the model the reason, and mark the call in the log.
    Warn,
}

/// A settings file or a plugin, to run unchanged under every agent.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, deny_unknown_fields, expecting = "expected a path, or an object with `path` or `plugin`")]
pub enum Include {
    /// Its path, from the project.
    Path(String),
    /// Its path, and whether it is held to strict mode.
    Detailed {
        /// Its path, from the project.
        path: String,
        /// Block when one of its hooks fails on a gate.
        #[serde(default)]
        strict: bool,
    },
    /// A plugin that Claude Code has installed, wherever that is on each machine.
    Installed {
        /// Its id, as in `enabledPlugins`: `name@marketplace`.
        plugin: String,
        /// Block when one of its hooks fails on a gate, and when it is not installed.
        #[serde(default)]
        strict: bool,
        /// Say nothing where it is not installed.
        #[serde(default)]
        optional: bool,
    },
}
