//! The log's files. Each is named for its day and its number in that day, and is only ever appended to: nothing is
//! renamed, so a rotation can neither lose a line nor move a reader's place.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::os::{file_size, state};

/// A file of this size takes no more lines.
pub const FULL: u64 = 32 << 20;

/// A writer that was suspended while it held the lock must not hold up everyone's verdicts.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// One file of the log. They sort from the oldest to the newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    /// In UTC.
    pub day: Date,
    number: u32,
}

impl Segment {
    pub fn name(self) -> String {
        format!("{}.{:03}.jsonl", self.day, self.number)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let (day, number) = name.strip_suffix(".jsonl")?.split_once('.')?;
        Some(Self { day: day.parse().ok()?, number: number.parse().ok()? }).filter(|segment| segment.name() == name)
    }
}

/// The log's files in `folder`, oldest first.
pub fn segments(folder: &Path) -> io::Result<Vec<Segment>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        found.extend(entry?.file_name().to_str().and_then(Segment::from_name));
    }
    found.sort();
    Ok(found)
}

pub fn day_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

/// Appends `line`, which ends with a newline, to the first file of the day that has room.
pub(super) fn append(folder: &Path, now: Timestamp, line: &[u8], retention_days: Option<u64>) -> io::Result<()> {
    let mut segment = Segment { day: day_of(now), number: 0 };
    loop {
        let mut file = open(folder, &segment.name())?;
        // Without the lock an append is still whole on a local file system.
        let is_alone = state::lock_within(&file, LONGEST_WAIT).is_ok();
        let size = file.metadata()?.len();
        if size >= FULL {
            segment.number += 1;
            continue;
        }
        file_size::check(size as usize + 1 + line.len())?;
        // Whoever was killed in the middle of a line must not take the next one along.
        if is_alone && (size == 0 || ends_a_line(&mut file)?) {
            file.write_all(line)?;
        } else {
            file.write_all(&[b"\n", line].concat())?;
        }
        drop(file);
        if size == 0
            && let Some(days) = retention_days
        {
            delete_old(folder, segment.day, days);
        }
        return Ok(());
    }
}

/// Opens a file in the log's directory for appending. Both are made for their owner alone.
pub fn open(folder: &Path, name: &str) -> io::Result<File> {
    let (mut options, mut folders) = (File::options(), DirBuilder::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        options.mode(0o600);
        folders.mode(0o700);
    }
    options.read(true).append(true).create(true);
    let path = folder.join(name);
    options.open(&path).or_else(|error| match error.kind() {
        io::ErrorKind::NotFound => folders.recursive(true).create(folder).and_then(|()| options.open(&path)),
        _ => Err(error),
    })
}

fn ends_a_line(file: &mut File) -> io::Result<bool> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last == *b"\n")
}

/// What cannot be deleted now is tried again with the next new file.
fn delete_old(folder: &Path, today: Date, days: u64) {
    let is_old = |segment: &Segment| {
        u64::try_from(today.duration_since(segment.day).as_hours() / 24).is_ok_and(|age| age > days)
    };
    for segment in segments(folder).unwrap_or_default().into_iter().filter(is_old) {
        let _ = fs::remove_file(folder.join(segment.name()));
    }
}
