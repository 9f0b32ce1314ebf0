//! Exit codes that do not do what the author meant.

use std::ops::Range;

use tenterhook::internal::event::table::{Block, BlockBy};

use super::signs;
use crate::check::codes;
use crate::check::entry::Entry;
use crate::check::finding::Finding;
use crate::check::script::{Language, Print, Script};
use crate::hosts::Host;

pub fn check(entry: &Entry, findings: &mut Vec<Finding>) {
    if !entry.hook.in_background() && !entry.is_shared {
        findings.extend(exit_1(entry));
        findings.extend(reason_on_stdout(entry));
        findings.extend(stop_loop(entry));
    }
}

/// Only a hook with no other way to refuse is suspect, and only at an exit that is not its own error handling.
fn exit_1(entry: &Entry) -> Option<Finding> {
    let stops = entry.spec.gate || entry.spec.block == Block::DropsPrompt;
    if !stops || entry.blocks_on_failure() || entry.has(signs::possible_exit_2()) || entry.has(signs::decision_key()) {
        return None;
    }
    let refusal = pattern!(r"(?i)\b(?:block|den[iy]|refus|reject|forbid|prohibit|not allowed|dangerous|protected)");
    let mishap = pattern!(
        r"(?i)\b(?:except|catch|usage|command -v|which|cd|trap|not (?:found|installed|set)|missing|required|",
        r"invalid|pars(?:e|ing)|failed to|could not|unable to|unknown|warn\w*)\b|\[ (?:! -|-z)",
    );
    let returned = entry.sites(pattern!(r"\breturn 1\b")).filter(|(script, _)| {
        script.language == Language::Python && script.has(pattern!(r"(?:exit|SystemExit)\(main\("))
    });
    let (script, span) = entry.sites(signs::exit_1()).chain(returned).find(|(script, span)| {
        let lead_up = &script.code[script.block_start(span.start)..span.start];
        let is_handler = pattern!(r"^\W*(?:except|catch)\b").is_match(lead_up);
        !is_handler && (refusal.is_match(lead_up) || entry.spec.gate && !mishap.is_match(lead_up))
    })?;
    let (what, help) = match entry.spec.block_by {
        BlockBy::Behavior => ("call", r#"print a reply whose `decision` is `{"behavior": "deny"}`"#),
        _ => (if entry.spec.gate { "call" } else { "prompt" }, "exit 2 to block, with the reason on stderr"),
    };
    let message = format!("exit 1 does not block, so the {what} that this guard refuses goes ahead");
    Some(Finding::new(&codes::EXIT_1_GUARD, script.place(span), message, help))
}

fn reason_on_stdout(entry: &Entry) -> Option<Finding> {
    let has_reason = entry.spec.block.decides() || entry.spec.block == Block::Feedback;
    // Gemini CLI reads stdout first, and Copilot CLI passes on neither.
    if !has_reason || matches!(entry.host, Host::Gemini | Host::Copilot) || entry.has(signs::decision_key()) {
        return None;
    }
    let redirected = pattern!(r"exec\s+1?>&2|(?:[})]|done|fi|esac)\s*1?>&2|stdout\s*=\s*sys\.stderr|redirect_stdout");
    if entry.has(redirected) || !entry.launches.is_empty() && entry.scripts[0].code.contains(">&2") {
        return None;
    }
    let (script, span) =
        entry.sites(signs::exit_2()).find_map(|(script, exit)| Some((script, only_on_stdout(script, exit)?)))?;
    let message = match entry.host {
        Host::Codex => "exit 2 takes its reason from stderr, and without one Codex does not block at all",
        _ => "exit 2 takes its reason from stderr, so nobody learns why the hook blocked",
    };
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

fn stop_loop(entry: &Entry) -> Option<Finding> {
    if !matches!(&*entry.hook.event, "Stop" | "SubagentStop") {
        return None;
    }
    if entry.host == Host::Codex && entry.blocks_on_failure() {
        let message = "whenever this hook fails, Codex starts the agent again, without end";
        return Some(Finding::new(&codes::STOP_LOOP, entry.place("onFailure"), message, "remove `onFailure` here"));
    }
    // OpenHands sends no such field, and a hook that keeps count has its own way out.
    let has_way_out = pattern!(
        r"(?i)stop_?hook_?active|max_?(?:iter|retr|attempt|block)|attempts|marker|sentinel|\btouch\s|\brm -f|unlink"
    );
    if entry.host == Host::OpenHands || entry.is_partly_read() || entry.has(has_way_out) {
        return None;
    }
    let is_usage = |script: &Script, at| pattern!(r"(?i)\busage\b").is_match(&script.code[script.block_start(at)..at]);
    let mut blocks = entry.sites(signs::exit_2()).chain(entry.sites(signs::decision_block()));
    let (script, span) = blocks.find(|(script, span)| !is_usage(script, span.start))?;
    let end = if entry.host.profile().caps_stops { "up to 8 times in a row" } else { "without end" };
    let message = format!(
        "this hook never reads `stop_hook_active`, so while its complaint stands it sends the agent back {end}"
    );
    Some(Finding::new(
        &codes::STOP_LOOP,
        script.place(span),
        message,
        "exit 0 when the event's `stop_hook_active` is true",
    ))
}
