//! The registry of agents. All that is known about one is in its folder, as an [`Agent`]; other code asks here.

#[cfg(test)]
mod census_tests;
mod claude_code;
mod codex;
mod copilot;
mod gemini;
mod openhands;
pub mod profile;

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tenterhook::Environment;
use tenterhook_core::base::json::Object;
use tenterhook_core::dialect::Dialect;

pub use self::profile::Agent;

/// In the order in which they are listed to users.
#[rustfmt::skip]
pub static ALL: &[&Agent] = &[
    &claude_code::AGENT,
    &codex::AGENT,
    &gemini::AGENT,
    &copilot::AGENT,
    &openhands::AGENT,
];

/// Those that `test` judges under in a project that uses none. It must not grow: a suite that passes would start to fail.
pub static TESTED_BY_DEFAULT: &[&Agent] =
    &[&claude_code::AGENT, &codex::AGENT, &gemini::AGENT, &copilot::AGENT, &openhands::AGENT];

pub fn all() -> impl Iterator<Item = &'static Agent> + Clone {
    ALL.iter().copied()
}

pub fn named(name: &str) -> Option<&'static Agent> {
    all().find(|agent| agent.name == name)
}

/// Reads the value of a `--host` flag.
pub fn parser() -> impl TypedValueParser<Value = &'static Agent> {
    PossibleValuesParser::new(all().map(|agent| agent.name)).try_map(|name| named(&name).ok_or("no such agent"))
}

/// The agent whose conventions a dialect is.
pub fn of_dialect(dialect: Dialect) -> &'static Agent {
    all().find(|agent| agent.dialect == Some(dialect)).expect("each dialect's agent is registered")
}

/// Whose hook file this is, if the engine does not read it.
pub fn owner_of(file: &Path, environment: &Environment) -> Option<&'static Agent> {
    all().find(|agent| agent.owns(file, environment))
}

/// The other agents that start the entries of `owner`.
pub fn borrowers(owner: &Agent) -> impl Iterator<Item = &'static Agent> {
    all().filter(|agent| agent.entry.borrowed_from.contains(&owner.name))
}

/// Who really sent a payload to the entry of `owner`.
pub fn sender(owner: &'static Agent, payload: &Object, environment: &Environment) -> &'static Agent {
    borrowers(owner).find(|agent| (agent.wire.has_its_signs)(payload, environment)).unwrap_or(owner)
}

/// The agent whose signs a payload has, if the library could not read it as it is.
pub fn recognise(payload: &Object, environment: &Environment) -> Option<&'static Agent> {
    all().find(|agent| (agent.wire.has_its_signs)(payload, environment))
}

/// The agents that have left their files in the project.
pub fn used_in(environment: &Environment) -> Vec<&'static Agent> {
    let has_files = |agent: &&Agent| {
        let file = environment.project().join(agent.entry.project_file);
        file.parent().is_some_and(Path::is_dir) && Some(environment.project()) != environment.home()
    };
    all().filter(has_files).collect()
}

/// The agents that the project uses, that are on the `PATH`, or that the user has settings for.
pub fn found(environment: &Environment) -> Vec<&'static Agent> {
    let used = used_in(environment);
    let is_here = |agent: &&Agent| {
        used.contains(agent)
            || agent.user_dir(environment).is_some_and(|folder| folder.is_dir())
            || which::which_in(agent.program, environment.var("PATH"), environment.working_dir()).is_ok()
    };
    all().filter(is_here).collect()
}
