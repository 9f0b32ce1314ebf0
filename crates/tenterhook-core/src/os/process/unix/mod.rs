//! Process trees on Unix: each hook leads a session of its own.

#![expect(unsafe_code, reason = "std can start a session only by forking, and cannot signal one")]

mod family;
mod fork;
mod spawn;

use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use libc::pid_t;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::net::unix::pipe::{Receiver, Sender};

use self::family::members;
use super::{Exit, Launch, Pipes};

pub(super) fn spawn(launch: &Launch) -> io::Result<(Tree, Pipes)> {
    let ((its_stdin, stdin), (stdout, its_stdout), (stderr, its_stderr)) = (io::pipe()?, io::pipe()?, io::pipe()?);
    let pipes = Pipes {
        stdin: Box::pin(Sender::from_owned_fd_unchecked(non_blocking(stdin.into())?)?),
        stdout: Box::pin(Receiver::from_owned_fd_unchecked(non_blocking(stdout.into())?)?),
        stderr: Box::pin(Receiver::from_owned_fd_unchecked(non_blocking(stderr.into())?)?),
    };
    let pid = spawn::session_leader(launch, [its_stdin.as_fd(), its_stdout.as_fd(), its_stderr.as_fd()])?;
    drop((its_stdout, its_stderr));
    Ok((Tree { pid, exited: exit_signal(pid), is_reaped: false, is_released: false, _stdin: its_stdin }, pipes))
}

pub(super) fn detach(launch: &Launch, input: File) -> io::Result<()> {
    let nowhere = File::options().write(true).open("/dev/null")?;
    reap_in_background(spawn::session_leader(launch, [input.as_fd(), nowhere.as_fd(), nowhere.as_fd()])?);
    Ok(())
}

/// How many files this process may have open.
pub(super) fn most_descriptors() -> usize {
    // SAFETY: takes no pointers. It gives -1 where there is no limit.
    usize::try_from(unsafe { libc::sysconf(libc::_SC_OPEN_MAX) }).unwrap_or(usize::MAX)
}

pub(super) struct Tree {
    /// Also the id of its process group and session. It is reaped only on drop, so that the id cannot be reused.
    pid: pid_t,
    exited: Option<AsyncFd<OwnedFd>>,
    is_reaped: bool,
    is_released: bool,
    /// While the pipe has a reader, no write to it raises SIGPIPE, whatever the hook does with its end.
    _stdin: PipeReader,
}

impl Tree {
    /// Waits for the hook's own process.
    pub async fn wait(&mut self) -> io::Result<Exit> {
        let mut pause = Duration::from_millis(1);
        loop {
            match &self.exited {
                Some(exited) => exited.readable().await?.retain_ready(),
                None => {
                    tokio::time::sleep(pause).await;
                    pause = (pause * 5 / 4).min(Duration::from_millis(20));
                }
            }
            if let Some(exit) = peek(self.pid).inspect_err(|_| self.is_reaped = true)? {
                return Ok(exit);
            }
            self.exited = None;
        }
    }

    /// Asks the tree to end, and after `grace` makes it.
    pub async fn terminate(&mut self, grace: Duration) {
        let _strays = self.ask_to_end();
        let _ = tokio::time::timeout(grace, self.wait()).await;
    }

    /// `terminate` for where nothing can be awaited.
    #[cfg(feature = "mcp")]
    pub fn terminate_blocking(self, grace: Duration) {
        let (_strays, started) = (self.ask_to_end(), std::time::Instant::now());
        while matches!(peek(self.pid), Ok(None)) && started.elapsed() < grace {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn ask_to_end(&self) -> Strays {
        // Once their parents are gone, those that left the session can no longer be told from strangers. So they are
        // listed first, while the group is stopped and can start no more of them.
        signal(self.pid, &[], libc::SIGSTOP);
        let strays = Strays { leader: self.pid, known: members(self.pid, &[]) };
        signal(self.pid, &strays.known, libc::SIGTERM);
        signal(self.pid, &[], libc::SIGCONT);
        strays
    }

    /// Leaves whatever the hook has started alone from now on.
    pub fn release(&mut self) {
        self.is_released = true;
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if self.is_reaped {
            return;
        }
        if !self.is_released {
            // A stopped group can start nothing new while it is being listed.
            signal(self.pid, &[], libc::SIGSTOP);
            signal(self.pid, &members(self.pid, &[]), libc::SIGKILL);
        }
        // A killed process is gone within moments, unless it is stuck in the kernel or is not ours to kill.
        for _ in 0..if self.is_released { 1 } else { 50 } {
            if reap(self.pid, libc::WNOHANG) {
                return;
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        reap_in_background(self.pid);
    }
}

/// Processes to kill, with their descendants, however `terminate` ends.
struct Strays {
    leader: pid_t,
    known: Vec<pid_t>,
}

impl Drop for Strays {
    fn drop(&mut self) {
        for pid in members(self.leader, &self.known) {
            kill(pid, libc::SIGKILL);
        }
    }
}

fn signal(leader: pid_t, members: &[pid_t], signal: i32) {
    kill(-leader, signal);
    for pid in members.iter() {
        kill(*pid, signal);
    }
}

fn kill(target: pid_t, signal: i32) {
    // SAFETY: takes no pointers. A target that is gone gives an error, which is as good as success.
    unsafe { libc::kill(target, signal) };
}

/// How the process ended, if it has, without reaping it.
fn peek(pid: pid_t) -> io::Result<Option<Exit>> {
    // SAFETY: all zeros is a valid `siginfo_t`, and `waitid` either fills in the fields that are read or leaves them so.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        if libc::waitid(libc::P_PID, pid as libc::id_t, &mut info, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT) != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(if info.si_pid() == 0 { None } else { ending(info.si_code, info.si_status()) })
    }
}

/// macOS also reports a process that has only stopped, and more of an exit code than the byte that a shell sees.
fn ending(code: i32, status: i32) -> Option<Exit> {
    match code {
        libc::CLD_EXITED => Some(Exit::Code(status & 0xff)),
        libc::CLD_KILLED | libc::CLD_DUMPED => Some(Exit::Signal(status)),
        _ => None,
    }
}

fn reap(pid: pid_t, options: i32) -> bool {
    // SAFETY: a null status pointer is allowed.
    unsafe { libc::waitpid(pid, std::ptr::null_mut(), options) != 0 }
}

fn reap_in_background(pid: pid_t) {
    // If no thread can be had, a zombie is the lesser harm.
    let _ = std::thread::Builder::new().stack_size(64 * 1024).spawn(move || reap(pid, 0));
}

fn non_blocking(descriptor: OwnedFd) -> io::Result<OwnedFd> {
    // SAFETY: the descriptor is open, and a fresh pipe has no other status flags to keep.
    match unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(&descriptor), libc::F_SETFL, libc::O_NONBLOCK) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(descriptor),
    }
}

/// A descriptor that becomes readable when the process exits. Where there is none, `wait` polls.
fn exit_signal(pid: pid_t) -> Option<AsyncFd<OwnedFd>> {
    #[cfg(target_os = "linux")]
    // SAFETY: `pidfd_open` takes no pointers, and a result that is not negative is a new descriptor.
    let descriptor = unsafe {
        let raw = libc::syscall(libc::SYS_pidfd_open, pid, 0);
        (raw >= 0).then(|| std::os::fd::FromRawFd::from_raw_fd(raw as i32))
    };
    #[cfg(not(target_os = "linux"))]
    let descriptor = Some(pid).and(None);
    // SAFETY: an `OwnedFd` stays open, and the same, for as long as it lives.
    unsafe { AsyncFd::register_with_interest(descriptor?, Interest::READABLE).ok() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stopped_process_has_not_ended_and_an_exit_code_is_one_byte() {
        assert_eq!(ending(libc::CLD_STOPPED, libc::SIGSTOP), None);
        assert_eq!(ending(libc::CLD_EXITED, 258), Some(Exit::Code(2)));
        assert_eq!(ending(libc::CLD_DUMPED, libc::SIGSEGV), Some(Exit::Signal(libc::SIGSEGV)));
    }
}
