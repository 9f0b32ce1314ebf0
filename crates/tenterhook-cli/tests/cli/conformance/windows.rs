//! The cases were recorded on Linux. This says which of them are not replayed on Windows, and why.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::Value;

use crate::support::{files_in, repository};

const FOR_SH: &str = "OpenHands' hooks run in `cmd.exe` there, and these are written for sh";
const ABOUT_UNIX: &str = "They are about Unix: signals, sessions, file modes, `/bin/sh`, `$PWD`, `#!` without a shell, or having no PowerShell";
const STARTS_A_CHILD: &str = "Their hooks have bash start a child, which hangs under Wine";
const IN_A_HURRY: &str = "Their hooks have under 2 s, which bash may need to start under Wine";
const IN_SEVERAL_SHELLS: &str = "`run` also reads their line as PowerShell or cmd, so more hooks' `if` holds";

/// Why this case is left out on Windows, if it is.
pub fn reason_to_leave_out(case: &Value) -> Option<&'static str> {
    let files = case["files"].as_object().unwrap();
    let handlers = command_handlers(&case["files"]);
    let scripts = files.values().filter_map(Value::as_str).filter(|text| text.starts_with("#!"));
    let code: Vec<&str> = handlers.iter().map(|it| it["command"].as_str().unwrap()).chain(scripts).collect();
    let has = |signs: &[&str], code: &str| signs.iter().any(|sign| code.contains(sign));

    if files.keys().any(|name| name.contains(".openhands")) && !handlers.is_empty() {
        return Some(FOR_SH);
    }
    if ["if/Bash/env-wrapper", "if/Bash/special-characters", "if/Bash/subshell"].iter().any(|id| case["id"] == *id) {
        return Some(IN_SEVERAL_SHELLS);
    }
    let starts_a_script = |it: &&Value| it["args"].is_array() && it["command"].as_str().unwrap().ends_with(".sh");
    if case.get("not_executable").is_some()
        || case["id"].as_str().unwrap().contains("powershell-missing")
        || handlers.iter().any(starts_a_script)
        || code.iter().any(|code| has(&["kill -", "/proc/", "$PWD", "\"$0\"", "#!/bin/sh\r"], code))
    {
        return Some(ABOUT_UNIX);
    }
    let is_short = |it: &&Value| it["timeout"].as_f64().is_some_and(|seconds| seconds < 2.0);
    let must_have_run = case["expect"]["ran"].as_array().is_some_and(|lines| !lines.is_empty());
    if must_have_run && (case["on"] == "SessionEnd" || handlers.iter().any(is_short)) {
        return Some(IN_A_HURRY);
    }
    static QUOTED: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| Regex::new("'[^']*'").unwrap());
    let forks = |code: &&str| has(&[" | ", "$(", " &\n", "mkdir ", "rmdir "], &QUOTED.replace_all(code, ""));
    code.iter().any(forks).then_some(STARTS_A_CHILD)
}

/// `C:/x` as `/C/x`.
pub fn from_the_root(path: &str) -> String {
    if cfg!(windows) { format!("/{}", path.replacen(':', "", 1)) } else { path.to_owned() }
}

fn command_handlers(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(_) if value["command"].is_string() => vec![value],
        Value::Object(fields) => fields.values().flat_map(command_handlers).collect(),
        Value::Array(items) => items.iter().flat_map(command_handlers).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn the_docs_count_the_cases_that_are_replayed_and_those_left_out() {
    let mut counts = BTreeMap::new();
    let files = files_in(&repository().join("conformance"));
    for file in files.iter().filter(|file| file.extension().is_some_and(|it| it == "jsonl")) {
        for line in std::fs::read_to_string(file).unwrap().lines() {
            let reason = reason_to_leave_out(&serde_json::from_str(line).unwrap());
            *counts.entry(reason.map_or("Replayed".to_owned(), |reason| format!("Left out. {reason}"))).or_insert(0) +=
                1;
        }
    }
    let rows: Vec<String> = counts.iter().map(|(what, count)| format!("| {count} | {what} |")).collect();
    let page = std::fs::read_to_string(repository().join("docs/limits.md")).unwrap();
    assert!(rows.iter().all(|row| page.contains(row)), "docs/limits.md should have:\n{}", rows.join("\n"));
}
