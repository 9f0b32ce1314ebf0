//! The projects in which `hook` is switched off for a while.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::os::environment::Environment;

use crate::os::state;

/// When each project's pause ends, in seconds since 1970.
type Pauses = BTreeMap<String, u64>;

fn file(environment: &Environment) -> io::Result<PathBuf> {
    Ok(state::folder(environment)?.join("pauses.json"))
}

fn read(environment: &Environment) -> Pauses {
    let bytes = file(environment).and_then(std::fs::read).ok();
    let mut pauses: Pauses = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    pauses.retain(|_, end| *end > state::now());
    pauses
}

/// The minutes that are left, if one of these projects is paused.
pub fn minutes_left<'a>(environment: &Environment, projects: impl IntoIterator<Item = &'a Path>) -> Option<u64> {
    let pauses = read(environment);
    let end = projects.into_iter().filter_map(|project| pauses.get(&*project.to_string_lossy())).max()?;
    Some(end.saturating_sub(state::now()).div_ceil(60))
}

/// Pauses the environment's project; 0 minutes end its pause.
pub fn set(environment: &Environment, minutes: u64) -> io::Result<()> {
    let mut pauses = read(environment);
    pauses.insert(environment.project().to_string_lossy().into_owned(), state::now() + minutes * 60);
    let path = file(environment)?;
    state::make_room(&path)?;
    state::replace(&path, &serde_json::to_string(&pauses)?)
}
