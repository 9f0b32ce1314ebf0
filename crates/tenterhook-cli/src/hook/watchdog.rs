//! Answers in the main thread's place when that is stuck, on a stdin that stays open or a disk that hangs.

use std::time::Duration;

/// Unless [`disarm`] comes first, prints these texts after `time` and exits with success.
#[cfg(unix)]
#[expect(unsafe_code, reason = "a timer signal costs a fraction of what a thread does, on every tool call")]
pub fn arm(time: Duration, stdout: String, stderr: String) {
    static TEXTS: std::sync::OnceLock<[String; 2]> = std::sync::OnceLock::new();

    extern "C" fn answer(_: libc::c_int) {
        // SAFETY: `write` and `_exit` may be called in a signal handler, and the texts never change or move.
        unsafe {
            for (text, stream) in TEXTS.get().into_iter().flatten().zip([libc::STDOUT_FILENO, libc::STDERR_FILENO]) {
                libc::write(stream, text.as_ptr().cast(), text.len());
            }
            libc::_exit(0);
        }
    }

    TEXTS.get_or_init(|| [stdout, stderr]);
    // SAFETY: the handler has the right signature, and does only what a handler may.
    unsafe { libc::signal(libc::SIGALRM, answer as *const () as libc::sighandler_t) };
    set_timer(time);
}

#[cfg(unix)]
pub fn disarm() {
    set_timer(Duration::ZERO);
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "std has no timer signal")]
fn set_timer(time: Duration) {
    let value = |time: Duration| libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: value(Duration::ZERO), it_value: value(time) };
    // SAFETY: `timer` is valid for the call, and the old value may be left out.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut()) };
}

#[cfg(windows)]
static IS_ARMED: std::sync::Mutex<bool> = std::sync::Mutex::new(true);

/// Unless [`disarm`] comes first, prints these texts after `time` and exits with success.
#[cfg(windows)]
pub fn arm(time: Duration, stdout: String, stderr: String) {
    use std::io::Write;

    let _ = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(time);
        if let Ok(true) = IS_ARMED.lock().as_deref() {
            // The agent may have closed either stream, and `print!` would panic.
            let _ = std::io::stderr().write_all(stderr.as_bytes());
            let _ = writeln!(std::io::stdout(), "{stdout}");
            std::process::exit(0);
        }
    });
}

#[cfg(windows)]
pub fn disarm() {
    IS_ARMED.lock().into_iter().for_each(|mut is_armed| *is_armed = false);
}
