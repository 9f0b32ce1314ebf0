//! Joins the lines of a call, by its id within its session.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use tenterhook::Decision;
use tenterhook_core::audit::line::Line;
use tenterhook_core::audit::store::Segment;
use tenterhook_core::event::table::{Boundary, CallStep};

use super::record::{Kind, Place, Record, Source, Status};

/// A call without a result is given up after this long, or after this many later records. That bounds the memory.
pub const LONGEST_CALL: SignedDuration = SignedDuration::from_hours(24);
const MOST_BETWEEN: u64 = 50_000;
/// How far back a line is matched by something other than an open call's id.
const RECENT: usize = 256;

pub struct Pairing {
    source: Source,
    /// The calls that await their end, by their number.
    open: BTreeMap<u64, Box<Record>>,
    numbers: HashMap<String, u64>,
    recently_blocked: VecDeque<String>,
    count: u64,
    /// The complete records, in the order in which they ended.
    pub done: VecDeque<Box<Record>>,
}

/// What a waiting call has in common with a `PermissionRequest`, from the worst match to the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Neither,
    Tool,
    Subject,
    Both,
}

fn key(host: &str, session_id: &str, id: &str) -> String {
    [host, session_id, id].join("\0")
}

/// Whether a call is of the line's conversation. An agent may give a subagent's calls a session of their own, with the
/// subagent's id, and yet name its parent's session in other events about it.
fn is_of_its_session(call: &Record, line: &Line) -> bool {
    let is_its_subagents = !line.agent_id.is_empty() && call.session_id == *line.agent_id;
    call.host == line.host && (call.session_id == *line.session_id || is_its_subagents)
}

impl Pairing {
    pub fn new(folder: &Path) -> Self {
        Self {
            source: Source::new(folder),
            open: BTreeMap::new(),
            numbers: HashMap::new(),
            recently_blocked: VecDeque::new(),
            count: 0,
            done: VecDeque::new(),
        }
    }

    pub fn add(&mut self, line: Line, place: Place) {
        self.give_up_before(line.time);
        let spec = line.spec();
        if let Some(step) = spec.call {
            self.add_to_call(step, line, place);
            return;
        }
        if spec.ends_the_session() {
            // A deferred call is taken up again when its session is resumed.
            self.give_up(|call| call.session_id == *line.session_id && call.host == line.host && !call.is_deferred);
        }
        if spec.boundary == Some(Boundary::SubagentEnds) && !line.agent_id.is_empty() && !line.decides(Decision::Block)
        {
            self.give_up(|call| call.session_id == *line.agent_id && call.host == line.host);
        }
        for refusal in &line.refused {
            if let Some(mut call) = self.take(&key(&line.host, &line.session_id, &refusal.tool_use_id)) {
                (call.status, call.reason) = (Some(Status::Blocked), Some(refusal.reason.clone()));
                self.end(call);
            }
        }
        let event = self.begin(Kind::Event, line, place);
        self.done.push_back(event);
    }

    fn begin(&mut self, kind: Kind, line: Line, place: Place) -> Box<Record> {
        self.count += 1;
        self.source.follow(&line);
        Box::new(Record::new(self.count, kind, &self.source, line, place))
    }

    fn add_to_call(&mut self, step: CallStep, line: Line, place: Place) {
        let mut is_guessed = false;
        let asked_about = match &*line.tool_use_id {
            "" if step == CallStep::AsksPermission => self.asked_about(&line, &mut is_guessed),
            _ => None,
        };
        let key = match asked_about {
            Some(call) => key(&call.host, &call.session_id, &call.id),
            None => key(&line.host, &line.session_id, &line.tool_use_id),
        };
        let mut call = match self.take(&key) {
            // The id is used again, so the next result may be that of either call.
            Some(earlier) if step == CallStep::Starts && !earlier.is_deferred => {
                self.end(earlier);
                is_guessed = true;
                self.begin(Kind::Call, line, place)
            }
            Some(mut call) => {
                call.add(line, place);
                call
            }
            None => {
                // An agent may report a blocked call as a failure. That is no second call.
                let is_refusal = matches!(step, CallStep::Fails | CallStep::IsDenied);
                let is_echo = is_refusal && self.recently_blocked.contains(&key);
                self.begin(if is_echo { Kind::Event } else { Kind::Call }, line, place)
            }
        };
        call.is_guessed |= is_guessed;
        if call.status.is_some() || call.id.is_empty() || !call.is_call {
            if call.status == Some(Status::Blocked) && !call.id.is_empty() {
                self.recently_blocked.truncate(RECENT);
                self.recently_blocked.push_front(key);
            }
            self.end(call);
        } else {
            self.numbers.insert(key, call.number);
            self.open.insert(call.number, call);
        }
    }

    /// The call that a `PermissionRequest` without an id is about. It is certain only where one
    /// waiting call has its tool and its subject.
    fn asked_about(&self, line: &Line, is_guessed: &mut bool) -> Option<&Record> {
        let is_waiting =
            |call: &&Record| is_of_its_session(call, line) && call.agent_id == *line.agent_id && !call.was_asked;
        let waiting: Vec<&Record> = self.open.values().rev().take(RECENT).map(Box::as_ref).filter(is_waiting).collect();
        let likeness = |call: &Record| match (call.subject == *line.subject, call.tool_name == *line.tool_name) {
            (true, true) => Likeness::Both,
            (true, false) => Likeness::Subject,
            (false, true) => Likeness::Tool,
            (false, false) => Likeness::Neither,
        };
        let best =
            waiting.iter().rev().max_by_key(|call| likeness(call)).filter(|call| likeness(call) > Likeness::Neither)?;
        *is_guessed = waiting.iter().filter(|call| likeness(call) == Likeness::Both).count() != 1;
        Some(*best)
    }

    fn take(&mut self, key: &str) -> Option<Box<Record>> {
        self.open.remove(&self.numbers.remove(key)?)
    }

    fn end(&mut self, mut call: Box<Record>) {
        // An agent may run a patch from a shell command as a nested call, and report the end of that call alone.
        let ends_its_parent = call.status.is_some() && call.tool_name == "apply_patch" && !call.parent_id.is_empty();
        if ends_its_parent && let Some(mut outer) = self.take(&key(&call.host, &call.session_id, &call.parent_id)) {
            outer.end_as(&call);
            self.done.push_back(outer);
        }
        if call.is_call {
            call.status = call.status.or(Some(call.status_without_an_end()));
        }
        self.done.push_back(call);
    }

    fn abandon(&mut self, call: Box<Record>) {
        self.numbers.remove(&key(&call.host, &call.session_id, &call.id));
        self.end(call);
    }

    /// Ends the open calls that `is_over` picks, as unfinished.
    pub fn give_up(&mut self, is_over: impl Fn(&Record) -> bool) {
        let over: Vec<_> = self.open.extract_if(.., |_, call| is_over(call)).collect();
        for (_, call) in over {
            self.abandon(call);
        }
    }

    /// Ends the calls that have waited too long by `now`, as unfinished.
    pub fn give_up_before(&mut self, now: Timestamp) {
        while let Some(oldest) = self.open.first_entry()
            && (self.count - oldest.key() > MOST_BETWEEN || now.duration_since(oldest.get().time) > LONGEST_CALL)
        {
            let call = oldest.remove();
            self.abandon(call);
        }
    }

    /// Drops the open calls that have a line in this file, which is gone.
    pub fn forget(&mut self, segment: Segment) {
        let is_in_it = |call: &Record| call.places.iter().any(|place| place.segment == segment);
        for (_, call) in self.open.extract_if(.., |_, call| is_in_it(call)) {
            self.numbers.remove(&key(&call.host, &call.session_id, &call.id));
        }
    }

    /// The number of the oldest call that awaits its end.
    pub fn oldest_open(&self) -> u64 {
        self.open.keys().next().copied().unwrap_or(u64::MAX)
    }

    pub fn open_places(&self) -> Vec<Place> {
        let mut places: Vec<Place> = self.open.values().flat_map(|call| &call.places).copied().collect();
        places.sort();
        places
    }
}
