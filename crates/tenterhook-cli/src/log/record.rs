//! A call, joined from its lines; or an event that is about no call.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use tenterhook::{Decision, Outcome};
use tenterhook_core::audit::line::{Ending, Line, LoggedHook, Origin, Word};
use tenterhook_core::audit::store::Segment;
use tenterhook_core::audit::whereabouts::Whereabouts;
use tenterhook_core::event::table::CallStep;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Succeeded,
    Failed,
    /// It ended, and the agent does not say how
    Finished,
    Blocked,
    /// It is still running, the user refused it, or the agent ended first
    Unfinished,
    /// No end was logged, and a hook that the agent runs by itself may have blocked it
    Unknown,
}

impl std::fmt::Display for Status {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl From<Ending> for Status {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Succeeded => Self::Succeeded,
            Ending::Failed => Self::Failed,
            Ending::Finished => Self::Finished,
            Ending::Blocked => Self::Blocked,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Call,
    /// An event that belongs to no call, such as a prompt.
    Event,
}

/// What the table and the statistics need of one hook's run.
pub struct HookRun {
    pub name: String,
    pub source: String,
    /// `None` for an outcome that only a later release knows.
    pub outcome: Option<Outcome>,
    pub blocks: bool,
    pub warned: bool,
    pub matched: Option<String>,
    pub duration_ms: f64,
}

impl From<LoggedHook<'_>> for HookRun {
    fn from(hook: LoggedHook) -> Self {
        let outcome = match hook.outcome {
            Word::Known(outcome) => Some(outcome),
            Word::Unknown(_) => None,
        };
        let blocks = hook.blocks();
        Self {
            name: hook.name.into(),
            source: hook.source.into(),
            outcome,
            blocks,
            warned: hook.warned,
            matched: hook.matched,
            duration_ms: hook.duration_ms,
        }
    }
}

/// Where a line is stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub segment: Segment,
    pub offset: u64,
    pub length: u64,
}

/// Where the next records come from.
pub struct Source {
    folder: Arc<Path>,
    whereabouts: Arc<Whereabouts>,
}

impl Source {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), whereabouts: Arc::default() }
    }

    /// Most lines have the whereabouts of the one before, so nothing is copied for them.
    pub fn follow(&mut self, line: &Line) {
        let Whereabouts { project, repository, user, machine } = &*self.whereabouts;
        let given = [&line.project, &line.repository, &line.user, &line.machine].map(|text| text.0.as_deref());
        if given != [project, repository, user, machine].map(Option::as_deref) {
            let [project, repository, user, machine] = given.map(|text| text.map(str::to_owned));
            self.whereabouts = Arc::new(Whereabouts { project, repository, user, machine });
        }
    }
}

/// What is held of a record while the log streams by. [`Detail`](super::detail::Detail) is the whole of it.
pub struct Record {
    /// Counts the records in the order in which they began.
    pub number: u64,
    /// The directory of its log.
    pub folder: Arc<Path>,
    /// Shared by the records that have the same.
    pub whereabouts: Arc<Whereabouts>,
    pub is_call: bool,
    /// The first of its events.
    pub event: String,
    pub time: Timestamp,
    pub host: String,
    pub session_id: String,
    pub agent_id: String,
    pub id: String,
    pub parent_id: String,
    pub tool_name: String,
    pub subject: String,
    /// A call has one once it is complete; another event only if it was blocked.
    pub status: Option<Status>,
    pub reason: Option<String>,
    pub blocked_by: Vec<String>,
    pub duration_ms: Option<f64>,
    pub hooks: Vec<HookRun>,
    pub places: Vec<Place>,
    pub is_made_up: bool,
    pub is_guessed: bool,
    pub is_rewritten: bool,
    pub is_paused: bool,
    pub is_deferred: bool,
    pub was_asked: bool,
    has_unseen_hooks: bool,
    /// When the hooks last let the call go on.
    cleared: Option<Timestamp>,
}

impl Record {
    pub(super) fn new(number: u64, kind: Kind, source: &Source, line: Line, place: Place) -> Self {
        let mut record = Self {
            number,
            folder: Arc::clone(&source.folder),
            whereabouts: Arc::clone(&source.whereabouts),
            is_call: kind == Kind::Call,
            event: line.event.as_ref().into(),
            time: line.time,
            host: line.host.as_ref().into(),
            session_id: line.session_id.to_owned(),
            agent_id: line.agent_id.to_owned(),
            id: line.tool_use_id.to_owned(),
            parent_id: line.parent_tool_use_id.to_owned(),
            tool_name: line.tool_name.to_owned(),
            subject: line.subject.to_owned(),
            status: None,
            reason: None,
            blocked_by: Vec::new(),
            duration_ms: None,
            hooks: Vec::new(),
            places: Vec::new(),
            is_made_up: false,
            is_guessed: false,
            is_rewritten: false,
            is_paused: false,
            is_deferred: false,
            was_asked: false,
            has_unseen_hooks: false,
            cleared: None,
        };
        record.add(line, place);
        record
    }

    pub(super) fn add(&mut self, line: Line, place: Place) {
        self.places.push(place);
        self.is_made_up |= line.id_origin.is_some();
        self.is_guessed |= line.id_origin == Some(Word::Known(Origin::Guessed));
        self.is_paused |= line.warnings.iter().any(|warning| warning.code == "paused");
        self.is_deferred = line.decides(Decision::Defer);
        self.was_asked |= line.spec().call == Some(CallStep::AsksPermission);
        self.has_unseen_hooks |= line.unseen_hooks;
        if line.rewritten {
            self.is_rewritten = true;
            self.subject = line.subject.to_owned();
        }
        if line.decides(Decision::Block) {
            self.status = Some(Status::Blocked);
            self.reason = line.reason.clone();
            self.blocked_by =
                line.hooks.iter().filter(|hook| hook.blocks()).map(|hook| hook.name.to_string()).collect();
        }
        match line.ending {
            Some(ending) if self.is_call => {
                self.status = Some(ending.into());
                if ending != Ending::Blocked {
                    self.duration_ms = self.tool_duration_ms(&line);
                }
            }
            _ => self.cleared = Some(line.time),
        }
        self.hooks.reserve_exact(line.hooks.len());
        self.hooks.extend(line.hooks.into_iter().map(HookRun::from));
    }

    /// The agent's own figure, or else the time between the hooks before the call and those after it.
    fn tool_duration_ms(&self, last: &Line) -> Option<f64> {
        if let Some(reported) = &last.duration_ms {
            return reported.as_f64();
        }
        // A line is written once its hooks are done, and their time is not the tool's.
        let hooks_ms = last.hooks.iter().map(|hook| hook.duration_ms).fold(0.0, f64::max);
        let between_micros = last.time.duration_since(self.cleared?).as_micros() as f64;
        Some((between_micros - hooks_ms * 1000.0).max(0.0).round() / 1000.0)
    }

    /// Ends a call as the call inside it has ended.
    pub(super) fn end_as(&mut self, inner: &Self) {
        (self.status, self.duration_ms) = (inner.status, inner.duration_ms);
        (self.reason, self.blocked_by) = (inner.reason.clone(), inner.blocked_by.clone());
    }

    /// The status of a call whose end is not in the log.
    pub(super) fn status_without_an_end(&self) -> Status {
        if self.has_unseen_hooks { Status::Unknown } else { Status::Unfinished }
    }

    /// Whether people want to see it without asking for every event.
    pub fn is_notable(&self) -> bool {
        self.is_call || ["Pause", "Ignore", "Forget"].contains(&self.event.as_str()) || self.status.is_some()
    }
}
