//! The bytes of the log's lines, file after file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::{Path, PathBuf};

use anyhow::Context;
use jiff::civil::Date;
use tenterhook_core::audit::store::{self, Segment};

use super::record::Place;

/// Far more than is ever written. What is longer is damage, and must not fill the memory.
const LONGEST_LINE: u64 = 16 << 20;

pub struct Files {
    folder: PathBuf,
    first_day: Date,
    /// How far each has been read.
    pub offsets: BTreeMap<Segment, u64>,
    /// The files with more to read. The oldest is last.
    unread: Vec<Unread>,
    current: Option<OpenFile>,
}

struct Unread {
    segment: Segment,
    size: u64,
}

struct OpenFile {
    segment: Segment,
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
    pub fn new(folder: &Path, first_day: Date, offsets: BTreeMap<Segment, u64>) -> Self {
        Self { folder: folder.to_owned(), first_day, offsets, unread: Vec::new(), current: None }
    }

    /// Takes note of what has been written since.
    pub fn refresh(&mut self) -> anyhow::Result<()> {
        let segments = unless_gone(store::segments(&self.folder));
        let segments = segments.with_context(|| format!("cannot read {}", self.folder.display()))?.unwrap_or_default();
        self.offsets.retain(|segment, _| segments.binary_search(segment).is_ok());
        (self.unread, self.current) = Default::default();
        // The newest is measured first, so that no result is read whose call lies past an older file's measured end.
        for segment in segments.into_iter().rev().filter(|segment| segment.day >= self.first_day) {
            let size = unless_gone(self.folder.join(segment.name()).metadata())?.map_or(0, |file| file.len());
            let offset = self.offsets.entry(segment).or_default();
            // The file was deleted and begun again.
            if size < *offset {
                *offset = 0;
            }
            if size > *offset {
                self.unread.push(Unread { segment, size });
            }
        }
        Ok(())
    }

    /// Appends the next line to `bytes`, if there is one.
    pub fn read_line(&mut self, bytes: &mut Vec<u8>) -> anyhow::Result<Option<Found>> {
        while self.current.is_none() && self.open_next()? {}
        let Some(OpenFile { segment, file }) = &mut self.current else { return Ok(None) };
        let mut length = file.by_ref().take(LONGEST_LINE).read_until(b'\n', bytes)? as u64;
        let has_newline = length > 0 && bytes.ends_with(b"\n");
        let is_ended = has_newline || length == LONGEST_LINE;
        if is_ended && !has_newline {
            length += file.skip_until(b'\n')? as u64;
        }
        let offset = self.offsets.entry(*segment).or_default();
        let place = Place { segment: *segment, offset: *offset, length };
        *offset += length;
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
                Some(OpenFile { segment, file: BufReader::with_capacity(128 << 10, file.take(size - offset)) });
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
