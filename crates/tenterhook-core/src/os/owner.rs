//! Whom a file belongs to.

use std::path::Path;

/// Whether both belong to one user. A link counts by its own owner. Where the system does not say, they are taken not to.
pub fn is_the_same(one: &Path, other: &Path) -> bool {
    of(one).is_some_and(|user| Some(user) == of(other))
}

#[cfg(unix)]
fn of(path: &Path) -> Option<u32> {
    use std::os::unix::fs::MetadataExt;

    Some(path.symlink_metadata().ok()?.uid())
}

/// The bytes of the owner's security identifier.
#[cfg(windows)]
#[expect(unsafe_code, reason = "std cannot read a security descriptor")]
fn of(path: &Path) -> Option<Vec<u8>> {
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Security::{
        GetKernelObjectSecurity, GetLengthSid, GetSecurityDescriptorOwner, OWNER_SECURITY_INFORMATION,
    };
    use windows_sys::Win32::Storage::FileSystem::{
        FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, READ_CONTROL,
    };

    // The first flag opens a directory too, and the second a link itself.
    let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    let file = std::fs::File::options().access_mode(READ_CONTROL).custom_flags(flags).open(path).ok()?;
    // A descriptor with only an owner has at most 88 bytes.
    let mut buffer = [0_u64; 32];
    let (size, descriptor) = (size_of_val(&buffer) as u32, buffer.as_mut_ptr().cast());
    let (mut needed, mut owner, mut is_default) = (0, std::ptr::null_mut(), 0);
    // SAFETY: the handle is open and the buffer has the size that is given. `owner` points into that buffer.
    unsafe {
        let handle = file.as_raw_handle();
        let is_known = GetKernelObjectSecurity(handle, OWNER_SECURITY_INFORMATION, descriptor, size, &mut needed) != 0
            && GetSecurityDescriptorOwner(descriptor, &mut owner, &mut is_default) != 0
            && !owner.is_null();
        is_known.then(|| std::slice::from_raw_parts(owner.cast::<u8>(), GetLengthSid(owner) as usize).to_vec())
    }
}
