//! Replies that the agent does not read as their author meant.

use std::ops::Range;

use serde_json::{Value, json};
use tenterhook_core::event::table::BlockBy;

use super::patterns::{self, IS};
use super::printed;
use crate::agents;
use crate::agents::profile::own_hooks::DenialForm;
use crate::check::codes::{self, Code, Severity};
use crate::check::consequence::Ending;
use crate::check::finding::{Finding, Place};
use crate::check::flow::Reach;
use crate::check::script::{Script, closer};
use crate::check::target::{MOST_SITES, Target};

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    if target.hook.in_background() || target.is_shared {
        return;
    }
    let mut found = Vec::new();
    if target.spec.block.decides() {
        let mut denials =
            target.sites(patterns::denial()).filter(|(script, span)| !exits_2_after(target, script, span.end));
        found.extend(denials.find_map(|(script, span)| {
            let misplaced = || misshapen(target, script, &span).or_else(|| drowned(target, script, &span));
            foreign_reply(target, script, &span).or_else(misplaced)
        }));
        found.extend(unsupported(target));
    }
    if found.is_empty() {
        found.extend(printed::check(target));
    }
    findings.extend(found);
}

/// The reply that blocks this event under this agent.
pub fn proper_denial(target: &Target) -> &'static str {
    match target.conventions.denial {
        DenialForm::Flat if target.spec.block_by == BlockBy::Behavior => r#"{"behavior": "deny", "message": "..."}"#,
        _ if target.spec.block_by == BlockBy::Behavior => {
            r#"{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}"#
        }
        DenialForm::Deny | DenialForm::DenyOrBlock => r#"{"decision": "deny", "reason": "..."}"#,
        DenialForm::Flat if target.spec.gate => r#"{"permissionDecision": "deny", "permissionDecisionReason": "..."}"#,
        _ if target.spec.gate => {
            r#"{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "..."}}"#
        }
        _ => r#"{"decision": "block", "reason": "..."}"#,
    }
}

/// A denial that the agent does not read. `ending` is a sample of the same flaw: strict mode or `onFailure` may still
/// make a block of it.
fn lost(target: &Target, code: &'static Code, place: Place, cause: &str, ending: &Ending, help: &str) -> Finding {
    if target.effect(ending).blocks {
        let message = format!("{cause}, so it blocks only because this hook is set to fail closed");
        Finding::new(code, place, message, help).at_most(Severity::Warning)
    } else {
        Finding::new(code, place, format!("{cause}, so it blocks nothing"), help)
    }
}

/// A reply with nothing but the denial at `span`.
fn sample(script: &Script, span: &Range<usize>) -> Value {
    let words: Vec<&str> =
        script.code[span.clone()].split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty()).collect();
    let denial = json!({words[0]: words[words.len() - 1]});
    if is_nested(script, span) { json!({"hookSpecificOutput": denial}) } else { denial }
}

/// Exit 2 blocks whatever was printed. Where the reply is only built, the exit may stand anywhere.
fn exits_2_after(target: &Target, script: &Script, at: usize) -> bool {
    let next_exit = pattern!(r"\bexit[ (]+(\w+)").captures(&script.code[at..]);
    let is_plainly_0 =
        next_exit.is_some_and(|found| &found[1] == "0") && script.prints.iter().any(|it| it.span.contains(&at));
    target.spec.block_by != BlockBy::Behavior && target.has(patterns::possible_exit_2()) && !is_plainly_0
}

/// A denial in words that only another agent reads, in a script that does not speak this one's too.
fn foreign_reply(target: &Target, script: &Script, span: &Range<usize>) -> Option<Finding> {
    let is = |pattern: &regex::Regex| pattern.is_match(&script.code[span.clone()]);
    let (permission, block, deny) =
        (patterns::permission_denial(), patterns::decision_block(), patterns::decision_deny());
    let says_block = target.has(pattern!(r#"["']block\\*["']"#));
    let is_lost = match target.conventions.denial {
        _ if target.spec.block_by == BlockBy::Behavior => {
            target.conventions.denial != DenialForm::Flat && !target.mentions("behavior")
        }
        DenialForm::Deny => !target.has(deny),
        DenialForm::DenyOrBlock => !target.has(deny) && !target.has(block),
        DenialForm::Flat if target.spec.gate => {
            !target.mentions("permissionDecision")
                || target.written.is_camel_case
                    && target.sites(permission).all(|(it, at)| is_nested(it, &at))
                    && is(permission)
        }
        _ if target.spec.gate => is(deny) && !says_block && !target.mentions("permissionDecision"),
        _ => (is(deny) || is(permission)) && !says_block,
    };
    // Some agents block on the exit code that follows.
    let exits_1 =
        pattern!(r"\bexit[ (]+(\w+)").captures(&script.code[span.end..]).is_some_and(|found| &found[1] == "1");
    if !is_lost || target.is_partly_read() || exits_1 && target.effect(&Ending::error(1)).blocks {
        return None;
    }
    let cause = format!("{} does not read this form of denial on {}", target.agent.title, target.event_key());
    let code = if target.is_canonical() { &codes::LOST_DENIAL } else { &codes::FOREIGN_REPLY };
    let reply = sample(script, span);
    let help = format!("print {}", proper_denial(target));
    Some(lost(target, code, script.place(span.clone()), &cause, &Ending::printing(0, reply.to_string()), &help))
}

/// The `hookSpecificOutput` object around a key.
pub fn wrapper<'a>(script: &'a Script, key: &Range<usize>) -> Option<&'a str> {
    let opening = pattern!(r#"hookSpecificOutput\\*["']?\s*:\s*\{"#).find_iter(&script.code[..key.start]).last()?;
    let end = closer(&script.code, opening.end(), b'{', b'}').filter(|end| *end > key.start)?;
    Some(&script.code[opening.end()..end])
}

pub fn is_nested(script: &Script, key: &Range<usize>) -> bool {
    wrapper(script, key).is_some()
}

fn misshapen(target: &Target, script: &Script, span: &Range<usize>) -> Option<Finding> {
    if target.conventions.denial != DenialForm::Nested || target.hook.event != "PreToolUse" {
        return None;
    }
    let says_block = pattern!("permissionDecision", IS, "block").is_match(&script.code[span.clone()]);
    if !says_block && !patterns::permission_denial().is_match(&script.code[span.clone()]) {
        return None;
    }
    let cause = match wrapper(script, span) {
        _ if says_block => "`permissionDecision` takes `deny`, and not `block`".to_owned(),
        Some(object) => match pattern!("hookEventName", IS, r"([A-Za-z]+)").captures(object) {
            Some(name) if name[1] != target.hook.event => {
                format!("`hookEventName` is `{}` and not `PreToolUse`", &name[1])
            }
            None if !pattern!(r"hookEventName|\.\.\.\w|\*\*\w").is_match(object)
                && !target.has(pattern!(r#"hookEventName["']?\]?\s*="#)) =>
            {
                "`hookSpecificOutput` has no `hookEventName`".to_owned()
            }
            _ => return None,
        },
        None if target.mentions("hookSpecificOutput")
            || target.has(patterns::decision_block())
            || target.is_partly_read() =>
        {
            return None;
        }
        None => "`permissionDecision` is not inside `hookSpecificOutput`".to_owned(),
    };
    let reply = sample(script, span);
    let (ending, help) = (Ending::printing(0, reply.to_string()), format!("print {}", proper_denial(target)));
    Some(lost(target, &codes::LOST_DENIAL, script.place(span.clone()), &cause, &ending, &help))
}

/// A denial that goes to stderr, or that follows other text on stdout.
fn drowned(target: &Target, script: &Script, span: &Range<usize>) -> Option<Finding> {
    let own = script
        .prints
        .iter()
        .rfind(|print| print.span.start <= span.start && script.line_start(span.start) < print.span.end);
    if own.is_some_and(|print| print.to_stderr && print.span.contains(&span.start)) {
        let cause = "the denial goes to stderr, where it is not read";
        let ending = Ending::Exit { code: 0, stdout: String::new(), stderr: proper_denial(target).to_owned() };
        return (!target.conventions.reads_a_reply_on_stderr).then(|| {
            lost(target, &codes::LOST_DENIAL, script.place(span.clone()), cause, &ending, "print it on stdout")
        });
    }
    let start = own.map_or(script.line_start(span.start), |print| print.span.start);
    let is_text =
        pattern!(r#"^(?:(?:echo|printf)\s+(?:-\w\s+)?["']?|[\w.]+\(\s*f?["'`])(?:[^\s{}\[\]"'`$%\\<-]|\[[A-Za-z])"#);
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
    let cause = "this text comes before the denial on stdout, which is then not JSON";
    let ending = Ending::printing(0, format!("text\n{}", proper_denial(target)));
    let help = "print it on stderr, and keep stdout for the reply";
    Some(lost(target, &codes::LOST_DENIAL, script.place(greeting.span.clone()), cause, &ending, help))
}

/// Parts of Claude Code's reply that the agent of this file has no use for.
fn unsupported(target: &Target) -> Option<Finding> {
    let (asks, rewrites) = (pattern!("permissionDecision", IS, r"ask\b"), pattern!(r"\bupdatedInput\b"));
    // A script that names an agent which cannot ask is likely to have a branch for it.
    let is_named = |name: &str| target.scripts.iter().any(|script| script.code.to_lowercase().contains(name));
    if !target.spec.gate || agents::with_known_hooks().any(|agent| !agent.can.ask && is_named(agent.name)) {
        return None;
    }
    let (pattern, what, help) = if !target.agent.can.ask && target.has(asks) {
        let reply = json!({"hookSpecificOutput": {"hookEventName": target.spec.name, "permissionDecision": "ask"}});
        if target.effect(&Ending::printing(0, reply.to_string())).blocks {
            (asks, "does not ask on this reply, so the hook has failed and the call is blocked", "deny instead")
        } else {
            (asks, "does not ask on this reply, so the call runs", "deny instead")
        }
    } else if !target.conventions.takes_updated_input {
        (rewrites, "ignores `updatedInput`, so the call runs as it was", "deny, and say what to run instead")
    } else {
        return None;
    };
    let (script, span) = target.sites(pattern).next()?;
    Some(Finding::new(&codes::FOREIGN_REPLY, script.place(span), format!("{} {what}", target.agent.title), help))
}
