use serde_json::json;
use tenterhook::{AuditLog, Engine, Environment, Event, ToolCall};

use super::{FOLDER, bash, blocked_by, calls, lines, write, write_as};
use crate::support::Stage;

#[test]
fn calls_pair_by_id_within_their_session_and_are_listed_as_they_began() {
    let stage = Stage::new();
    for event in [
        bash("PreToolUse", "a", "ls"),
        bash("PreToolUse", "b", "ls"),
        bash("PreToolUse", "a", "ls").with("session_id", "other"),
        bash("PreToolUse", "c", "ls"),
        bash("PostToolUseFailure", "b", "ls").with("error", "no"),
        bash("PermissionDenied", "c", "ls").with("reason", "the classifier"),
        Event::new("Stop").with("session_id", "s"),
        bash("PostToolUse", "a", "ls").with("tool_response", "yes"),
        bash("PostToolUse", "lost", "ls"),
    ] {
        write(&stage, &event);
    }
    assert_eq!(
        calls(&stage, &["session_id", "tool_use_id", "status", "result", "error", "reason"]),
        json!([
            ["s", "a", "succeeded", "yes", null, null],
            ["s", "b", "failed", null, "no", null],
            ["other", "a", "unfinished", null, null, null],
            ["s", "c", "blocked", null, null, "the classifier"],
            ["s", "lost", "succeeded", null, null, null],
        ])
    );
}

#[test]
fn a_permission_request_without_an_id_joins_its_call_and_a_guess_says_so() {
    let stage = Stage::new();
    for (id, command) in [("a", "ls"), ("b", "rm x"), ("c", "make"), ("d", "make")] {
        write(&stage, &bash("PreToolUse", id, command));
    }
    write_as(&stage, "claude-code", &bash("PermissionRequest", "", "rm x"), blocked_by("guard", "no"));
    write_as(&stage, "claude-code", &bash("PermissionRequest", "", "make"), json!({"decision": "allow"}));
    write_as(
        &stage,
        "claude-code",
        &bash("PermissionRequest", "", "ls").with("session_id", "t"),
        blocked_by("g", "no"),
    );
    assert_eq!(
        calls(&stage, &["tool_use_id", "status", "decision", "blocked_by", "pairing_guessed"]),
        json!([
            ["a", "unfinished", "proceed", [], false],
            ["b", "blocked", "block", ["guard"], false],
            ["c", "unfinished", "proceed", [], false],
            ["d", "unfinished", "allow", [], true],
            [null, "blocked", "block", ["g"], false],
        ])
    );
}

#[test]
fn a_patch_sent_through_the_shell_ends_the_shell_call_too() {
    let stage = Stage::new();
    let inner =
        |name, id, outer| bash(name, id, "patch").with("tool_name", "apply_patch").with("parent_tool_use_id", outer);
    write_as(&stage, "codex", &bash("PreToolUse", "a", "apply_patch"), json!({}));
    write_as(&stage, "codex", &inner("PreToolUse", "a1", "a"), json!({}));
    write_as(&stage, "codex", &inner("PostToolUse", "a1", "a"), json!({}));
    write_as(&stage, "codex", &bash("PreToolUse", "b", "apply_patch"), json!({}));
    write_as(&stage, "codex", &inner("PreToolUse", "b1", "b"), blocked_by("guard", "no"));
    assert_eq!(
        calls(&stage, &["tool_use_id", "parent_tool_use_id", "status", "reason"]),
        json!([
            ["a", null, "finished", null],
            ["a1", "a", "finished", null],
            ["b", null, "blocked", "no"],
            ["b1", "b", "blocked", "no"],
        ])
    );
}

#[test]
fn an_id_that_comes_again_is_a_new_call_unless_the_first_was_deferred() {
    let stage = Stage::new();
    write_as(&stage, "claude-code", &bash("PreToolUse", "deferred", "ls"), json!({"decision": "defer"}));
    write(&stage, &Event::new("SessionEnd").with("session_id", "s"));
    for (name, id) in [("Pre", "deferred"), ("Post", "deferred"), ("Pre", "x"), ("Pre", "x"), ("Post", "x")] {
        write(&stage, &bash(&format!("{name}ToolUse"), id, "ls"));
    }
    assert_eq!(
        calls(&stage, &["tool_use_id", "status", "pairing_guessed"]),
        json!([["deferred", "succeeded", false], ["x", "unfinished", false], ["x", "succeeded", true]])
    );
}

#[test]
fn a_block_that_is_reported_as_a_failure_stays_one_call_but_one_that_ran_anyway_shows() {
    let stage = Stage::new();
    for (id, ending) in [("a", "PostToolUseFailure"), ("b", "PostToolUse")] {
        write_as(&stage, "claude-code", &bash("PreToolUse", id, "ls"), blocked_by("guard", "no"));
        write(&stage, &bash(ending, id, "ls"));
    }
    let expected = json!([["a", "blocked"], ["b", "blocked"], ["b", "succeeded"]]);
    assert_eq!(calls(&stage, &["tool_use_id", "status"]), expected);
}

#[test]
fn a_call_waits_across_many_others_but_not_without_bound() {
    let stage = Stage::new();
    let line = |event: &str, id: &str, ending: &str| {
        format!(r#"{{"v":1,"time":"2026-01-01T00:00:00Z","host":"h","event":"{event}","tool_use_id":"{id}"{ending}}}"#)
            + "\n"
    };
    let (call, result) = (|id| line("PreToolUse", id, ""), |id| line("PostToolUse", id, r#","ending":"succeeded""#));
    let others = |count| line("Stop", "", "").repeat(count);
    let log = [call("a"), call("b"), others(49_990), result("a"), others(20), result("b")].concat();
    stage.write(&format!("{FOLDER}/2026-01-01.000.jsonl"), log);
    let expected = json!([["a", "succeeded"], ["b", "unfinished"], ["b", "succeeded"]]);
    assert_eq!(calls(&stage, &["tool_use_id", "status"]), expected);
}

#[test]
fn a_library_session_logs_rewrites_hooks_and_made_up_ids() {
    let stage = Stage::new();
    let reply = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "ls -a"}}});
    let group = |command: String| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let hooks = json!({"PreToolUse": group(format!("echo '{reply}'")), "PostToolUse": group("exit 1".into())});
    stage.write(".claude/settings.json", json!({"hooks": hooks}));
    let environment = Environment::new(&stage.project).with_home(&stage.home).with_vars(stage.vars());
    let session = Engine::load(environment.clone()).session_with_id("s");
    session.log_to(AuditLog::new(&environment), "my-agent");
    tenterhook::block_on(async {
        let mut call = ToolCall::new("Bash", json!({"command": "ls"})).with_id("given");
        session.pre_tool_use(&mut call).await;
        session.post_tool_use(call, json!("files")).await;
        for name in ["PreToolUse", "PreToolUse", "PostToolUse", "PostToolUseFailure"] {
            session.run(bash(name, "", if name == "PreToolUse" { "ls" } else { "ls -a" })).await;
        }
    });

    assert_eq!(
        calls(&stage, &["host", "status", "id_made_up", "pairing_guessed"]),
        json!([
            ["my-agent", "succeeded", false, false],
            ["my-agent", "succeeded", true, true],
            ["my-agent", "failed", true, true]
        ])
    );
    let call = &lines(&stage.run(&["log", "given", "--json"]))[0];
    assert_eq!(
        (&call["tool_input"], &call["updated_input"]),
        (&json!({"command": "ls"}), &json!({"command": "ls -a"}))
    );
    assert_eq!(
        (&call["hooks"][1]["event"], &call["hooks"][1]["failure"]),
        (&json!("PostToolUse"), &json!("exit_code"))
    );
    assert!(call["hooks"][0]["duration_ms"].as_f64() > Some(0.0) && call["duration_ms"].is_number(), "{call}");
}

#[test]
fn a_call_that_claude_code_refuses_by_itself_is_blocked() {
    let stage = Stage::new();
    let results = [
        ("a", "PreToolUse:Bash hook error: [guard.sh]: API_KEY=hunter2 is no good\n"),
        ("b", "Permission to use Bash with command ls has been denied."),
        ("c", "The user doesn't want to proceed with this tool use."),
        ("d", "PreToolUse:Bash hook error: is only what this call printed"),
    ];
    for (id, _) in results {
        write(&stage, &bash("PreToolUse", id, "ls"));
    }
    write(&stage, &bash("PostToolUse", "d", "ls"));
    let batch = results.map(|(id, result)| json!({"tool_name": "Bash", "tool_use_id": id, "tool_response": result}));
    write(&stage, &Event::new("PostToolBatch").with("session_id", "s").with("tool_calls", json!(batch)));
    assert_eq!(
        calls(&stage, &["status", "reason"]),
        json!([
            ["blocked", "PreToolUse:Bash hook error: [guard.sh]: API_KEY=[masked] is no good"],
            ["blocked", results[1].1],
            ["unfinished", null],
            ["succeeded", null],
        ])
    );
    assert_eq!(stage.run(&["log", "--stats", "--json"]).json()["statuses"]["blocked"], 2);
}

#[test]
fn a_subagents_permission_request_joins_its_call_although_it_names_the_parents_session() {
    let stage = Stage::new();
    for (name, id, session) in [("PreToolUse", "a", "sub"), ("PermissionRequest", "", "s"), ("PostToolUse", "a", "sub")]
    {
        write_as(
            &stage,
            "copilot",
            &bash(name, id, "ls").with("session_id", session).with("agent_id", "sub"),
            json!({}),
        );
    }
    assert_eq!(
        calls(&stage, &["status", "events", "pairing_guessed"]),
        json!([["succeeded", ["PreToolUse", "PermissionRequest", "PostToolUse"], false]])
    );
}
