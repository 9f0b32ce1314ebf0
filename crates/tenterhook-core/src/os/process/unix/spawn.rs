//! `posix_spawn`, called directly: `fork` from an agent with 1 GiB in use costs thirty times as much.

use std::ffi::{CString, OsStr, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;

use crate::os::process::Launch;

#[cfg(target_os = "linux")]
const SYSTEM_FLAGS: c_int = libc::POSIX_SPAWN_SETSID as c_int;
/// `POSIX_SPAWN_SETSID`, and no descriptors but the three streams. macOS marks a pipe close-on-exec only after making
/// it, so a hook that starts in between would hold another hook's stdin open.
#[cfg(target_vendor = "apple")]
const SYSTEM_FLAGS: c_int = 0x0400 | libc::POSIX_SPAWN_CLOEXEC_DEFAULT;

pub const IGNORED_BY_SOME_HOSTS: [c_int; 5] = [libc::SIGPIPE, libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGXFSZ];

unsafe extern "C" {
    // In glibc 2.29, musl 1.1.24 and macOS 10.15.
    fn posix_spawn_file_actions_addchdir_np(
        actions: *mut libc::posix_spawn_file_actions_t,
        path: *const c_char,
    ) -> c_int;
}

type AddChdir = unsafe extern "C" fn(*mut libc::posix_spawn_file_actions_t, *const c_char) -> c_int;

/// The function above. The standard library declares it weak, so after full link-time optimization it is null where
/// glibc is too old to have it, or where a static link has left it out.
fn linked_add_chdir() -> Option<AddChdir> {
    static LINKED: Option<AddChdir> = Some(posix_spawn_file_actions_addchdir_np);
    // SAFETY: a static is valid to read. The read is volatile, since the compiler takes no function to be null.
    unsafe { std::ptr::read_volatile(&raw const LINKED) }
}

/// Starts a process in a new session, without a terminal, and with every signal as a fresh program expects it.
pub fn session_leader(launch: &Launch, streams: [BorrowedFd; 3]) -> io::Result<libc::pid_t> {
    let Some(add_chdir) = linked_add_chdir() else { return super::fork::session_leader(launch, streams) };
    let text = |text: &OsStr| CString::new(text.as_bytes());
    // Given a relative program and a directory, macOS starts the program and yet reports it missing.
    let program = if cfg!(target_vendor = "apple") { &launch.absolute_program()? } else { &launch.program };
    let program = text(program.as_os_str())?;
    let words = std::iter::once(launch.program.as_os_str()).chain(launch.args.iter().map(AsRef::as_ref));
    let args = words.map(text).collect::<Result<Vec<_>, _>>()?;
    // A value with a NUL cannot be passed on, and must not keep a guard from starting.
    let assignments = launch.vars.iter().map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes()].concat());
    let vars: Vec<CString> = assignments.filter_map(|assignment| CString::new(assignment).ok()).collect();
    let dir = text(launch.dir.as_os_str())?;
    let pointers = |texts: &[CString]| -> Vec<*mut c_char> {
        texts.iter().map(|text| text.as_ptr().cast_mut()).chain([std::ptr::null_mut()]).collect()
    };

    let (mut actions, mut attributes, mut signals) =
        (MaybeUninit::uninit(), MaybeUninit::uninit(), MaybeUninit::uninit());
    let (actions, attributes, signals) = (actions.as_mut_ptr(), attributes.as_mut_ptr(), signals.as_mut_ptr());
    let mut pid = 0;
    // SAFETY: each structure is initialised before its use, stays in place, and is destroyed once. Every string
    // and list outlives the call and ends in a null.
    unsafe {
        check(libc::posix_spawn_file_actions_init(actions))?;
        let spawned = check(libc::posix_spawnattr_init(attributes)).and_then(|()| {
            let mut spawn = || {
                for (stream, number) in streams.iter().zip(0..) {
                    check(libc::posix_spawn_file_actions_adddup2(actions, stream.as_raw_fd(), number))?;
                }
                check(add_chdir(actions, dir.as_ptr()))?;
                libc::sigemptyset(signals);
                check(libc::posix_spawnattr_setsigmask(attributes, signals))?;
                for signal in IGNORED_BY_SOME_HOSTS {
                    libc::sigaddset(signals, signal);
                }
                check(libc::posix_spawnattr_setsigdefault(attributes, signals))?;
                let flags = SYSTEM_FLAGS | libc::POSIX_SPAWN_SETSIGMASK | libc::POSIX_SPAWN_SETSIGDEF;
                check(libc::posix_spawnattr_setflags(attributes, flags as libc::c_short))?;
                let (argv, envp) = (pointers(&args), pointers(&vars));
                check(libc::posix_spawn(&mut pid, program.as_ptr(), actions, attributes, argv.as_ptr(), envp.as_ptr()))
            };
            let spawned = spawn();
            libc::posix_spawnattr_destroy(attributes);
            spawned
        });
        libc::posix_spawn_file_actions_destroy(actions);
        spawned?;
    }
    Ok(pid)
}

fn check(code: c_int) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}
