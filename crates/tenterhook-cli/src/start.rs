//! Starts the program in place of Rust's runtime, which reads `/proc/self/maps` only to word a stack overflow well.
//! That is a twentieth of all that `hook` takes. The rest of what the runtime does is done here.

#![expect(unsafe_code, reason = "this is the C entry point")]

use std::process::ExitCode;

const PANICKED: u8 = 101;

#[unsafe(export_name = "main")]
extern "C" fn start() -> libc::c_int {
    // SAFETY: no other thread runs yet, and the path is a C string.
    unsafe {
        // A write to a closed pipe is to be an error, and not the end.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        // Else the next file to be opened would take the place of a stream that the parent has closed.
        for stream in 0..3 {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }
    let status = std::panic::catch_unwind(crate::main).unwrap_or(PANICKED.into());
    // An `ExitCode` does not tell its number.
    std::process::exit((0..=u8::MAX).find(|number| ExitCode::from(*number) == status).unwrap_or(PANICKED).into())
}
