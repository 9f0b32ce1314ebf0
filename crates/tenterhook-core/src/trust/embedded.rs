//! Approvals for an embedding program. It runs the project's Claude Code and OpenHands files too, which under `hook`
//! are the agent's own business, so each of those needs an approval like a hook file's.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::hook_file::{HookFile, Standing};
use super::in_force::{self, InForce};
use super::outline::{self, Item};
use crate::config::HookSet;
use crate::config::document::Document;
use crate::config::loader::Loader;
use crate::config::mode::Mode;
use crate::config::search;
use crate::os::environment::Environment;
use crate::os::files::{Copies, Files};
use crate::os::paths;
use crate::verdict::Warning;

const AGENTS_FILES: [&str; 3] = [".claude/settings.json", ".claude/settings.local.json", ".openhands/hooks.json"];

/// A file of the project whose hooks wait for the user's approval.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Unapproved {
    /// Where it is.
    pub path: PathBuf,
    /// A line for each of its hooks, and for each setting that bears on hooks, to show to the user.
    pub hooks: Vec<String>,
    /// Its text and that of each file that it brings in, by path. These are what gets approved. A deleted file has none.
    pub texts: BTreeMap<PathBuf, String>,
    /// An earlier content is approved, and runs meanwhile.
    pub has_changed: bool,
}

/// The files of a project that need approval.
pub struct ProjectFiles<'a> {
    environment: &'a Environment,
    hook_files: Vec<HookFile>,
    /// Without those that an approved hook file includes, and so answers for.
    agents_files: Vec<HookFile>,
}

/// What approvals add to a set of hooks once it is complete.
#[derive(Default)]
pub struct Addendum {
    notices: Vec<String>,
    lockout: Option<String>,
    /// The texts that wait, so that a reload sees them change.
    waiting: Vec<Arc<Document>>,
}

impl<'a> ProjectFiles<'a> {
    pub fn find(environment: &'a Environment) -> Self {
        let mut hook_files = HookFile::all(environment, &[environment.project()]);
        hook_files.retain(|file| file.project.is_some());
        let is_included = |path: &Path| hook_files.iter().filter_map(approved).any(|copies| copies.contains_key(path));
        // In the home directory these are the user's own.
        let users = [environment.claude_dir(), environment.user_dir("OH_PERSISTENCE_DIR", ".openhands")];
        let is_users =
            |path: &Path| users.iter().flatten().any(|folder| path.parent().is_some_and(|it| paths::same(it, folder)));
        let mut locations = Vec::from(AGENTS_FILES.map(|name| search::in_project(environment.project(), name)));
        locations.retain(|location| !is_included(&location.path) && !is_users(&location.path));
        let state = environment.state_dir();
        let look_up = |location| HookFile::look_up(location, state.as_deref(), environment);
        let agents_files = locations.iter().filter_map(look_up).collect();
        Self { environment, hook_files, agents_files }
    }

    fn all(&self) -> impl Iterator<Item = &HookFile> {
        self.agents_files.iter().chain(&self.hook_files)
    }

    /// Loads what [`Loader::discover`] would, but the project's files only as they were approved.
    pub fn load(&self, loader: &mut Loader) -> Addendum {
        let environment = self.environment;
        let mut addendum = Addendum::default();
        loader.files = self.as_approved();
        loader.claude_code_files();
        loader.openhands_file();
        if let Some(users) = search::user_file(environment) {
            loader.hook_file(&users, None);
        }
        loader.find_mcp_servers();
        loader.files = Files::Disk;
        for file in &self.agents_files {
            self.withhold_what_waits(file, loader, &mut addendum);
        }

        let InForce { set, notices, .. } = in_force::load(&self.hook_files, "", environment, HashSet::new);
        loader.hooks.extend(set.hooks.into_iter().filter_map(Arc::into_inner));
        loader.flaws.extend(set.flaws);
        addendum.notices.extend(notices);
        addendum.lockout = addendum.lockout.or(set.lockout);
        addendum.waiting.extend(set.documents);
        for file in self.hook_files.iter().filter(|file| waits(file)) {
            addendum.waiting.extend(in_force::present(file, environment).documents);
        }
        addendum
    }

    /// The disk, with each of the project's files replaced by its approved copy, or else gone.
    fn as_approved(&self) -> Files {
        let project = self.environment.project();
        let mut replaced = BTreeMap::from([(project.join(".mcp.json"), None)]);
        replaced.extend(self.agents_files.iter().map(|file| (file.path.clone(), None)));
        for (path, text) in self.all().filter_map(approved).flatten() {
            // The rest are installed plugins, which are the user's own, and a hook file's includes, which it loads itself.
            if replaced.contains_key(path) || AGENTS_FILES.iter().any(|name| *path == project.join(name)) {
                replaced.insert(path.clone(), Some(text.clone()));
            }
        }
        Files::DiskExcept(replaced)
    }

    fn withhold_what_waits(&self, file: &HookFile, loader: &mut Loader, addendum: &mut Addendum) {
        let label = self.environment.label(&file.path);
        if let Standing::Unknown(cause) = &file.standing {
            addendum.lockout = Some(format!("The approval of {label} cannot be read ({cause}). Approve it again."));
        }
        if !waits(file) {
            return;
        }
        let present = self.present(file);
        addendum.waiting.extend(present.documents.iter().cloned());
        if file.has_changed() {
            addendum.notices.push(format!("{label} has changed. The approved copy runs until this is approved."));
        } else if outline::of(&present, file.project.as_deref()).is_empty() {
            loader.flaws.extend(present.flaws);
        } else {
            let cause = format!("{label} is not approved");
            addendum.notices.push(format!("Its hooks do not run: {cause}."));
            let hooks = present.hooks.into_iter().filter_map(Arc::into_inner);
            loader.hooks.extend(hooks.filter_map(|hook| in_force::withhold(hook, &cause)));
        }
    }

    fn present(&self, file: &HookFile) -> HookSet {
        in_force::present(file, self.environment).finish(Mode::Faithful)
    }

    pub fn unapproved(&self) -> Vec<Unapproved> {
        let describe = |file: &HookFile| {
            let set = self.present(file);
            Unapproved {
                path: file.path.clone(),
                hooks: outline::of(&set, file.project.as_deref()).iter().map(line).collect(),
                texts: set.documents.iter().map(|document| (document.path.clone(), document.text.clone())).collect(),
                has_changed: file.has_changed(),
            }
        };
        self.all()
            .filter(|file| waits(file))
            .map(describe)
            .filter(|it| it.has_changed || !it.hooks.is_empty())
            .collect()
    }

    pub fn approve(&self, shown: &Unapproved) -> io::Result<()> {
        let file = self.named(&shown.path)?;
        let set = file.load(Files::Copies(shown.texts.clone()), self.environment).finish(Mode::Faithful);
        if let Some(flaw) = set.flaws.iter().find(|flaw| flaw.closes_gates()) {
            let message = format!("approving this would block every tool call: {}", flaw.warning().message);
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        file.approve(self.environment, &shown.texts)
    }

    pub fn ignore(&self, shown: &Unapproved) -> io::Result<()> {
        self.named(&shown.path)?.ignore(self.environment)
    }

    fn named(&self, path: &Path) -> io::Result<&HookFile> {
        let unknown = || format!("{} is no file of this project that needs an approval of its own", path.display());
        self.all().find(|file| file.path == path).ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, unknown()))
    }
}

impl Addendum {
    pub fn add_to(self, set: &mut HookSet) {
        set.warnings.extend(self.notices.into_iter().map(|notice| Warning::new("unapproved", notice)));
        set.lockout = set.lockout.take().or(self.lockout);
        set.documents.extend(self.waiting);
    }
}

fn approved(file: &HookFile) -> Option<&Copies> {
    if let Standing::Approved(copies) = &file.standing { Some(copies) } else { None }
}

fn waits(file: &HookFile) -> bool {
    match file.standing {
        Standing::Unapproved | Standing::Unknown(_) => true,
        Standing::Approved(_) => file.has_changed(),
        Standing::Ignored => false,
    }
}

/// The project wrote this text, so nothing in it may steer a terminal or start a line.
fn line(item: &Item) -> String {
    let place =
        if item.matcher.is_empty() { item.event.clone() } else { format!("{} on {}", item.event, item.matcher) };
    let parts: Vec<&str> = [&place, &item.what].into_iter().chain(&item.fields).map(String::as_str).collect();
    let visible = |letter: char| match letter {
        '"' | '\'' | '\\' => letter.to_string(),
        _ => letter.escape_debug().to_string(),
    };
    parts.join("  ").chars().map(visible).collect()
}
