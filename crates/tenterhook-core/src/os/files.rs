//! Where config text comes from: the disk, or a copy that was approved earlier.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::paths;
use crate::base::{json, limits};

/// The text of config files, by path.
pub type Copies = BTreeMap<PathBuf, String>;

pub enum Files {
    Disk,
    /// Only these files exist.
    Copies(Copies),
    /// These files have another text, or do not exist.
    DiskExcept(BTreeMap<PathBuf, Option<String>>),
}

impl Files {
    /// A file's text, or none if there is no such file.
    pub fn read(&self, path: &Path) -> io::Result<Option<String>> {
        match self {
            Self::DiskExcept(replaced) if let Some(text) = replaced.get(path) => Ok(text.clone()),
            Self::Disk | Self::DiskExcept(_) => read(path),
            Self::Copies(copies) => Ok(copies.get(path).cloned()),
        }
    }

    pub fn exists(&self, path: &Path) -> bool {
        match self {
            Self::DiskExcept(replaced) if let Some(text) = replaced.get(path) => text.is_some(),
            Self::Disk | Self::DiskExcept(_) => path.exists(),
            Self::Copies(copies) => copies.contains_key(path),
        }
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        match self {
            Self::Disk | Self::DiskExcept(_) => path.is_dir(),
            Self::Copies(copies) => copies.keys().any(|file| file != path && file.starts_with(path)),
        }
    }

    /// Whether two paths name one file.
    pub fn same(&self, one: &Path, other: &Path) -> bool {
        let real = |path: &Path| paths::real(path).ok();
        one == other
            || !matches!(self, Self::Copies(_))
                && one.file_name() == other.file_name()
                && real(one).is_some_and(|one| Some(one) == real(other))
    }
}

/// Whether the error says that there is no such file.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// A config file's text, or none if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<String>> {
    let size = match path.metadata() {
        // Opening a named pipe would wait for ever.
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(found) => found.len(),
        Err(error) if is_absent(&error) => {
            return if path.is_symlink() { Err(io::Error::other("it is a link to nothing")) } else { Ok(None) };
        }
        Err(error) => return Err(error),
    };
    if size > limits::CONFIG as u64 {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limits::CONFIG >> 20)));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    File::open(path)?.take(limits::CONFIG as u64).read_to_end(&mut bytes)?;
    Ok(Some(json::decode(&bytes).into_owned()))
}
