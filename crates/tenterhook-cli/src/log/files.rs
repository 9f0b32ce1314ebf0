//! The bytes of the log's lines, file after file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::{Path, PathBuf};

use anyhow::Context;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tenterhook_core::audit::store::{self, Segment};

use super::record::Place;

/// Far more than is ever written. What is longer is damage, and must not fill the memory.
const LONGEST_LINE: u64 = 16 << 20;

pub struct Files {
    folder: PathBuf,
    first_day: Date,
    /// How far each has been read.
    pub offsets: BTreeMap<Segment, u64>,
    pub first_lines: BTreeMap<Segment, FirstLine>,
    /// The files with more to read. The oldest is last.
    unread: Vec<Unread>,
    current: Option<OpenFile>,
}

/// Tells a file from a later one of the same name, which may have grown as long.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FirstLine {
    length: u64,
    hash: String,
}

impl FirstLine {
    fn of(bytes: &[u8]) -> Self {
        Self { length: bytes.len() as u64, hash: format!("{:.16x}", Sha256::digest(bytes)) }
    }
}

struct Unread {
    segment: Segment,
    size: u64,
}

struct OpenFile {
    segment: Segment,
    size: u64,
    file: BufReader<Take<File>>,
}

/// Where a line was found.
#[derive(Clone, Copy)]
pub struct Found {
    pub place: Place,
    /// A last line lacks its end if its writer was killed, or is still at work.
    pub is_ended: bool,
}

impl Files {
    pub fn new(folder: &Path, first_day: Date) -> Self {
        let (offsets, first_lines) = Default::default();
        Self { folder: folder.to_owned(), first_day, offsets, first_lines, unread: Vec::new(), current: None }
    }

    /// Takes note of what has been written since. Gives the files that were deleted, and perhaps begun again.
    pub fn refresh(&mut self) -> anyhow::Result<Vec<Segment>> {
        let segments = unless_gone(store::segments(&self.folder));
        let segments = segments.with_context(|| format!("cannot read {}", self.folder.display()))?.unwrap_or_default();
        let mut gone = Vec::new();
        for (segment, offset) in &self.offsets {
            if segments.binary_search(segment).is_err() || !self.is_the_same(*segment, *offset)? {
                gone.push(*segment);
            }
        }
        for segment in &gone {
            self.offsets.remove(segment);
            self.first_lines.remove(segment);
        }
        (self.unread, self.current) = Default::default();
        // The newest is measured first, so that no result is read whose call lies past an older file's measured end.
        for segment in segments.into_iter().rev().filter(|segment| segment.day >= self.first_day) {
            let size = self.size(segment)?;
            let offset = *self.offsets.entry(segment).or_default();
            // An earlier release has read it, and noted no first line.
            if offset > 0 && !self.first_lines.contains_key(&segment) {
                let mut line = Vec::new();
                let file = File::open(self.folder.join(segment.name()))?;
                BufReader::new(file.take(LONGEST_LINE)).read_until(b'\n', &mut line)?;
                self.first_lines.insert(segment, FirstLine::of(&line));
            }
            if size > offset {
                self.unread.push(Unread { segment, size });
            }
        }
        Ok(gone)
    }

    fn size(&self, segment: Segment) -> io::Result<u64> {
        Ok(unless_gone(self.folder.join(segment.name()).metadata())?.map_or(0, |file| file.len()))
    }

    /// Whether this is still the file that was read up to `offset`.
    fn is_the_same(&self, segment: Segment, offset: u64) -> io::Result<bool> {
        if self.size(segment)? < offset {
            return Ok(false);
        }
        let Some(known) = self.first_lines.get(&segment).filter(|_| offset > 0) else { return Ok(true) };
        let present = unless_gone(read_at(&self.folder, Place { segment, offset: 0, length: known.length }))?;
        Ok(present.is_some_and(|bytes| FirstLine::of(&bytes) == *known))
    }

    /// Closes the present file until the next line is wanted, so that many logs can be read side by side.
    pub fn close(&mut self) {
        if let Some(OpenFile { segment, size, .. }) = self.current.take() {
            self.unread.push(Unread { segment, size });
        }
    }

    /// Appends the next line to `bytes`, if there is one.
    pub fn read_line(&mut self, bytes: &mut Vec<u8>) -> anyhow::Result<Option<Found>> {
        while self.current.is_none() && self.open_next()? {}
        let Some(OpenFile { segment, file, .. }) = &mut self.current else { return Ok(None) };
        let start = bytes.len();
        let mut length = file.by_ref().take(LONGEST_LINE).read_until(b'\n', bytes)? as u64;
        let has_newline = length > 0 && bytes.ends_with(b"\n");
        let is_ended = has_newline || length == LONGEST_LINE;
        if is_ended && !has_newline {
            length += file.skip_until(b'\n')? as u64;
        }
        let offset = self.offsets.entry(*segment).or_default();
        let place = Place { segment: *segment, offset: *offset, length };
        *offset += length;
        if place.offset == 0 {
            self.first_lines.insert(*segment, FirstLine::of(&bytes[start..]));
        }
        if !is_ended {
            self.current = None;
        }
        Ok(Some(Found { place, is_ended }))
    }

    /// Has this line read again after the next refresh.
    pub fn put_back(&mut self, place: Place) {
        self.offsets.insert(place.segment, place.offset);
    }

    /// Whether there was another.
    fn open_next(&mut self) -> anyhow::Result<bool> {
        let Some(Unread { segment, size }) = self.unread.pop() else { return Ok(false) };
        let (path, offset) = (self.folder.join(segment.name()), self.offsets[&segment]);
        let file = unless_gone(File::open(&path)).with_context(|| format!("cannot read {}", path.display()))?;
        if let Some(mut file) = file {
            file.seek(SeekFrom::Start(offset))?;
            self.current =
                Some(OpenFile { segment, size, file: BufReader::with_capacity(128 << 10, file.take(size - offset)) });
        }
        Ok(true)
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
