//! Kilo CLI: opencode with other folders and more tools.

use std::sync::LazyLock;

use tenterhook_core::tools::{Role, ShellKind, Tool, ToolMap};

use super::profile::entry::EntryFormat;
use super::profile::managed::{Managed, by_system};
use super::profile::stand_in::{Models, StandIn};
use super::profile::wire::Wire;
use super::profile::{Agent, TimeUnit, plugin};
use crate::agents::opencode;

pub static AGENT: Agent = Agent {
    name: "kilo",
    title: "Kilo CLI",
    program: "kilo",
    dialect: None,
    events: opencode::events,
    tools: &TOOLS,
    // The user chooses.
    shell_tool_on_windows: ShellKind::ANY,
    can: opencode::CAN,
    habits: opencode::HABITS,
    default_timeout: 610,
    timeout_unit: TimeUnit::Seconds,
    project_var: None,
    user_dir: |environment| Some(environment.user_dir("XDG_CONFIG_HOME", ".config")?.join("kilo")),
    protected: &["**/.kilo/plugins/tenterhook.js", "~/.config/kilo/plugins/tenterhook.js"],
    wire: Wire {
        read: |payload| opencode::read(payload, &TOOLS),
        resolve: |event, _| opencode::resolve(event, &TOOLS),
        ..Wire::replying(plugin::reply)
    },
    entry: EntryFormat {
        managed: Some(Managed {
            moved_by: Some("KILO_TEST_MANAGED_CONFIG_DIR"),
            ..opencode::managed_at(|_| Some(SYSTEM_DIR.into()), "kilo.json")
        }),
        obstacles: |file, environment| opencode::switches("KILO", file, environment),
        ..opencode::entry_at(".kilo/plugins/tenterhook.js")
    },
    stand_in: StandIn {
        send: |event, _| opencode::send(&AGENT, event),
        understand: plugin::understand,
        models: Models::RowsAndMcp,
    },
    own_hooks: None,
};

const SYSTEM_DIR: &str = by_system("/etc/kilo", "/Library/Application Support/kilo", r"C:\ProgramData\kilo");

static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let background = [
        Tool::new("background_process", "Bash").when("action", "start").alias(),
        Tool::new("background_process", "Bash").when("action", "monitor").alias(),
        Tool::own("background_process").that(Role::Runs, "command").that(Role::RunsIn, "workdir"),
    ];
    let touching_nothing = [
        "board_post",
        "board_read",
        "cancel_wakeup",
        "compact",
        "cron_create",
        "cron_delete",
        "cron_list",
        "get_context_info",
        "goal",
        "kilo_local_recall",
        "link_pr",
        "schedule_wakeup",
    ];
    ToolMap::new(opencode::tools().into_iter().chain(background).chain(touching_nothing.map(Tool::own)))
});
