//! Codex CLI.

mod config;
mod entry;
mod mcp;
mod own_hooks;
mod stand_in;
mod tools;
mod wire;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::ShellKind;

use self::tools::TOOLS;
use super::profile::{Abilities, Agent, AgentEvent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    program: "codex",
    dialect: None,
    events,
    tools: &TOOLS,
    // PowerShell, unless the model names another shell, which the payload does not show.
    shell_tool_on_windows: &[ShellKind::PowerShell, ShellKind::Posix],
    can: Abilities { ask: false, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: false },
    habits: Habits {
        caps_stops: false,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::Nothing,
        context_on: Some(&["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"]),
    },
    default_timeout: 600,
    timeout_unit: TimeUnit::Seconds,
    project_var: None,
    user_dir: |environment| environment.user_dir("CODEX_HOME", ".codex"),
    protected: &["**/.codex/hooks.json", "**/.codex/config.toml", "C:/ProgramData/OpenAI/Codex/"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: stand_in::STAND_IN,
    own_hooks: Some(own_hooks::OWN_HOOKS),
};

fn events() -> Vec<AgentEvent> {
    vec![
        event("SessionStart"),
        event("UserPromptSubmit"),
        event("PreToolUse"),
        event("PermissionRequest"),
        event("PostToolUse"),
        event("Stop"),
        event("SessionEnd").within(3),
        event("SubagentStart"),
        event("SubagentStop"),
        event("PreCompact"),
        event("PostCompact"),
        event("Interrupt").within(3),
    ]
}
