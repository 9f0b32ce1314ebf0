//! Whose entries `install` and `uninstall` change.

use std::io::{self, Write};

use tenterhook::Environment;

use crate::agents::profile::entry::Level;
use crate::agents::{self, Agent};

/// The agents that were named, or else those that are found. One without an entry stands for the one whose entry it starts.
pub fn to_install(
    out: &mut impl Write,
    named: &[&'static Agent],
    level: Level,
    environment: &Environment,
) -> io::Result<Vec<&'static Agent>> {
    let wanted = if named.is_empty() { agents::found(environment) } else { named.to_vec() };
    let mut chosen = Vec::new();
    for agent in wanted.iter().copied() {
        let is_merely_found = named.is_empty() && !agents::has_entry(agent, level, environment);
        let owner = match agents::guardian_of(agent) {
            None if is_merely_found => neighbour(agent, &wanted, level, environment),
            guardian => guardian,
        };
        if let Some(owner) = owner {
            writeln!(out, "{}: guarded through the entry of {}", agent.listed_title(), owner.title)?;
        }
        let agent = owner.unwrap_or(agent);
        if !chosen.contains(&agent) {
            chosen.push(agent);
        }
    }
    Ok(chosen)
}

/// The agent in whose folder this one's entry would stand. Both start every entry there, so one is enough.
fn neighbour(
    agent: &Agent,
    others: &[&'static Agent],
    level: Level,
    environment: &Environment,
) -> Option<&'static Agent> {
    let folder = |agent: &Agent| Some(agent.entry_file(level, environment)?.parent()?.to_owned());
    let is_guest = agent.entry.own_folder.is_some();
    others.iter().copied().find(|other| is_guest && *other != agent && folder(other) == folder(agent))
}

/// The agents that were named, or else all that count.
pub fn to_uninstall(
    out: &mut impl Write,
    named: &[&'static Agent],
    environment: &Environment,
) -> io::Result<Vec<&'static Agent>> {
    if named.is_empty() {
        return Ok(agents::all().filter(|agent| agents::counts(agent, environment)).collect());
    }
    let mut chosen = Vec::new();
    for agent in named.iter().copied() {
        match agents::guardian_of(agent) {
            Some(owner) => writeln!(out, "{}: has no entry, and starts that of {}", agent.title, owner.title)?,
            None => chosen.push(agent),
        }
    }
    Ok(chosen)
}
