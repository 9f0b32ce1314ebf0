//! The `enabledPlugins` of Claude Code's settings, as includes.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};
use tenterhook::Environment;
use tenterhook_core::config::document::child;
use tenterhook_core::config::installed::{self, Index};
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;

use super::{Kind, LeftBehind};

pub fn enabled(settings: &Value, file: &Path, environment: &Environment) -> Vec<LeftBehind> {
    let index = Index::read(environment);
    let mut plugins = Vec::new();
    for (id, _) in settings["enabledPlugins"].as_object().into_iter().flatten().filter(|(_, on)| **on != false) {
        let remedy = match id.rsplit_once('@') {
            None => Err("its id is not `name@marketplace`".to_owned()),
            Some((name, marketplace)) => {
                let installed = index.anywhere(id, environment.project());
                let in_project = in_declared_marketplace(settings, marketplace, name, environment)
                    .or(installed.clone().filter(|root| !is_cached(root, environment)))
                    .filter(|_| !super::is_the_users(file, environment));
                Ok(in_project
                    .and_then(|root| by_path(&root, environment))
                    .unwrap_or_else(|| by_id(id, installed, environment)))
            }
        };
        plugins.push(LeftBehind {
            kind: Kind::Plugin,
            name: id.clone(),
            pointer: child("/enabledPlugins", id),
            remedy,
        });
    }
    plugins
}

/// Where the plugin is, if the settings name a directory as its marketplace.
fn in_declared_marketplace(
    settings: &Value,
    marketplace: &str,
    name: &str,
    environment: &Environment,
) -> Option<PathBuf> {
    let source = &settings["extraKnownMarketplaces"][marketplace]["source"];
    if source["source"] != "directory" {
        return None;
    }
    installed::in_marketplace(&environment.project().join(source["path"].as_str()?), name)
}

/// The cache may lie inside the project, as in a container, and is still no part of it.
fn is_cached(root: &Path, environment: &Environment) -> bool {
    installed::folder(environment).is_some_and(|folder| root.starts_with(folder))
}

/// A plugin inside the project comes with every clone, so nobody needs to install it.
fn by_path(root: &Path, environment: &Environment) -> Option<Value> {
    let inside = root.strip_prefix(environment.project()).ok()?;
    if inside.components().any(|part| part == Component::ParentDir) || !Loader::new(environment).is_plugin(root) {
        return None;
    }
    let path = inside.to_str()?.replace('\\', "/");
    Some(if path.is_empty() { ".".into() } else { path.into() })
}

/// Nobody is warned of lacking a plugin that has no hooks today.
fn by_id(id: &str, installed: Option<PathBuf>, environment: &Environment) -> Value {
    let has_no_hooks = installed.is_some_and(|root| {
        let mut loader = Loader::new(environment);
        loader.plugin(&root, Mode::Faithful);
        loader.hooks.is_empty()
    });
    if has_no_hooks { json!({"plugin": id, "optional": true}) } else { json!({"plugin": id}) }
}
