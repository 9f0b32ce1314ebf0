//! Claude Code's entry, and the settings that switch it off.

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::config::settings::as_variable;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    takes_on_failure: true,
    why_dropped: |file, environment| file.why_lost(SourceKind::Settings, environment),
    obstacles,
    ..EntryFormat::at(".claude/settings.json", "settings.json")
};

fn obstacles(_: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let project = environment.project().join(".claude");
    let highest_first = [
        Some(project.join("settings.local.json")),
        AGENT.entry_file(Level::User, environment),
        Some(project.join("settings.json")),
    ];
    let mut obstacles = Vec::new();
    for (level, file) in highest_first.iter().flatten().enumerate() {
        match settings::read(file)["disableAllHooks"].as_bool() {
            Some(true) => obstacles.push(Obstacle::problem(format!(
                "`disableAllHooks` in {} switches the entry off; remove it",
                environment.label(file)
            ))),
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
    obstacles.extend(managed_switch(environment).map(|key| {
        Obstacle::problem(format!("the managed setting `{key}` switches the entry off; ask your administrator"))
    }));
    obstacles
}

fn managed_switch(environment: &Environment) -> Option<&'static str> {
    let folder = environment.managed_dir()?;
    let mut files = settings::children(&folder.join("managed-settings.d"));
    files.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    files.insert(0, folder.join("managed-settings.json"));
    let highest_first: Vec<Value> = files.iter().rev().map(|file| settings::read(file)).collect();
    let is_set = |key: &&str| match highest_first.iter().find_map(|it| it.get(key)) {
        Some(Value::Array(kinds)) => kinds.iter().any(|kind| kind == "hooks"),
        value => value.is_some_and(|it| it == true),
    };
    ["disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization"].into_iter().find(is_set)
}
