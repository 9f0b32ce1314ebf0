//! Gemini CLI.

mod entry;
mod own_hooks;
mod stand_in;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Tool, ToolMap};

use super::profile::{Abilities, Agent, AgentEvent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    program: "gemini",
    dialect: None,
    events,
    tools: &TOOLS,
    // Its `ask` hangs without a person, and the payload does not say whether there is one.
    can: Abilities { ask: false, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: false,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::MixedPrompt,
        context_on: Some(&["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"]),
    },
    default_timeout: 60,
    timeout_unit: TimeUnit::Milliseconds,
    project_var: Some("GEMINI_PROJECT_DIR"),
    user_dir: |environment| Some(environment.user_dir("GEMINI_CLI_HOME", "")?.join(".gemini")),
    protected: &["**/.gemini/settings.json", "~/.gemini/trustedFolders.json"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: stand_in::STAND_IN,
    own_hooks: Some(own_hooks::OWN_HOOKS),
};

fn events() -> Vec<AgentEvent> {
    vec![
        event("SessionStart"),
        event("UserPromptSubmit").called("BeforeAgent"),
        event("PreToolUse").called("BeforeTool"),
        event("PostToolUse").called("AfterTool"),
        event("PostToolUseFailure").called("AfterTool"),
        event("Stop").called("AfterAgent"),
        event("SessionEnd"),
        // It announces an automatic one before every request to the model.
        event("PreCompact").called("PreCompress").matching("manual"),
        event("Notification"),
    ]
}

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    ToolMap::new([
        Tool::new("run_shell_command", "Bash").key("is_background", "run_in_background"),
        Tool::new("read_file", "Read"),
        Tool::new("write_file", "Write"),
        Tool::new("replace", "Edit").key("allow_multiple", "replace_all"),
        Tool::new("grep_search", "Grep").key("dir_path", "path").key("include_pattern", "glob"),
        Tool::new("glob", "Glob").key("dir_path", "path"),
        Tool::new("web_fetch", "WebFetch"),
        Tool::new("google_web_search", "WebSearch"),
    ])
});
