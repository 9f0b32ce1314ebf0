//! `tenterhook test`.

mod agents;
mod command;
mod faults;
mod format;
mod notes;

use serde_json::{Value, json};

use crate::support::{Done, Stage};

const CASES: &str = ".tenterhook/tests/cases.yaml";
const OWN: &str = ".tenterhook/hooks.json";
const CLAUDE: &str = ".claude/settings.json";
const PUSH: &str = "bash: git push --force\nexpect: {decision: block}\n";
const GUARD: &str = "#!/bin/sh\nif grep -q -e --force; then echo 'not by force' >&2; exit 2; fi\n";
const START: &str = "\"$CLAUDE_PROJECT_DIR\"/guard.sh";

fn hooks(event: &str, handler: Value) -> Value {
    json!({"hooks": {event: [{"hooks": [handler]}]}})
}

fn command(command: &str) -> Value {
    json!({"type": "command", "command": command})
}

/// A project with a guard in `file`, and the case that it should block.
fn guarded(file: &str, handler: Value) -> Stage {
    let stage = Stage::new();
    stage.write(file, hooks("PreToolUse", handler)).write("guard.sh", GUARD).write(CASES, PUSH);
    stage
}

fn test(stage: &Stage, args: &[&str]) -> Done {
    stage.run(&[&["test"], args].concat())
}

/// The first case's results.
fn results(stage: &Stage, args: &[&str]) -> Vec<Value> {
    test(stage, &[&["--json"], args].concat()).json()["cases"][0]["results"].as_array().unwrap().clone()
}

fn statuses(stage: &Stage, args: &[&str]) -> String {
    let status = |it: &Value| format!("{} {}", it["host"].as_str().unwrap(), it["status"].as_str().unwrap());
    results(stage, args).iter().map(status).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn assert_passes(stage: &Stage, args: &[&str]) {
    let done = test(stage, args);
    assert_eq!(done.code, 0, "{}{}", done.stdout, done.stderr);
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}
