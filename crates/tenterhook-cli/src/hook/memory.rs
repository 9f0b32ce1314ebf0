//! What `hook` remembers of a conversation from one process to the next, in one small locked file.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenterhook::{Environment, Event};
use tenterhook_core::os::{file_size, state};
use tenterhook_core::session::conversation::Conversation;

use super::claims::Claims;
use crate::agents::Agent;

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub claims: Claims,
    pub conversation: Conversation,
}

/// Where one conversation's memory is kept.
pub struct Store {
    path: io::Result<PathBuf>,
    /// What this process has last written, which need not be parsed again.
    last: Option<Written>,
}

struct Written {
    bytes: Vec<u8>,
    memory: Memory,
}

impl Store {
    pub fn new(environment: &Environment, agent: &Agent, event: &Event) -> Self {
        let session = event.text("session_id").unwrap_or_default();
        let name = state::file_name(format!("{} {session} {}", agent.name, environment.project().display()).as_bytes());
        Self { path: state::folder(environment).map(|folder| folder.join("sessions").join(name)), last: None }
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

    fn open(&self) -> io::Result<(File, Vec<u8>)> {
        let path = self.path.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        let open = || File::options().read(true).write(true).create(true).truncate(false).open(path);
        let mut file = open().or_else(|_| state::make_room(path).and_then(|()| open()))?;
        file.lock()?;
        let mut bytes = Vec::with_capacity(4096);
        // Through `take`, reading does not first ask for the file's size.
        (&mut file).take(u64::MAX).read_to_end(&mut bytes)?;
        Ok((file, bytes))
    }

    fn save(&mut self, mut file: File, memory: Memory, old_size: usize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(&memory)?;
        // Padded, not truncated: a write in place is the one kind that costs the file system no more work.
        bytes.resize(bytes.len().max(old_size), b' ');
        file_size::check(bytes.len())?;
        file.rewind()?;
        file.write_all(&bytes)?;
        self.last = Some(Written { bytes, memory });
        Ok(())
    }

    /// Removes the memory of conversations that are long over.
    pub fn sweep(&self) {
        let files = self.path.iter().filter_map(|path| path.parent()?.read_dir().ok()).flatten().flatten();
        for file in files {
            let modified = file.metadata().and_then(|found| found.modified());
            if modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}
