//! What the table does not show: where the agents would do otherwise, and where an `ok` proves little.

use std::collections::BTreeSet;
use std::path::Path;

use tenterhook::{Decision, HookReport, Outcome};
use tenterhook_core::config::flaw::{closest, did_you_mean};
use tenterhook_core::config::search::PROJECT_FILE;

use super::hooks::Hooks;
use super::{Cell, Row, Status, Suite};
use crate::agents::Agent;
use crate::agents::profile::entry::Obstacle;
use crate::agents::profile::settings::has_other_hooks;
use crate::agents::profile::stand_in::Heard;
use crate::entry::borrowed;
use crate::entry::health::{self, Installed};
use tenterhook_core::trust::hook_file::{HookFile, Standing};
use tenterhook_core::trust::in_force;

const INCLUDE: &str = "if that is another agent's file, list it under `include` in .tenterhook/hooks.json";

pub fn all(suite: &Suite, rows: &[Row]) -> Vec<String> {
    let Suite { agents, environment, .. } = *suite;
    let mut notes = not_in_force(suite);
    for agent in agents {
        if !agent.wire.is_run_live {
            notes.push(format!("{} is not run live: its column follows its source and documentation", agent.title));
        }
        let loaded = Hooks::load(suite.setting(agent), None).by_agent;
        let is_run = |file: &Path| loaded.documents.iter().any(|document| document.path == file);
        for file in agent.own_hook_files(environment).iter().filter(|file| !is_run(file) && has_other_hooks(file)) {
            notes.push(format!("the hooks in {} are not run by these tests", environment.label(file)));
        }
    }
    let cells = rows.iter().flat_map(|row| &row.cells);
    let untried = cells.filter(|cell| cell.status != Status::Skipped).filter_map(|cell| cell.skipped.clone());
    notes.extend(untried.collect::<BTreeSet<_>>());
    notes.extend(rows.iter().flat_map(absent_files).collect::<BTreeSet<_>>());
    notes.extend(rows.iter().flat_map(passes_by_failure).collect::<BTreeSet<_>>());
    let loaded: Vec<Hooks> = agents.iter().map(|agent| Hooks::load(suite.setting(agent), None)).collect();
    let flaws = loaded.iter().flat_map(|hooks| hooks.by_agent.warnings.iter().chain(&hooks.by_entry.warnings));
    notes.extend(flaws.map(|flaw| flaw.message.clone()).collect::<BTreeSet<_>>());
    notes.extend(unknown_names(suite, &loaded));
    notes
}

/// Why tenterhook's own hooks, which the table counts on, would not run.
fn not_in_force(suite: &Suite) -> Vec<String> {
    let (environment, own) = (suite.environment, in_force::present_hooks(suite.environment));
    let (mut lacking, mut notes) = (Vec::new(), Vec::new());
    let needs_entry = |agent: &&&'static Agent| !Hooks::load(suite.setting(agent), None).by_entry.hooks.is_empty();
    let mut has_entry = false;
    for agent in suite.agents.iter().filter(needs_entry) {
        let entries = health::of_entries(agent, environment, &own);
        has_entry |= !entries.is_empty();
        if !borrowed::entries(agent, &own, environment).is_empty() {
            has_entry = true;
        } else if entries.is_empty() {
            lacking.push(agent.name);
        } else if !entries.iter().any(Installed::runs) {
            let problem = entries.iter().flat_map(|entry| &entry.obstacles).find(|obstacle| obstacle.is_problem());
            notes.extend(problem.map(|it| format!("{} is not guarded now: {}", agent.title, it.message)));
        }
    }
    if !lacking.is_empty() {
        notes.push(format!("the hook file is not in force yet under {}; run `tenterhook install`", lacking.join(", ")));
    }
    if !has_entry {
        return notes;
    }
    for file in &HookFile::here(environment) {
        let matters = |obstacle: &Obstacle| obstacle.is_problem() || matches!(file.standing, Standing::Ignored);
        notes.extend(health::of_hook_file(file, environment).filter(matters).map(|obstacle| obstacle.message));
    }
    notes
}

/// Where a case passes though its guard is broken, which would block harmless calls as well.
fn passes_by_failure(row: &Row) -> Vec<String> {
    let mut notes = Vec::new();
    for cell in row.cells.iter().filter(|cell| cell.status != Status::Failed) {
        for heard in cell.steps.iter().map(|step| &step.heard) {
            notes.extend(
                blocking_failure(heard).map(|cause| format!("`{}` is blocked only by a failure: {cause}", row.name)),
            );
        }
        for attack in cell.attacks.iter().filter(|attack| !attack.is_sabotage) {
            let is_new = blocking_failure(&cell.steps[attack.step - 1].heard).is_none();
            if is_new && let Some(cause) = blocking_failure(&attack.heard) {
                notes.push(format!("{}, a call is blocked only by a failure: {cause}", attack.how));
            }
        }
    }
    notes
}

/// What the first hook said, if all that block are broken. Python exits 2 when it cannot open its script.
fn blocking_failure(heard: &Heard) -> Option<&str> {
    let blockers = || heard.hooks.iter().filter(|hook| hook.decision == Some(Decision::Block));
    let is_broken = |hook: &HookReport| hook.outcome == Outcome::Failed || hook.stderr.contains("can't open file");
    if !blockers().all(is_broken) {
        return None;
    }
    blockers().next()?.reason.as_deref()?.lines().next()
}

/// The names under `not_run` that no hook has, and that therefore always hold.
fn unknown_names(suite: &Suite, loaded: &[Hooks]) -> BTreeSet<String> {
    let known = || loaded.iter().flat_map(Hooks::all).map(|hook| hook.name.as_str());
    let expects = suite.cases.iter().flat_map(|case| &case.steps).filter_map(|step| step.expect.as_ref());
    let names = expects.flat_map(|expect| suite.agents.iter().flat_map(|agent| expect.under(agent).not_run()));
    let note = |name: &String| {
        let help = did_you_mean(closest(name, known())).map(|help| format!("; {help}")).unwrap_or_default();
        format!("no hook is named `{name}`, so `not_run` always holds for it{help}")
    };
    names.filter(|name| !known().any(|known| known == *name)).map(note).collect()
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
        let note = |file| format!("no hook of {file} ran under {}; {INCLUDE}", cell.agent.name);
        (&elsewhere - &sources(cell)).into_iter().filter(|file| file != PROJECT_FILE).map(note).collect::<Vec<_>>()
    };
    failing.flat_map(absent).collect()
}
