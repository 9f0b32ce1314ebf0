//! Whose hook file a named file is. Its directory says so, or else the names in it.

use std::path::Path;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::dialect::openhands::snake_case;
use tenterhook_core::event::table;

use crate::agents::profile::settings;
use crate::agents::{self, Agent};

pub enum Owner {
    /// It is in a grammar that the engine loads.
    Engine,
    Agent(&'static Agent),
    /// An agent whose grammar is not known here. It may be one that tenterhook does not know at all.
    Other(Option<&'static Agent>),
}

pub fn of(file: &Path, environment: &Environment) -> Owner {
    if let Some(agent) = agents::owner_of(file, environment) {
        return Owner::Agent(agent);
    }
    if !file.is_file() || file.extension().is_some_and(|ending| ending == "md") {
        return Owner::Engine;
    }
    by_directory(file).unwrap_or_else(|| by_names(&settings::read(file)))
}

fn by_directory(file: &Path) -> Option<Owner> {
    let directory = file.parent()?;
    if directory.ends_with(".tenterhook") {
        return Some(Owner::Engine);
    }
    let keeps_its_entry_here = |agent: &&Agent| {
        let usual = Path::new(agent.entry.project_file).parent();
        usual.is_some_and(|usual| !usual.as_os_str().is_empty() && directory.ends_with(usual))
    };
    if let Some(agent) = agents::all().find(keeps_its_entry_here) {
        return Some(if agent.dialect.is_some() { Owner::Engine } else { Owner::Other(Some(agent)) });
    }
    // A plugin says whose it is by the directory of its manifest.
    let root = directory.parent().filter(|_| file.ends_with("hooks/hooks.json"))?;
    if root.join(".claude-plugin").is_dir() {
        return Some(Owner::Engine);
    }
    let agent = agents::all().find(|agent| root.join(format!(".{}-plugin", agent.name)).is_dir())?;
    Some(if agent.file_grammar().is_some() { Owner::Agent(agent) } else { Owner::Other(Some(agent)) })
}

fn by_names(root: &Value) -> Owner {
    let Some(events) = root["hooks"].as_object() else {
        // Other agents keep a list there, or a hook's `when` and `then` at the top.
        let is_foreign = root["hooks"].is_array() && root.get("version").is_some() || root.get("when").is_some();
        return if is_foreign { Owner::Other(None) } else { Owner::Engine };
    };
    let handlers = || events.values().filter_map(Value::as_array).flatten();
    let has_key = |key: &&str| handlers().any(|handler| handler.get(*key).is_some());
    let mut with_grammar = agents::all().filter_map(|agent| Some((agent, agent.file_grammar()?)));
    if let Some((agent, _)) = with_grammar.clone().find(|(_, grammar)| grammar.telling_keys.iter().any(has_key)) {
        return Owner::Agent(agent);
    }
    let is_the_engines = |name: &str| table::EVENTS.iter().any(|it| it.name == name || snake_case(it.name) == name);
    let is_grouped = has_key(&"hooks");
    // An agent's file has only its events. Anything less is a misspelling.
    let owner = with_grammar.find(|(agent, grammar)| {
        let is_its_event = |name: &String| agent.hook_events().any(|event| event == name);
        let is_shared =
            |name: &String| agents::all().any(|other| other != *agent && other.hook_events().any(|it| it == name));
        grammar.takes_bare_handlers != is_grouped && events.keys().all(is_its_event) && !events.keys().all(is_shared)
    });
    match owner {
        _ if events.keys().all(|name| is_the_engines(name)) && (is_grouped || root.get("version").is_none()) => {
            Owner::Engine
        }
        Some((agent, _)) => Owner::Agent(agent),
        None if is_grouped => Owner::Engine,
        None => Owner::Other(None),
    }
}
