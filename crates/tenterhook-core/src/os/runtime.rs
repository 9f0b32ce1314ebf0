//! The blocking form of everything async here.

use std::sync::OnceLock;
use std::task::{Context, Poll, Waker};

use tokio::runtime::{Builder, Handle, Runtime};

static RUNTIME: OnceLock<Runtime> = OnceLock::new();
/// Stands in while `RUNTIME` cannot be built, for this cause. It has timers but no I/O, and so needs no descriptor.
static STOPGAP: OnceLock<(Runtime, String)> = OnceLock::new();

/// Runs one of tenterhook's futures to its end, for a program that is not async.
///
/// All calls share one small runtime, so connections are reused and a session's background hooks go on in between.
/// While there are no descriptors left for it, rules and callbacks still run, and every other hook fails to start.
///
/// # Panics
/// If it is called inside another Tokio runtime, has to wait, and the system has no thread left to wait on.
pub fn block_on<T: Send>(future: impl Future<Output = T> + Send) -> T {
    let runtime = runtime();
    let mut future = std::pin::pin!(future);
    // Most events match no hook, and need no more than this.
    let entered = runtime.enter();
    if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        return output;
    }
    drop(entered);
    if Handle::try_current().is_err() {
        return runtime.block_on(future);
    }
    // Tokio refuses to block a thread that is inside a runtime.
    std::thread::scope(|scope| scope.spawn(|| runtime.block_on(future)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn runtime() -> &'static Runtime {
    if let Some(runtime) = RUNTIME.get() {
        return runtime;
    }
    match Builder::new_current_thread().enable_all().build() {
        Ok(built) => {
            // Whoever loses the race may be inside a runtime, where a plain drop panics.
            RUNTIME.set(built).unwrap_or_else(Runtime::shutdown_background);
            RUNTIME.wait()
        }
        Err(error) => {
            let build = || Builder::new_current_thread().enable_time().build().expect("only I/O can fail to start");
            &STOPGAP.get_or_init(|| (build(), error.to_string())).0
        }
    }
}

/// Why the present runtime can do no I/O, if it cannot.
pub(crate) fn lack_of_io() -> Option<&'static str> {
    let (runtime, cause) = STOPGAP.get()?;
    (runtime.handle().id() == Handle::try_current().ok()?.id()).then_some(cause)
}

/// Spawns a task that goes on between calls.
pub(crate) fn spawn(task: impl Future<Output = ()> + Send + 'static) -> tokio::task::JoinHandle<()> {
    keep_running();
    tokio::spawn(task)
}

/// A runtime on its callers' threads stands still between calls, so from now on a thread drives ours.
pub(crate) fn keep_running() {
    static DRIVER: std::sync::Once = std::sync::Once::new();
    if RUNTIME.get().is_some_and(|runtime| runtime.handle().id() == Handle::current().id()) {
        DRIVER.call_once(|| {
            let _ = std::thread::Builder::new()
                .name("tenterhook".into())
                .spawn(|| runtime().block_on(std::future::pending::<()>()));
        });
    }
}
