//! Droid's entry, what switches it off, and what it hides.

use tenterhook::Environment;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Layout, Level, Obstacle};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat =
    EntryFormat { layout: Layout::AtTheTop, obstacles, ..EntryFormat::at(".factory/hooks.json", "hooks.json") };

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    for entry in Level::BOTH.into_iter().filter_map(|level| AGENT.entry_file(level, environment)) {
        for path in ["hooks.json", "settings.json", "settings.local.json"].map(|name| entry.with_file_name(name)) {
            let (root, label) = (settings::read(&path), environment.label(&path));
            if root["hooksDisabled"] == true || root["hooks"]["hooksDisabled"] == true {
                obstacles
                    .push(Obstacle::problem(format!("`hooksDisabled` in {label} switches the entry off; remove it")));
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
