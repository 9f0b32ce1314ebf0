//! Faults in a handler's own fields.

use std::collections::HashMap;

use serde_json::json;
use tenterhook::internal::config::hook::Handler;
use tenterhook::internal::rule::Rule;
use tenterhook::internal::select::{Subject, disarms, identity};
use tenterhook::{Event, OnFailure};

use super::{matchers, signs};
use crate::check::codes::{self, Severity};
use crate::check::entry::Entry;
use crate::check::finding::Finding;
use crate::hosts::Host;

pub fn check(entry: &Entry, findings: &mut Vec<Finding>) {
    findings.extend(timeout(entry));
    findings.extend(background(entry));
    if let Handler::Rule(handler) = &entry.hook.handler {
        let root = entry.hook.source.document.parse().unwrap_or_default();
        let patterns = root.pointer(&format!("{}/commands", entry.hook.pointer)).and_then(|it| it.as_array());
        let patterns = patterns.into_iter().flatten().filter_map(|it| it.as_str()).enumerate();
        findings.extend(patterns.filter_map(|(index, written)| narrow_rule(entry, &handler.rule, written, index)));
    }
}

fn timeout(entry: &Entry) -> Option<Finding> {
    // An `async` hook has no timeout.
    let timeout = entry.hook.timeout.filter(|_| entry.command().is_none_or(|command| !command.r#async))?;
    let (message, meant) = if entry.host == Host::Gemini {
        let written = Some(timeout.as_millis()).filter(|it| *it <= 600 && *it != 500)?;
        (
            format!("Gemini CLI counts milliseconds, so after {written} ms {}", entry.on_failing()),
            format!("{written} seconds, write {written}000"),
        )
    } else {
        // Those who mean seconds write whole minutes, such as 1800; those who do not, round thousands.
        let written = Some(timeout.as_secs()).filter(|it| *it >= 1000 && it % 500 == 0)?;
        let seconds = written as f64 / 1000.0;
        (
            format!("`timeout` is in seconds, so a hook that hangs is waited for {} minutes", written / 60),
            format!("{seconds} seconds, write {seconds}"),
        )
    };
    // The place of a key that is absent is that of its handler.
    let key = if entry.place("timeoutSec").1 == entry.place("").1 { "timeout" } else { "timeoutSec" };
    Some(Finding::new(&codes::TIMEOUT_UNIT, entry.place(key), message, format!("for {meant}")))
}

fn background(entry: &Entry) -> Option<Finding> {
    let command = entry.command().filter(|_| entry.spec.gate && entry.hook.in_background())?;
    let refuses = entry.has(signs::exit_2()) || entry.has(signs::denial());
    let is_guard = entry.hook.on_failure == Some(OnFailure::Block) || refuses && !entry.is_shared;
    let key = if command.r#async { "async" } else { "asyncRewake" };
    let message = "the call does not wait for a background hook, so this one cannot block it";
    let finding =
        Finding::new(&codes::ASYNC_GUARD, entry.place(key), message, format!("if it is a guard, remove `{key}`"));
    // With `asyncRewake`, exit 2 is how a hook reports later.
    Some(finding.at_most(if is_guard && command.r#async { Severity::Error } else { Severity::Note }))
}

/// A flag of several letters is matched as written, which for a cluster is never what is meant.
fn narrow_rule(entry: &Entry, rule: &Rule, written: &str, index: usize) -> Option<Finding> {
    let cluster = pattern!(r"^(?:\S*/)?(?:(rm) .*?-([rRfdiv]{2,})|(git clean) .*?-([fdxX]{2,}))(?:\s|$)");
    let found = cluster.captures(written)?;
    let (_, [program, letters]) = found.extract();
    let spellings = |letter: char| match (program, letter) {
        ("rm", 'r' | 'R') => "-r|-R|--recursive".to_owned(),
        (_, 'f') => "-f|--force".to_owned(),
        _ => format!("-{letter}"),
    };
    let apart = |spell: &dyn Fn(char) -> String| letters.chars().map(spell).collect::<Vec<_>>().join(" ");
    let with = |flags: String| written.replacen(&format!("-{letters}"), &flags, 1);
    let missed = with(apart(&|letter| format!("-{letter}")));
    let event = Event::pre_tool_use("Bash", json!({"command": missed}));
    if Subject::new(&event, entry.environment).with_call(entry.hook, |call| rule.try_on(call)).is_some() {
        return None;
    }
    let message = format!("`-{letters}` matches only as written, so `{missed}` gets past this pattern");
    let place = entry.place(&format!("commands/{index}"));
    Some(Finding::new(&codes::NARROW_RULE, place, message, format!("write `{}`", with(apart(&spellings)))))
}

/// Of equal hooks only the last runs, with its own `onFailure`.
pub fn duplicates(entries: &[Entry]) -> Vec<Finding> {
    let mut copies: HashMap<(&str, String), Vec<&Entry>> = HashMap::new();
    for entry in entries {
        identity(entry.hook).into_iter().for_each(|it| copies.entry((&entry.hook.event, it)).or_default().push(entry));
    }
    let disarmed = |copies: &[&Entry]| {
        let (later, earlier) = copies.split_last()?;
        let earlier = earlier.iter().find(|it| disarms(later.hook, it.hook) && matchers::overlap(it, later))?;
        let (document, span) = earlier.place("onFailure");
        let message = format!(
            "this copy replaces the hook at {}:{}, whose `onFailure: \"block\"` is lost, so its failures no longer block",
            document.label,
            document.position(span.start).0
        );
        let help = r#"remove this copy, or give it `"onFailure": "block"` too"#;
        Some(Finding::new(&codes::DISARMED_DUPLICATE, later.place("command"), message, help))
    };
    copies.values().flat_map(|copies| (2..=copies.len()).filter_map(|count| disarmed(&copies[..count]))).collect()
}
