//! Whether an entry that differs from what `install` would write, as an earlier release's does, still does its job.

use std::collections::BTreeMap;

use serde_json::Value;
use tenterhook_core::config::entry_ending::Shells;

use super::Place;
use super::line::Line;
use crate::agents::Agent;
use crate::agents::profile::entry::Level;
use crate::agents::profile::settings::{self, Found};

/// The keys of a handler that only label it.
pub const LABELS: &[&str] = &["name", "description", "statusMessage"];

const WRONG_ENDING: &str = "does not end as it must for when tenterhook is missing";

/// The events at which the entry in `installed` lacks part of the job that the one in `renewed` does, each with what it
/// lacks. Both are whole files.
pub fn of(place: &Place, installed: &Value, renewed: &Value) -> Vec<(String, &'static str)> {
    let found = settings::entries(installed);
    let lack = |wanted: &Found| {
        let for_the_event = found.iter().filter(|found| found.event == wanted.event);
        // One sound handler is enough.
        let faults: Option<Vec<&str>> = for_the_event.map(|found| fault(place, found, wanted)).collect();
        Some((wanted.event.to_owned(), faults?.first().copied().unwrap_or("has none")))
    };
    settings::entries(renewed).iter().filter_map(lack).collect()
}

fn fault(place: &Place, found: &Found, wanted: &Found) -> Option<&'static str> {
    let agent = place.agent;
    if !covers(found.matcher, wanted.matcher) {
        return Some("has another matcher");
    }
    // An earlier release wrote no line for Windows. One that is there must be sound, since it hides the other.
    for key in agent.entry.command_keys().filter(|key| found.handler.get(key).is_some()) {
        if let Some(fault) = fault_of_line(place, found, key, wanted) {
            return Some(fault);
        }
    }
    let has_last_resort = |it: &Found| it.handler["lastResort"].as_str().is_some_and(|reason| !reason.is_empty());
    if has_last_resort(found) != has_last_resort(wanted) {
        return Some(WRONG_ENDING);
    }
    let other_names = place.managed().map(|managed| managed.other_names).unwrap_or_default();
    let judged_apart: Vec<&str> =
        other_names.iter().map(|(_, other)| *other).chain(agent.entry.on_windows.key).collect();
    if other_keys(found.handler, &judged_apart) != other_keys(wanted.handler, &judged_apart)
        || other_names.iter().any(|(usual, other)| found.handler[usual] != found.handler[other])
    {
        return Some("has other settings");
    }
    None
}

/// `key` is the one that holds the line.
fn fault_of_line(place: &Place, found: &Found, key: &str, wanted: &Found) -> Option<&'static str> {
    let (agent, line, wanted_line) = (place.agent, Line::at(found.handler, key), Line::of(wanted.handler));
    if line.program != wanted_line.program {
        return Some("starts another program than the other events");
    }
    if line.needed_words() != wanted_line.needed_words() || place.level != Level::User && !line.named_dirs().is_empty()
    {
        return Some("has other flags");
    }
    let event = agent.canonical_name(wanted.event);
    let is_as_safe =
        line.ending == wanted_line.ending || wanted_line.refuses(agent, event) && line.refuses(agent, event);
    if !is_as_safe {
        return Some(WRONG_ENDING);
    }
    let readers = if key == "command" { wanted_line.shells } else { Shells::PowerShell };
    if !line.ending.is_empty() && !will_do(line.shells, readers) {
        return Some("is written for another shell");
    }
    if !answers_in_time(agent, found.handler, &line) && found.handler != wanted.handler {
        return Some("has a timeout that ends before tenterhook's own");
    }
    None
}

/// Whether an ending that is spelt for some shells will do where `install` would spell it for `readers`.
fn will_do(spelt_for: Shells, readers: Shells) -> bool {
    match readers {
        Shells::Sh => spelt_for != Shells::PowerShell,
        Shells::PowerShell => matches!(spelt_for, Shells::PowerShell | Shells::ShAndPowerShell),
        // An earlier release wrote for sh alone. On Windows, `doctor` tries such a line in the agent's shell.
        Shells::ShAndPowerShell | Shells::ShAndCmd => spelt_for == readers || spelt_for == Shells::Sh,
    }
}

/// Several agents let a call run when they have stopped waiting.
fn answers_in_time(agent: &Agent, handler: &Value, line: &Line) -> bool {
    let per_second = agent.timeout_unit.per_second() as f64;
    let waits = handler["timeout"].as_f64().map_or(agent.default_timeout as f64, |it| it / per_second);
    let takes = line.value_of("--timeout").map_or(Ok(agent.default_timeout), str::parse);
    takes.is_ok_and(|seconds| seconds > 0 && seconds as f64 <= waits)
}

/// The matcher of an event about files lists those of the user's hooks too, so it may name more than is wanted here.
fn covers(found: &Value, wanted: &Value) -> bool {
    let lists = |found: &str, wanted: &str| wanted.split('|').all(|name| found.split('|').any(|it| it == name));
    found == wanted || found == "*" || found.as_str().zip(wanted.as_str()).is_some_and(|(one, other)| lists(one, other))
}

fn other_keys<'a>(handler: &'a Value, judged_apart: &[&str]) -> BTreeMap<&'a String, &'a Value> {
    let is_judged_apart = |key: &str| {
        LABELS.contains(&key)
            || matches!(key, "command" | "words" | "timeout" | "lastResort")
            || judged_apart.contains(&key)
    };
    handler.as_object().into_iter().flatten().filter(|(key, _)| !is_judged_apart(key)).collect()
}
