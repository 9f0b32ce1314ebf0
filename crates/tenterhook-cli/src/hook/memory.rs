//! What `hook` remembers of a conversation from one process to the next, in one small locked file.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenterhook::{Environment, Event, Verdict};
use tenterhook_core::event::IdOrigin;
use tenterhook_core::session::pairing::{self, Pending};
use tenterhook_core::session::stops::{self, Stops};

use crate::agents::Host;
use tenterhook_core::os::state;

const MOST_CLAIMS: usize = 64;
const MOST_TEXTS: usize = 32;
/// An agent that starts its entries one after another may take as long as a hook does between two of them.
const CLAIM_SECONDS: u64 = 660;
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    claims: VecDeque<Claim>,
    pending: Pending,
    stops: Stops,
    /// Text for the model, from events on which the agent takes none.
    context: Vec<String>,
    /// Of the reason for the last blocked stop.
    continuation: Option<Fingerprint>,
}

/// An event that one entry has taken on. With several entries, each of them is sent every event.
#[derive(Serialize, Deserialize)]
struct Claim(Fingerprint, Entries, u64, Option<String>);

type Fingerprint = u64;
/// One bit for each entry that has been sent the event.
type Entries = u8;

pub enum Turn {
    Mine,
    /// No hook is to run for it again. Another entry has refused it if there is a reason here.
    Taken(Option<String>),
}

pub fn fingerprint(event: &Event) -> Fingerprint {
    let mut hasher = DefaultHasher::new();
    for key in ["hook_event_name", "tool_name", "tool_input", "tool_use_id", "prompt", "agent_id", "timestamp"] {
        event.get(key).filter(|value| !value.is_null()).hash(&mut hasher);
    }
    // Events about no call differ in fields of their own, and are small.
    if event.tool_name().is_none() {
        serde_json::to_string(event).ok().hash(&mut hasher);
    }
    hasher.finish()
}

fn text_fingerprint(text: &str) -> Fingerprint {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text.trim())
}

impl Memory {
    /// Adds what this agent leaves out and the conversation so far supplies.
    pub fn recall(&mut self, host: Host, mut event: Event) -> (Turn, Event, IdOrigin) {
        let mut origin = IdOrigin::Given;
        if pairing::lacks_id(&event) {
            let id;
            (id, origin) = self.pending.identify(&event);
            event = event.with("tool_use_id", id);
        }
        if stops::is_stop(&event) && host == Host::OpenHands {
            let is_active = self.stops.is_active(&event);
            event = event.with("stop_hook_active", is_active);
        }
        if event.name() == "UserPromptSubmit" {
            if self.is_continuation(event.text("prompt").unwrap_or_default()) {
                return (Turn::Taken(None), event, origin);
            }
            // Gemini joins other hooks' reasons to ours, and a count that such a prompt reset would never end a loop.
            if host != Host::Gemini {
                self.stops.reset();
            }
        }
        (Turn::Mine, event, origin)
    }

    /// Keeps what later events need of this verdict, and adds what earlier ones left for it.
    pub fn absorb(&mut self, host: Host, event: &Event, origin: IdOrigin, verdict: &mut Verdict) {
        if origin != IdOrigin::Given {
            self.pending.expect(event, verdict);
        }
        self.pending.note_permission(event, verdict);
        if stops::is_stop(event) && !host.profile().caps_stops {
            self.stops.count(event, verdict);
        }
        if event.name() == "Stop" && !verdict.is_blocked() {
            self.pending.clear();
        }
        match (verdict.is_blocked(), host.takes_context_on(event.name())) {
            (false, true) => drop(verdict.for_model.splice(..0, std::mem::take(&mut self.context))),
            (false, false) => self.postpone(&mut verdict.for_model),
            // OpenHands takes no text in mid-turn but a block's reason.
            (true, _) if event.name() == "Stop" => {
                verdict.for_model.append(&mut self.context);
                if matches!(host, Host::Gemini | Host::Copilot) {
                    self.expect_continuation(&verdict.for_model.join("\n"));
                }
            }
            (true, _) => {}
        }
    }

    /// Decides by what really arrives, not by what is installed: an entry in a file may never be started.
    pub fn claim(&mut self, event: Fingerprint, entry: Entries) -> Turn {
        let now = state::now();
        self.claims.retain(|Claim(_, _, since, _)| now < since + CLAIM_SECONDS);
        let others =
            self.claims.iter_mut().find(|Claim(claimed, entries, ..)| *claimed == event && entries & entry == 0);
        if let Some(Claim(_, entries, _, refusal)) = others {
            *entries |= entry;
            return Turn::Taken(refusal.clone());
        }
        if self.claims.len() == MOST_CLAIMS {
            self.claims.pop_front();
        }
        self.claims.push_back(Claim(event, entry, now, None));
        Turn::Mine
    }

    /// Keeps text for the next event on which the agent takes some. Of too much, the newest is kept.
    fn postpone(&mut self, texts: &mut Vec<String>) {
        self.context.append(texts);
        self.context.drain(..self.context.len().saturating_sub(MOST_TEXTS));
    }

    /// Gemini and Copilot send a blocked stop's reason back as a prompt, which the user never wrote.
    fn expect_continuation(&mut self, reason: &str) {
        self.continuation = Some(text_fingerprint(reason));
    }

    fn is_continuation(&mut self, prompt: &str) -> bool {
        self.continuation.take() == Some(text_fingerprint(prompt))
    }

    pub fn note_refusal(&mut self, event: Fingerprint, reason: &str) {
        if let Some(Claim(.., refusal)) = self.claims.iter_mut().rfind(|Claim(claimed, ..)| *claimed == event) {
            *refusal = Some(reason[..reason.floor_char_boundary(1000)].to_owned());
        }
    }
}

/// Where one conversation's memory is kept.
pub struct Store {
    path: io::Result<PathBuf>,
    /// What this process has last written, which need not be parsed again.
    last: Cell<Option<(Vec<u8>, Memory)>>,
}

impl Store {
    pub fn new(environment: &Environment, host: Host, event: &Event) -> Self {
        let key = format!(
            "{} {} {}",
            host.name(),
            event.text("session_id").unwrap_or_default(),
            environment.project().display()
        );
        let path =
            state::folder(environment).map(|folder| folder.join("sessions").join(state::file_name(key.as_bytes())));
        Self { path, last: Cell::new(None) }
    }

    /// Changes the memory. Where it cannot be kept, `change` gets an empty one, and the second value says why.
    pub fn update<T>(&self, change: impl FnOnce(&mut Memory) -> T) -> (T, Option<io::Error>) {
        let (mut file, old) = match self.open() {
            Ok(opened) => opened,
            Err(error) => return (change(&mut Memory::default()), Some(error)),
        };
        let known = self.last.take().filter(|(bytes, _)| *bytes == old);
        let mut memory = known.map_or_else(|| serde_json::from_slice(&old).unwrap_or_default(), |(_, memory)| memory);
        let result = change(&mut memory);
        let saved = serde_json::to_vec(&memory).map_err(io::Error::from).and_then(|mut new| {
            // Padded, not truncated: a write in place is the one kind that costs the file system no more work.
            new.resize(new.len().max(old.len()), b' ');
            tenterhook_core::os::file_size::check(new.len())?;
            file.rewind()?;
            file.write_all(&new)?;
            self.last.set(Some((new, memory)));
            Ok(())
        });
        (result, saved.err())
    }

    fn open(&self) -> io::Result<(File, Vec<u8>)> {
        let path = self.path.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        let open = || File::options().read(true).write(true).create(true).truncate(false).open(path);
        let mut file = open().or_else(|_| state::make_room(path).and_then(|()| open()))?;
        file.lock()?;
        let mut bytes = Vec::with_capacity(4096);
        (&mut file).take(u64::MAX).read_to_end(&mut bytes)?;
        Ok((file, bytes))
    }

    /// Removes the memory of conversations that are long over.
    pub fn sweep(&self) {
        let files = self.path.iter().filter_map(|path| path.parent()?.read_dir().ok()).flatten().flatten();
        for file in files.filter(|file| {
            file.metadata().and_then(|it| it.modified()).is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR))
        }) {
            let _ = fs::remove_file(file.path());
        }
    }
}
