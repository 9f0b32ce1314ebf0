//! What is done when a receiver does not take a batch, by the "Failures" and "Throttling" of OTLP/HTTP.

use std::time::{Duration, Instant};

use anyhow::bail;

use super::bookmark::Hold;
use super::receiver::{Failure, Receiver};
use super::spans::Exported;
use super::{Tally, settings};
use crate::ui::terminal::warn;

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// A command that is to end tries this often. One that follows says nothing of so many failures.
const QUICK_TRIES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// Until the exporter's timeout is over.
    Timeout,
    Endless,
}

pub struct Delivery<'a> {
    pub receiver: &'a Receiver,
    pub hold: Hold,
    pub patience: Patience,
}

impl Delivery<'_> {
    /// Fails if the spans are to stay in the log for a later export.
    pub fn deliver(&self, spans: &[Exported], tally: &mut Tally) -> anyhow::Result<()> {
        let records = spans.iter().filter(|it| it.span.parent_span_id.is_empty()).count() as u64;
        let label = self.receiver.label();
        match self.send_patiently(spans) {
            Ok(()) => tally.sent += records,
            Err(Failure::TooLarge { .. }) if spans.len() > 1 => {
                let (first, second) = spans.split_at(spans.len() / 2);
                self.deliver(first, tally)?;
                self.deliver(second, tally)?;
            }
            Err(Failure::BadData { cause } | Failure::TooLarge { cause }) => {
                warn(&format!("{label} refused {} spans, so they are dropped: {cause}", spans.len()));
                tally.refused += records;
            }
            Err(Failure::Passing { cause, .. } | Failure::Lasting { cause }) => {
                bail!("cannot export to {label}, so the rest waits in the log: {cause}")
            }
        }
        Ok(())
    }

    fn send_patiently(&self, spans: &[Exported]) -> Result<(), Failure> {
        let started = Instant::now();
        let (mut cause, mut backoff) = ("it has asked for a pause".to_owned(), Duration::ZERO);
        let mut asked_pause = self.hold.time_left();
        for tries in 0.. {
            // A random part keeps a fleet from coming back all at once.
            let pause = asked_pause.max(backoff.mul_f64(1.0 + fastrand::f64() / 2.0));
            let is_too_late = !settings::timeout().is_zero() && started.elapsed() + pause > settings::timeout();
            if self.patience == Patience::Timeout && (tries == QUICK_TRIES || is_too_late && !pause.is_zero()) {
                break;
            }
            if tries >= QUICK_TRIES || is_too_late && !pause.is_zero() {
                let (label, seconds) = (self.receiver.label(), pause.as_secs_f64().ceil());
                warn(&format!("cannot export to {label}: {cause}; trying again in {seconds} s"));
            }
            std::thread::sleep(pause);
            (cause, asked_pause) = match self.receiver.send(spans) {
                Err(Failure::Passing { cause, asked_pause }) => (cause, asked_pause),
                other => return other,
            };
            self.hold.extend(asked_pause);
            backoff = (2 * backoff).clamp(FIRST_BACKOFF, LONGEST_BACKOFF);
        }
        if !asked_pause.is_zero() {
            cause = format!("{cause}, and is not to be tried for {} s", asked_pause.as_secs_f64().ceil());
        }
        Err(Failure::Passing { cause, asked_pause })
    }
}
