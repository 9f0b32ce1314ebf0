//! Which of Claude Code's hooks do their job when Copilot runs them by itself. tenterhook runs the others again.

use tenterhook::Environment;
use tenterhook_core::config::hook::{Handler, Hook};
use tenterhook_core::os::files;

pub const DIFFERENCES: &str = "sends `path` for `file_path`, ignores `if`, `args` and `\"decision\": \"block\"` before a \
    call, drops context and the reason of exit 2, and lets exit 2 block nothing but a call";

pub fn runs_rightly(hook: &Hook, tool_name: Option<&str>, environment: &Environment) -> bool {
    let Handler::Command(command) = &hook.handler else { return false };
    if command.args.is_some() || command.shell.is_some() {
        return false;
    }
    match hook.event.as_str() {
        // Nothing hangs on the reply.
        "SessionEnd" | "Notification" => true,
        // A shell call's input is the only one that is Claude Code's.
        "PreToolUse" => {
            // Its patterns must match the whole name, so only a plain matcher is sure to.
            let is_matched = hook.matcher.matches_everything()
                || hook.matcher.text == ".*"
                || hook.matcher.text.split('|').any(|name| name == "Bash");
            tool_name == Some("Bash") && is_matched && !may_be_misheard(&command.command, environment)
        }
        _ => false,
    }
}

/// Whether the command, or a file that it names, has a key of a reply that Copilot ignores before a call.
fn may_be_misheard(command: &str, environment: &Environment) -> bool {
    let has_such_a_key = |text: &str| ["decision", "stopReason"].iter().any(|key| text.contains(key));
    let Some(words) = shlex::split(command) else { return true };
    let text_of = |word: &String| {
        let in_project = ["$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"].iter().find_map(|it| word.strip_prefix(it));
        let path = match ["~/", "$HOME/"].iter().find_map(|it| word.strip_prefix(it)) {
            Some(in_home) => environment.home()?.join(in_home),
            None => environment.project().join(in_project.unwrap_or(word)),
        };
        files::read(&path).ok()?
    };
    has_such_a_key(command) || words.iter().filter_map(text_of).any(|text| has_such_a_key(&text))
}
