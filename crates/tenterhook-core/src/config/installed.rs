//! Finds the plugins that Claude Code has installed on this machine.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::json::{self, Object};
use crate::os::environment::Environment;
use crate::os::files;

pub(super) const PLUGINS: &str = "installed_plugins.json";
pub(super) const MARKETPLACES: &str = "known_marketplaces.json";

/// The directory of Claude Code's plugins, with their index and their data.
pub fn folder(environment: &Environment) -> Option<PathBuf> {
    match environment.var("CLAUDE_CODE_PLUGIN_CACHE_DIR").map(Path::new) {
        Some(moved) => match moved.strip_prefix("~") {
            Ok(in_home) => Some(environment.home()?.join(in_home)),
            Err(_) => Some(environment.working_dir().join(moved)),
        },
        None => Some(environment.claude_dir()?.join("plugins")),
    }
}

/// Claude Code's two lists: of plugins, and of the marketplaces that they come from.
pub struct Index {
    pub(super) plugins: Value,
    pub(super) marketplaces: Value,
}

impl Index {
    /// A list that cannot be read is empty.
    pub fn read(environment: &Environment) -> Self {
        let list = |name: &str| folder(environment).map(|folder| read(&folder.join(name))).unwrap_or_default();
        Self { plugins: list(PLUGINS), marketplaces: list(MARKETPLACES) }
    }

    /// The directory from which Claude Code runs the plugin in this project.
    pub(super) fn for_project(&self, id: &str, project: &Path) -> Option<PathBuf> {
        let (name, marketplace) = id.rsplit_once('@')?;
        let marketplace = self.marketplaces.get(marketplace)?;
        // A marketplace that is a directory runs its plugins where they lie, not from the cache.
        if marketplace["source"]["source"] == "directory"
            && let Some(root) = marketplace["installLocation"].as_str().and_then(|it| in_marketplace(it.as_ref(), name))
        {
            return Some(root);
        }
        let copies = self.copies(id);
        let for_project = copies.iter().find(|copy| copy["projectPath"].as_str().is_some_and(|path| project == path));
        let copy = for_project.or(copies.iter().find(|copy| copy.get("projectPath").is_none()))?;
        install_path(copy)
    }

    /// The same, or else a copy that was installed for another checkout.
    pub fn anywhere(&self, id: &str, project: &Path) -> Option<PathBuf> {
        let others = self.copies(id).iter().filter_map(install_path);
        self.for_project(id, project).into_iter().chain(others).find(|root| root.is_dir())
    }

    fn copies(&self, id: &str) -> &[Value] {
        let copies = &self.plugins["plugins"][id];
        copies.as_array().map_or(std::slice::from_ref(copies), Vec::as_slice)
    }
}

fn install_path(copy: &Value) -> Option<PathBuf> {
    Some(Path::new(copy["installPath"].as_str()?).components().collect())
}

/// The directory of a plugin that lies inside the marketplace at `root`.
pub fn in_marketplace(root: &Path, name: &str) -> Option<PathBuf> {
    let catalog = read(&root.join(".claude-plugin/marketplace.json"));
    let listed = catalog["plugins"].as_array()?.iter().find(|plugin| plugin["name"] == name)?;
    Some(root.join(listed["source"].as_str()?).components().collect())
}

/// The `pluginConfigs` of the user's own settings. A project's shared settings have no say in them.
pub(super) fn options(environment: &Environment) -> Object {
    let users = environment.claude_dir().map(|folder| folder.join("settings.json"));
    let local = environment.project().join(".claude/settings.local.json");
    users.into_iter().chain([local]).flat_map(|file| json::object(read(&file)["pluginConfigs"].clone())).collect()
}

fn read(file: &Path) -> Value {
    files::read(file).ok().flatten().and_then(|text| json::parse(&text).ok()).unwrap_or_default()
}
