//! The rules that a conversation began with, where they have no approval. An edit changes those at once, but git does
//! not take them away.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::hook_file::{self, HookFile};
use super::script_copies::Stamp;
use crate::config::hook::Hook;
use crate::config::loader::Loader;
use crate::os::environment::Environment;
use crate::os::files::{Copies, Files};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct HeldRules {
    pub path: PathBuf,
    project: PathBuf,
    copies: Copies,
    /// When the user had last decided about the file.
    decided: Option<SystemTime>,
    /// git's index, and its stamp at the last event.
    index_file: PathBuf,
    index: Option<Stamp>,
    /// git has changed the file, or taken it away.
    is_replaced: bool,
}

impl HeldRules {
    /// Those of the file as `present` has loaded it, if it is in a repository and has any.
    pub fn of(file: &HookFile, present: &Loader) -> Option<Self> {
        let index_file = file.checkout.as_ref()?.git_file("index");
        // A path that is no text could not be stored.
        let can_be_stored = present.documents.iter().all(|document| document.path.to_str().is_some());
        if !can_be_stored || !present.hooks.iter().any(Hook::is_rule) {
            return None;
        }
        Some(Self {
            path: file.path.clone(),
            project: file.project.clone()?,
            copies: present.documents.iter().map(|document| (document.path.clone(), document.text.clone())).collect(),
            decided: file.decided_in(&file.path),
            index: Stamp::of(&index_file),
            index_file,
            is_replaced: false,
        })
    }

    /// Takes note of what has become of the file, and tells whether these rules are still the conversation's.
    pub fn follow(&mut self, hook_files: &[HookFile]) -> bool {
        if hook_files.iter().any(|file| file.decided_in(&self.path) > self.decided) {
            return false;
        }
        let index = Stamp::of(&self.index_file);
        let earlier = std::mem::replace(&mut self.index, index);
        if hook_file::are_on_the_disk(&self.copies) {
            self.is_replaced = false;
            return true;
        }
        self.is_replaced |= index != earlier || self.index_file.with_extension("lock").exists();
        self.is_replaced
    }

    /// The rules, if the file no longer gives them and the conversation is still in its project.
    pub fn missing(&self, environment: &Environment) -> Vec<Hook> {
        if !self.is_replaced || !hook_file::is_at_work_in(&self.project, environment) {
            return Vec::new();
        }
        let mut loader = Loader::new(environment);
        loader.files = Files::Copies(self.copies.clone());
        loader.hook_file(&self.path, Some(&self.project));
        loader.hooks.into_iter().filter(Hook::is_rule).collect()
    }
}
