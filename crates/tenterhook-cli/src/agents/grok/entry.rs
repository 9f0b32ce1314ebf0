//! Grok's entry, the trust that it needs, and the settings that switch it off.

use std::path::Path;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::os::files;

use super::AGENT;
use crate::agents::profile::entry::{EntryFormat, Level, Obstacle};
use crate::agents::profile::{Agent, settings};

pub const ENTRY: EntryFormat = EntryFormat {
    borrowed_from: &["claude-code", "cursor"],
    starts_borrowed,
    why_dropped: |file, _| file.why_not_plain_json(),
    obstacles: |file, environment| obstacles(file.level, environment),
    ..EntryFormat::at(".grok/hooks/tenterhook.json", "hooks/tenterhook.json")
};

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
    let (user, mut obstacles) = (AGENT.user_dir(environment).unwrap_or_default(), Vec::new());
    for folder in [&user, Path::new("/etc/grok")] {
        for file in ["requirements.toml", "managed_config.toml"].map(|name| folder.join(name)) {
            let policy = settings::read(&file);
            if policy["allow_managed_hooks_only"] == true || policy["allowManagedHooksOnly"] == true {
                let label = environment.label(&file);
                obstacles.push(Obstacle::problem(format!("{label} allows only managed hooks; ask your administrator")));
            }
        }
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
