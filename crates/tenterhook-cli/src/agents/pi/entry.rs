//! pi's entry, and the trust that it needs.

use tenterhook::Environment;

use super::AGENT;
use crate::agents::profile::entry::{EntryFile, EntryFormat, FileKind, Level, Obstacle};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    kind: FileKind::Plugin(include_str!("plugin.js")),
    passes_rewrites_on: true,
    obstacles,
    ..EntryFormat::at(".pi/extensions/tenterhook.js", "extensions/tenterhook.js")
};

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    let set_in = file.path.ancestors().nth(2).unwrap_or(file.path).join("settings.json");
    let beside = settings::read(&set_in);
    let mut patterns = beside["extensions"].as_array().into_iter().flatten().filter_map(|it| it.as_str());
    let may_hit = |pattern: &str| pattern.contains("tenterhook") || pattern.ends_with('*') || pattern.ends_with("*.js");
    if let Some(pattern) = patterns.find(|pattern| pattern.starts_with(['-', '!']) && may_hit(pattern)) {
        let message = format!("`extensions` in pi's settings has `{pattern}`; take it out");
        obstacles.push(Obstacle { set_in: Some(set_in), ..Obstacle::problem(message) });
    }
    if file.level == Level::User {
        return obstacles;
    }
    let folder = AGENT.user_dir(environment).unwrap_or_default();
    let decisions = settings::read(&folder.join("trust.json"));
    let nearest = environment.project().ancestors().find_map(|folder| decisions[folder.to_str()?].as_bool());
    if !nearest.unwrap_or_else(|| settings::read(&folder.join("settings.json"))["defaultProjectTrust"] == "always") {
        obstacles.push(Obstacle::problem(
            "pi loads a project's extensions only once it is trusted; start `pi` here and run `/trust`",
        ));
    }
    obstacles.push(Obstacle::note(
        "started in a subfolder, pi does not find the project's entry; `tenterhook install --user --host pi` covers that",
    ));
    obstacles
}
