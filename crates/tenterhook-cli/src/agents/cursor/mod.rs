//! Cursor, the editor and its command. It follows the hook code in `@cursor/sdk` 1.5.3.

mod entry;
mod stand_in;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Role, ShellKind, Tool, ToolMap};

use super::profile::{Abilities, Agent, AgentEvent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "cursor",
    title: "Cursor",
    program: "cursor-agent",
    dialect: None,
    events,
    tools: &TOOLS,
    // The user's terminal.
    shell_tool_on_windows: ShellKind::ANY,
    // It accepts `ask` before a tool, and then runs the call.
    can: Abilities { ask: false, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        // Its limit does not hold for the hooks in Claude Code's files.
        caps_stops: false,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::MixedPrompt,
        context_on: Some(&["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"]),
    },
    default_timeout: 60,
    timeout_unit: TimeUnit::Seconds,
    project_var: Some("CURSOR_PROJECT_DIR"),
    user_dir: |environment| Some(environment.home()?.join(".cursor")),
    protected: &["**/.cursor/hooks.json"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: stand_in::STAND_IN,
    own_hooks: None,
};

/// An event that it does not know voids the whole file. `subagentStart` is left out, since there it is a gate.
fn events() -> Vec<AgentEvent> {
    vec![
        event("SessionStart").called("sessionStart"),
        event("UserPromptSubmit").called("beforeSubmitPrompt"),
        event("PreToolUse").called("preToolUse"),
        event("PostToolUse").called("postToolUse"),
        event("PostToolUseFailure").called("postToolUseFailure"),
        event("Stop").called("stop"),
        event("SubagentStop").called("subagentStop"),
        event("PreCompact").called("preCompact"),
        event("SessionEnd").called("sessionEnd"),
    ]
}

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    ToolMap::new([
        Tool::new("Shell", "Bash"),
        // It shows only the length of what is typed, so guards cannot judge it and refuse it.
        Tool::new("WriteShellStdin", "Bash").alias(),
        Tool::new("Read", "Read"),
        // An edit comes as a write of the whole file.
        Tool::new("Write", "Write"),
        Tool::new("Grep", "Grep").key("file_path", "path"),
        Tool::new("Fetch", "WebFetch"),
        Tool::new("WebFetch", "WebFetch").alias(),
        Tool::new("WebSearch", "WebSearch"),
        Tool::new("Task", "Agent"),
        Tool::own("Delete").that(Role::Removes, "file_path"),
        Tool::own("List").that(Role::Reads, "file_path"),
        Tool::own("ReadLints").that(Role::Reads, "file_path"),
        Tool::own("FetchMcpResource").that(Role::Writes, "download_path"),
        Tool::own("ListMcpResources"),
        Tool::own("ComputerUse"),
        Tool::own("RecordScreen"),
    ])
});
