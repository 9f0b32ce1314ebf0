//! The operating systems that differ in how they name files.

/// Pure functions take this as a parameter, so that the behaviour of all three is tested on any one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Any Unix but macOS.
    Linux,
    MacOs,
    Windows,
}

impl System {
    /// The one that this program was built for.
    pub const HERE: System = if cfg!(windows) {
        System::Windows
    } else if cfg!(target_os = "macos") {
        System::MacOs
    } else {
        System::Linux
    };
}
