//! The hook files that bear on a directory, each with what the user last approved of it.

use std::collections::BTreeMap;
use std::io::{self};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::config::search::{self, Level, Location};
use crate::os::environment::Environment;
use crate::os::files::{self, Copies};
use serde::{Deserialize, Serialize};

use crate::os::state;

/// The format of an approval. Every later release reads it.
const VERSION: u32 = 1;

pub struct HookFile {
    pub path: PathBuf,
    /// None for the user's hook file.
    pub project: Option<PathBuf>,
    /// The same in every worktree of a repository.
    key: PathBuf,
    pub standing: Standing,
    /// When the directory that was approved had been made.
    approved_folder: Option<SystemTime>,
}

pub enum Standing {
    Unapproved,
    Approved(Copies),
    Ignored,
    /// The approval is there but cannot be read, for this cause.
    Unknown(String),
}

#[derive(Serialize, Deserialize)]
struct Approval {
    version: u32,
    /// For people who look into the store; the file's name is a hash of it.
    hook_file: String,
    ignored: bool,
    /// The hook file and all that it includes. Paths are from the project, where they lie in it.
    files: BTreeMap<String, String>,
    /// Tells the project from a later one at the same path, where the file system knows.
    #[serde(default)]
    folder_created: Option<SystemTime>,
}

impl Approval {
    fn read(file: &Path) -> io::Result<Option<Self>> {
        match std::fs::read(file) {
            Ok(bytes) => Ok(Some(serde_json::from_slice(&bytes)?)),
            Err(error) if files::is_absent(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl HookFile {
    /// The managed one needs no approval, and is not among them.
    ///
    /// The user's hook file, then those at and above these directories, outermost first. One counts if it exists or has
    /// an approval, so neither deleting it nor hiding it behind another takes it out of force.
    pub fn all(environment: &Environment, starts: &[&Path]) -> Vec<Self> {
        let store = store(environment).ok();
        search::find(environment, starts, |location| Self::look_up(store.as_deref(), location))
    }

    /// The hook files of the working directory.
    pub fn here(environment: &Environment) -> Vec<Self> {
        Self::all(environment, &[environment.working_dir()])
    }

    fn look_up(store: Option<&Path>, location: &Location) -> Option<Self> {
        if location.level == Level::Managed {
            return None;
        }
        let stored =
            store.and_then(|store| Approval::read(&store.join(file_name(&location.in_main_worktree))).transpose());
        let approved_folder = stored.iter().flatten().find_map(|approval| approval.folder_created);
        let standing = match stored {
            None if location.exists() => Standing::Unapproved,
            None => return None,
            Some(Err(error)) => Standing::Unknown(error.to_string()),
            Some(Ok(approval)) if approval.version > VERSION => {
                Standing::Unknown("a later tenterhook wrote it".to_owned())
            }
            Some(Ok(approval)) if approval.ignored => Standing::Ignored,
            Some(Ok(approval)) => {
                let base = location.project.as_deref().unwrap_or(Path::new(""));
                Standing::Approved(approval.files.into_iter().map(|(path, text)| (base.join(path), text)).collect())
            }
        };
        let Location { path, project, in_main_worktree: key, .. } = location.clone();
        Some(Self { path, project, key, standing, approved_folder })
    }

    /// Whether a file differs from its approved copy in more than its line ends, which git may change.
    pub fn has_changed(&self) -> bool {
        let Standing::Approved(copies) = &self.standing else { return false };
        let is_same = |(path, copy): (&PathBuf, &String)| {
            files::read(path).ok().flatten().is_some_and(|text| text.lines().eq(copy.lines()))
        };
        !copies.iter().all(is_same)
    }

    /// Whether the project's directory is another than the one that was approved, as after cloning to the same path.
    pub fn is_in_a_new_folder(&self) -> bool {
        self.approved_folder.zip(self.folder_created()).is_some_and(|(then, now)| then != now)
    }

    fn folder_created(&self) -> Option<SystemTime> {
        self.project.as_ref().and(self.key.ancestors().nth(2))?.metadata().ok()?.created().ok()
    }

    /// The file of the repository's main worktree, if this is a linked one and that one is there.
    pub fn twin(&self) -> Option<&Path> {
        (self.key != self.path && self.key.exists()).then_some(&self.key)
    }

    /// Makes these copies the ones that `hook` runs. With none, the approval is withdrawn.
    pub fn approve(&self, environment: &Environment, copies: &Copies) -> io::Result<()> {
        if copies.is_empty() {
            return std::fs::remove_file(store(environment)?.join(file_name(&self.key)));
        }
        let stored = |path: &'_ PathBuf| {
            self.project
                .as_ref()
                .and_then(|project| path.strip_prefix(project).ok())
                .unwrap_or(path)
                .to_string_lossy()
                .into_owned()
        };
        self.save(
            environment,
            Choice::Approve(copies.iter().map(|(path, text)| (stored(path), text.clone())).collect()),
        )
    }

    pub fn ignore(&self, environment: &Environment) -> io::Result<()> {
        self.save(environment, Choice::Ignore)
    }

    fn save(&self, environment: &Environment, choice: Choice) -> io::Result<()> {
        let (ignored, files) = match choice {
            Choice::Approve(files) => (false, files),
            Choice::Ignore => (true, BTreeMap::new()),
        };
        let (hook_file, folder_created) = (self.key.display().to_string(), self.folder_created());
        let approval = Approval { version: VERSION, hook_file, ignored, files, folder_created };
        let path = store(environment)?.join(file_name(&self.key));
        state::make_room(&path)?;
        state::replace(&path, &serde_json::to_string(&approval)?)
    }
}

/// What the user decided about a hook file.
enum Choice {
    /// With the text of each file that was reviewed, by path.
    Approve(BTreeMap<String, String>),
    Ignore,
}

fn store(environment: &Environment) -> io::Result<PathBuf> {
    Ok(state::folder(environment)?.join("trust"))
}

fn file_name(key: &Path) -> String {
    state::file_name(key.as_os_str().as_encoded_bytes())
}
