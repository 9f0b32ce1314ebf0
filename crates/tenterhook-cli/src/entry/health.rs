//! Whether an agent's entry is there, trusted and able to start, and runs the hook files as they are now.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::os::files;
use tenterhook_core::trust::hook_file::{HookFile, Standing};
use tenterhook_core::trust::in_force;

use super::file::{parse, with_entry};
use super::{Group, Place, shortfall};
use crate::agents::Agent;
use crate::agents::profile::entry::{Effect, EntryFile, Level, Obstacle};
use crate::agents::profile::settings;

/// Why `hook` may not run this file as it is now.
pub fn of_hook_file(file: &HookFile, environment: &Environment) -> Option<Obstacle> {
    let (effect, state) = match &file.standing {
        Standing::Approved(_) if file.has_changed() => {
            (Effect::GuardIsOff, "has changed, and its approved copy is in force")
        }
        Standing::Approved(_) => return None,
        Standing::Unapproved if in_force::present(file, environment).hooks.iter().all(|hook| hook.is_rule()) => {
            (Effect::None, "is not approved, so an edit of its rules takes effect at once")
        }
        Standing::Unapproved => (Effect::GuardIsOff, "is not approved, so only its rules run"),
        Standing::Ignored => (Effect::None, "is left out"),
        Standing::Unknown(_) => (Effect::LockOut, "has an approval that cannot be read, so tool calls are blocked"),
    };
    Some(Obstacle { effect, message: format!("{} {state}; run `tenterhook trust`", environment.label(&file.path)) })
}

/// An entry that is installed, and what stands in its way.
pub struct Installed {
    pub place: Place,
    pub obstacles: Vec<Obstacle>,
}

impl Installed {
    pub fn runs(&self) -> bool {
        !self.obstacles.iter().any(Obstacle::is_problem)
    }
}

/// The agent's entries, the user's first.
pub fn of_entries(agent: &'static Agent, environment: &Environment, hooks: &HookSet) -> Vec<Installed> {
    let levels = [Level::User, Level::Project].into_iter();
    let mut places: Vec<Place> = levels.filter_map(|level| Place::new(agent, level, environment).ok()).collect();
    places.dedup_by(|one, other| one.path == other.path);
    let installed = |place| Some(Installed { obstacles: examine(&place, environment, hooks)?, place });
    places.into_iter().filter_map(installed).collect()
}

/// What stands in the way of the entry in this file; none if the file has no entry.
pub fn examine(place: &Place, environment: &Environment, hooks: &HookSet) -> Option<Vec<Obstacle>> {
    let (agent, label) = (place.agent, environment.label(&place.path));
    let (text, root) = match read(place) {
        Ok(read) => read?,
        Err(error) => return Some(vec![Obstacle::problem(format!("{label} cannot be read: {error}; mend it"))]),
    };
    let file = EntryFile { path: &place.path, level: place.level, text: &text, root: &root };
    let handler = settings::entries(&root).first()?.handler;
    let program = settings::program_of(handler)?;
    let install = format!("tenterhook install --host {}{}", agent.name, place.level.flag());

    let mut obstacles = Vec::new();
    if let Some(cause) = (agent.entry.why_dropped)(&file, environment) {
        obstacles.push(Obstacle::problem(format!("{} does not load this file: {cause}", agent.title)));
    }
    // The entry is right to name the folders that it was installed for, whatever this shell's variables say.
    let named_dirs = named_dirs(handler);
    if let Some(difference) = other_dirs(&named_dirs, place, environment) {
        obstacles.push(Obstacle::note(format!("{difference}; `{install}` points it at this shell's")));
    }
    let place = &Place { moved_dirs: named_dirs, ..place.clone() };
    let groups = place.groups(&shlex::try_quote(&program).unwrap_or_default(), hooks);
    match with_entry(&text, &agent.entry, &groups) {
        // Whether code that differs still works cannot be told, and an agent may skip a broken file in silence.
        _ if agent.entry.kind.is_generated() => {
            for (file, _) in place.files(&groups).iter().filter(|(file, groups)| !is_as_written(file, groups)) {
                let label = environment.label(&file.path);
                obstacles
                    .push(Obstacle::problem(format!("{label} is missing, changed or out of date; run `{install}`")));
            }
        }
        Ok(renewed) if renewed == text => {}
        Ok(renewed) => {
            obstacles.push(match shortfall::of(agent, &root, &parse(&renewed, &agent.entry).unwrap_or_default()) {
                Some(lack) => {
                    Obstacle::problem(format!("the entry is incomplete or out of date: {lack}; run `{install}`"))
                }
                None => Obstacle::note(format!("the entry works, but is not the newest; `{install}` renews it")),
            });
        }
        Err(error) => obstacles.push(Obstacle::problem(format!("{label}: {error}"))),
    }
    let (to_try, cure) = match place.level {
        Level::User => (program.as_str(), format!("run `{install}`")),
        // A project's file may name any program, and must not get it started.
        Level::Project => ("tenterhook", "put its folder on the PATH".to_owned()),
    };
    if !can_start(to_try, environment) {
        obstacles
            .push(Obstacle::lock_out(format!("`{program}` does not start, so every tool call is blocked; {cure}")));
    }
    obstacles.extend((agent.entry.obstacles)(&file, environment));
    Some(obstacles)
}

fn named_dirs(handler: &Value) -> Vec<(&'static str, PathBuf)> {
    let line = shortfall::Line::of(handler);
    ["--config-dir", "--state-dir"].into_iter().filter_map(|flag| Some((flag, line.value_of(flag)?.into()))).collect()
}

/// Says so if the entry may not use the folders of tenterhook's that this command does.
fn other_dirs(named: &[(&str, PathBuf)], place: &Place, environment: &Environment) -> Option<String> {
    let ours = [environment.config_dir(), environment.state_dir()];
    if let Some((_, dir)) = named.iter().find(|(_, dir)| !ours.iter().flatten().any(|it| it == dir)) {
        return Some(format!("the entry uses {}, and not the folder that `trust` and `pause` use here", dir.display()));
    }
    let (_, dir) = place.moved_dirs.iter().find(|moved| !named.contains(moved))?;
    Some(format!("the entry finds the folder {} only if the agent has this shell's variables", dir.display()))
}

fn is_as_written(place: &Place, groups: &[Group]) -> bool {
    let text = std::fs::read_to_string(&place.path).unwrap_or_default();
    with_entry(&text, &place.agent.entry, groups).is_ok_and(|renewed| renewed == text)
}

/// The file's text and value, if it is there.
fn read(place: &Place) -> anyhow::Result<Option<(String, Value)>> {
    let Some(text) = files::read(&place.path)? else { return Ok(None) };
    let root = parse(&text, &place.agent.entry)?;
    Ok(Some((text, root)))
}

fn can_start(program: &str, environment: &Environment) -> bool {
    let started =
        |path| Command::new(path).arg("--version").stdin(Stdio::null()).output().is_ok_and(|it| it.status.success());
    which::which_in(program, environment.var("PATH"), environment.working_dir()).is_ok_and(started)
}
