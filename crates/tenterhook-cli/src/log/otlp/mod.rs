//! `--otlp`: exports records as OpenTelemetry spans. The bookmark moves only once the receiver has taken them.

mod bookmark;
mod proto;
mod receiver;
mod settings;
mod spans;

use std::path::Path;
use std::time::Duration;

use anyhow::Context;

use self::bookmark::Bookmark;
use self::proto::Span;
use self::receiver::Receiver;
use super::detail::Detail;
use super::reader::Reader;
use super::{POLL, warn};

const LONGEST_BACKOFF: Duration = Duration::from_secs(60);

pub struct Export<'a> {
    pub folder: &'a Path,
    /// None leaves it to the `OTEL_*` variables.
    pub url: Option<&'a str>,
    pub follow: bool,
    /// Events that are about no call are exported too.
    pub all: bool,
}

impl Export<'_> {
    /// Gives the number of records that were sent.
    pub fn run(&self) -> anyhow::Result<u64> {
        let receiver = Receiver::new(self.url)?;
        let bookmark = Bookmark::take(self.folder, receiver.url.as_str())?;
        let mut reader = Reader::resume(self.folder, bookmark.load()?)?;
        let batch_size = setting("OTEL_BSP_MAX_EXPORT_BATCH_SIZE").and_then(|it| it.parse().ok()).unwrap_or(512);
        let with_content = setting("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")
            .is_some_and(|it| matches!(&*it.to_ascii_lowercase(), "true" | "span_only" | "span_and_event"));
        let mut sent = 0;
        loop {
            let (mut batch, mut records, mut has_moved) = (Vec::new(), 0, false);
            while !(has_moved && batch.len() >= batch_size && reader.is_between_lines()) {
                let Some(record) = reader.next_or_stale()? else { break };
                has_moved = true;
                if record.is_call || self.all {
                    batch.extend(spans::of(&Detail::load(self.folder, &record)?, with_content)?);
                    records += 1;
                }
            }
            if has_moved {
                for part in batch.chunks(batch_size.max(1)) {
                    self.deliver(&receiver, part)?;
                }
                bookmark.save(&reader.position())?;
                sent += records;
            } else if self.follow {
                std::thread::sleep(4 * POLL);
                reader.refresh()?;
            } else {
                return Ok(sent);
            }
        }
    }

    fn deliver(&self, receiver: &Receiver, spans: &[Span]) -> anyhow::Result<()> {
        let mut backoff = Duration::from_secs(1);
        loop {
            let sent = receiver.send(spans.to_vec());
            match sent.with_context(|| format!("cannot export to {}, so the rest waits in the log", receiver.label())) {
                Err(error) if self.follow => warn(&format!("{error:#}; trying again in {} s", backoff.as_secs())),
                sent => return sent,
            }
            std::thread::sleep(backoff);
            backoff = LONGEST_BACKOFF.min(2 * backoff);
        }
    }
}

/// An empty variable counts as unset.
fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
