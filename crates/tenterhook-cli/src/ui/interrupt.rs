//! Runs hooks so that Ctrl-C, or an agent that gives up on us, ends their processes too.

/// Runs `work` to its end. On a signal, drops it, which ends the hooks' process trees, and exits as a shell would.
pub fn block_on<T>(work: impl Future<Output = T>) -> std::io::Result<T> {
    tenterhook_core::os::process::keep_streams_from_children();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        // Listening starts before the first hook does.
        let signal = listen()?;
        std::io::Result::Ok(tokio::select! {
            output = work => Ok(output),
            number = signal => Err(number),
        })
    });
    // Tasks hold servers that hooks have started, so they must be dropped; a stuck DNS lookup must not be waited for.
    runtime.shutdown_background();
    Ok(outcome?.unwrap_or_else(|number| std::process::exit(128 + number)))
}

#[cfg(unix)]
fn listen() -> std::io::Result<impl Future<Output = i32>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Where a parent has left SIGCHLD ignored, the kernel discards every hook's exit code. A handler undoes that.
    drop(signal(SignalKind::child())?);
    let [hangup, interrupt, terminate] =
        [SignalKind::hangup(), SignalKind::interrupt(), SignalKind::terminate()].map(signal);
    let (mut hangup, mut interrupt, mut terminate) = (hangup?, interrupt?, terminate?);
    Ok(async move {
        tokio::select! {
            _ = hangup.recv() => 1,
            _ = interrupt.recv() => 2,
            _ = terminate.recv() => 15,
        }
    })
}

/// However else this process ends, Windows closes the hooks' jobs, and that ends them.
#[cfg(windows)]
fn listen() -> std::io::Result<impl Future<Output = i32>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        2
    })
}
