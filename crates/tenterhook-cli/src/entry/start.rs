//! Starts an entry as its agent would, through the same shell, but only to have it print its version.

use std::process::{Command, Stdio};

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::entry_ending::Shells;

use super::line::Line;
use super::{Place, last_resort};
use crate::agents::profile::entry::{FileKind, Level, WindowsShell};

/// What the trial's ending prints in place of a denial.
const LAST_RESORT: &str = "{\"started\":false}";

#[derive(Debug, PartialEq, Eq)]
pub enum Start {
    Starts,
    ProgramFails,
    /// The shell of this name ran neither the program nor the ending.
    LineFails(&'static str),
}

/// `handler` is the gate's.
pub fn try_out(place: &Place, handler: &Value, environment: &Environment) -> Start {
    let on_windows = place.agent.entry.on_windows;
    let key = on_windows.key.filter(|key| cfg!(windows) && handler.get(key).is_some()).unwrap_or("command");
    let line = Line::at(handler, key);
    // A project's file may say anything, and must not get it run. So only the form of its line is tried.
    let is_shared = place.level == Level::Project;
    if matches!(place.agent.entry.kind, FileKind::Plugin(_)) {
        return directly(if is_shared { "tenterhook" } else { &line.program }, environment);
    }
    let written = handler[key].as_str().and_then(|text| text.split_once(" hook --host")).filter(|_| !is_shared);
    let trial = trial_line(written.map_or("tenterhook", |(program, _)| program), &line);
    let asked_for = [WindowsShell::WindowsPowerShell];
    let shells = if handler["shell"] == "powershell" { &asked_for } else { on_windows.shells };
    let Some((name, mut command)) = in_shell(&trial, shells, environment) else { return Start::LineFails("its shell") };
    let printed = stdout_of(&mut command);
    if is_version(&printed) {
        Start::Starts
    } else if line.ending.is_empty() || printed.contains("started") {
        Start::ProgramFails
    } else {
        Start::LineFails(name)
    }
}

fn trial_line(program: &str, line: &Line) -> String {
    let ending = if line.ending.is_empty() { String::new() } else { last_resort::printing(LAST_RESORT, line.shells) };
    format!("{program} --version{ending}")
}

fn directly(program: &str, environment: &Environment) -> Start {
    let path = which::which_in(program, environment.var("PATH"), environment.working_dir());
    let starts = path.is_ok_and(|path| is_version(&stdout_of(Command::new(path).arg("--version"))));
    if starts { Start::Starts } else { Start::ProgramFails }
}

fn in_shell(line: &str, _shells: &[WindowsShell], _: &Environment) -> Option<(&'static str, Command)> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    let _ = Shells::Sh;
    Some(("sh", command))
}

fn stdout_of(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}

fn is_version(printed: &str) -> bool {
    printed.lines().any(|line| line.starts_with("tenterhook "))
}
