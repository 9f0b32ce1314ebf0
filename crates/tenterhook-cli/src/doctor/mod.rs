//! `tenterhook doctor`: for each agent, is the entry there, trusted and able to start?

use std::collections::BTreeSet;
use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;
use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::SourceKind;

use crate::agents::{self, Host, Obstacle};
use crate::entry::health;
use crate::project;
use crate::ui::terminal::{self, BAD, FAINT, GOOD, STRONG, visible};
use tenterhook_core::trust::hook_file::HookFile;
use tenterhook_core::trust::{in_force, pause};

#[derive(clap::Args)]
#[command(after_help = "\
Exit status: 1 if there is a problem, else 0.

Examples:
  tenterhook doctor
  tenterhook doctor --host codex --json")]
pub struct Args {
    /// The agent; repeatable [default: all]
    #[arg(long, value_name = "NAME")]
    host: Vec<Host>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Findings {
    problems: Vec<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Agent {
    host: &'static str,
    #[serde(skip)]
    title: &'static str,
    found: bool,
    /// The files that hold an entry.
    entries: Vec<String>,
    /// At least one of them runs.
    guarded: bool,
    #[serde(flatten)]
    findings: Findings,
}

#[derive(Serialize)]
struct Report {
    hook_files: Vec<String>,
    #[serde(flatten)]
    findings: Findings,
    agents: Vec<Agent>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment_to_set_up()?;
    let (hooks, files) = (in_force::own_hooks(&environment), HookFile::here(&environment));
    let found = [agents::found(&environment), args.host.clone()].concat();
    let hosts = if args.host.is_empty() { &Host::ALL[..] } else { &args.host };
    let mut report = Report {
        hook_files: files.iter().map(|file| environment.label(&file.path)).collect(),
        findings: examine_files(&files, &hooks, &environment),
        agents: hosts.iter().map(|host| examine_agent(*host, found.contains(host), &hooks, &environment)).collect(),
    };
    if found.is_empty() {
        report
            .findings
            .problems
            .push("no agent was found; name one, as in `tenterhook install --host claude-code`".to_owned());
    }
    if args.json {
        terminal::print_json(&report)?
    } else {
        print(&mut anstream::stdout().lock(), &report)?
    }
    let is_sound =
        report.agents.iter().map(|agent| &agent.findings).chain([&report.findings]).all(|it| it.problems.is_empty());
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn examine_files(files: &[HookFile], hooks: &HookSet, environment: &Environment) -> Findings {
    let mut findings = Findings::default();
    if files.is_empty() {
        findings
            .notes
            .push("there is no hook file, so events are only logged; `tenterhook init` writes one".to_owned());
    }
    files.iter().filter_map(|file| health::of_hook_file(file, environment)).for_each(|obstacle| findings.add(obstacle));
    findings.problems.extend(hooks.warnings.iter().map(|warning| warning.message.clone()));
    let projects = files.iter().filter_map(|file| file.project.as_deref()).chain([environment.project()]);
    if let Some(minutes) = pause::minutes_left(environment, projects) {
        findings.problems.push(format!("hooks are paused here for {minutes} more min; `tenterhook pause 0` ends that"));
    }
    findings
}

fn examine_agent(host: Host, found: bool, hooks: &HookSet, environment: &Environment) -> Agent {
    let examined = health::of_entries(host, environment, hooks);
    let guarded = examined.iter().any(|(_, obstacles)| health::runs(obstacles));
    let entries: Vec<String> = examined.iter().map(|(place, _)| environment.label(&place.path)).collect();

    let (title, mut findings) = (host.profile().title, Findings::default());
    for (label, (_, obstacles)) in entries.iter().zip(examined) {
        for Obstacle { is_problem, message } in obstacles {
            let message = if entries.len() > 1 { format!("{label}: {message}") } else { message };
            // One entry that runs is enough, unless the other one blocks.
            findings.add(Obstacle { is_problem: is_problem && (!guarded || message.contains("is blocked")), message });
        }
    }
    if entries.is_empty() && found {
        findings.problems.push(format!("there is no entry; run `tenterhook install --host {}`", host.name()));
    } else if !entries.is_empty() {
        let natives = agents::run_natively(host, environment.project(), environment);
        let included = hooks.hooks.iter().filter(|hook| hook.source.kind != SourceKind::HookFile);
        let mut notes = BTreeSet::new();
        for hook in included.filter(|hook| natives.contains(&in_force::provenance(hook))) {
            let is_about_files = ["Read", "Write", "Edit"].iter().any(|tool| hook.matcher.matches(tool) == Some(true));
            let gets_other_fields = host == Host::Copilot && is_about_files && agents::is_gate(&hook.event);
            let effects = [
                (hook.strict, "so `strict` cannot hold for it there"),
                (gets_other_fields, "and sends a file's `path` where a hook looks for `file_path`"),
            ];
            let file = &hook.source.document.label;
            let note = |effect| format!("{title} runs {file} itself, {effect}; move its hooks to the hook file");
            notes.extend(effects.into_iter().filter(|(holds, _)| *holds).map(|(_, effect)| note(effect)));
        }
        findings.notes.extend(notes);
        for event in hooks
            .hooks
            .iter()
            .map(|hook| &hook.event)
            .filter(|event| host.own_name(event).is_none())
            .collect::<BTreeSet<_>>()
        {
            findings.notes.push(format!("{title} has no {event} event, so those hooks do not run there"));
        }
    }
    Agent { host: host.name(), title, found, entries, guarded, findings }
}

impl Findings {
    fn add(&mut self, obstacle: Obstacle) {
        if obstacle.is_problem { &mut self.problems } else { &mut self.notes }.push(obstacle.message);
    }

    fn print(&self, out: &mut impl Write) -> std::io::Result<()> {
        self.problems.iter().try_for_each(|problem| writeln!(out, "  {BAD}problem:{BAD:#} {}", visible(problem)))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "  {FAINT}note:{FAINT:#} {}", visible(note)))
    }
}

fn print(out: &mut impl Write, report: &Report) -> std::io::Result<()> {
    writeln!(out, "{STRONG}{:<12}{STRONG:#} {}", "Hook files", visible(&report.hook_files.join(", ")))?;
    report.findings.print(out)?;
    for agent in &report.agents {
        let (state, style) = match (agent.guarded, agent.found) {
            (true, _) => ("installed, trusted and able to start", GOOD),
            (false, true) => ("not guarded", BAD),
            (false, false) => ("not found", FAINT),
        };
        let entries = visible(&agent.entries.join(", ")).into_owned();
        writeln!(out, "{STRONG}{:<12}{STRONG:#} {style}{state}{style:#}  {FAINT}{entries}{FAINT:#}", agent.title)?;
        agent.findings.print(out)?;
    }
    Ok(())
}
