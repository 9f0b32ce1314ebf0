//! Kimi Code.

mod entry;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{ShellKind, Tool, ToolMap};

use super::profile::{Abilities, Agent, AgentEvent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "kimi",
    title: "Kimi Code",
    program: "kimi",
    dialect: None,
    events,
    tools: &TOOLS,
    shell_tool_on_windows: &[ShellKind::Posix],
    can: Abilities { ask: false, defer: false, rewrite: false, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: true,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::Nothing,
        context_on: Some(&["UserPromptSubmit"]),
    },
    default_timeout: 30,
    timeout_unit: TimeUnit::Seconds,
    project_var: None,
    user_dir: |environment| environment.user_dir("KIMI_CODE_HOME", ".kimi-code"),
    protected: &["~/.kimi-code/config.toml"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: wire::STAND_IN,
    own_hooks: None,
};

/// It also tells of a `PermissionRequest` and a `PreCompact`, but takes no answer to them.
fn events() -> Vec<AgentEvent> {
    let names = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "SubagentStart",
        "SubagentStop",
        "Stop",
        "PostCompact",
    ];
    names.map(|name| event(name).within(entry::LONGEST_TIMEOUT)).into_iter().chain([event("SessionEnd")]).collect()
}

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let like_claude_codes = [
        Tool::new("Bash", "Bash"),
        Tool::new("Read", "Read").key("path", "file_path"),
        Tool::new("ReadMediaFile", "Read").key("path", "file_path").alias(),
        Tool::new("Write", "Write").key("path", "file_path"),
        Tool::new("Edit", "Edit").key("path", "file_path"),
        Tool::new("Grep", "Grep"),
        Tool::new("Glob", "Glob"),
        Tool::new("FetchURL", "WebFetch"),
        Tool::new("AgentSwarm", "Agent").key("prompt_template", "prompt").alias(),
        Tool::new("TodoList", "TodoWrite"),
    ];
    let touching_nothing = [
        "Agent",
        "AskUserQuestion",
        "CreateGoal",
        "CronCreate",
        "CronDelete",
        "CronList",
        "EnterPlanMode",
        "ExitPlanMode",
        "GetGoal",
        "SetGoalBudget",
        "Skill",
        "TaskList",
        "TaskOutput",
        "TaskStop",
        "TowerInit",
        "TowerStatus",
        "TowerTeardown",
        "UpdateGoal",
        "WaitFor",
        "WebSearch",
    ];
    ToolMap::new(like_claude_codes.into_iter().chain(touching_nothing.map(Tool::own)))
});
