//! A process that serves many hooks over its stdin and stdout.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::{GRACE, LINGER, Launch, platform};

/// How much of the end of its stderr is kept, in bytes.
const TAIL: usize = 1024;

type Stdout = Pin<Box<dyn AsyncRead + Send>>;
type Stdin = Pin<Box<dyn AsyncWrite + Send>>;

/// Its process tree ends when this is dropped, or when the runtime that started it shuts down.
pub struct Daemon {
    _tree: Ending,
    stderr: watch::Receiver<Vec<u8>>,
    task: JoinHandle<()>,
}

/// The first of its clones to be dropped ends the tree.
#[derive(Clone)]
struct Ending(Arc<Mutex<Option<platform::Tree>>>);

impl Daemon {
    pub fn start(launch: &Launch) -> io::Result<(Self, Stdout, Stdin)> {
        let (tree, mut pipes) = platform::spawn(launch)?;
        let tree = Ending(Arc::new(Mutex::new(Some(tree))));
        let (held, (tail, stderr)) = (tree.clone(), watch::channel(Vec::new()));
        let task = crate::os::runtime::spawn(async move {
            let (_held, mut chunk) = (held, [0; 4096]);
            while let Ok(count @ 1..) = pipes.stderr.read(&mut chunk).await {
                tail.send_modify(|tail| {
                    tail.extend_from_slice(&chunk[..count]);
                    tail.drain(..tail.len().saturating_sub(TAIL));
                });
            }
            drop(tail);
            std::future::pending().await
        });
        Ok((Self { _tree: tree, stderr, task }, pipes.stdout, pipes.stdin))
    }

    /// The end of its stderr, for when it has died.
    pub async fn last_words(&self) -> String {
        let mut stderr = self.stderr.clone();
        let _ = tokio::time::timeout(LINGER, async { while stderr.changed().await.is_ok() {} }).await;
        String::from_utf8_lossy(&stderr.borrow()).trim().to_owned()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Drop for Ending {
    fn drop(&mut self) {
        if let Some(tree) = self.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
            tree.terminate_blocking(GRACE);
        }
    }
}
