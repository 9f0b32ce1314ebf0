//! The registry of agents. All that is known about one is in its folder, as an [`Agent`]; other code asks here.

#[cfg(test)]
mod census_tests;
mod claude_code;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod devin;
mod droid;
mod gemini;
mod grok;
mod kilo;
mod kimi;
mod opencode;
mod openhands;
mod pi;
mod presence;
pub mod profile;
mod qwen;
mod vscode;

use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tenterhook::Environment;
use tenterhook_core::base::json::Object;
use tenterhook_core::dialect::Dialect;

pub use self::presence::{counts, found, has_entry, none_found, used_in};
pub use self::profile::Agent;

/// In the order in which they are listed to users.
#[rustfmt::skip]
pub static ALL: &[&Agent] = &[
    &claude_code::AGENT,
    &codex::AGENT,
    &gemini::AGENT,
    &copilot::AGENT,
    &openhands::AGENT,
    &cursor::AGENT,
    &vscode::AGENT,
    &devin::AGENT,
    &grok::AGENT,
    &qwen::AGENT,
    &droid::AGENT,
    &opencode::AGENT,
    &kilo::AGENT,
    &pi::AGENT,
    &kimi::AGENT,
    &cline::AGENT,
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
    let value = |agent: &Agent| PossibleValue::new(agent.name).help(agent.listed_title());
    PossibleValuesParser::new(all().map(value)).try_map(|name| named(&name).ok_or("no such agent"))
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

/// The agent whose entry guards one that has none of its own.
pub fn guardian_of(agent: &Agent) -> Option<&'static Agent> {
    if agent.entry.has_any_level() { None } else { named(agent.entry.borrowed_from.first()?) }
}

/// Those whose own hooks `check` knows. Only their names and variables mean something in a script.
pub fn with_known_hooks() -> impl Iterator<Item = &'static Agent> {
    all().filter(|agent| agent.own_hooks.is_some())
}

/// Who really sent a payload to the entry of `owner`. Of two that fit, the later has the narrower signs.
pub fn sender(owner: &'static Agent, payload: &Object, environment: &Environment) -> &'static Agent {
    borrowers(owner).filter(|agent| (agent.wire.has_its_signs)(payload, environment)).last().unwrap_or(owner)
}

/// The agent whose signs a payload has, if the library could not read it as it is.
pub fn recognise(payload: &Object, environment: &Environment) -> Option<&'static Agent> {
    all().find(|agent| (agent.wire.has_its_signs)(payload, environment))
}
