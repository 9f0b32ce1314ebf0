//! Streams the log's records, and can go on later from where it stopped.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, mpsc};

use jiff::Timestamp;
use jiff::civil::Date;
use tenterhook_core::audit::line::Line;
use tenterhook_core::audit::store::{self, Segment};

use super::files::{Files, FirstLine, Found, read_at};
use super::pairing::{LONGEST_CALL, Pairing};
use super::parse::{self, Unreadable};
use super::record::{Place, Record};
use crate::ui::terminal::warn;

const MOST_WARNINGS: u64 = 10;
/// The bytes that a thread parses in one go.
const BATCH: usize = 256 << 10;
/// Reading and pairing are done by one thread at a time, and would keep any more waiting.
const MOST_THREADS: usize = 3;

/// How far a reader has come: the offset in each file, and the lines of the calls that await their end.
#[derive(Default)]
pub struct Position {
    pub offsets: BTreeMap<Segment, u64>,
    pub first_lines: BTreeMap<Segment, FirstLine>,
    pub open: Vec<Place>,
}

pub struct Reader {
    files: Files,
    /// When their sizes were taken.
    measured: Timestamp,
    bytes: Vec<u8>,
    pairing: Pairing,
    damage: Damage,
    /// The records that have ended before an earlier one, by their number.
    held: BTreeMap<u64, Box<Record>>,
    has_read_all: bool,
}

/// Where the threads of [`Reader::skim`] take their batches of lines from.
struct Batches<'a> {
    files: &'a mut Files,
    /// Disconnects once the batch that was taken last has been paired.
    previous_is_paired: mpsc::Receiver<()>,
}

/// What becomes of the calls that have not ended when the whole log has been read.
#[derive(Clone, Copy)]
pub enum OpenCalls {
    /// Those that may yet end are kept for [`Reader::next_or_stale`].
    Keep,
    /// They are handed out as unfinished.
    GiveUp,
}

/// The lines that cannot be read.
struct Damage {
    folder: PathBuf,
    /// Last lines that may yet be completed.
    unended: Vec<Place>,
    left_out: u64,
}

impl Reader {
    /// Reads what is in the log now, skipping the files that hold nothing of the calls from `since` on.
    pub fn open(folder: &Path, since: Option<Timestamp>) -> anyhow::Result<Self> {
        let first_day = since.and_then(|since| since.checked_sub(LONGEST_CALL).ok()).map_or(Date::MIN, store::day_of);
        Self::new(folder, first_day, Position::default())
    }

    pub fn resume(folder: &Path, position: Position) -> anyhow::Result<Self> {
        Self::new(folder, Date::MIN, position)
    }

    fn new(folder: &Path, first_day: Date, position: Position) -> anyhow::Result<Self> {
        let mut files = Files::new(folder, first_day);
        (files.offsets, files.first_lines) = (position.offsets, position.first_lines);
        let measured = Timestamp::now();
        let gone = files.refresh()?;
        let mut pairing = Pairing::new(folder);
        for place in position.open {
            match read_at(folder, place).as_deref().map(parse::line) {
                Ok(Ok(line)) if !gone.contains(&place.segment) => pairing.add(line, place),
                _ => warn(&format!("the start of a call is gone from {}", place.segment.name())),
            }
        }
        let damage = Damage { folder: folder.to_owned(), unended: Vec::new(), left_out: 0 };
        Ok(Self { files, measured, bytes: Vec::new(), pairing, damage, held: BTreeMap::new(), has_read_all: false })
    }

    /// How many lines were left out.
    pub fn unreadable(&self) -> u64 {
        self.damage.left_out
    }

    /// Takes note of what has been written since.
    pub fn refresh(&mut self) -> anyhow::Result<()> {
        self.measured = Timestamp::now();
        self.damage.unended.clear();
        for segment in self.files.refresh()? {
            self.pairing.forget(segment);
        }
        Ok(())
    }

    /// Closes its file until more is read.
    pub fn rest(&mut self) {
        self.files.close();
    }

    /// The next record to have ended.
    fn next(&mut self) -> anyhow::Result<Option<Box<Record>>> {
        while self.pairing.done.is_empty() && self.read_line()? {}
        Ok(self.pairing.done.pop_front())
    }

    /// Whether every record of the lines so far has been handed out, so that [`Reader::position`] loses none.
    pub fn is_between_lines(&self) -> bool {
        self.pairing.done.is_empty()
    }

    pub fn position(&self) -> Position {
        let Files { offsets, first_lines, .. } = &self.files;
        Position { offsets: offsets.clone(), first_lines: first_lines.clone(), open: self.pairing.open_places() }
    }

    /// As [`Reader::next`]; and once all is read, the calls that by the clock have waited too long.
    pub fn next_or_stale(&mut self) -> anyhow::Result<Option<Box<Record>>> {
        Ok(self.next()?.or_else(|| {
            self.pairing.give_up_before(self.measured);
            self.pairing.done.pop_front()
        }))
    }

    /// Gives every record in the order of their ends, and then the calls without an end.
    pub fn each(&mut self, mut take: impl FnMut(Box<Record>) -> anyhow::Result<()>) -> anyhow::Result<()> {
        while let Some(record) = self.next()? {
            take(record)?;
        }
        self.finish();
        self.pairing.done.drain(..).try_for_each(take)
    }

    /// [`Reader::each`] on several threads, for whoever wants no record in full and will not read on: damage within an
    /// input or a result may go unnoticed.
    pub fn skim(&mut self, mut take: impl FnMut(Box<Record>) + Send) -> anyhow::Result<()> {
        // A batch is paired once the one before it has been, which the end of that one's channel tells.
        let reading = Mutex::new(Batches { files: &mut self.files, previous_is_paired: mpsc::channel().1 });
        let joining = Mutex::new((&mut self.pairing, &mut self.damage, &mut take));
        let work = || -> anyhow::Result<()> {
            let (mut bytes, mut found) = (Vec::new(), Vec::new());
            loop {
                let (_paired, next_turn) = mpsc::channel();
                let mut held = reading.lock().unwrap_or_else(PoisonError::into_inner);
                bytes.clear();
                while let start @ ..BATCH = bytes.len()
                    && let Some(line) = held.files.read_line(&mut bytes)?
                {
                    found.push((line, bytes.len() - start));
                }
                let turn = std::mem::replace(&mut held.previous_is_paired, next_turn);
                drop(held);
                if found.is_empty() {
                    return Ok(());
                }
                let mut rest = &mut bytes[..];
                let parse_next = |(found, length): (Found, usize)| {
                    let line;
                    (line, rest) = std::mem::take(&mut rest).split_at_mut(length);
                    (found, parse::line_unless_blank(parse::without_content(line)))
                };
                let lines: Vec<_> = found.drain(..).map(parse_next).collect();
                let _ = turn.recv();
                let (pairing, damage, take) = &mut *joining.lock().unwrap_or_else(PoisonError::into_inner);
                for (found, line) in lines {
                    if let Some(line) = damage.readable(line, found) {
                        pairing.add(line, found.place);
                    }
                    pairing.done.drain(..).for_each(&mut **take);
                }
            }
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        std::thread::scope(|scope| {
            let others: Vec<_> =
                (1..threads).flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, work)).collect();
            work()?;
            others.into_iter().try_for_each(|other| other.join().unwrap_or_else(|it| std::panic::resume_unwind(it)))
        })?;
        self.finish();
        self.pairing.done.drain(..).for_each(take);
        Ok(())
    }

    /// The next of the wanted records, in the order of their beginnings.
    pub fn next_in_order(
        &mut self,
        open_calls: OpenCalls,
        is_wanted: impl Fn(&Record) -> bool,
    ) -> anyhow::Result<Option<Box<Record>>> {
        while !self.has_read_all {
            let is_due = |number: &u64| self.is_between_lines() && *number < self.pairing.oldest_open();
            if self.held.keys().next().is_some_and(is_due) {
                break;
            }
            match self.next()? {
                Some(record) if is_wanted(&record) => drop(self.held.insert(record.number, record)),
                Some(_) => {}
                None => {
                    match open_calls {
                        OpenCalls::Keep => self.pairing.give_up_before(self.measured),
                        OpenCalls::GiveUp => self.finish(),
                    }
                    let wanted = self.pairing.done.drain(..).filter(|record| is_wanted(record));
                    self.held.extend(wanted.map(|record| (record.number, record)));
                    self.has_read_all = true;
                }
            }
        }
        Ok(self.held.pop_first().map(|(_, record)| record))
    }

    fn finish(&mut self) {
        self.pairing.give_up(|_| true);
        self.damage.sum_up();
    }

    /// Whether there may be more.
    fn read_line(&mut self) -> anyhow::Result<bool> {
        self.bytes.clear();
        let Some(found) = self.files.read_line(&mut self.bytes)? else { return Ok(false) };
        match self.damage.readable(parse::line_unless_blank(&self.bytes), found) {
            Some(line) => self.pairing.add(line, found.place),
            None if !found.is_ended => self.files.put_back(found.place),
            None => {}
        }
        Ok(true)
    }
}

impl Damage {
    /// The line, if there is one and it could be read.
    fn readable<'a>(&mut self, line: Option<Result<Line<'a>, Unreadable>>, found: Found) -> Option<Line<'a>> {
        match line? {
            Ok(line) => return Some(line),
            Err(_) if !found.is_ended => self.unended.push(found.place),
            Err(Unreadable::Damaged) => self.leave_out(found.place, "is damaged, as when its writer was killed"),
            Err(Unreadable::Newer) => self.leave_out(found.place, "is in a newer format; upgrade tenterhook"),
        }
        None
    }

    fn sum_up(&mut self) {
        for place in std::mem::take(&mut self.unended) {
            self.leave_out(place, "is incomplete: its writer was killed, or is still at work");
        }
        if self.left_out > MOST_WARNINGS {
            warn(&format!("in all, {} lines were left out", self.left_out));
        }
    }

    fn leave_out(&mut self, place: Place, cause: &str) {
        self.left_out += 1;
        if self.left_out <= MOST_WARNINGS {
            let path = self.folder.join(place.segment.name());
            let before = File::open(&path).map(|file| BufReader::new(file.take(place.offset)).split(b'\n'));
            let number = before.map_or(0, |lines| lines.map_while(Result::ok).count()) + 1;
            warn(&format!("{}:{number}: this line is left out. It {cause}.", path.display()));
        }
    }
}
