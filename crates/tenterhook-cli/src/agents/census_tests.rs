//! The rows, against the tools that the real agents offer. `conformance/hosts/census.py` writes the files.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use tenterhook_core::tools::{Tool, claude_code};

use super::Agent;

#[derive(Deserialize)]
struct Counted {
    hooks_get: Vec<String>,
    #[serde(default)]
    doors: Vec<String>,
    untried: Option<String>,
}

/// Each agent that has a census, with its tools by the names that the model knows.
fn censuses() -> Vec<(&'static Agent, BTreeMap<String, Counted>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../conformance/hosts/toolsets");
    let mut found = Vec::new();
    for file in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if let Some(name) = file.file_name().unwrap().to_str().unwrap().strip_suffix(".json") {
            let agent = super::named(name).unwrap_or_else(|| panic!("no agent is called {name}"));
            found.push((agent, serde_json::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap()));
        }
    }
    assert!(!found.is_empty());
    found
}

fn touches(row: &Tool) -> bool {
    let has_fields = row.fields.as_ref().is_some_and(|fields| !fields.is_empty());
    has_fields || claude_code::find(&row.canonical).map_or(row.fields.is_none(), claude_code::Builtin::touches)
}

/// The names that have a row, and whether the tool runs or touches something.
fn rows(agent: &Agent) -> BTreeMap<&str, bool> {
    let mut rows = BTreeMap::new();
    if agent.tools.rows().is_empty() {
        rows.extend(claude_code::TOOLS.iter().map(|tool| (tool.name, tool.touches())));
    }
    for row in agent.tools.rows() {
        *rows.entry(row.name.as_str()).or_default() |= touches(row);
    }
    rows
}

#[test]
fn every_tool_in_a_census_has_a_row() {
    let mut lacking = Vec::new();
    for (agent, tools) in censuses() {
        let rows = rows(agent);
        let names = tools.values().flat_map(|tool| &tool.hooks_get);
        lacking.extend(names.filter(|name| !rows.contains_key(name.as_str())).map(|name| format!("{agent:?}: {name}")));
    }
    assert!(lacking.is_empty(), "no row: {lacking:#?}");
}

#[test]
fn every_row_that_touches_something_has_a_door_or_a_reason_in_the_census() {
    let mut lacking = Vec::new();
    for (agent, tools) in censuses() {
        for (row, _) in rows(agent).into_iter().filter(|(_, touches)| *touches) {
            let named: Vec<_> =
                tools.iter().filter(|(_, tool)| tool.hooks_get.iter().any(|name| name == row)).collect();
            if named.is_empty() {
                lacking.push(format!("{agent:?}: {row} is neither offered nor an alias"));
            }
            let untried = named.iter().filter(|(_, tool)| tool.doors.is_empty() && tool.untried.is_none());
            lacking.extend(untried.map(|(name, _)| format!("{agent:?}: {name}")));
        }
    }
    assert!(lacking.is_empty(), "no door and no reason: {lacking:#?}");
}
