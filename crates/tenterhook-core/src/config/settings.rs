//! The keys of Claude Code's settings, other than `hooks`, that bear on hooks.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::document::Document;
use super::fields::Malformed;
use super::hook::{Hook, Source, SourceKind};
use super::reader::Reader;
use crate::base::json::Object;

/// The settings of all levels, merged. Files come from the lowest precedence to the highest.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// `allowedHttpHookUrls`. None allows every URL.
    pub allowed_urls: Option<Vec<String>>,
    /// `httpHookAllowedEnvVars`, which narrows each hook's own list.
    pub allowed_header_vars: Option<Vec<String>>,
    /// `env`: variables for the hooks of Claude Code's dialect.
    pub env: BTreeMap<String, String>,
    pub(super) enabled_plugins: BTreeMap<String, bool>,
    pub(super) plugin_configs: Object,
    pub(super) disabled_mcp_servers: Vec<String>,
    /// The file whose `disableAllHooks` is in force.
    disabled_by: Option<Arc<Source>>,
    /// The same, among only the settings that an embedding program has passed in.
    disabled_by_program: Option<Arc<Source>>,
    managed_only_by: Option<Arc<Source>>,
}

/// Claude Code drops a file in which a setting has the wrong type. These are the settings that are checked here.
pub(super) fn check(reader: &mut Reader, root: &Value) {
    let keys = [
        (&["disableAllHooks", "allowManagedHooksOnly"][..], "true or false", Value::is_boolean as fn(&Value) -> bool),
        (&["allowedHttpHookUrls", "httpHookAllowedEnvVars"], "a list", Value::is_array),
        (&["env", "permissions", "enabledPlugins"], "an object", Value::is_object),
    ];
    for (keys, wanted, fits) in keys {
        for key in keys.iter().filter(|key| root.get(key).is_some_and(|value| !fits(value))) {
            reader.malformed("", Malformed::new(format!("/{key}"), format!("`{key}` must be {wanted}")));
        }
    }
}

/// Who controls a settings file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    /// Whoever can commit to the project's shared `.claude/settings.json`.
    Repository,
    UserOrAdministrator,
    /// The embedding program, which has passed it in.
    Program,
}

impl Settings {
    pub(super) fn merge(&mut self, root: &Value, source: &Arc<Source>, author: Author) {
        let is_shared = author == Author::Repository;
        for (key, list) in
            [("allowedHttpHookUrls", &mut self.allowed_urls), ("httpHookAllowedEnvVars", &mut self.allowed_header_vars)]
        {
            if let Some(entries) = root[key].as_array() {
                list.get_or_insert_default().extend(entries.iter().filter_map(Value::as_str).map(str::to_owned));
            }
        }
        let refused = root["disabledMcpjsonServers"].as_array().into_iter().flatten();
        self.disabled_mcp_servers.extend(refused.map(as_variable));
        let entries = |key: &str| root[key].as_object().cloned().unwrap_or_default().into_iter();
        self.env.extend(entries("env").map(|(name, value)| (name, as_variable(&value))));
        self.enabled_plugins.extend(entries("enabledPlugins").map(|(id, enabled)| (id, enabled != false)));
        // A repository's shared settings may not configure the user's plugins, nor switch on what the user switched off.
        if !is_shared {
            self.plugin_configs.extend(entries("pluginConfigs"));
        }
        if let Some(disabled) = root["disableAllHooks"].as_bool().filter(|disabled| *disabled || !is_shared) {
            self.disabled_by = disabled.then(|| Arc::clone(source));
            if author == Author::Program {
                self.disabled_by_program.clone_from(&self.disabled_by);
            }
        }
        if let (Some(only), SourceKind::Managed) = (root["allowManagedHooksOnly"].as_bool(), source.kind) {
            self.managed_only_by = only.then(|| Arc::clone(source));
        }
    }

    /// What they change for hooks, a line for each.
    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<String> =
            self.env.iter().map(|(name, value)| format!("env.{name}: {}", json!(value))).collect();
        let refused = Some(&self.disabled_mcp_servers).filter(|servers| !servers.is_empty());
        for (key, list) in [
            ("allowedHttpHookUrls", self.allowed_urls.as_ref()),
            ("httpHookAllowedEnvVars", self.allowed_header_vars.as_ref()),
            ("disabledMcpjsonServers", refused),
        ] {
            lines.extend(list.map(|list| format!("{key}: {}", json!(list))));
        }
        if self.disabled_by.is_some() {
            lines.push("disableAllHooks: true".to_owned());
        }
        lines
    }

    /// The file and key that switch off this hook, if any does.
    pub(super) fn switches_off(&self, hook: &Hook) -> Option<Switch<'_>> {
        // What the program has passed in answers only to the program and to an administrator.
        let reaches_it = |by: &&Arc<Source>| !hook.is_passed_in || by.kind == SourceKind::Managed;
        let by_program = if hook.is_passed_in { self.disabled_by_program.as_ref() } else { None };
        let disabled = self.disabled_by.as_ref().filter(reaches_it).or(by_program).map(|by| (by, "disableAllHooks"));
        let by = match hook.source.kind {
            // Claude Code's settings have no say over what is not Claude Code's.
            SourceKind::OpenHands | SourceKind::HookFile | SourceKind::Code => None,
            SourceKind::Managed => disabled.filter(|(by, _)| by.kind == SourceKind::Managed),
            _ => disabled.or(self.managed_only_by.as_ref().map(|by| (by, "allowManagedHooksOnly"))),
        };
        by.map(|(source, key)| Switch { document: &source.document, key })
    }
}

/// A value as a variable holds it.
pub fn as_variable(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_variable).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// A key in a settings file that switches hooks off.
#[derive(Clone, Copy)]
pub(super) struct Switch<'a> {
    pub document: &'a Arc<Document>,
    pub key: &'static str,
}
