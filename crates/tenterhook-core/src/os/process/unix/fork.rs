//! Starts a hook by forking, where `posix_spawn` cannot change the directory: before glibc 2.29.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::spawn::IGNORED_BY_SOME_HOSTS;
use crate::os::process::Launch;

/// Does what [`super::spawn::session_leader`] does. The caller reaps the process.
pub fn session_leader(launch: &Launch, [stdin, stdout, stderr]: [BorrowedFd; 3]) -> io::Result<libc::pid_t> {
    // With the dot, a bare name is not looked up on `PATH`.
    let mut command = Command::new(Path::new(".").join(&launch.program));
    command.arg0(&launch.program).args(&launch.args).current_dir(&launch.dir).env_clear();
    for (name, value) in &launch.vars {
        // A value with a NUL cannot be passed on, and must not keep a guard from starting.
        if !name.as_encoded_bytes().contains(&0) && !value.as_encoded_bytes().contains(&0) {
            command.env(name, value);
        }
    }
    command.stdin(stdin.try_clone_to_owned()?);
    command.stdout(stdout.try_clone_to_owned()?);
    command.stderr(stderr.try_clone_to_owned()?);
    // SAFETY: each of these calls may be made between `fork` and `exec`, and the set is filled in before it is read.
    unsafe {
        command.pre_exec(|| {
            let mut none = MaybeUninit::uninit();
            libc::sigemptyset(none.as_mut_ptr());
            libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), std::ptr::null_mut());
            for signal in IGNORED_BY_SOME_HOSTS {
                libc::signal(signal, libc::SIG_DFL);
            }
            if libc::setsid() == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
        });
    }
    Ok(command.spawn()?.id().cast_signed())
}
