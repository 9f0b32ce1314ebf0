//! Gemini's entry, and the trust that it needs.

use std::path::Path;

use serde_json::Value;
use tenterhook::Environment;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    // It would take the shell's complaint about a missing program, with its exit code 127, for a block.
    fallback_elsewhere: " || exit 1",
    obstacles,
    ..EntryFormat::at(".gemini/settings.json", "settings.json")
};

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let folder = AGENT.user_dir(environment).unwrap_or_default();
    let user = settings::read(&folder.join("settings.json"));
    let project = settings::read(&environment.project().join(ENTRY.project_file));
    let mut obstacles = Vec::new();
    if project["hooksConfig"]["enabled"].as_bool().or(user["hooksConfig"]["enabled"].as_bool()) == Some(false) {
        obstacles.push(Obstacle::problem("`hooksConfig.enabled` is false in Gemini's settings; remove it"));
    }
    let mut disabled =
        [&user, &project].into_iter().filter_map(|it| it["hooksConfig"]["disabled"].as_array()).flatten();
    if disabled.any(|name| name.as_str().is_some_and(|name| name.contains("tenterhook"))) {
        obstacles.push(Obstacle::problem("`hooksConfig.disabled` in Gemini's settings lists the entry; take it out"));
    }
    if file.level == Level::User {
        return obstacles;
    }
    let folders = settings::read(&folder.join("trustedFolders.json"));
    let trusts = |(folder, level): (&String, &Value)| match level.as_str() {
        Some("TRUST_FOLDER") => environment.project().starts_with(folder),
        Some("TRUST_PARENT") => {
            Path::new(folder).parent().is_some_and(|parent| environment.project().starts_with(parent))
        }
        _ => false,
    };
    let is_trusted = environment.var("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|it| it == "true")
        || user["security"]["folderTrust"]["enabled"] == false
        || folders.as_object().into_iter().flatten().any(trusts);
    if !is_trusted {
        obstacles.push(Obstacle::problem(
            "Gemini runs a project's hooks only in a trusted folder; start `gemini` here and trust it",
        ));
    }
    obstacles.push(Obstacle::note(
        "started in a subfolder, Gemini does not find the project's entry; `tenterhook install --user --host gemini` covers that",
    ));
    obstacles
}
