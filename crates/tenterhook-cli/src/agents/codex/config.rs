//! What Codex's `config.toml` files say about hooks and MCP servers.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tenterhook::Environment;
use tenterhook_core::dialect::openhands::snake_case;
use tenterhook_core::os::system::System;
use tenterhook_core::os::{files, paths};

use super::AGENT;
use crate::agents::profile::entry::Level;
use crate::agents::profile::managed::{Setting, Wanted};
use crate::agents::profile::settings::{self, Found};

/// Where an administrator's files are.
pub const SYSTEM_DIR: &str = if cfg!(windows) { r"C:\ProgramData\OpenAI\Codex" } else { "/etc/codex" };

/// With it, no `config.toml` can switch hooks off.
pub const HOOKS_FEATURE: Setting = Setting {
    file: "requirements.toml",
    table: &["features", "feature_requirements"],
    key: "hooks",
    wanted: Wanted::Flag(true),
};

pub fn requirements_file() -> PathBuf {
    Path::new(SYSTEM_DIR).join(HOOKS_FEATURE.file)
}

pub fn allows_only_managed_hooks() -> bool {
    settings::read(&requirements_file())["allow_managed_hooks_only"] == true
}

/// The settings of one way to start Codex.
pub struct Config {
    /// What `--profile` is given.
    pub profile: Option<String>,
    /// The one that wins first.
    layers: Vec<Layer>,
}

#[derive(Clone)]
struct Layer {
    file: PathBuf,
    root: Value,
}

impl Layer {
    fn read(file: PathBuf) -> Self {
        Self { root: settings::read(&file), file }
    }
}

impl Config {
    /// The settings without a profile, and then with each.
    pub fn all(environment: &Environment) -> Vec<Self> {
        let folder = AGENT.user_dir(environment).unwrap_or_default();
        let plain = [folder.as_path(), Path::new(SYSTEM_DIR)].map(|it| Layer::read(it.join("config.toml")));
        let mut all = vec![Self { profile: None, layers: plain.to_vec() }];
        for file in settings::children(&folder) {
            if let Some(name) = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".config.toml")) {
                let layers = [&[Layer::read(file.clone())], plain.as_slice()].concat();
                all.push(Self { profile: Some(name.to_owned()), layers });
            }
        }
        all
    }

    /// The nearest of the project, its repository and that one's main worktree decides. A folder above them does not.
    pub fn trusts(&self, project: &Path) -> bool {
        let repository = project.ancestors().find(|folder| folder.join(".git").exists());
        let main = repository.and_then(main_worktree);
        let level_by_name = |folder: &Path| {
            self.layers
                .iter()
                .find_map(|layer| trust_level(System::HERE, &layer.root["projects"], &folder.to_string_lossy()))
        };
        let level = |folder: &Path| {
            paths::real(folder).ok().and_then(|real| level_by_name(&real)).or_else(|| level_by_name(folder))
        };
        [Some(project), repository, main.as_deref()].into_iter().flatten().find_map(level) == Some("trusted")
    }

    pub fn mcp_servers(&self) -> impl Iterator<Item = String> {
        self.layers.iter().flat_map(|layer| settings::mcp_servers(&layer.root["mcp_servers"]))
    }

    /// The key under `features` that switches hooks off, if one does, with its file.
    pub fn switch(&self, project: &Path, level: Level) -> Option<(&'static str, PathBuf)> {
        let required = Layer::read(requirements_file());
        if let Some(is_on) = HOOKS_FEATURE.value_in(&required.root).as_bool() {
            return (!is_on).then_some((HOOKS_FEATURE.key, required.file));
        }
        // A project's entry needs the same trust as the project's settings do.
        let counts = level == Level::Project || self.trusts(project);
        let projects = counts.then(|| Layer::read(project.join(".codex/config.toml")));
        let (key, is_on, layer) = ["hooks", "codex_hooks"].into_iter().find_map(|key| {
            projects.iter().chain(&self.layers).find_map(|it| Some((key, it.root["features"][key].as_bool()?, it)))
        })?;
        (!is_on).then(|| (key, layer.file.clone()))
    }

    /// Whether a person has trusted this handler of this file as it is now, and left it on.
    pub fn has_reviewed(&self, file: &Path, found: &Found) -> bool {
        let place = format!(":{}:{}:{}", snake_case(found.event), found.group, found.index);
        let is_its_key = |key: &str| key.strip_suffix(&place).is_some_and(|named| paths::same(Path::new(named), file));
        let states = || self.layers.iter().filter_map(|layer| layer.root["hooks"]["state"].as_object()).flatten();
        let state = |field| states().filter(|(key, _)| is_its_key(key)).find_map(|(_, state)| state.get(field));
        state("enabled").is_none_or(|it| it != false)
            && state("trusted_hash").is_some_and(|it| *it == review_hash(found))
    }
}

/// On Windows, Codex stores a directory in lower case and finds it in any.
fn trust_level<'a>(system: System, projects: &'a Value, folder: &str) -> Option<&'a str> {
    let in_any_case = || {
        let mut projects = projects.as_object().filter(|_| system == System::Windows)?.iter();
        projects.find(|(key, _)| key.eq_ignore_ascii_case(folder)).map(|(_, project)| project)
    };
    projects.get(folder).or_else(in_any_case)?["trust_level"].as_str()
}

fn main_worktree(root: &Path) -> Option<PathBuf> {
    let link = files::read(&root.join(".git")).ok()??;
    let private = root.join(link.strip_prefix("gitdir:")?.trim());
    Some(private.parent().filter(|folder| folder.ends_with("worktrees"))?.ancestors().nth(2)?.to_owned())
}

/// What Codex stores at a review: a hash of the keys that it knows, sorted, with their defaults.
fn review_hash(found: &Found) -> String {
    let is_hurried = matches!(found.event, "SessionEnd" | "Interrupt");
    let mut handler = json!({"async": false, "timeout": if is_hurried { 1 } else { 600 }});
    for key in ["type", "command", "timeout", "async", "statusMessage", "onFailure"] {
        if let Some(value) = found.handler.get(key) {
            handler[key] = value.clone();
        }
    }
    if let Some(command) = found.handler.get(super::entry::WINDOWS_COMMAND).filter(|_| cfg!(windows)) {
        handler["command"] = command.clone();
    }
    let mut definition = json!({"event_name": snake_case(found.event), "hooks": [handler]});
    if found.matcher.is_string() && !matches!(found.event, "Stop" | "UserPromptSubmit") {
        definition["matcher"] = found.matcher.clone();
    }
    definition.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(definition.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trusted_directory_is_found_in_any_case_on_windows_alone() {
        let projects = json!({r"c:\users\me\shop": {"trust_level": "trusted"}});
        assert_eq!(trust_level(System::Windows, &projects, r"C:\Users\Me\Shop"), Some("trusted"));
        assert_eq!(trust_level(System::Windows, &projects, r"C:\Users\Me"), None);
        assert_eq!(trust_level(System::Linux, &projects, r"C:\Users\Me\Shop"), None);
    }
}
