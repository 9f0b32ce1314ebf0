//! The changes to one agent's files. All are worked out before any is written, so a fault leaves them all as they are.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tenterhook_core::base::limits;
use tenterhook_core::os::state;

use crate::agents::profile::entry::Level;
use crate::agents::profile::managed::{Setting, Wanted};
use crate::agents::profile::settings::is_toml;
use crate::entry::{Group, Place, file, setting};

/// While this file is in an agent's managed folder, the setting there is tenterhook's and not the administrator's.
const RECEIPT: &str = "tenterhook-added.txt";

pub struct Changes<'a> {
    place: &'a Place,
    files: Vec<Change>,
    /// The setting that is added for a managed entry.
    pub added_setting: Option<Setting>,
}

/// None stands for a file that is not there.
struct Change {
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
}

impl<'a> Changes<'a> {
    /// What makes these groups the entry. With none, the entry is removed.
    pub fn plan(place: &'a Place, groups: &[Group]) -> anyhow::Result<Self> {
        let mut changes = Self { place, files: Vec::new(), added_setting: None };
        let setting = place.managed().and_then(|managed| managed.setting);
        if groups.is_empty()
            && let Some(setting) = setting
        {
            changes.remove_setting(&setting)?;
        }
        for (part, groups) in place.files(groups) {
            changes.edit(&part.path, |text| file::with_entry(text, &part.format(), groups))?;
        }
        if !groups.is_empty()
            && let Some(setting) = setting
        {
            changes.add_setting(&setting)?;
        }
        changes.files.retain(|change| change.new != change.old);
        Ok(changes)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn write(&self) -> std::io::Result<()> {
        self.files.iter().try_for_each(|change| match &change.new {
            Some(text) => state::replace(&change.path, text),
            None => self.remove(&change.path),
        })
    }

    fn add_setting(&mut self, setting: &Setting) -> anyhow::Result<()> {
        if !self.edit(&self.place.beside(setting.file), |text| setting::with(text, setting))? {
            return Ok(());
        }
        self.added_setting = Some(*setting);
        if let Wanted::Flag(_) = setting.wanted {
            let (name, file) = (setting.name(), setting.file);
            let note = format!("tenterhook added `{name}` to {file}. `tenterhook uninstall --managed` removes it.\n");
            self.edit(&self.place.beside(RECEIPT), |_| Ok(Some(note)))?;
        }
        Ok(())
    }

    fn remove_setting(&mut self, setting: &Setting) -> anyhow::Result<()> {
        let is_ours = match setting.wanted {
            Wanted::Flag(_) => self.edit(&self.place.beside(RECEIPT), |_| Ok(None))?,
            Wanted::Item(_) => true,
        };
        if is_ours {
            self.edit(&self.place.beside(setting.file), |text| setting::without(text, setting))?;
        }
        Ok(())
    }

    /// Changes a file as the earlier edits have left it, and tells whether that made a difference.
    fn edit(
        &mut self,
        path: &Path,
        change: impl FnOnce(Option<&str>) -> anyhow::Result<Option<String>>,
    ) -> anyhow::Result<bool> {
        let apply = || {
            if self.files.iter().all(|file| file.path != path) {
                let old = read(path)?;
                self.files.push(Change { path: path.to_owned(), new: old.clone(), old });
            }
            let file = self.files.iter_mut().find(|file| file.path == path).expect("it was just added");
            let new = change(file.new.as_deref())?;
            Ok(std::mem::replace(&mut file.new, new) != file.new)
        };
        let has_changed: anyhow::Result<bool> = apply();
        if path == self.place.path { has_changed } else { has_changed.context(path.display().to_string()) }
    }

    fn remove(&self, path: &Path) -> std::io::Result<()> {
        let format = self.place.format();
        if path.is_symlink() && !format.kind.is_generated() {
            return state::replace(path, if is_toml(path) { "" } else { "{}\n" });
        }
        std::fs::remove_file(path)?;
        let own_folders = match self.place.level {
            Level::Project => format.project_file.matches('/').count(),
            Level::User => format.user_file.matches('/').count() + 1,
            Level::Managed => path.strip_prefix(self.place.beside("")).map_or(0, |file| file.iter().count()),
        };
        for folder in path.ancestors().skip(1).take(own_folders) {
            // This only succeeds if the folder is empty, and then it would make the agent seem to be in use.
            let _ = std::fs::remove_dir(folder);
        }
        Ok(())
    }
}

fn read(path: &Path) -> anyhow::Result<Option<String>> {
    match path.metadata() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() || found.len() > limits::CONFIG as u64 => {
            anyhow::bail!("it is not a file of at most {} MiB", limits::CONFIG >> 20)
        }
        // Not decoded leniently, since writing that back would change bytes that are not ours.
        _ => Ok(Some(std::fs::read_to_string(path)?)),
    }
}
