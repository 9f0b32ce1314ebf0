//! Whether one agent is guarded, and what the hooks lose under it.

use std::collections::BTreeSet;

use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::trust::in_force;

use super::protection::Protection;
use super::report::{AgentReport, Findings};
use crate::agents::profile::entry::{Effect, Level, Obstacle};
use crate::agents::{self, Agent};
use crate::entry::borrowed::{self, Borrowed};
use crate::entry::health::{self, Installed};

/// `found` says that the agent is on this machine, or was asked about by name.
pub fn examine(
    agent: &'static Agent,
    found: bool,
    hooks: &HookSet,
    protection: &Protection,
    environment: &Environment,
) -> AgentReport {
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
    if !entries.is_empty() {
        findings.notes.extend(limits_of_the_hooks(agent, hooks, environment));
    } else if guarded {
        findings.notes.extend(limits_of_borrowing(agent, &borrowed));
        findings.notes.extend(limits_of_the_hooks(agent, hooks, environment));
    } else if found {
        findings.problems.push(no_entry(agent));
    }
    AgentReport {
        host: agent.name,
        title: agent.title,
        listed_title: agent.listed_title(),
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

fn no_entry(agent: &Agent) -> String {
    if let Some(owner) = agents::guardian_of(agent) {
        let install = owner.install_command(Level::Project);
        return format!("it starts no entry; run `{install}`, and let its settings read {}'s files", owner.title);
    }
    let level = if agent.entry.has_project_level { Level::Project } else { Level::User };
    format!("there is no entry; run `{}`", agent.install_command(level))
}

/// What an agent risks that is guarded only through the entries of others.
fn limits_of_borrowing(agent: &Agent, borrowed: &[Borrowed]) -> Vec<String> {
    let mut notes = Vec::new();
    if !borrowed.iter().any(|entry| entry.fails_closed) {
        for entry in borrowed {
            let install = entry.place.install_command();
            notes.push(format!("that entry lets its calls run when tenterhook is missing; `{install}` renews it"));
        }
    }
    if agent.entry.has_any_level() {
        let install = agent.install_command(Level::Project);
        notes.push(format!("its settings can stop it from starting that entry; `{install}` gives it its own"));
    }
    notes
}

/// Where the hooks cannot do under this agent what they say.
fn limits_of_the_hooks(agent: &Agent, hooks: &HookSet, environment: &Environment) -> Vec<String> {
    let mut notes = Vec::from_iter(includes_that_it_runs(agent, hooks, environment));
    for hook in &hooks.hooks {
        if let Some(tool) = agent.tool_hidden_from(hook) {
            notes.push(format!(
                "{} does the work of `{tool}` with the shell, so `{}` cannot judge that there; a rule with `paths` can",
                agent.title, hook.name
            ));
        }
    }
    let events: BTreeSet<&str> = hooks.hooks.iter().map(|hook| hook.event.as_str()).collect();
    for event in events.into_iter().filter(|event| agent.own_name(event).is_none()) {
        notes.push(format!("{} has no {event} event, so those hooks do not run there", agent.title));
    }
    notes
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

/// How far the managed level holds under an agent, on a machine that uses it.
pub fn managed_note(agent: &Agent, report: &AgentReport, environment: &Environment) -> Option<String> {
    const EFFECT: &str = "the managed hooks run only while a user's or a project's entry does";
    if !report.has_managed_settings {
        Some(format!("{} has no managed settings for hooks, so {EFFECT}", agent.title))
    } else if agents::has_entry(agent, Level::Managed, environment) {
        agent.entry.managed?.caveat.map(str::to_owned)
    } else {
        let install = agent.install_command(Level::Managed);
        Some(format!("there is no managed entry, so {EFFECT}; an administrator can run `{install}`"))
    }
}
