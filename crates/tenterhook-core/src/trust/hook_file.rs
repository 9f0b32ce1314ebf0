//! The hook files that bear on a directory, each with what the user has approved of it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::birth::{self, Repository};
use super::outline::{self, Item};
use super::record::{Choice, Record, Shelf, Texts};
use super::script_copies::ScriptCopies;
use crate::config::loader::Loader;
use crate::config::mode::Mode;
use crate::config::search::{self, Level, Location};
use crate::os::environment::Environment;
use crate::os::files::{self, Copies, Files};
use crate::os::{paths, state};
use crate::policy::repository::Checkout;

pub struct HookFile {
    pub path: PathBuf,
    /// None for the user's hook file.
    pub project: Option<PathBuf>,
    pub standing: Standing,
    has_changed: bool,
    /// The same in every worktree of a repository.
    pub(super) key: PathBuf,
    pub(super) checkout: Option<Checkout>,
    pub(super) stored: Option<Stored>,
    /// The name of the content in `standing`.
    pub(super) content: Option<String>,
    /// What was approved for an earlier clone at this path.
    pub(super) earlier_clones: Option<Copies>,
}

pub enum Standing {
    Unapproved,
    /// With the content that the file has, or else the one that was last approved in this checkout.
    Approved(Copies),
    Ignored,
    /// The approval is there but cannot be read, for this cause.
    Unknown(String),
}

pub(super) struct Stored {
    pub shelf: Shelf,
    pub record: Record,
    /// The record is that of an earlier clone at this path.
    is_anothers: bool,
}

impl HookFile {
    /// The user's hook file, then those at and above these directories, outermost first. One counts if it exists or has
    /// an approval, so neither deleting it nor hiding it behind another takes it out of force.
    ///
    /// The managed one needs no approval, and is not among them.
    pub fn all(environment: &Environment, starts: &[&Path]) -> Vec<Self> {
        let state = environment.state_dir();
        search::find(environment, starts, |location| Self::look_up(location, state.as_deref(), environment))
    }

    /// The hook files of the working directory.
    pub fn here(environment: &Environment) -> Vec<Self> {
        Self::all(environment, &[environment.working_dir()])
    }

    /// `state` is the state folder.
    pub(super) fn look_up(location: &Location, state: Option<&Path>, environment: &Environment) -> Option<Self> {
        if location.level == Level::Managed {
            return None;
        }
        let shelf = state.map(|state| Shelf::new(state, &location.in_main_worktree));
        let stored = shelf.and_then(|shelf| Some((shelf.read().transpose()?, shelf)));
        if stored.is_none() && !location.exists() {
            return None;
        }
        let Location { path, project, in_main_worktree: key, .. } = location.clone();
        let mut file = Self {
            checkout: project.as_deref().and_then(|project| birth::checkout_of(project, environment)),
            path,
            project,
            key,
            standing: Standing::Unapproved,
            has_changed: false,
            stored: None,
            content: None,
            earlier_clones: None,
        };
        if let Some((record, shelf)) = stored
            && let Err(error) = record.and_then(|record| file.weigh(shelf, record, environment))
        {
            file.standing = Standing::Unknown(error.to_string());
        }
        let is_nothing =
            matches!(file.standing, Standing::Unapproved) && file.earlier_clones.is_none() && !location.exists();
        (!is_nothing).then_some(file)
    }

    /// Finds the file's standing by its record.
    fn weigh(&mut self, shelf: Shelf, record: Record, environment: &Environment) -> io::Result<()> {
        let is_ours = |then: &Repository| self.checkout.as_ref().is_some_and(|checkout| then.is_that_of(checkout));
        let is_another_clone = record.repository.as_ref().is_some_and(|then| !is_ours(then));
        let mut stored = Stored { shelf, record, is_anothers: is_another_clone };
        let last = stored.record.last_content(&self.path, &self.key).cloned();

        if !is_another_clone && self.is_ignored(&stored.record) {
            self.standing = Standing::Ignored;
        } else if !is_another_clone && let Some((name, copies)) = self.find_content(&stored, &last, environment) {
            (self.content, self.standing) = (Some(name), Standing::Approved(copies));
        } else {
            // Format 1 and a folder outside git name no repository. There a new folder with another content tells.
            stored.is_anothers |= stored.record.repository.is_none() && self.is_in_a_new_folder(&stored.record);
            match last.as_deref().map(|last| self.copies(&stored, last)).transpose() {
                Ok(copies) if stored.is_anothers => self.earlier_clones = copies,
                Ok(Some(copies)) => {
                    (self.content, self.standing, self.has_changed) = (last, Standing::Approved(copies), true);
                }
                Ok(None) => {}
                Err(error) => return Err(error),
            }
        }
        self.stored = Some(stored);
        Ok(())
    }

    fn is_ignored(&self, record: &Record) -> bool {
        let is_new_folder = |choice: &Choice| {
            self.project.as_deref().is_some_and(|project| birth::is_another_folder(choice.folder_created, project))
        };
        match record.choice(&self.path) {
            Some(choice) => choice.ignored && !is_new_folder(choice),
            None => record.ignored && !self.is_in_a_new_folder(record),
        }
    }

    fn is_in_a_new_folder(&self, record: &Record) -> bool {
        self.main_project().is_some_and(|folder| birth::is_another_folder(record.folder_created, folder))
    }

    pub(super) fn main_project(&self) -> Option<&Path> {
        self.project.as_ref().and(self.key.ancestors().nth(2))
    }

    /// The approved content that says about hooks what the file says now. Texts are compared first, which is quick.
    fn find_content(
        &self,
        stored: &Stored,
        last: &Option<String>,
        environment: &Environment,
    ) -> Option<(String, Copies)> {
        let others = stored.record.contents.iter().rev().filter(|name| Some(*name) != last.as_ref());
        let mut unlike = Vec::new();
        for name in last.iter().chain(others) {
            let Ok(copies) = self.copies(stored, name) else { continue };
            if are_on_the_disk(&copies) {
                return Some((name.clone(), copies));
            }
            unlike.push((name.clone(), copies));
        }
        if unlike.is_empty() || !self.path.exists() {
            return None;
        }
        let present = self.outline(Files::Disk, environment);
        unlike.into_iter().find(|(_, copies)| self.outline(Files::Copies(copies.clone()), environment) == present)
    }

    pub(super) fn copies(&self, stored: &Stored, content: &str) -> io::Result<Copies> {
        let base = self.project.as_deref().unwrap_or(Path::new(""));
        let texts = stored.shelf.texts(&stored.record, content)?;
        Ok(texts.into_iter().map(|(path, text)| (base.join(path), text)).collect())
    }

    /// Loads this file alone, from the disk or from copies.
    pub fn load<'a>(&self, files: Files, environment: &'a Environment) -> Loader<'a> {
        let mut loader = Loader::new(environment);
        loader.files = files;
        if self.project.is_some() && !self.path.ends_with(search::PROJECT_FILE) {
            loader.agents_file(&self.path);
        } else {
            loader.hook_file(&self.path, self.project.as_deref());
        }
        loader
    }

    pub fn outline(&self, files: Files, environment: &Environment) -> Vec<Item> {
        outline::of(&self.load(files, environment).finish(Mode::Faithful), self.project.as_deref())
    }

    /// Whether the file says something about hooks that is not approved, so that an approved copy runs in its place.
    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    /// When the user last decided about the file in the checkout where it has this path.
    pub(super) fn decided_in(&self, checkout: &Path) -> Option<SystemTime> {
        self.stored.as_ref()?.record.choice(checkout)?.decided
    }

    /// Whether it lies in a linked worktree.
    pub fn is_in_a_worktree(&self) -> bool {
        self.key != self.path
    }

    /// Approves these copies, and makes them the ones that this checkout falls back on. With none, it has no hook file.
    pub fn approve(&self, environment: &Environment, copies: &Copies) -> io::Result<()> {
        self.store(environment, copies, Some(SystemTime::now()))
    }

    /// Stores the present texts of a file that is approved already, which spares `hook` the comparison of outlines.
    /// That is no decision of the user's, so running conversations keep their guards.
    pub fn renew(&self, environment: &Environment, copies: &Copies) -> io::Result<()> {
        self.store(environment, copies, None)
    }

    fn store(&self, environment: &Environment, copies: &Copies, decided: Option<SystemTime>) -> io::Result<()> {
        let from_project = |path: &Path| {
            let inner = self.project.as_ref().and_then(|project| path.strip_prefix(project).ok());
            inner.unwrap_or(path).to_string_lossy().into_owned()
        };
        let texts: Texts = copies.iter().map(|(path, text)| (from_project(path), text.clone())).collect();
        self.decide(environment, |shelf, record| {
            let mut content = None;
            if !texts.is_empty() {
                let name = shelf.add(&texts)?;
                record.contents.retain(|other| *other != name);
                record.contents.push(name.clone());
                ScriptCopies::new(shelf, self, &name)
                    .take_all(&self.load(Files::Copies(copies.clone()), environment).hooks);
                content = Some(name);
            }
            let choice = record.choice_mut(&self.path);
            *choice = Choice { content, decided: decided.or(choice.decided), ..Choice::default() };
            Ok(())
        })
    }

    /// Leaves the file out in this checkout, for as long as its folder lasts.
    pub fn ignore(&self, environment: &Environment) -> io::Result<()> {
        self.decide(environment, |_, record| {
            let content = record.last_content(&self.path, &self.key).cloned();
            let folder_created = self.project.as_deref().and_then(birth::of_folder);
            *record.choice_mut(&self.path) =
                Choice { content, ignored: true, folder_created, decided: Some(SystemTime::now()) };
            Ok(())
        })
    }

    /// Withdraws every approval and ignore of the file, in all of the repository's checkouts.
    pub fn forget(&self, environment: &Environment) -> io::Result<()> {
        Shelf::new(&state::folder(environment)?, &self.key).clear()
    }

    /// Whether there is anything to forget.
    pub fn has_a_record(&self) -> bool {
        self.stored.is_some() || matches!(self.standing, Standing::Unknown(_))
    }

    fn decide(
        &self,
        environment: &Environment,
        change: impl FnOnce(&Shelf, &mut Record) -> io::Result<()>,
    ) -> io::Result<()> {
        let shelf = Shelf::new(&state::folder(environment)?, &self.key);
        if self.stored.as_ref().is_some_and(|stored| stored.is_anothers) {
            shelf.clear()?;
        }
        shelf.update(|record| {
            let mut record = record.unwrap_or_default();
            self.keep_other_checkouts(&mut record);
            record.ignored = false;
            record.folder_created = self.main_project().and_then(birth::of_folder);
            record.repository = self.checkout.as_ref().map(Repository::of);
            change(&shelf, &mut record)?;
            Ok(Some(record))
        })
    }

    /// Writes down what holds in each other checkout, so that a decision here does not change it.
    fn keep_other_checkouts(&self, record: &mut Record) {
        let Some(checkout) = &self.checkout else { return };
        let Ok(in_checkout) = self.path.strip_prefix(&checkout.root) else { return };
        let is_ignored = record.ignored && !self.is_in_a_new_folder(record);
        let mut others: Vec<PathBuf> = checkout.others().iter().map(|root| root.join(in_checkout)).collect();
        others.push(self.key.clone());
        others.retain(|other| *other != self.path);
        record
            .checkouts
            .retain(|path, _| self.path == Path::new(path) || others.iter().any(|it| it == Path::new(path)));
        for other in others {
            let content = record.last_content(&other, &self.key).cloned();
            // A worktree that has nothing to keep goes on following the main checkout.
            if record.choice(&other).is_none() && (content.is_some() || is_ignored || other == self.key) {
                let folder_created = other.ancestors().nth(2).and_then(birth::of_folder);
                *record.choice_mut(&other) = Choice { content, ignored: is_ignored, folder_created, decided: None };
            }
        }
    }

    /// Where the checkout has come to a content that was approved later than its own, in another checkout, has it
    /// fall back on that one from now on.
    pub(super) fn catch_up(&self) {
        let (Some(stored), Some(content)) = (&self.stored, &self.content) else { return };
        let is_behind = |record: &Record| {
            record.last_content(&self.path, &self.key).and_then(|last| record.rank(last)) < record.rank(content)
        };
        if !is_behind(&stored.record) {
            return;
        }
        // If this cannot be written, the next event tries again.
        let _ = stored.shelf.update(|record| {
            let Some(mut record) = record.filter(is_behind) else { return Ok(None) };
            self.keep_other_checkouts(&mut record);
            record.choice_mut(&self.path).content = Some(content.clone());
            Ok(Some(record))
        });
    }
}

pub(super) fn is_at_work_in(project: &Path, environment: &Environment) -> bool {
    [environment.working_dir(), environment.project()].iter().any(|folder| paths::is_inside(folder, project))
}

/// Line ends do not count, since git may change them.
pub(super) fn are_on_the_disk(copies: &Copies) -> bool {
    copies.iter().all(|(path, copy)| files::read(path).ok().flatten().is_some_and(|text| text.lines().eq(copy.lines())))
}
