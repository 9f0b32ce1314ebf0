//! The words that an unknown part of a call could turn out to be. A rule asks only if one of them would match it.

use std::collections::{BTreeSet, HashSet};

use super::operands;
use crate::policy::call::Call;
use crate::policy::programs::Row;
use crate::policy::shell::{self, Command, Doubt, Line, Origin, Word, is_among, program_name};

/// What a computed word may turn out to hold, as far as the line itself tells. These are shapes.
pub fn values<'a>(call: &'a Call) -> &'a [String] {
    call.findings.values.get_or_init(|| {
        let Some(line) = call.line() else { return Vec::new() };
        let functions = functions(line);
        let mut values: Vec<String> = line.values.iter().map(Word::as_path).collect();
        for command in line.commands.iter().filter(|command| command.origin == Origin::Line) {
            let sets_variables = sets_variables(command, &functions);
            if sets_variables || command.captured && command.usage.program.has("prints") {
                values.extend(command.arguments().iter().map(Word::as_path));
            }
            if sets_variables || command.captured || command.wraps || command.words.is_empty() {
                values.extend(command.texts().map(Word::as_path));
            }
        }
        tokens(values.iter().map(String::as_str))
    })
}

/// [`values`], and the paths that a command may print because it is given them.
pub fn paths_in_values<'a>(call: &'a Call) -> &'a [String] {
    call.findings.paths_in_values.get_or_init(|| {
        let captured = call.commands().iter().filter(|command| command.captured && command.origin == Origin::Line);
        let shapes: Vec<String> = captured.flat_map(operands::of).map(|operand| operand.shape).collect();
        tokens(values(call).iter().chain(&shapes).map(String::as_str))
    })
}

fn functions(line: &Line) -> HashSet<&str> {
    line.functions.iter().map(String::as_str).collect()
}

fn sets_variables(command: &Command, functions: &HashSet<&str>) -> bool {
    let program = command.program();
    is_among(&program, "export declare typeset local readonly set read mapfile readarray")
        || program == "printf" && command.arguments().first().is_some_and(|word| word.text == "-v")
        || command.words.first().is_some_and(|word| functions.contains(word.text.as_str()))
}

/// The commands whose words may reach the part of the line that is in doubt. None if that may be any part.
fn suspects(line: &Line) -> Option<Vec<&Command>> {
    let is_unread = line.doubts.iter().any(|doubt| matches!(doubt, Doubt::Syntax | Doubt::TooLarge));
    if is_unread || line.commands.iter().any(|command| command.program() == "alias") {
        return None;
    }
    let functions = functions(line);
    let is_suspect = |command: &&Command| {
        command.is_doubtful
            || command.captured
            || command.usage.program.has("prints")
            || command.texts().next().is_some()
            || sets_variables(command, &functions)
    };
    Some(line.commands.iter().filter(is_suspect).collect())
}

/// Each word of the call's text as a program's name, as often as it stands there.
pub fn programs_in_text<'a>(call: &Call<'a>) -> impl Iterator<Item = String> + use<'a> {
    call.text().split(is_gap).filter(|word| !word.is_empty() && !word.contains("://")).map(program_name)
}

/// Every word that may reach a part of the call which cannot be read.
pub fn mentions<'a>(call: &'a Call) -> &'a [String] {
    call.findings.mentions.get_or_init(|| {
        let suspects = call.line().and_then(suspects);
        let text = match (&suspects, call.line()) {
            (Some(suspects), Some(line)) => {
                let words = suspects.iter().flat_map(|command| command.words.iter().chain(command.texts()));
                words.chain(&line.values).flat_map(|word| [word.text.as_str(), "\n"]).collect()
            }
            _ => without_tests(call.text()),
        };
        let text = text.replace("\\\n", "");
        let unquoted = unescaped(&text.replace(['\'', '"'], ""));
        let is_small = |word: &&str| word.len() <= 64 && matches!(word.matches('{').count(), 1..=3);
        let expanded: Vec<String> =
            unquoted.split_whitespace().filter(is_small).flat_map(shell::alternatives).collect();
        let commands = suspects.unwrap_or_else(|| call.commands().iter().collect()).into_iter();
        let commands = commands.filter(|command| !command.usage.program.has("tests"));
        let words = commands.flat_map(|command| command.words.iter().chain(command.texts())).map(Word::shape);
        let values = paths_in_values(call).iter().chain(&expanded).map(String::as_str);
        tokens([text.as_str(), &unquoted].into_iter().chain(words).chain(values))
    })
}

/// Without conditions such as PowerShell's `(Test-Path .env)`, which only ask whether one plainly named file exists.
fn without_tests(text: &str) -> String {
    let is_test = |condition: &str| {
        condition.trim().split_once(' ').is_some_and(|(program, path)| {
            !path.trim_matches(['"', '\'']).contains(is_gap) && Row::of(&program_name(program)).has("tests")
        })
    };
    let kept = text.split_inclusive('(').map(|part| match part.split_once(')') {
        Some((condition, rest)) if is_test(condition) => rest,
        _ => part,
    });
    kept.collect()
}

/// Without backslashes, however many layers of quoting have added, and with `\x2d` and `\055` decoded.
fn unescaped(text: &str) -> String {
    let mut parts = text.split('\\');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let code = part.split_at_checked(3).and_then(|(code, rest)| {
            let (digits, radix) = code.strip_prefix('x').map_or((code, 8), |digits| (digits, 16));
            Some((char::from(u8::from_str_radix(digits, radix).ok()?), rest))
        });
        plain.extend(code.map(|(character, _)| character));
        plain.push_str(code.map_or(part, |(_, rest)| rest));
    }
    plain
}

fn is_gap(next: char) -> bool {
    next.is_whitespace() || ";&|()<>{}=,$`'\"".contains(next)
}

fn tokens<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut tokens = BTreeSet::new();
    for token in texts.flat_map(|text| text.split(is_gap)) {
        tokens.insert(token);
        // `printf` and `echo -e` turn these into gaps too.
        if token.contains('\\') {
            tokens.extend(token.split("\\n").flat_map(|part| part.split("\\t")).flat_map(|part| part.split("\\0")));
        }
    }
    tokens.into_iter().filter(|token| !token.is_empty()).map(str::to_owned).collect()
}
