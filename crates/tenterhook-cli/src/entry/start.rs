//! Starts what an entry starts, but only to have it print its version.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::handler::machine::Machine;
use tenterhook_core::handler::shell::Interpreter;
use tenterhook_core::os::process::Launch;

use super::line::Line;
use super::{Place, last_resort};
use crate::agents::profile::entry::{FileKind, Level};

/// A project's file may say anything, and must not get it run. So a trial takes only the form of its line from it.
const IN_A_PROJECT: &str = "tenterhook";

/// Whether the entry's program starts by itself.
pub fn directly(place: &Place, program: &str, environment: &Environment) -> bool {
    let program = if place.level == Level::Project { IN_A_PROJECT } else { program };
    let path = which::which_in(program, environment.var("PATH"), environment.working_dir());
    path.is_ok_and(|path| prints_the_version(Command::new(path).arg("--version")))
}

/// Tries a handler's line in the shell that its agent would give it to. An error says why that starts nothing.
pub fn through_its_shell(place: &Place, handler: &Value, environment: &Environment) -> Result<(), String> {
    let (shell, program) = shell_for(place, handler, environment)?;
    let windows_key = place.agent.entry.on_windows.key.filter(|key| cfg!(windows) && handler.get(key).is_some());
    let line = trial_line(place, handler, windows_key.unwrap_or("command"), shell);
    let (dir, vars) = (environment.working_dir().to_owned(), std::env::vars_os().collect());
    let launch = Launch { dir, vars, ..shell.running(program.clone(), &line) };
    // An exit code would prove nothing: a shell can give 0 for a line that it never ran.
    if launch.command().is_ok_and(|mut command| prints_the_version(&mut command)) {
        Ok(())
    } else {
        Err(format!("it does not run in {}", program.display()))
    }
}

fn shell_for(place: &Place, handler: &Value, machine: &Environment) -> Result<(Interpreter, PathBuf), String> {
    let on_windows = place.agent.entry.on_windows;
    if cfg!(windows)
        && place.agent.entry.kind == FileKind::Scripts
        && let Some(sh) = machine.find("sh")
    {
        return Ok((Interpreter::GitBash, sh));
    }
    if cfg!(windows) && (on_windows.only_windows_powershell || handler["shell"] == "powershell") {
        let program = machine.find("powershell").ok_or("powershell.exe is not on the PATH")?;
        return Ok((Interpreter::PowerShell, program));
    }
    let mut lack = "";
    for shell in if cfg!(windows) { on_windows.shells } else { &[Interpreter::Sh] } {
        match shell.find(machine) {
            Ok(program) => return Ok((*shell, program)),
            Err(why) => lack = why,
        }
    }
    Err(lack.to_owned())
}

fn trial_line(place: &Place, handler: &Value, key: &str, shell: Interpreter) -> String {
    let as_written = handler[key].as_str().and_then(|line| line.split_once(" hook --host"));
    let program = match as_written {
        Some((program, _)) if place.level != Level::Project => program,
        _ => IN_A_PROJECT,
    };
    let line = Line::at(handler, key);
    // The ending was read as sh reads it, so only another shell can still stumble over it.
    let may_stumble = !line.ending.is_empty() && matches!(shell, Interpreter::PowerShell | Interpreter::Cmd);
    let ending = if may_stumble { last_resort::printing("{}", line.shells) } else { String::new() };
    format!("{program} --version{ending}")
}

fn prints_the_version(command: &mut Command) -> bool {
    let output = command.stdin(Stdio::null()).output();
    output.is_ok_and(|output| output.status.success() && output.stdout.starts_with(b"tenterhook "))
}
