//! Devin CLI. It has no entry of its own, since it starts Claude Code's. It follows its documentation and others' notes.

mod wire;

use std::sync::LazyLock;

use tenterhook::Environment;
use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Role, ShellKind, Tool, ToolMap};

use super::profile::entry::EntryFormat;
use super::profile::{Abilities, Agent, TimeUnit, event, settings};

pub static AGENT: Agent = Agent {
    name: "devin",
    title: "Devin CLI",
    program: "devin",
    dialect: None,
    events: || EVENTS.map(event).into(),
    tools: &TOOLS,
    // Its source is not public.
    shell_tool_on_windows: ShellKind::ANY,
    // Only a block is known to hold.
    can: Abilities { ask: false, defer: false, rewrite: false, rewrite_when_asked: false, tell_failure: true },
    habits: Habits {
        caps_stops: false,
        marks_repeated_stops: false,
        after_a_blocked_stop: AfterBlockedStop::MixedPrompt,
        context_on: Some(&["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"]),
    },
    default_timeout: 60,
    timeout_unit: TimeUnit::Seconds,
    project_var: Some(wire::PROJECT_VAR),
    user_dir: |_| None,
    protected: &["**/.devin/config*.json", "~/.config/devin/config.json", "~/AppData/Roaming/devin/config.json"],
    wire: wire::WIRE,
    entry: EntryFormat {
        own_folder: Some(".devin"),
        borrowed_from: &["claude-code"],
        starts_borrowed: |_, _, environment| reads_claude_codes_files(environment),
        ..EntryFormat::NONE
    },
    stand_in: wire::STAND_IN,
    own_hooks: None,
};

const EVENTS: [&str; 7] =
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "SessionEnd"];

fn reads_claude_codes_files(environment: &Environment) -> bool {
    let projects = ["config.local.json", "config.json"].map(|name| environment.project().join(".devin").join(name));
    let mut files = projects.into_iter().chain(environment.home().map(|home| home.join(".config/devin/config.json")));
    files.find_map(|file| settings::read(&file)["read_config_from"]["claude"].as_bool()) != Some(false)
}

/// The inputs of its other tools are not documented, so rules judge those as unknown ones.
static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    ToolMap::new([
        Tool::new("exec", "Bash"),
        Tool::new("read", "Read"),
        Tool::new("write", "Write"),
        Tool::new("edit", "Edit"),
        Tool::new("apply_patch", "apply_patch"),
        Tool::new("grep", "Grep"),
        Tool::new("glob", "Glob"),
        Tool::new("notebook_edit", "NotebookEdit"),
        Tool::new("webfetch", "WebFetch"),
        Tool::own("notebook_read").that(Role::Reads, "notebook_path"),
        Tool::own("write_to_process").that(Role::Runs, "text_input").that(Role::Runs, "bytes_input"),
        Tool::own("get_output"),
        Tool::own("kill_shell"),
    ])
});
