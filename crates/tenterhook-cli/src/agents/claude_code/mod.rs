//! Claude Code. Its payload is the canonical event already.

mod entry;
mod wire;

use std::sync::LazyLock;

use tenterhook_core::dialect::Dialect;
use tenterhook_core::event::table::EVENTS;
use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{ShellKind, ToolMap};

use super::profile::entry::Level;
use super::profile::own_hooks::{Conventions, OwnHooks, Running};
use super::profile::stand_in::{Models, StandIn, Understood};
use super::profile::{Abilities, Agent, TimeUnit, event};

pub static AGENT: Agent = Agent {
    name: "claude-code",
    title: "Claude Code",
    program: "claude",
    dialect: Some(Dialect::ClaudeCode),
    events: || EVENTS.iter().map(|spec| event(spec.name)).collect(),
    tools: &TOOLS,
    // Git Bash. PowerShell is a tool of its own.
    shell_tool_on_windows: &[ShellKind::Posix],
    can: Abilities { ask: true, defer: true, rewrite: true, rewrite_when_asked: true, tell_failure: true },
    habits: Habits {
        caps_stops: true,
        marks_repeated_stops: true,
        after_a_blocked_stop: AfterBlockedStop::Nothing,
        context_on: None,
    },
    default_timeout: 600,
    timeout_unit: TimeUnit::Seconds,
    project_var: Some("CLAUDE_PROJECT_DIR"),
    user_dir: |environment| environment.claude_dir(),
    protected: &["**/.claude/settings.json", "**/.claude/settings.local.json"],
    wire: wire::WIRE,
    entry: entry::ENTRY,
    stand_in: StandIn {
        send: |event, _| AGENT.payload(event, serde_json::Value::Null, &[]),
        understand: |spec, reply| Understood::usual(spec, reply, &["block"]),
        models: Models::Everything,
    },
    own_hooks: Some(OwnHooks {
        running: Running {
            load: |loader, _| loader.claude_code_files(),
            runs_project_files: |level, environment| {
                level != Level::Managed || entry::switches_below_managed(environment).is_empty()
            },
            takes_plugins: true,
            ..Running::NONE
        },
        files: None,
        conventions: Conventions::USUAL,
    }),
};

/// Its tools are the ones that all others are mapped onto.
static TOOLS: LazyLock<ToolMap> = LazyLock::new(ToolMap::default);
