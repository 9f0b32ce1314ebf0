//! opencode. Kilo is built on it, and takes most of this.

mod wire;

use std::path::PathBuf;
use std::sync::LazyLock;

use tenterhook::Environment;
use tenterhook_core::session::conversation::{AfterBlockedStop, Habits};
use tenterhook_core::tools::{Role, ShellKind, Tool, ToolMap};

pub use self::wire::{read, resolve, send};
use super::profile::entry::{EntryFile, EntryFormat, FileKind, Level, Obstacle};
use super::profile::managed::{Managed, Setting, Wanted, by_system};
use super::profile::stand_in::{Models, StandIn};
use super::profile::wire::Wire;
use super::profile::{Abilities, Agent, AgentEvent, TimeUnit, event, plugin};

pub static AGENT: Agent = Agent {
    name: "opencode",
    title: "opencode",
    program: "opencode",
    dialect: None,
    events,
    tools: &TOOLS,
    // The user chooses.
    shell_tool_on_windows: ShellKind::ANY,
    can: CAN,
    habits: HABITS,
    default_timeout: 610,
    timeout_unit: TimeUnit::Seconds,
    project_var: None,
    user_dir: |environment| Some(environment.user_dir("XDG_CONFIG_HOME", ".config")?.join("opencode")),
    protected: &["**/.opencode/plugins/tenterhook.js", "~/.config/opencode/plugins/tenterhook.js"],
    wire: Wire {
        read: |payload| read(payload, &TOOLS),
        resolve: |event, _| resolve(event, &TOOLS),
        ..Wire::replying(plugin::reply)
    },
    entry: EntryFormat {
        managed: Some(Managed {
            moved_by: Some("OPENCODE_TEST_MANAGED_CONFIG_DIR"),
            ..managed_at(|_| Some(SYSTEM_DIR.into()), "opencode.json")
        }),
        obstacles: |file, environment| switches("OPENCODE", file, environment),
        ..entry_at(".opencode/plugins/tenterhook.js")
    },
    stand_in: StandIn {
        send: |event, _| send(&AGENT, event),
        understand: plugin::understand,
        models: Models::RowsAndMcp,
    },
    own_hooks: None,
};

const SYSTEM_DIR: &str =
    by_system("/etc/opencode", "/Library/Application Support/opencode", r"C:\ProgramData\opencode");

pub const CAN: Abilities =
    Abilities { ask: false, defer: false, rewrite: true, rewrite_when_asked: false, tell_failure: true };

pub const HABITS: Habits = Habits {
    caps_stops: false,
    marks_repeated_stops: false,
    after_a_blocked_stop: AfterBlockedStop::Prompt,
    context_on: Some(&["SessionStart", "UserPromptSubmit", "SubagentStart", "PostToolUse", "PostToolUseFailure"]),
};

pub fn events() -> Vec<AgentEvent> {
    let names = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "SubagentStart",
        "SubagentStop",
        "Stop",
        "SessionEnd",
    ];
    names.map(event).into()
}

const PLUGIN: FileKind = FileKind::Plugin(include_str!("plugin.js"));

/// In the managed folder it loads only the plugins that its `config` lists.
pub const fn managed_at(folder: fn(&Environment) -> Option<PathBuf>, config: &'static str) -> Managed {
    Managed {
        kind: PLUGIN,
        setting: Some(Setting { file: config, table: &[], key: "plugin", wanted: Wanted::Item("./tenterhook.js") }),
        caveat: Some("`--pure` skips even this entry"),
        ..Managed::at(folder, "tenterhook.js")
    }
}

pub const fn entry_at(project_file: &'static str) -> EntryFormat {
    EntryFormat { kind: PLUGIN, passes_rewrites_on: true, ..EntryFormat::at(project_file, "plugins/tenterhook.js") }
}

/// The variables that keep it from loading the entry. Their names start with `prefix`.
pub fn switches(prefix: &str, file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let mut names = vec![format!("{prefix}_PURE")];
    if file.level == Level::Project {
        names.push(format!("{prefix}_DISABLE_PROJECT_CONFIG"));
    }
    names.retain(|name| environment.var(name).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true")));
    names
        .iter()
        .map(|name| Obstacle::problem(format!("`{name}` is set, so the entry is not loaded; unset it")))
        .collect()
}

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| ToolMap::new(tools()));

pub fn tools() -> Vec<Tool> {
    let touching_nothing = [
        "question",
        "plan_exit",
        "invalid",
        // Its script can only call MCP tools, and each of those calls comes by itself.
        "execute",
        "list_mcp_resources",
        "list_mcp_resource_templates",
    ];
    let mut tools = vec![
        Tool::new("bash", "Bash"),
        Tool::new("read", "Read").key("filePath", "file_path"),
        Tool::new("write", "Write").key("filePath", "file_path"),
        Tool::new("edit", "Edit")
            .key("filePath", "file_path")
            .key("oldString", "old_string")
            .key("newString", "new_string")
            .key("replaceAll", "replace_all"),
        Tool::new("apply_patch", "apply_patch").key("patchText", "command"),
        Tool::new("grep", "Grep").key("include", "glob"),
        Tool::new("glob", "Glob"),
        Tool::new("webfetch", "WebFetch"),
        Tool::new("websearch", "WebSearch"),
        Tool::new("task", "Agent"),
        Tool::new("skill", "Skill").key("name", "skill"),
        Tool::new("todowrite", "TodoWrite"),
        Tool::own("lsp").that(Role::Reads, "filePath"),
        Tool::own("read_mcp_resource").that(Role::Fetches, "uri"),
    ];
    tools.extend(touching_nothing.map(Tool::own));
    tools
}
