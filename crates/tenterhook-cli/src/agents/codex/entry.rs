//! Codex's entry, and the trust that it needs.

use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};
use tenterhook::Environment;
use tenterhook_core::dialect::openhands::snake_case;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    takes_on_failure: true,
    why_dropped,
    obstacles,
    ..EntryFormat::at(".codex/hooks.json", "hooks.json")
};

/// It drops a `hooks.json` that has any other key at its top.
pub const FILE_KEYS: &[&str] = &["hooks", "description"];

fn why_dropped(file: &EntryFile, _: &Environment) -> Option<String> {
    let mut keys = file.root.as_object().into_iter().flat_map(|fields| fields.keys());
    let unknown = keys.find(|key| !FILE_KEYS.contains(&key.as_str()));
    file.why_not_plain_json().or(unknown.map(|key| format!("it has the key `{key}`; remove it")))
}

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let config =
        AGENT.user_dir(environment).map(|folder| settings::read(&folder.join("config.toml"))).unwrap_or_default();
    let mut obstacles = Vec::new();
    if config["features"]["hooks"] == false {
        obstacles.push(Obstacle::problem(
            "`features.hooks = false` in Codex's config.toml switches the entry off; remove it",
        ));
    }
    let is_trusted = |folder: &Path| config["projects"][&*folder.to_string_lossy()]["trust_level"] == "trusted";
    if file.level == Level::Project && !environment.project().ancestors().any(is_trusted) {
        obstacles.push(Obstacle::problem(
            "Codex runs a project's hooks only in a trusted folder; start `codex` here and trust it",
        ));
    }
    let is_reviewed = |found: &settings::Found| {
        let key = format!("{}:{}:{}:{}", file.path.display(), snake_case(found.event), found.group, found.index);
        let state = &config["hooks"]["state"][key];
        state["enabled"] != false && state["trusted_hash"] == review_hash(found)
    };
    if !settings::entries(file.root).iter().all(is_reviewed) {
        obstacles.push(Obstacle::problem(
            "Codex skips a hook that you have not reviewed, in silence; start `codex`, open /hooks and trust tenterhook's",
        ));
    }
    obstacles
}

/// What Codex stores when a person has reviewed this hook: a hash of its definition, with sorted keys.
fn review_hash(found: &settings::Found) -> String {
    let mut handler = found.handler.clone();
    handler["async"] = false.into();
    let mut definition = json!({"event_name": snake_case(found.event), "hooks": [handler]});
    definition.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(definition.to_string()))
}
