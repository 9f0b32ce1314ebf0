//! Work off the event loop, and its line back to JavaScript.
//!
//! Only a running job holds anything of JavaScript's. So an idle engine lets Node exit and can be collected.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use napi::Status;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;
use serde::Serialize;
use serde_json::{Value, json};
use tenterhook::{BoxError, Progress};
use tenterhook_core::base::json;
use tokio::runtime::{Builder, Handle};
use tokio::sync::{Notify, oneshot};

/// Takes a job's messages, in order, on the event loop.
pub type Listener = ThreadsafeFunction<String, (), String, Status, false>;

/// The calls that JavaScript has yet to answer.
type Waiting = Mutex<HashMap<u32, oneshot::Sender<Result<String, String>>>>;

tokio::task_local! {
    static LINE: Arc<Line>;
}

struct Line {
    listener: Listener,
    waiting: Arc<Waiting>,
}

impl Line {
    fn post(&self, message: Value) {
        self.listener.call(message.to_string(), ThreadsafeFunctionCallMode::NonBlocking);
    }
}

/// The thread that the jobs of one JavaScript thread run on.
#[napi]
pub struct Runtime {
    handle: Handle,
    owned: Option<tokio::runtime::Runtime>,
}

#[napi]
impl Runtime {
    #[napi(constructor)]
    pub fn new() -> napi::Result<Self> {
        // With one worker, events start in the order in which they were given.
        let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("tenterhook").enable_all().build()?;
        Ok(Self { handle: runtime.handle().clone(), owned: Some(runtime) })
    }

    /// Drops every job and background hook, which ends their processes.
    #[napi]
    pub fn close(&mut self) {
        if let Some(runtime) = self.owned.take() {
            runtime.shutdown_timeout(Duration::from_secs(2));
        }
    }

    pub(crate) fn handle(&self) -> &Handle {
        &self.handle
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.close();
    }
}

#[napi]
pub struct Job {
    waiting: Arc<Waiting>,
    aborted: Arc<Notify>,
}

#[napi]
impl Job {
    /// Drops the work. The listener hears of it once the hooks' processes are gone.
    #[napi]
    pub fn abort(&self) {
        self.aborted.notify_one();
    }

    /// Answers a call with what its function returned, as JSON.
    #[napi]
    pub fn resolve(&self, id: u32, returned: String) {
        lock(&self.waiting).remove(&id).map(|caller| caller.send(Ok(returned)));
    }

    /// Answers a call with what its function threw.
    #[napi]
    pub fn reject(&self, id: u32, error: String) {
        lock(&self.waiting).remove(&id).map(|caller| caller.send(Err(error)));
    }
}

pub fn start<T: Serialize>(
    runtime: &Handle,
    listener: Listener,
    work: impl Future<Output = Result<T, BoxError>> + Send + 'static,
) -> Job {
    let job = Job { waiting: Arc::default(), aborted: Arc::default() };
    let line = Arc::new(Line { listener, waiting: Arc::clone(&job.waiting) });
    let aborted = Arc::clone(&job.aborted);
    runtime.spawn(LINE.scope(Arc::clone(&line), async move {
        let last = tokio::select! {
            biased;
            () = aborted.notified() => json!({"kind": "aborted"}),
            ended = AssertUnwindSafe(work).catch_unwind() => match ended {
                Ok(Ok(value)) => json!({"kind": "done", "value": value}),
                Ok(Err(error)) => json!({"kind": "failed", "cause": error.to_string()}),
                Err(_) => json!({"kind": "failed", "cause": "tenterhook panicked"}),
            },
        };
        line.post(last);
    }));
    job
}

/// A job that reads files, and so must not hold up the others.
pub fn start_blocking<T: Serialize + Send + 'static>(
    runtime: &Handle,
    listener: Listener,
    work: impl FnOnce() -> Result<T, BoxError> + Send + 'static,
) -> Job {
    start(runtime, listener, async { tokio::task::spawn_blocking(work).await? })
}

/// Calls the engine's function with this index, from within a job. Dropping the future aborts that function's signal.
pub async fn call(index: usize, argument: Value) -> Result<Value, BoxError> {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let call = Call { line: LINE.try_with(Arc::clone)?, id: NEXT.fetch_add(1, Ordering::Relaxed) };
    let (sender, answer) = oneshot::channel();
    lock(&call.line.waiting).insert(call.id, sender);
    call.line.post(json!({"kind": "call", "id": call.id, "index": index, "argument": argument}));
    Ok(json::parse(&answer.await??)?)
}

struct Call {
    line: Arc<Line>,
    id: u32,
}

impl Drop for Call {
    fn drop(&mut self) {
        if lock(&self.line.waiting).remove(&self.id).is_some() {
            self.line.post(json!({"kind": "cancel", "id": self.id}));
        }
    }
}

pub fn tell(progress: &Progress) {
    let _ = LINE.try_with(|line| line.post(json!({"kind": "progress", "progress": progress})));
}

/// No update here can be left half done by a panic, so a poisoned lock is as good as any.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
