//! Breaks one hook, in memory.

use std::time::Duration;

use tenterhook::Environment;
use tenterhook_core::config::grammar::CommandFields;
use tenterhook_core::config::hook::{Handler, Hook};
use tenterhook_core::config::identity::Identity;
use tenterhook_core::handler::shell::Interpreter;

/// The timeout of a hook that is made to hang, in place of its own.
const HANG: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    Missing,
    Crash,
    Hang,
    Rubbish,
}

pub struct Sabotage {
    pub event: String,
    pub name: String,
    pub source: String,
    pub mishap: Mishap,
}

impl Sabotage {
    pub fn is_aimed_at(&self, hook: &Hook) -> bool {
        (&hook.event, &hook.name, &hook.source.document.label) == (&self.event, &self.name, &self.source)
            && !hook.is_rule()
    }

    /// Breaks the hook, and its copies in other files, which start the same script.
    pub fn apply(&self, hooks: &mut [Hook], environment: &Environment) {
        let copies: Vec<Identity> =
            hooks.iter().filter(|hook| self.is_aimed_at(hook)).filter_map(Identity::of).collect();
        let is_copy =
            |hook: &Hook| hook.event == self.event && Identity::of(hook).is_some_and(|it| copies.contains(&it));
        let hit: Vec<usize> =
            (0..hooks.len()).filter(|at| self.is_aimed_at(&hooks[*at]) || is_copy(&hooks[*at])).collect();
        for at in hit {
            let hook = &mut hooks[at];
            let is_in_cmd = Interpreter::of_hook(None, hook.dialect(), environment) == Interpreter::Cmd;
            let stand_in = match self.mishap {
                Mishap::Crash if is_in_cmd => "cmd /d /c exit 1",
                // cmd.exe has no `sleep`, and its `echo` prints quotes.
                Mishap::Hang if is_in_cmd => "for /l %i in (0,0,1) do @cd .",
                Mishap::Rubbish if is_in_cmd => "echo {rubbish}",
                Mishap::Missing => "/nonexistent/hook",
                Mishap::Crash => "{ echo 'the hook has crashed' >&2; false; }",
                Mishap::Hang => "sleep 60",
                Mishap::Rubbish => "echo '{rubbish}'",
            };
            let fallback = match &hook.handler {
                Handler::Command(CommandFields { command, args: None, shell: None, .. }) => fallback(command),
                _ => "",
            };
            hook.handler = Handler::Command(CommandFields {
                command: format!("{stand_in}{fallback}"),
                ..CommandFields::default()
            });
            if self.mishap == Mishap::Hang {
                hook.timeout = Some(HANG);
            }
        }
    }
}

/// What a command does when its program fails, as in `guard.sh || exit 2`. That is the config's, so it stays.
fn fallback(command: &str) -> &str {
    let Some(at) = command.find("||") else { return "" };
    let head = &command[..at];
    let is_whole = shlex::split(head).is_some()
        && !head.contains([';', '\n', '['])
        && !["if ", "while ", "until "].iter().any(|word| head.trim_start().starts_with(word))
        && [('(', ')'), ('{', '}')]
            .iter()
            .all(|(open, close)| head.matches(*open).count() == head.matches(*close).count());
    if is_whole { &command[at..] } else { "" }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_fallback_of_the_whole_command_is_kept() {
        for (command, kept) in [
            ("\"${CLAUDE_PROJECT_DIR}\"/guard.sh || exit 2", "|| exit 2"),
            ("guard.sh||exit 2", "||exit 2"),
            ("guard.sh", ""),
            ("node -e 'a || b'", ""),
            ("if a || b; then exit 2; fi", ""),
            ("cd x && (a || b)", ""),
        ] {
            assert_eq!(super::fallback(command), kept, "{command}");
        }
    }
}
