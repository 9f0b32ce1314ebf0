//! Codex's entry, and the trust that it needs.

use serde_json::Value;
use tenterhook::Environment;

use super::config::{Config, HOOKS_FEATURE, SYSTEM_DIR, allows_only_managed_hooks, requirements_file};
use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle, OnWindows};
use crate::agents::profile::managed::Managed;
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    managed: Some(Managed { setting: Some(HOOKS_FEATURE), ..Managed::at(|_| Some(SYSTEM_DIR.into()), "hooks.json") }),
    takes_on_failure: true,
    why_dropped: |file, _| file.why_not_plain_json().or_else(|| flaw_that_drops(file.root)),
    obstacles,
    on_windows: OnWindows { key: Some(WINDOWS_COMMAND), ..OnWindows::POWERSHELL },
    ..EntryFormat::at(".codex/hooks.json", "hooks.json")
};

pub const WINDOWS_COMMAND: &str = "commandWindows";

/// It drops a `hooks.json` that has any other key at its top.
pub const FILE_KEYS: &[&str] = &["hooks", "description"];

/// Why Codex would load no hook of a file that parses.
pub fn flaw_that_drops(root: &Value) -> Option<String> {
    let mut keys = root.as_object().into_iter().flat_map(|fields| fields.keys());
    if let Some(key) = keys.find(|key| !FILE_KEYS.contains(&key.as_str())) {
        return Some(format!("it has the key `{key}`; remove it"));
    }
    settings::handlers(root).iter().find_map(|settings::Found { event, handler, .. }| {
        let key = match (handler["type"].as_str(), &handler["timeout"], &handler["onFailure"]) {
            (kind, ..) if !matches!(kind, Some("command" | "mcp_tool" | "prompt" | "agent")) => "type",
            (Some("command"), ..) if !handler["command"].is_string() => "command",
            (_, timeout, _) if !timeout.is_null() && !timeout.is_u64() => "timeout",
            (.., choice) if !choice.is_null() && choice != "block" && choice != "continue" => "onFailure",
            _ => return None,
        };
        Some(format!(
            "a hook on {event} has a `{key}` that it does not take; fix that, or move the hook to the hook file"
        ))
    })
}

/// Trust and reviews are saved in the profile that Codex runs under, so the entry may run under only some.
fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let configs = Config::all(environment);
    let plain = causes(&configs[0], file, environment);
    let mut runs_under = Vec::new();
    let mut obstacles = Vec::new();
    for (name, config) in configs.iter().filter_map(|config| Some((config.profile.as_ref()?, config))) {
        match causes(config, file, environment).first() {
            None => runs_under.push(format!("`--profile {name}`")),
            Some(cause) if plain.is_empty() => {
                let message = format!("under `--profile {name}` the entry does not run: {}", cause.message);
                obstacles.push(Obstacle::note(message));
            }
            Some(_) => {}
        }
    }
    obstacles.extend(plain.into_iter().map(|cause| match runs_under.as_slice() {
        [] => cause,
        names => Obstacle::note(format!("the entry runs only under {}: {}", names.join(" or "), cause.message)),
    }));
    if file.level != Level::Managed && allows_only_managed_hooks() {
        obstacles.push(Obstacle::managed_only("allow_managed_hooks_only", &requirements_file()));
    }
    obstacles
}

/// Why the entry does not run with these settings.
fn causes(config: &Config, file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let mut causes = Vec::new();
    if let Some((key, set_in)) = config.switch(environment.project(), file.level) {
        causes.push(Obstacle::switch(&format!("features.{key} = false"), &set_in, environment));
    }
    if file.level == Level::Managed {
        return causes;
    }
    if file.level == Level::Project && !config.trusts(environment.project()) {
        causes.push(Obstacle::problem(
            "Codex runs a project's hooks only in a trusted folder; start `codex` here and trust it",
        ));
    }
    if !settings::entries(file.root).iter().all(|found| config.has_reviewed(file.path, found)) {
        causes.push(Obstacle::problem(
            "Codex skips a hook that you have not reviewed, in silence; start `codex`, open /hooks and trust tenterhook's",
        ));
    }
    causes
}
