//! The hooks and permissions that `--adopt` does not touch, so that nobody takes them to hold under every agent.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;

use crate::agents;
use crate::agents::profile::entry::Level;
use crate::agents::profile::settings::{self, children};

pub fn list(settings_file: &Path, level: Level, environment: &Environment) -> Vec<String> {
    let mut left = Vec::new();
    let root = settings::read(settings_file);
    for entry in root["permissions"]["ask"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        left.push(format!("ask {entry}: most agents cannot ask, and would refuse the call"));
    }
    let local = settings_file.with_file_name("settings.local.json");
    if level == Level::Project && enforces_anything(&settings::read(&local)) {
        left.push(format!(
            "{}: it is personal, and the hook file is shared. For hooks of your own, see `tenterhook init --user`",
            environment.label(&local)
        ));
    }
    for file in skills_and_subagents(settings_file.parent().unwrap_or(settings_file)) {
        let mut loader = Loader::new(environment);
        loader.named(&file, Mode::Faithful);
        if !loader.hooks.is_empty() {
            left.push(format!("{}: its hooks hold only while Claude Code uses it", environment.label(&file)));
        }
    }
    for agent in agents::all() {
        let is_of_this_level = |file: &PathBuf| file.starts_with(environment.project()) == (level == Level::Project);
        for file in agent.own_hook_files(environment).into_iter().filter(is_of_this_level) {
            if has_own_hooks(&settings::read(&file)) {
                left.push(format!("{}: its hooks are written for {}", environment.label(&file), agent.title));
            }
        }
    }
    left
}

fn enforces_anything(settings: &Value) -> bool {
    let plugins = settings["enabledPlugins"].as_object();
    has_own_hooks(settings)
        || settings["permissions"]["deny"].get(0).is_some()
        || plugins.is_some_and(|plugins| plugins.values().any(|enabled| *enabled != false))
}

fn has_own_hooks(settings: &Value) -> bool {
    settings::handlers(settings).len() > settings::entries(settings).len()
}

fn skills_and_subagents(folder: &Path) -> Vec<PathBuf> {
    let skills = children(&folder.join("skills")).into_iter().map(|skill| skill.join("SKILL.md"));
    let others = ["agents", "commands"].into_iter().flat_map(|name| children(&folder.join(name)));
    skills.chain(others).filter(|file| file.extension().is_some_and(|ending| ending == "md")).collect()
}
