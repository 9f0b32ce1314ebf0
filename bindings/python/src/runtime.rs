//! The runtime of this process. A forked child has its parent's memory but none of its threads, so it starts its own.

use std::mem::ManuallyDrop;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

/// A value that only the process that made it may use or drop. Dropping it in a child would end the parent's hooks.
pub struct Unforked<T> {
    process: u32,
    value: Option<T>,
}

impl<T> Unforked<T> {
    pub fn new(value: T) -> Self {
        Self { process: std::process::id(), value: Some(value) }
    }

    pub fn get(&self) -> PyResult<&T> {
        const FORKED: &str = "this session belongs to the parent of a fork: start another with `engine.session()`";
        self.value.as_ref().filter(|_| self.is_ours()).ok_or_else(|| PyRuntimeError::new_err(FORKED))
    }

    fn into_inner(mut self) -> Option<T> {
        if self.is_ours() { self.value.take() } else { None }
    }

    fn is_ours(&self) -> bool {
        self.process == std::process::id()
    }
}

impl<T> Drop for Unforked<T> {
    fn drop(&mut self) {
        if !self.is_ours() {
            let _ = ManuallyDrop::new(self.value.take());
        }
    }
}

/// The thread that keeps timers, pipes and background hooks going. Each run is polled by the thread that waits for it.
struct Driver {
    handle: Handle,
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

/// Locked only with the GIL, so never across `os.fork()`.
static DRIVER: Mutex<Option<Unforked<Driver>>> = Mutex::new(None);

/// No update here can be left half done by a panic, so a poisoned lock is as good as any.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn handle(_: Python) -> PyResult<Handle> {
    let mut driver = lock(&DRIVER);
    if let Some(driver) = driver.as_ref().and_then(|driver| driver.get().ok()) {
        return Ok(driver.handle.clone());
    }
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let (handle, (stop, stopped)) = (runtime.handle().clone(), oneshot::channel());
    let thread = std::thread::Builder::new().name("tenterhook".into()).spawn(move || {
        let _ = runtime.block_on(stopped);
        runtime.shutdown_background();
    })?;
    *driver = Some(Unforked::new(Driver { handle: handle.clone(), stop, thread }));
    Ok(handle)
}

/// Ends every session's background hooks, and waits until their processes are gone.
#[pyfunction]
pub fn shut_down() {
    if let Some(Driver { stop, thread, .. }) = lock(&DRIVER).take().and_then(Unforked::into_inner) {
        drop(stop);
        let _ = thread.join();
    }
}
