//! Factory's Droid.

mod entry;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Role, ShellKind, Tool, ToolMap};

use super::profile::{Abilities, Agent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "droid",
    title: "Droid",
    program: "droid",
    dialect: None,
    events: || EVENTS.map(event).into(),
    tools: &TOOLS,
    shell_tool_on_windows: &[ShellKind::PowerShell],
    // Unattended, it runs a call that a hook wants it to ask about. A call that fails gets no event.
    can: Abilities { ask: false, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: false,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::MixedPrompt,
        context_on: Some(&["SessionStart", "UserPromptSubmit", "PostToolUse"]),
    },
    default_timeout: 60,
    timeout_unit: TimeUnit::Seconds,
    project_var: Some("FACTORY_PROJECT_DIR"),
    user_dir: |environment| Some(environment.user_dir("FACTORY_HOME_OVERRIDE", "")?.join(".factory")),
    protected: &["**/.factory/{hooks,settings,settings.local}.json"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: wire::STAND_IN,
    own_hooks: None,
};

const EVENTS: [&str; 9] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SubagentStop",
    "PreCompact",
    "Notification",
    "SessionEnd",
];

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let edit = Tool::new("Edit", "Edit").key("old_str", "old_string").key("new_str", "new_string");
    let rows = [
        Tool::new("Execute", "Bash").key("fireAndForget", "run_in_background"),
        Tool::new("Read", "Read"),
        Tool::new("Create", "Write"),
        edit.key("change_all", "replace_all"),
        Tool::new("MultiEdit", "MultiEdit"),
        Tool::new("ApplyPatch", "apply_patch").key("input", "command"),
        Tool::new("Grep", "Grep").key("glob_pattern", "glob"),
        Tool::new("Glob", "Glob").key("folder", "path"),
        Tool::new("FetchUrl", "WebFetch"),
        Tool::new("WebSearch", "WebSearch"),
        Tool::new("Task", "Agent").that(Role::Reads, "image_paths"),
        Tool::new("Skill", "Skill"),
        Tool::own("LS").that(Role::Reads, "directory_path"),
        Tool::own("GenerateImage").that(Role::Reads, "input_image_paths"),
        Tool::own("slack_post_file").that(Role::Reads, "filePath"),
    ];
    ToolMap::new(rows.into_iter().chain(TOUCHING_NOTHING.split_whitespace().map(Tool::own)))
});

const TOUCHING_NOTHING: &str =
    "AskUser ConnectorSearch ExitSpecMode GenerateDroid Loop TaskOutput TaskStop TodoWrite ToolSearch";
