//! The callback handler: calls a function of the embedding program.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use tokio_util::sync::CancellationToken;

use super::{Failure, Output};
use crate::dialect::claude_code::defaults;
use crate::event::Event;
use crate::os::environment::Environment;
use crate::supplied::BoxError;
use crate::supplied::callback::{Cancellation, Function};
use crate::verdict::FailureKind;

pub async fn run(function: &Function, event: &Event, environment: &Environment) -> Result<Output, Failure> {
    let id = event.tool_use_id().map(str::to_owned);
    let event =
        defaults(event, environment).into_iter().fold(event.clone(), |event, (key, value)| event.with(key, value));
    let token = CancellationToken::new();
    let unfinished = token.clone().drop_guard();
    let call = async { function.0(event, id, Cancellation(token)).await };
    let returned = contained(call).await;
    unfinished.disarm();
    let failure = |error| Failure::new(FailureKind::ExitCode, "failed with an error").with_private(error);
    returned.map(Output::Returned).map_err(failure)
}

/// Runs code of the embedding program, whose panic becomes an error.
pub async fn contained<T>(work: impl Future<Output = Result<T, BoxError>>) -> Result<T, BoxError> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("it panicked: {}", text.unwrap_or("no message")).into())
    })
}
