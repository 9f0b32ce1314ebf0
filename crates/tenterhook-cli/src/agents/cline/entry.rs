//! Cline's entry: a script for each event.

use std::path::{Path, PathBuf};

use tenterhook::Environment;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, FileKind, Obstacle};
use crate::agents::profile::settings;

/// Cline runs a folder's files for an event by name, and the last rewrite wins. Of the endings that it takes, `.zsh` is
/// the last. The script's first line still chooses `sh`.
pub const ENTRY: EntryFormat = EntryFormat {
    kind: FileKind::Scripts,
    why_dropped: |file, _| file.path.is_symlink().then(|| "it is a symlink".to_owned()),
    obstacles,
    ..EntryFormat::at(".cline/hooks/PreToolUse.zsh", "hooks/PreToolUse.zsh")
};

fn obstacles(_: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let mut obstacles = vec![Obstacle::note("Cline ends its turn even if a Stop hook blocks")];
    if which::which_in("sh", environment.var("PATH"), environment.working_dir()).is_err() {
        obstacles.push(Obstacle::problem("Cline needs `sh` to start the entry; put its folder on the PATH"));
    }
    if !has_the_last_word(environment) {
        obstacles.push(Obstacle::note(
            "Cline has PreToolUse hooks in a folder without the entry, so a refusal ends its run; move them to the hook file",
        ));
    }
    obstacles
}

/// Whether no other hook can give a refused call its input back.
pub fn has_the_last_word(environment: &Environment) -> bool {
    let of_user = [
        AGENT.user_dir(environment).map(|folder| folder.join("hooks")),
        environment.home().map(|home| home.join("Documents/Cline/Hooks")),
    ];
    let above = environment.working_dir().ancestors();
    let of_project = above.flat_map(|folder| [folder.join(".cline/hooks"), folder.join(".clinerules/hooks")]);
    let is_gate = |file: &PathBuf| file.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("PreToolUse"));
    let has_entry = |folder: &Path| {
        std::fs::read_to_string(folder.join("PreToolUse.zsh"))
            .is_ok_and(|script| script.contains(" hook --host cline "))
    };
    let mut folders = of_user.into_iter().flatten().chain(of_project);
    folders.all(|folder| has_entry(&folder) || !settings::children(&folder).iter().any(is_gate))
}
