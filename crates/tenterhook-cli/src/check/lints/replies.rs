//! Replies that the agent does not read as their author meant.

use std::ops::Range;

use tenterhook::internal::event::table::BlockBy;

use super::signs::{self, IS};
use crate::check::codes::{self, Severity};
use crate::check::entry::{Entry, MOST_SITES};
use crate::check::finding::Finding;
use crate::check::flow::Reach;
use crate::check::script::{Script, closer};
use crate::hosts::Host;

const PROPER: &str = r#"print {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "..."}}"#;

pub fn check(entry: &Entry, findings: &mut Vec<Finding>) {
    if !entry.spec.block.decides() || entry.hook.in_background() || entry.is_shared {
        return;
    }
    findings.extend(blanket_allow(entry));
    let mut denials = entry.sites(signs::denial()).filter(|(script, span)| !exits_2_after(entry, script, span.end));
    let lost = denials.find_map(|(script, span)| {
        let misplaced = || misshapen(entry, script, &span).or_else(|| drowned(entry, script, &span));
        foreign(entry, script, &span).or_else(misplaced)
    });
    // Strict mode blocks on a lost denial all the same.
    let severity = if entry.hook.strict && entry.spec.gate { Severity::Warning } else { Severity::Error };
    findings.extend(lost.map(|finding| finding.at_most(severity)));
    findings.extend(unsupported(entry));
}

/// Exit 2 blocks whatever was printed. Where the reply is only built, the exit may stand anywhere.
fn exits_2_after(entry: &Entry, script: &Script, at: usize) -> bool {
    let next_exit = pattern!(r"\bexit[ (]+(\w+)").captures(&script.code[at..]);
    let is_plainly_0 =
        next_exit.is_some_and(|found| &found[1] == "0") && script.prints.iter().any(|it| it.span.contains(&at));
    entry.spec.block_by != BlockBy::Behavior && entry.has(signs::possible_exit_2()) && !is_plainly_0
}

/// A denial in words that only another agent reads, in a script that does not speak this one's too.
fn foreign(entry: &Entry, script: &Script, span: &Range<usize>) -> Option<Finding> {
    let is = |pattern: &regex::Regex| pattern.is_match(&script.code[span.clone()]);
    let (permission, block, deny) = (signs::permission_denial(), signs::decision_block(), signs::decision_deny());
    let says_block = entry.has(pattern!(r#"["']block\\*["']"#));
    let (is_lost, help) = match entry.host {
        _ if entry.spec.block_by == BlockBy::Behavior => (
            entry.host != Host::Copilot && !entry.mentions("behavior"),
            r#"print {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}"#,
        ),
        Host::OpenHands => (!entry.has(deny), r#"print {"decision": "deny", "reason": "..."}"#),
        Host::Gemini => (!entry.has(deny) && !entry.has(block), r#"print {"decision": "deny", "reason": "..."}"#),
        Host::Copilot if entry.spec.gate => (
            !entry.mentions("permissionDecision")
                || entry.written.is_camel_case
                    && entry.sites(permission).all(|(it, at)| is_nested(it, &at))
                    && is(permission),
            r#"print {"permissionDecision": "deny", "permissionDecisionReason": "..."}"#,
        ),
        _ if entry.spec.gate => (is(deny) && !says_block && !entry.mentions("permissionDecision"), PROPER),
        _ => ((is(deny) || is(permission)) && !says_block, r#"print {"decision": "block", "reason": "..."}"#),
    };
    let message = format!(
        "{} does not read this form of denial on {}, so it blocks nothing",
        entry.host.profile().title,
        entry.event_key()
    );
    let code = if entry.host == Host::ClaudeCode { &codes::LOST_DENIAL } else { &codes::FOREIGN_REPLY };
    (is_lost && !entry.is_partly_read()).then(|| Finding::new(code, script.place(span.clone()), message, help))
}

/// The `hookSpecificOutput` object around a key.
fn wrapper<'a>(script: &'a Script, key: &Range<usize>) -> Option<&'a str> {
    let opening = pattern!(r#"hookSpecificOutput\\*["']?\s*:\s*\{"#).find_iter(&script.code[..key.start]).last()?;
    let end = closer(&script.code, opening.end(), b'{', b'}').filter(|end| *end > key.start)?;
    Some(&script.code[opening.end()..end])
}

fn is_nested(script: &Script, key: &Range<usize>) -> bool {
    wrapper(script, key).is_some()
}

fn misshapen(entry: &Entry, script: &Script, span: &Range<usize>) -> Option<Finding> {
    if !matches!(entry.host, Host::ClaudeCode | Host::Codex) || entry.hook.event != "PreToolUse" {
        return None;
    }
    signs::permission_denial().find(&script.code[span.clone()])?;
    let cause = match wrapper(script, span) {
        Some(object) => match pattern!("hookEventName", IS, r"([A-Za-z]+)").captures(object) {
            Some(name) if name[1] != entry.hook.event => {
                format!("`hookEventName` is `{}` and not `PreToolUse`", &name[1])
            }
            None if !pattern!(r"hookEventName|\.\.\.\w|\*\*\w").is_match(object)
                && !entry.has(pattern!(r#"hookEventName["']?\]?\s*="#)) =>
            {
                "`hookSpecificOutput` has no `hookEventName`".to_owned()
            }
            _ => return None,
        },
        None if entry.mentions("hookSpecificOutput")
            || entry.has(signs::decision_block())
            || entry.is_partly_read() =>
        {
            return None;
        }
        None => "`permissionDecision` is not inside `hookSpecificOutput`".to_owned(),
    };
    let message = format!("{cause}, so the denial is lost");
    Some(Finding::new(&codes::LOST_DENIAL, script.place(span.clone()), message, PROPER))
}

/// A denial that goes to stderr, or that follows other text on stdout.
fn drowned(entry: &Entry, script: &Script, span: &Range<usize>) -> Option<Finding> {
    let own = script
        .prints
        .iter()
        .rfind(|print| print.span.start <= span.start && script.line_start(span.start) < print.span.end);
    if own.is_some_and(|print| print.to_stderr && print.span.contains(&span.start)) {
        let message = "the denial goes to stderr, where it is not read, so it is lost";
        return (entry.host != Host::Gemini)
            .then(|| Finding::new(&codes::LOST_DENIAL, script.place(span.clone()), message, "print it on stdout"));
    }
    let start = own.map_or(script.line_start(span.start), |print| print.span.start);
    let is_text = pattern!(r#"^(?:(?:echo|printf)\s+(?:-\w\s+)?["']?|[\w.]+\(\s*f?["'`])[^\s{}\[\]"'`$%\\<-]"#);
    let greeting =
        script.prints.iter().filter(|print| !print.to_stderr && print.span.end <= start).take(MOST_SITES).find(
            |print| {
                let between = &script.bare[print.span.end..start];
                let is_just_before = between.trim_matches([' ', '\t', '\n', ';', '&']).is_empty();
                let always_runs = || {
                    script.reach(print.span.start) == Reach::Always
                        && !pattern!(r"^\s*(?:;|&&)?\s*(?:sys\.|process\.)?(?:exit|return)").is_match(between)
                };
                is_text.is_match(&script.code[print.span.clone()]) && (is_just_before || always_runs())
            },
        )?;
    let message = "this text comes before the denial on stdout, so the reply is not JSON and the denial is lost";
    Some(Finding::new(
        &codes::LOST_DENIAL,
        script.place(greeting.span.clone()),
        message,
        "print it on stderr, and keep stdout for the reply",
    ))
}

/// Parts of Claude Code's reply that the agent of this file has no use for.
fn unsupported(entry: &Entry) -> Option<Finding> {
    let (asks, rewrites) = (pattern!("permissionDecision", IS, r"ask\b"), pattern!(r"\bupdatedInput\b"));
    let (pattern, what, help) = match entry.host {
        _ if !entry.spec.gate || entry.has(pattern!(r"(?i)codex|gemini|openhands")) => return None,
        Host::Codex | Host::OpenHands | Host::Gemini if entry.has(asks) => {
            (asks, "does not ask on this reply, so the call runs", "deny instead")
        }
        Host::OpenHands | Host::Gemini => {
            (rewrites, "ignores `updatedInput`, so the call runs as it was", "deny, and say what to run instead")
        }
        _ => return None,
    };
    let (script, span) = entry.sites(pattern).next()?;
    Some(Finding::new(
        &codes::FOREIGN_REPLY,
        script.place(span),
        format!("{} {what}", entry.host.profile().title),
        help,
    ))
}

/// An `allow` that is reached when no condition held, in a hook that is there to refuse or that has no conditions.
fn blanket_allow(entry: &Entry) -> Option<Finding> {
    if entry.hook.event != "PreToolUse"
        || !matches!(entry.host, Host::ClaudeCode | Host::Copilot)
        || entry.hook.condition.is_some()
    {
        return None;
    }
    let refuses = entry.has(signs::denial()) || entry.has(signs::exit_2());
    let covers_the_shell = entry.hook.matcher.matches("Bash") == Some(true);
    if entry.mentions("updatedInput")
        || !refuses && (!covers_the_shell || entry.has(pattern!(r"\b(?:if|case|exit|return)\b|\|\|")))
    {
        return None;
    }
    let allows = pattern!(r"(?:permissionDecision", IS, r"allow|\bdecision", IS, r"approve)\b");
    let (script, span) = entry.sites(allows).find(|(script, span)| {
        let is_read =
            entry.host == Host::Copilot || is_nested(script, span) || script.code[span.clone()].ends_with("approve");
        let is_for_context = wrapper(script, span).is_some_and(|object| object.contains("additionalContext"));
        is_read && !is_for_context && script.reach(span.start) != Reach::Sometimes
    })?;
    let message = "this approves the call, so whatever the hook does not refuse skips the permission prompt";
    Some(Finding::new(&codes::BLANKET_ALLOW, script.place(span), message, "for no objection, print nothing and exit 0"))
}
