//! Whether an agent's entry is there, trusted and able to start, and runs the hook files as they are now.

use std::path::Path;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::trust::hook_file::{HookFile, Standing};
use tenterhook_core::trust::in_force;

use super::line::Line;
use super::soundness::{self, Written};
use super::{GATE, Place, access, start};
use crate::agents::profile::entry::{Effect, FileKind, Level, Obstacle};
use crate::agents::profile::managed::{Managed, Wanted};
use crate::agents::profile::settings;
use crate::agents::{self, Agent};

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
    let message = format!("{} {state}; run `tenterhook trust`", environment.label(&file.path));
    Some(Obstacle { effect, ..Obstacle::note(message) })
}

/// Why the managed hook file may not serve every user.
pub fn of_managed_hook_file(file: &Path) -> Option<Obstacle> {
    if let Some(closed) = access::closed_to_others(file) {
        return Some(Obstacle::lock_out(format!(
            "{}, so their tool calls are blocked; {OPEN_UP}",
            unreadable(&closed)
        )));
    }
    access::open_to_change(file).map(|open| Obstacle::note(format!("{}; {CLOSE_UP}", changeable(&open))))
}

const OPEN_UP: &str = "run `chmod a+rX` on it";
const CLOSE_UP: &str = "give it to root, and run `chmod go-w` on it";

fn unreadable(path: &Path) -> String {
    format!("other users cannot read {}", path.display())
}

fn changeable(path: &Path) -> String {
    format!("somebody other than root can change {}", path.display())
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

    /// Starts the entry through its agent's shell too. On Windows that takes a while, so it is asked for apart.
    pub fn try_in_its_shell(&mut self, environment: &Environment) {
        let (place, format) = (&self.place, self.place.agent.entry);
        let is_locked_out = self.obstacles.iter().any(|it| it.effect == Effect::LockOut);
        if is_locked_out || matches!(format.kind, FileKind::Plugin(_)) {
            return;
        }
        let is_gate = |handler: &Value| {
            Line::of(handler).value_of("--event").is_none_or(|event| place.agent.canonical_name(event) == GATE)
        };
        let Some(gate) = soundness::handlers(place).into_iter().find(is_gate) else { return };
        let Err(cause) = start::through_its_shell(place, &gate, environment) else { return };
        let (title, install) = (place.agent.title, place.install_command());
        let (effect, result) = if format.blocks_when_it_fails() {
            (Effect::LockOut, "every tool call is blocked")
        } else {
            (Effect::GuardIsOff, "it does not guard the agent")
        };
        let message = format!(
            "{title} cannot start the entry: {cause}, so {result}; run `{install}`, and see that the shell works"
        );
        self.obstacles.push(Obstacle { effect, ..Obstacle::note(message) });
    }
}

/// The agent's entries, from the managed one to the project's.
pub fn of_entries(agent: &'static Agent, environment: &Environment, hooks: &HookSet) -> Vec<Installed> {
    // An administrator's file that cannot be read is no sign of an entry.
    let may_have_one = |level: &Level| *level != Level::Managed || agents::has_entry(agent, *level, environment);
    let levels = Level::ALL.into_iter().filter(may_have_one);
    let mut places: Vec<Place> = levels.filter_map(|level| Place::new(agent, level, environment).ok()).collect();
    places.dedup_by(|one, other| one.path == other.path);
    let installed = |place| Some(Installed { obstacles: examine(&place, environment, hooks)?, place });
    places.into_iter().filter_map(installed).collect()
}

/// What stands in the way of the entry in this file; none if the file has no entry.
pub fn examine(place: &Place, environment: &Environment, hooks: &HookSet) -> Option<Vec<Obstacle>> {
    let written = Written::read(place, hooks, environment)?;
    let install = place.install_command();
    let mut obstacles: Vec<Obstacle> =
        written.faults.iter().map(|fault| Obstacle::problem(format!("{}; {}", fault.message, fault.cure))).collect();
    let Some(program) = &written.program else { return Some(obstacles) };
    if obstacles.is_empty() && written.is_outdated {
        obstacles.push(Obstacle::note(format!("the entry works, but is not the newest; `{install}` renews it")));
    }
    if let Some(difference) = other_dirs(&written.place, place, environment) {
        obstacles.push(Obstacle::note(format!("{difference}; `{install}` points it at this shell's")));
    }
    if !start::directly(place, program, environment) {
        let cure = match place.level {
            Level::Managed | Level::User => format!("run `{install}`"),
            Level::Project => "put its directory on the PATH".to_owned(),
        };
        obstacles
            .push(Obstacle::lock_out(format!("`{program}` does not start, so every tool call is blocked; {cure}")));
    }
    if let Some(managed) = place.managed() {
        obstacles.extend(of_managed_settings(place, &managed, Path::new(program), environment));
    }
    obstacles.extend((place.agent.entry.obstacles)(&written.file(), environment));
    Some(obstacles)
}

/// What keeps a managed entry from serving every user.
fn of_managed_settings(place: &Place, managed: &Managed, program: &Path, environment: &Environment) -> Vec<Obstacle> {
    let (title, install, mut obstacles) = (place.agent.title, place.install_command(), Vec::new());
    if let Some(closed) = access::closed_to_others(program) {
        obstacles
            .push(Obstacle::lock_out(format!("{}, so their tool calls are blocked; {OPEN_UP}", unreadable(&closed))));
    }
    let files = [Some(place.path.clone()), managed.setting.map(|setting| place.beside(setting.file))];
    if let Some(closed) = files.iter().flatten().find_map(|file| access::closed_to_others(file)) {
        obstacles
            .push(Obstacle::problem(format!("{}, so the entry does not guard them; {OPEN_UP}", unreadable(&closed))));
    }
    if let Some(open) = access::open_to_change(&place.path) {
        obstacles.push(if managed.must_be_roots {
            Obstacle::problem(format!("{}, so {title} skips the entry; {CLOSE_UP}", changeable(&open)))
        } else {
            Obstacle::note(format!("{}; {CLOSE_UP}", changeable(&open)))
        });
    }
    if let Some(variable) = managed.moved_by
        && environment.var(variable).is_some_and(|moved| place.path != moved && place.beside("") != moved)
    {
        obstacles.push(Obstacle::problem(format!("`{variable}` has {title} read other managed settings; unset it")));
    }
    if let Some(setting) = managed.setting {
        let file = place.beside(setting.file);
        let (root, name, file) = (settings::read(&file), setting.name(), file.display());
        match setting.wanted {
            Wanted::Item(item) if !setting.holds_in(&root) => obstacles.push(Obstacle::problem(format!(
                "`{name}` in {file} lacks `{item}`, so it is not loaded; run `{install}`"
            ))),
            Wanted::Flag(_) if setting.value_in(&root).is_null() => obstacles.push(Obstacle::note(format!(
                "without `{name}` in {file}, a user or a project can switch the entry off; `{install}` sets it"
            ))),
            _ => {}
        }
    }
    obstacles
}

/// Says so if the user's entry may not use the folders of tenterhook's that this command does.
fn other_dirs(installed: &Place, here: &Place, environment: &Environment) -> Option<String> {
    let (ours, named) = ([environment.config_dir(), environment.state_dir()], &installed.moved_dirs);
    if let Some((_, dir)) = named.iter().find(|(_, dir)| !ours.iter().flatten().any(|it| it == dir)) {
        return Some(format!(
            "the entry uses {}, and not the directory that `trust` and `pause` use here",
            dir.display()
        ));
    }
    let (_, dir) = here.moved_dirs.iter().find(|moved| !named.contains(moved))?;
    Some(format!("the entry finds the directory {} only if the agent has this shell's variables", dir.display()))
}
