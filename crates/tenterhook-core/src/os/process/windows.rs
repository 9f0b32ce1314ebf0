//! Process trees on Windows: each hook runs in a job object of its own.

use std::fs::File;
use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject};

use super::{Exit, Launch, Pipes};

pub(super) fn spawn(launch: &Launch) -> io::Result<(Tree, Pipes)> {
    let mut command = tokio::process::Command::from(command(launch));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut tree = Tree { job: CommandWrap::from(command).wrap(JobObject).spawn()?, is_released: false };
    let lacking = || io::Error::other("the process has no pipes");
    let pipes = Pipes {
        stdin: Box::pin(tree.job.stdin().take().ok_or_else(lacking)?),
        stdout: Box::pin(tree.job.stdout().take().ok_or_else(lacking)?),
        stderr: Box::pin(tree.job.stderr().take().ok_or_else(lacking)?),
    };
    Ok((tree, pipes))
}

pub(super) fn detach(launch: &Launch, input: File) -> io::Result<()> {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    let mut command = command(launch);
    command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null());
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW).spawn().map(drop)
}

fn command(launch: &Launch) -> Command {
    let mut command = Command::new(launch.dir.join(&launch.program));
    for arg in &launch.args {
        if launch.verbatim {
            command.raw_arg(arg)
        } else {
            command.arg(arg)
        };
    }
    command.current_dir(&launch.dir).env_clear().envs(launch.vars.iter().cloned());
    command
}

pub(super) struct Tree {
    job: Box<dyn ChildWrapper>,
    is_released: bool,
}

impl Tree {
    /// Waits for the hook's own process, and not, as the job would, for all that it started.
    pub async fn wait(&mut self) -> io::Result<Exit> {
        Ok(Exit::Code(self.job.inner_mut().wait().await?.code().unwrap_or(1)))
    }

    /// Windows has no polite way to end a tree, so `grace` only bounds the wait.
    pub async fn terminate(&mut self, grace: Duration) {
        let _ = self.job.start_kill();
        let _ = tokio::time::timeout(grace, self.wait()).await;
    }

    /// `terminate` for where nothing can be awaited. Dropping the tree does all that can be done.
    #[cfg(feature = "mcp")]
    pub fn terminate_blocking(self, _grace: Duration) {}

    /// Leaves whatever the hook has started alone from now on.
    pub fn release(&mut self) {
        self.is_released = true;
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if !self.is_released {
            let _ = self.job.start_kill();
        }
    }
}

/// Windows allows a process millions of handles.
pub(super) fn most_descriptors() -> usize {
    usize::MAX
}
