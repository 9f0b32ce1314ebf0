//! Shell text that does not do what its author saw it do.

use std::ops::Range;

use super::startup::without_script;
use crate::check::codes::{self, Severity};
use crate::check::consequence::{Ending, Often};
use crate::check::finding::Finding;
use crate::check::launch::project_variables;
use crate::check::script::{Language, Script};
use crate::check::syntax::{self, Rejection};
use crate::check::target::Target;

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    findings.extend(target.scripts.first().and_then(|command| unquoted(target, command)));
    for script in target.all_scripts().filter(|script| script.language.is_shell()) {
        // Such a script hands itself to bash. CRLF has a finding of its own.
        let is_for_bash = script.language == Language::Sh && script.has(pattern!(r"BASH_VERSION|exec (?:\S*/)?bash"));
        if is_for_bash && !script.is_inline() || !script.is_inline() && script.text.contains("\r\n") {
            continue;
        }
        if let Some(rejection) = script.rejection(&target.loaded.system) {
            findings.extend(unparsed(target, script, rejection));
        } else if script.language == Language::Sh && !is_for_bash {
            findings.extend(bashism(target, script));
            findings.extend(echoed_event(script));
        }
    }
}

/// A shell runs a script one command at a time, and exits 2 when it comes to one that does not parse.
fn unparsed(target: &Target, script: &Script, Rejection { line, cause }: &Rejection) -> Option<Finding> {
    // The end of the file may be the line after the last.
    let lines = script.text.trim_end().split_inclusive('\n').take(*line);
    let (end, length) = lines.fold((0, 0), |(end, _), line| (end + line.len(), line.len()));
    let (before, line) = (script.bare.get(..end - length)?, end - length..end);
    // What follows a script's end is often data, or another language.
    if pattern!(r"(?m)^(?:exit\b|exec [^\d<>&])").is_match(before) && !cause.contains("end of file") {
        return None;
    }
    let often = if pattern!(r"\b(?:exit|exec)\b").is_match(before) { Often::Sometimes } else { Often::Always };
    let when = if often == Often::Always { "" } else { " when it gets there" };
    let effect = format!("exits 2{when}, so {}", target.consequence_of_script(script, Ending::error(2), often));
    let is_bashs = script.language == Language::Sh
        && syntax::rejection(&script.text, Language::Bash, &target.loaded.system).is_none();
    if is_bashs {
        let found = bash_syntax(script, line.clone());
        let what = found.clone().map_or("this syntax".to_owned(), |found| format!("`{}`", &script.code[found]));
        return Some(for_bash(script, found.unwrap_or(line), &what, &effect));
    }
    let shell = if script.language == Language::Sh { "sh" } else { "bash" };
    let message = format!("this does not parse ({cause}): {shell} {effect}");
    Some(Finding::new(
        &codes::SHELL_SYNTAX,
        script.place(line),
        message,
        format!("fix it until `{shell} -n` is silent"),
    ))
}

fn unquoted(target: &Target, script: &Script) -> Option<Finding> {
    let folder = pattern!(
        r"\$\{?(?:CLAUDE_PLUGIN_(?:ROOT|DATA)|",
        &project_variables().collect::<Vec<_>>().join("|"),
        r")\b(?:[^{}\s/]*\})?|\$\(git rev-parse --show-toplevel\)"
    );
    let commands = script.commands().filter(|(_, command)| !matches!(&*command.program(), "echo" | "export"));
    let mut words = commands.flat_map(|(span, command)| command.words.iter().map(move |word| (span.clone(), word)));
    let (span, word) =
        words.find(|(_, word)| word.splits && folder.find(&word.text).is_some_and(|it| it.start() == 0))?;
    let variable = folder.find(&word.text)?.as_str();
    if target.conventions.expands_variables {
        return None;
    }
    let start = span.start + script.code[span].find(variable)?;
    let effect = match target.launches.iter().find(|launch| launch.written == word.text) {
        Some(launch) => format!("the script is not found: {}", without_script(target, launch, Often::Always)),
        None => "the command gets two words for it".to_owned(),
    };
    let message = format!("`{variable}` is unquoted, so once that path has a space in it {effect}");
    let help = format!("write `\"{}\"`, which in JSON is `\\\"{0}\\\"`", word.text);
    Some(Finding::new(&codes::UNQUOTED_PATH, script.place(start..start + variable.len()), message, help))
}

/// The first of bash's own words and operators in this part of the script.
fn bash_syntax(script: &Script, within: Range<usize>) -> Option<Range<usize>> {
    let syntax = pattern!(
        r"(?m)(?:^|[;&|(!]|\b(?:if|elif|then|else|do|while|until))\s*(\[\[|source|function|declare|shopt|mapfile)\s|",
        r"(<<<|&>|[<>]\()|\b\w+(=\()|\[ [^\]\n]* (==) |\bset -\w*o (pipefail)",
    );
    let substitution = pattern!(r"(\$\{\w+(?:/|:\d|,,|\^\^|\[))");
    let first = |pattern: &regex::Regex, text: &str| {
        let found = pattern.captures(text.get(within.clone())?)?.iter().skip(1).flatten().next()?;
        Some(within.start + found.start()..within.start + found.end())
    };
    [first(syntax, &script.bare), first(substitution, &script.expanded)].into_iter().flatten().min_by_key(|it| it.start)
}

/// Bash's syntax that sh parses, and reads in another way.
fn bashism(target: &Target, script: &Script) -> Option<Finding> {
    let span = bash_syntax(script, 0..script.bare.len())?;
    let found = script.code.get(span.clone())?;
    let effect = match found {
        "[[" | "==" => "fails the test, whatever it compares".to_owned(),
        "source" | "declare" | "shopt" | "mapfile" => "has no such command".to_owned(),
        "&>" => "runs the command in the background, and counts that as a success".to_owned(),
        _ => {
            let consequence = target.consequence_of_script(script, Ending::error(2), Often::Sometimes);
            format!("exits 2 when it gets there, so {consequence}")
        }
    };
    Some(for_bash(script, span, &format!("`{found}`"), &effect).at_most(Severity::Warning))
}

fn for_bash(script: &Script, span: Range<usize>, what: &str, effect: &str) -> Finding {
    let instead = match what.trim_matches('`') {
        "[[" => "`[ ... ]` or `case`",
        "==" => "`=`",
        "source" => "`.`",
        "&>" => "`>FILE 2>&1`",
        "<<<" => "`printf '%s' \"$x\" | ...`",
        _ => "POSIX syntax",
    };
    let with_bash = if script.is_inline() {
        "move the command to a script that starts with `#!/usr/bin/env bash`"
    } else {
        "have bash run the script"
    };
    let message = format!("{what} is bash's, and /bin/sh runs this: on Debian and Ubuntu that is dash, which {effect}");
    Finding::new(&codes::BASHISM, script.place(span), message, format!("use {instead}, or {with_bash}"))
}

fn echoed_event(script: &Script) -> Option<Finding> {
    let reads =
        pattern!(r#"(\w+)="?(?:\$\(|`)\s*cat\s*(?:-|/dev/stdin)?\s*(?:[)`]|2>|\|\|)|\bread -r (\w+)\s*(?:;|\n|&&)"#);
    let (_, [name]) =
        reads.captures_iter(&script.code).find(|found| !script.is_quoted(found.get_match().start()))?.extract();
    let (span, _) = script.commands().find(|(span, command)| {
        command.program() == "echo"
            && !script.is_quoted(span.start)
            && command.arguments().iter().any(|word| word.after_variable(name) == Some(""))
            && pattern!(r"^\s*\|\s*(?:\S*/)?(?:jq|python|node)").is_match(&script.code[span.end..])
    })?;
    let message = "sh's `echo` turns the `\\n` in an event into a line break, so a multi-line input is no longer JSON and is not checked";
    Some(Finding::new(&codes::ECHOED_EVENT, script.place(span), message, format!("write `printf '%s' \"${name}\"`")))
}
