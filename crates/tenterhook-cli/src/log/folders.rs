//! Several logs, read as one. Lines pair within their own log, and the records are merged by time.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use tenterhook_core::audit::store;
use tenterhook_core::os::paths;

use super::reader::{OpenCalls, Reader};
use super::record::Record;

/// So many records are read from one log before its file is closed. A fleet has more logs than a process may open.
const READ_AHEAD: usize = 256;
/// How far below a named directory logs are looked for.
const DEEPEST: usize = 6;

/// The directories of the logs that are read.
pub struct Folders(Vec<PathBuf>);

impl Folders {
    pub fn one(folder: &Path) -> Self {
        Self(vec![folder.to_owned()])
    }

    /// Each stands for its own log, or if it has none, for those below it. A log that is named twice is read once.
    pub fn named(named: &[PathBuf]) -> anyhow::Result<Self> {
        let mut folders = Vec::new();
        for folder in named {
            ensure!(folder.is_dir(), "{} is not a directory", folder.display());
            let logs = logs_in(folder, DEEPEST)?;
            // An empty directory may be followed until its first line comes.
            folders.extend(if logs.is_empty() { vec![folder.clone()] } else { logs });
        }
        let mut seen = HashSet::new();
        folders.retain(|folder| seen.insert(paths::real(folder).unwrap_or_else(|_| folder.clone())));
        Ok(Self(folders))
    }

    pub fn all(&self) -> &[PathBuf] {
        &self.0
    }

    pub fn open(&self, since: Option<Timestamp>) -> anyhow::Result<Readers> {
        self.0.iter().map(|folder| Reader::open(folder, since)).collect::<anyhow::Result<_>>().map(Readers)
    }
}

impl std::fmt::Display for Folders {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.all() {
            [only] => only.display().fmt(formatter),
            several => write!(formatter, "these {} directories", several.len()),
        }
    }
}

fn logs_in(folder: &Path, depth: usize) -> anyhow::Result<Vec<PathBuf>> {
    let unreadable = || format!("cannot read {}", folder.display());
    if !store::segments(folder).with_context(unreadable)?.is_empty() {
        return Ok(vec![folder.to_owned()]);
    }
    let mut logs = Vec::new();
    for entry in folder.read_dir().with_context(unreadable)? {
        let inner = entry.with_context(unreadable)?.path();
        if depth > 0 && inner.is_dir() {
            match logs_in(&inner, depth - 1) {
                Ok(found) => logs.extend(found),
                Err(error) => crate::ui::terminal::warn(&format!("{error:#}")),
            }
        }
    }
    logs.sort();
    Ok(logs)
}

/// A reader for each log.
pub struct Readers(pub Vec<Reader>);

impl Readers {
    /// Gives the wanted records in the order of their beginnings.
    pub fn each_in_order(
        &mut self,
        open_calls: OpenCalls,
        is_wanted: impl Fn(&Record) -> bool,
        mut take: impl FnMut(Box<Record>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if let [only] = self.0.as_mut_slice() {
            while let Some(record) = only.next_in_order(open_calls, &is_wanted)? {
                take(record)?;
            }
            return Ok(());
        }
        let mut queues: Vec<VecDeque<Box<Record>>> = self.0.iter().map(|_| VecDeque::new()).collect();
        let mut next_time = |index: usize, queue: &mut VecDeque<Box<Record>>| {
            if queue.is_empty() {
                let reader = &mut self.0[index];
                while queue.len() < READ_AHEAD
                    && let Some(record) = reader.next_in_order(open_calls, &is_wanted)?
                {
                    queue.push_back(record);
                }
                reader.rest();
            }
            anyhow::Ok(queue.front().map(|record| Reverse((record.time, index))))
        };
        let mut earliest = BinaryHeap::new();
        for (index, queue) in queues.iter_mut().enumerate() {
            earliest.extend(next_time(index, queue)?);
        }
        while let Some(Reverse((_, index))) = earliest.pop() {
            if let Some(record) = queues[index].pop_front() {
                take(record)?;
            }
            earliest.extend(next_time(index, &mut queues[index])?);
        }
        Ok(())
    }
}
