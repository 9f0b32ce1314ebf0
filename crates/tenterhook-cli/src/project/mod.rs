//! Which project a command works in.

pub mod sources;

use std::path::Path;

use anyhow::Context;
use tenterhook::Environment;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::search::PROJECT_FILE;

use crate::ui::terminal::visible;

pub fn environment() -> anyhow::Result<Environment> {
    Environment::current().context("cannot tell the working directory")
}

/// Whether the project itself is a plugin. A marketplace has the same folder, and no hooks of its own.
pub fn is_a_plugin(environment: &Environment) -> bool {
    environment.project().join(".claude-plugin").is_dir() && Loader::new(environment).is_plugin(environment.project())
}

/// The environment for setting a repository up. A stray `.claude/` above the repository, or in a subfolder of one that
/// has a hook file, does not make a project: most agents look for their entry in the repository's root.
pub fn environment_to_set_up() -> anyhow::Result<Environment> {
    let environment = environment()?;
    let folders: Vec<&Path> = environment.working_dir().ancestors().collect();
    let root = folders.iter().position(|folder| folder.join(".git").exists() && !environment.is_home(folder));
    let Some(root) = root else { return Ok(environment) };
    let with_hook_file = folders[..=root].iter().find(|folder| folder.join(PROJECT_FILE).exists());
    let is_above =
        !environment.project().starts_with(folders[root]) && !environment.project().join(PROJECT_FILE).exists();
    let project = match with_hook_file {
        Some(folder) => folder.to_path_buf(),
        None if is_above => folders[root].to_path_buf(),
        None => return Ok(environment),
    };
    Ok(environment.with_project(project))
}

/// Refuses the home folder, and names the project where that is not the folder that the user is in.
pub fn enter_project(environment: &Environment) -> anyhow::Result<()> {
    let project = environment.project();
    anyhow::ensure!(!environment.is_home(project), "this is your home, not a project; add `--user`");
    if project != environment.working_dir() {
        anstream::eprintln!("In {}:", visible(&project.to_string_lossy()));
    }
    Ok(())
}
