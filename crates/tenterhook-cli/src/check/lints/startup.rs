//! Why a hook's script would not start.

use std::io::Read;
use std::path::Path;

use tenterhook_core::config::flaw::closest;
use tenterhook_core::config::hook::SourceKind;

use super::programs::absent;
use crate::agents::profile::settings::children;
use crate::check::codes::{self, Severity};
use crate::check::consequence::{Ending, Often};
use crate::check::finding::Finding;
use crate::check::launch::{Launch, shebang};
use crate::check::script::{Language, Script};
use crate::check::syntax;
use crate::check::system::Runner;
use crate::check::target::{LARGEST_SCRIPT, Target};

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    if let Some(Runner::Missing(cause)) = &target.runner {
        let message =
            format!("the hook cannot start ({cause}), so {}", target.consequence(&Ending::NotStarted, Often::Always));
        let help = "install the shell that it needs, or start a program with `args`";
        let finding = Finding::new(&codes::CANNOT_START, target.place(target.written.command_key), message, help);
        // A project may have hooks for each system.
        findings.push(finding.at_most(if target.loaded.system.is_windows {
            Severity::Error
        } else {
            Severity::Warning
        }));
    }
    for launch in &target.launches {
        findings.extend(relative(target, launch));
        if !launch.path.exists() {
            findings.extend(missing(target, launch));
            continue;
        }
        findings.extend(not_executable(target, launch));
        match target.scripts.iter().find(|script| script.document.path == launch.path) {
            Some(script) => findings.extend(first_line(target, launch, script)),
            None => findings.extend(unread(target, launch)),
        }
    }
}

/// How the start of a script ends if the file is not there.
pub fn without_script(target: &Target, launch: &Launch, often: Often) -> String {
    let Some(interpreter) = launch.interpreter.as_deref() else {
        return target.consequence_of_launch(launch, not_started(target, Ending::no_such_file(127)), often);
    };
    let code = match (interpreter, Language::of_program(interpreter)) {
        ("sh" | "dash", _) if target.loaded.system.is_windows => 127,
        (".", _) if target.runner == Some(Runner::Sh) => 2,
        ("perl", _) | (_, Language::Python | Language::Sh) => 2,
        (_, Language::Bash | Language::OtherShell) => 127,
        ("pwsh", _) => 64,
        _ => 1,
    };
    let consequence = target.consequence_of_launch(launch, Ending::no_such_file(code), often);
    if code == 2 { format!("`{interpreter}` exits 2 and {consequence}") } else { consequence }
}

/// How a program that cannot be started ends: as the shell says, if there is one.
fn not_started(target: &Target, in_a_shell: Ending) -> Ending {
    if target.runner == Some(Runner::NoShell) { Ending::NotStarted } else { in_a_shell }
}

/// The command first looks whether a file is there.
fn is_optional(target: &Target) -> bool {
    target.scripts[0].has(pattern!(r"(?:\[|\btest)\s+(?:! )?-[defrsx]\s|command -v"))
}

/// The command tries the same script in another place too.
fn has_fallback(target: &Target, launch: &Launch) -> bool {
    let is_twin = |other: &Launch| other.path != launch.path && other.path.file_name() == launch.path.file_name();
    target.launches.iter().any(is_twin) && target.launches.iter().any(|other| other.path.exists())
}

fn relative(target: &Target, launch: &Launch) -> Option<Finding> {
    let plugin = target.hook.source.plugin.as_ref().filter(|plugin| plugin.root.join(&launch.written).is_file());
    if !launch.is_relative
        || has_fallback(target, launch)
        || plugin.is_some() && is_optional(target)
        || plugin.is_none() && !launch.path.exists()
    {
        return None;
    }
    let root = if plugin.is_some() { "${CLAUDE_PLUGIN_ROOT}" } else { target.conventions.script_root? };
    let inner = launch.path.strip_prefix(target.environment.project()).ok()?;
    let inner = target.loaded.system.with_slashes(&inner.to_string_lossy());
    let when = if plugin.is_some() { "in any other project" } else { "once the agent is in another directory" };
    let message =
        format!("`{}` is relative, so {when} {}", launch.written, without_script(target, launch, Often::Always));
    let finding = Finding::new(
        &codes::RELATIVE_PATH,
        target.launch_place(launch),
        message,
        format!("write `\"{root}/{inner}\"`"),
    );
    let is_before_any_cd = plugin.is_none() && matches!(&*target.hook.event, "SessionStart" | "Setup");
    Some(finding.at_most(if is_before_any_cd { Severity::Note } else { Severity::Warning }))
}

fn missing(target: &Target, launch: &Launch) -> Option<Finding> {
    let source = &target.hook.source;
    let serves_many_projects = source.kind == SourceKind::Plugin
        || target.written.is_elsewhere
        || !source.document.path.starts_with(target.environment.project());
    if is_optional(target)
        || has_fallback(target, launch)
        || launch.is_relative && serves_many_projects && !launch.written.contains(['$', '~'])
    {
        return None;
    }
    let label = target.environment.label(&launch.path);
    let siblings = launch.path.parent().map(children).unwrap_or_default();
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let names: Vec<String> = siblings.iter().map(|path| name(path)).collect();
    let meant = closest(&name(&launch.path), names.iter().map(String::as_str));
    let help = match meant {
        _ if label.contains(['$', '~']) && launch.is_relative => {
            "nothing expands the path here: in a shell command use double quotes, and with `args` write `${CLAUDE_PROJECT_DIR}`".to_owned()
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "fix the path, or add the script".to_owned(),
    };
    let message = format!("there is no `{label}`, so {}", without_script(target, launch, Often::Always));
    Some(Finding::new(&codes::MISSING_SCRIPT, target.launch_place(launch), message, help))
}

fn not_executable(target: &Target, launch: &Launch) -> Option<Finding> {
    if target.loaded.system.is_windows
        || launch.interpreter.is_some()
        || which::which(&launch.path).is_ok()
        || target.scripts[0].code.contains("chmod")
    {
        return None;
    }
    let label = target.environment.label(&launch.path);
    let consequence = target.consequence_of_launch(launch, not_started(target, Ending::error(126)), Often::Always);
    let message = format!("`{label}` is not executable, so {consequence}");
    Some(Finding::new(&codes::NOT_EXECUTABLE, target.launch_place(launch), message, format!("run `chmod +x {label}`")))
}

fn unread(target: &Target, launch: &Launch) -> Option<Finding> {
    launch.interpreter.as_ref()?;
    let message = format!(
        "`{}` is not text of at most {} KiB that can be read, so it is not checked",
        launch.written,
        LARGEST_SCRIPT / 1024
    );
    Some(Finding::new(&codes::UNREAD_SCRIPT, target.launch_place(launch), message, "try it with `tenterhook test`"))
}

fn first_line(target: &Target, launch: &Launch, script: &Script) -> Option<Finding> {
    let text = &script.document.text;
    let line = text.split('\n').next().unwrap_or_default();
    let (place, system) = (script.place(0..line.len()), &target.loaded.system);
    let after = |ending| target.consequence_of_launch(launch, ending, Often::Always);
    let is_direct = launch.interpreter.is_none() && !system.is_windows;
    // A `#!` line with arguments hands the carriage return to the last of them.
    let breaks_the_start = line.ends_with('\r') && is_direct && text.starts_with("#!");
    if breaks_the_start || script.language.is_shell() && !system.is_windows && text.contains("\r\n") {
        let effect = if breaks_the_start {
            format!("its interpreter is not found and {}", after(Ending::no_such_file(127)))
        } else if script.rejection(system).is_some() {
            format!("it does not parse and {}", after(Ending::error(2)))
        } else {
            "the last word of each line has a carriage return in it".to_owned()
        };
        let help = "save it with LF, and keep it so with `eol=lf` in .gitattributes";
        return Some(Finding::new(
            &codes::CRLF_SCRIPT,
            place,
            format!("the script has CRLF line ends, so {effect}"),
            help,
        ));
    }
    if !is_direct {
        return None;
    }
    // Reading has dropped a byte-order mark, which the kernel would not.
    let mut start = [0; 2];
    std::fs::File::open(&launch.path).and_then(|mut file| file.read_exact(&mut start)).ok()?;
    match shebang(text) {
        Some(program) if &start == b"#!" => absent(target, program, place, || after(Ending::no_such_file(127))),
        Some(_) => {
            let message = "a byte-order mark stands before `#!`, so the line is not obeyed";
            Some(Finding::new(&codes::BAD_SHEBANG, place, message, "save the script as UTF-8 without the mark"))
        }
        // A shell runs such a file itself.
        None if target.scripts[0].language.is_shell()
            && !matches!(script.language, Language::Python | Language::JavaScript) =>
        {
            None
        }
        None => {
            let effect = if target.runner == Some(Runner::NoShell) {
                after(Ending::NotStarted)
            } else if syntax::rejection(text, target.scripts[0].language, system).is_some() {
                format!("the shell reads it, exits 2 at a syntax error, and {}", after(Ending::error(2)))
            } else {
                "the shell runs it as a shell script".to_owned()
            };
            let message = format!("the script does not begin with `#!`, so {effect}");
            Some(Finding::new(
                &codes::BAD_SHEBANG,
                place,
                message,
                "name its interpreter on the first line, as in `#!/usr/bin/env python3`",
            ))
        }
    }
}
