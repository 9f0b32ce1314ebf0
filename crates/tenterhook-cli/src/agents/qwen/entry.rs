//! Qwen's entry, and the settings that switch it off.

use std::path::{Path, PathBuf};

use tenterhook::Environment;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle, OnWindows};
use crate::agents::profile::managed::{Managed, Setting, Wanted, by_system};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    managed: Some(Managed {
        moved_by: Some(SYSTEM_VAR),
        setting: Some(Setting { file: "settings.json", table: &[], key: SWITCH, wanted: Wanted::Flag(false) }),
        caveat: Some("Qwen skips even this entry under `--safe-mode` and `--bare`"),
        ..Managed::at(|_| Some(SYSTEM_DIR.into()), "settings.json")
    }),
    obstacles,
    on_windows: OnWindows { escapes_quotes: true, ..OnWindows::CMD },
    ..EntryFormat::at(".qwen/settings.json", "settings.json")
};

const SYSTEM_DIR: &str =
    by_system("/etc/qwen-code", "/Library/Application Support/QwenCode", r"C:\ProgramData\qwen-code");
const SYSTEM_VAR: &str = "QWEN_CODE_SYSTEM_SETTINGS_PATH";
const SWITCH: &str = "disableAllHooks";

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let usual = |level| AGENT.entry_file(level, environment).unwrap_or_default();
    let system = environment.var(SYSTEM_VAR).map_or(usual(Level::Managed), PathBuf::from);
    let highest_first = [system, usual(Level::Project), usual(Level::User)];
    let mut obstacles = Vec::new();
    if let Some((true, set_in)) = highest_first.iter().find_map(|it| Some((settings::read(it)[SWITCH].as_bool()?, it)))
    {
        obstacles.push(Obstacle::switch(SWITCH, set_in, environment));
    }
    if file.level != Level::Project {
        return obstacles;
    }
    let user = settings::read(&usual(Level::User));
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
        let folder = Path::new(folder);
        let reach = if word == "TRUST_PARENT" { folder.parent()? } else { folder };
        environment.project().starts_with(reach).then(|| (reach.components().count(), word == "DO_NOT_TRUST"))
    });
    reaching.max().is_some_and(|(_, is_refused)| !is_refused)
}
