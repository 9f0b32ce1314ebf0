//! The transcript of a [`Session`]: where it is, and how long it stays.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Transcript, could_read};
use crate::event::Event;
use crate::os::environment::Environment;
use crate::os::state;
use crate::session::background::lock;
use crate::session::{Session, State};
use crate::verdict::{Verdict, Warning};

const SECONDS_BETWEEN_SWEEPS: u64 = 3600;

/// It is stored as the number in its file's name. Dropping it removes the file, unless the session may be resumed.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SessionTranscript {
    name: Option<String>,
    #[serde(skip)]
    open: Option<Transcript>,
    #[serde(skip)]
    is_kept: bool,
}

impl SessionTranscript {
    pub fn keep(&mut self) {
        self.is_kept = true;
    }

    /// The conversation is over, whoever may have saved it.
    pub fn end(&mut self, environment: &Environment) {
        if self.name.is_some() {
            self.open(environment);
        }
        self.is_kept = false;
    }

    fn open(&mut self, environment: &Environment) -> &Transcript {
        self.open.get_or_insert_with(|| {
            // A saved name becomes part of a path, so it must be one that we could have made.
            let id = self.name.as_deref().and_then(|name| Uuid::parse_str(name).ok()).unwrap_or_else(Uuid::new_v4);
            let name = self.name.insert(id.to_string());
            let path = match state::folder(environment) {
                Ok(folder) => {
                    let folder = folder.join(state::SESSIONS);
                    if is_time_to_sweep() {
                        state::sweep(&folder);
                    }
                    folder.join(format!("{name}.jsonl"))
                }
                Err(_) => environment.temp_dir.join(format!("tenterhook-{name}.jsonl")),
            };
            Transcript::new(path, environment)
        })
    }
}

impl Drop for SessionTranscript {
    fn drop(&mut self) {
        if !self.is_kept
            && let Some(transcript) = &self.open
        {
            transcript.remove();
        }
    }
}

fn is_time_to_sweep() -> bool {
    static LAST: AtomicU64 = AtomicU64::new(0);
    let period = state::now() / SECONDS_BETWEEN_SWEEPS;
    LAST.swap(period, Ordering::Relaxed) != period
}

impl Session {
    /// Adds text of the model's to the transcript, such as what it says before a tool call. Prompts, calls, results and
    /// the message of a [`Session::stop`] get there by themselves.
    pub fn assistant_message(&self, text: &str) {
        let mut state = lock(&self.0.state);
        let context = self.with_fields(Event::new(""), &state);
        if !text.is_empty()
            && let Some(transcript) = self.transcript(&mut state, &context)
        {
            // The next event meets the same trouble, and has a verdict to tell of it.
            let _ = transcript.said(&context, text);
        }
    }

    /// There is none if the agent has its own, or if no hook could read it.
    fn transcript<'a>(&self, state: &'a mut State, event: &Event) -> Option<&'a Transcript> {
        if event.get("transcript_path").is_some_and(|path| !path.is_null()) {
            return None;
        }
        let own = self.0.engine.hooks_now();
        let mut sets = std::iter::once(&own).chain(state.guests.iter().map(|guest| &guest.set));
        let is_read = sets.any(|set| set.hooks.iter().any(|hook| could_read(hook)));
        is_read.then(|| state.transcript.open(self.0.engine.environment()))
    }

    /// Writes what hooks expect to find in the transcript, and tells them where it is. Gives whether there is one.
    pub(in crate::session) fn transcribe_event(&self, state: &mut State, event: &mut Event) -> Result<bool, Warning> {
        let Some(transcript) = self.transcript(state, event) else { return Ok(false) };
        for (key, value) in transcript.before_hooks(event)? {
            event.set_if_absent(key, value);
        }
        Ok(true)
    }
}

impl SessionTranscript {
    pub fn add_verdict(&self, event: &Event, verdict: &mut Verdict) {
        if let Some(transcript) = &self.open {
            verdict.warnings.extend(transcript.after_hooks(event, verdict).err());
        }
    }
}
