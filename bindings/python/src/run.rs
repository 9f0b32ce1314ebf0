//! One event under way, which Python drives a step at a time.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use pyo3::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use tenterhook::{BoxError, Engine, HookReport, Progress, Verdict};
use tenterhook_core::engine::openhands_sdk;
use tokio::runtime::Handle;
use tokio::sync::{Notify, mpsc, oneshot};

use crate::runtime::{self, Unforked, lock};
use crate::{from_json, to_json};

/// What a step ends with.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Message {
    /// Python is to call one of its functions, and `answer`.
    Call {
        id: u64,
        function: usize,
        argument: Value,
    },
    /// That call has timed out.
    Abandon {
        id: u64,
    },
    /// There is progress to take.
    Progress,
    Done {
        value: Value,
    },
    Cancelled,
}

pub enum Done {
    Verdict(Box<Verdict>),
    Plain(Value),
}

impl From<Verdict> for Done {
    fn from(verdict: Verdict) -> Self {
        Self::Verdict(Box::new(verdict))
    }
}

impl Done {
    fn to_value(&self) -> Value {
        match self {
            Self::Plain(value) => value.clone(),
            Self::Verdict(verdict) => {
                let mut value = json!(verdict);
                value["hooks"] = verdict.hooks.iter().map(with_output).collect();
                value
            }
        }
    }
}

/// A report, with what the hook printed.
fn with_output(report: &HookReport) -> Value {
    let mut value = json!(report);
    value["stdout"] = json!(report.stdout);
    value["stderr"] = json!(report.stderr);
    value
}

/// The way from a hook to the Python thread that drives its run.
struct Line {
    messages: mpsc::UnboundedSender<Message>,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Result<Value, String>>>>,
    calls: AtomicU64,
    /// Not among the messages, since the last of it comes as the run ends or is cancelled.
    progress: Mutex<Vec<Value>>,
}

tokio::task_local! {
    static LINE: Arc<Line>;
}

/// Has Python call the function at this place in its engine's list.
pub async fn call(function: usize, argument: Value) -> Result<Value, BoxError> {
    struct Waiting(Arc<Line>, u64);
    impl Drop for Waiting {
        fn drop(&mut self) {
            if lock(&self.0.waiting).remove(&self.1).is_some() {
                let _ = self.0.messages.send(Message::Abandon { id: self.1 });
            }
        }
    }

    let line = LINE.try_with(Arc::clone)?;
    let (id, (answer, answered)) = (line.calls.fetch_add(1, Ordering::Relaxed), oneshot::channel());
    lock(&line.waiting).insert(id, answer);
    let _ = line.messages.send(Message::Call { id, function, argument });
    let _waiting = Waiting(line, id);
    Ok(answered.await??)
}

/// Keeps a hook's start or end for the Python thread that drives its run.
pub fn tell(progress: &Progress) {
    let mut value = json!(progress);
    value["report"] = json!(progress.report.as_ref().map(with_output));
    let _ = LINE.try_with(|line| {
        lock(&line.progress).push(value);
        line.messages.send(Message::Progress)
    });
}

#[pyclass(frozen, weakref)]
pub struct Run(Unforked<State>);

struct State {
    engine: Engine,
    runtime: Handle,
    line: Arc<Line>,
    work: Mutex<Option<(BoxFuture<'static, Done>, mpsc::UnboundedReceiver<Message>)>>,
    cancelled: Notify,
    done: OnceLock<Done>,
}

impl Run {
    pub fn new(
        py: Python,
        engine: &Engine,
        work: impl Future<Output = impl Into<Done> + 'static> + Send + 'static,
    ) -> PyResult<Self> {
        let (messages, inbox) = mpsc::unbounded_channel();
        let line = Arc::new(Line {
            messages,
            waiting: Mutex::default(),
            calls: AtomicU64::new(0),
            progress: Mutex::default(),
        });
        let work = LINE.scope(Arc::clone(&line), work.map(Into::into)).boxed();
        let (engine, runtime, work) = (engine.clone(), runtime::handle(py)?, Mutex::new(Some((work, inbox))));
        Ok(Self(Unforked::new(State { engine, runtime, line, work, cancelled: Notify::new(), done: OnceLock::new() })))
    }
}

impl State {
    fn step(&self, longest: Duration) -> Option<Message> {
        let mut slot = lock(&self.work);
        let Some((work, inbox)) = slot.as_mut() else { return Some(Message::Cancelled) };
        let message = self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = self.cancelled.notified() => Some(Message::Cancelled),
                done = work => Some(Message::Done { value: self.done.get_or_init(|| done).to_value() }),
                message = inbox.recv() => message,
                () = tokio::time::sleep(longest) => None,
            }
        });
        slot.take_if(|_| matches!(message, Some(Message::Done { .. } | Message::Cancelled)));
        message
    }
}

#[pymethods]
impl Run {
    fn step(&self, py: Python, longest_ms: u64) -> PyResult<Option<String>> {
        let state = self.0.get()?;
        Ok(py.detach(|| state.step(Duration::from_millis(longest_ms)).map(|message| to_json(&message))))
    }

    #[pyo3(signature = (id, text, *, is_error))]
    fn answer(&self, id: u64, text: &str, is_error: bool) -> PyResult<()> {
        let answer = match from_json::<Value>(text) {
            Ok(Value::String(error)) if is_error => Err(error),
            read => read.map_err(|error| error.to_string()),
        };
        let waiting = lock(&self.0.get()?.line.waiting).remove(&id);
        drop(waiting.map(|waiting| waiting.send(answer)));
        Ok(())
    }

    fn cancel(&self, py: Python) {
        if let Ok(state) = self.0.get() {
            state.cancelled.notify_one();
            py.detach(|| *lock(&state.work) = None);
        }
    }

    fn take_progress(&self) -> PyResult<String> {
        Ok(to_json(&std::mem::take(&mut *lock(&self.0.get()?.line.progress))))
    }

    fn openhands_results(&self) -> PyResult<String> {
        let state = self.0.get()?;
        let reports = if let Some(Done::Verdict(verdict)) = state.done.get() { &*verdict.hooks } else { &[] };
        Ok(to_json(&openhands_sdk::results(reports, state.engine.hook_set())))
    }
}
