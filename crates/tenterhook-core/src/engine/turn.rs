//! Which hooks wait for descriptors before they start, and for how long.

use std::time::{Duration, Instant};

use futures_util::FutureExt;

use crate::config::hook::{Handler, Hook};
use crate::handler::Failure;
use crate::os::process::turns::{self, Queue, Turn};
use crate::verdict::FailureKind;

/// The verdict waits for a background hook to start, and those before it may never end.
const LONGEST_WAIT_IN_BACKGROUND: Duration = Duration::from_secs(10);

/// None for a hook that needs no descriptor. `deadline` is that of the whole event.
pub async fn wait(hook: &Hook, in_session: bool, deadline: Option<Instant>) -> Result<Option<Turn>, Failure> {
    let descriptors = match hook.handler {
        Handler::Command(_) => turns::FOR_A_PROCESS,
        Handler::Http(_) => turns::FOR_A_CONNECTION,
        _ => return Ok(None),
    };
    // Outside a session, a background hook is detached and holds nothing.
    let (queue, deadline) = if hook.in_background() && in_session {
        let latest = Instant::now() + LONGEST_WAIT_IN_BACKGROUND;
        (Queue::Background, Some(deadline.map_or(latest, |deadline| deadline.min(latest))))
    } else {
        (Queue::Foreground, deadline)
    };
    let turn = turns::wait(queue, descriptors).map(Some);
    match deadline {
        Some(deadline) => tokio::time::timeout_at(deadline.into(), turn)
            .await
            .map_err(|_| Failure::new(FailureKind::Timeout, "timed out while it waited for other hooks to end")),
        None => Ok(turn.await),
    }
}
