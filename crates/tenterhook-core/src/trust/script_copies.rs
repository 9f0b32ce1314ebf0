//! Copies of the scripts that an approved content names, for when git or a deletion takes one away.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::hook_file::HookFile;
use super::record::Shelf;
use super::scripts;
use crate::config::hook::Hook;
use crate::os::state;

const LARGEST_SCRIPT: u64 = 16 << 20;
const LARGEST_NEIGHBOUR: u64 = 256 << 10;
const MOST_NEIGHBOURS: usize = 64;
/// A copy that has been superseded stays so long, for the conversations that began with it.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const MOST_KEPT: usize = 32;

/// Tells cheaply whether a file has been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    pub fn of(file: &Path) -> Option<Self> {
        let found = file.metadata().ok()?;
        Some(Self { size: found.len(), modified: found.modified().ok()? })
    }
}

/// The copies for one content in one checkout.
pub struct ScriptCopies<'a> {
    shelf: &'a Shelf,
    file: &'a HookFile,
    content: &'a str,
}

impl<'a> ScriptCopies<'a> {
    pub fn new(shelf: &'a Shelf, file: &'a HookFile, content: &'a str) -> Self {
        Self { shelf, file, content }
    }

    pub fn take_all(&self, hooks: &[Hook]) {
        let Some(project) = &self.file.project else { return };
        for script in hooks.iter().flat_map(|hook| scripts::of(hook, project)) {
            self.take(&script);
        }
    }

    /// Copies a script as it is now, unless that has been done. Without a copy, a hook whose script goes missing fails.
    pub fn take(&self, script: &str) -> Option<PathBuf> {
        let project = self.file.project.as_deref()?;
        let original = project.join(script);
        // What a symlink leads to would not run from elsewhere.
        original.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= LARGEST_SCRIPT)?;
        let mut files = neighbours(&original, project);
        files.push(original.clone());
        let stamps: Vec<_> = files.iter().map(|file| (file, Stamp::of(file))).collect();
        let series = self.series(project, script);
        let folder = series.join(state::file_name(&serde_json::to_vec(&stamps).ok()?)).with_extension("");
        if !folder.is_dir() {
            // Another process may have been quicker.
            copy_into(&files, &folder).ok().or(folder.is_dir().then_some(()))?;
            remove_old(&series);
        }
        Some(folder.join(original.file_name()?))
    }

    /// The last copy that was taken in this checkout, or else in the main one.
    pub fn latest(&self, script: &str) -> Option<PathBuf> {
        let projects = self.file.project.as_deref().into_iter().chain(self.file.main_project());
        let (_, folder) = projects.into_iter().find_map(|project| by_age(&self.series(project, script)).pop())?;
        Some(folder.join(Path::new(script).file_name()?))
    }

    /// The folder of all copies of one script.
    fn series(&self, project: &Path, script: &str) -> PathBuf {
        let name = state::file_name(format!("{} {}", self.content, project.join(script).display()).as_bytes());
        self.shelf.folder().join("scripts").join(name).with_extension("")
    }
}

/// The files beside a script, which it may import or read. In the project's root, only other scripts.
fn neighbours(script: &Path, project: &Path) -> Vec<PathBuf> {
    let folder = script.parent().unwrap_or(project);
    let is_wanted = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        !name.starts_with('.')
            && (folder != project || scripts::has_a_scripts_ending(&name))
            && entry.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_NEIGHBOUR)
    };
    let entries = folder.read_dir().into_iter().flatten().flatten().filter(is_wanted);
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|file| file != script).collect();
    files.sort();
    files.truncate(MOST_NEIGHBOURS);
    files
}

/// The folder appears in one step, whole.
fn copy_into(files: &[PathBuf], folder: &Path) -> io::Result<()> {
    state::make_room(folder)?;
    let draft = tempfile::Builder::new().prefix(".").tempdir_in(folder.parent().unwrap_or(folder))?;
    for file in files {
        fs::copy(file, draft.path().join(file.file_name().unwrap_or_default()))?;
    }
    fs::rename(draft.path(), folder)
}

/// The copies of a series, the oldest first.
fn by_age(series: &Path) -> Vec<(SystemTime, PathBuf)> {
    let entries = series.read_dir().into_iter().flatten().flatten();
    let finished = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let made = |found: fs::Metadata| found.created().or_else(|_| found.modified()).ok();
    let mut folders: Vec<_> =
        finished.filter_map(|entry| Some((made(entry.metadata().ok()?)?, entry.path()))).collect();
    folders.sort();
    folders
}

fn remove_old(series: &Path) {
    let folders = by_age(series);
    for (index, pair) in folders.windows(2).enumerate() {
        let superseded = pair[1].0;
        if index + MOST_KEPT < folders.len() || superseded.elapsed().is_ok_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_dir_all(&pair[0].1);
        }
    }
}
