//! Hooks that cannot start on Windows, mostly because they were written for sh.

use tenterhook_core::policy::shell::program_name;

use crate::check::codes;
use crate::check::consequence::{Ending, Often};
use crate::check::finding::Finding;
use crate::check::script::Language;
use crate::check::system::Runner;
use crate::check::target::Target;

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    if !target.loaded.system.is_windows {
        return;
    }
    findings.extend(match &target.runner {
        Some(Runner::NoShell) => script_as_program(target).or_else(|| without_bash(target)),
        Some(Runner::PowerShell) => written_for_sh(target, "PowerShell").or_else(|| without_bash(target)),
        Some(Runner::WindowsPowerShell) => {
            written_for_sh(target, "PowerShell").or_else(|| chain(target)).or_else(|| without_bash(target))
        }
        Some(Runner::Cmd) => written_for_sh(target, "cmd.exe").or_else(|| without_bash(target)),
        _ => None,
    });
}

/// Windows reads no `#!` line: it starts only programs and batch files.
fn script_as_program(target: &Target) -> Option<Finding> {
    let program = &target.command()?.command;
    let ending = pattern!(r"\.(\w+)$").captures(program).map(|found| found[1].to_lowercase());
    let has_shebang = || target.scripts.get(1).is_some_and(|script| script.text.starts_with("#!"));
    let interpreter = match ending.as_deref() {
        Some("py") => "python",
        Some("js" | "mjs" | "cjs" | "ts") => "node",
        Some("ps1") => "pwsh",
        Some("sh" | "bash") => "bash",
        Some("rb") => "ruby",
        Some("pl") => "perl",
        None if target.launches.iter().any(|launch| launch.interpreter.is_none()) && has_shebang() => "bash",
        _ => return None,
    };
    let message = format!(
        "Windows cannot start a script without its interpreter (error 193), so {}",
        target.consequence(&Ending::NotStarted, Often::Always)
    );
    let help = if interpreter == "bash" {
        "remove `args`, so that Git Bash runs the script".to_owned()
    } else {
        format!(r#"write `"command": "{interpreter}"`, and put the script first in `args`"#)
    };
    Some(Finding::new(&codes::CANNOT_START, target.place(target.written.command_key), message, help))
}

/// The `bash` on the `PATH` of Windows, if there is one, is that of WSL.
fn without_bash(target: &Target) -> Option<Finding> {
    let first = target.command()?.command.split_whitespace().next()?;
    let is_bash = !first.contains(['/', '\\']) && matches!(&*program_name(first), "bash" | "sh");
    if !is_bash || target.loaded.system.git_bash().is_some() {
        return None;
    }
    let ending = if target.runner == Some(Runner::NoShell) { Ending::NotStarted } else { Ending::error(1) };
    let consequence = target.consequence(&ending, Often::Always);
    let message = format!("the hook starts `{first}`, and Git Bash is not installed, so {consequence}");
    Some(Finding::new(&codes::CANNOT_START, target.scripts[0].place_of(first), message, "install Git for Windows"))
}

fn chain(target: &Target) -> Option<Finding> {
    let script = &target.scripts[0];
    let found = pattern!(r"&&|\|\|").find(&script.bare)?;
    let message = format!(
        "Windows PowerShell 5.1 has no `{}`, so the command does not parse and {}",
        found.as_str(),
        target.consequence(&Ending::error(1), Often::Always)
    );
    let help = "install PowerShell 7, or write `first; if ($?) { second }`";
    Some(Finding::new(&codes::CANNOT_START, script.place(found.range()), message, help))
}

fn written_for_sh(target: &Target, shell: &str) -> Option<Finding> {
    let script = &target.scripts[0];
    let is_cmd = target.runner == Some(Runner::Cmd);
    // Neither shell gets past these.
    let fatal = if is_cmd {
        pattern!(r#"^\s*("?(?:\$|\./|~/)[^\s"]*|\[\[?\s|if \[|export\s|\w+=)|(<<)"#)
    } else {
        pattern!(r#"\b(if|while)\s+[^\s(]|((?:^|[;&|])\s*\[\[?\s|<|1?>&2)|^\s*("[^"]*")\s*[^\s|;+.]"#)
    };
    let others =
        pattern!(r"(/dev/null|;\s*(?:then|do|fi|done)\b)|(?:^|[;&|])\s*(export\s|source\s|\w+=|[^\s;&|]*\.sh\b)");
    let first = |pattern: &regex::Regex| Some(pattern.captures(&script.bare)?.iter().skip(1).flatten().next()?.range());
    let (span, consequence) = match first(fatal) {
        Some(span) => (span, target.consequence(&Ending::error(1), Often::Always)),
        None => {
            let span = first(others).or_else(|| sh_variable(target))?;
            // A variable that is empty or left as it is spoils the path that starts with it.
            let consequence = match script.code.split_whitespace().next().map(Language::of_program) {
                _ if !script.code[span.end..].trim_start_matches('"').starts_with(['/', '\\']) => {
                    "the command does not do what it says".to_owned()
                }
                Some(Language::Python) => target.consequence(&Ending::no_such_file(2), Often::Always),
                _ => target.consequence(&Ending::error(1), Often::Always),
            };
            (span, consequence)
        }
    };
    let text = script.code.get(span.clone())?.trim_matches([' ', ';', '&', '|']);
    let message = format!("`{text}` is written for sh, and on this machine {shell} runs the hook, so {consequence}");
    let help = match target.agent.entry.on_windows.key {
        Some(key) => format!("give the hook a `{key}` in PowerShell"),
        None if target.is_canonical() => "install Git for Windows, or start a program with `args`".to_owned(),
        None => format!("write it for {shell}, or start a script through its interpreter"),
    };
    Some(Finding::new(&codes::CANNOT_START, script.place(span), message, help))
}

/// `$NAME` for a variable of the environment, which is `$env:NAME` in PowerShell and `%NAME%` in cmd.exe.
fn sh_variable(target: &Target) -> Option<std::ops::Range<usize>> {
    let (script, is_cmd) = (&target.scripts[0], target.runner == Some(Runner::Cmd));
    let is_understood = |written: &str, name: &str| {
        let is_filled_in = target.conventions.expands_variables
            || target.is_canonical() && written.starts_with("${CLAUDE_")
            || pattern!(r"^(?:HOME|PWD|PID|LASTEXITCODE|PROFILE|ENV|PS\w+)$").is_match(name);
        let is_its_own = script.code.split(written).skip(1).any(|rest| rest.trim_start().starts_with('='));
        !is_cmd && (is_filled_in || is_its_own)
    };
    let mut variables = pattern!(r"\$\{?([A-Z][A-Z0-9_]+)\b\}?").captures_iter(&script.expanded);
    Some(variables.find(|found| !is_understood(&found[0], &found[1]))?.get(0)?.range())
}

#[cfg(test)]
mod tests;
