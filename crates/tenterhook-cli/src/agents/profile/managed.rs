//! An agent's managed settings: those that an administrator makes for every user of a machine.

use std::path::PathBuf;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::document::child;

use super::entry::{FileKind, Layout};

#[derive(Clone, Copy)]
pub struct Managed {
    /// None on a system where it has no such settings.
    pub folder: fn(&Environment) -> Option<PathBuf>,
    /// The file for the entry, in that folder.
    pub file: &'static str,
    pub kind: FileKind,
    pub layout: Layout,
    /// A handler's usual keys that it knows by other names there, each with that name. The entry has both.
    pub other_names: &'static [(&'static str, &'static str)],
    /// The variable by which a user can have it read other settings in their place.
    pub moved_by: Option<&'static str>,
    /// It skips the file unless only root can change it.
    pub must_be_roots: bool,
    /// It blocks a prompt when a managed hook for that fails, and does not say why.
    pub fails_closed_on_prompts: bool,
    /// What must be set beside the entry.
    pub setting: Option<Setting>,
    /// What an administrator must know: what still gets past the entry, or what else its file does.
    pub caveat: Option<&'static str>,
}

impl Managed {
    /// A file in Claude Code's shape.
    pub const fn at(folder: fn(&Environment) -> Option<PathBuf>, file: &'static str) -> Self {
        Self {
            folder,
            file,
            kind: FileKind::Json,
            layout: Layout::UnderHooks,
            other_names: &[],
            moved_by: None,
            must_be_roots: false,
            fails_closed_on_prompts: false,
            setting: None,
            caveat: None,
        }
    }
}

/// This system's folder.
pub const fn by_system(linux: &'static str, macos: &'static str, windows: &'static str) -> &'static str {
    if cfg!(windows) {
        windows
    } else if cfg!(target_os = "macos") {
        macos
    } else {
        linux
    }
}

#[derive(Clone, Copy)]
pub struct Setting {
    /// A JSON or TOML file in the managed folder.
    pub file: &'static str,
    /// The names of the table that holds the key, the usual one first. With none, the key is at the top.
    pub table: &'static [&'static str],
    pub key: &'static str,
    pub wanted: Wanted,
}

#[derive(Clone, Copy)]
pub enum Wanted {
    /// The value that keeps a user's or a project's settings from switching hooks off.
    Flag(bool),
    /// The item of a list that has the agent load the entry's file.
    Item(&'static str),
}

impl Setting {
    pub fn name(&self) -> String {
        self.table.first().map_or(self.key.to_owned(), |table| format!("{table}.{}", self.key))
    }

    /// The name that this file has for the table, or else the usual one.
    pub fn table_in(&self, root: &Value) -> Option<&'static str> {
        self.table.iter().find(|name| root.get(name).is_some()).or(self.table.first()).copied()
    }

    pub fn pointer_in(&self, root: &Value) -> String {
        child(&self.table_in(root).map(|table| child("", table)).unwrap_or_default(), self.key)
    }

    /// Null if it is not set.
    pub fn value_in<'a>(&self, root: &'a Value) -> &'a Value {
        root.pointer(&self.pointer_in(root)).unwrap_or(&Value::Null)
    }

    pub fn holds_in(&self, root: &Value) -> bool {
        match (self.wanted, self.value_in(root)) {
            (Wanted::Flag(flag), value) => *value == flag,
            (Wanted::Item(item), value) => value.as_array().is_some_and(|items| items.iter().any(|it| it == item)),
        }
    }
}
