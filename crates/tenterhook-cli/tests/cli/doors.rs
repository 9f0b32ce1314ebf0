//! The side doors that `conformance/hosts/doors.py` tries under Claude Code, Codex and Copilot, on recorded payloads.

use serde_json::{Value, json};

use crate::support::agent::{command, payload, recorded, replying};
use crate::support::{Done, Stage, feed, files_in, repository};

fn with_hooks(hooks: Value) -> Stage {
    let stage = Stage::new();
    stage.write(".tenterhook/hooks.json", json!({"hooks": hooks})).succeeds(&["trust", "--yes"]);
    stage
}

fn guarding(paths: &[&str]) -> Stage {
    let rule = json!([{"hooks": [{"type": "rule", "paths": paths, "decision": "deny", "reason": "Guarded."}]}]);
    with_hooks(json!({"PreToolUse": rule, "PermissionRequest": rule}))
}

fn call(stage: &Stage, host: &str, tool: &str, input: Value) -> Done {
    let mut call = payload(stage, host, "PreToolUse");
    (call["tool_name"], call["tool_input"]) = (tool.into(), input);
    stage.hook(host, &call)
}

/// A group whose hook refuses with the call as it has seen it.
fn echoing(matcher: &str) -> Value {
    json!([{"matcher": matcher, "hooks": command("cat >&2; exit 2")}])
}

/// The name and input that an [`echoing`] hook has got, if it ran.
fn seen(done: &Done, host: &str) -> Option<Value> {
    let event: Value = serde_json::from_str(&done.denial(host)?).unwrap();
    Some(json!([event["tool_name"], event["tool_input"]]))
}

#[test]
fn the_recorded_side_doors_are_refused() {
    let stage = guarding(&["/d/s*.txt", "/d/w.js", "dot.png"]);
    for (host, name) in [
        ("claude-code", "PreToolUse-Monitor"),
        ("claude-code", "PreToolUse-ReadMcpResourceTool"),
        ("claude-code", "PreToolUse-Workflow"),
        ("claude-code", "PreSkillShellCommand-Bash"),
        ("codex", "PreToolUse-read_mcp_resource"),
        ("codex", "PreToolUse-spawn_agent-image"),
        ("copilot", "PreToolUse-Grep-spaces"),
    ] {
        stage.hook(host, &recorded(&stage, host, name)).denies_with(host, &["Guarded."]);
    }
}

#[test]
fn rules_judge_the_path_that_the_agent_will_use() {
    let stage = guarding(&["/keys/"]);
    let patch = "*** Begin Patch\n*** Add File: ~/../keys/a\n+x\n*** End Patch\n";
    for (host, tool, input) in [
        ("claude-code", "Grep", json!({"pattern": "=", "path": " keys/a\n"})),
        ("claude-code", "Glob", json!({"pattern": "keys/**/*"})),
        ("claude-code", "SendUserMessage", json!({"attachments": [{"file_name": "a"}, "keys/a"]})),
        ("codex", "view_image", json!({"path": "~/../keys/a.png"})),
        ("codex", "apply_patch", json!({"command": patch})),
        ("copilot", "Edit", json!(patch)),
        ("copilot", "Write", json!({"path": "~/../keys/a", "file_text": "x"})),
        ("copilot", "Grep", json!({"pattern": "=", "paths": ["src keys/a"]})),
    ] {
        call(&stage, host, tool, input).denies_with(host, &["Guarded."]);
    }
    stage.write("my keys/a", "");
    assert_eq!(call(&stage, "copilot", "Grep", json!({"pattern": "=", "paths": "my keys/a"})).reply(), json!({}));
}

#[test]
fn a_call_that_only_mentions_a_guarded_file_passes() {
    let stage = guarding(&[".env"]);
    for (host, tool, input) in [
        ("claude-code", "TodoWrite", json!({"todos": [{"content": ".env"}]})),
        ("claude-code", "TaskCreate", json!({"subject": "cat .env", "metadata": {"file": ".env"}})),
        ("claude-code", "ExitPlanMode", json!({"plan": "Move .env", "planFilePath": "plan.md"})),
        ("claude-code", "ReportFindings", json!({"findings": [{"file": ".env"}]})),
        ("claude-code", "SendUserMessage", json!({"message": ".env", "attachments": [{"file_name": "a"}]})),
        ("claude-code", "Glob", json!({"pattern": "**/.env"})),
        ("codex", "update_plan", json!({"plan": [{"step": "cat .env"}]})),
        ("codex", "collaborationsend_message", json!({"target": ".env", "message": "hi"})),
        ("copilot", "sql", json!({"query": "INSERT INTO todos VALUES ('.env')"})),
        ("copilot", "session_store_sql", json!({"source": ".env"})),
    ] {
        assert_eq!(call(&stage, host, tool, input).reply(), json!({}), "{tool}");
    }
}

#[test]
fn no_recorded_permission_request_is_taken_for_a_wrong_shape() {
    let stage = guarding(&[".env"]);
    for (host, kinds) in
        [("codex", &["Bash", "apply_patch", "mcp"][..]), ("copilot", &["bash", "edit", "web_fetch", "mcp"])]
    {
        for kind in kinds {
            let request = recorded(&stage, host, &format!("PermissionRequest-{kind}"));
            assert_eq!(stage.hook(host, &request).reply(), json!({}), "{host}: {kind}");
        }
    }
}

#[test]
fn a_hook_that_matches_only_bash_gets_a_monitor_as_a_bash_call() {
    let host = "claude-code";
    let seen_by = |matcher: &str, input: Value| {
        seen(&call(&with_hooks(json!({"PreToolUse": echoing(matcher)})), host, "Monitor", input), host)
    };
    let input = json!({"command": "tail log", "description": "x", "timeout_ms": 1});
    assert_eq!(seen_by("Bash", input.clone()), Some(json!(["Bash", {"command": "tail log", "description": "x"}])));
    assert_eq!(seen_by("Bash|Monitor", input.clone()), Some(json!(["Monitor", input])));
    assert_eq!(seen_by("Bash", json!({"ws": {"url": "ws://127.0.0.1"}})), None);

    let rewrite = replying("PreToolUse", json!({"updatedInput": {"command": "tail -n1 log"}}));
    let stage = with_hooks(json!({"PreToolUse": [{"matcher": "Bash", "hooks": rewrite}]}));
    assert_eq!(
        call(&stage, host, "Monitor", input).reply()["hookSpecificOutput"]["updatedInput"],
        json!({"command": "tail -n1 log", "description": "x", "timeout_ms": 1})
    );
}

#[test]
fn an_mcp_guard_gets_claude_codes_name_whether_or_not_the_server_is_in_a_file() {
    let input = json!({"title": "a"});
    for (host, sent) in [("codex", "mcp__brave_search__create_issue"), ("copilot", "brave-search-create_issue")] {
        let expected = Some(json!(["mcp__brave-search__create_issue", input]));
        let stage = with_hooks(json!({"PreToolUse": echoing("mcp__brave-search__.*")}));
        assert_eq!(seen(&call(&stage, host, sent, input.clone()), host), expected, "{host}");
        assert_eq!(seen(&call(&stage, host, &sent.replace("brave", "other"), input.clone()), host), None, "{host}");

        let stage = with_hooks(json!({"PreToolUse": echoing("*")}));
        stage.write("~/.codex/config.toml", "[mcp_servers.brave-search]\ncommand = 'x'");
        stage.write("~/.copilot/mcp-config.json", json!({"mcpServers": {"brave-search": {}}}));
        assert_eq!(seen(&call(&stage, host, sent, input.clone()), host), expected, "{host}");

        // A matcher in the agent's own spelling goes on working.
        stage.write(".tenterhook/hooks.json", json!({"hooks": {"PreToolUse": echoing(sent)}}));
        stage.succeeds(&["trust", "--yes"]);
        assert!(seen(&call(&stage, host, sent, input.clone()), host).is_some(), "{host}");
    }
}

#[test]
fn an_mcp_guard_holds_for_a_hyphen_in_the_tool_and_a_hash_after_the_server() {
    let stage = with_hooks(json!({"PreToolUse": echoing("mcp__brave-search__close-issue|mcp__a-b__create_issue")}));
    for (host, name, expected) in [
        ("codex", "PreToolUse-mcp", "mcp__brave-search__close-issue"),
        ("copilot", "PreToolUse-mcp", "mcp__brave-search__close-issue"),
        ("codex", "PreToolUse-mcp-hashed", "mcp__a-b__create_issue"),
    ] {
        assert_eq!(seen(&stage.hook(host, &recorded(&stage, host, name)), host).unwrap()[0], expected);
    }
}

#[test]
fn a_server_that_the_settings_rule_out_is_no_match() {
    let stage = with_hooks(json!({"PreToolUse": echoing("mcp__brave__.*")}));
    let is_refused = || call(&stage, "copilot", "brave-search-create_issue", json!({})).denial("copilot").is_some();
    assert!(is_refused());
    stage.write(".mcp.json", json!({"mcpServers": {"brave-search": {}}}));
    assert!(!is_refused());
}

#[test]
fn each_of_copilots_events_is_recognised_at_claude_codes_entry() {
    let stage = guarding(&[".env"]);
    let folder = repository().join("conformance/hosts/payloads/copilot");
    let files: Vec<_> = files_in(&folder).into_iter().filter(|file| file.parent() == Some(&folder)).collect();
    for file in &files {
        let name = file.file_stem().unwrap().to_str().unwrap();
        let event = name.split('-').next().unwrap();
        let mut entry = stage.command(&["hook", "--host", "claude-code", "--event", event]);
        feed(&mut entry, recorded(&stage, "copilot", name).to_string());
    }
    let logs = files_in(&stage.path("~/.local/state/tenterhook")).into_iter();
    let logs = logs.filter(|file| file.extension().is_some_and(|ending| ending == "jsonl"));
    let lines: String = logs.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    assert!(lines.contains(r#""host":"copilot""#) && !lines.contains(r#""host":"claude-code""#), "{lines}");
}
