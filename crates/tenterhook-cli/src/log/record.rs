//! A call, joined from its lines; or an event that is about no call.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenterhook_core::audit::store::Segment;

use super::line::{HookRun, Line};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Succeeded,
    Failed,
    /// It ended, and the agent does not say how
    Finished,
    Blocked,
    /// It is still running, the user refused it, or the agent ended first
    Unfinished,
}

impl std::fmt::Display for Status {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// Where a line is stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub segment: Segment,
    pub offset: u64,
    pub length: u64,
}

/// What is held of a record while the log streams by. [`Detail`](super::detail::Detail) is the whole of it.
pub struct Record {
    /// Counts the records in the order in which they began.
    pub number: u64,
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
    /// When the hooks last let the call go on.
    cleared: Option<Timestamp>,
}

impl Record {
    pub(super) fn new(number: u64, is_call: bool, line: Line, place: Place) -> Self {
        let mut record = Self {
            number,
            is_call,
            event: line.event.as_ref().into(),
            time: line.time,
            host: line.host.as_ref().into(),
            session_id: line.session_id.as_ref().into(),
            agent_id: line.agent_id.as_ref().into(),
            id: line.tool_use_id.as_ref().into(),
            parent_id: line.parent_tool_use_id.as_ref().into(),
            tool_name: line.tool_name.as_ref().into(),
            subject: line.subject.as_ref().into(),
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
            cleared: None,
        };
        record.add(line, place);
        record
    }

    pub(super) fn add(&mut self, mut line: Line, place: Place) {
        self.places.push(place);
        self.is_made_up |= !line.id_origin.is_empty();
        self.is_guessed |= line.id_origin == "guessed";
        self.is_paused |= line.warnings.iter().any(|warning| warning.code == "paused");
        self.is_deferred = line.decision == "defer";
        self.was_asked |= line.event == "PermissionRequest";
        if line.rewritten {
            (self.is_rewritten, self.subject) = (true, line.subject.into());
        }
        if line.decision == "block" {
            (self.status, self.reason) = (Some(Status::Blocked), line.reason);
            self.blocked_by = line.hooks.iter().filter(|hook| hook.blocks()).map(|hook| hook.name.clone()).collect();
        }
        match line.ending.filter(|_| self.is_call) {
            None => self.cleared = Some(line.time),
            Some(Status::Blocked) => self.status = Some(Status::Blocked),
            Some(status) => {
                // A line is written once its hooks are done, and their time is not the tool's.
                let hooks_ms = line.hooks.iter().map(|hook| hook.duration_ms).fold(0.0, f64::max);
                let between = |start| line.time.duration_since(start).as_micros() as f64;
                let measured = self.cleared.map(|start| (between(start) - hooks_ms * 1000.0).max(0.0).round() / 1000.0);
                (self.status, self.duration_ms) = (Some(status), line.duration_ms.or(measured));
            }
        }
        match self.hooks.is_empty() {
            true => self.hooks = line.hooks,
            false => self.hooks.append(&mut line.hooks),
        }
    }

    /// Ends a call as the call inside it has ended.
    pub(super) fn end_as(&mut self, inner: &Self) {
        (self.status, self.duration_ms) = (inner.status, inner.duration_ms);
        (self.reason, self.blocked_by) = (inner.reason.clone(), inner.blocked_by.clone());
    }

    /// Whether people want to see it without asking for every event.
    pub fn is_notable(&self) -> bool {
        self.is_call || self.event == "Pause" || self.status.is_some()
    }
}
