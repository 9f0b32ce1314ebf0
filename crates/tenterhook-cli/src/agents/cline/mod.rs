//! Cline CLI. Its entry is hook files and no plugin, since a call runs if a plugin takes 3 s to answer or is slow to load.

mod calls;
mod entry;
mod stand_in;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{ShellKind, Tool, ToolMap};

use super::profile::{Abilities, Agent, AgentEvent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "cline",
    title: "Cline CLI",
    program: "cline",
    dialect: None,
    events,
    tools: &TOOLS,
    // PowerShell, unless it is set up with another.
    shell_tool_on_windows: ShellKind::ANY,
    can: Abilities { ask: false, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: true,
        marks_repeated_stops: false,
        after_a_blocked_stop: AfterBlockedStop::Nothing,
        context_on: Some(&["PreToolUse", "PostToolUse", "PostToolUseFailure"]),
    },
    default_timeout: TIMEOUT,
    timeout_unit: TimeUnit::Seconds,
    project_var: None,
    user_dir: |environment| environment.user_dir("CLINE_DIR", ".cline"),
    protected: &["**/.cline/hooks/"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: stand_in::STAND_IN,
    own_hooks: None,
};

/// No setting changes it.
const TIMEOUT: u64 = 120;

/// Its `UserPromptSubmit` misses the first prompt, and can block none.
fn events() -> Vec<AgentEvent> {
    let events = [
        event("SessionStart").called("TaskStart"),
        event("PreToolUse"),
        event("PostToolUse"),
        event("PostToolUseFailure").called("PostToolUse"),
        event("Stop").called("TaskComplete"),
    ];
    events.map(|event| event.within(TIMEOUT)).into()
}

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let editor = |canonical| Tool::new("editor", canonical).key("path", "file_path");
    let like_claude_codes = [
        Tool::new("run_commands", "Bash"),
        Tool::new("read_files", "Read"),
        Tool::new("fetch_web_content", "WebFetch"),
        editor("Edit").key("old_text", "old_string").key("new_text", "new_string"),
        editor("Write").key("new_text", "content"),
        Tool::new("apply_patch", "apply_patch").key("input", "command"),
        Tool::new("spawn_agent", "Agent").key("task", "prompt"),
        Tool::new("skills", "Skill"),
        Tool::new("web_search", "WebSearch"),
    ];
    let touching_nothing = [
        "ask_question",
        // It always searches the whole project.
        "search_codebase",
        "submit_and_exit",
        "team_attach_outcome_fragment",
        "team_await_runs",
        "team_broadcast",
        "team_cancel_run",
        "team_cleanup",
        "team_create_outcome",
        "team_finalize_outcome",
        "team_list_outcomes",
        "team_list_runs",
        "team_mission_log",
        "team_read_mailbox",
        "team_review_outcome_fragment",
        "team_run_task",
        "team_send_message",
        "team_shutdown_teammate",
        "team_spawn_teammate",
        "team_status",
        "team_task",
        "ux_verifier",
    ];
    ToolMap::new(like_claude_codes.into_iter().chain(touching_nothing.map(Tool::own)))
});
