//! OpenHands. The library reads its payload and knows its tools, since it is a dialect too.

mod entry;
mod own_hooks;
mod stand_in;
mod wire;

use tenterhook_core::dialect::Dialect;
use tenterhook_core::dialect::openhands::EVENTS;
use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::ShellKind;
use tenterhook_core::tools::openhands::TOOLS;

use super::profile::{Abilities, Agent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "openhands",
    title: "OpenHands",
    program: "openhands",
    dialect: Some(Dialect::OpenHands),
    events: || EVENTS.map(event).into_iter().chain([event("PostToolUseFailure").called("PostToolUse")]).collect(),
    tools: &TOOLS,
    shell_tool_on_windows: &[ShellKind::PowerShell],
    can: Abilities { ask: false, defer: false, rewrite: false, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: false,
        marks_repeated_stops: false,
        after_a_blocked_stop: AfterBlockedStop::Nothing,
        context_on: Some(&["SessionStart", "UserPromptSubmit"]),
    },
    default_timeout: 60,
    timeout_unit: TimeUnit::Seconds,
    project_var: Some("OPENHANDS_PROJECT_DIR"),
    user_dir: |environment| environment.user_dir("OH_PERSISTENCE_DIR", ".openhands"),
    protected: &["**/.openhands/hooks.json"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: stand_in::STAND_IN,
    own_hooks: Some(own_hooks::OWN_HOOKS),
};
