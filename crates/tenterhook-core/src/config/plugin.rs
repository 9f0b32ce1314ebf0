//! Loads Claude Code's plugins.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::claude_code;
use super::document::Syntax;
use super::fields::Malformed;
use super::flaw::Cost;
use super::hook::{Hook, Plugin, Source, SourceKind};
use super::installed::{self, Index};
use super::loader::Loader;
use super::mode::Mode;
use super::reader::Reader;
use super::settings::as_variable;
use crate::base::json;
use crate::os::files;

pub const MANIFEST: &str = ".claude-plugin/plugin.json";
const HOOKS: &str = "hooks/hooks.json";

impl Loader<'_> {
    /// Loads the plugin in the directory `root`.
    pub fn plugin(&mut self, root: &Path, mode: Mode) {
        let has_parts = || ["skills", "agents", "commands", ".mcp.json"].iter().any(|part| root.join(part).exists());
        if self.files.is_dir(root) && !self.is_plugin(root) && !has_parts() {
            self.no_plugin(root, mode);
        } else {
            self.plugin_as(None, root, mode);
        }
    }

    /// Whether the directory has a manifest or hooks.
    pub fn is_plugin(&self, root: &Path) -> bool {
        [MANIFEST, HOOKS].iter().any(|file| !matches!(self.files.read(&root.join(file)), Ok(None)))
    }

    pub(super) fn no_plugin(&mut self, folder: &Path, mode: Mode) {
        self.missing(folder, &format!("this folder is no plugin: it has neither {MANIFEST} nor {HOOKS}"), mode);
    }

    /// Loads the installed plugins that the settings enable.
    pub(super) fn enabled_plugins(&mut self) {
        let enabled: Vec<String> =
            self.settings.enabled_plugins.iter().filter(|it| *it.1).map(|it| it.0.clone()).collect();
        if enabled.is_empty() {
            return;
        }
        let Some(folder) = installed::folder(self.environment) else { return };
        let mut open = |name: &str| {
            self.open(&folder.join(name), Syntax::Json, Mode::Faithful).map(|(_, value)| value).unwrap_or_default()
        };
        let index = Index { plugins: open(installed::PLUGINS), marketplaces: open(installed::MARKETPLACES) };
        for id in &enabled {
            if let Some(root) = index.for_project(id, self.environment.project()) {
                self.plugin_as(Some(id), &root, Mode::Faithful);
            }
        }
    }

    /// Loads a plugin that Claude Code has installed, and tells whether there is one.
    ///
    /// It is read from the disk and stays out of [`Loader::documents`], and so out of every approval. The user has
    /// installed it, and an update moves it to another directory, where an approved copy could not follow.
    pub(super) fn installed_plugin(&mut self, id: &str, mode: Mode) -> bool {
        let Some(root) = Index::read(self.environment).anywhere(id, self.environment.project()) else { return false };
        let is_its = |hook: &&mut Hook| hook.source.plugin.as_ref().is_some_and(|plugin| plugin.root == root);
        let mut is_loaded = false;
        for hook in self.hooks.iter_mut().filter(is_its) {
            hook.strict |= mode.is_strict();
            is_loaded = true;
        }
        if !is_loaded {
            let mut apart = Loader::new(self.environment);
            apart.settings.plugin_configs = installed::options(self.environment);
            apart.plugin_as(Some(id), &root, mode);
            self.hooks.extend(apart.hooks);
            self.flaws.extend(apart.flaws);
        }
        true
    }

    /// Loads a skill or subagent. One that a plugin brings gets that plugin's variables.
    pub fn frontmatter(&mut self, path: &Path, kind: SourceKind, mode: Mode) {
        // The manifest gives only a name here, so it need not be an approved copy.
        let manifest = |root: &Path| files::read(&root.join(MANIFEST)).ok()?.and_then(|text| json::parse(&text).ok());
        let plugin = path
            .ancestors()
            .skip(2)
            .take(2)
            .find_map(|root| Some(Arc::new(self.describe(None, root, &manifest(root)?))));
        match self.open(path, Syntax::Frontmatter, mode) {
            Some((document, root)) => self.read(Source { kind, document, plugin }, &root, mode),
            None if matches!(self.files.read(path), Ok(None)) => self.missing(path, "there is no such file", mode),
            None => {}
        }
    }

    fn plugin_as(&mut self, id: Option<&str>, root: &Path, mode: Mode) {
        let root: PathBuf = root.components().collect();
        if !self.files.is_dir(&root) {
            return self.missing(&root, "there is no such plugin folder", mode);
        }
        let flaws_before = self.flaws.len();
        let manifest = self.open(&root.join(MANIFEST), Syntax::Json, mode);
        if self.flaws.len() > flaws_before {
            return;
        }
        let fields = manifest.as_ref().map_or(&Value::Null, |(_, fields)| fields);
        let plugin = Some(Arc::new(self.describe(id, &root, fields)));
        let reader = |document| Reader::new(Source { kind: SourceKind::Plugin, document, plugin: plugin.clone() });

        let mut files = vec![root.join(HOOKS)];
        let mut inline = manifest.as_ref().map(|(document, _)| reader(Arc::clone(document)));
        files.extend(inline.iter_mut().flat_map(|inline| self.manifest(inline, fields, &root)));
        let mut readers = Vec::new();
        for file in files {
            if let Some((document, fields)) = self.open(&file, Syntax::Json, mode) {
                let mut reader = reader(document);
                claude_code::wrapped(&mut reader, &fields, "");
                readers.push(reader);
            }
        }
        readers.extend(inline);
        // What would cost a settings file costs a plugin all of its files.
        let lost = readers.iter().any(|reader| reader.lost);
        for reader in readers {
            self.keep(Reader { lost, ..reader }, mode);
        }
    }

    /// Reads the manifest's inline hooks, and gives the files that it names.
    fn manifest(&self, reader: &mut Reader, manifest: &Value, root: &Path) -> Vec<PathBuf> {
        if !manifest["name"].is_string() {
            reader.malformed("", Malformed::new("/name", "a plugin's manifest needs a `name`"));
        }
        let entries: Vec<(String, &Value)> = match &manifest["hooks"] {
            Value::Array(all) => all.iter().enumerate().map(|(n, entry)| (format!("/hooks/{n}"), entry)).collect(),
            hooks => vec![("/hooks".to_owned(), hooks)],
        };
        let mut files = Vec::new();
        for (pointer, entry) in entries {
            match entry.as_str().map(|path| (path, root.join(path).components().collect::<PathBuf>())) {
                Some((path, _)) if !path.starts_with("./") => {
                    reader.malformed("", Malformed::new(pointer, "a path in a manifest must start with `./`"));
                }
                Some((path, file)) if path.contains("../") || matches!(self.files.read(&file), Ok(None)) => {
                    let message = format!("the plugin has no file `{path}`, so its hooks are not loaded");
                    reader.flaw("unreadable-config", Cost::Hooks, &pointer, message, None);
                }
                Some((_, file)) => files.push(file),
                None if entry.get("hooks").is_some() => {
                    reader
                        .malformed("", Malformed::new(pointer, "in a manifest, the events go directly inside `hooks`"));
                }
                None => claude_code::events(reader, entry, &pointer),
            }
        }
        files
    }

    fn describe(&self, id: Option<&str>, root: &Path, manifest: &Value) -> Plugin {
        let folder_name = root.file_name().unwrap_or_default().to_string_lossy();
        let name = manifest["name"].as_str().unwrap_or(&folder_name);
        let id = id.map_or_else(|| format!("{name}@inline"), str::to_owned);
        let config = self.settings.plugin_configs.get(&id).or(self.settings.plugin_configs.get(name));
        let chosen = config.and_then(|config| config["options"].as_object()).into_iter().flatten();
        let base = installed::folder(self.environment);
        let base = base.unwrap_or_else(|| self.environment.temp_dir.join("tenterhook/plugins"));
        Plugin {
            name: name.to_owned(),
            root: root.to_owned(),
            data: base.join("data").join(id.replace(|it: char| !it.is_ascii_alphanumeric() && it != '_', "-")),
            options: chosen.map(|(key, value)| (key.clone(), as_variable(value))).collect(),
        }
    }
}
