//! Which project a command works in, and the flags that choose which hooks are loaded.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tenterhook::Environment;
use tenterhook::internal::config::loader::Loader;
use tenterhook::internal::config::own::PROJECT_FILE;

use crate::terminal::visible;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "The hooks (without --config, all that apply in this project)")]
pub struct Sources {
    /// Load only this settings file, hooks.json, skill or subagent; repeatable
    #[arg(long, value_name = "FILE")]
    pub config: Vec<PathBuf>,
    /// Also load the Claude Code plugin in this folder; repeatable
    #[arg(long, value_name = "DIR")]
    pub plugin: Vec<PathBuf>,
    /// Never fail open: failures, lost denials and config flaws block a tool call
    #[arg(long)]
    pub strict: bool,
}

impl Sources {
    pub fn load<'a>(&self, environment: &'a Environment) -> anyhow::Result<Loader<'a>> {
        for path in self.config.iter().chain(&self.plugin) {
            path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
        }
        let mut loader = Loader::new(environment);
        if self.config.is_empty() {
            loader.discover();
        }
        self.config.iter().for_each(|file| loader.named(file, false));
        self.plugin.iter().for_each(|folder| loader.plugin(&environment.working_dir().join(folder), false));
        Ok(loader)
    }
}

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
    let root = folders.iter().position(|folder| folder.join(".git").exists() && Some(*folder) != environment.home());
    let Some(root) = root else { return Ok(environment) };
    let with_hook_file = folders[..=root].iter().find(|folder| folder.join(PROJECT_FILE).exists());
    let is_above =
        !environment.project().starts_with(folders[root]) && !environment.project().join(PROJECT_FILE).exists();
    let project = with_hook_file.or(is_above.then_some(&folders[root])).map(|folder| folder.to_path_buf());
    Ok(project.into_iter().fold(environment, Environment::with_project))
}

/// Refuses the home folder, and names the project where that is not the folder that the user is in.
pub fn enter_project(environment: &Environment) -> anyhow::Result<()> {
    let project = environment.project();
    anyhow::ensure!(Some(project) != environment.home(), "this is the home folder, not a project; add `--user`");
    if project != environment.working_dir() {
        anstream::eprintln!("In {}:", visible(&project.to_string_lossy()));
    }
    Ok(())
}
