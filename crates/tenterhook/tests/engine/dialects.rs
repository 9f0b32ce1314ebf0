//! A hook of either dialect on an event of either shape.

use serde_json::{Value, json};
use tenterhook::{Decision, Engine, Event, Verdict};

use crate::scene::{Scene, codes, config, event, print, sh, specific, with};

fn from_openhands(name: &str, tool: &str, input: &Value) -> Event {
    Event::from_value(json!({"event_type": name, "tool_name": tool, "tool_input": input, "session_id": "s"})).unwrap()
}

/// What a hook of Claude Code's dialect and one of OpenHands' are sent.
fn payloads(event: &Event) -> [Value; 2] {
    let scene = Scene::new();
    let claude_code = config(event.name(), json!([sh("cat >one")]));
    let openhands = config(event.name().trim_end_matches("Failure"), json!([sh("cat >other")]));
    scene.builder().settings(claude_code).openhands(openhands).build().run_blocking(event);
    [scene.json("one"), scene.json("other")]
}

#[test]
fn each_hook_sees_the_call_in_its_own_terms_whoever_makes_it() {
    for (claude_code, openhands) in [
        (("Bash", json!({"command": "ls"})), ("terminal", json!({"command": "ls"}))),
        (("Read", json!({"file_path": "/a"})), ("file_editor", json!({"command": "view", "path": "/a"}))),
        (
            ("Write", json!({"file_path": "/a", "content": "x"})),
            ("file_editor", json!({"command": "create", "path": "/a", "file_text": "x"})),
        ),
        (
            ("Edit", json!({"file_path": "/a", "old_string": "x", "new_string": "y"})),
            ("file_editor", json!({"command": "str_replace", "path": "/a", "old_str": "x", "new_str": "y"})),
        ),
        (("mcp__db__query", json!({"sql": "x"})), ("mcp__db__query", json!({"sql": "x"}))),
    ] {
        let shapes = [
            Event::pre_tool_use(claude_code.0, claude_code.1.clone()),
            from_openhands("PreToolUse", openhands.0, &openhands.1),
        ];
        for event in shapes {
            let calls = payloads(&event).map(|payload| json!([payload["tool_name"], payload["tool_input"]]));
            assert_eq!(calls, [json!(claude_code), json!(openhands)]);
        }
    }
}

#[test]
fn the_other_fields_change_their_names_too() {
    let folder = std::env::temp_dir();
    for payload in [
        json!({"hook_event_name": "UserPromptSubmit", "cwd": folder, "prompt": "hi", "novel": [1]}),
        json!({"event_type": "UserPromptSubmit", "working_dir": folder, "message": "hi", "novel": [1]}),
    ] {
        let scene = Scene::new();
        let hook =
            |file: &str| config("UserPromptSubmit", json!([sh(&format!("cat >'{}'", scene.path(file).display()))]));
        let engine = scene.builder().settings(hook("one")).openhands(hook("other")).build();
        engine.run_blocking(&Event::from_value(payload).unwrap());
        let (one, other) = (scene.json("one"), scene.json("other"));
        let expected = json!(["UserPromptSubmit", folder, "hi"]);
        assert_eq!(json!([one["hook_event_name"], one["cwd"], one["prompt"]]), expected);
        assert_eq!(json!([other["event_type"], other["working_dir"], other["message"]]), expected);
        assert_eq!(one["novel"], json!([1]));
    }
}

#[test]
fn matchers_and_variables_are_those_of_the_hooks_own_agent() {
    let scene = Scene::new();
    let say = sh(r#"echo "$CLAUDE_PROJECT_DIR|$OPENHANDS_PROJECT_DIR|$OPENHANDS_TOOL_NAME|$OTEL_X|$OH_SECRET_KEY""#);
    let on = |matcher: &str| json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [say]}]}});
    let builder = || Engine::builder(scene.environment().with_vars([("OTEL_X", "otel"), ("OH_SECRET_KEY", "key")]));
    let project = scene.path("").display().to_string();
    for event in [event("PreToolUse"), from_openhands("PreToolUse", "terminal", &json!({"command": "ls"}))] {
        let hooks = builder().settings(on("Bash")).openhands(on("terminal")).build().run_blocking(&event).hooks;
        assert_eq!(hooks[0].stdout, format!("{project}||||key\n"));
        assert_eq!(hooks[1].stdout, format!("|{project}|terminal|otel|\n"));
        assert_eq!(builder().settings(on("terminal")).openhands(on("Bash")).build().run_blocking(&event).hooks, []);
    }
}

#[test]
fn tool_use_id_is_the_same_before_and_after_a_call_and_null_elsewhere() {
    for name in ["PreToolUse", "PostToolUse", "PostToolUseFailure"] {
        let native = json!({"event_type": name.trim_end_matches("Failure"), "tool_name": "terminal", "tool_input": {},
            "tool_response": {"is_error": name.ends_with("Failure")}, "tool_use_id": "call_1"});
        for event in [event(name).with("tool_use_id", "call_1"), Event::from_value(native).unwrap()] {
            assert_eq!(event.name(), name);
            assert_eq!(payloads(&event).map(|payload| payload["tool_use_id"].clone()), ["call_1"; 2]);
        }
    }
    for event in ["UserPromptSubmit", "SessionStart", "Stop", "PreToolUse"].map(event) {
        assert_eq!(payloads(&event)[1].get("tool_use_id"), Some(&Value::Null), "{}", event.name());
    }
}

fn rewritten(event: &Event, input: Value) -> Verdict {
    let hook = sh(&print(specific("PreToolUse", json!({"updatedInput": input}))));
    Scene::new().engine("PreToolUse", json!([hook])).run_blocking(event)
}

#[test]
fn a_rewrite_is_mapped_back_or_blocks() {
    let terminal = from_openhands("PreToolUse", "terminal", &json!({"command": "ls", "timeout": 5}));
    let mapped = rewritten(&terminal, json!({"command": "ls -l", "description": "List"}));
    assert_eq!(mapped.updated_input, Some(json!({"command": "ls -l", "timeout": 5})));

    let create =
        from_openhands("PreToolUse", "file_editor", &json!({"command": "create", "path": "/a", "file_text": "x"}));
    let mapped = rewritten(&create, json!({"file_path": "/b", "content": "y"}));
    assert_eq!(mapped.updated_input, Some(json!({"command": "create", "path": "/b", "file_text": "y"})));

    let insert =
        from_openhands("PreToolUse", "file_editor", &json!({"command": "insert", "path": "/a", "new_str": "x"}));
    for (event, input) in [
        (&terminal, json!({"command": "ls", "run_in_background": true})),
        (&create, json!({"file_path": "/b"})),
        (&insert, json!({"file_path": "/a", "old_string": "new", "new_string": "x"})),
    ] {
        let verdict = rewritten(event, input);
        assert_eq!((verdict.decision, verdict.updated_input), (Decision::Block, None));
    }
}

#[test]
fn a_block_ends_openhands_chain_and_no_other_hook() {
    let scene = Scene::new();
    let hooks = config("PreToolUse", json!([sh("exit 2"), sh("true"), sh("true")]));
    let verdict = scene.builder().openhands(hooks.clone()).settings(hooks).build().run_blocking(&event("PreToolUse"));
    let outcomes: Vec<_> = verdict.hooks.iter().map(|hook| hook.outcome.to_string()).collect();
    assert_eq!(outcomes, ["decided", "skipped", "skipped", "decided", "passed"]);
}

#[test]
fn a_patch_is_judged_file_by_file() {
    let text = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** Update File: .env\n@@\n-a\n+b\n*** End Patch";
    let guard = sh("if grep -q 'path\":\".env'; then echo secrets >&2; exit 2; fi");
    let on = |matcher: &str, hook: &Value| json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [hook]}]}});
    let (scene, patch) = (Scene::new(), Event::pre_tool_use("apply_patch", json!({"command": text})));
    let exits = |builder: tenterhook::Builder, event: &Event| -> Vec<_> {
        builder.build().run_blocking(event).hooks.iter().map(|hook| hook.exit_code.unwrap()).collect()
    };
    for event in [&patch, &from_openhands("PreToolUse", "apply_patch", &json!({"patch": text}))] {
        assert_eq!(exits(scene.builder().settings(on("Edit|Write", &guard)), event), [0, 2]);
        assert_eq!(exits(scene.builder().settings(on("", &with(guard.clone(), "if", "Edit(.env)"))), event), [2]);
        assert_eq!(exits(scene.builder().settings(on("apply_patch", &guard)), event), [0]);
    }
    assert_eq!(exits(scene.builder().openhands(on("file_editor", &guard)), &patch), [0, 2]);
    assert!(rewritten(&patch, json!({"file_path": "elsewhere"})).is_blocked());

    let unreadable = Event::pre_tool_use("apply_patch", json!({"command": "no patch"}));
    for strict in [false, true] {
        let verdict = scene.builder().settings(on("Edit", &guard)).strict(strict).build().run_blocking(&unreadable);
        assert_eq!((verdict.is_blocked(), codes(&verdict)), (strict, vec!["unreadable-patch"]));
    }
}
