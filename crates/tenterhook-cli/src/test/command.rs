//! `tenterhook test`: would each of the project's agents do what its cases expect?

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::agents::{self, Agent};
use crate::project;
use crate::test::output::{Results, junit, table};
use crate::test::{Status, Suite, file, notes};
use crate::ui::{interrupt, terminal};
use tenterhook_core::os::paths;

#[derive(clap::Args)]
#[command(after_help = "\
Cases are YAML files in .tenterhook/tests. The hooks really run; a command in a case is only text.

  - name: a force push is blocked
    bash: git push --force
    expect: {decision: block, for_model: shared history}

Exit status: 1 if a case fails, a fault lets a call through, or there is no case, else 0.

Examples:
  tenterhook test
  tenterhook test --faults --host codex
  tenterhook test push --junit report.xml")]
pub struct Args {
    /// Run only the cases whose name or file holds one of these texts
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',', value_parser = agents::parser(), help = host_help())]
    agents: Vec<&'static Agent>,
    /// Also test the Claude Code plugin in this directory; repeatable. A project that is a plugin needs no flag
    #[arg(long, value_name = "DIR")]
    plugin: Vec<PathBuf>,
    /// Repeat each blocked case with broken hooks, and report the ways in which the call gets through
    #[arg(long)]
    faults: bool,
    /// How many cases run at once
    #[arg(long, short, value_name = "N", default_value = "8")]
    jobs: NonZeroUsize,
    /// Print the results as one line of JSON
    #[arg(long)]
    json: bool,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

fn host_help() -> String {
    let names: Vec<&str> = agents::TESTED_BY_DEFAULT.iter().map(|agent| agent.name).collect();
    format!("Test as this agent; repeatable [default: those that the project uses, or else {}]", names.join(", "))
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment()?;
    let mut plugins = Vec::new();
    for folder in &args.plugin {
        plugins.push(paths::real(folder).with_context(|| format!("cannot open {}", folder.display()))?);
    }
    if project::is_a_plugin(&environment) {
        plugins.push(PathBuf::from("."));
    }
    // Cases give the same result from whichever folder they are run.
    let environment = &environment.clone().with_working_dir(environment.project());
    let mut cases = file::load(environment)?;
    cases.retain(|case| args.filters.is_empty() || args.filters.iter().any(|filter| case.matches(filter)));
    ensure!(!cases.is_empty(), "no case matches `{}`", args.filters.join("` or `"));
    let mut agents = args.agents;
    if agents.is_empty() {
        agents = agents::used_in(environment);
        if !plugins.is_empty() {
            agents.extend(agents::all().filter(|agent| agent.running().takes_plugins));
        }
    }
    if agents.is_empty() {
        agents = agents::TESTED_BY_DEFAULT.to_vec();
    }
    let agents: Vec<&Agent> = agents::all().filter(|agent| agents.contains(agent)).collect();

    let (with_faults, jobs) = (args.faults, args.jobs.get());
    let suite = Suite { cases: &cases, agents: &agents, environment, plugins: &plugins, with_faults, jobs };
    let rows = interrupt::block_on(suite.run(show_progress))?;
    if rows.iter().all(|row| row.status() == Status::Skipped) {
        let cause = rows[0].cells[0].skipped.as_deref().unwrap_or_default();
        anyhow::bail!("no case applies under these agents ({cause}); choose others with `--host`");
    }
    let passed = rows.iter().all(|row| matches!(row.status(), Status::Passed | Status::Skipped | Status::Unmodelled));
    let results = Results { passed, notes: notes::all(&suite, &rows), cases: rows };
    let printed = if args.json {
        terminal::print_json(&results)
    } else {
        table::write(&mut anstream::stdout().lock(), &results).map_err(Into::into)
    };
    if let Some(path) = &args.junit {
        let xml = junit::render(&results.cases)?;
        let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, xml));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    terminal::unless_unread(printed)?;
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show_progress(done: usize, total: usize) {
    if std::io::stderr().is_terminal() {
        let line = format!("Testing: {done} of {total}");
        let line = if done < total { line } else { " ".repeat(line.len()) };
        anstream::eprint!("{line}\r");
    }
}
