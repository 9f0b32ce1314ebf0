//! Copilot's entry, and the trust that it needs.

use serde_json::Value;
use tenterhook::Environment;

use super::{AGENT, CLAUDE_CODE_FILES};
use crate::agents::profile::entry::{EntryFile, EntryFormat, Layout, Level, Obstacle, OnWindows};
use crate::agents::profile::managed::{Managed, by_system};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    managed: Some(Managed {
        // In a policy file, a group or a handler with only `command` blocks every call, and `timeout` is not read.
        layout: Layout::Flat,
        other_names: &[("command", "bash"), ("timeout", "timeoutSec")],
        must_be_roots: true,
        fails_closed_on_prompts: true,
        ..Managed::at(|_| Some(SYSTEM_DIR.into()), "policy.d/tenterhook.json")
    }),
    empty_file: "{\n  \"version\": 1\n}\n",
    borrowed_from: &["claude-code", "vscode"],
    passes_rewrites_on: true,
    why_dropped: |file, _| file.why_not_plain_json(),
    obstacles,
    on_windows: OnWindows { key: Some("powershell"), ..OnWindows::POWERSHELL },
    ..EntryFormat::at(".github/hooks/tenterhook.json", "hooks/tenterhook.json")
};

const SYSTEM_DIR: &str = by_system("/etc/github-copilot", "/etc/github-copilot", r"C:\ProgramData\GitHub\Copilot");

/// Whether Copilot's settings have it run the hooks of the environment's project.
pub fn trusts(environment: &Environment) -> bool {
    let config = settings::read(&AGENT.user_dir(environment).unwrap_or_default().join("config.json"));
    let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
    environment.var("COPILOT_ALLOW_ALL").is_some_and(|it| it == "true")
        || trusted.any(|folder| environment.project().starts_with(folder))
}

/// What switches off every hook but the managed ones.
pub fn switches_below_managed(environment: &Environment) -> Vec<Obstacle> {
    let names =
        [".github/copilot/settings.json", ".github/copilot/settings.local.json"].iter().chain(CLAUDE_CODE_FILES);
    let files = names.map(|name| environment.project().join(name));
    let files = files.filter(|file| settings::read(file)["disableAllHooks"] == true);
    files.map(|file| Obstacle::switch("disableAllHooks", &file, environment)).collect()
}

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    if file.level == Level::Managed {
        return Vec::new();
    }
    let mut obstacles = switches_below_managed(environment);
    if file.root["disableAllHooks"] == true {
        obstacles.push(Obstacle::switch("disableAllHooks", file.path, environment));
    }
    if file.level == Level::Project && !trusts(environment) {
        obstacles.push(Obstacle::problem(
            "Copilot skips a project's hooks in a folder that is not trusted; start `copilot` here and trust it",
        ));
    }
    obstacles
}
