//! Where the agents, as they are set up now, would not do what the table shows.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook::internal::config::files;
use tenterhook::internal::config::own::PROJECT_FILE;

use super::agent::hooks;
use super::{Cell, Row, Status};
use crate::check::foreign;
use crate::entry::{self, Place, edit};
use crate::hosts::Host;

const INCLUDE: &str = "if that is another agent's file, list it under `include` in .tenterhook/hooks.json";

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
        if foreign::host_of(file, environment).is_some_and(|host| hosts.contains(&host)) && has_other_hooks(file) {
            notes.push(format!("the hooks in {} are not run by these tests", environment.label(file)));
        }
    }
    let cells = rows.iter().flat_map(|row| &row.cells);
    let untried = cells.filter(|cell| !cell.steps.is_empty()).filter_map(|cell| cell.skipped.clone());
    notes.extend(untried.collect::<BTreeSet<_>>());
    notes.extend(rows.iter().flat_map(absent_files).collect::<BTreeSet<_>>());
    notes
}

/// The files whose hooks run under one agent, where the case fails under another without them.
fn absent_files(row: &Row) -> Vec<String> {
    let sources = |cell: &Cell| -> BTreeSet<String> {
        cell.steps.iter().flat_map(|step| &step.heard.hooks).map(|hook| hook.source.clone()).collect()
    };
    let passing = row.cells.iter().filter(|cell| cell.status != Status::Failed);
    let elsewhere: BTreeSet<String> = passing.flat_map(sources).collect();
    let failing = row.cells.iter().filter(|cell| cell.status == Status::Failed);
    let absent = |cell: &Cell| {
        let note = |file| format!("no hook of {file} ran under {}; {INCLUDE}", cell.host.name());
        (&elsewhere - &sources(cell)).into_iter().filter(|file| file != PROJECT_FILE).map(note).collect::<Vec<_>>()
    };
    failing.flat_map(absent).collect()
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
