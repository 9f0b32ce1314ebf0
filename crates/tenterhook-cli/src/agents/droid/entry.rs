//! Droid's entry, what switches it off, and what it hides.

use std::path::Path;

use tenterhook::Environment;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Layout, Level, Obstacle, OnWindows};
use crate::agents::profile::managed::{Managed, Setting, Wanted, by_system};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    managed: Some(Managed {
        setting: Some(SWITCH),
        caveat: Some(
            "while this file exists, Droid takes none of the organisation's settings from Factory's server; copy those into it",
        ),
        ..Managed::at(|_| Some(SYSTEM_DIR.into()), SWITCH.file)
    }),
    layout: Layout::AtTheTop,
    obstacles,
    on_windows: OnWindows::CMD,
    ..EntryFormat::at(".factory/hooks.json", "hooks.json")
};

const SYSTEM_DIR: &str = by_system("/etc/factory", "/Library/Application Support/Factory", r"C:\Program Files\Factory");
const SWITCH: Setting =
    Setting { file: "settings.json", table: &["hooks"], key: "hooksDisabled", wanted: Wanted::Flag(false) };

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    let system_file = Path::new(SYSTEM_DIR).join(SWITCH.file);
    let system = settings::read(&system_file);
    let system_switch = SWITCH.value_in(&system);
    if system_switch == true {
        obstacles.push(Obstacle::switch(SWITCH.key, &system_file, environment));
    }
    if file.level != Level::Managed && system["allowManagedHooksOnly"] == true {
        obstacles.push(Obstacle::managed_only("allowManagedHooksOnly", &system_file));
    }
    for entry in Level::BOTH.into_iter().filter_map(|level| AGENT.entry_file(level, environment)) {
        for path in ["hooks.json", "settings.json", "settings.local.json"].map(|name| entry.with_file_name(name)) {
            let (root, label) = (settings::read(&path), environment.label(&path));
            if system_switch.is_null() && (root[SWITCH.key] == true || SWITCH.value_in(&root) == true) {
                obstacles.push(Obstacle::switch(SWITCH.key, &path, environment));
            }
            let has_hooks = super::EVENTS.iter().any(|event| root["hooks"][event].get(0).is_some());
            if has_hooks && entry == file.path && path != entry {
                obstacles.push(Obstacle::note(format!(
                    "the entry's file hides the hooks in {label} from Droid; move them into {}",
                    environment.label(&entry)
                )));
            }
        }
    }
    obstacles
}
