//! Exit codes that do not do what the author meant.

use std::ops::Range;

use tenterhook_core::base::limits::STOP_BLOCKS;
use tenterhook_core::event::table::Block;

use super::{patterns, replies};
use crate::agents::profile::own_hooks::Exit2Reason;
use crate::check::codes::{self, Severity};
use crate::check::consequence::Ending;
use crate::check::finding::Finding;
use crate::check::script::{Language, Print, Script};
use crate::check::target::Target;

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    if target.hook.in_background() {
        return;
    }
    if !target.is_shared || target.serves_only_gates {
        findings.extend(exit_1(target));
    }
    if !target.is_shared {
        findings.extend(exit_2_ignored(target).or_else(|| reason_on_stdout(target)));
        findings.extend(stop_loop(target));
    }
}

/// Only a hook with no other way to refuse is suspect, and only at an exit that is not its own error handling.
fn exit_1(target: &Target) -> Option<Finding> {
    let stops = target.spec.gate || target.spec.block == Block::DropsPrompt;
    if !stops
        || target.effect(&Ending::error(1)).blocks
        || target.has(patterns::possible_exit_2())
        || target.has(patterns::decision_key())
    {
        return None;
    }
    let refusal = pattern!(r"(?i)\b(?:block|den[iy]|refus|reject|forbid|prohibit|not allowed|dangerous|protected)");
    let mishap = pattern!(
        r"(?i)\b(?:except|catch|usage|command -v|which|cd|trap|not (?:found|installed|set)|missing|required|",
        r"invalid|pars(?:e|ing)|failed to|could not|unable to|unknown|warn\w*|mkdir|mktemp)\b|\[ (?:! -|-z)|",
        r"\bif not \w+:|\bif \(!\w+\)",
    );
    // A hook that compares nothing, such as a logger, has nothing to refuse.
    let compares = target.has(pattern!(
        r"\b(?:e?grep|rg|awk|case|in|search|match|fullmatch|test|includes|indexOf|contains|(?:starts|ends)[wW]ith)\b|",
        r"[=!]=|=~| = [^\n]*\]|jq\s+-\w*e",
    ));
    let is_python = |(script, _): &(&Script, _)| script.language == Language::Python;
    // Given a text, Python prints it and exits 1.
    let with_text = target.sites(pattern!(r#"\b(?:exit|SystemExit)\(\s*f?["'][^\n]*"#)).filter(is_python);
    let returned = target.sites(pattern!(r"\breturn 1\b")).filter(is_python);
    let returned = returned.filter(|(script, _)| script.has(pattern!(r"(?:exit|SystemExit)\(main\(")));
    let (script, span) = target.sites(patterns::exit_1()).chain(returned).chain(with_text).find(|(script, span)| {
        let lead_up = &script.code[script.block_start(span.start)..span.end];
        let is_handler = pattern!(r"^\W*(?:except|catch)\b").is_match(lead_up);
        !is_handler && (refusal.is_match(lead_up) || target.spec.gate && compares && !mishap.is_match(lead_up))
    })?;
    let what = if target.spec.gate { "call" } else { "prompt" };
    let help = if target.effect(&Ending::error(2)).blocks {
        "exit 2 to block, with the reason on stderr".to_owned()
    } else {
        format!("print {}", replies::proper_denial(target))
    };
    let message = format!("exit 1 does not block, so the {what} that this guard refuses goes ahead");
    Some(Finding::new(&codes::EXIT_1_GUARD, script.place(span), message, help))
}

/// Not every agent blocks on exit 2, on every event and without a reason.
fn exit_2_ignored(target: &Target) -> Option<Finding> {
    if !target.spec.block.decides() || target.has(patterns::decision_key()) || target.is_partly_read() {
        return None;
    }
    let (script, span) = target.sites(patterns::exit_2()).find(|(script, span)| !is_usage(script, span.start))?;
    let (title, event) = (target.agent.title, target.event_key());
    // What runs before a shell's exit may have printed a reason, unless it is a test.
    let is_after_a_test =
        pattern!(r"grep -\w*q|\]|\)").is_match(&script.bare[script.block_start(span.start)..span.start]);
    let is_silent = !target.has(pattern!(r">&2|stderr|console\.|\bprint|stdout"))
        && script.prints.is_empty()
        && (is_after_a_test || !script.language.is_shell());
    let (message, help) = if is_swallowed(target, script) {
        // On a stop, that is how an author makes a check optional.
        target.spec.gate.then_some((
            "the command ignores this exit code".to_owned(),
            "let the command end as the script does".to_owned(),
        ))?
    } else if !target.effect(&Ending::error(2)).blocks {
        (format!("{title} does not block on exit 2 on {event}"), format!("print {}", replies::proper_denial(target)))
    } else if is_silent && !target.effect(&Ending::printing(2, "")).blocks {
        (format!("{title} does not block on an exit 2 that gives no reason"), "print a reason on stderr".to_owned())
    } else {
        return None;
    };
    Some(Finding::new(&codes::LOST_DENIAL, script.place(span), format!("{message}, so this blocks nothing"), help))
}

/// Whether the command turns the script's exit 2 into a success, as `|| true` does.
fn is_swallowed(target: &Target, script: &Script) -> bool {
    let ending = target.after_script(script, Ending::error(2));
    matches!(ending, Some((Ending::Exit { code: 0, stdout, .. }, _)) if stdout.is_empty())
}

fn is_usage(script: &Script, exit: usize) -> bool {
    pattern!(r"(?i)\busage\b").is_match(&script.code[script.block_start(exit)..exit])
}

fn reason_on_stdout(target: &Target) -> Option<Finding> {
    let with_reason = target.effect(&Ending::error(2));
    let has_reason = with_reason.blocks || with_reason.tells_the_model;
    if !has_reason || target.conventions.exit_2_reason == Exit2Reason::Elsewhere || target.has(patterns::decision_key())
    {
        return None;
    }
    let redirected = pattern!(r"exec\s+1?>&2|(?:[})]|done|fi|esac)\s*1?>&2|stdout\s*=\s*sys\.stderr|redirect_stdout");
    if target.has(redirected) || !target.launches.is_empty() && target.scripts[0].code.contains(">&2") {
        return None;
    }
    let (script, span) =
        target.sites(patterns::exit_2()).find_map(|(script, exit)| Some((script, only_on_stdout(script, exit)?)))?;
    if is_swallowed(target, script) {
        return None;
    }
    let effect = if !with_reason.blocks {
        "so the model is not told this".to_owned()
    } else if target.effect(&Ending::printing(2, "text")).blocks {
        "so nobody learns why the hook blocked".to_owned()
    } else {
        format!("and without one {} does not block at all", target.agent.title)
    };
    let message = format!("exit 2 takes its reason from stderr, {effect}");
    let help = match script.language {
        Language::Python => "print it with `file=sys.stderr`",
        Language::JavaScript => "print it with `console.error`",
        _ => "add `>&2`",
    };
    Some(Finding::new(&codes::REASON_ON_STDOUT, script.place(span), message, help))
}

/// The first thing printed on the way to an exit, if nothing there goes to stderr.
fn only_on_stdout(script: &Script, exit: Range<usize>) -> Option<Range<usize>> {
    let lead_up = script.block_start(exit.start)..exit.start;
    if pattern!(r">&2|stderr|console\.(?:error|warn)").is_match(&script.code[lead_up.clone()]) {
        return None;
    }
    let has_words = |print: &&Print| !script.code[print.span.clone()].ends_with("\"\"");
    script
        .prints
        .iter()
        .filter(|print| lead_up.contains(&print.span.start))
        .find(has_words)
        .map(|print| print.span.clone())
}

fn stop_loop(target: &Target) -> Option<Finding> {
    if !target.spec.is_stop() {
        return None;
    }
    if target.effect(&Ending::error(1)).blocks {
        let message = format!("whenever this hook fails, {} starts the agent again, without end", target.agent.title);
        return Some(Finding::new(&codes::STOP_LOOP, target.place("onFailure"), message, "remove `onFailure` here"));
    }
    // A hook that keeps count has its own way out.
    let has_way_out = pattern!(
        r"(?i)stop_?hook_?active|max_?(?:iter|retr|attempt|block)|attempts|marker|sentinel|\btouch\s|\brm -f|unlink"
    );
    if !target.agent.habits.marks_repeated_stops || target.is_partly_read() || target.has(has_way_out) {
        return None;
    }
    let exits = target.sites(patterns::exit_2());
    let exits = exits.filter(|(script, _)| target.effect(&Ending::error(2)).blocks && !is_swallowed(target, script));
    let mut blocks = exits.chain(target.sites(patterns::decision_block()));
    let (script, span) = blocks.find(|(script, span)| !is_usage(script, span.start))?;
    let capped = format!("up to {STOP_BLOCKS} times in a row");
    let end = if target.agent.habits.caps_stops { &capped } else { "without end" };
    let message = format!(
        "this hook never reads `stop_hook_active`, so while its complaint stands it sends the agent back {end}"
    );
    let help = "exit 0 when the event's `stop_hook_active` is true";
    // An author who writes that down means it, and the agent's cap ends the loop.
    let intent = pattern!(r"(?i)\buntil [^\n]*\bpass|\bcannot stop\b|\bforced to continue\b");
    let is_meant = target.agent.habits.caps_stops && intent.is_match(&script.document.text);
    let finding = Finding::new(&codes::STOP_LOOP, script.place(span), message, help);
    Some(finding.at_most(if is_meant { Severity::Note } else { Severity::Warning }))
}
