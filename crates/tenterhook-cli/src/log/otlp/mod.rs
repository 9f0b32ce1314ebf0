//! `--otlp`: exports records as OpenTelemetry spans. The bookmark moves only once the receiver has taken them, or has
//! refused them for good.

mod bookmark;
mod delivery;
mod proto;
mod receiver;
mod settings;
mod spans;

use std::path::{Path, PathBuf};

use self::bookmark::{Bookmark, Hold};
use self::delivery::{Delivery, Patience};
use self::receiver::Receiver;
use super::POLL;
use super::detail::Detail;
use super::reader::Reader;

pub struct Export<'a> {
    pub folders: &'a [PathBuf],
    /// None leaves it to the `OTEL_*` variables.
    pub url: Option<&'a str>,
    pub follow: bool,
    /// Events that are about no call are exported too.
    pub all: bool,
}

/// Numbers of records.
#[derive(Default)]
pub struct Tally {
    pub sent: u64,
    pub refused: u64,
}

/// One log, and how far it has been exported.
struct Progress {
    reader: Reader,
    bookmark: Bookmark,
}

impl Progress {
    fn resume(folder: &Path, receiver: &Receiver) -> anyhow::Result<Self> {
        let bookmark = Bookmark::take(folder, receiver.url.as_str())?;
        Ok(Self { reader: Reader::resume(folder, bookmark.load()?)?, bookmark })
    }
}

impl Export<'_> {
    pub fn run(&self) -> anyhow::Result<Tally> {
        let receiver = &Receiver::new(self.url)?;
        let hold = Hold::new(&self.folders[0], receiver.url.as_str());
        let delivery =
            Delivery { receiver, hold, patience: if self.follow { Patience::Endless } else { Patience::Timeout } };
        let (mut tally, mut followed) = (Tally::default(), Vec::new());
        for folder in self.folders {
            let mut progress = Progress::resume(folder, receiver)?;
            self.catch_up(&mut progress, &delivery, &mut tally)?;
            if self.follow {
                followed.push(progress);
            }
        }
        while !followed.is_empty() {
            std::thread::sleep(4 * POLL);
            for progress in &mut followed {
                progress.reader.refresh()?;
                self.catch_up(progress, &delivery, &mut tally)?;
            }
        }
        Ok(tally)
    }

    fn catch_up(&self, progress: &mut Progress, delivery: &Delivery, tally: &mut Tally) -> anyhow::Result<()> {
        let Progress { reader, bookmark } = progress;
        let batch_size = setting("OTEL_BSP_MAX_EXPORT_BATCH_SIZE").and_then(|it| it.parse().ok()).unwrap_or(512);
        let with_content = setting("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")
            .is_some_and(|it| matches!(&*it.to_ascii_lowercase(), "true" | "span_only" | "span_and_event"));
        loop {
            let (mut batch, mut has_moved) = (Vec::new(), false);
            while !(has_moved && batch.len() >= batch_size && reader.is_between_lines()) {
                let Some(record) = reader.next_or_stale()? else { break };
                has_moved = true;
                if record.is_call || self.all {
                    batch.extend(spans::of(&Detail::load(&record)?, with_content)?);
                }
            }
            if !has_moved {
                return Ok(());
            }
            for part in batch.chunks(batch_size.max(1)) {
                delivery.deliver(part, tally)?;
            }
            bookmark.save(&reader.position())?;
        }
    }
}

/// An empty variable counts as unset.
fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
