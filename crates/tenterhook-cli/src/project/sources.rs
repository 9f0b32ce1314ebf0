//! The flags that choose which hooks are loaded.

use std::path::PathBuf;

use anyhow::Context;
use tenterhook::Environment;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "The hooks (without --config, all that apply in this project)")]
pub struct Sources {
    /// Load only this settings file, hooks.json, skill or subagent; repeatable
    #[arg(long, value_name = "FILE")]
    pub config: Vec<PathBuf>,
    /// Also load the Claude Code plugin in this directory; repeatable
    #[arg(long, value_name = "DIR")]
    pub plugin: Vec<PathBuf>,
    /// Block a tool call if a hook fails, its denial is malformed, or a config is broken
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
        self.config.iter().for_each(|file| loader.named(file, Mode::Faithful));
        self.plugin.iter().for_each(|folder| loader.plugin(&environment.working_dir().join(folder), Mode::Faithful));
        Ok(loader)
    }
}
