//! Which shell runs a command. These choices are pure, so that Windows' are tested on any machine.

use std::ffi::OsString;
use std::path::PathBuf;

use super::machine::Machine;
use crate::config::grammar::Shell;
use crate::dialect::Dialect;
use crate::os::process::{Launch, Quoting};

/// PowerShell exits 1 whatever code its last program failed with. Claude Code adds this, so that a 2 still blocks.
const KEEP_EXIT_2: &str = "\n; if (-not $?) { if ($LASTEXITCODE -eq 2) { exit 2 } }";

/// The variables that name a directory to a hook in Claude Code's dialect.
const DIRECTORIES: [&str; 3] = ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// A shell that runs a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpreter {
    Sh,
    GitBash,
    /// PowerShell 7, or else Windows PowerShell 5.1.
    PowerShell,
    Cmd,
}

impl Interpreter {
    /// The one that a hook without `args` gets on this machine. It may not be installed: [`Self::find`] says.
    pub fn of_hook(shell: Option<Shell>, dialect: Dialect, machine: &impl Machine) -> Self {
        match (shell, machine.is_windows()) {
            (_, true) if dialect == Dialect::OpenHands => Self::Cmd,
            (Some(Shell::PowerShell), _) => Self::PowerShell,
            (_, false) => Self::Sh,
            (None, true) if lacks_bash(machine) => Self::PowerShell,
            (_, true) => Self::GitBash,
        }
    }

    /// Its program on this machine, or why there is none.
    pub fn find(self, machine: &impl Machine) -> Result<PathBuf, &'static str> {
        match self {
            Self::Sh => Ok("/bin/sh".into()),
            Self::GitBash => git_bash(machine).ok_or("it asks for bash, and Git Bash is not installed"),
            Self::PowerShell => {
                let found = machine.find("pwsh").or_else(|| machine.find("powershell"));
                found.ok_or("neither pwsh nor powershell is on the path")
            }
            Self::Cmd => machine.var("COMSPEC").or_else(|| machine.find("cmd")).ok_or("cmd.exe was not found"),
        }
    }

    /// Has `program`, a shell of this kind, run `line` exactly as it is written. The caller adds `dir` and `vars`.
    pub fn running(self, program: PathBuf, line: &str) -> Launch {
        let (flags, quoting): (&[&str], _) = match self {
            Self::Sh => (&["-c"], Quoting::ByProgram),
            Self::GitBash => (&["-c"], Quoting::Msys),
            Self::PowerShell => {
                (&["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command"], Quoting::ByProgram)
            }
            Self::Cmd => (&["/d", "/s", "/c"], Quoting::Verbatim),
        };
        // With `/s`, cmd.exe takes off the outer quotes and no others.
        let line = if self == Self::Cmd { format!("\"{line}\"") } else { line.to_owned() };
        let args = flags.iter().map(OsString::from).chain([line.into()]).collect();
        Launch { program, args, quoting, ..Launch::default() }
    }
}

/// The program and arguments that run a hook's `command`, or why there are none. `vars` holds only what this shell
/// needs spelled in another way.
pub fn launch(command: &str, shell: Option<Shell>, dialect: Dialect, machine: &impl Machine) -> Result<Launch, String> {
    let interpreter = Interpreter::of_hook(shell, dialect, machine);
    if interpreter == Interpreter::PowerShell && shell.is_none() && is_only_a_string(command) {
        return Err("without Git Bash it runs in PowerShell, where a quoted path starts nothing; use `args`".to_owned());
    }
    let program = interpreter.find(machine)?;
    Ok(match interpreter {
        Interpreter::Sh | Interpreter::Cmd => interpreter.running(program, command),
        Interpreter::GitBash => Launch { vars: with_forward_slashes(machine), ..interpreter.running(program, command) },
        Interpreter::PowerShell => interpreter.running(program, &for_powershell(command)),
    })
}

/// Claude Code gives bash `C:/Users/...`, which survives being read as shell code or put into JSON.
fn with_forward_slashes(machine: &impl Machine) -> Vec<(OsString, OsString)> {
    let respell = |name: &str| Some((name.into(), machine.var(name)?.to_str()?.replace('\\', "/").into()));
    DIRECTORIES.into_iter().filter_map(respell).collect()
}

fn for_powershell(command: &str) -> String {
    let to_variable = |line: String, name| line.replace(&format!("${{{name}}}"), &format!("${{env:{name}}}"));
    DIRECTORIES.iter().fold(command.to_owned(), to_variable) + KEEP_EXIT_2
}

/// The program, if all that `/bin/sh` would do with this command is to start it: a bare path, perhaps after a quoted
/// variable. Most hooks are that, and starting them directly saves a process.
pub fn only_starts(command: &str, machine: &impl Machine) -> Option<PathBuf> {
    let is_plain = |text: &str, others: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(it));
    if machine.is_windows() {
        return None;
    }
    let (head, path) = command.split_once('/')?;
    let Some(variable) = head.strip_prefix("\"$") else {
        return is_plain(command, "_-./").then(|| command.into());
    };
    let (variable, path) =
        variable.strip_suffix('"').map(|it| (it, path)).or(Some(variable).zip(path.strip_suffix('"')))?;
    let name = variable.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(variable);
    let is_ours = matches!(name, "CLAUDE_PROJECT_DIR" | "CLAUDE_PLUGIN_ROOT" | "OPENHANDS_PROJECT_DIR");
    let folder = machine.var(name).filter(|folder| is_ours && folder.is_absolute() && is_plain(path, "_-./"))?;
    Some(folder.join(path.trim_start_matches('/')))
}

/// Guards are mostly written for bash, so where there is none, one that fails must not let the call through.
pub fn lacks_bash(machine: &impl Machine) -> bool {
    machine.is_windows() && git_bash(machine).is_none()
}

/// Never the `bash` on the path, which on Windows is WSL's.
fn git_bash(machine: &impl Machine) -> Option<PathBuf> {
    let beside_git = machine.find("git").and_then(|git| Some(git.parent()?.parent()?.to_owned()));
    let installed = ["ProgramFiles", "ProgramFiles(x86)"].map(|name| Some(machine.var(name)?.join("Git")));
    let usual = std::iter::once(beside_git).chain(installed).flatten().map(|root| root.join("bin").join("bash.exe"));
    machine.var("CLAUDE_CODE_GIT_BASH_PATH").into_iter().chain(usual).find(|bash| machine.is_file(bash))
}

fn is_only_a_string(command: &str) -> bool {
    let quoted = |quote: char| command.trim().strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote));
    quoted('"').or(quoted('\'')).is_some()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// A Windows machine that has these files.
    struct Windows(&'static [&'static str]);

    impl Machine for Windows {
        fn is_windows(&self) -> bool {
            true
        }
        fn var(&self, name: &str) -> Option<PathBuf> {
            (name == "ProgramFiles").then(|| "C:/Programs".into())
        }
        fn find(&self, name: &str) -> Option<PathBuf> {
            self.0.iter().map(PathBuf::from).find(|file| file.file_stem().unwrap() == name)
        }
        fn is_file(&self, path: &Path) -> bool {
            self.0.iter().any(|file| Path::new(file) == path)
        }
    }

    const BARE: Windows = Windows(&["C:/Windows/powershell.exe", "C:/Windows/bash.exe", "C:/Windows/cmd.exe"]);

    fn program(shell: Option<Shell>, machine: &Windows) -> PathBuf {
        launch("guard", shell, Dialect::ClaudeCode, machine).unwrap().program
    }

    #[test]
    fn windows_prefers_git_bash_then_pwsh_then_powershell() {
        let with_git = Windows(&["D:/Git/cmd/git.exe", "D:/Git/bin/bash.exe", "C:/pwsh.exe", "C:/powershell.exe"]);
        assert_eq!(program(None, &with_git), Path::new("D:/Git/bin/bash.exe"));
        assert_eq!(
            program(None, &Windows(&["C:/Programs/Git/bin/bash.exe"])),
            Path::new("C:/Programs/Git/bin/bash.exe")
        );
        assert_eq!(program(Some(Shell::PowerShell), &with_git), Path::new("C:/pwsh.exe"));
        assert_eq!(program(None, &BARE), Path::new("C:/Windows/powershell.exe"));
        assert!(lacks_bash(&BARE) && !lacks_bash(&with_git));
        assert!(launch("guard", Some(Shell::Bash), Dialect::ClaudeCode, &BARE).is_err());
    }

    #[test]
    fn a_quoted_path_fails_in_powershell_unless_that_was_asked_for() {
        let command = r#""${CLAUDE_PROJECT_DIR}/guard.sh""#;
        assert!(launch(command, None, Dialect::ClaudeCode, &BARE).unwrap_err().contains("quoted path"));
        let asked_for = launch(command, Some(Shell::PowerShell), Dialect::ClaudeCode, &BARE).unwrap();
        assert_eq!(*asked_for.args[5], *format!(r#""${{env:CLAUDE_PROJECT_DIR}}/guard.sh"{KEEP_EXIT_2}"#));
    }

    #[test]
    #[cfg(unix)] // Its paths are absolute only there.
    fn only_a_command_that_needs_no_shell_goes_without_one() {
        struct Linux;
        impl Machine for Linux {
            fn is_windows(&self) -> bool {
                false
            }
            fn var(&self, _: &str) -> Option<PathBuf> {
                Some("/my project".into())
            }
            fn find(&self, _: &str) -> Option<PathBuf> {
                None
            }
            fn is_file(&self, _: &Path) -> bool {
                true
            }
        }
        assert_eq!(only_starts("./a.sh", &Linux), Some("./a.sh".into()));
        for command in [r#""$CLAUDE_PROJECT_DIR"/h/a.sh"#, r#""${CLAUDE_PLUGIN_ROOT}/h/a.sh""#] {
            assert_eq!(only_starts(command, &Linux), Some("/my project/h/a.sh".into()));
        }
        let quoted =
            [r#""$CLAUDE_PROJECT_DIR/a"#, r#""$CLAUDE_PROJECT_DIR"x/a"#, r#""$CLAUDE_PROJECT_DIR"/a;b"#, r#""$PWD"/a"#];
        for command in ["true", "./a b", "~/a", "A=b/c", "./*.sh", "$CLAUDE_PROJECT_DIR/a"].iter().chain(&quoted) {
            assert_eq!(only_starts(command, &Linux), None, "{command}");
        }
    }

    #[test]
    fn openhands_hooks_run_in_cmd() {
        let launch = launch(r#"a "b c""#, None, Dialect::OpenHands, &BARE).unwrap();
        assert!(launch.quoting == Quoting::Verbatim && launch.program.ends_with("cmd.exe"));
        assert_eq!(launch.args, ["/d", "/s", "/c", r#""a "b c"""#]);
    }
}
