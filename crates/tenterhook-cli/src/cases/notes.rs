//! Where the agents, as they are set up now, would not do what the table shows.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook::internal::config::files;

use super::Row;
use super::agent::hooks;
use crate::check::{self, foreign};
use crate::entry::{self, Place, edit};
use crate::hosts::Host;

pub fn all(rows: &[Row], hosts: &[Host], environment: &Environment) -> Vec<String> {
    let mut notes = Vec::new();
    let lacking: Vec<&str> = hosts.iter().filter(|host| lacks_entry(**host, environment)).map(|it| it.name()).collect();
    if !lacking.is_empty() {
        notes.push(format!(
            "tenterhook's entry is missing under {}, so its own hooks are not in force there yet; run `tenterhook install`",
            lacking.join(", ")
        ));
    }
    let judged = environment.project().join(Host::Codex.profile().project_file);
    for file in foreign::files(environment).iter().filter(|file| **file != judged) {
        let host = match foreign::host_of(file) {
            Some(check::Host::Codex) => Host::Codex,
            Some(check::Host::Gemini) => Host::Gemini,
            _ => Host::Copilot,
        };
        if hosts.contains(&host) && has_other_hooks(file) {
            notes.push(format!("the hooks in {} are not run by these tests", environment.label(file)));
        }
    }
    let cells = rows.iter().flat_map(|row| &row.cells);
    let untried = cells.filter(|cell| !cell.steps.is_empty()).filter_map(|cell| cell.skipped.clone());
    notes.extend(untried.collect::<BTreeSet<_>>());
    notes
}

fn settings(path: &Path) -> Value {
    let text = files::read(path).ok().flatten().unwrap_or_default();
    edit::parse(&text).ok().or_else(|| toml::from_str(&text).ok()).unwrap_or_default()
}

fn lacks_entry(host: Host, environment: &Environment) -> bool {
    let mut places = [false, true].into_iter().filter_map(|is_users| Place::new(host, is_users, environment).ok());
    !hooks::load(host, environment, None, None).own.hooks.is_empty()
        && places.all(|place| entry::find_all(&settings(&place.path)).is_empty())
}

fn has_other_hooks(file: &Path) -> bool {
    let root = settings(file);
    let events = root["hooks"].as_object().into_iter().flat_map(|events| events.values());
    let groups = events.filter_map(Value::as_array).flatten().filter(|group| group.is_object());
    groups.count() > entry::find_all(&root).len()
}
