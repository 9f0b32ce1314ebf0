//! Shell text that does not do what its author saw it do.

use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::launch::project_variables;
use crate::check::script::{Language, Script};
use crate::check::target::Target;

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    findings.extend(target.scripts.first().and_then(|command| unquoted(target, command)));
    for script in target.scripts.iter().filter(|script| script.language == Language::Sh) {
        // Such a script hands itself to bash.
        if !script.has(pattern!(r"BASH_VERSION|exec (?:\S*/)?bash")) {
            findings.extend(bashism(script));
            findings.extend(echoed_event(script));
        }
    }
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
    let message = format!("`{variable}` is unquoted, so the command breaks once that path has a space in it");
    let help = format!("write `\"{}\"`, which in JSON is `\\\"{0}\\\"`", word.text);
    Some(Finding::new(&codes::UNQUOTED_PATH, script.place(start..start + variable.len()), message, help))
}

fn bashism(script: &Script) -> Option<Finding> {
    let syntax = pattern!(
        r"(?m)(?:^|[;&|(!]|\b(?:if|elif|then|else|do|while|until))\s*(\[\[|source|function)\s|",
        r"(<<<|&>|[<>]\()|\b\w+(=\()|\[ [^\]\n]* (==) |(\$\{\w+(?:/|:\d|,,|\^\^))",
    );
    let found = syntax.captures(&script.bare)?.iter().skip(1).flatten().next()?;
    let (effect, instead) = match found.as_str() {
        "[[" => ("the test is always false", "`[ ... ]` or `case`"),
        "==" => ("the test is always false", "`=`"),
        "source" => ("the file is not read", "`.`"),
        "&>" => ("the command goes to the background and counts as a success", "`>FILE 2>&1`"),
        "<<<" => ("it is a syntax error, whose exit code 2 blocks", "`printf '%s' \"$x\" | ...`"),
        _ => ("it is an error, whose exit code 2 blocks", "POSIX syntax"),
    };
    let message = format!(
        "`{}` is bash's, and /bin/sh runs this: where that is dash, as on Debian and Ubuntu, {effect}",
        found.as_str()
    );
    let with_bash = if script.is_inline() {
        "move the command to a script that starts with `#!/usr/bin/env bash`"
    } else {
        "have bash run the script"
    };
    Some(Finding::new(&codes::BASHISM, script.place(found.range()), message, format!("use {instead}, or {with_bash}")))
}

fn echoed_event(script: &Script) -> Option<Finding> {
    let reads =
        pattern!(r#"(\w+)="?(?:\$\(|`)\s*cat\s*(?:-|/dev/stdin)?\s*(?:[)`]|2>|\|\|)|\bread -r (\w+)\s*(?:;|\n|&&)"#);
    let (_, [name]) = reads.captures(&script.code)?.extract();
    let (span, _) = script.commands().find(|(span, command)| {
        command.program() == "echo"
            && command.arguments().iter().any(|word| word.after_variable(name) == Some(""))
            && pattern!(r"^\s*\|\s*(?:\S*/)?(?:jq|python|node)").is_match(&script.code[span.end..])
    })?;
    let message = "sh's `echo` turns the `\\n` in an event into a line break, so a multi-line input is no longer JSON and is not checked";
    Some(Finding::new(&codes::ECHOED_EVENT, script.place(span), message, format!("write `printf '%s' \"${name}\"`")))
}
