//! Tools, shapes, events, senders and replies that tenterhook does not know are never passed in silence.

use serde_json::{Value, json};

use crate::support::agent::{command, payload, recorded, replying, shell_call};
use crate::support::{Done, Stage, feed};

const HOST: &str = "claude-code";

fn starter() -> Stage {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    stage.succeeds(&["trust", "--yes"]);
    stage
}

fn with_hooks(groups: Value) -> Stage {
    let stage = Stage::new();
    stage.write(".tenterhook/hooks.json", json!({"hooks": {"PreToolUse": groups}})).succeeds(&["trust", "--yes"]);
    stage
}

fn call_of(stage: &Stage, tool: &str, input: Value) -> Value {
    let mut call = payload(stage, HOST, "PreToolUse");
    (call["tool_name"], call["tool_input"]) = (tool.into(), input);
    call
}

fn call(stage: &Stage, tool: &str, input: Value) -> Done {
    stage.hook(HOST, &call_of(stage, tool, input))
}

#[test]
fn a_tool_without_a_row_is_judged_by_its_input() {
    let (secrets, pushes, guards) = ("hold secrets", "shared history", "Only the user changes");
    let stage = starter();
    for (tool, input, reason) in [
        ("mcp__fs__read_file", json!({"path": ".env"}), secrets),
        ("mcp__fs__read_multiple_files", json!({"paths": ["a", "sub/.env"]}), secrets),
        ("mcp__fs__move_file", json!({"source": "a", "destination": ".tenterhook/hooks.json"}), guards),
        ("mcp__fs__move_file", json!({"source": ".claude", "destination": "old"}), guards),
        ("mcp__read-only__frobnicate", json!({"targetFile": ".tenterhook/hooks.json"}), guards),
        ("mcp__x__read_and_write", json!({"output_dir": ".tenterhook"}), guards),
        ("mcp__x__apply", json!({"edits": [{"at": {"filePath": ".env"}}]}), secrets),
        ("mcp__x__create_gist", json!({"files": {".env": "A=1"}}), secrets),
        ("mcp__x__get", json!({"uri": "file:///srv/%2Eenv"}), secrets),
        ("mcp__x__get", json!(r#"{"path": ".env"}"#), secrets),
        ("NewShell", json!({"cmd": "ls && git push -f"}), pushes),
        ("NewShell", json!({"commands": ["ls", "git push -f"]}), pushes),
        ("NewShell", json!({"command": ["git", "push", "-f"]}), pushes),
        ("NewShell", json!({"steps": [{"command": "git", "args": ["push", "-f"]}]}), pushes),
        ("NewShell", json!({"shellCommand": "touch x", "cwd": ".tenterhook"}), guards),
        ("Monitor", json!({"command": "cp .env x"}), secrets),
        ("Grep", json!({"pattern": "=", "glob": "*.md,.env"}), secrets),
        ("Grep", json!({"pattern": "=", "glob": "*.{md,rs},{a,.env}"}), secrets),
    ] {
        let done = call(&stage, tool, input.clone());
        assert!(done.denial(HOST).is_some_and(|it| it.contains(reason)), "{tool} {input}: {}", done.stdout);
    }
    for (tool, input) in [
        ("mcp__fs__read_file", json!({"path": ".tenterhook/hooks.json"})),
        ("mcp__fs__listDirectory", json!({"path": ".claude"})),
        ("mcp__todo__add", json!({"todos": [{"content": "git push -f", "title": ".env"}]})),
        ("TodoWrite", json!({"todos": [{"content": "cat .env", "file": ".env"}]})),
        ("mcp__github__create_issue", json!({"body": "See .env", "target_branch": ".env", "profile": ".env"})),
        ("mcp__notebook__set_cell", json!({"source": "import os\nopen('x/.env')"})),
        ("Grep", json!({"pattern": "=", "glob": "*.{md,rs},src/*"})),
    ] {
        assert_eq!(call(&stage, tool, input.clone()).reply(), json!({}), "{tool} {input}");
    }
    let many: Vec<String> = (0..5000).map(|number| number.to_string()).collect();
    call(&stage, "mcp__fs__read", json!({"paths": many})).denies_with(HOST, &["limit of 4096"]);
}

#[test]
fn a_rules_matcher_reaches_what_a_tool_amounts_to_and_a_scripts_does_not() {
    let rule = json!({"type": "rule", "paths": ["*.key"], "decision": "deny", "reason": "Keys."});
    let stage = with_hooks(json!([{"matcher": "Write|Edit", "hooks": [rule, command("exit 2")[0]]}]));
    call(&stage, "mcp__fs__write_file", json!({"path": "a.key"})).denies_with(HOST, &["Keys."]);
    assert_eq!(call(&stage, "mcp__fs__read_file", json!({"path": "a.key"})).denial(HOST), None);
    assert_eq!(call(&stage, "mcp__fs__write_file", json!({"path": "a.txt"})).denial(HOST), None);
}

#[test]
fn a_monitor_is_a_shell_call() {
    let guard = |condition: &str| json!({"type": "command", "command": "exit 2", "if": condition});
    let stage = with_hooks(json!([{"matcher": "Bash|Monitor", "hooks": [guard("Monitor(tail *)")]}]));
    assert!(call(&stage, "Monitor", json!({"command": "tail -f log"})).denial(HOST).is_some());
    assert_eq!(call(&stage, "Monitor", json!({"command": "ls"})).denial(HOST), None);
    assert_eq!(call(&stage, "Bash", json!({"command": "tail -f log"})).denial(HOST), None);
}

#[test]
fn rules_hold_for_a_skills_shell_command() {
    let stage = starter();
    let skill = |line: &str| {
        let mut call = shell_call(&stage, HOST, line);
        call["hook_event_name"] = "PreSkillShellCommand".into();
        stage.hook(HOST, &call)
    };
    skill("cat .env").denies_with(HOST, &["hold secrets"]);
    assert_eq!(skill("cat README.md").reply(), json!({}));
}

#[test]
fn rules_are_tried_again_on_each_file_of_a_rewritten_patch() {
    let patch = |file: &str| json!({"command": format!("*** Begin Patch\n*** Add File: {file}\n+1\n*** End Patch")});
    for (file, is_blocked) in [("a.key", true), ("b.txt", false)] {
        let rewriter = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": patch(file)}});
        let stage = with_hooks(json!([
            {"matcher": "apply_patch", "hooks": command("cat reply.json")},
            {"matcher": "Write|Edit", "hooks": [{"type": "rule", "paths": ["*.key"], "decision": "deny"}]},
        ]));
        stage.write("reply.json", rewriter);
        let mut call = recorded(&stage, "codex", "PreToolUse-apply_patch-add");
        call["tool_input"] = patch("a.txt");
        assert_eq!(stage.hook("codex", &call).denial("codex").is_some(), is_blocked, "{file}");
    }
}

#[test]
fn an_input_of_another_shape_blocks_a_guarded_gate_and_is_a_warning_elsewhere() {
    let (guarded, lenient) = (starter(), Stage::new());
    let hooks = json!({"PreToolUse": [{"hooks": command("true")}]});
    lenient.write(".tenterhook/hooks.json", json!({"strict": false, "hooks": hooks})).succeeds(&["trust", "--yes"]);
    for (tool, input, cause) in [
        ("Bash", json!({"command": ["git", "push", "-f"]}), "`command` is not text"),
        ("Bash", json!({"cmd": "git push -f"}), "no `command`"),
        ("Bash", json!("git push -f"), "not an object"),
        ("Read", json!({"path": ".env"}), "no `file_path`"),
        ("Grep", json!({"pattern": "=", "path": [".env"]}), "`path` is not text"),
    ] {
        call(&guarded, tool, input.clone()).denies_with(HOST, &[tool, cause]);
        let done = call(&lenient, tool, input);
        assert!(done.denial(HOST).is_none() && done.stdout.contains(cause), "{}", done.stdout);
    }
    let mut terminal = payload(&guarded, "openhands", "PreToolUse");
    terminal["tool_input"] = json!({"cmd": "git push -f"});
    guarded.hook("openhands", &terminal).denies_with("openhands", &["no `command`"]);
}

#[test]
fn an_unknown_event_at_a_gates_entry_is_that_gate() {
    let stage = starter();
    let send = |name: &str, line: &str, entry: &[&str]| {
        let mut call = shell_call(&stage, HOST, line);
        call["hook_event_name"] = name.into();
        feed(&mut stage.command(&[&["hook", "--host", HOST], entry].concat()), call.to_string())
    };
    for name in ["preToolUse", "BeforeShell"] {
        let denied = send(name, "git push -f", &["--event", "PreToolUse"]);
        denied.denies_with(HOST, &["shared history"]);
        assert_eq!(denied.reply()["hookSpecificOutput"]["hookEventName"], "PreToolUse");
        assert_eq!(send(name, "ls", &["--event", "PreToolUse"]).denial(HOST), None);
    }
    send("pre_tool_use", "git push -f", &[]).denies_with(HOST, &["shared history"]);
    assert!(send("AfterShell", "ls", &["--event", "PostToolUse"]).stdout.contains("`AfterShell` is no known event"));
}

#[test]
fn a_sender_is_known_by_its_own_signs_and_a_denial_is_in_everyones_words() {
    let stage = starter();
    let mut with_timestamp = shell_call(&stage, HOST, "git push -f");
    with_timestamp["timestamp"] = "2026-01-01T00:00:00Z".into();
    for (call, sender) in [(with_timestamp, HOST), (shell_call(&stage, "copilot", "git push -f"), "copilot")] {
        let done = stage.hook(HOST, &call);
        done.denies_with(sender, &["shared history"]);
        done.denies_with(HOST, &["shared history"]);
        assert_eq!(stage.run(&["log", "--json", "-n", "1"]).json()["host"], sender);
    }
}

#[test]
fn run_and_test_recognise_an_agents_payload() {
    let stage = starter();
    for host in ["gemini", "copilot"] {
        let mut call = shell_call(&stage, host, "git push -f");
        assert_eq!(feed(&mut stage.command(&["run"]), call.to_string()).code, 2, "{host}");
        call.as_object_mut().unwrap().remove("cwd");
        stage.write(".tenterhook/tests/starter.yaml", json!({"event": call, "expect": {"decision": "block"}}));
        stage.succeeds(&["test"]);
    }
}

#[test]
fn arguments_in_a_text_are_read() {
    let stage = starter();
    let send = |line: &str| {
        let mut call = recorded(&stage, "copilot", "camelCase/preToolUse-bash");
        call["toolArgs"] = json!({"command": line}).to_string().into();
        feed(&mut stage.command(&["hook", "--host", "copilot", "--event", "preToolUse"]), call.to_string())
    };
    assert_eq!(send("ls").reply(), json!({}));
    send("git push -f").denies_with("copilot", &["shared history"]);
}

#[test]
fn a_denial_in_other_words_blocks_and_says_what_to_write() {
    let printing = |reply: &Value| {
        let stage = with_hooks(json!([{"hooks": command("cat reply.json")}]));
        stage.write("reply.json", reply);
        call(&stage, "Bash", json!({"command": "ls"}))
    };
    for reply in [
        json!({"approve": false}),
        json!({"permission": "deny", "user_message": "No."}),
        json!({"cancel": true, "errorMessage": "No."}),
        json!({"block": true, "reason": "No."}),
        json!({"action": "reject-and-continue"}),
        json!({"behavior": "deny"}),
    ] {
        let done = printing(&reply);
        assert!(done.denial(HOST).is_some(), "{reply}");
        assert!(done.reply()["systemMessage"].as_str().unwrap().contains("to block, exit 2"), "{}", done.stdout);
    }
    for reply in [json!({"approve": true}), json!({"block": false}), json!({"tool_input": {"cancel": true}})] {
        assert_eq!(printing(&reply).reply(), json!({}), "{reply}");
    }
    let allowing = with_hooks(json!([{"hooks": replying("PreToolUse", json!({"permissionDecision": "allow"}))}]));
    assert_eq!(call(&allowing, "Bash", json!({"command": "ls"})).denial(HOST), None);
}

#[test]
fn a_guard_that_shares_its_line_with_the_entry_is_not_left_out_in_silence() {
    let warnings = |line: &str| {
        let stage = Stage::new();
        stage.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": command(line)}]}}));
        stage.run(&["run", "--json", "--bash", "ls"]).json()["warnings"].take()
    };
    assert_eq!(warnings("./guard.sh && tenterhook hook --host claude-code")[0]["code"], "shared-entry");
    assert_eq!(warnings("tenterhook hook --host claude-code || echo '{}'"), json!([]));
}
