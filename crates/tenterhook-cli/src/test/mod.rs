//! `tenterhook test`: the project's cases, run under each agent.

pub mod command;
mod expect;
mod faults;
pub mod file;
mod hooks;
pub mod notes;
pub mod output;
mod sabotage;
mod stand_in;
#[cfg(all(test, unix))]
mod stand_in_tests;
mod step;
mod trial;
mod variations;

use std::path::PathBuf;

use futures_util::StreamExt;
use serde::Serialize;
use tenterhook::{Decision, Environment};

use self::faults::{Attack, Blocked};
use self::file::Case;
use self::hooks::Setting;
use self::step::Step;
use self::trial::Played;
use crate::agents::Agent;
use crate::agents::profile::stand_in::Models;

/// A case, and a cell for each agent.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub file: String,
    pub line: u64,
    #[serde(rename = "results")]
    pub cells: Vec<Cell>,
}

/// One case under one agent.
#[derive(Serialize)]
pub struct Cell {
    #[serde(rename = "host")]
    pub agent: &'static Agent,
    pub status: Status,
    /// Why it was skipped, or what of it was.
    pub skipped: Option<String>,
    pub duration_ms: f64,
    pub steps: Vec<Played>,
    #[serde(rename = "faults")]
    pub attacks: Vec<Attack>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    /// It passed, and a fault lets the call through.
    Leaks,
    Skipped,
    /// What the agent would do is not known here, so the case was not played.
    Unmodelled,
}

pub struct Suite<'a> {
    pub cases: &'a [Case],
    pub agents: &'a [&'static Agent],
    pub environment: &'a Environment,
    pub plugins: &'a [PathBuf],
    pub with_faults: bool,
    pub jobs: usize,
}

impl Suite<'_> {
    /// Runs every case under every agent, concurrently. `progress` is told how many are done, of how many.
    pub async fn run(&self, mut progress: impl FnMut(usize, usize)) -> Vec<Row> {
        let pairs = self.cases.iter().flat_map(|case| self.agents.iter().map(move |agent| (case, *agent)));
        let each =
            pairs.enumerate().map(|(place, (case, agent))| async move { (place, self.run_case(case, agent).await) });
        let mut running = futures_util::stream::iter(each).buffer_unordered(self.jobs);
        let (mut cells, total) = (Vec::new(), self.cases.len() * self.agents.len());
        progress(0, total);
        while let Some(cell) = running.next().await {
            cells.push(cell);
            progress(cells.len(), total);
        }
        cells.sort_by_key(|(place, _)| *place);
        let mut cells = cells.into_iter().map(|(_, cell)| cell);
        let row = |case: &Case| Row {
            name: case.name.clone(),
            file: case.file.clone(),
            line: case.line,
            cells: cells.by_ref().take(self.agents.len()).collect(),
        };
        self.cases.iter().map(row).collect()
    }

    fn setting(&self, agent: &'static Agent) -> Setting<'_> {
        Setting { agent, environment: self.environment, plugins: self.plugins, sabotage: None, time_limit: None }
    }

    fn unmodelled(&self, step: &Step, agent: &Agent) -> Option<String> {
        // A payload that is given word for word needs only a model of how the agent takes the reply.
        if step.payload.is_some() && agent.stand_in.models != Models::Nothing {
            return None;
        }
        agent.unmodelled(&step.event, self.environment)
    }

    async fn run_case(&self, case: &Case, agent: &'static Agent) -> Cell {
        let lacking = case.steps.iter().map(|step| step.event.name()).find(|name| agent.own_name(name).is_none());
        let skipped = if case.agents.contains(&agent) {
            lacking.map(|name| format!("{} has no {name} event", agent.title))
        } else {
            Some("the case is for other agents".to_owned())
        };
        let mut cell =
            Cell { agent, status: Status::Skipped, skipped, duration_ms: 0.0, steps: Vec::new(), attacks: Vec::new() };
        if cell.skipped.is_some() {
            return cell;
        }
        if let Some(what) = case.steps.iter().find_map(|step| self.unmodelled(step, agent)) {
            return Cell { status: Status::Unmodelled, skipped: Some(format!("there is no model of {what}")), ..cell };
        }

        let started = std::time::Instant::now();
        let setting = self.setting(agent);
        cell.steps = trial::play(&case.steps, setting).await;
        let has_failed = cell.steps.iter().any(|step| !step.differences.is_empty());
        for (index, (step, played)) in case.steps.iter().zip(&cell.steps).enumerate() {
            let wants_a_block = step.expect.as_ref().is_some_and(|expect| expect.under(agent).wants_a_block());
            if self.with_faults && !has_failed && wants_a_block && played.heard.decision == Decision::Block {
                let blocked = Blocked { steps: &case.steps[..=index], unharmed: &played.heard, setting };
                cell.attacks.extend(blocked.attack(&mut cell.skipped).await);
            }
        }
        cell.status = if has_failed {
            Status::Failed
        } else if cell.attacks.iter().any(|attack| attack.gets_through) {
            Status::Leaks
        } else {
            Status::Passed
        };
        cell.duration_ms = started.elapsed().as_micros() as f64 / 1000.0;
        cell
    }
}
