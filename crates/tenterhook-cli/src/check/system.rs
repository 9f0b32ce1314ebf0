//! The machine that hooks would run on. It is a value, so that what holds on Windows is tested on any system.

use std::path::PathBuf;

use tenterhook::Environment;
use tenterhook_core::config::grammar::{CommandFields, Shell};
use tenterhook_core::dialect::Dialect;
use tenterhook_core::handler::machine::Machine;
use tenterhook_core::handler::shell::{self, Interpreter};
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
        let dialect = agent.dialect.unwrap_or(Dialect::ClaudeCode);
        let program = match shell::launch(&command.command, shell, dialect, self) {
            Ok(launch) => program_name(&launch.program.to_string_lossy()),
            Err(cause) => return Runner::Missing(cause),
        };
        match Interpreter::of_hook(shell, dialect, self) {
            Interpreter::Sh => Runner::Sh,
            Interpreter::GitBash => Runner::Bash,
            Interpreter::PowerShell if program == "pwsh" => Runner::PowerShell,
            Interpreter::PowerShell => Runner::WindowsPowerShell,
            Interpreter::Cmd => Runner::Cmd,
        }
    }

    /// A path as configs and shells take it on any system.
    pub fn with_slashes(&self, path: &str) -> String {
        if self.is_windows { path.replace('\\', "/") } else { path.to_owned() }
    }

    pub fn git_bash(&self) -> Option<PathBuf> {
        Interpreter::GitBash.find(self).ok()
    }
}

impl Machine for System {
    fn is_windows(&self) -> bool {
        self.is_windows
    }

    fn var(&self, name: &str) -> Option<PathBuf> {
        self.environment.var(name).map(PathBuf::from)
    }
}
