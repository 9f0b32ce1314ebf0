//! Finds tenterhook's hook files. Every command and the library find them here, so that all give one answer.

use std::path::{Path, PathBuf};

use crate::os::environment::Environment;
use crate::os::{files, paths};

/// Where a project keeps its hook file.
pub const PROJECT_FILE: &str = ".tenterhook/hooks.json";

/// Where the user keeps theirs.
pub fn user_file(environment: &Environment) -> Option<PathBuf> {
    Some(environment.config_dir()?.join("hooks.json"))
}

/// The directory of an administrator's hook file and `log.json`. No variable moves it, since the user sets those.
pub fn managed_dir() -> &'static Path {
    Path::new(if cfg!(windows) {
        r"C:\Program Files\tenterhook"
    } else if cfg!(target_os = "macos") {
        "/Library/Application Support/tenterhook"
    } else {
        "/etc/tenterhook"
    })
}

/// Where an administrator keeps theirs.
pub fn managed_file() -> PathBuf {
    managed_dir().join("hooks.json")
}

/// The place of the managed hook file, unless the environment is a project and nothing else.
pub fn managed(environment: &Environment) -> Option<Location> {
    let location =
        |path: PathBuf| Location { level: Level::Managed, in_main_worktree: path.clone(), path, project: None };
    environment.has_managed_level.then(managed_file).map(location)
}

/// Whose a hook file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Managed,
    User,
    Project,
}

/// A place where a hook file may be.
#[derive(Clone, Debug)]
pub struct Location {
    pub level: Level,
    pub path: PathBuf,
    /// Set for a project's file.
    pub project: Option<PathBuf>,
    /// The same file in the repository's main worktree, which stands for it in all of them. The project's directory
    /// has its [`paths::one_spelling`] here. A symlink below that is not followed, or it could borrow another's approval.
    pub in_main_worktree: PathBuf,
}

impl Location {
    /// A file that cannot be looked at counts as there, so that loading it reports the cause.
    pub fn exists(&self) -> bool {
        !self.path.symlink_metadata().is_err_and(|error| files::is_absent(&error))
    }
}

/// The managed hook file, the user's, then those in and above the directories `starts`, outermost first. A nested
/// project or repository hides none of them.
/// `look_up` gives what is known of a location, or none if it has no hook file.
pub fn find<T>(environment: &Environment, starts: &[&Path], look_up: impl Fn(&Location) -> Option<T>) -> Vec<T> {
    let mut found = Vec::new();
    let mut taken: Vec<PathBuf> = Vec::new();
    let mut seen: Vec<&Path> = Vec::new();
    for start in starts {
        if seen.contains(start) {
            continue;
        }
        let worktree = start.ancestors().find_map(Worktree::at);
        for folder in start.ancestors() {
            if seen.contains(&folder) {
                break;
            }
            seen.push(folder);
            let in_main = worktree.as_ref().and_then(|worktree| worktree.in_main(folder));
            let location = Location {
                level: Level::Project,
                path: folder.join(PROJECT_FILE),
                project: Some(folder.to_owned()),
                in_main_worktree: in_main.unwrap_or_else(|| paths::one_spelling(folder)).join(PROJECT_FILE),
            };
            if !taken.contains(&location.in_main_worktree)
                && let Some(file) = look_up(&location)
            {
                found.push(file);
                taken.push(location.in_main_worktree);
            }
        }
    }
    if let Some(path) = user_file(environment) {
        found.extend(look_up(&Location { level: Level::User, in_main_worktree: path.clone(), path, project: None }));
    }
    found.extend(managed(environment).and_then(|location| look_up(&location)));
    found.reverse();
    found
}

/// The place of another of a project's files, by its path from there.
pub fn in_project(project: &Path, file: &str) -> Location {
    let in_main = project.ancestors().find_map(Worktree::at).and_then(|worktree| worktree.in_main(project));
    Location {
        level: Level::Project,
        path: project.join(file),
        project: Some(project.to_owned()),
        in_main_worktree: in_main.unwrap_or_else(|| paths::one_spelling(project)).join(file),
    }
}

/// A linked worktree of a git repository.
struct Worktree<'a> {
    root: &'a Path,
    main: PathBuf,
}

impl<'a> Worktree<'a> {
    fn at(root: &'a Path) -> Option<Self> {
        let link = Some(root.join(".git")).filter(|link| link.is_file())?;
        let follow = |from: &Path, file: &Path, prefix: &str| {
            paths::real(&from.join(files::read(file).ok()??.strip_prefix(prefix)?.trim())).ok()
        };
        let private = follow(root, &link, "gitdir:")?;
        let common = private.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
        // Any directory can claim to be a worktree of a trusted repository. Only a real one is named back by it.
        if follow(&private, &private.join("gitdir"), "")?.parent()? != paths::real(root).ok()? {
            return None;
        }
        let is_bare = !common.ends_with(".git");
        Some(Self { root, main: if is_bare { common } else { common.parent()? }.to_owned() })
    }

    fn in_main(&self, folder: &Path) -> Option<PathBuf> {
        Some(self.main.join(folder.strip_prefix(self.root).ok()?))
    }
}
