//! Claude Code's entry, and the settings that switch it off.

use tenterhook::Environment;
use tenterhook_core::config::hook::SourceKind;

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
    let managed = environment
        .managed_dir()
        .map(|folder| settings::read(&folder.join("managed-settings.json")))
        .unwrap_or_default();
    for key in ["disableAllHooks", "allowManagedHooksOnly"].into_iter().filter(|key| managed[key] == true) {
        obstacles.push(Obstacle::problem(format!(
            "the managed setting `{key}` switches the entry off; ask your administrator"
        )));
    }
    obstacles
}
