//! Who can read and change the files of the managed level.

use std::path::{Path, PathBuf};

/// The file, or the folder above it, that keeps other users from reading the file.
#[cfg(unix)]
pub fn closed_to_others(file: &Path) -> Option<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    first_on_the_way(file, |found| found.mode() & if found.is_dir() { 0o001 } else { 0o004 } == 0)
}

/// The file, or the folder above it, through which somebody other than root can replace the file.
#[cfg(unix)]
pub fn open_to_change(file: &Path) -> Option<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    const STICKY: u32 = 0o1000;
    first_on_the_way(file, |found| found.uid() != 0 || found.mode() & 0o022 != 0 && found.mode() & STICKY == 0)
}

/// Looks at the file and its folders but the root, both as they are named and behind symlinks.
#[cfg(unix)]
fn first_on_the_way(file: &Path, is_it: impl Fn(&std::fs::Metadata) -> bool) -> Option<PathBuf> {
    let real = file.canonicalize().ok()?;
    let mut way = file.ancestors().chain(real.ancestors()).filter(|path| path.parent().is_some());
    way.find(|path| path.metadata().is_ok_and(|found| is_it(&found))).map(Path::to_owned)
}

/// Access lists are not read.
#[cfg(not(unix))]
pub fn closed_to_others(_: &Path) -> Option<PathBuf> {
    None
}

#[cfg(not(unix))]
pub fn open_to_change(_: &Path) -> Option<PathBuf> {
    None
}
