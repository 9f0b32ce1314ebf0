//! `hook`, `test` and `run` give one decision.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::agent::{HOSTS, command, recorded, shell_call};
use crate::support::{Done, Stage, feed, files_in, in_json, repository};

/// All that was recorded from this agent. Of the cases that differ only in their hooks, one is enough.
fn payloads(stage: &Stage, host: &str) -> Vec<Value> {
    let (conformance, project) = (repository().join("conformance"), &in_json(&stage.project));
    let read = |file: &Path| std::fs::read_to_string(file).unwrap_or_default();
    let mut payloads: Vec<Value> = Vec::new();
    for file in files_in(&conformance.join("hosts/payloads").join(host)) {
        let mut payload: Value = serde_json::from_str(&read(&file).replace("/project", project)).unwrap();
        // Copilot's camelCase payloads leave the event's name to the entry.
        if payload.get("hook_event_name").or(payload.get("hookName")).is_none() {
            payload["hookName"] = file.file_stem().unwrap().to_str().unwrap().split('-').next().into();
        }
        payloads.push(payload);
    }
    let mut seen = BTreeSet::new();
    for name in [format!("{host}.jsonl"), format!("{host}-more.jsonl")] {
        for case in read(&conformance.join(name)).replace("@PROJECT@", project).lines() {
            let event = serde_json::from_str::<Value>(case).unwrap()["event"].take();
            let gist = json!(["hook_event_name", "event_type", "tool_name", "tool_input"].map(|key| &event[key]));
            if event.is_object() && seen.insert(gist.to_string()) {
                payloads.push(event);
            }
        }
    }
    payloads
}

/// The decision in any agent's reply.
fn decision_in(done: &Done) -> &'static str {
    let says = |text: &str| done.stdout.contains(text);
    if done.code == 2 || says(r#":"deny""#) || says(r#""decision":"block""#) {
        "block"
    } else if says(r#":"ask""#) {
        "ask"
    } else {
        "proceed"
    }
}

/// The one decision that the three commands give on each payload.
#[track_caller]
fn decisions(stage: &Stage, host: &str, payloads: &[Value]) -> Vec<&'static str> {
    let case = |payload| json!({"hosts": [host], "payload": payload, "expect": {"not_run": "nothing"}});
    stage.write(".tenterhook/tests/recorded.yaml", payloads.iter().map(case).collect::<Value>());
    let tested = stage.run(&["test", "--json", "--host", host]).json();
    let decide = |(number, payload): (usize, &Value)| {
        let reply = stage.hook(host, payload);
        let by_hook = decision_in(&reply);
        let by_run = feed(&mut stage.command(&["run", "--json", "--host", host]), payload.to_string()).json();
        let by_test = &tested["cases"][number]["results"][0]["steps"][0];
        let seen = format!("{host}: {payload}\nhook: {}{}\nrun: {by_run}\ntest: {by_test}", reply.stdout, reply.stderr);
        assert_eq!([&by_run["decision"], &by_test["decision"]], [by_hook; 2], "{seen}");
        by_hook
    };
    payloads.iter().enumerate().map(decide).collect()
}

#[test]
fn every_recorded_payload_gets_one_decision() {
    let stage = Stage::new();
    let guards = json!([
        {"type": "rule", "commands": ["touch *", "echo canary"], "paths": ["missing.txt"], "decision": "deny"},
        {"type": "rule", "paths": ["notes.txt"], "access": "write", "decision": "ask"},
        {"type": "command", "command": "! grep -q oops"},
    ]);
    let refuses = json!([{"hooks": command("echo no >&2; exit 2")}]);
    let gate = json!([{"hooks": guards}]);
    let hooks = json!({"PreToolUse": gate, "PermissionRequest": [{"hooks": [guards[0]]}], "UserPromptSubmit": refuses, "Stop": refuses});
    stage.write(".tenterhook/hooks.json", json!({"hooks": hooks})).succeeds(&["trust", "--yes"]);
    for host in HOSTS {
        let payloads = payloads(&stage, host);
        let found: BTreeSet<&str> = decisions(&stage, host, &payloads).into_iter().collect();
        assert!(found.contains("block") && found.contains("proceed"), "{host}: {found:?}");
    }
}

#[test]
fn a_search_of_several_paths_is_judged_path_by_path() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    let search = |paths: Value| {
        let mut payload = recorded(&stage, "copilot", "PreToolUse-Read");
        (payload["tool_name"], payload["tool_input"]) = ("Grep".into(), json!({"pattern": "=", "paths": paths}));
        payload
    };
    std::fs::remove_file(stage.path(".tenterhook/tests/starter.yaml")).unwrap();
    let searches = [search(json!(["src", ".env"])), search(json!(["src", "docs"]))];
    assert_eq!(decisions(&stage, "copilot", &searches), ["block", "proceed"]);
}

/// A repository with `.claude/`, inside a project whose guard refuses `sudo`.
fn nested() -> Stage {
    let mut stage = Stage::new();
    stage.hook_file("PreToolUse", command("if grep -q sudo; then exit 2; fi")).succeeds(&["trust", "--yes"]);
    stage.write("inner/.git/HEAD", "").write("inner/.claude/settings.json", "{}");
    stage.project.push("inner");
    stage
}

#[test]
fn a_nested_repository_hides_no_hook_file() {
    let stage = nested();
    let calls = ["sudo ls", "ls"].map(|line| shell_call(&stage, "claude-code", line));
    assert_eq!(decisions(&stage, "claude-code", &calls), ["block", "proceed"]);
}

#[test]
#[cfg(unix)] // Owners.
fn another_users_file_above_the_repository_starts_nothing_unapproved() {
    use std::os::unix::fs::MetadataExt;

    let stage = nested();
    let file = stage.path("../.tenterhook/hooks.json");
    // Only root can give a file away.
    if std::os::unix::fs::chown(&file, Some(file.metadata().unwrap().uid() + 1), None).is_ok() {
        let verdict = stage.run(&["run", "--json", "--bash", "sudo ls"]).json();
        assert_eq!((&verdict["hooks"], &verdict["warnings"][0]["code"]), (&json!([]), &json!("foreign-owner")));
    }
}
