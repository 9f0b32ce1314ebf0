//! The guards that a conversation began with. They hold until it ends, whatever is checked out in the meantime.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::held_rules::HeldRules;
use super::history::{self, Absence};
use super::hook_file::{self, HookFile};
use super::script_copies::{ScriptCopies, Stamp};
use super::scripts;
use super::start::Start;
use crate::config::hook::Hook;
use crate::config::loader::Loader;
use crate::config::search::{Level, Location};
use crate::event::Event;
use crate::event::table::Boundary;
use crate::os::environment::Environment;
use crate::os::{file_size, state};

/// What one conversation holds on to. The default belongs to none, and so keeps nothing from one event to the next.
#[derive(Default)]
pub struct Held {
    file: Option<PathBuf>,
    state: State,
    as_read: Option<State>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct State {
    /// The day of the last event. It keeps the file from being swept away as long over.
    day: u64,
    has_ended: bool,
    start: Option<Start>,
    /// Whether the agent's settings had an entry at the first event.
    had_an_entry: Option<bool>,
    /// By each hook file's path in the main checkout.
    files: BTreeMap<String, Began>,
    /// The same for files, or changes to them, that are not approved.
    rules: BTreeMap<String, HeldRules>,
    /// What git has said of each missing file.
    absences: BTreeMap<String, Answer>,
}

/// One hook file, as the conversation began with it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Began {
    pub content: String,
    pub extent: Extent,
    /// By their paths from the project.
    pub scripts: BTreeMap<String, Script>,
    /// The hook file's path in the checkout where it began.
    checkout: PathBuf,
    /// When the user had last decided there.
    decided: Option<SystemTime>,
    /// Of git's index, at the last event. git writes that whenever it changes the working tree.
    index: Option<Stamp>,
}

/// How much of a content runs.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Extent {
    Whole,
    RulesOnly,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Script {
    pub copy: PathBuf,
    /// Of the script in the working tree, at the last event.
    stamp: Option<Stamp>,
    /// git has put another text in its place.
    pub is_replaced: bool,
}

impl Script {
    pub fn needs_its_copy(&self) -> bool {
        self.is_replaced || self.stamp.is_none()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Answer {
    absence: Absence,
    /// It holds while git's index has this stamp.
    index: Stamp,
}

impl Held {
    /// That of the event's conversation. The project is no part of its name, since an agent can move to another.
    pub fn open(environment: &Environment, agent: &str, event: &Event) -> Self {
        let session = event.text("session_id").filter(|id| !id.is_empty());
        let (Some(session), Ok(folder)) = (session, state::folder(environment)) else { return Self::default() };
        let name = state::file_name(format!("{agent} {session}").as_bytes());
        let file = folder.join(state::SESSIONS).join(name).with_extension("held");
        let as_read: Option<State> = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());

        let boundary = event.spec().boundary;
        let is_resumed = boundary == Some(Boundary::SessionStarts) && event.text("source") == Some("resume");
        let goes_on = |state: &State| !state.has_ended || is_resumed || boundary == Some(Boundary::SessionEnds);
        let fresh = || State { start: Start::in_folder(environment.project()), ..State::default() };
        let mut state = as_read.clone().filter(goes_on).unwrap_or_else(fresh);
        state.has_ended = boundary == Some(Boundary::SessionEnds);
        state.day = state::now() / (24 * 3600);
        Self { file: Some(file), state, as_read }
    }

    /// Writes it, if it has changed. Two events side by side see the same files, so either's write will do.
    pub fn save(&self) -> io::Result<()> {
        let Some(file) = self.file.as_ref().filter(|_| self.as_read.as_ref() != Some(&self.state)) else {
            return Ok(());
        };
        let bytes = serde_json::to_vec(&self.state)?;
        file_size::check(bytes.len())?;
        state::make_room(file)?;
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
        draft.write_all(&bytes)?;
        draft.persist(file)?;
        Ok(())
    }

    pub fn start(&self) -> Option<&Start> {
        self.state.start.as_ref()
    }

    /// `has_one` is asked at the first event.
    pub fn began_with_an_entry(&mut self, has_one: impl FnOnce() -> bool) -> bool {
        self.file.is_some() && *self.state.had_an_entry.get_or_insert_with(has_one)
    }

    /// The hook files that the conversation began with here and that are not among those found, as happens when a
    /// worktree is cut off from its repository.
    pub(super) fn lost_files(&self, found: &[HookFile], environment: &Environment) -> Vec<HookFile> {
        let look_up = |(key, began): (&String, &Began)| {
            let project = began.checkout.ancestors().nth(2).filter(|_| began.checkout != Path::new(key))?;
            if found.iter().any(|file| file.key == Path::new(key)) || !hook_file::is_at_work_in(project, environment) {
                return None;
            }
            let (path, project) = (began.checkout.clone(), Some(project.to_owned()));
            let location = Location { level: Level::Project, path, project, in_main_worktree: key.into() };
            HookFile::look_up(&location, environment.state_dir().as_deref(), environment)
        };
        self.state.files.iter().filter_map(look_up).collect()
    }

    /// The unapproved rules that git has taken away, each with its file.
    pub(super) fn lost_rules(&mut self, found: &[HookFile], environment: &Environment) -> Vec<(PathBuf, Vec<Hook>)> {
        self.state.rules.retain(|_, rules| rules.follow(found));
        self.state.rules.values().map(|rules| (rules.path.clone(), rules.missing(environment))).collect()
    }

    /// Holds on to the rules that `present` has loaded from the file, unless the conversation has begun with others.
    pub(super) fn begin_rules(&mut self, file: &HookFile, present: &Loader) {
        let key = file.key.to_string_lossy();
        if self.file.is_some()
            && !self.state.rules.contains_key(&*key)
            && let Some(rules) = HeldRules::of(file, present)
        {
            self.state.rules.insert(key.into_owned(), rules);
        }
    }

    pub(super) fn began(&self, file: &HookFile) -> Option<&Began> {
        self.state.files.get(&*file.key.to_string_lossy())
    }

    /// Lets go of what the user has since decided anew, and takes note of what has become of the scripts.
    pub(super) fn follow(&mut self, file: &HookFile) {
        let key = file.key.to_string_lossy();
        let Some(began) = self.state.files.get_mut(&*key) else { return };
        let Some(stored) = &file.stored else { return };
        if file.decided_in(&began.checkout) > began.decided || stored.record.rank(&began.content).is_none() {
            self.state.files.remove(&*key);
            return;
        }
        let Some(project) = file.project.as_ref().filter(|_| !began.scripts.is_empty()) else { return };
        let index = index_stamp(file);
        let is_git_at_work = || file.checkout.as_ref().is_some_and(|it| it.git_file("index.lock").exists());
        for (name, script) in &mut began.scripts {
            let original = project.join(name);
            let stamp = Stamp::of(&original);
            if stamp == script.stamp {
                continue;
            }
            script.stamp = stamp;
            if fs::read(&original).is_ok_and(|text| fs::read(&script.copy).is_ok_and(|copy| copy == text)) {
                script.is_replaced = false;
            } else if script.is_replaced || index != began.index || is_git_at_work() {
                script.is_replaced = true;
            } else if let Some(copy) = ScriptCopies::new(&stored.shelf, file, &began.content).take(name) {
                // An edit takes effect at once.
                script.copy = copy;
            }
        }
        began.index = index;
    }

    /// Holds on to the file's content, which has these hooks, unless the conversation has begun with another.
    pub(super) fn begin(&mut self, file: &HookFile, extent: Extent, hooks: &[Hook], environment: &Environment) {
        let (Some(stored), Some(content)) = (&file.stored, &file.content) else { return };
        if self.file.is_none() || self.began(file).is_some() {
            return;
        }
        let mut held = BTreeMap::new();
        if let Some(project) = &file.project {
            for name in hooks.iter().flat_map(|hook| scripts::of(hook, project)) {
                let stamp = Stamp::of(&project.join(&name));
                let copy = match stamp {
                    Some(_) => ScriptCopies::new(&stored.shelf, file, content).take(&name),
                    None => self.stand_in(file, &name, environment),
                };
                held.extend(copy.map(|copy| (name, Script { copy, stamp, is_replaced: false })));
            }
        }
        let began = Began {
            content: content.clone(),
            extent,
            scripts: held,
            checkout: file.path.clone(),
            decided: file.decided_in(&file.path),
            index: index_stamp(file),
        };
        self.state.files.insert(file.key.to_string_lossy().into_owned(), began);
    }

    /// The copy to run for a script of the file's present content that is missing.
    pub(super) fn stand_in(&mut self, file: &HookFile, script: &str, environment: &Environment) -> Option<PathBuf> {
        if let Some(held) = self.began(file).and_then(|began| began.scripts.get(script)) {
            return Some(held.copy.clone());
        }
        let copy = ScriptCopies::new(&file.stored.as_ref()?.shelf, file, file.content.as_ref()?).latest(script)?;
        let absence = self.absence(file, &file.project.as_ref()?.join(script), environment);
        (absence != Absence::NotYetAdded).then_some(copy)
    }

    /// Why a file in the hook file's checkout is missing. git is asked once for each state of the checkout.
    pub(super) fn absence(&mut self, file: &HookFile, missing: &Path, environment: &Environment) -> Absence {
        let (Some(checkout), Some(index)) = (&file.checkout, index_stamp(file)) else { return Absence::Deleted };
        let key = missing.to_string_lossy().into_owned();
        if let Some(answer) = self.state.absences.get(&key).filter(|answer| answer.index == index) {
            return answer.absence;
        }
        let absence = history::absence(&checkout.root, missing, environment);
        self.state.absences.insert(key, Answer { absence, index });
        absence
    }
}

fn index_stamp(file: &HookFile) -> Option<Stamp> {
    Stamp::of(&file.checkout.as_ref()?.git_file("index"))
}
