//! Everything that differs between events, as one table. A new event is a new row.

/// What a block, by exit code 2 or by a reply, does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    /// The action does not happen, and the model is told why.
    Refuses,
    /// The action does not happen, and the user is told why.
    Cancels,
    /// As `Cancels`, and nothing at all reaches the model. `continue: false` does the same.
    DropsPrompt,
    /// The agent does not stop, and the model is told why. A failure never does this: it would loop.
    KeepsWorking,
    /// The action has happened; the reason goes to the model.
    Feedback,
    /// The turn ends.
    Halts,
    /// The reason goes to the user.
    Notice,
    Ignored,
}

impl Block {
    /// Whether the verdict's decision can be `block`.
    pub fn decides(self) -> bool {
        matches!(self, Self::Refuses | Self::Cancels | Self::DropsPrompt | Self::KeepsWorking)
    }
}

/// How a hook can block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockBy {
    ExitOrReply,
    /// A reply's `decision` does not count.
    Exit,
    /// Only `hookSpecificOutput.decision.behavior` counts, whatever the exit code.
    Behavior,
    /// Every failure blocks too, whatever `onFailure` says.
    AnyFailure,
}

impl BlockBy {
    /// Whether a reply's top-level `decision` counts.
    pub fn takes_decision(self) -> bool {
        matches!(self, Self::ExitOrReply | Self::AnyFailure)
    }
}

/// What becomes of stdout that is no reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdout {
    Ignored,
    Context,
    /// It goes into the verdict's `extras` under this key.
    Extra(&'static str),
}

/// The handlers that an event takes. Each step includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Takes {
    /// command, mcp_tool and callback.
    Local,
    Http,
    Prompt,
    Agent,
}

/// The type of a reply's field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Text,
    Flag,
    Object,
    List,
    Texts,
    Any,
    Word(&'static [&'static str]),
}

pub type Field = (&'static str, Type);

/// One row of the table.
#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    /// The field that matchers are tried on. Without one, matchers are ignored.
    pub matcher_field: Option<&'static str>,
    /// Only letters, digits, `_` and `|` make a matcher a list of names.
    pub narrow_names: bool,
    pub block: Block,
    pub block_by: BlockBy,
    /// A block stops a tool call.
    pub gate: bool,
    /// `continue: false` ends the turn.
    pub halts: bool,
    pub timeout_blocks: bool,
    /// Seconds for a command, http or mcp_tool hook that sets no `timeout`.
    pub timeout: f64,
    pub takes: Takes,
    pub stdout: Stdout,
    /// Hooks get `CLAUDE_ENV_FILE`.
    pub env_file: bool,
    /// The fields of `hookSpecificOutput`.
    pub returns: &'static [Field],
}

impl Spec {
    pub fn is_about_a_tool(&self) -> bool {
        self.matcher_field == Some("tool_name")
    }

    const fn on(mut self, field: &'static str) -> Self {
        self.matcher_field = Some(field);
        self
    }

    const fn returning(mut self, fields: &'static [Field]) -> Self {
        self.returns = fields;
        self
    }

    const fn taking(mut self, takes: Takes) -> Self {
        self.takes = takes;
        self
    }
}

const fn row(name: &'static str, block: Block) -> Spec {
    Spec {
        name,
        matcher_field: None,
        narrow_names: false,
        block,
        block_by: BlockBy::ExitOrReply,
        gate: false,
        halts: !matches!(block, Notice | Ignored),
        timeout_blocks: false,
        timeout: 600.0,
        takes: Takes::Http,
        stdout: Stdout::Ignored,
        env_file: false,
        returns: &[],
    }
}

use Block::{Cancels, DropsPrompt, Feedback, Halts, Ignored, KeepsWorking, Notice, Refuses};
use Takes::{Agent, Local, Prompt};

const CONTEXT: Field = ("additionalContext", Type::Text);
const PERMISSION: Field = ("permissionDecision", Type::Word(&["allow", "deny", "ask", "defer"]));
const REASON: Field = ("permissionDecisionReason", Type::Text);
const INPUT: Field = ("updatedInput", Type::Object);
const TITLE: Field = ("sessionTitle", Type::Text);
const SUPPRESS: Field = ("suppressOriginalPrompt", Type::Flag);
const WATCH: Field = ("watchPaths", Type::Texts);
const ANSWER: &[Field] = &[("action", Type::Word(&["accept", "decline", "cancel"])), ("content", Type::Object)];

/// Claude Code's events, the common ones first.
#[rustfmt::skip]
pub static EVENTS: [Spec; 35] = [
    Spec { gate: true, ..row("PreToolUse", Refuses).on("tool_name").taking(Agent).returning(&[PERMISSION, REASON, INPUT, CONTEXT]) },
    row("PostToolUse", Feedback).on("tool_name").taking(Agent)
        .returning(&[CONTEXT, ("updatedMCPToolOutput", Type::Any), ("updatedToolOutput", Type::Any), ("classifierContext", Type::Text)]),
    Spec { halts: false, ..row("PostToolUseFailure", Feedback).on("tool_name").taking(Agent).returning(&[CONTEXT]) },
    row("PostToolBatch", Halts).taking(Agent).returning(&[CONTEXT]),
    Spec { gate: true, block_by: BlockBy::Behavior, halts: false,
        ..row("PermissionRequest", Refuses).on("tool_name").taking(Prompt).returning(&[("decision", Type::Object)]) },
    row("PermissionDenied", Ignored).on("tool_name").taking(Agent).returning(&[("retry", Type::Flag)]),
    Spec { gate: true, ..row("PreSkillShellCommand", Refuses).on("tool_name").returning(&[PERMISSION, REASON, INPUT]) },
    Spec { stdout: Stdout::Context, timeout: 30.0, ..row("UserPromptSubmit", DropsPrompt).taking(Agent).returning(&[CONTEXT, TITLE, SUPPRESS]) },
    Spec { stdout: Stdout::Context, ..row("UserPromptExpansion", DropsPrompt).on("command_name").taking(Agent).returning(&[CONTEXT, SUPPRESS]) },
    row("Stop", KeepsWorking).taking(Agent).returning(&[CONTEXT]),
    row("SubagentStop", KeepsWorking).on("agent_type").taking(Agent).returning(&[CONTEXT]),
    Spec { block_by: BlockBy::Exit, ..row("TeammateIdle", KeepsWorking).taking(Agent) },
    Spec { block_by: BlockBy::Exit, ..row("TaskCompleted", KeepsWorking).taking(Agent) },
    row("TaskCreated", Refuses).taking(Agent),
    Spec { block_by: BlockBy::Exit, stdout: Stdout::Context, env_file: true, ..row("SessionStart", Notice).on("source").taking(Local)
        .returning(&[CONTEXT, ("initialUserMessage", Type::Text), TITLE, WATCH, ("reloadSkills", Type::Flag)]) },
    row("SubagentStart", Notice).on("agent_type").returning(&[CONTEXT]),
    Spec { env_file: true, ..row("Setup", Ignored).on("trigger").taking(Local).returning(&[CONTEXT]) },
    Spec { timeout: 1.5, ..row("SessionEnd", Notice).on("reason") },
    Spec { stdout: Stdout::Extra("customInstructions"), ..row("PreCompact", Cancels).on("trigger") },
    row("PostCompact", Notice).on("trigger"),
    Spec { timeout: 30.0, timeout_blocks: true, ..row("PreModelSwitch", Cancels).on("to_model")
        .returning(&[("permissionDecision", Type::Word(&["allow", "deny", "ask"])), REASON]) },
    Spec { timeout: 30.0, stdout: Stdout::Context, ..row("PostModelSwitch", Notice).on("to_model").returning(&[CONTEXT]) },
    row("ConfigChange", Cancels).on("source"),
    row("Elicitation", Cancels).on("mcp_server_name").returning(ANSWER),
    row("ElicitationResult", Cancels).on("mcp_server_name").returning(ANSWER),
    Spec { block_by: BlockBy::AnyFailure, stdout: Stdout::Extra("worktreePath"),
        ..row("WorktreeCreate", Cancels).returning(&[("worktreePath", Type::Text)]) },
    Spec { block_by: BlockBy::AnyFailure, ..row("WorktreeRemove", Cancels) },
    Spec { env_file: true, ..row("CwdChanged", Notice).returning(&[WATCH]) },
    Spec { env_file: true, narrow_names: true, ..row("FileChanged", Notice).on("file_path").returning(&[WATCH]) },
    Spec { timeout: 10.0, ..row("MessageDisplay", Ignored).returning(&[("displayContent", Type::Text)]) },
    row("Notification", Ignored).on("notification_type"),
    Spec { narrow_names: true, ..row("StopFailure", Ignored).on("error") },
    row("InstructionsLoaded", Ignored).on("load_reason"),
    row("DirectoryAdded", Ignored).on("source"),
    row("Interrupt", Ignored),
];

/// An event that the table lacks still runs its hooks, and cannot block.
static UNKNOWN: Spec = row("", Ignored);

pub fn find(name: &str) -> Option<&'static Spec> {
    EVENTS.iter().find(|spec| spec.name == name)
}

pub fn spec(name: &str) -> &'static Spec {
    find(name).unwrap_or(&UNKNOWN)
}
