//! GitHub Copilot CLI. Under PascalCase event names it borrows Claude Code's tool names, but not their fields.

mod borrowed;
mod entry;
mod mcp;
mod own_hooks;
mod stand_in;
mod tools;
mod wire;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::ShellKind;

use self::tools::TOOLS;
use super::profile::{Abilities, Agent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    program: "copilot",
    dialect: None,
    events: || EVENTS.map(event).into(),
    tools: &TOOLS,
    // PowerShell, which it may report under Claude Code's name for a shell.
    shell_tool_on_windows: &[ShellKind::PowerShell, ShellKind::Posix],
    can: Abilities { ask: true, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: true,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::Prompt,
        context_on: Some(&[
            "SessionStart",
            "SubagentStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
        ]),
    },
    default_timeout: 30,
    timeout_unit: TimeUnit::Seconds,
    project_var: Some("COPILOT_PROJECT_DIR"),
    user_dir: |environment| environment.user_dir("COPILOT_HOME", ".copilot"),
    protected: &[
        "**/.github/hooks/",
        "**/.github/copilot/settings*.json",
        "~/.copilot/hooks/",
        "~/.copilot/{config,settings}.json",
    ],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: stand_in::STAND_IN,
    own_hooks: Some(own_hooks::OWN_HOOKS),
};

const EVENTS: [&str; 12] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SessionEnd",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "Notification",
];

/// The files of Claude Code's that it runs too.
const CLAUDE_CODE_FILES: &[&str] = &[".claude/settings.json", ".claude/settings.local.json"];
