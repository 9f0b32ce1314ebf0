//! Cline's entry: a script for each event.

use std::path::{Path, PathBuf};

use tenterhook::Environment;
use tenterhook_core::os::files;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, FileKind, Obstacle, OnWindows};
use crate::agents::profile::{generated, settings};

pub const ENTRY: EntryFormat = EntryFormat {
    kind: FileKind::Scripts,
    on_windows: OnWindows { only_windows_powershell: true, ..OnWindows::POWERSHELL },
    why_dropped: |file, _| file.path.is_symlink().then(|| "it is a symlink".to_owned()),
    obstacles,
    ..EntryFormat::at(".cline/hooks/PreToolUse.zsh", "hooks/PreToolUse.zsh")
};

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let mut obstacles = vec![Obstacle::note("Cline ends its turn even if a Stop hook blocks")];
    obstacles.extend(lack_of_a_shell(file, environment));
    if !has_the_last_word(environment) {
        obstacles.push(Obstacle::note(
            "Cline has PreToolUse hooks that may run after the entry, so a refusal ends its run; move them to the hook file",
        ));
    }
    obstacles
}

fn lack_of_a_shell(file: &EntryFile, environment: &Environment) -> Option<Obstacle> {
    let relay = file.path.with_extension("ps1");
    let (label, install) = (environment.label(&relay), AGENT.install_command(file.level));
    let users_own = format!(
        "{label} is not tenterhook's, so on Windows the entry needs `sh`; move that hook to the hook file, and run `{install}`"
    );
    match (has_sh(environment), relay.exists()) {
        (false, _) if !cfg!(windows) => {
            Some(Obstacle::problem("Cline needs `sh` to start the entry; put it on the PATH"))
        }
        (false, false) => Some(Obstacle::problem(format!("without `sh`, the entry needs {label}; run `{install}`"))),
        (false, true) => (!is_ours(&relay)).then(|| Obstacle::problem(users_own)),
        (true, true) => (!is_ours(&relay)).then(|| Obstacle::note(users_own)),
        (true, false) => None,
    }
}

/// Whether no other hook can give a refused call its input back. Cline runs a directory's hooks by name, and the last
/// rewrite wins: `.zsh` is the last of its endings, but `.ps1` is not.
pub fn has_the_last_word(environment: &Environment) -> bool {
    let of_user = [
        AGENT.user_dir(environment).map(|folder| folder.join("hooks")),
        environment.home().map(|home| home.join("Documents/Cline/Hooks")),
    ];
    let above = environment.working_dir().ancestors();
    let of_project = above.flat_map(|folder| [folder.join(".cline/hooks"), folder.join(".clinerules/hooks")]);
    let is_anothers_gate =
        |file: &PathBuf| file.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("PreToolUse")) && !is_ours(file);
    let entry_runs_last = |folder: &Path| is_ours(&folder.join("PreToolUse.zsh")) && has_sh(environment);
    let mut folders = of_user.into_iter().flatten().chain(of_project);
    folders.all(|folder| !settings::children(&folder).iter().any(is_anothers_gate) || entry_runs_last(&folder))
}

fn is_ours(script: &Path) -> bool {
    files::read(script).ok().flatten().is_some_and(|text| generated::is_ours(&text))
}

fn has_sh(environment: &Environment) -> bool {
    which::which_in("sh", environment.var("PATH"), environment.working_dir()).is_ok()
}
