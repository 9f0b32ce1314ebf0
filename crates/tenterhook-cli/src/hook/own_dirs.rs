//! The folders that the user's entry was installed for. An agent may start with other variables than `install` had.

use std::path::PathBuf;

use tenterhook::Environment;

#[derive(clap::Args)]
#[group(skip)]
pub struct OwnDirs {
    /// The directory of the user's hook file, where `install --user` found it
    #[arg(long, value_name = "DIR")]
    config_dir: Option<PathBuf>,
    /// The directory of the approvals and the log, where `install --user` found it
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
}

impl OwnDirs {
    pub fn are_named(&self) -> bool {
        self.config_dir.is_some() || self.state_dir.is_some()
    }

    pub fn apply(&self, environment: Environment) -> Environment {
        let usual = |folder: &str| environment.home().map(|home| home.join(folder).join("tenterhook"));
        let config = first_in_use([self.config_dir.clone(), environment.config_dir(), usual(".config")], "hooks.json");
        let state = first_in_use([self.state_dir.clone(), environment.state_dir(), usual(".local/state")], "trust");
        environment.with_own_dirs(config, state)
    }
}

/// The first folder that holds `sign`, or else the first. With only one to choose from, the disk is not asked.
fn first_in_use(folders: [Option<PathBuf>; 3], sign: &str) -> Option<PathBuf> {
    let mut folders: Vec<PathBuf> = folders.into_iter().flatten().collect();
    folders.dedup();
    let in_use = if folders.len() > 1 { folders.iter().position(|it| it.join(sign).exists()) } else { None };
    folders.into_iter().nth(in_use.unwrap_or(0))
}
