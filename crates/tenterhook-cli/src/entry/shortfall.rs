//! Whether an entry that differs from what `install` would write, as an earlier release's does, still does its job.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;
use tenterhook::Decision;

use super::{Place, last_resort};
use crate::agents::Agent;
use crate::agents::profile::answer::Reply;
use crate::agents::profile::entry::Level;
use crate::agents::profile::settings::{self, Found, program_of};

/// The keys of a handler that only label it.
pub const LABELS: &[&str] = &["name", "description", "statusMessage"];

/// The flags of `hook` that name a folder.
const DIR_FLAGS: [&str; 2] = ["--config-dir", "--state-dir"];

/// The flags of `hook` that an entry works without.
const OPTIONAL_FLAGS: &[&str] = &["--timeout", DIR_FLAGS[0], DIR_FLAGS[1], last_resort::FLAG];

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
    if program_of(found.handler) != program_of(wanted.handler) {
        return Some("starts another program than the other events");
    }
    let (line, wanted_line) = (Line::of(found.handler), Line::of(wanted.handler));
    if line.needed_words() != wanted_line.needed_words() || place.level != Level::User && !line.named_dirs().is_empty()
    {
        return Some("has other flags");
    }
    let event = agent.canonical_name(wanted.event);
    let is_as_safe =
        line.ending == wanted_line.ending || wanted_line.refuses(agent, event) && line.refuses(agent, event);
    let has_last_resort = |it: &Found| it.handler["lastResort"].as_str().is_some_and(|reason| !reason.is_empty());
    if !is_as_safe || has_last_resort(found) != has_last_resort(wanted) {
        return Some("does not end as it must for when tenterhook is missing");
    }
    let other_names = place.managed().map(|managed| managed.other_names).unwrap_or_default();
    if other_keys(found.handler, other_names) != other_keys(wanted.handler, other_names)
        || other_names.iter().any(|(usual, other)| found.handler[usual] != found.handler[other])
    {
        return Some("has other settings");
    }
    // Several agents let a call run when they have stopped waiting.
    let per_second = agent.timeout_unit.per_second() as f64;
    let waits = found.handler["timeout"].as_f64().map_or(agent.default_timeout as f64, |it| it / per_second);
    let takes = line.value_of("--timeout").map_or(Ok(agent.default_timeout), str::parse);
    let answers_in_time = takes.is_ok_and(|seconds| seconds > 0 && seconds as f64 <= waits);
    if !answers_in_time && found.handler != wanted.handler {
        return Some("has a timeout that ends before tenterhook's own");
    }
    None
}

/// The matcher of an event about files lists those of the user's hooks too, so it may name more than is wanted here.
fn covers(found: &Value, wanted: &Value) -> bool {
    let lists = |found: &str, wanted: &str| wanted.split('|').all(|name| found.split('|').any(|it| it == name));
    found == wanted || found == "*" || found.as_str().zip(wanted.as_str()).is_some_and(|(one, other)| lists(one, other))
}

fn other_keys<'a>(handler: &'a Value, other_names: &[(&str, &str)]) -> BTreeMap<&'a String, &'a Value> {
    let is_judged_apart = |key: &str| {
        LABELS.contains(&key)
            || matches!(key, "command" | "words" | "timeout" | "lastResort")
            || other_names.iter().any(|(_, other)| *other == key)
    };
    handler.as_object().into_iter().flatten().filter(|(key, _)| !is_judged_apart(key)).collect()
}

/// The words of an entry's command.
pub struct Line {
    /// What follows the program.
    arguments: Vec<String>,
    /// What follows `||`.
    ending: Vec<String>,
}

impl Line {
    pub fn of(handler: &Value) -> Self {
        let words = handler["command"].as_str().and_then(shlex::split).unwrap_or_default();
        let mut words = words.into_iter().skip(1);
        let arguments = words.by_ref().take_while(|word| word != "||").collect();
        Self { arguments, ending: words.collect() }
    }

    pub fn value_of(&self, flag: &str) -> Option<&str> {
        self.arguments.iter().skip_while(|word| *word != flag).nth(1).map(String::as_str)
    }

    /// The flags that name a folder, each with its folder.
    pub fn named_dirs(&self) -> Vec<(&'static str, PathBuf)> {
        DIR_FLAGS.into_iter().filter_map(|flag| Some((flag, self.value_of(flag)?.into()))).collect()
    }

    /// What the ending prints.
    pub fn printed(&self) -> Option<&str> {
        match self.ending.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["echo", text] | ["printf", "%s", text] => Some(text),
            _ => None,
        }
    }

    fn needed_words(&self) -> Vec<&str> {
        let mut needed = Vec::new();
        let mut words = self.arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if OPTIONAL_FLAGS.contains(&word) {
                words.next();
            } else {
                needed.push(word);
            }
        }
        needed.sort_unstable();
        needed
    }

    /// Whether the agent takes what the ending prints for a denial.
    pub fn refuses(&self, agent: &Agent, event: &str) -> bool {
        let Some(text) = self.printed() else { return false };
        let reply = Reply { stdout: text.to_owned(), ..Reply::default() };
        agent.hear(event, &reply).decision == Decision::Block
    }
}
