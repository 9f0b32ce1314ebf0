//! `tenterhook doctor`: for each agent, is the entry there, trusted and able to start?

mod protection;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;
use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::search::{self, Location};

use self::protection::Protection;
use crate::agents::profile::entry::{Effect, Level, Obstacle};
use crate::agents::{self, Agent};
use crate::entry::borrowed;
use crate::entry::health::{self, Installed};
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
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',', value_parser = agents::parser())]
    agents: Vec<&'static Agent>,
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
struct AgentReport {
    host: &'static str,
    #[serde(skip)]
    title: String,
    found: bool,
    /// False if what tenterhook knows of it comes only from its source and documentation.
    run_live: bool,
    /// The files that hold an entry.
    entries: Vec<String>,
    /// The level of each of those.
    levels: Vec<&'static str>,
    has_managed_settings: bool,
    /// The files with other agents' entries that it starts.
    borrowed_entries: Vec<String>,
    /// At least one of all those runs.
    guarded: bool,
    #[serde(flatten)]
    findings: Findings,
}

#[derive(Serialize)]
struct Report {
    hook_files: Vec<String>,
    /// The level of each of those.
    hook_file_levels: Vec<&'static str>,
    #[serde(flatten)]
    findings: Findings,
    agents: Vec<AgentReport>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment_to_set_up()?;
    let (hooks, files) = (in_force::present_hooks(&environment), HookFile::here(&environment));
    let found = [agents::found(&environment), args.agents.clone()].concat();
    let agents = if args.agents.is_empty() { agents::ALL } else { &args.agents };
    let protection = Protection::new(&environment);
    let managed_file = search::managed(&environment).filter(Location::exists).map(|location| location.path);
    let level_of = |file: &HookFile| (Level::from_user_flag(file.project.is_none()), file.path.clone());
    let all_files: Vec<_> =
        managed_file.iter().map(|file| (Level::Managed, file.clone())).chain(files.iter().map(level_of)).collect();
    let mut report = Report {
        hook_files: all_files.iter().map(|(_, file)| environment.label(file)).collect(),
        hook_file_levels: all_files.iter().map(|(level, _)| level.name()).collect(),
        findings: examine_files(managed_file.as_deref(), &files, &hooks, &environment),
        agents: agents.iter().map(|agent| examine_agent(agent, &found, &hooks, &protection, &environment)).collect(),
    };
    let has_managed_entry = |agent| agents::has_entry(agent, Level::Managed, &environment);
    let has_managed_entries = agents::all().any(has_managed_entry);
    if has_managed_entries || managed_file.is_some() {
        for (agent, report) in agents.iter().zip(&mut report.agents).filter(|(_, report)| report.is_here()) {
            let note = managed_note(agent, report, &environment);
            report.findings.notes.extend(note);
        }
    }
    // Beside a working setup, an agent that is merely found is worth a note.
    if args.agents.is_empty() && report.agents.iter().any(|agent| agent.guarded) {
        for (agent, AgentReport { findings, .. }) in agents.iter().zip(&mut report.agents) {
            if !agents::counts(agent, &environment) && !has_managed_entry(agent) {
                findings.notes.append(&mut findings.problems);
            }
        }
    }
    if found.is_empty() && !has_managed_entries {
        report
            .findings
            .problems
            .push(format!("no agent was found; name one, as in `tenterhook install --host {}`", agents::ALL[0].name));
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

/// How far the managed level holds under an agent, on a machine that uses it.
fn managed_note(agent: &Agent, report: &AgentReport, environment: &Environment) -> Option<String> {
    const EFFECT: &str = "the managed hooks run only while a user's or a project's entry does";
    if !report.has_managed_settings {
        Some(format!("{} has no managed settings for hooks, so {EFFECT}", agent.title))
    } else if agents::has_entry(agent, Level::Managed, environment) {
        agent.entry.managed?.caveat.map(str::to_owned)
    } else {
        let install = format!("tenterhook install --host {} --managed", agent.name);
        Some(format!("there is no managed entry, so {EFFECT}; an administrator can run `{install}`"))
    }
}

fn examine_files(managed: Option<&Path>, files: &[HookFile], hooks: &HookSet, environment: &Environment) -> Findings {
    let mut findings = Findings::default();
    if let Some(obstacle) = managed.and_then(health::of_managed_hook_file) {
        findings.add(obstacle);
    }
    if files.is_empty() && managed.is_none() {
        findings
            .notes
            .push("there is no hook file, so events are only logged; `tenterhook init` writes one".to_owned());
    }
    for file in files {
        if let Some(obstacle) = health::of_hook_file(file, environment) {
            findings.add(obstacle);
        }
    }
    findings.problems.extend(hooks.warnings.iter().map(|warning| warning.message.clone()));
    findings.problems.extend(crate::check::in_force::errors(hooks, environment));
    let projects = files.iter().filter_map(|file| file.project.as_deref()).chain([environment.project()]);
    if let Some(minutes) = pause::minutes_left(environment, projects) {
        findings.problems.push(format!("hooks are paused here for {minutes} more min; `tenterhook pause 0` ends that"));
    }
    findings
}

fn examine_agent(
    agent: &'static Agent,
    found_agents: &[&'static Agent],
    hooks: &HookSet,
    protection: &Protection,
    environment: &Environment,
) -> AgentReport {
    let found = found_agents.contains(&agent);
    let mut installed = health::of_entries(agent, environment, hooks);
    for entry in &mut installed {
        entry.try_in_its_shell(environment);
    }
    let borrowed = if found { borrowed::entries(agent, hooks, environment) } else { Vec::new() };
    let guarded = installed.iter().any(Installed::runs) || !borrowed.is_empty();
    let entries: Vec<String> = installed.iter().map(|entry| environment.label(&entry.place.path)).collect();
    let levels = installed.iter().map(|entry| entry.place.level.name()).collect();

    let mut findings = Findings::default();
    for (label, entry) in entries.iter().zip(installed) {
        if entry.place.level != Level::Managed && agents::has_entry(agent, entry.place.level, environment) {
            findings.notes.extend(protection.lack(&entry.place));
        }
        for Obstacle { effect, message, set_in } in entry.obstacles {
            let message = if entries.len() > 1 { format!("{label}: {message}") } else { message };
            // One entry that runs is enough.
            let effect = if guarded && effect == Effect::GuardIsOff { Effect::None } else { effect };
            findings.add(Obstacle { effect, message, set_in });
        }
    }
    if entries.is_empty() && !borrowed.iter().any(|it| it.fails_closed) {
        findings.notes.extend(borrowed.iter().map(|borrowed::Borrowed { place, .. }| {
            let install = format!("tenterhook install --host {}{}", place.agent.name, place.level.flag());
            format!("that entry lets its calls run when tenterhook is missing; `{install}` renews it")
        }));
    }
    if guarded && entries.is_empty() && agent.entry.has_any_level() {
        let install = format!("tenterhook install --host {}", agent.name);
        findings.notes.push(format!("its settings can stop it from starting that entry; `{install}` gives it its own"));
    }
    if guarded || !entries.is_empty() {
        findings.notes.extend(includes_that_it_runs(agent, hooks, environment));
        for hook in &hooks.hooks {
            if let Some(tool) = agent.tool_hidden_from(hook) {
                findings.notes.push(format!(
                    "{} does the work of `{tool}` with the shell, so `{}` cannot judge that there; a rule with `paths` can",
                    agent.title, hook.name
                ));
            }
        }
        let events: BTreeSet<&str> = hooks.hooks.iter().map(|hook| hook.event.as_str()).collect();
        for event in events.into_iter().filter(|event| agent.own_name(event).is_none()) {
            findings.notes.push(format!("{} has no {event} event, so those hooks do not run there", agent.title));
        }
    } else if found && let Some(owner) = agents::guardian_of(agent) {
        findings.problems.push(format!(
            "it starts no entry; run `tenterhook install --host {}`, and let its settings read {}'s files",
            owner.name, owner.title
        ));
    } else if found {
        let level = Level::from_user_flag(!agent.entry.has_project_level).flag();
        findings.problems.push(format!("there is no entry; run `tenterhook install --host {}{level}`", agent.name));
    }
    AgentReport {
        host: agent.name,
        title: agent.listed_title(),
        found,
        run_live: agent.wire.is_run_live,
        entries,
        levels,
        has_managed_settings: agent.managed_dir(environment).is_some(),
        borrowed_entries: borrowed.iter().map(|it| environment.label(&it.place.path)).collect(),
        guarded,
        findings,
    }
}

/// What included hooks lose where the agent runs their file by itself.
fn includes_that_it_runs(agent: &Agent, hooks: &HookSet, environment: &Environment) -> BTreeSet<String> {
    let (running, title) = (agent.running(), agent.title);
    let run_by_agent = agent.hooks_it_runs(environment.project(), None, Some("Bash"), environment);
    let mut notes = BTreeSet::new();
    for hook in &hooks.hooks {
        let file = &hook.source.document.label;
        let note = |effect: &str| format!("{title} runs {file} itself, {effect}; move its hooks to the hook file");
        if hook.strict && in_force::is_left_to_the_agent(hook, &run_by_agent) {
            notes.insert(note("so `strict` cannot hold for it there"));
        }
        if running.borrowed_files.contains(&file.as_str()) && !running.differences.is_empty() {
            let differences = running.differences;
            notes.insert(note(&format!("but {differences}. The hooks that this may break run twice")));
        }
    }
    notes
}

impl AgentReport {
    fn is_here(&self) -> bool {
        self.found || !self.entries.is_empty()
    }
}

impl Findings {
    fn add(&mut self, obstacle: Obstacle) {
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

fn print(out: &mut impl Write, report: &Report) -> std::io::Result<()> {
    let (here, absent): (Vec<_>, Vec<_>) = report.agents.iter().partition(|agent| agent.is_here());
    let width = here.iter().map(|agent| agent.title.chars().count()).fold(12, usize::max);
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
        writeln!(out, "{STRONG}{:<width$}{STRONG:#} {style}{state}{style:#}  {FAINT}{entries}{FAINT:#}", agent.title)?;
        agent.findings.print(out)?;
    }
    if !absent.is_empty() {
        let titles: Vec<&str> = absent.iter().map(|agent| agent.title.as_str()).collect();
        writeln!(out, "{STRONG}{:<width$}{STRONG:#} {FAINT}{}{FAINT:#}", "Not found", titles.join(", "))?;
    }
    Ok(())
}

fn with_levels(files: &[String], levels: &[&str]) -> String {
    files.iter().zip(levels).map(|(file, level)| format!("{file} ({level})")).collect::<Vec<_>>().join(", ")
}
