//! What Claude Code's settings enforce besides their hooks, and how a hook file carries that to the other agents.

pub mod deny;
pub mod plugins;

use std::path::{Path, PathBuf};

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::hook::{Handler, Hook, SourceKind};
use tenterhook_core::config::hook_file::included_path;
use tenterhook_core::config::loader::Loader;

use crate::agents::profile::settings;

/// An enabled plugin or a `permissions.deny` entry that holds under Claude Code alone.
#[derive(Debug)]
pub struct LeftBehind {
    pub kind: Kind,
    /// The plugin's id, or the entry as it is written.
    pub name: String,
    /// Where it stands in the settings file.
    pub pointer: String,
    /// What `init --adopt` adds to the hook file for it, an include or a rule; or why it can add nothing.
    pub remedy: Result<Value, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plugin,
    Denial,
}

/// What a settings file enables or denies, and the hook files that `loader` has loaded do not carry.
pub fn left_behind_by(loader: &Loader, settings_file: &Path, environment: &Environment) -> Vec<LeftBehind> {
    let root = settings::read(settings_file);
    let includes = Includes::of(loader, environment);
    let mut left = plugins::enabled(&root, settings_file, environment);
    left.retain(|plugin| !includes.has_plugin(plugin, &loader.hooks, environment));
    let mut denials = deny::entries(&root, settings_file, environment);
    denials.retain(|denial| !loader.hooks.iter().any(|hook| carries(hook, denial)));
    left.extend(denials);
    left
}

/// A rule carries an entry if it has the entry's name, so that people may reword it; or if it denies the same patterns.
fn carries(hook: &Hook, denial: &LeftBehind) -> bool {
    let Handler::Rule(handler) = &hook.handler else { return false };
    if hook.name == deny::rule_name(&denial.name) {
        return true;
    }
    let Ok(wanted) = &denial.remedy else { return false };
    let written = &handler.written;
    let has_all = |key: &str, patterns: &[String]| {
        wanted[key].as_array().is_some_and(|wanted| wanted.iter().all(|it| patterns.iter().any(|own| it == own)))
    };
    let is_unnarrowed = hook.matcher.matches_everything()
        && hook.condition.is_none()
        && written.when.is_none()
        && written.unless.is_none()
        && written.except.is_empty()
        && written.access.is_none();
    is_unnarrowed
        && hook.event == "PreToolUse"
        && handler.decision == tenterhook::Decision::Block
        && (has_all("commands", &written.commands)
            || has_all("paths", &written.paths)
            || has_all("urls", &written.urls))
}

/// What the loaded hook files name under `include`.
#[derive(Default)]
pub struct Includes {
    paths: Vec<PathBuf>,
    plugins: Vec<String>,
}

impl Includes {
    pub fn of(loader: &Loader, environment: &Environment) -> Self {
        let mut includes = Self::default();
        for document in &loader.documents {
            let root = document.parse().unwrap_or_default();
            for include in root["include"].as_array().into_iter().flatten() {
                let path = include.as_str().or(include["path"].as_str());
                includes.paths.extend(path.map(|path| included_path(&document.path, path, environment)));
                includes.plugins.extend(include["plugin"].as_str().map(str::to_owned));
            }
        }
        includes
    }

    pub fn has_path(&self, path: &Path) -> bool {
        self.paths.iter().any(|included| included == path)
    }

    /// A copy in the repository counts too.
    fn has_plugin(&self, plugin: &LeftBehind, hooks: &[Hook], environment: &Environment) -> bool {
        let name = plugin.name.rsplit_once('@').map_or(plugin.name.as_str(), |(name, _)| name);
        let is_its = |hook: &Hook| {
            hook.source.kind == SourceKind::Plugin && hook.source.plugin.as_ref().is_some_and(|it| it.name == name)
        };
        let path = plugin.remedy.as_ref().ok().and_then(Value::as_str);
        self.plugins.contains(&plugin.name)
            || hooks.iter().any(is_its)
            || path.is_some_and(|path| self.has_path(&environment.project().join(path)))
    }
}

/// Whether these are the user's settings for all projects.
fn is_the_users(settings_file: &Path, environment: &Environment) -> bool {
    settings_file.parent() == environment.claude_dir().as_deref()
}
