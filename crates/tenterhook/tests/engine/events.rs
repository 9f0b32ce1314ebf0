//! Every event and every reply field, as `docs/events.md` describes them.

use serde_json::{Value, json};
use tenterhook::{Decision, FailureKind};
use tenterhook_core::event::table::{self, EVENTS, Spec, Stdout, Takes};

use crate::scene::{Scene, codes, config, event, names, print, sh, specific, with};

/// Follows what no recorded case shows.
const MARK: &str = " †";

/// The rows of the page's table, as cells.
fn rows() -> Vec<Vec<String>> {
    marked_rows().iter().map(|row| row.iter().map(|cell| cell.replace(MARK, "")).collect()).collect()
}

fn marked_rows() -> Vec<Vec<String>> {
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
fn the_page_marks_just_what_no_recorded_case_shows() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../conformance")).unwrap();
    let files = files.map(Result::unwrap).filter(|file| file.file_name().to_string_lossy().starts_with("claude-code"));
    let lines: String = files.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
    let all: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();

    let mut wrong = Vec::new();
    for row in marked_rows() {
        let name = row[0].replace(MARK, "");
        let cases: Vec<&Value> = all.iter().filter(|case| case["on"] == name).collect();
        let written: String = cases.iter().map(|case| case["files"].to_string().replace(['\\', ' '], "")).collect();
        let is_among_extras = |key: &str| cases.iter().any(|case| case["expect"]["extras"].get(key).is_some());
        let mut claims = vec![
            (row[0].as_str(), !cases.is_empty()),
            (&row[1], written.contains(r#""matcher":"#)),
            (&row[2], written.contains("exit2")),
            (&row[3], written.contains(r#""continue":false"#)),
        ];
        for cell in row[6].split(", ") {
            let field = cell.trim_end_matches(MARK).trim_start_matches("stdout as ");
            let has_a_key_of_its_own = ["permissionDecision", "updated", "additionalContext", "decision"];
            let is_shown = match field {
                "context" => written.contains("MARK_text"),
                _ if has_a_key_of_its_own.iter().any(|start| field.starts_with(start)) => written.contains(field),
                _ => is_among_extras(field),
            };
            claims.push((cell, is_shown));
        }
        claims.retain(|(cell, is_shown)| !cell.is_empty() && cell.ends_with(MARK) == *is_shown);
        wrong.extend(claims.iter().map(|(cell, _)| format!("{name}: {cell}")));
    }
    assert!(wrong.is_empty(), "add or remove the mark: {wrong:#?}");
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
        let both = ["claude-this", "claude-that"];
        let engine = scene.builder().settings(json!({"hooks": {&row[0]: both.map(group)}})).build();
        let verdict = engine.run_blocking(&event(&row[0]).with(&row[1], both[0]));
        assert_eq!(names(&verdict), both[..if row[1].is_empty() { 2 } else { 1 }], "{}", row[0]);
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
        ["PreSkillShellCommand", {}, {"updatedInput": {"a": 1}}, {"decision": "block", "updated_input": null}],
        ["PreSkillShellCommand", {}, {"permissionDecision": "allow", "additionalContext": "b"},
            {"decision": "proceed", "for_model": []}],
        ["PreModelSwitch", {}, {"permissionDecision": "ask"}, {"decision": "ask"}],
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
fn a_worktree_needs_a_path_only_if_a_hook_is_to_make_it() {
    let scene = Scene::new();
    assert_eq!(
        scene.engine("Stop", json!([sh("true")])).run_blocking(&event("WorktreeCreate")).decision,
        Decision::Proceed
    );
    let verdict = scene.verdict("WorktreeCreate", sh("true"));
    assert!(verdict.is_blocked() && verdict.reason.unwrap().contains("gave the path"));
}

#[test]
fn a_hook_files_command_may_give_the_worktrees_path_in_a_reply() {
    let reply = sh(&print(specific("WorktreeCreate", json!({"worktreePath": "/a"}))));
    let scene = Scene::new();
    assert_eq!(scene.verdict("WorktreeCreate", reply.clone()).hooks[0].failure, Some(FailureKind::InvalidOutput));
    scene.write(".tenterhook/hooks.json", config("WorktreeCreate", json!([reply])));
    assert_eq!(scene.builder().discover().build().run_blocking(&event("WorktreeCreate")).extras["worktreePath"], "/a");
}

#[test]
fn a_refusal_that_claude_code_overlooks_is_a_warning_and_in_strict_mode_a_block() {
    let scene = Scene::new();
    for (name, handlers, code) in [
        ("WorktreeCreate", json!([sh("exit 2"), sh("echo /a")]), "lost-denial"),
        ("WorktreeRemove", json!([sh(&print(json!({"decision": "block"})))]), "lost-denial"),
        ("ConfigChange", json!([sh(&print(json!({"continue": false})))]), "halt-without-block"),
        ("TaskCreated", json!([sh(&print(json!({"continue": false})))]), "halt-without-block"),
    ] {
        let run = |strict| {
            scene.builder().settings(config(name, handlers.clone())).strict(strict).build().run_blocking(&event(name))
        };
        assert_eq!((run(false).decision, codes(&run(false))), (Decision::Proceed, vec![code]), "{name}");
        assert!(run(true).is_blocked() && run(true).extras.is_empty(), "{name}");
    }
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
