//! What `ulimit -f` allows. A write past it would not fail, but kill the process before it gives its verdict.

use std::io;

/// Fails if no file may grow to this many bytes. Ask before each write on the way to a verdict.
pub fn check(size: usize) -> io::Result<()> {
    if size as u64 > limit() { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
}

#[cfg(unix)]
#[allow(unsafe_code, clippy::unnecessary_cast, reason = "std has no getrlimit, and its type differs between systems")]
fn limit() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` is valid for the write, and stays as it is on a failure.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur as u64
}

#[cfg(not(unix))]
fn limit() -> u64 {
    u64::MAX
}
