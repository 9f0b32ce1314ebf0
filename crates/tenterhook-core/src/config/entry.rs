//! Knows tenterhook's own entry among an agent's hooks.

use serde_json::json;

use super::entry_ending;
use super::hook::{Handler, Hook};
use crate::os::environment::Environment;
use crate::policy::call::Call;
use crate::policy::path_pattern::Places;
use crate::policy::rule::{Hit, Patterns, Rule};
use crate::policy::shell::{self, Command};

/// Whether this is an agent's entry for tenterhook. Running it from here would run every hook twice.
pub fn starts_tenterhook(hook: &Hook, environment: &Environment) -> bool {
    let Handler::Command(command) = &hook.handler else { return false };
    command.command.contains("tenterhook") && {
        let commands = &["tenterhook|tenterhook.exe hook --host".to_owned()];
        let entry = Rule::new(Patterns { commands, ..Patterns::default() }, None, None);
        let input = json!({"command": entry_ending::read(&command.line()).0});
        let hit = entry.ok().and_then(|rule| rule.try_on(&Call::new("Bash", &input, Places::of(environment, None))));
        matches!(hit, Some(Hit::Certain(_)))
    }
}

/// Whether somebody has added a command of their own to an entry's line.
pub fn does_more(line: &str) -> bool {
    let is_the_entrys = |command: &Command| {
        let program = command.program();
        command.wraps
            || matches!(program.as_str(), "" | "echo" | "printf" | "exit")
            || program.starts_with("tenterhook")
    };
    !shell::read(&entry_ending::read(line).0).commands.iter().all(is_the_entrys)
}
