//! How a statically linked program looks up hosts and accounts.

/// Has a static glibc use only the services that are built into it. It would load the others that `nsswitch.conf` names
/// as shared libraries, and crash in some, such as systemd's. Call it before any thread starts.
#[allow(unsafe_code, reason = "only glibc has this setting")]
pub fn keep_to_built_in() {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    {
        use std::ffi::{c_char, c_int};

        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
            // SAFETY: both strings end in a null, and live as long as the program.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}
