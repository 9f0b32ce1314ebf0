//! `tenterhook doctor`: for each agent, is the entry there, trusted and able to start?

mod agent;
mod hook_files;
mod protection;
mod report;

use std::process::ExitCode;

use tenterhook::Environment;
use tenterhook_core::config::search::{self, Location};
use tenterhook_core::trust::hook_file::HookFile;
use tenterhook_core::trust::in_force;

use self::protection::Protection;
use self::report::Report;
use crate::agents::profile::entry::Level;
use crate::agents::{self, Agent};
use crate::project;
use crate::ui::terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Exit status: 1 if there is a problem, else 0.

Examples:
  tenterhook doctor
  tenterhook doctor --host codex --json")]
pub struct Args {
    /// The agent; repeatable [default: all]
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',', value_parser = agents::parser())]
    agents: Vec<&'static Agent>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let report = examine(&args.agents, &project::environment_to_set_up()?);
    let printed = if args.json {
        terminal::print_json(&report)
    } else {
        report::print(&mut anstream::stdout().lock(), &report).map_err(Into::into)
    };
    terminal::unless_unread(printed)?;
    Ok(if report.has_problems() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Examines the hook files, and the agents that were named or else all.
fn examine(named: &[&'static Agent], environment: &Environment) -> Report {
    let (hooks, files) = (in_force::present_hooks(environment), HookFile::here(environment));
    let managed_file = search::managed(environment).filter(Location::exists).map(|location| location.path);
    let mut report = Report {
        hook_files: Vec::new(),
        hook_file_levels: Vec::new(),
        findings: hook_files::examine(managed_file.as_deref(), &files, &hooks, environment),
        agents: Vec::new(),
    };
    if let Some(file) = &managed_file {
        report.hook_files.push(environment.label(file));
        report.hook_file_levels.push(Level::Managed.name());
    }
    for file in &files {
        let level = if file.project.is_some() { Level::Project } else { Level::User };
        report.hook_files.push(environment.label(&file.path));
        report.hook_file_levels.push(level.name());
    }

    let agents = if named.is_empty() { agents::ALL } else { named };
    let found = [&agents::found(environment), named].concat();
    let protection = Protection::new(environment);
    let has_managed_entry = |agent| agents::has_entry(agent, Level::Managed, environment);
    let has_managed_entries = agents::all().any(has_managed_entry);
    for agent in agents {
        let mut of_agent = agent::examine(agent, found.contains(agent), &hooks, &protection, environment);
        if of_agent.is_here() && (has_managed_entries || managed_file.is_some()) {
            let note = agent::managed_note(agent, &of_agent, environment);
            of_agent.findings.notes.extend(note);
        }
        report.agents.push(of_agent);
    }
    // Beside a working setup, an agent that is merely found is worth a note.
    if named.is_empty() && report.agents.iter().any(|agent| agent.guarded) {
        for (agent, of_agent) in agents.iter().zip(&mut report.agents) {
            if !agents::counts(agent, environment) && !has_managed_entry(agent) {
                of_agent.findings.notes.append(&mut of_agent.findings.problems);
            }
        }
    }
    if found.is_empty() && !has_managed_entries {
        report.findings.problems.push(agents::none_found(Level::Project));
    }
    report
}
