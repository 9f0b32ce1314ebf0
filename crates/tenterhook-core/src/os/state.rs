//! Files that tenterhook keeps for the user, and how any file is replaced.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use crate::os::environment::Environment;
use crate::os::paths;
use sha2::{Digest, Sha256};

/// The folder, in the state folder, of what is kept of conversations.
pub const SESSIONS: &str = "sessions";
const SESSIONS_KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

/// Removes the files of conversations that are long over.
pub fn sweep(sessions: &Path) {
    for file in sessions.read_dir().into_iter().flatten().flatten() {
        let modified = file.metadata().and_then(|found| found.modified());
        if modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > SESSIONS_KEPT_FOR)) {
            let _ = fs::remove_file(file.path());
        }
    }
}

/// A file name for anything: a directory's path, a session's id.
pub fn file_name(key: &[u8]) -> String {
    format!("{:.32x}.json", Sha256::digest(key))
}

pub fn folder(environment: &Environment) -> io::Result<PathBuf> {
    environment.state_dir().ok_or_else(|| io::Error::other("there is no home folder; set HOME"))
}

/// Creates the directory around a file, for the owner alone.
pub fn make_room(file: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(file.parent().unwrap_or(file))
}

/// Replaces a file in one step, so that no reader sees half of it. A symlink stays a symlink, and the mode stays too.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let to_nothing = || Some(path.parent()?.join(path.read_link().ok()?));
    let path = paths::real(path).ok().or_else(to_nothing).unwrap_or_else(|| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Locks a file. Whoever was suspended while holding the lock must not hold up everyone's verdicts, so the wait is short.
pub fn lock_within(file: &File, longest_wait: Duration) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::WouldBlock) if started.elapsed() < longest_wait => {
                std::thread::sleep(Duration::from_micros(100).max(started.elapsed() / 4));
            }
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::new(io::ErrorKind::TimedOut, "another process holds its lock"));
            }
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

/// Seconds since 1970.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
