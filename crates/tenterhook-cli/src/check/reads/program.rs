//! The fields that Python or JavaScript reads of the JSON on its stdin.

use std::ops::Range;

use super::FieldRead;
use crate::check::script::{Language, Script, closer};

/// `name = value`, to the end of the line.
struct Assignment<'a> {
    name: &'a str,
    value: Range<usize>,
}

pub fn reads(script: &Script) -> Vec<FieldRead> {
    if !script.has(stdin()) {
        return Vec::new();
    }
    let pattern =
        pattern!(r"(?:^|[^\w.])(?:try: *|else: *)?(\w+) *(?:: *[\w\[\], .|<>]+? *)?\+?=\s*(?:await\s+)?([^=>\n])");
    let assignments: Vec<Assignment> = pattern
        .captures_iter(&script.bare)
        .filter_map(|found| {
            let start = found.get(2)?.start();
            let length = script.bare[start..].find(['\n', ';']).unwrap_or(script.bare.len() - start);
            Some(Assignment { name: found.get(1)?.as_str(), value: start..start + length })
        })
        .collect();
    let mut reads = Vec::new();
    let mut holders: Vec<(&str, Option<String>)> = Vec::new();
    for event in events(script, &assignments) {
        reads.extend(destructured(script, event.start));
        follow(script, event, None, &assignments, &mut reads, &mut holders);
    }
    let mut next = 0;
    while let Some((name, parent)) = holders.get(next).cloned() {
        next += 1;
        for at in uses(script, name) {
            reads.extend(looked_for(script, at).map(|(name, span)| FieldRead { parent: parent.clone(), name, span }));
            if parent.is_none() {
                reads.extend(destructured(script, at));
            }
            follow(script, at..at + name.len(), parent.clone(), &assignments, &mut reads, &mut holders);
        }
    }
    reads
}

fn stdin() -> &'static regex::Regex {
    pattern!(r"\bstdin\b|Sync\(\s*0\b")
}

/// The expressions whose value is the event.
fn events(script: &Script, assignments: &[Assignment]) -> Vec<Range<usize>> {
    let functions = functions(script);
    let readers = || functions.iter().filter(|(name, body)| *name != "main" && stdin().is_match(body));
    let is_read =
        |text: &str| stdin().is_match(text) || readers().any(|(name, _)| text.starts_with(&format!("{name}(")));
    let holds_text = |name: &str| {
        let mut values = assignments.iter().filter(|it| it.name == name).map(|it| &script.code[it.value.clone()]);
        values.any(|value| is_read(value) || pattern!(r"^(?:chunk|c|d)\b|\bchunks\b").is_match(value))
            && assignments.iter().filter(|it| it.name == name).count() <= 3
    };
    let call = |start: usize, open: usize| Some(start..closer(&script.bare, open, b'(', b')')?);
    let parsed = pattern!(r"\b(?:json\.loads?|JSON\.parse)\(\s*(?:await\s+)?(\w*)").captures_iter(&script.bare);
    let mut events: Vec<Range<usize>> = parsed
        .filter_map(|found| {
            let (whole, first) = (found.get_match(), found.get(1)?);
            let span = call(whole.start(), first.start())?;
            let argument = script.code.get(first.start()..span.end)?;
            let is_plain = !pattern!(r"^\w+(?:\[|\.get\()").is_match(argument);
            (is_read(argument) || is_plain && (holds_text(first.as_str()) || argument.contains("(chunks)")))
                .then_some(span)
        })
        .collect();
    let returns_it = pattern!(r"(?:\breturn\b|\bresolve\()[^\n{]*(?:json\.loads?|JSON\.parse)\([^\n\[]*\n");
    for (name, _) in readers().filter(|(_, body)| returns_it.is_match(body)) {
        let calls = uses(script, name).filter(|at| script.bare[at + name.len()..].starts_with('('));
        events.extend(calls.filter_map(|at| call(at, at + name.len() + 1)));
    }
    events
}

/// The name and text of each function at the top level.
fn functions(script: &Script) -> Vec<(&str, &str)> {
    let definition = pattern!(r"(?m)^(?:export )?(?:async )?(?:def|function) (\w+).*\n(?:[ \t].*\n|\n)*");
    definition
        .captures_iter(&script.code)
        .map(|found| (found.extract::<1>().1[0], found.get_match().as_str()))
        .collect()
}

/// Where a name stands on its own.
fn uses<'a>(script: &'a Script, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    script.bare.match_indices(name).map(|(at, _)| at).filter(move |at| {
        let before = &script.bare[..*at];
        !before.ends_with(is_word) && !before.ends_with('.') && !script.bare[at + name.len()..].starts_with(is_word)
    })
}

/// Notes the fields that are read of the value at `span`, and the variable that is given it or its `tool_input`.
fn follow<'a>(
    script: &Script,
    span: Range<usize>,
    mut parent: Option<String>,
    assignments: &[Assignment<'a>],
    reads: &mut Vec<FieldRead>,
    holders: &mut Vec<(&'a str, Option<String>)>,
) {
    let mut end = span.end;
    while let Some((name, after)) = member(script, end) {
        let text = script.code[name.clone()].to_owned();
        reads.push(FieldRead { parent: parent.clone(), name: text.clone(), span: name });
        if parent.replace(text).is_some() {
            return;
        }
        end = after;
    }
    let is_whole = |it: &&Assignment| {
        let rest = script.bare.get(end..it.value.end).unwrap_or("?");
        it.value.start == span.start
            && pattern!(r"^\s*(?:(?:or|\|\||\?\?) \{\}|if .* else \{\}|as \w+)?\s*$").is_match(rest)
    };
    if let Some(assignment) = assignments.iter().find(is_whole)
        && holders.iter().all(|(name, _)| *name != assignment.name)
        && holds_nothing_else(script, assignment, assignments)
    {
        holders.push((assignment.name, parent));
    }
}

/// The name in `["name"]`, `.get("name")` or `.name` at this offset, and where that ends. A write is no read.
fn member(script: &Script, at: usize) -> Option<(Range<usize>, usize)> {
    let access = pattern!(r#"^(?:\.get\(\s*["'](\w+)["'][^()]*\)|(?:\?\.)?\[["'](\w+)["']\]|\??\.([A-Za-z_]\w*))"#);
    let found = access.captures(script.code.get(at..)?)?;
    let (name, end) = (found.iter().skip(1).flatten().next()?, at + found.get_match().end());
    let is_attribute = found.get(3).is_some();
    let is_no_field =
        script.language == Language::Python || script.code[end..].starts_with('(') || name.as_str() == "length";
    if is_attribute && is_no_field || pattern!(r"^\s*=[^=]").is_match(&script.code[end..]) {
        return None;
    }
    Some((at + name.start()..at + name.end(), end))
}

/// Scopes are not followed, so a name that is used for anything else is given up.
fn holds_nothing_else(script: &Script, own: &Assignment, assignments: &[Assignment]) -> bool {
    let name = own.name;
    let is_harmless = |it: &Assignment| {
        let value = script.bare[it.value.clone()].trim();
        it.value == own.value
            || value == script.bare[own.value.clone()].trim()
            || pattern!(r"^(?:\{\}|None|null)\W*$").is_match(value)
    };
    let is_bound = |at: usize| {
        let (before, after) = (&script.bare[script.line_start(at)..at], &script.bare[at + name.len()..]);
        let function = pattern!(r"\b(?:def|function) (\w+)\([^)]*$").captures(before);
        let is_given_another = function.is_some_and(|function| {
            let mut calls =
                uses(script, &function[1]).map(|call| script.bare[call..].lines().next().unwrap_or_default());
            calls.any(|call| !call.contains(name))
        });
        is_given_another
            || pattern!(r"\b(?:for|as|lambda)\s+(?:\w+,\s*)?$|\bfor \((?:const|let) $|\bfunction\s*\($")
                .is_match(before)
            || pattern!(r"^(?:,\s*\w+)*\)?\s*=>|^\[[^\]\n]*\]\s*=[^=]|^\.(?:update|setdefault)\(").is_match(after)
    };
    assignments.iter().filter(|it| it.name == name).all(is_harmless) && !uses(script, name).any(is_bound)
}

/// The name in `"name" in ` before this offset, if a whole variable stands there.
fn looked_for(script: &Script, at: usize) -> Option<(String, Range<usize>)> {
    let start = script.line_start(at);
    let name = pattern!(r#"["'](\w+)["'] (?:not )?in $"#).captures(script.code.get(start..at)?)?.get(1)?;
    let is_whole = !pattern!(r"^\w+[.\[]").is_match(&script.bare[at..]);
    is_whole.then(|| (name.as_str().to_owned(), start + name.start()..start + name.end()))
}

/// The names in `const { a, b: c } = ` before this offset.
fn destructured(script: &Script, at: usize) -> Vec<FieldRead> {
    let start = script.line_start(at);
    let list = pattern!(r"\b(?:const|let|var)\s*\{([^{}]*)\}\s*=\s*(?:await\s+)?$").captures(&script.bare[start..at]);
    let is_whole = !pattern!(r"^\w+\??[.\[]").is_match(script.bare[at..].trim_start_matches("JSON."));
    let Some(list) = list.and_then(|found| found.get(1)).filter(|_| is_whole) else { return Vec::new() };
    let names = pattern!(r"(?:^|,)\s*(\w+)").captures_iter(list.as_str()).filter_map(|found| found.get(1));
    let offset = start + list.start();
    names
        .map(|name| FieldRead {
            parent: None,
            name: name.as_str().to_owned(),
            span: offset + name.start()..offset + name.end(),
        })
        .collect()
}
