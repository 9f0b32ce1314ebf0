//! Claude Code's entry, and the settings that switch it off.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::config::settings::as_variable;
use tenterhook_core::handler::shell::Interpreter;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle, OnWindows};
use crate::agents::profile::managed::Managed;
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    managed: Some(Managed {
        caveat: Some(
            "Claude Code leaves its managed files out where its server or a device policy sends managed settings",
        ),
        ..Managed::at(|environment| environment.managed_dir().map(Path::to_owned), "managed-settings.d/tenterhook.json")
    }),
    takes_on_failure: true,
    why_dropped: |file, environment| file.why_lost(SourceKind::Settings, environment),
    obstacles,
    // Its exec form is no help: the agents that borrow this entry ignore `args`.
    on_windows: OnWindows::in_shells(&[Interpreter::GitBash, Interpreter::PowerShell]),
    ..EntryFormat::at(".claude/settings.json", "settings.json")
};

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    if let Some((key, file)) = managed_switch(&["disableAllHooks"], environment) {
        obstacles.push(Obstacle::switch(key, &file, environment));
    }
    if file.level != Level::Managed {
        obstacles.extend(switches_below_managed(environment));
    }
    obstacles
}

/// What switches off every hook but the managed ones.
pub fn switches_below_managed(environment: &Environment) -> Vec<Obstacle> {
    let project = environment.project().join(".claude");
    let highest_first = [
        Some(project.join("settings.local.json")),
        AGENT.entry_file(Level::User, environment),
        Some(project.join("settings.json")),
    ];
    let mut obstacles = Vec::new();
    for (level, file) in highest_first.iter().flatten().enumerate() {
        match settings::read(file)["disableAllHooks"].as_bool() {
            Some(true) => obstacles.push(Obstacle::switch("disableAllHooks", file, environment)),
            Some(false) if level == 0 => break,
            _ => {}
        }
    }
    // A project's settings cannot set these.
    let users_file = AGENT.entry_file(Level::User, environment).unwrap_or_default();
    let variables = settings::read(&users_file)["env"].clone();
    for variable in ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"] {
        let in_settings = variables.get(variable).map(|value| (environment.label(&users_file), as_variable(value)));
        let here = environment.var(variable).map(|value| ("this shell".to_owned(), value.to_string_lossy().into()));
        if let Some((place, value)) = in_settings.or(here)
            && matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on")
        {
            obstacles.push(Obstacle::problem(format!("`{variable}` in {place} switches the entry off; remove it")));
        }
    }
    let managed_only = managed_switch(&["allowManagedHooksOnly", "strictPluginOnlyCustomization"], environment);
    obstacles.extend(managed_only.map(|(key, file)| Obstacle::managed_only(key, &file)));
    obstacles
}

/// The first of these managed settings that is set for hooks, with its file.
fn managed_switch(keys: &[&'static str], environment: &Environment) -> Option<(&'static str, PathBuf)> {
    let folder = environment.managed_dir()?;
    let mut files = settings::children(&folder.join("managed-settings.d"));
    files.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    files.insert(0, folder.join("managed-settings.json"));
    let highest_first: Vec<(Value, &PathBuf)> = files.iter().rev().map(|file| (settings::read(file), file)).collect();
    keys.iter().find_map(|key| {
        let (value, file) = highest_first.iter().find_map(|(root, file)| Some((root.get(key)?, *file)))?;
        let is_set = value == true || value.as_array().is_some_and(|kinds| kinds.iter().any(|kind| kind == "hooks"));
        is_set.then(|| (*key, file.clone()))
    })
}
