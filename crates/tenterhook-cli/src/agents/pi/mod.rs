//! pi.

mod entry;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Role, ShellKind, Tool, ToolMap};

use super::profile::{Abilities, Agent, AgentEvent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "pi",
    title: "pi",
    program: "pi",
    dialect: None,
    events,
    tools: &TOOLS,
    shell_tool_on_windows: &[ShellKind::Posix],
    can: Abilities { ask: true, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: false,
        marks_repeated_stops: false,
        after_a_blocked_stop: AfterBlockedStop::Nothing,
        context_on: Some(&["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"]),
    },
    default_timeout: 610,
    timeout_unit: TimeUnit::Seconds,
    project_var: None,
    user_dir: |environment| environment.user_dir("PI_CODING_AGENT_DIR", ".pi/agent"),
    protected: &[
        "**/.pi/extensions/tenterhook.js",
        "**/.pi/settings.json",
        "~/.pi/agent/extensions/tenterhook.js",
        "~/.pi/agent/settings.json",
        "~/.pi/agent/trust.json",
    ],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: wire::STAND_IN,
    own_hooks: None,
};

fn events() -> Vec<AgentEvent> {
    let names = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
        "PreCompact",
        "SessionEnd",
    ];
    names.map(event).into()
}

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    ToolMap::new([
        Tool::new("bash", "Bash"),
        Tool::new("read", "Read").key("path", "file_path"),
        Tool::new("write", "Write").key("path", "file_path"),
        Tool::new("edit", "Edit").key("path", "file_path"),
        Tool::new("grep", "Grep"),
        Tool::new("find", "Glob"),
        Tool::new("ls", "Glob").alias(),
        Tool::new("powershell", "PowerShell"),
        // Its script can only call other tools, and each of those calls comes by itself.
        Tool::own("codemode"),
        Tool::own("tool_search"),
        Tool::own("list_mcp_resources"),
        Tool::own("list_mcp_resource_templates"),
        Tool::own("read_mcp_resource").that(Role::Fetches, "uri"),
    ])
});
