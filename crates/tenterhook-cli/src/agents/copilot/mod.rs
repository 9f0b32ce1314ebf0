//! GitHub Copilot CLI. Under PascalCase event names it borrows Claude Code's tool names, but not their fields.

mod borrowed;
mod entry;
mod own_hooks;
mod stand_in;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Tool, ToolMap};

use super::profile::{Abilities, Agent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    program: "copilot",
    dialect: None,
    events: || EVENTS.map(event).into(),
    tools: &TOOLS,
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

/// Each tool under the name that it has on a PascalCase event, and then under its own.
static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let read = |name| Tool::new(name, "Read").key("path", "file_path");
    let write = |name| Tool::new(name, "Write").key("path", "file_path").key("file_text", "content");
    let edit = |name| {
        Tool::new(name, "Edit").key("path", "file_path").key("old_str", "old_string").key("new_str", "new_string")
    };
    let search = |name, canonical| Tool::new(name, canonical).key("paths", "path");
    ToolMap::new([
        Tool::new("Bash", "Bash"),
        Tool::new("bash", "Bash"),
        Tool::new("powershell", "PowerShell"),
        read("Read"),
        read("view"),
        write("Write"),
        write("create"),
        edit("Edit"),
        edit("edit"),
        search("Grep", "Grep"),
        search("grep", "Grep"),
        search("rg", "Grep"),
        search("Glob", "Glob"),
        search("glob", "Glob"),
    ])
});
