//! What `hook` remembers of a conversation from one process to the next, in one small locked file.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tenterhook::{Environment, Event};
use tenterhook_core::os::{file_size, state};
use tenterhook_core::session::conversation::Conversation;

use super::claims::Claims;
use super::notices::Notices;
use crate::agents::Agent;

const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// The bytes that hold the memory of a busy conversation.
const USUAL_SIZE: usize = 8192;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub claims: Claims,
    pub conversation: Conversation,
    pub notices: Notices,
}

/// Where one conversation's memory is kept.
pub struct Store {
    path: io::Result<PathBuf>,
    /// What this process has last written, which need not be parsed again.
    last: Option<Written>,
    /// The lock was not to be had, and is not waited for again.
    is_stuck: bool,
    /// The file that says that this process is judging an event.
    at_work: Option<File>,
}

struct Written {
    bytes: Vec<u8>,
    memory: Memory,
}

impl Store {
    pub fn new(environment: &Environment, agent: &Agent, event: &Event) -> Self {
        let session = event.text("session_id").unwrap_or_default();
        // Of two entries that find different hook files of the user's, neither may yield to the other.
        let (project, config_dir) = (environment.project().display(), environment.config_dir().unwrap_or_default());
        let name = state::file_name(format!("{} {session} {project} {}", agent.name, config_dir.display()).as_bytes());
        Self {
            path: state::folder(environment).map(|folder| folder.join(state::SESSIONS).join(name)),
            last: None,
            is_stuck: false,
            at_work: None,
        }
    }

    /// Changes the memory. Where it cannot be kept, `change` gets an empty one, and the error says why.
    pub fn update<T>(&mut self, change: impl FnOnce(&mut Memory) -> T) -> (T, Option<io::Error>) {
        let (file, old) = match self.open() {
            Ok(opened) => opened,
            Err(error) => return (change(&mut Memory::default()), Some(error)),
        };
        let mut memory = match self.last.take() {
            Some(last) if last.bytes == old => last.memory,
            _ => serde_json::from_slice(&old).unwrap_or_default(),
        };
        let result = change(&mut memory);
        (result, self.save(file, memory, old.len()).err())
    }

    fn open(&mut self) -> io::Result<(File, Vec<u8>)> {
        let path = self.path.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        let mut file = open(path)?;
        let locked = state::lock_within(&file, if self.is_stuck { Duration::ZERO } else { LONGEST_WAIT });
        self.is_stuck = locked.is_err();
        locked?;
        let mut bytes = Vec::with_capacity(USUAL_SIZE);
        // Through `take`, reading does not first ask for the file's size.
        (&mut file).take(u64::MAX).read_to_end(&mut bytes)?;
        Ok((file, bytes))
    }

    fn save(&mut self, mut file: File, memory: Memory, old_size: usize) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(USUAL_SIZE);
        serde_json::to_writer(&mut bytes, &memory)?;
        // Padded, not truncated: a write in place is the one kind that costs the file system no more work.
        bytes.resize(bytes.len().max(old_size), b' ');
        file_size::check(bytes.len())?;
        file.rewind()?;
        file.write_all(&bytes)?;
        self.last = Some(Written { bytes, memory });
        Ok(())
    }

    /// Says that this process is judging an event, until it ends or is killed. Every such process shares one lock.
    pub fn start_work(&mut self) {
        self.at_work = self.work_file().filter(|file| share_within(file, LONGEST_WAIT));
    }

    /// Lets go of this process's share in that lock, and tells whether any other has one.
    pub fn is_another_at_work(&mut self) -> bool {
        self.at_work = None;
        self.work_file().is_some_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)))
    }

    fn work_file(&self) -> Option<File> {
        open(&self.path.as_ref().ok()?.with_extension("lock")).ok()
    }

    /// Removes the memory of conversations that are long over.
    pub fn sweep(&self) {
        if let Some(folder) = self.path.as_ref().ok().and_then(|path| path.parent()) {
            state::sweep(folder);
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    let open = || File::options().read(true).write(true).create(true).truncate(false).open(path);
    open().or_else(|_| state::make_room(path).and_then(|()| open()))
}

/// Only a process that is looking for others holds the whole lock, and only for a moment.
fn share_within(file: &File, longest_wait: Duration) -> bool {
    let started = Instant::now();
    while matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)) {
        if started.elapsed() > longest_wait {
            return false;
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    true
}
