//! Hooks that are async functions of the embedding program.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{BoxError, BoxFuture};
use crate::event::Event;
use crate::verdict::OnFailure;

type Call = dyn Fn(Event, Option<String>, Cancellation) -> BoxFuture<'static, Result<Value, BoxError>> + Send + Sync;

#[derive(Clone)]
pub struct Function(pub(crate) Arc<Call>);

impl std::fmt::Debug for Function {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Function")
    }
}

/// A group of callbacks for one event, which share a matcher, a timeout and `onFailure`.
///
/// ```
/// use serde_json::json;
/// use tenterhook::{Callbacks, Engine, Environment, Event, OnFailure};
///
/// let guard = Callbacks::on("PreToolUse").matcher("Bash").on_failure(OnFailure::Block).hook(
///     "no sudo",
///     |event, _tool_use_id, _cancellation| async move {
///         let command = event.tool_input()["command"].as_str().ok_or("no command")?;
///         Ok(if command.starts_with("sudo") { json!({"decision": "block", "reason": "No sudo."}) } else { json!({}) })
///     },
/// );
/// let engine = Engine::builder(Environment::new(".")).callbacks(guard).build();
/// assert!(engine.run_blocking(&Event::pre_tool_use("Bash", json!({"command": "sudo ls"}))).is_blocked());
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Callbacks {
    pub(crate) event: String,
    pub(crate) matcher: String,
    pub(crate) timeout: Option<Duration>,
    pub(crate) on_failure: Option<OnFailure>,
    pub(crate) functions: Vec<(String, Function)>,
}

impl Callbacks {
    /// An empty group for the event of this name.
    pub fn on(event: &str) -> Self {
        Self { event: event.to_owned(), matcher: String::new(), timeout: None, on_failure: None, functions: Vec::new() }
    }

    /// Sets the matcher, as in Claude Code's settings.
    pub fn matcher(self, matcher: &str) -> Self {
        Self { matcher: matcher.to_owned(), ..self }
    }

    /// Sets how long each callback may take. One that times out on `PreToolUse` blocks, whatever `onFailure` says.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Sets what an error, a panic, a timeout or an invalid reply does. The model never sees an error's text.
    pub fn on_failure(self, on_failure: OnFailure) -> Self {
        Self { on_failure: Some(on_failure), ..self }
    }

    /// Adds a callback. It is given the event, its `tool_use_id` and a signal, and returns a reply in Claude Code's
    /// form; `{}` is no opinion.
    pub fn hook<F, R>(mut self, name: &str, callback: F) -> Self
    where
        F: Fn(Event, Option<String>, Cancellation) -> R + Send + Sync + 'static,
        R: Future<Output = Result<Value, BoxError>> + Send + 'static,
    {
        let function = Function(Arc::new(move |event, id, cancellation| callback(event, id, cancellation).boxed()));
        self.functions.push((name.to_owned(), function));
        self
    }
}

/// Fires when a callback has timed out or its run was dropped. The callback's own future is dropped then, so this is
/// for the work that it started elsewhere.
#[derive(Clone, Debug)]
pub struct Cancellation(pub(crate) CancellationToken);

impl Cancellation {
    /// Whether it has fired.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    /// Waits until it fires.
    pub async fn cancelled(&self) {
        self.0.cancelled().await;
    }
}
