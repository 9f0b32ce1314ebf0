//! Gemini's entry, and the trust that it needs.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::os::paths;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle, OnWindows};
use crate::agents::profile::managed::{Managed, Setting, Wanted, by_system};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    managed: Some(Managed {
        moved_by: Some(SYSTEM_VAR),
        must_be_roots: true,
        setting: Some(Setting {
            file: "settings.json",
            table: &["hooksConfig"],
            key: "enabled",
            wanted: Wanted::Flag(true),
        }),
        caveat: Some(
            "Gemini skips even this entry in a folder that is not trusted, and where a user or a project lists it in `hooksConfig.disabled`",
        ),
        ..Managed::at(|_| Some(SYSTEM_DIR.into()), "settings.json")
    }),
    // It would take the shell's complaint about a missing program, with its exit code 127, for a block.
    fallback_elsewhere: " || exit 1",
    // It shows the name beside each message, and for want of one the whole command.
    is_named: true,
    joins_reasons: true,
    obstacles,
    on_windows: OnWindows::POWERSHELL,
    ..EntryFormat::at(".gemini/settings.json", "settings.json")
};

const SYSTEM_DIR: &str =
    by_system("/etc/gemini-cli", "/Library/Application Support/GeminiCli", r"C:\ProgramData\gemini-cli");
const SYSTEM_VAR: &str = "GEMINI_CLI_SYSTEM_SETTINGS_PATH";

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let path = |variable, usual: PathBuf| environment.var(variable).map_or(usual, PathBuf::from);
    let folder = AGENT.user_dir(environment).unwrap_or_default();
    let system = path(SYSTEM_VAR, Path::new(SYSTEM_DIR).join("settings.json"));
    let defaults = path("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", system.with_file_name("system-defaults.json"));
    let (project, user) = (environment.project().join(ENTRY.project_file), folder.join("settings.json"));
    let highest_first = [system, project, user, defaults].map(|file| (settings::read(&file), file));
    let [(system, _), _, (user, _), (defaults, _)] = &highest_first;

    let mut obstacles = Vec::new();
    let enabled = highest_first.iter().find_map(|(root, file)| Some((root["hooksConfig"]["enabled"].as_bool()?, file)));
    if let Some((false, set_in)) = enabled {
        obstacles.push(Obstacle::switch("hooksConfig.enabled", set_in, environment));
    }
    let entries = settings::entries(file.root);
    let is_the_entry =
        |name: &Value| entries.iter().any(|it| name == it.handler.get("name").unwrap_or(&it.handler["command"]));
    for (root, set_in) in &highest_first {
        if root["hooksConfig"]["disabled"].as_array().is_some_and(|names| names.iter().any(is_the_entry)) {
            obstacles.push(Obstacle::switch("hooksConfig.disabled", set_in, environment));
        }
    }

    let is = |variable, word| environment.var(variable).is_some_and(|it| it == word);
    let asks_for_trust =
        [system, user, defaults].iter().find_map(|it| it["security"]["folderTrust"]["enabled"].as_bool());
    let folders = settings::read(&path("GEMINI_CLI_TRUSTED_FOLDERS_PATH", folder.join("trustedFolders.json")));
    let is_trusted = if is("GEMINI_RESTRICTED_MODE", "true") || is("GEMINI_CLI_TRUST_WORKSPACE", "false") {
        Some(false)
    } else if is("GEMINI_CLI_TRUST_WORKSPACE", "true") || asks_for_trust == Some(false) {
        Some(true)
    } else {
        trusts(&folders, environment.project())
    };
    let untrusted = "Gemini runs hooks only in a trusted folder, whoever set them; start `gemini` here and trust it";
    match (is_trusted, file.level) {
        (Some(true), _) => {}
        // Gemini will ask before it does anything here.
        (None, Level::Managed | Level::User) => obstacles.push(Obstacle::note(untrusted)),
        _ => obstacles.push(Obstacle::problem(untrusted)),
    }
    if file.level == Level::Project {
        obstacles.push(Obstacle::note(
            "started in a subfolder, Gemini does not find the project's entry; `tenterhook install --user --host gemini` covers that",
        ));
    }
    obstacles
}

/// What `trustedFolders.json` says of a folder. Of the rules that cover it, the first with the longest path counts.
fn trusts(rules: &Value, folder: &Path) -> Option<bool> {
    let real = |path: &Path| paths::real(path).unwrap_or_else(|_| path.to_owned());
    let covers = |(path, level): &(&String, &Value)| {
        let covered = if *level == "TRUST_PARENT" { Path::new(path).parent() } else { Some(Path::new(path)) };
        covered.is_some_and(|covered| real(folder).starts_with(real(covered)))
    };
    let (_, level) = rules.as_object()?.iter().filter(covers).rev().max_by_key(|(path, _)| path.len())?;
    Some(level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
