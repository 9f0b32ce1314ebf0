//! How far the export to one receiver has come. It is kept beside the log.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tenterhook_core::audit::store::{self, Segment};

use crate::log::files::{FirstLine, unless_gone};
use crate::log::reader::Position;
use crate::log::record::Place;

#[derive(Serialize, Deserialize)]
struct Stored {
    v: u32,
    /// By file name.
    offsets: BTreeMap<String, u64>,
    /// By file name. The first release wrote none.
    #[serde(default)]
    first_lines: BTreeMap<String, FirstLine>,
    /// File name, offset and length.
    open: Vec<(String, u64, u64)>,
}

pub struct Bookmark {
    folder: PathBuf,
    path: PathBuf,
    /// Two exports at once would send everything twice.
    _lock: File,
}

impl Bookmark {
    pub fn take(folder: &Path, url: &str) -> anyhow::Result<Self> {
        let name = name_for(url);
        let lock = store::open(folder, &format!("{name}.lock"))
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another `tenterhook log --otlp` is exporting to this receiver");
        }
        Ok(Self { folder: folder.to_owned(), path: folder.join(name + ".json"), _lock: lock })
    }

    pub fn load(&self) -> anyhow::Result<Position> {
        let read = || {
            let Some(bytes) = unless_gone(std::fs::read(&self.path))? else { return Ok(Position::default()) };
            let stored: Stored = serde_json::from_slice(&bytes)?;
            anyhow::ensure!(stored.v == 1, "a newer tenterhook wrote it");
            let offset = |(name, offset): (String, u64)| Some((Segment::from_name(&name)?, offset));
            let place = |(name, offset, length): (String, _, _)| {
                Some(Place { segment: Segment::from_name(&name)?, offset, length })
            };
            let offsets = stored.offsets.into_iter().filter_map(offset).collect();
            let first_line = |(name, line): (String, FirstLine)| Some((Segment::from_name(&name)?, line));
            let first_lines = stored.first_lines.into_iter().filter_map(first_line).collect();
            Ok(Position { offsets, first_lines, open: stored.open.into_iter().filter_map(place).collect() })
        };
        read().with_context(|| format!("cannot read {}; delete it to export everything again", self.path.display()))
    }

    pub fn save(&self, position: &Position) -> anyhow::Result<()> {
        let stored = Stored {
            v: 1,
            offsets: position.offsets.iter().map(|(segment, offset)| (segment.name(), *offset)).collect(),
            first_lines: position.first_lines.iter().map(|(segment, line)| (segment.name(), line.clone())).collect(),
            open: position.open.iter().map(|place| (place.segment.name(), place.offset, place.length)).collect(),
        };
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec(&stored)?)?;
            file.as_file().sync_data()?;
            anyhow::Ok(file.persist(&self.path).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn name_for(url: &str) -> String {
    format!("otlp-{:.16x}", Sha256::digest(url))
}

/// The time until which a receiver has asked to be left alone. It binds the next export too.
pub struct Hold(PathBuf);

impl Hold {
    pub fn new(folder: &Path, url: &str) -> Self {
        Self(folder.join(name_for(url) + ".hold"))
    }

    pub fn time_left(&self) -> Duration {
        let until = std::fs::read_to_string(&self.0).ok().and_then(|text| text.parse::<Timestamp>().ok());
        until.and_then(|until| until.duration_since(Timestamp::now()).try_into().ok()).unwrap_or_default()
    }

    /// If this cannot be noted, the next export asks too early and is told again.
    pub fn extend(&self, pause: Duration) {
        if !pause.is_zero() {
            let _ = std::fs::write(&self.0, (Timestamp::now() + pause).to_string());
        }
    }
}
