//! What to start, and how its arguments reach it.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

#[derive(Debug, Default, PartialEq)]
pub struct Launch {
    /// Absolute, or from `dir`.
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub quoting: Quoting,
    pub dir: PathBuf,
    pub vars: Vec<(OsString, OsString)>,
}

/// On Windows a program gets its arguments as one line, and splits that by rules of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quoting {
    /// As for MSYS if the program comes with MSYS or Cygwin, and otherwise as for Microsoft's C library.
    #[default]
    ByProgram,
    Msys,
    /// None, as `cmd.exe` wants it.
    Verbatim,
}

impl Launch {
    /// The same for a caller that supervises the process itself. It has no variables but `vars`.
    pub fn command(&self) -> io::Result<Command> {
        let mut command = Command::new(self.absolute_program()?);
        self.add_args(&mut command)?;
        command.current_dir(&self.dir).env_clear().envs(self.vars.iter().cloned());
        Ok(command)
    }

    pub(super) fn absolute_program(&self) -> io::Result<PathBuf> {
        std::path::absolute(self.dir.join(&self.program))
    }

    #[cfg(unix)]
    fn add_args(&self, command: &mut Command) -> io::Result<()> {
        command.args(&self.args);
        Ok(())
    }

    #[cfg(windows)]
    fn add_args(&self, command: &mut Command) -> io::Result<()> {
        use std::os::windows::process::CommandExt;

        use super::msys;

        let quoting = match self.quoting {
            Quoting::ByProgram if msys::comes_with_it(&self.dir.join(&self.program)) => Quoting::Msys,
            other => other,
        };
        for arg in &self.args {
            match quoting {
                Quoting::ByProgram => command.arg(arg),
                Quoting::Msys => command.raw_arg(msys::quote(&arg.to_string_lossy())?),
                Quoting::Verbatim => command.raw_arg(arg),
            };
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_program_is_found_from_the_directory_even_if_that_is_relative_too() {
        let launch = Launch { program: "./hooks/guard".into(), dir: "app".into(), ..Launch::default() };
        assert_eq!(launch.absolute_program().unwrap(), std::env::current_dir().unwrap().join("app/hooks/guard"));
    }
}
