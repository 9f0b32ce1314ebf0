//! OpenHands' entry. It reads one file: the project's, or else the user's.

use tenterhook::Environment;
use tenterhook_core::config::hook::SourceKind;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Layout, Level, Obstacle, OnWindows};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    layout: Layout::Lenient,
    why_dropped: |file, environment| file.why_lost(SourceKind::OpenHands, environment),
    obstacles,
    on_windows: OnWindows::CMD,
    ..EntryFormat::at(".openhands/hooks.json", "hooks.json")
};

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let project = environment.project().join(ENTRY.project_file);
    let user = AGENT.entry_file(Level::User, environment).map(|path| settings::read(&path)).unwrap_or_default();
    let has_others = settings::handlers(&user).len() > settings::entries(&user).len();
    let mut obstacles = if file.level == Level::User && project.exists() && project != file.path {
        vec![Obstacle::problem(
            "the project's .openhands/hooks.json hides this one; run `tenterhook install --host openhands` here",
        )]
    } else if file.level == Level::Project && has_others {
        vec![Obstacle::note(
            "this file hides the hooks in the user's .openhands/hooks.json; `include` that in the user's hook file",
        )]
    } else {
        Vec::new()
    };
    obstacles.push(Obstacle::note(
        "subagents run only their own definition's hooks, so this entry does not guard them; the Python package's `attach` does",
    ));
    obstacles
}
