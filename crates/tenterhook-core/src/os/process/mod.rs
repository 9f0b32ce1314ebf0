//! Supervises one hook's process: feeds it, reads it, times it, and ends its whole tree.
//!
//! Each platform offers `spawn`, `detach`, `most_descriptors`, and a `Tree` with `wait`, `terminate` and `release` that ends on drop.

#[cfg(feature = "mcp")]
mod daemon;
mod launch;
#[cfg(any(windows, test))]
mod msys;
pub mod turns;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io::{self, Seek, Write};
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::Instant;
#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

#[cfg(feature = "mcp")]
pub use self::daemon::Daemon;
pub use self::launch::{Launch, Quoting};
use crate::base::limits;

/// How long a child may hold a hook's pipes after the hook has exited, as the `tee` of `exec > >(tee log)` does.
const LINGER: Duration = Duration::from_millis(250);
/// How long a hook that timed out has to tidy up.
const GRACE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

/// How a process ended, and what it printed.
#[derive(Debug)]
pub struct Finished {
    pub exit: Exit,
    pub stdout: String,
    pub stderr: String,
    /// There was more on stdout than is kept.
    pub cut: bool,
    /// A child still held a pipe, so more may have been on its way.
    pub held: bool,
}

impl Finished {
    /// What a handler gives whose text is read as a command's stdout.
    pub fn printing(stdout: String) -> Self {
        Self { exit: Exit::Code(0), stdout, stderr: String::new(), cut: false, held: false }
    }
}

/// How far a process has come when its supervision returns.
pub enum Stage {
    Finished(Finished),
    TimedOut,
    /// The first line of stdout was the one that the caller watched for. The process runs on.
    Announced,
}

struct Pipes {
    stdin: Pin<Box<dyn AsyncWrite + Send>>,
    stdout: Pin<Box<dyn AsyncRead + Send>>,
    stderr: Pin<Box<dyn AsyncRead + Send>>,
}

/// A running hook. Dropping it ends its process tree.
pub struct Process {
    tree: platform::Tree,
    stdin: Option<Pin<Box<dyn AsyncWrite + Send>>>,
    input: Arc<Vec<u8>>,
    written: usize,
    stdout: Capture,
    stderr: Capture,
    exit: Option<Exit>,
    /// One deadline covers writing, reading and waiting.
    pub deadline: Option<Instant>,
}

impl Process {
    pub fn start(launch: &Launch, input: Arc<Vec<u8>>, timeout: Option<Duration>) -> io::Result<Self> {
        let (tree, pipes) = platform::spawn(launch)?;
        Ok(Self {
            tree,
            stdin: Some(pipes.stdin),
            input,
            written: 0,
            stdout: Capture::new(pipes.stdout, limits::OUTPUT),
            stderr: Capture::new(pipes.stderr, limits::STDERR),
            exit: None,
            deadline: timeout.map(|timeout| Instant::now() + timeout),
        })
    }

    /// Serves all three pipes until the process has ended, or its first line satisfies `watch`.
    pub async fn supervise(&mut self, mut watch: Option<fn(&str) -> bool>) -> io::Result<Stage> {
        while self.exit.is_none() || self.stdout.is_open() || self.stderr.is_open() {
            tokio::select! {
                // The deadline comes first so that a flood cannot starve it.
                biased;
                () = until(self.deadline) => {
                    if self.exit.is_none() {
                        self.tree.terminate(GRACE).await;
                        return Ok(Stage::TimedOut);
                    }
                    // On a busy machine the time may have passed before the pipes were looked at.
                    self.stdout.read_what_is_there().await;
                    self.stderr.read_what_is_there().await;
                    break;
                }
                exit = self.tree.wait(), if self.exit.is_none() => {
                    self.exit = Some(exit?);
                    self.stdin = None;
                    self.deadline = Some(Instant::now() + LINGER);
                }
                count = write(&mut self.stdin, &self.input[self.written..]) => {
                    // A hook need not read its input.
                    self.written = count.map_or(self.input.len(), |count| self.written + count);
                    self.stdin.take_if(|_| self.written == self.input.len());
                }
                () = self.stderr.read(), if self.stderr.is_open() => {}
                () = self.stdout.read(), if self.stdout.is_open() => {
                    let line = watch.and_then(|_| self.stdout.kept.iter().take(4096).position(|byte| *byte == b'\n'));
                    if let (Some(end), Some(watch)) = (line, watch.take_if(|_| line.is_some()))
                        && watch(&String::from_utf8_lossy(&self.stdout.kept[..end]))
                    {
                        self.stdout.kept.drain(..=end);
                        return Ok(Stage::Announced);
                    }
                }
            }
        }
        self.tree.release();
        Ok(Stage::Finished(Finished {
            exit: self.exit.unwrap_or(Exit::Code(0)),
            held: self.stdout.is_open() || self.stderr.is_open(),
            stdout: self.stdout.take_text(),
            stderr: self.stderr.take_text(),
            cut: self.stdout.cut,
        }))
    }

    /// Lets the process run on, even if this one ends first.
    pub fn abandon(mut self) {
        self.tree.release();
        self.deadline = None;
        crate::os::runtime::spawn(async move { drop(self.supervise(None).await) });
    }
}

/// Starts a process that nobody waits for. Its input is in a file, so that it can read it after this one has gone.
pub fn detach(launch: &Launch, input: &[u8], temp_dir: &Path) -> io::Result<()> {
    crate::os::file_size::check(input.len())?;
    let mut file = tempfile::tempfile_in(temp_dir)?;
    file.write_all(input)?;
    file.rewind()?;
    platform::detach(launch, file)
}

/// Keeps the pipes that this process was started with from its children. A background hook, or a child that outlives
/// its hook, would hold them open, and the agent would wait. This changes the whole process, so it is for the command.
pub fn keep_streams_from_children() {
    #[cfg(windows)]
    windows::stop_passing_on_handles();
}

async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}

async fn write(stdin: &mut Option<Pin<Box<dyn AsyncWrite + Send>>>, bytes: &[u8]) -> io::Result<usize> {
    match stdin {
        Some(stdin) => stdin.write(bytes).await,
        None => std::future::pending().await,
    }
}

/// Keeps the head of a stream and drains the rest.
struct Capture {
    pipe: Option<Pin<Box<dyn AsyncRead + Send>>>,
    kept: Vec<u8>,
    limit: usize,
    cut: bool,
}

impl Capture {
    fn new(pipe: Pin<Box<dyn AsyncRead + Send>>, limit: usize) -> Self {
        Self { pipe: Some(pipe), kept: Vec::new(), limit, cut: false }
    }

    fn is_open(&self) -> bool {
        self.pipe.is_some()
    }

    async fn read(&mut self) {
        const CHUNK: usize = 64 * 1024;
        let Some(pipe) = &mut self.pipe else { return };
        let room = self.kept.len().clamp(1024, self.limit.saturating_sub(self.kept.len()) + CHUNK);
        if self.kept.capacity() - self.kept.len() < room.min(CHUNK) {
            self.kept.reserve_exact(room);
        }
        if !pipe.read_buf(&mut self.kept).await.is_ok_and(|count| count > 0) {
            self.pipe = None;
        }
        self.cut |= self.kept.len() > self.limit;
        self.kept.truncate(self.limit);
    }

    /// Takes in what the pipe already holds, which for a pipe of the usual size is a few reads.
    async fn read_what_is_there(&mut self) {
        for _ in 0..16 {
            if !self.is_open() || tokio::time::timeout(Duration::from_millis(1), self.read()).await.is_err() {
                break;
            }
        }
    }

    /// A bad byte becomes three, so the limit holds for the text too.
    fn take_text(&mut self) -> String {
        String::from_utf8(std::mem::take(&mut self.kept)).unwrap_or_else(|error| {
            let mut text = String::with_capacity((3 * error.as_bytes().len()).min(self.limit + 3));
            let mut chunks = error.as_bytes().utf8_chunks();
            while text.len() < self.limit
                && let Some(chunk) = chunks.next()
            {
                text.push_str(chunk.valid());
                text.push_str(if chunk.invalid().is_empty() { "" } else { "\u{fffd}" });
            }
            self.cut |= chunks.next().is_some();
            text
        })
    }
}
