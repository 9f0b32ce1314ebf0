//! What `doctor` has found, as JSON and as text.

use std::io::Write;

use serde::Serialize;

use crate::agents::profile::entry::Obstacle;
use crate::ui::terminal::{BAD, FAINT, GOOD, STRONG, visible};

#[derive(Default, Serialize)]
pub struct Findings {
    pub problems: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct AgentReport {
    pub host: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    #[serde(skip)]
    pub listed_title: String,
    pub found: bool,
    /// False if what tenterhook knows of it comes only from its source and documentation.
    pub run_live: bool,
    /// The files that hold an entry.
    pub entries: Vec<String>,
    /// The level of each of those.
    pub levels: Vec<&'static str>,
    pub has_managed_settings: bool,
    /// The files with other agents' entries that it starts.
    pub borrowed_entries: Vec<String>,
    /// At least one of all those runs.
    pub guarded: bool,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(Serialize)]
pub struct Report {
    pub hook_files: Vec<String>,
    /// The level of each of those.
    pub hook_file_levels: Vec<&'static str>,
    #[serde(flatten)]
    pub findings: Findings,
    pub agents: Vec<AgentReport>,
}

impl Report {
    pub fn has_problems(&self) -> bool {
        !self.findings.problems.is_empty() || self.agents.iter().any(|agent| !agent.findings.problems.is_empty())
    }
}

impl AgentReport {
    pub fn is_here(&self) -> bool {
        self.found || !self.entries.is_empty()
    }
}

impl Findings {
    pub fn add(&mut self, obstacle: Obstacle) {
        if obstacle.is_problem() {
            self.problems.push(obstacle.message);
        } else {
            self.notes.push(obstacle.message);
        }
    }

    fn print(&self, out: &mut impl Write) -> std::io::Result<()> {
        for problem in &self.problems {
            writeln!(out, "  {BAD}problem:{BAD:#} {}", visible(problem))?;
        }
        for note in &self.notes {
            writeln!(out, "  {FAINT}note:{FAINT:#} {}", visible(note))?;
        }
        Ok(())
    }
}

pub fn print(out: &mut impl Write, report: &Report) -> std::io::Result<()> {
    let (here, absent): (Vec<_>, Vec<_>) = report.agents.iter().partition(|agent| agent.is_here());
    let width = here.iter().map(|agent| agent.listed_title.chars().count()).fold(12, usize::max);
    let files = with_levels(&report.hook_files, &report.hook_file_levels);
    let files = if files.is_empty() { "none" } else { &files };
    writeln!(out, "{STRONG}{:<width$}{STRONG:#} {}", "Hook files", visible(files))?;
    report.findings.print(out)?;
    for agent in here {
        let (state, style) = match (agent.guarded, agent.entries.is_empty()) {
            (true, false) => ("entry installed, trusted and able to start", GOOD),
            (true, true) => ("guarded through another agent's entry", GOOD),
            (false, _) => ("not guarded", BAD),
        };
        let entries = if agent.entries.is_empty() {
            agent.borrowed_entries.join(", ")
        } else {
            with_levels(&agent.entries, &agent.levels)
        };
        let entries = visible(&entries);
        writeln!(
            out,
            "{STRONG}{:<width$}{STRONG:#} {style}{state}{style:#}  {FAINT}{entries}{FAINT:#}",
            agent.listed_title
        )?;
        agent.findings.print(out)?;
    }
    if !absent.is_empty() {
        let titles: Vec<&str> = absent.iter().map(|agent| agent.title).collect();
        writeln!(out, "{STRONG}{:<width$}{STRONG:#} {FAINT}{}{FAINT:#}", "Not found", titles.join(", "))?;
    }
    Ok(())
}

fn with_levels(files: &[String], levels: &[&str]) -> String {
    files.iter().zip(levels).map(|(file, level)| format!("{file} ({level})")).collect::<Vec<_>>().join(", ")
}
