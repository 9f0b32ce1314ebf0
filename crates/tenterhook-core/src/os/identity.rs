//! The names of the user and of the machine.

use super::environment::Environment;

/// The login name: by the usual variables, or else by the system's list of accounts.
pub fn user(environment: &Environment) -> Option<String> {
    let named = ["USER", "LOGNAME", "USERNAME"].iter().find_map(|name| environment.var(name));
    named.map(|name| name.to_string_lossy().into_owned()).or_else(account)
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "std has no getpwuid_r")]
fn account() -> Option<String> {
    let mut entry = std::mem::MaybeUninit::<libc::passwd>::uninit();
    let (mut texts, mut found) = ([0; 4096], std::ptr::null_mut());
    // SAFETY: each pointer is valid for its size. `found` is set only if the entry was filled in, and then its name is
    // a string in `texts`.
    unsafe {
        let id = libc::geteuid();
        libc::getpwuid_r(id, entry.as_mut_ptr(), texts.as_mut_ptr(), texts.len(), &mut found);
        // A container may run under a number that has no name.
        let name = found.as_ref().map(|entry| std::ffi::CStr::from_ptr(entry.pw_name).to_string_lossy().into_owned());
        Some(name.unwrap_or_else(|| id.to_string()))
    }
}

#[cfg(not(unix))]
fn account() -> Option<String> {
    None
}

/// What `hostname` prints.
#[cfg(unix)]
#[allow(unsafe_code, reason = "std has no gethostname")]
pub fn machine(_: &Environment) -> Option<String> {
    let mut name = [0_u8; 256];
    // SAFETY: the buffer is valid for the size that is given, and its last byte stays zero.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    let name = std::ffi::CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy();
    (!name.is_empty()).then(|| name.into_owned())
}

#[cfg(not(unix))]
pub fn machine(environment: &Environment) -> Option<String> {
    Some(environment.var("COMPUTERNAME")?.to_string_lossy().into_owned())
}
