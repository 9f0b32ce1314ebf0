//! Gemini CLI.

mod entry;
mod own_hooks;
mod paths;
mod stand_in;
mod targets;
mod tools;
mod wire;

use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::ShellKind;

use self::tools::TOOLS;
use super::profile::{Abilities, Agent, AgentEvent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    program: "gemini",
    dialect: None,
    events,
    tools: &TOOLS,
    shell_tool_on_windows: &[ShellKind::PowerShell],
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
    protected: &["**/.gemini/settings.json", "~/.gemini/trustedFolders.json", "C:/ProgramData/gemini-cli/"],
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
