//! Programs that a hook needs, and that this machine lacks.

use std::collections::HashSet;

use tenterhook_core::policy::shell::{Command, Doubt};

use crate::check::codes;
use crate::check::consequence::{Ending, Often};
use crate::check::finding::{Finding, Place};
use crate::check::script::Script;
use crate::check::system::Runner;
use crate::check::target::Target;

const BUILT_INS: &str = ". : [ alias break builtin cd command continue declare echo eval exec exit export false \
    getopts hash let local mapfile printf pwd read readarray readonly return set shift shopt source test trap true \
    type typeset ulimit umask unset wait disown kill time";
/// What scripts read the event with. Their other programs are often for one platform, or optional.
const READERS: &str = "jq yq python python3 node uv bun deno ruby perl";

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    for script in &target.scripts {
        let mut seen = HashSet::new();
        let commands = script.line.commands.iter().filter(|command| seen.insert(command.program()));
        findings.extend(commands.filter_map(|command| program(target, script, command)));
    }
    if let Some(line) = target.without_shell() {
        findings.extend(line.commands.iter().filter_map(|command| program(target, &target.scripts[0], command)));
    }
}

fn program(target: &Target, script: &Script, command: &Command) -> Option<Finding> {
    let name = &*command.words.first().filter(|word| word.is_literal() && !word.text.contains(['/', '\\']))?.text;
    let is_in = |list: &str| list.split(' ').any(|it| it == name);
    let is_needed = is_in(READERS) || script.is_inline() && !script.bare.contains("||") && !is_in(BUILT_INS);
    let is_looked_for = || {
        let mut probes = target.sites(pattern!(r"\b(?:command -v|which|type|hash)\s+\S+"));
        probes.any(|(script, probe)| script.code[probe.clone()].contains(name) || script.code[probe].contains('$'))
    };
    let is_unclear = script.line.doubts.contains(&Doubt::Syntax) || script.line.functions.iter().any(|it| it == name);
    if !is_needed || is_unclear || is_looked_for() || target.has(pattern!(r"\bPATH=|/activate\b|nvm\.sh")) {
        return None;
    }
    let span = script.commands().find(|(_, other)| other.program() == name).map(|(span, _)| span);
    let consequence = || match &span {
        _ if target.runner == Some(Runner::NoShell) && script.is_inline() => {
            target.consequence(&Ending::NotStarted, Often::Always)
        }
        Some(span) if script.is_inline() && !script.is_quoted(span.start) => {
            target.consequence_in_command(span.start, Ending::error(127), Often::Always)
        }
        _ => "that step of the script fails".to_owned(),
    };
    absent(target, name, span.clone().map_or_else(|| script.place_of(name), |span| script.place(span)), consequence)
}

pub fn absent(target: &Target, program: &str, place: Place, consequence: impl Fn() -> String) -> Option<Finding> {
    let path = target.loaded.variables.get("PATH").map(|path| path.as_ref()).or(target.environment.var("PATH"));
    // On Windows, Git Bash brings programs of its own.
    if target.loaded.system.is_windows && !READERS.split(' ').any(|it| it == program)
        || which::which_in(program, path, target.environment.project()).is_ok()
    {
        return None;
    }
    let message = format!("`{program}` is not on the PATH, so on this machine {}", consequence());
    Some(Finding::new(&codes::MISSING_PROGRAM, place, message, format!("install `{program}`, or do without it")))
}
