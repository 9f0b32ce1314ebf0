//! The shells that an agent may run a command line in.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShellKind {
    /// sh, bash and their like. On Windows, Git Bash.
    #[default]
    Posix,
    PowerShell,
    /// `cmd.exe`.
    Cmd,
}

impl ShellKind {
    /// For a tool on Windows whose shell is not known.
    pub const ANY: &[ShellKind] = &[ShellKind::PowerShell, ShellKind::Posix, ShellKind::Cmd];
}
