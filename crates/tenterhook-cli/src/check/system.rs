//! The machine that hooks would run on. It is a value, so that what holds on Windows is tested on any system.

use std::path::{Path, PathBuf};

use tenterhook::Environment;
use tenterhook_core::config::grammar::{CommandFields, Shell};
use tenterhook_core::dialect::Dialect;
use tenterhook_core::handler::shell::{self, Machine};
use tenterhook_core::policy::shell::program_name;

use crate::agents::Agent;
use crate::agents::profile::own_hooks::HookShell;

#[derive(Clone)]
pub struct System {
    pub is_windows: bool,
    pub environment: Environment,
}

/// What reads a hook's command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Runner {
    /// The command has `args`.
    NoShell,
    Sh,
    Bash,
    PowerShell,
    /// Version 5.1, which comes with Windows.
    WindowsPowerShell,
    Cmd,
    /// Nothing does, for this reason.
    Missing(String),
}

impl System {
    pub fn this(environment: &Environment) -> Self {
        Self { is_windows: cfg!(windows), environment: environment.clone() }
    }

    /// The engine chooses. The agents that run their own hooks in bash take PowerShell on Windows.
    pub fn runner(&self, command: &CommandFields, agent: &Agent) -> Runner {
        let shell = match agent.conventions().shell {
            _ if command.args.is_some() => return Runner::NoShell,
            HookShell::Sh => command.shell,
            HookShell::Bash if self.is_windows => Some(Shell::PowerShell),
            HookShell::Bash => return Runner::Bash,
        };
        match shell::launch(&command.command, shell, agent.dialect.unwrap_or(Dialect::ClaudeCode), self) {
            Ok(launch) => match program_name(&launch.program.to_string_lossy()).as_str() {
                "sh" => Runner::Sh,
                "bash" => Runner::Bash,
                "pwsh" => Runner::PowerShell,
                "powershell" => Runner::WindowsPowerShell,
                _ => Runner::Cmd,
            },
            Err(cause) => Runner::Missing(cause),
        }
    }

    pub fn git_bash(&self) -> Option<PathBuf> {
        let launch = shell::launch("", Some(Shell::Bash), Dialect::ClaudeCode, self).ok()?;
        self.is_windows.then_some(launch.program)
    }
}

impl Machine for System {
    fn is_windows(&self) -> bool {
        self.is_windows
    }

    fn var(&self, name: &str) -> Option<PathBuf> {
        self.environment.var(name).map(PathBuf::from)
    }

    fn find(&self, name: &str) -> Option<PathBuf> {
        which::which_in_global(name, self.var("PATH")).ok()?.next()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }
}
