//! Process trees on Windows: each hook runs in a job object of its own.

#![expect(unsafe_code, reason = "std has no job objects, and no say in which handles a child inherits")]

mod job;

use std::fs::File;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::IO::CancelIoEx;
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED,
};

use self::job::Job;
use super::{Exit, Launch, Pipes};

pub(super) fn spawn(launch: &Launch) -> io::Result<(Tree, Pipes)> {
    let job = Job::new()?;
    let mut command = Command::from(launch.command()?);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // Suspended, it can start nothing before it is in the job.
    let mut child = command.creation_flags(CREATE_SUSPENDED).spawn()?;
    if let Err(error) = job.take_and_resume(&child) {
        let _ = child.start_kill();
        return Err(error);
    }
    let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(io::Error::other("the process has no pipes"));
    };
    let outputs = [stdout.as_handle().try_clone_to_owned()?, stderr.as_handle().try_clone_to_owned()?];
    let pipes = Pipes { stdin: Box::pin(stdin), stdout: Box::pin(stdout), stderr: Box::pin(stderr) };
    Ok((Tree { child, job, outputs }, pipes))
}

pub(super) fn detach(launch: &Launch, input: File) -> io::Result<()> {
    const ON_ITS_OWN: u32 = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;
    let mut command = launch.command()?;
    command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null());
    // An agent may keep this process in a job that ends with the call. Not every job lets a process leave.
    let outside_of_jobs = command.creation_flags(ON_ITS_OWN | CREATE_BREAKAWAY_FROM_JOB).spawn();
    outside_of_jobs.or_else(|_| command.creation_flags(ON_ITS_OWN).spawn()).map(drop)
}

/// Windows gives a child every inheritable handle, whatever its own streams are.
pub(super) fn stop_passing_on_handles() {
    // A shell between the agent and this process may have added copies of the agent's pipes. No documented call lists
    // a process's handles, but they are multiples of four, given out from the bottom.
    let low_numbers = (1..=1024).map(|index| std::ptr::without_provenance_mut(4 * index));
    let streams = [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for handle in low_numbers.chain(streams) {
        // SAFETY: this changes only a flag, and fails for a number that is no handle.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Windows allows a process millions of handles.
pub(super) fn most_descriptors() -> usize {
    usize::MAX
}

pub(super) struct Tree {
    child: Child,
    job: Job,
    /// Our ends of the hook's stdout and stderr.
    outputs: [OwnedHandle; 2],
}

impl Tree {
    /// Waits for the hook's own process.
    pub async fn wait(&mut self) -> io::Result<Exit> {
        Ok(Exit::Code(self.child.wait().await?.code().unwrap_or(1)))
    }

    /// Windows has no polite way to end a tree, so `grace` only bounds the wait.
    pub async fn terminate(&mut self, grace: Duration) {
        self.job.terminate();
        let _ = tokio::time::timeout(grace, self.wait()).await;
    }

    /// `terminate` for where nothing can be awaited. Dropping the tree does all that can be done.
    #[cfg(feature = "mcp")]
    pub fn terminate_blocking(self, _grace: Duration) {}

    /// Leaves whatever the hook has started alone from now on.
    pub fn release(&mut self) {
        self.job.release();
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // Tokio reads each pipe on a thread, and a runtime that ends waits for it. A child that has outlived the hook
        // could keep that read going for ever.
        for pipe in &self.outputs {
            // SAFETY: the handle is open, and a null pointer means every request on it.
            unsafe { CancelIoEx(pipe.as_raw_handle(), std::ptr::null()) };
        }
    }
}
