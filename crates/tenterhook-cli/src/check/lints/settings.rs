//! Faults in a handler's own fields.

use std::collections::HashMap;
use std::path::Path;

use serde_json::json;
use tenterhook::{Event, OnFailure};
use tenterhook_core::config::hook::Handler;
use tenterhook_core::config::identity::{Identity, disarms};
use tenterhook_core::policy::rule::Rule;
use tenterhook_core::policy::shell::is_among;
use tenterhook_core::select::Subject;

use super::{matchers, patterns};
use crate::agents::profile::TimeUnit;
use crate::check::codes::{self, Severity};
use crate::check::consequence::{Ending, Often};
use crate::check::finding::{Finding, Place};
use crate::check::target::Target;

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    findings.extend(timeout(target));
    findings.extend(background(target));
    if let Handler::Rule(handler) = &target.hook.handler {
        let root = target.hook.source.document.parse().unwrap_or_default();
        let patterns = |key: &str| {
            let list = root.pointer(&format!("{}/{key}", target.hook.pointer)).and_then(|it| it.as_array());
            list.into_iter().flatten().filter_map(|it| it.as_str()).enumerate()
        };
        let commands = patterns("commands");
        findings.extend(commands.filter_map(|(index, written)| narrow_rule(target, &handler.rule, written, index)));
        findings.extend(patterns("paths").filter_map(|(index, written)| rooted_path(target, written, index)));
    }
}

fn timeout(target: &Target) -> Option<Finding> {
    // An `async` hook has no timeout.
    if target.command().is_some_and(|command| command.r#async) {
        return None;
    }
    let timeout = target.hook.timeout?;
    let (message, meant) = if target.agent.timeout_unit == TimeUnit::Milliseconds {
        let written = Some(timeout.as_millis()).filter(|it| *it <= 600 && *it != 500)?;
        (
            format!(
                "{} counts milliseconds, so it waits only {written} ms; after that, {}",
                target.agent.title,
                target.consequence(&Ending::TimedOut, Often::Sometimes)
            ),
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
    let key = if target.place("timeoutSec").span == target.place("").span { "timeout" } else { "timeoutSec" };
    Some(Finding::new(&codes::TIMEOUT_UNIT, target.place(key), message, format!("for {meant}")))
}

fn background(target: &Target) -> Option<Finding> {
    if !target.spec.gate || !target.hook.in_background() {
        return None;
    }
    let command = target.command()?;
    let refuses = target.has(patterns::exit_2()) || target.has(patterns::denial());
    let is_guard = target.hook.on_failure == Some(OnFailure::Block) || refuses && !target.is_shared;
    let key = if command.r#async { "async" } else { "asyncRewake" };
    let message = "the call does not wait for a background hook, so this one cannot block it";
    let finding =
        Finding::new(&codes::ASYNC_GUARD, target.place(key), message, format!("if it is a guard, remove `{key}`"));
    // With `asyncRewake`, exit 2 is how a hook reports later.
    Some(finding.at_most(if is_guard && command.r#async { Severity::Error } else { Severity::Note }))
}

/// A flag of several letters is matched as written, which for a cluster is never what is meant.
fn narrow_rule(target: &Target, rule: &Rule, written: &str, index: usize) -> Option<Finding> {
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
    if Subject::new(&event, target.environment).try_rule(target.hook, rule).is_some() {
        return None;
    }
    let message = format!("`-{letters}` matches only as written, so `{missed}` gets past this pattern");
    let place = target.place(&format!("commands/{index}"));
    Some(Finding::new(&codes::NARROW_RULE, place, message, format!("write `{}`", with(apart(&spellings)))))
}

/// As in gitignore, one slash starts in the project.
fn rooted_path(target: &Target, written: &str, index: usize) -> Option<Finding> {
    let project = target.environment.project();
    let first = written.strip_prefix('/')?.split('/').next()?;
    let is_of_the_root = is_among(first, "etc home Users root usr opt") || Path::new(written).starts_with(project);
    (is_of_the_root && !project.join(first).exists()).then(|| {
        let message = format!("one slash starts in the project, which has no `{first}`, so this matches nothing");
        let help = format!("write `/{written}` to start at the root");
        Finding::new(&codes::NARROW_RULE, target.place(&format!("paths/{index}")), message, help)
    })
}

/// Of equal hooks only the last runs, with its own `onFailure`.
pub fn duplicates(targets: &[Target]) -> Vec<Finding> {
    let mut copies: HashMap<(&str, Identity), Vec<&Target>> = HashMap::new();
    for target in targets {
        if let Some(identity) = Identity::of(target.hook) {
            copies.entry((&target.hook.event, identity)).or_default().push(target);
        }
    }
    let disarmed = |copies: &[&Target]| {
        let (later, earlier) = copies.split_last()?;
        let mut overlapping = earlier.iter().filter(|it| matchers::overlap(it, later));
        let (earlier, loss) = overlapping.find_map(|it| Some((it, disarms(later.hook, it.hook)?)))?;
        let Place { document, span } = earlier.place("onFailure");
        let line = document.position(span.start).0;
        let message = format!("this copy replaces the hook at {}:{line}, {loss}", document.label);
        let help = "remove this copy, or give it the same `onFailure` and `async`";
        Some(Finding::new(&codes::DISARMED_DUPLICATE, later.place("command"), message, help))
    };
    copies.values().flat_map(|copies| (2..=copies.len()).filter_map(|count| disarmed(&copies[..count]))).collect()
}
