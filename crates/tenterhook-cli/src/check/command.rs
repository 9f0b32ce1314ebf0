//! `tenterhook check`: faults that can be seen without running a hook.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::{Value, json};

use crate::agents::{self, Agent};
use crate::check::codes::{self, Code, Severity};
use crate::check::finding::Finding;
use crate::check::silence::Silence;
use crate::check::{self, render};
use crate::project;
use crate::project::sources::Sources;
use crate::ui::terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Exit status: 1 if there is an error, or with --deny-warnings a warning, else 0.

To silence a code for good, put the comment `tenterhook-ignore: CODE` on the line or above it,
or list the code in .tenterhook/check.json: {\"ignore\": [\"CODE\"]}

Examples:
  tenterhook check
  tenterhook check .claude/settings.json --deny-warnings")]
pub struct Args {
    /// Hook files, skills, subagents or plugin directories; without any, all that apply in this project
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also check the Claude Code plugin in this directory; repeatable
    #[arg(long, value_name = "DIR")]
    plugin: Vec<PathBuf>,
    /// Fail unless the project has an entry for this agent; repeatable
    #[arg(long, value_name = "AGENT", value_delimiter = ',', value_parser = agents::parser())]
    require_entry: Vec<&'static Agent>,
    /// Exit 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Do not report this code; repeatable
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = codes::find)]
    ignore: Vec<&'static Code>,
    /// Print the findings as a JSON array
    #[arg(long)]
    json: bool,
    /// List the codes, and check nothing
    #[arg(long, conflicts_with = "files")]
    codes: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.codes {
        let row = |code: &&Code| json!({"code": code.name, "severity": code.severity, "summary": code.summary});
        if args.json {
            terminal::print_json(&codes::ALL.iter().map(row).collect::<Value>())?
        } else {
            render::codes(&mut anstream::stdout().lock())?
        }
        return Ok(ExitCode::SUCCESS);
    }
    let environment = project::environment()?;
    let sources = Sources { config: args.files, plugin: args.plugin, ..Sources::default() };
    if let Some(agent) = args.require_entry.iter().find(|it| it.entry.has_any_level() && !it.entry.has_project_level) {
        anyhow::bail!("{} reads no hooks from a project, so it cannot have an entry there", agent.title);
    }
    let silence = Silence::load(&environment, &args.ignore)?;
    let report = check::check(&environment, &sources, &args.require_entry, &silence)?;
    let printed = if args.json {
        terminal::print_json(&report.findings.iter().map(Finding::to_json).collect::<Value>())
    } else {
        render::report(&mut anstream::stdout().lock(), &report).map_err(Into::into)
    };
    terminal::unless_unread(printed)?;
    let failing = if args.deny_warnings { Severity::Warning } else { Severity::Error };
    let has_failed = report.findings.iter().any(|finding| finding.severity <= failing);
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
