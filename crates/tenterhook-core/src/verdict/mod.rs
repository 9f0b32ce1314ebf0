//! The one answer to an event.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::json::Object;
use crate::event::Event;

/// The code of the warning that a call goes ahead though a hook exited 1.
pub const EXIT_1: &str = "exit-1-does-not-block";

/// What stands for a reason where a block has none.
pub const NO_REASON: &str = "Blocked by a hook.";

/// The outcomes of an event's hooks, folded into one answer. An agent obeys it without knowing any event's rules.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Verdict {
    /// The event's name.
    pub event: String,
    /// The call that the event is about.
    pub tool_use_id: Option<String>,
    /// What is to become of the action.
    pub decision: Decision,
    /// Why, in the words of the hooks that decided so.
    pub reason: Option<String>,
    /// End the turn.
    pub halt: bool,
    /// Every text that the agent must put before the model.
    pub for_model: Vec<String>,
    /// Every text that the agent must show the person.
    pub for_user: Vec<String>,
    /// The input to call the tool with, in place of the model's.
    pub updated_input: Option<Value>,
    /// The result to give the model, in place of the tool's.
    pub updated_output: Option<Value>,
    /// What only this event returns, such as `worktreePath` or `updatedPermissions`.
    pub extras: Object,
    /// What became of each hook that matched, in config order.
    pub hooks: Vec<HookReport>,
    /// What the hooks' author should know.
    pub warnings: Vec<Warning>,
}

impl Verdict {
    /// No objection, from no hook.
    #[doc(hidden)]
    pub fn proceed(event: &Event) -> Self {
        Self { event: event.name().to_owned(), tool_use_id: event.tool_use_id().map(str::to_owned), ..Self::default() }
    }

    /// Whether the action must not happen.
    pub fn is_blocked(&self) -> bool {
        self.decision == Decision::Block
    }

    /// Refuses a tool call for a reason that is no hook's.
    #[doc(hidden)]
    pub fn refuse(&mut self, reason: String) {
        self.reason = match self.reason.take() {
            Some(earlier) if self.is_blocked() => Some(format!("{earlier}\n{reason}")),
            _ => Some(reason.clone()),
        };
        self.decision = Decision::Block;
        self.updated_input = None;
        self.extras.shift_remove("updatedPermissions");
        self.for_model.push(reason);
        self.warnings.retain(|warning| warning.code != EXIT_1);
    }
}

/// What is to become of the action. Where hooks disagree, the later in this list wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// No objection: the agent's own permission flow goes on. Events that cannot block always give this.
    #[default]
    Proceed,
    /// Skip the permission prompt.
    Allow,
    /// Ask the person.
    Ask,
    /// Put the call off until the conversation is resumed.
    Defer,
    /// The action must not happen. On `Stop`: keep working.
    Block,
}

/// What became of one hook.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct HookReport {
    /// The hook's `name`, or else its script or command.
    pub name: String,
    /// The file that it came from.
    pub source: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The kind of failure, if it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<FailureKind>,
    /// What it asked for. A failed hook has `block` here if its failure blocks.
    pub decision: Option<Decision>,
    /// Why it decided so, failed, or was skipped.
    pub reason: Option<String>,
    /// For a rule: which of its patterns matched which part of the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    /// It is a rule with the decision `warn`, and it matched.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub warned: bool,
    /// 0 succeeds, 2 blocks, and any other code is a failure. **1 does not block.**
    pub exit_code: Option<i32>,
    /// How long it ran.
    pub duration_ms: f64,
    /// What it printed or answered. Not part of the verdict's JSON.
    #[serde(skip)]
    pub stdout: String,
    /// What it printed on stderr. Not part of the verdict's JSON.
    #[serde(skip)]
    pub stderr: String,
    /// Where the hook stands in its source.
    #[serde(skip)]
    pub(crate) pointer: String,
}

/// How a hook ended. "No opinion", "allow" and "failed" are three different things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It ran and had no opinion.
    #[default]
    Passed,
    /// It ran and decided.
    Decided,
    /// It did not run as it should.
    Failed,
    /// It goes on running, and has no say in this verdict.
    Background,
    /// It matched but did not run.
    Skipped,
}

/// The ways in which a hook fails. None blocks unless `onFailure` or strict mode says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailureKind {
    /// Its program, server or model could not be started or used.
    NotStarted,
    /// It exited with a code other than 0 or 2, or its callback or tool gave an error.
    ExitCode,
    /// A signal ended it.
    Signal,
    /// It ran out of time.
    Timeout,
    /// Its reply was invalid or too large.
    InvalidOutput,
    /// The connection failed, or the server answered with an error.
    Transport,
}

/// What a hook's failure does. A failure is: not starting, an exit code other than 0 or 2, a signal, a timeout,
/// an invalid reply, or a failed connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    /// The action goes ahead.
    Continue,
    /// The failure does what exit code 2 does, except that it never keeps an agent from stopping.
    Block,
}

/// Something that the hooks' author should know, with what to change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Warning {
    /// A stable name for this kind of warning.
    pub code: String,
    /// The warning, for people.
    pub message: String,
}

impl Warning {
    #[doc(hidden)]
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into() }
    }
}

/// Shows each of these enums as the word that stands for it in JSON.
macro_rules! display_as_json_word {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}

display_as_json_word!(Decision, Outcome, FailureKind);
