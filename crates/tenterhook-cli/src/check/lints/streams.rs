//! Text that never arrives: the event on its way to a program, and a hook's words on their way to the model.

use tenterhook_core::event::table::Stdout;
use tenterhook_core::policy::shell::{Command, Direction, is_among};

use super::patterns;
use crate::check::codes;
use crate::check::consequence::Ending;
use crate::check::finding::Finding;
use crate::check::script::{Language, Script};
use crate::check::target::Target;

/// Programs that only look at text and print some.
const ONLY_TEXT: &str = "echo printf cat [ [[ test jq grep awk head tail wc tr set exit true";

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    findings.extend(target.all_scripts().find_map(hidden_event));
    findings.extend(unheard(target));
}

/// A program that takes its code from a here-document has that for its stdin.
fn hidden_event(script: &Script) -> Option<Finding> {
    let (span, command) = script.commands().find(|(span, command)| {
        let reads_stdin = match Language::of_program(&command.program()) {
            Language::Python => pattern!(r"json\.load\(sys\.stdin\)|sys\.stdin\.read\(\)"),
            Language::JavaScript => pattern!(r#"readFileSync\((?:0\b|["']/dev/stdin)|process\.stdin\.on\("#),
            language if language.is_shell() => pattern!(r#"(?m)^\w+="?\$\(cat\)"#),
            _ => return false,
        };
        let takes_code_from_stdin = command.arguments().first().is_none_or(|word| is_among(&word.text, "- -s"));
        takes_code_from_stdin
            && !script.is_quoted(span.start)
            && command.texts().any(|it| reads_stdin.is_match(&it.text))
    })?;
    let program = command.program();
    let message = format!("the here-document takes the place of stdin, so `{program}` never gets the event there");
    let first_line = script.code[span.clone()].lines().next().unwrap_or_default().len();
    let help = "put the code in a file, or pass it as an argument";
    Some(Finding::new(&codes::HIDDEN_EVENT, script.place(span.start..span.start + first_line), message, help))
}

/// A hook that does nothing but print plain text, on an event where the model does not get that.
fn unheard(target: &Target) -> Option<Finding> {
    let script = match &target.scripts[..] {
        [only] if target.launches.is_empty() => only,
        [_, file] if !target.is_partly_read() && !target.is_shared => file,
        _ => return None,
    };
    let only_prints = |command: &Command| {
        (command.words.is_empty() || is_among(&command.program(), ONLY_TEXT))
            && command.redirections.iter().all(|it| it.direction != Direction::Write || it.target.text == "/dev/null")
    };
    let has_another_way = target.has(patterns::possible_exit_2()) || !script.literals().is_empty();
    if !script.line.commands.iter().all(only_prints)
        || has_another_way
        || target.spec.name.is_empty()
        || target.spec.stdout != Stdout::Ignored && target.spec.stdout != Stdout::Context
        || target.hook.in_background()
        || target.effect(&Ending::printing(0, "text")).tells_the_model
    {
        return None;
    }
    let has_words = pattern!(r"\p{L} +\p{L}.* \p{L}|[^\x00-\x7f]{4}|<<");
    let print = script.prints.iter().find(|it| !it.to_stderr && has_words.is_match(&script.code[it.span.clone()]))?;
    let message = format!("{} does not give the model plain text from {}", target.agent.title, target.event_key());
    let help =
        "print a reply: `additionalContext` reaches the model on the events that take it, and `systemMessage` the user";
    Some(Finding::new(&codes::UNHEARD_OUTPUT, script.place(print.span.clone()), message, help))
}
