//! Qwen's entry, and the settings that switch it off.

use tenterhook::Environment;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat =
    EntryFormat { joins_reasons: true, obstacles, ..EntryFormat::at(".qwen/settings.json", "settings.json") };

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let read = |level| AGENT.entry_file(level, environment).map(|file| settings::read(&file)).unwrap_or_default();
    let (user, project, mut obstacles) = (read(Level::User), read(Level::Project), Vec::new());
    if project["disableAllHooks"].as_bool().or(user["disableAllHooks"].as_bool()) == Some(true) {
        obstacles.push(Obstacle::problem("`disableAllHooks` in Qwen's settings switches the entry off; remove it"));
    }
    if file.level == Level::User {
        return obstacles;
    }
    if user["security"]["folderTrust"]["enabled"] == true && !is_trusted(environment) {
        obstacles.push(Obstacle::problem(
            "Qwen runs a project's hooks only in a trusted folder; start `qwen` here and trust it",
        ));
    }
    obstacles.push(Obstacle::note(
        "started in a subfolder, Qwen does not find the project's entry; `tenterhook install --user --host qwen` covers that",
    ));
    obstacles
}

/// The nearest folder that has a word on it decides.
fn is_trusted(environment: &Environment) -> bool {
    let folders = settings::read(&AGENT.user_dir(environment).unwrap_or_default().join("trustedFolders.json"));
    let reaching = folders.as_object().into_iter().flatten().filter_map(|(folder, word)| {
        let folder = std::path::Path::new(folder);
        let reach = if word == "TRUST_PARENT" { folder.parent()? } else { folder };
        environment.project().starts_with(reach).then(|| (reach.components().count(), word == "DO_NOT_TRUST"))
    });
    reaching.max().is_some_and(|(_, is_refused)| !is_refused)
}
