//! Grok's entry, the trust that it needs, and the settings that switch it off.

use std::path::Path;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::os::files;

use super::AGENT;
use crate::agents::profile::entry::{EntryFormat, FileKind, Level, Obstacle, OnWindows};
use crate::agents::profile::managed::Managed;
use crate::agents::profile::{Agent, settings};

pub const ENTRY: EntryFormat = EntryFormat {
    managed: Some(Managed {
        kind: FileKind::TomlByEvent,
        ..Managed::at(|_| cfg!(unix).then(|| SYSTEM_DIR.into()), "requirements.toml")
    }),
    borrowed_from: &["claude-code", "cursor"],
    starts_borrowed,
    why_dropped: |file, _| if file.level == Level::Managed { None } else { file.why_not_plain_json() },
    obstacles: |file, environment| obstacles(file.level, environment),
    on_windows: OnWindows::POWERSHELL,
    ..EntryFormat::at(".grok/hooks/tenterhook.json", "hooks/tenterhook.json")
};

const SYSTEM_DIR: &str = "/etc/grok";

fn users_settings(name: &str, environment: &Environment) -> Value {
    AGENT.user_dir(environment).map(|folder| settings::read(&folder.join(name))).unwrap_or_default()
}

/// Its documentation names Cursor's file too, but 1.0.41 does not start the entry there.
fn starts_borrowed(owner: &Agent, level: Level, environment: &Environment) -> bool {
    owner.name == "claude-code"
        && users_settings("config.toml", environment)["compat"]["claude"]["hooks"] != false
        && obstacles(level, environment).is_empty()
}

fn obstacles(level: Level, environment: &Environment) -> Vec<Obstacle> {
    if level == Level::Managed {
        return Vec::new();
    }
    let (user, mut obstacles) = (AGENT.user_dir(environment).unwrap_or_default(), Vec::new());
    let own = [&user, Path::new(SYSTEM_DIR)].map(|it| [it.join("requirements.toml"), it.join("managed_config.toml")]);
    let claude_codes = environment.managed_dir().map(|folder| folder.join("managed-settings.json"));
    for file in own.into_iter().flatten().chain(claude_codes) {
        let policy = settings::read(&file);
        let is_set = |key: &&str| policy.get(key).is_some_and(|value| value != false);
        let key = ["allow_managed_hooks_only", "allowManagedHooksOnly"].into_iter().find(is_set);
        obstacles.extend(key.map(|key| Obstacle::managed_only(key, &file)));
    }
    if files::read(&user.join("disabled-hooks")).ok().flatten().is_some_and(|names| names.contains("tenterhook")) {
        obstacles.push(Obstacle::problem("the entry is disabled in Grok; enable it in `/hooks`"));
    }
    if level == Level::Project && !is_trusted(environment) {
        obstacles.push(Obstacle::problem(
            "Grok skips a project's hooks in a folder that is not trusted; run `/hooks-trust` in `grok` here",
        ));
    }
    obstacles
}

/// Trust reaches down to the next repository, and not into it.
fn is_trusted(environment: &Environment) -> bool {
    if environment.var("GROK_FOLDER_TRUST").is_some_and(|it| it == "0")
        || users_settings("config.toml", environment)["folder_trust"]["enabled"] == false
    {
        return true;
    }
    let store = users_settings("trusted_folders.toml", environment);
    for folder in environment.project().ancestors() {
        if let Some(is_trusted) = store["folders"][&*folder.to_string_lossy()]["trusted"].as_bool() {
            return is_trusted;
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    false
}
