//! Whether an agent's entry is there, trusted and able to start, and runs the hook files as they are now.

use std::process::{Command, Stdio};

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::base::json;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::flaw::Cost;
use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::os::files;

use super::{Place, edit, find_all, program_of};
use crate::agents::{EntryFile, Host, Obstacle};
use tenterhook_core::trust::hook_file::{HookFile, Standing};
use tenterhook_core::trust::in_force;

/// Why `hook` may not run this file as it is now.
pub fn of_hook_file(file: &HookFile, environment: &Environment) -> Option<Obstacle> {
    let (is_problem, state) = match &file.standing {
        Standing::Approved(_) if file.has_changed() => (true, "has changed, and its approved copy is in force"),
        Standing::Approved(_) => return None,
        Standing::Unapproved if in_force::present(file, environment).hooks.iter().all(|hook| hook.is_rule()) => {
            (false, "is not approved, so an edit of its rules takes effect at once")
        }
        Standing::Unapproved => (true, "is not approved, so only its rules run"),
        Standing::Ignored => (false, "is left out"),
        Standing::Unknown(_) => (true, "has an approval that cannot be read, so tool calls are blocked"),
    };
    Some(Obstacle { is_problem, message: format!("{} {state}; run `tenterhook trust`", environment.label(&file.path)) })
}

/// The agent's entries, the user's first, each with what stands in its way.
pub fn of_entries(host: Host, environment: &Environment, hooks: &HookSet) -> Vec<(Place, Vec<Obstacle>)> {
    let mut places: Vec<Place> =
        [true, false].into_iter().filter_map(|is_users| Place::new(host, is_users, environment).ok()).collect();
    places.dedup_by(|one, other| one.path == other.path);
    places.into_iter().filter_map(|place| examine(&place, environment, hooks).map(|found| (place, found))).collect()
}

/// Whether an entry with these obstacles runs.
pub fn runs(obstacles: &[Obstacle]) -> bool {
    obstacles.iter().all(|obstacle| !obstacle.is_problem)
}

/// What stands in the way of the entry in this file; none if the file has no entry.
pub fn examine(place: &Place, environment: &Environment, hooks: &HookSet) -> Option<Vec<Obstacle>> {
    let (host, label) = (place.host, environment.label(&place.path));
    let parsed =
        files::read(&place.path).transpose()?.map_err(Into::into).and_then(|text| Ok((edit::parse(&text)?, text)));
    let (root, text) = match parsed {
        Ok(parsed) => parsed,
        Err::<_, anyhow::Error>(error) => {
            return Some(vec![Obstacle::problem(format!("{label} cannot be read: {error}; mend it"))]);
        }
    };
    let program = program_of(find_all(&root).first()?.handler)?;
    let install = format!("tenterhook install --host {}{}", host.name(), if place.is_users { " --user" } else { "" });

    let mut obstacles = Vec::new();
    if let Some(cause) = why_it_is_dropped(place, &text, &root, environment) {
        obstacles.push(Obstacle::problem(format!("{} does not load this file: {cause}", host.profile().title)));
    }
    let groups = place.groups(&shlex::try_quote(&program).unwrap_or_default(), hooks);
    match edit::with_entry(&text, host, &groups) {
        Ok(renewed) if renewed == text => {}
        Ok(_) => obstacles.push(Obstacle::problem(format!("the entry is incomplete or out of date; run `{install}`"))),
        Err(error) => obstacles.push(Obstacle::problem(format!("{label}: {error}"))),
    }
    // A project's file may name any program, and must not get it started.
    if !can_start(if place.is_users { &program } else { "tenterhook" }, environment) {
        let cure = if place.is_users { format!("run `{install}`") } else { "put its folder on the PATH".to_owned() };
        obstacles.push(Obstacle::problem(format!("`{program}` does not start, so every tool call is blocked; {cure}")));
    }
    obstacles.extend((host.profile().obstacles)(
        environment,
        &EntryFile { path: &place.path, root: &root, is_users: place.is_users },
    ));
    Some(obstacles)
}

fn can_start(program: &str, environment: &Environment) -> bool {
    let started =
        |path| Command::new(path).arg("--version").stdin(Stdio::null()).output().is_ok_and(|it| it.status.success());
    which::which_in(program, environment.var("PATH"), environment.working_dir()).is_ok_and(started)
}

/// A flaw elsewhere in the file takes the entry with it.
fn why_it_is_dropped(place: &Place, text: &str, root: &Value, environment: &Environment) -> Option<String> {
    let kind = match place.host {
        Host::ClaudeCode => SourceKind::Settings,
        Host::OpenHands => SourceKind::OpenHands,
        Host::Gemini => return None,
        Host::Codex | Host::Copilot => {
            let keys = root.as_object().into_iter().flat_map(|fields| fields.keys());
            let mut unknown =
                keys.filter(|key| place.host == Host::Codex && !matches!(key.as_str(), "hooks" | "description"));
            let unknown = unknown.next().map(|key| format!("it has the key `{key}`; remove it"));
            return json::parse(text).err().map(|error| format!("it is not plain JSON: {error}")).or(unknown);
        }
    };
    let mut loader = Loader::new(environment);
    loader.file(&place.path, kind, false);
    let flaw = loader.flaws.iter().find(|flaw| flaw.cost == Cost::Hooks).filter(|_| loader.hooks.is_empty());
    flaw.map(|flaw| flaw.warning().message)
}
