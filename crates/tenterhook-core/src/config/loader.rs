//! Finds and opens the sources, and gathers what they hold.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::document::{Document, Syntax};
use super::file_kind::kind_of;
use super::flaw::{Cost, Flaw};
use super::hook::{Handler, Hook, Source, SourceKind};
use super::mode::Mode;
use super::reader::Reader;
use super::settings::{self, Author, Settings, Switch};
use super::{HookSet, claude_code, entry, openhands};
use crate::dialect::Dialect;
use crate::dialect::matcher::Matcher;
use crate::event::table;
use crate::os::environment::Environment;
use crate::os::files::Files;
use crate::supplied::callback::Callbacks;

pub struct Loader<'a> {
    pub(super) environment: &'a Environment,
    /// Where the next files are read from.
    pub files: Files,
    pub hooks: Vec<Hook>,
    pub flaws: Vec<Flaw>,
    /// Every file that was opened.
    pub documents: Vec<Arc<Document>>,
    pub(super) settings: Settings,
    pub(super) depth: usize,
    is_passing_in: bool,
}

impl<'a> Loader<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self {
            environment,
            files: Files::Disk,
            hooks: Vec::new(),
            flaws: Vec::new(),
            documents: Vec::new(),
            settings: Settings::default(),
            depth: 0,
            is_passing_in: false,
        }
    }

    /// Loads every source that applies in the project.
    pub fn discover(&mut self) {
        self.claude_code_files();
        self.openhands_file();
        self.hook_files();
    }

    /// Has `load` add a source that an embedding program has named.
    pub fn passed_in(&mut self, load: impl FnOnce(&mut Self)) {
        let before = self.hooks.len();
        self.is_passing_in = true;
        load(self);
        self.is_passing_in = false;
        for hook in &mut self.hooks[before..] {
            hook.is_passed_in = true;
        }
    }

    /// Loads what Claude Code itself would.
    pub fn claude_code_files(&mut self) {
        let project = self.environment.project().join(".claude");
        let user = self.environment.claude_dir().map(|folder| folder.join("settings.json"));
        if let Some(file) = user {
            self.file(&file, SourceKind::Settings, Mode::Faithful);
        }
        for name in ["settings.json", "settings.local.json"] {
            self.file(&project.join(name), SourceKind::Settings, Mode::Faithful);
        }
        if let Some(folder) = &self.environment.managed_dir {
            let parts = folder.join("managed-settings.d").read_dir().into_iter().flatten().flatten();
            let mut parts: Vec<PathBuf> = parts.map(|entry| entry.path()).collect();
            parts.retain(|part| part.extension().is_some_and(|ending| ending == "json"));
            parts.sort();
            self.file(&folder.join("managed-settings.json"), SourceKind::Managed, Mode::Faithful);
            for file in parts {
                self.file(&file, SourceKind::Managed, Mode::Faithful);
            }
        }
        self.enabled_plugins();
    }

    /// Loads one of a project's files for Claude Code or OpenHands, with the plugins that it enables.
    pub fn agents_file(&mut self, path: &Path) {
        self.file(path, kind_of(path, ""), Mode::Faithful);
        self.enabled_plugins();
    }

    /// Loads what OpenHands itself would.
    pub fn openhands_file(&mut self) {
        if let Some(file) = self.openhands_path() {
            self.file(&file, SourceKind::OpenHands, Mode::Faithful);
        }
    }

    /// OpenHands' file: the project's, or else the user's.
    pub fn openhands_path(&self) -> Option<PathBuf> {
        let in_project = self.environment.project().join(".openhands").join("hooks.json");
        if self.files.exists(&in_project) {
            return Some(in_project);
        }
        let users = self.environment.user_dir("OH_PERSISTENCE_DIR", ".openhands")?.join("hooks.json");
        users.exists().then_some(users)
    }

    /// Loads a file or a plugin that somebody named. Its path, or else its keys, tell what it is.
    pub fn named(&mut self, path: &Path, mode: Mode) {
        let path: PathBuf = self.environment.working_dir().join(path).components().collect();
        let plugin_root = path.ancestors().nth(2).filter(|root| {
            path.ends_with(super::plugin::MANIFEST)
                || path.ends_with("hooks/hooks.json") && self.files.is_dir(&root.join(".claude-plugin"))
        });
        if let Some(root) = plugin_root.or(self.files.is_dir(&path).then_some(&path)) {
            return if self.is_plugin(root) { self.plugin(root, mode) } else { self.no_plugin(root, mode) };
        }
        let text = match self.files.read(&path) {
            Ok(None) => return self.missing(&path, "there is no such file", mode),
            found => found.ok().flatten().unwrap_or_default(),
        };
        match kind_of(&path, &text) {
            kind @ (SourceKind::Skill | SourceKind::Subagent) => self.frontmatter(&path, kind, mode),
            kind => self.file(&path, kind, mode),
        }
    }

    /// Loads one JSON file, if it exists.
    pub fn file(&mut self, path: &Path, kind: SourceKind, mode: Mode) {
        let syntax = if kind == SourceKind::HookFile { Syntax::Jsonc } else { Syntax::Json };
        // A hook file that cannot be parsed cannot say that it is not strict.
        let mode_if_broken = if kind == SourceKind::HookFile { Mode::Strict } else { mode };
        if let Some((document, root)) = self.open(path, syntax, mode_if_broken) {
            self.read(Source { kind, document, plugin: None }, &root, mode);
        }
    }

    /// Loads a config that a program holds as a value.
    pub fn value(&mut self, label: &str, kind: SourceKind, root: &Value) {
        let path = self.environment.project().join(label);
        let document = Arc::new(Document::new(path, label.to_owned(), format!("{root:#}"), Syntax::Json));
        self.read(Source { kind, document, plugin: None }, root, Mode::Faithful);
    }

    /// Adds functions of the embedding program.
    pub fn callbacks(&mut self, group: Callbacks) {
        let Callbacks { event, matcher, timeout, on_failure, functions } = group;
        // As a document, its event and matcher are checked like any other's.
        let root = serde_json::json!({&event: [{"matcher": matcher, "hooks": []}]});
        let document = Arc::new(Document::new(PathBuf::new(), "callback".to_owned(), root.to_string(), Syntax::Json));
        let mut reader = Reader::new(Source { kind: SourceKind::Code, document, plugin: None });
        claude_code::events(&mut reader, &root, "");
        let matcher = Arc::new(Matcher::new(&matcher, Dialect::ClaudeCode, table::spec(&event)));
        for (name, function) in functions {
            let hook = Hook::new(&event, Arc::clone(&matcher), Handler::Callback(function), &reader.source);
            reader.hooks.push(Hook { name, timeout, on_failure, ..hook });
        }
        self.keep(reader, Mode::Faithful);
    }

    pub(super) fn read(&mut self, source: Source, root: &Value, mode: Mode) {
        let mut reader = Reader::new(source);
        match reader.source.kind {
            SourceKind::HookFile => return self.read_hook_file(reader, root),
            SourceKind::OpenHands => openhands::events(&mut reader, root),
            _ => claude_code::wrapped(&mut reader, root, ""),
        }
        if matches!(reader.source.kind, SourceKind::Settings | SourceKind::Managed) {
            settings::check(&mut reader, root);
            if !reader.lost {
                let folder = self.environment.project().join(".claude");
                let is_shared = reader.source.document.path == folder.join("settings.json")
                    && self.environment.claude_dir() != Some(folder);
                let author = if is_shared {
                    Author::Repository
                } else if self.is_passing_in {
                    Author::Program
                } else {
                    Author::UserOrAdministrator
                };
                self.settings.merge(root, &reader.source, author);
            }
        }
        self.keep(reader, mode);
    }

    /// Opens and parses a file that exists and has not been opened before. Its value is an object, or null.
    pub(super) fn open(&mut self, path: &Path, syntax: Syntax, mode: Mode) -> Option<(Arc<Document>, Value)> {
        let text = self.files.read(path).transpose()?;
        if let Some(earlier) = self.documents.iter().find(|earlier| self.files.same(&earlier.path, path)) {
            // A file named twice loads once, and is strict if either mention is.
            if mode.is_strict() {
                for hook in &mut self.hooks {
                    hook.strict |= Arc::ptr_eq(&hook.source.document, earlier);
                }
                for flaw in &mut self.flaws {
                    flaw.strict |= Arc::ptr_eq(&flaw.document, earlier);
                }
            }
            return None;
        }
        let text = text.map_err(|error| self.missing(path, &format!("cannot read it: {error}"), mode)).ok()?;
        let document = Arc::new(Document::new(path.to_owned(), self.environment.label(path), text, syntax));
        self.documents.push(Arc::clone(&document));
        let (cause, offset) = match document.parse() {
            Ok(root @ (Value::Object(_) | Value::Null)) => return Some((document, root)),
            Ok(_) => ("expected an object".to_owned(), 0),
            Err(error) => (error.cause, error.offset),
        };
        let message = format!("{cause}, so no hook of this file is loaded");
        self.flaws.push(Flaw {
            strict: mode.is_strict(),
            ..Flaw::new("invalid-syntax", Cost::Hooks, &document, offset..offset, message)
        });
        None
    }

    pub(super) fn missing(&mut self, path: &Path, cause: &str, mode: Mode) {
        let label = self.environment.label(path);
        let document = Arc::new(Document::new(path.to_owned(), label, String::new(), Syntax::Json));
        let message = format!("{cause}, so its hooks are not loaded");
        self.flaws.push(Flaw {
            strict: mode.is_strict(),
            ..Flaw::new("unreadable-config", Cost::Hooks, &document, 0..0, message)
        });
    }

    pub(super) fn keep(&mut self, reader: Reader, mode: Mode) {
        self.flaws.extend(reader.flaws.into_iter().map(|flaw| Flaw { strict: mode.is_strict(), ..flaw }));
        if !reader.lost {
            self.hooks.extend(reader.hooks.into_iter().map(|hook| Hook { strict: mode.is_strict(), ..hook }));
        }
    }

    /// Takes over another set's settings, which rule the hooks that join a session later.
    pub fn under(mut self, settings: &Settings) -> Self {
        self.settings = settings.clone();
        self
    }

    /// Whether these hooks of an agent's start tenterhook before each tool call.
    pub fn has_an_entry_for_every_call(&self) -> bool {
        self.hooks.iter().any(|hook| {
            hook.event == "PreToolUse"
                && hook.matcher.matches_everything()
                && self.settings.switches_off(hook).is_none()
                && entry::starts_tenterhook(hook, self.environment)
        })
    }

    /// The hooks that are in force. With [`Mode::Strict`], all of them are strict.
    pub fn finish(mut self, mode: Mode) -> HookSet {
        self.drop_what_is_off();
        self.find_mcp_servers();
        for hook in &mut self.hooks {
            hook.strict |= mode.is_strict();
        }
        for flaw in &mut self.flaws {
            flaw.strict |= mode.is_strict();
        }
        HookSet { documents: self.documents, ..HookSet::new(self.hooks, self.flaws, self.settings) }
    }

    /// Drops the hooks that the settings switch off, and tenterhook's own entries.
    pub(super) fn drop_what_is_off(&mut self) {
        let mut switch = None;
        self.hooks.retain(|hook| {
            if hook.is_managed() {
                return true;
            }
            let off = self.settings.switches_off(hook);
            switch = switch.or(off);
            if off.is_some() {
                return false;
            }
            let is_entry = entry::starts_tenterhook(hook, self.environment);
            if is_entry && matches!(&hook.handler, Handler::Command(command) if entry::does_more(&command.line())) {
                let (document, span) = (&hook.source.document, hook.source.document.span(&hook.pointer));
                let message = "this hook starts `tenterhook hook` too, so tenterhook runs none of it".to_owned();
                let flaw = Flaw::new("shared-entry", Cost::Meaning, document, span, message);
                self.flaws.push(flaw.help("give the other command a hook of its own".to_owned()));
            }
            !is_entry
        });
        if let Some(Switch { document, key }) = switch {
            let (span, message) = (document.span(&format!("/{key}")), format!("`{key}` switches hooks off"));
            self.flaws.push(Flaw::new("hooks-disabled", Cost::Meaning, document, span, message));
        }
    }
}
