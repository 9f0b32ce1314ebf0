//! What the choice of a shell or a program depends on.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::os::environment::Environment;

/// All but `var` describe this machine, unless a test puts another in its place.
pub trait Machine {
    fn var(&self, name: &str) -> Option<PathBuf>;

    fn is_windows(&self) -> bool {
        cfg!(windows)
    }

    /// The program of this name on the path.
    fn find(&self, name: &str) -> Option<PathBuf> {
        which::which_in_global(name, Some(self.var("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()))).ok()?.next()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }
}

impl Machine for Environment {
    fn var(&self, name: &str) -> Option<PathBuf> {
        Environment::var(self, name).map(PathBuf::from)
    }
}

/// This machine, as a hook with these variables sees it.
pub(super) struct ThisMachine<'a> {
    pub vars: &'a [(OsString, OsString)],
}

impl Machine for ThisMachine<'_> {
    fn var(&self, name: &str) -> Option<PathBuf> {
        let is_it = |other: &OsStr| if cfg!(windows) { other.eq_ignore_ascii_case(name) } else { other == name };
        self.vars.iter().rfind(|(other, _)| is_it(other)).map(|(_, value)| value.into())
    }
}
