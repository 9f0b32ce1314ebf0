//! Qwen Code.

mod entry;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Role, ShellKind, Tool, ToolMap};

use super::profile::{Abilities, Agent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "qwen",
    title: "Qwen Code",
    program: "qwen",
    dialect: None,
    events: || EVENTS.map(event).into(),
    tools: &TOOLS,
    // Git Bash if it was started there, and else what `ComSpec` names.
    shell_tool_on_windows: ShellKind::ANY,
    // It documents a rewrite, and runs the original.
    can: Abilities { ask: true, defer: false, rewrite: false, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: true,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::MixedPrompt,
        context_on: Some(&["SessionStart", "SubagentStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"]),
    },
    default_timeout: 60,
    timeout_unit: TimeUnit::Seconds,
    project_var: Some("QWEN_PROJECT_DIR"),
    user_dir: |environment| environment.user_dir("QWEN_HOME", ".qwen"),
    protected: &["**/.qwen/settings.json", "~/.qwen/trustedFolders.json", "C:/ProgramData/qwen-code/"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: wire::STAND_IN,
    own_hooks: None,
};

const EVENTS: [&str; 14] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "StopFailure",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
    "Notification",
    "SessionEnd",
];

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let rows = [
        Tool::new("run_shell_command", "Bash").key("is_background", "run_in_background"),
        Tool::new("monitor", "Bash").alias(),
        Tool::new("read_file", "Read"),
        Tool::new("zoom_image", "Read").alias(),
        Tool::new("write_file", "Write"),
        Tool::new("edit", "Edit"),
        Tool::new("notebook_edit", "NotebookEdit"),
        Tool::new("grep_search", "Grep"),
        Tool::new("glob", "Glob"),
        Tool::new("web_fetch", "WebFetch"),
        Tool::new("web_search", "WebSearch"),
        Tool::new("agent", "Agent"),
        Tool::new("skill", "Skill"),
        Tool::own("list_directory").that(Role::Reads, "path"),
    ];
    ToolMap::new(rows.into_iter().chain(TOUCHING_NOTHING.split_whitespace().map(Tool::own)))
});

const TOUCHING_NOTHING: &str = "ask_user_question cron_create cron_delete cron_list enter_plan_mode enter_worktree \
    exit_plan_mode exit_worktree get_goal list_agents loop_wakeup read_mcp_resource record_artifact report_findings \
    send_message task_stop todo_write tool_search update_goal";
