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
    /// As `ExitOrReply`, and nobody is asked: `ask`, `defer`, a rewrite and `continue: false` block too, and `allow`
    /// adds nothing.
    AnyObjection,
    /// Every failure blocks too, whatever `onFailure` says, and a reply's `decision` does not count.
    AnyFailure,
    /// The hooks do the work. It has failed unless one of them succeeds and gives a path.
    NoPath,
}

impl BlockBy {
    /// Whether a reply's top-level `decision` counts.
    pub fn takes_decision(self) -> bool {
        matches!(self, Self::ExitOrReply | Self::AnyObjection | Self::NoPath)
    }

    /// Whether a hook that fails blocks, whatever its `onFailure` says.
    pub fn takes_any_failure(self) -> bool {
        matches!(self, Self::AnyFailure | Self::NoPath)
    }
}

/// What matchers are tried on, of the field that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matched {
    /// The text. If it is empty, every hook runs.
    Text,
    EvenIfEmpty,
    FileName,
    /// A Claude model's plain name. For any other model, every hook runs.
    ModelName,
}

/// What becomes of stdout that is no reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdout {
    Ignored,
    Context,
    /// It goes into the verdict's `extras` under this key. Claude Code takes even a reply for such text.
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

/// Where an event stands in the life of a tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallStep {
    Starts,
    AsksPermission,
    Succeeds,
    Fails,
    /// The agent's own permissions have refused it.
    IsDenied,
}

/// What an event begins or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    SessionStarts,
    /// The user has spoken.
    TurnStarts,
    TurnEnds,
    SubagentEnds,
    /// All hooks share one short budget, and nothing is left in the background.
    SessionEnds,
}

/// How long the variables hold that a hook leaves in `CLAUDE_ENV_FILE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exports {
    ForTheSession,
    ForThisDirectory,
    /// They take the place of those for the directory before.
    ForANewDirectory,
}

/// Interpreters exit 2 when their script is gone. Where that would loop or lock the user out, it is a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingScript {
    Blocks,
    FailsInPlugins,
    Fails,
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
    pub matched: Matched,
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
    /// A reply may have `additionalContext`, but the model never gets it.
    pub drops_context: bool,
    /// Without this, hooks get no `CLAUDE_ENV_FILE`.
    pub exports: Option<Exports>,
    pub call: Option<CallStep>,
    pub boundary: Option<Boundary>,
    /// The model is asked next, so text that has waited for it goes along.
    pub precedes_the_model: bool,
    pub missing_script: MissingScript,
    /// No hook can block the event if this field has this value.
    pub unblockable_with: Option<FieldValue>,
    /// Merely having a hook on it changes what Claude Code does, or costs a process for each word on the screen.
    pub is_on_demand: bool,
    /// The agent fires this event in place of that one, so the rules written for that one hold here too.
    pub stands_in_for: Option<&'static str>,
    /// The fields of `hookSpecificOutput`.
    pub returns: &'static [Field],
}

/// A field of an event with one particular value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldValue {
    pub field: &'static str,
    pub value: &'static str,
}

impl Spec {
    pub fn is_about_a_tool(&self) -> bool {
        self.matcher_field == Some("tool_name")
    }

    /// The agent or a subagent wants to stop, and a block keeps it working.
    pub fn is_stop(&self) -> bool {
        matches!(self.boundary, Some(Boundary::TurnEnds | Boundary::SubagentEnds))
    }

    pub fn ends_the_session(&self) -> bool {
        self.boundary == Some(Boundary::SessionEnds)
    }

    /// A hook of a kind that the event does not take is mostly left out. Here it blocks, since it might have objected.
    pub fn is_blocked_by_kind(&self, needs: Takes) -> bool {
        needs > self.takes && self.block_by == BlockBy::AnyObjection
    }

    /// Whether `hookSpecificOutput` has this field here.
    pub fn returns(&self, key: &str) -> bool {
        self.returns.iter().any(|(field, _)| *field == key)
    }

    const fn in_call(mut self, step: CallStep) -> Self {
        self.call = Some(step);
        self.on("tool_name")
    }

    const fn at(mut self, boundary: Boundary) -> Self {
        self.boundary = Some(boundary);
        self
    }

    const fn exporting(mut self, exports: Exports) -> Self {
        self.exports = Some(exports);
        self
    }

    const fn before_the_model(mut self) -> Self {
        self.precedes_the_model = true;
        self
    }

    const fn on_demand(mut self) -> Self {
        self.is_on_demand = true;
        self
    }

    const fn on(mut self, field: &'static str) -> Self {
        self.matcher_field = Some(field);
        self
    }

    const fn on_part(mut self, matched: Matched, field: &'static str) -> Self {
        self.matched = matched;
        self.on(field)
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
        matched: Matched::Text,
        narrow_names: false,
        block,
        block_by: BlockBy::ExitOrReply,
        gate: false,
        halts: !matches!(block, Cancels | Notice | Ignored),
        timeout_blocks: false,
        timeout: 600.0,
        takes: Takes::Http,
        stdout: Stdout::Ignored,
        drops_context: false,
        exports: None,
        call: None,
        boundary: None,
        precedes_the_model: false,
        missing_script: MissingScript::Blocks,
        unblockable_with: None,
        is_on_demand: false,
        stands_in_for: None,
        returns: &[],
    }
}

use Block::{Cancels, DropsPrompt, Feedback, Halts, Ignored, KeepsWorking, Notice, Refuses};
use Matched::{EvenIfEmpty, FileName, ModelName};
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
    Spec { gate: true, ..row("PreToolUse", Refuses).in_call(CallStep::Starts).taking(Agent).returning(&[PERMISSION, REASON, INPUT, CONTEXT]) },
    row("PostToolUse", Feedback).in_call(CallStep::Succeeds).before_the_model().taking(Agent)
        .returning(&[CONTEXT, ("updatedMCPToolOutput", Type::Any), ("updatedToolOutput", Type::Any), ("classifierContext", Type::Text)]),
    Spec { halts: false, ..row("PostToolUseFailure", Feedback).in_call(CallStep::Fails).before_the_model().taking(Agent).returning(&[CONTEXT]) },
    row("PostToolBatch", Halts).before_the_model().taking(Agent).returning(&[CONTEXT]),
    Spec { gate: true, block_by: BlockBy::Behavior, halts: false,
        ..row("PermissionRequest", Refuses).in_call(CallStep::AsksPermission).taking(Prompt).returning(&[("decision", Type::Object)]) },
    row("PermissionDenied", Ignored).in_call(CallStep::IsDenied).taking(Agent).returning(&[("retry", Type::Flag)]),
    Spec { gate: true, block_by: BlockBy::AnyObjection, halts: false, stands_in_for: Some("PreToolUse"),
        ..row("PreSkillShellCommand", Refuses).on("tool_name").returning(&[PERMISSION, REASON, INPUT]) },
    Spec { stdout: Stdout::Context, timeout: 30.0, missing_script: MissingScript::FailsInPlugins,
        ..row("UserPromptSubmit", DropsPrompt).at(Boundary::TurnStarts).before_the_model().taking(Agent).returning(&[CONTEXT, TITLE, SUPPRESS]) },
    Spec { stdout: Stdout::Context, ..row("UserPromptExpansion", DropsPrompt).on("command_name").taking(Agent).returning(&[CONTEXT, SUPPRESS]) },
    Spec { missing_script: MissingScript::Fails, ..row("Stop", KeepsWorking).at(Boundary::TurnEnds).taking(Agent).returning(&[CONTEXT]) },
    Spec { missing_script: MissingScript::Fails,
        ..row("SubagentStop", KeepsWorking).at(Boundary::SubagentEnds).on_part(EvenIfEmpty, "agent_type").taking(Agent).returning(&[CONTEXT]) },
    Spec { missing_script: MissingScript::Fails, ..row("TeammateIdle", KeepsWorking).taking(Agent) },
    Spec { halts: false, missing_script: MissingScript::Fails, ..row("TaskCompleted", KeepsWorking).taking(Agent) },
    Spec { halts: false, ..row("TaskCreated", Refuses).taking(Agent) },
    Spec { block_by: BlockBy::Exit, stdout: Stdout::Context,
        ..row("SessionStart", Notice).at(Boundary::SessionStarts).exporting(Exports::ForTheSession).on("source").taking(Local)
        .returning(&[CONTEXT, ("initialUserMessage", Type::Text), TITLE, WATCH, ("reloadSkills", Type::Flag)]) },
    row("SubagentStart", Notice).on("agent_type").returning(&[CONTEXT]),
    Spec { drops_context: true, ..row("Setup", Ignored).on("trigger").exporting(Exports::ForTheSession).taking(Local).returning(&[CONTEXT]) },
    Spec { timeout: 1.5, ..row("SessionEnd", Notice).at(Boundary::SessionEnds).on("reason") },
    Spec { stdout: Stdout::Extra("customInstructions"), ..row("PreCompact", Cancels).on("trigger") },
    row("PostCompact", Notice).on("trigger"),
    Spec { timeout: 30.0, timeout_blocks: true, ..row("PreModelSwitch", Cancels).on_part(ModelName, "to_model")
        .returning(&[("permissionDecision", Type::Word(&["allow", "deny", "ask"])), REASON]) },
    Spec { timeout: 30.0, stdout: Stdout::Context, ..row("PostModelSwitch", Notice).on_part(ModelName, "to_model").returning(&[CONTEXT]) },
    Spec { unblockable_with: Some(FieldValue { field: "source", value: "policy_settings" }), ..row("ConfigChange", Cancels).on("source") },
    row("Elicitation", Cancels).on("mcp_server_name").returning(ANSWER),
    row("ElicitationResult", Cancels).on("mcp_server_name").returning(ANSWER),
    Spec { block_by: BlockBy::NoPath, stdout: Stdout::Extra("worktreePath"),
        ..row("WorktreeCreate", Cancels).on_demand().returning(&[("worktreePath", Type::Text)]) },
    Spec { block_by: BlockBy::AnyFailure, ..row("WorktreeRemove", Cancels).on_demand() },
    row("CwdChanged", Notice).exporting(Exports::ForANewDirectory).returning(&[WATCH]),
    Spec { narrow_names: true, ..row("FileChanged", Notice).on_demand().exporting(Exports::ForThisDirectory).on_part(FileName, "file_path").returning(&[WATCH]) },
    Spec { timeout: 10.0, ..row("MessageDisplay", Ignored).on_demand().returning(&[("displayContent", Type::Text)]) },
    row("Notification", Ignored).on("notification_type"),
    Spec { narrow_names: true, ..row("StopFailure", Ignored).on("error") },
    row("InstructionsLoaded", Ignored).on("load_reason"),
    row("DirectoryAdded", Ignored).on("source"),
    row("Interrupt", Ignored).on("source"),
];

/// An event that the table lacks still runs its hooks, and cannot block.
static UNKNOWN: Spec = row("", Ignored);

pub fn find(name: &str) -> Option<&'static Spec> {
    EVENTS.iter().find(|spec| spec.name == name)
}

pub fn spec(name: &str) -> &'static Spec {
    find(name).unwrap_or(&UNKNOWN)
}
