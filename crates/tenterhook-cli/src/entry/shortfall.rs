//! Whether an entry that differs from what `install` would write, as an earlier release's does, still does its job.

use std::collections::BTreeMap;

use serde_json::Value;
use tenterhook::Decision;

use crate::agents::Agent;
use crate::agents::profile::answer::Reply;
use crate::agents::profile::settings::{self, Found};

/// The keys of a handler that only label it.
pub const LABELS: &[&str] = &["name", "description", "statusMessage"];

/// The flags of `hook` that an entry works without.
const OPTIONAL_FLAGS: &[&str] = &["--timeout", "--config-dir", "--state-dir"];

/// What the entry in `installed` lacks of the job that the one in `renewed` does. Each is a whole file.
pub fn of(agent: &Agent, installed: &Value, renewed: &Value) -> Option<String> {
    let (found, wanted) = (settings::entries(installed), settings::entries(renewed));
    if wanted.is_empty() {
        return Some("it is not what `install` writes".to_owned());
    }
    wanted.iter().find_map(|wanted| {
        let for_the_event = found.iter().filter(|found| found.event == wanted.event);
        let faults: Option<Vec<&str>> = for_the_event.map(|found| fault(agent, found, wanted)).collect();
        Some(format!("{} {}", wanted.event, faults?.first().unwrap_or(&"has none")))
    })
}

fn fault(agent: &Agent, found: &Found, wanted: &Found) -> Option<&'static str> {
    if found.matcher != wanted.matcher && found.matcher != "*" {
        return Some("has another matcher");
    }
    let (line, wanted_line) = (Line::of(found.handler), Line::of(wanted.handler));
    if line.needed_words() != wanted_line.needed_words() {
        return Some("has other flags");
    }
    let event = agent.canonical_name(wanted.event);
    let is_as_safe =
        line.ending == wanted_line.ending || wanted_line.refuses(agent, event) && line.refuses(agent, event);
    if !is_as_safe {
        return Some("does not end as it must for when tenterhook is missing");
    }
    if other_keys(found.handler) != other_keys(wanted.handler) {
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

fn other_keys(handler: &Value) -> BTreeMap<&String, &Value> {
    let is_judged_apart = |key: &str| LABELS.contains(&key) || matches!(key, "command" | "timeout");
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
        let [program, text] = self.ending.as_slice() else { return false };
        let reply = Reply { stdout: text.clone(), ..Reply::default() };
        program == "echo" && agent.hear(event, &reply).decision == Decision::Block
    }
}
