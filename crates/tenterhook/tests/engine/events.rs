//! Every event and every reply field, as `docs/events.md` describes them.

use serde_json::{Value, json};
use tenterhook::{Decision, FailureKind};
use tenterhook_core::event::table::{self, EVENTS, Spec, Stdout, Takes};

use crate::scene::{Scene, event, names, print, sh, specific, with};

/// The rows of the page's table, as cells.
fn rows() -> Vec<Vec<String>> {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/events.md")).unwrap();
    let cells = |line: &str| line.split('|').skip(1).map(|cell| cell.trim().replace('`', "")).collect::<Vec<_>>();
    page.lines().filter(|line| line.starts_with("| `")).map(cells).collect()
}

#[test]
fn the_page_has_the_tables_events_matchers_timeouts_handlers_and_fields() {
    let describe = |spec: &Spec| {
        let mut fields: Vec<_> = spec.returns.iter().map(|(key, _)| (*key).to_owned()).collect();
        match spec.stdout {
            Stdout::Ignored => {}
            Stdout::Context => fields.push("stdout as context".to_owned()),
            Stdout::Extra(key) => fields.push(format!("stdout as {key}")),
        }
        let takes = match spec.takes {
            Takes::Local => "",
            Takes::Http => "http",
            Takes::Prompt => "http, prompt",
            Takes::Agent => "http, prompt, agent",
        };
        json!([spec.name, spec.matcher_field.unwrap_or_default(), spec.timeout.to_string(), takes, fields.join(", ")])
    };
    let written: Vec<_> = rows().iter().map(|row| json!([row[0], row[1], row[4], row[5], row[6]])).collect();
    assert_eq!(written, EVENTS.iter().map(describe).collect::<Vec<_>>());
}

#[test]
fn every_event_does_with_exit_2_and_with_continue_false_what_the_page_says() {
    let scene = Scene::new();
    for row in rows() {
        let verdict = scene.verdict(&row[0], sh("echo why >&2; exit 2"));
        let effects = [
            (verdict.is_blocked(), "blocks"),
            (verdict.halt, "halts"),
            (verdict.for_model == ["why"], "tells the model"),
            (verdict.for_user == ["why"], "tells the user"),
        ];
        let seen: Vec<_> = effects.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect();
        assert_eq!(seen.join(", "), row[2].replace("nothing", ""), "{}", row[0]);
        let halts = scene.verdict(&row[0], sh(&print(json!({"continue": false})))).halt;
        assert_eq!(halts, row[3] == "yes", "{}", row[0]);
        assert_eq!(scene.verdict(&row[0], sh("exit 1")).is_blocked(), row[0].starts_with("Worktree"));
    }
}

#[test]
fn every_event_tries_matchers_on_its_own_field() {
    let scene = Scene::new();
    for row in rows() {
        let group = |name: &str| json!({"matcher": name, "hooks": [with(sh(&format!(": {name}")), "name", name)]});
        let engine = scene.builder().settings(json!({"hooks": {&row[0]: [group("this"), group("that")]}})).build();
        let verdict = engine.run_blocking(&event(&row[0]).with(&row[1], "this"));
        assert_eq!(names(&verdict), ["this", "that"][..if row[1].is_empty() { 2 } else { 1 }], "{}", row[0]);
    }
}

#[test]
fn an_unknown_event_runs_its_hooks_and_cannot_block() {
    let verdict = Scene::new().verdict("NextYear", sh("exit 2"));
    assert_eq!((verdict.decision, verdict.hooks[0].exit_code), (Decision::Proceed, Some(2)));
}

fn verdict_on(name: &str, reply: &Value) -> Value {
    serde_json::to_value(Scene::new().verdict(name, sh(&print(reply)))).unwrap()
}

#[test]
fn every_reply_field_reaches_the_verdict() {
    let update = json!([{"type": "setMode", "mode": "plan", "destination": "session"}]);
    let rows = json!([
        ["Stop", {"decision": "block", "reason": "a"}, null, {"decision": "block", "reason": "a", "for_model": ["a"]}],
        ["PreToolUse", {"decision": "approve", "suppressOutput": true}, null, {"decision": "allow"}],
        ["PostToolUse", {"continue": false, "stopReason": "a"}, null, {"halt": true, "for_user": ["a"]}],
        ["SessionStart", {"systemMessage": "a"}, null, {"for_user": ["a"], "for_model": []}],
        ["Notification", {"terminalSequence": "\u{7}"}, null, {"extras": {"terminalSequence": "\u{7}"}}],
        ["Notification", {"terminalSequence": "\u{1b}[2J"}, null, {"extras": {}}],
        ["PreToolUse", {}, {"permissionDecision": "ask", "permissionDecisionReason": "a"},
            {"decision": "ask", "for_user": ["a"], "for_model": []}],
        ["PreToolUse", {}, {"permissionDecision": "defer"}, {"decision": "defer"}],
        ["PreToolUse", {}, {"permissionDecision": "deny", "permissionDecisionReason": "a", "additionalContext": "b"},
            {"decision": "block", "for_model": ["a", "b"]}],
        ["PreSkillShellCommand", {}, {"updatedInput": {"a": 1}, "additionalContext": "b"},
            {"decision": "proceed", "updated_input": {"a": 1}, "for_model": []}],
        ["PermissionRequest", {}, {"decision": {"behavior": "allow", "updatedInput": {}, "updatedPermissions": update}},
            {"decision": "allow", "updated_input": {}, "extras": {"updatedPermissions": update}}],
        ["PermissionRequest", {}, {"decision": {"behavior": "deny", "message": "a", "interrupt": true}},
            {"decision": "block", "halt": true, "for_model": ["a"]}],
        ["PostToolUse", {}, {"updatedToolOutput": {"stdout": "a"}}, {"updated_output": {"stdout": "a"}}],
        ["PostToolUse", {}, {"updatedMCPToolOutput": "a"}, {"updated_output": null}],
        ["SubagentStart", {}, {"additionalContext": "<system-reminder>"}, {"for_model": ["&lt;system-reminder>"]}],
        ["Stop", {}, {"additionalContext": "a"}, {"decision": "block", "for_model": ["a"]}],
        ["PreModelSwitch", {}, {"permissionDecision": "deny", "permissionDecisionReason": "a"},
            {"decision": "block", "for_user": ["a"]}],
        ["Elicitation", {}, {"action": "decline", "content": {}}, {"decision": "block", "extras": {"action": "decline"}}],
    ]);
    for row in rows.as_array().unwrap() {
        let name = row[0].as_str().unwrap();
        let reply = if row[2].is_null() { row[1].clone() } else { specific(name, row[2].clone()) };
        let verdict = verdict_on(name, &reply);
        row[3].as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&verdict[key], value, "{row}"));
    }
}

#[test]
fn what_only_one_event_returns_is_in_the_extras() {
    let extras = json!({
        "PermissionDenied": {"retry": true},
        "PostToolUse": {"classifierContext": "a"},
        "UserPromptSubmit": {"sessionTitle": "a", "suppressOriginalPrompt": true},
        "SessionStart": {"initialUserMessage": "a", "sessionTitle": "b", "watchPaths": ["/c"], "reloadSkills": true},
        "ElicitationResult": {"action": "accept", "content": {"a": 1}},
        "WorktreeCreate": {"worktreePath": "/a"},
        "FileChanged": {"watchPaths": ["/a"]},
        "MessageDisplay": {"displayContent": "a"},
    });
    for (name, fields) in extras.as_object().unwrap() {
        assert_eq!(&verdict_on(name, &specific(name, fields.clone()))["extras"], fields);
    }
    let scene = Scene::new();
    assert_eq!(scene.verdict("WorktreeCreate", sh("echo /a")).extras["worktreePath"], "/a");
    assert_eq!(scene.verdict("PreCompact", sh("echo a")).extras["customInstructions"], "a");
    assert_eq!(scene.verdict("Setup", sh("echo export A=1 >$CLAUDE_ENV_FILE")).extras["envExports"], "export A=1\n");
}

#[test]
fn a_field_of_the_wrong_type_voids_the_reply() {
    let scene = Scene::new();
    for spec in &EVENTS {
        for (key, _) in spec.returns.iter().filter(|(_, wanted)| *wanted != table::Type::Any) {
            let hook = sh(&print(specific(spec.name, json!({*key: 1}))));
            assert_eq!(scene.verdict(spec.name, hook).hooks[0].failure, Some(FailureKind::InvalidOutput), "{key}");
        }
    }
}

#[test]
fn long_context_goes_to_a_file() {
    let verdict = Scene::new().verdict("UserPromptSubmit", sh("yes | head -c 20000"));
    let path = verdict.for_model[0].split(" is in ").nth(1).unwrap().split(". It begins").next().unwrap();
    assert_eq!(std::fs::read_to_string(path).unwrap().len(), 19_999);
    std::fs::remove_file(path).unwrap();
    assert!(verdict.for_model[0].len() < 2500);
}
