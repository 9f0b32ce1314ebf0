//! Streams the log's records, and can go on later from where it stopped.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::{Path, PathBuf};

use anyhow::Context;
use jiff::Timestamp;
use jiff::civil::Date;
use tenterhook::internal::audit::store::{self, Segment};

use super::line::{self, Line, Unreadable};
use super::pairing::{LONGEST_CALL, Pairing};
use super::record::{Place, Record};
use super::warn;

/// Far more than is ever written. What is longer is damage, and must not fill the memory.
const LONGEST_LINE: u64 = 16 << 20;
const MOST_WARNINGS: u64 = 10;

/// How far a reader has come: the offset in each file, and the lines of the calls that await their end.
#[derive(Default)]
pub struct Position {
    pub offsets: BTreeMap<Segment, u64>,
    pub open: Vec<Place>,
}

pub struct Reader {
    folder: PathBuf,
    first_day: Date,
    offsets: BTreeMap<Segment, u64>,
    /// The files with more to read, each with its size. The oldest is last.
    unread: Vec<(Segment, u64)>,
    /// When their sizes were taken.
    measured: Timestamp,
    current: Option<(Segment, BufReader<Take<File>>)>,
    bytes: Vec<u8>,
    pairing: Pairing,
    /// Last lines that lack their end. Their writer was killed, or is still at work.
    unended: Vec<Place>,
    skims: bool,
    /// How many lines were left out.
    pub unreadable: u64,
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
        let mut pairing = Pairing::default();
        for place in position.open {
            match read_at(folder, place).as_deref().map(Line::parse) {
                Ok(Ok(line)) => pairing.add(line, place),
                _ => warn(&format!("the start of a call is gone from {}", place.segment.name())),
            }
        }
        let (folder, offsets) = (folder.to_owned(), position.offsets);
        let (unread, measured, current, bytes, unended, skims, unreadable) = Default::default();
        let mut reader =
            Self { folder, first_day, offsets, unread, measured, current, bytes, pairing, unended, skims, unreadable };
        reader.refresh()?;
        Ok(reader)
    }

    /// Reads faster, for whoever wants no record in full: damage within an input or a result may go unnoticed.
    pub fn skimming(self) -> Self {
        Self { skims: true, ..self }
    }

    /// Takes note of what has been written since.
    pub fn refresh(&mut self) -> anyhow::Result<()> {
        self.measured = Timestamp::now();
        let segments = unless_gone(store::segments(&self.folder));
        let segments = segments.with_context(|| format!("cannot read {}", self.folder.display()))?.unwrap_or_default();
        self.offsets.retain(|segment, _| segments.binary_search(segment).is_ok());
        (self.unread, self.current, self.unended) = Default::default();
        // The newest is measured first, so that no result is read whose call lies past an older file's measured end.
        for segment in segments.into_iter().rev().filter(|segment| segment.day >= self.first_day) {
            let size = unless_gone(self.folder.join(segment.name()).metadata())?.map_or(0, |file| file.len());
            let offset = self.offsets.entry(segment).or_default();
            // The file was deleted and begun again.
            if size < *offset {
                *offset = 0;
            }
            if size > *offset {
                self.unread.push((segment, size));
            }
        }
        Ok(())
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
        Position { offsets: self.offsets.clone(), open: self.pairing.open_places() }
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

    /// Gives the wanted records in the order of their beginnings. With `leave_open`, calls that may yet end are kept
    /// for [`Reader::next_or_stale`].
    pub fn each_in_order(
        &mut self,
        leave_open: bool,
        is_wanted: impl Fn(&Record) -> bool,
        mut take: impl FnMut(Box<Record>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut held = BTreeMap::new();
        while let Some(record) = self.next()? {
            held.extend(is_wanted(&record).then_some((record.number, record)));
            while let Some(first) = held.first_entry()
                && self.is_between_lines()
                && *first.key() < self.pairing.oldest_open()
            {
                take(first.remove())?;
            }
        }
        match leave_open {
            true => self.pairing.give_up_before(self.measured),
            false => self.finish(),
        }
        held.extend(self.pairing.done.drain(..).filter(|it| is_wanted(it)).map(|record| (record.number, record)));
        held.into_values().try_for_each(take)
    }

    fn finish(&mut self) {
        self.pairing.give_up(|_| true);
        for place in std::mem::take(&mut self.unended) {
            self.leave_out(place, "is incomplete: its writer was killed, or is still at work");
        }
        if self.unreadable > MOST_WARNINGS {
            warn(&format!("in all, {} lines were left out", self.unreadable));
        }
    }

    /// Whether there may be more.
    fn read_line(&mut self) -> anyhow::Result<bool> {
        let Some((segment, file)) = &mut self.current else { return self.open_next_file() };
        let offset = self.offsets.entry(*segment).or_default();
        self.bytes.clear();
        let mut length = file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut self.bytes)? as u64;
        let is_ended = self.bytes.ends_with(b"\n") || length == LONGEST_LINE;
        if is_ended && !self.bytes.ends_with(b"\n") {
            length += file.skip_until(b'\n')? as u64;
        }
        if self.skims {
            line::drop_content(&mut self.bytes);
        }
        let place = Place { segment: *segment, offset: *offset, length };
        let line = (!self.bytes.trim_ascii_start().is_empty()).then(|| Line::parse(&self.bytes));
        if !is_ended {
            self.current = None;
            if matches!(line, Some(Err(_))) {
                self.unended.push(place);
                return Ok(true);
            }
        }
        *offset += length;
        match line {
            None => {}
            Some(Ok(line)) => self.pairing.add(line, place),
            Some(Err(Unreadable::Damaged)) => self.leave_out(place, "is damaged, as when its writer was killed"),
            Some(Err(Unreadable::Newer)) => self.leave_out(place, "is in a newer format; upgrade tenterhook"),
        }
        Ok(true)
    }

    fn open_next_file(&mut self) -> anyhow::Result<bool> {
        let Some((segment, size)) = self.unread.pop() else { return Ok(false) };
        let (path, offset) = (self.folder.join(segment.name()), self.offsets[&segment]);
        let file = unless_gone(File::open(&path)).with_context(|| format!("cannot read {}", path.display()))?;
        if let Some(mut file) = file {
            file.seek(SeekFrom::Start(offset))?;
            self.current = Some((segment, BufReader::with_capacity(128 << 10, file.take(size - offset))));
        }
        Ok(true)
    }

    fn leave_out(&mut self, place: Place, cause: &str) {
        self.unreadable += 1;
        if self.unreadable <= MOST_WARNINGS {
            let path = self.folder.join(place.segment.name());
            let before = File::open(&path).map(|file| BufReader::new(file.take(place.offset)).split(b'\n'));
            let number = before.map_or(0, |lines| lines.map_while(Result::ok).count()) + 1;
            warn(&format!("{}:{number}: this line is left out. It {cause}.", path.display()));
        }
    }
}

pub fn read_at(folder: &Path, place: Place) -> io::Result<Vec<u8>> {
    let mut file = File::open(folder.join(place.segment.name()))?;
    let mut bytes = vec![0; place.length.min(LONGEST_LINE) as usize];
    file.seek(SeekFrom::Start(place.offset))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Nothing has been logged yet, or a writer has just deleted an old file.
pub fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
