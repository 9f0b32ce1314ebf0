//! Copilot's entry, and the trust that it needs.

use serde_json::Value;
use tenterhook::Environment;

use super::{AGENT, CLAUDE_CODE_FILES};
use crate::agents::profile::entry::{EntryFile, EntryFormat, Level, Obstacle};
use crate::agents::profile::settings;

pub const ENTRY: EntryFormat = EntryFormat {
    empty_file: "{\n  \"version\": 1\n}\n",
    borrowed_from: &["claude-code", "vscode"],
    passes_rewrites_on: true,
    why_dropped: |file, _| file.why_not_plain_json(),
    obstacles,
    ..EntryFormat::at(".github/hooks/tenterhook.json", "hooks/tenterhook.json")
};

/// Whether Copilot's settings have it run the hooks of the environment's project.
pub fn trusts(environment: &Environment) -> bool {
    let config = settings::read(&AGENT.user_dir(environment).unwrap_or_default().join("config.json"));
    let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
    environment.var("COPILOT_ALLOW_ALL").is_some_and(|it| it == "true")
        || trusted.any(|folder| environment.project().starts_with(folder))
}

fn obstacles(file: &EntryFile, environment: &Environment) -> Vec<Obstacle> {
    let (project, mut obstacles) = (environment.project(), Vec::new());
    for name in [".github/copilot/settings.json", ".github/copilot/settings.local.json"].iter().chain(CLAUDE_CODE_FILES)
    {
        if settings::read(&project.join(name))["disableAllHooks"] == true {
            obstacles.push(Obstacle::problem(format!("`disableAllHooks` in {name} switches the entry off; remove it")));
        }
    }
    if file.root["disableAllHooks"] == true {
        obstacles.push(Obstacle::problem("`disableAllHooks` in the entry's own file switches it off; remove it"));
    }
    if file.level == Level::Project && !trusts(environment) {
        obstacles.push(Obstacle::problem(
            "Copilot skips a project's hooks in a folder that is not trusted; start `copilot` here and trust it",
        ));
    }
    obstacles
}
