//! Grok Build.

mod entry;
mod stand_in;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Role, ShellKind, Tool, ToolMap};

use super::profile::{Abilities, Agent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "grok",
    title: "Grok Build",
    program: "grok",
    dialect: None,
    events: || EVENTS.map(event).into(),
    tools: &TOOLS,
    // `GROK_SHELL` chooses.
    shell_tool_on_windows: ShellKind::ANY,
    // Under `--always-approve` it answers its own question, and runs the call.
    can: Abilities { ask: false, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: true,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::Nothing,
        context_on: Some(&["PreToolUse", "PostToolUse", "PostToolUseFailure"]),
    },
    default_timeout: 5,
    timeout_unit: TimeUnit::Seconds,
    project_var: Some("GROK_WORKSPACE_ROOT"),
    user_dir: |environment| environment.user_dir("GROK_HOME", ".grok"),
    protected: &["**/.grok/hooks/", "~/.grok/*.toml", "~/.grok/disabled-hooks"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: stand_in::STAND_IN,
    own_hooks: None,
};

const EVENTS: [&str; 14] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PermissionDenied",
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
    let reading = |name, keys: &[&str]| keys.iter().fold(Tool::own(name), |tool, key| tool.that(Role::Reads, key));
    let rows = [
        Tool::new("run_terminal_command", "Bash").key("background", "run_in_background"),
        Tool::new("monitor", "Bash").alias(),
        Tool::new("read_file", "Read").key("target_file", "file_path"),
        Tool::new("write", "Write"),
        Tool::new("search_replace", "Edit"),
        Tool::new("grep", "Grep"),
        Tool::new("web_fetch", "WebFetch"),
        Tool::new("web_search", "WebSearch"),
        Tool::new("spawn_subagent", "Agent").key("background", "run_in_background"),
        reading("list_dir", &["target_directory"]),
        reading("image_edit", &["image"]),
        reading("image_to_video", &["image"]),
        reading("reference_to_video", &["images", "first_frame", "last_frame"]),
    ];
    ToolMap::new(rows.into_iter().chain(TOUCHING_NOTHING.split_whitespace().map(Tool::own)))
});

const TOUCHING_NOTHING: &str = "ask_user_question enter_plan_mode exit_plan_mode get_command_or_subagent_output \
    image_gen kill_command_or_subagent scheduler_create scheduler_delete scheduler_list search_tool send_feedback \
    todo_write workflow";
