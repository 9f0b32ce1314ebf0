//! Reads agents' settings files, and finds the handlers in them.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;
use tenterhook_core::config::document::JSONC;
use tenterhook_core::config::entry_ending;
use tenterhook_core::os::files;

pub fn parse(text: &str) -> anyhow::Result<Value> {
    Ok(CstRootNode::parse(text.trim_start_matches('\u{feff}'), &JSONC)?
        .value()
        .and_then(|it| it.to_serde_value())
        .unwrap_or_default())
}

/// An agent's JSON or TOML file, or null if it is not there or does not parse.
pub fn read(path: &Path) -> Value {
    let text = files::read(path).ok().flatten().unwrap_or_default();
    if is_toml(path) { toml::from_str(&text).unwrap_or_default() } else { parse(&text).unwrap_or_default() }
}

/// The keys of a table of MCP servers, as Claude Code would spell them in a tool's name.
pub fn mcp_servers(table: &Value) -> Vec<String> {
    let names = table.as_object().into_iter().flat_map(|servers| servers.keys());
    names.map(|name| name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")).collect()
}

/// What a folder holds, by name.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "toml")
}

/// A handler in an agent's file.
pub struct Found<'a> {
    pub event: &'a str,
    pub group: usize,
    pub index: usize,
    /// Its group's, or null.
    pub matcher: &'a Value,
    pub handler: &'a Value,
}

/// Every handler in an agent's file.
pub fn handlers(root: &Value) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    for (event, groups) in root.get("hooks").unwrap_or(root).as_object().into_iter().flatten() {
        for (group, fields) in groups.as_array().into_iter().flatten().enumerate() {
            // A handler may stand where a group does.
            let alone = fields.get("command").map(|_| fields);
            let handlers = fields["hooks"].as_array().into_iter().flatten().chain(alone).enumerate();
            let matcher = &fields["matcher"];
            found.extend(handlers.map(|(index, handler)| Found { event, group, index, matcher, handler }));
        }
    }
    found
}

/// The handlers in an agent's file that are tenterhook's entry.
pub fn entries(root: &Value) -> Vec<Found<'_>> {
    handlers(root).into_iter().filter(|found| program_of(found.handler).is_some()).collect()
}

/// Whether an agent's file has hooks besides tenterhook's entry.
pub fn has_other_hooks(file: &Path) -> bool {
    let root = read(file);
    let events = root["hooks"].as_object().into_iter().flat_map(|events| events.values());
    let groups = events.filter_map(Value::as_array).flatten().filter(|group| group.is_object());
    groups.count() > entries(&root).len()
}

/// The program that a handler starts, if it is tenterhook's entry.
pub fn program_of(handler: &Value) -> Option<String> {
    match shlex::split(&entry_ending::read(handler["command"].as_str()?).0)?.as_slice() {
        [program, hook, flag, ..] if hook == "hook" && flag.starts_with("--host") => {
            Path::new(program).file_name()?.to_str()?.starts_with("tenterhook").then(|| program.clone())
        }
        _ => None,
    }
}
