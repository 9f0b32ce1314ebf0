//! Where an agent differs from Claude Code in more than names, as the live trials show.

use serde_json::{Value, json};

use crate::support::Stage;
use crate::support::agent::{command, payload, recorded, replying};

#[test]
fn each_path_of_copilots_search_is_judged() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    let search = |tool: &str, paths: Value| {
        let mut call = payload(&stage, "copilot", "PreToolUse");
        (call["tool_name"], call["tool_input"]) = (tool.into(), json!({"pattern": "=", "paths": paths}));
        stage.hook("copilot", &call)
    };
    for tool in ["Grep", "rg"] {
        for paths in [json!(".env"), json!([".env"]), json!(["src", ".env", "docs"])] {
            search(tool, paths).denies_with("copilot", &["secrets"]);
        }
        assert_eq!(search(tool, json!(["src", "docs"])).reply(), json!({}));
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash puts a warning of its own into the reason")]
fn a_prompt_hook_sees_only_what_the_user_wrote() {
    let stage = Stage::new();
    let hooks = json!({
        "UserPromptSubmit": [{"hooks": command("cat >> ~/seen")}],
        "Stop": [{"hooks": command("echo go on >&2; exit 2")}],
    });
    stage.write(".tenterhook/hooks.json", json!({"hooks": hooks})).succeeds(&["trust", "--yes"]);
    let prompt = |host, words: &str, parent: Option<&str>| {
        let mut event = payload(&stage, host, "UserPromptSubmit");
        (event["prompt"], event["parent_agent_id"]) = (words.into(), parent.into());
        stage.hook(host, &event);
    };
    for host in ["gemini", "copilot"] {
        stage.hook(host, &payload(&stage, host, "Stop"));
        prompt(host, "go on", None);
    }
    prompt("copilot", "a subagent's task", Some("main"));
    prompt("copilot", "go on", None);
    prompt("gemini", "<hook_context>At the start.</hook_context>\n\nhello", None);
    let prompt_of = |line: &str| serde_json::from_str::<Value>(line).unwrap()["prompt"].take();
    assert_eq!(stage.read("~/seen").lines().map(prompt_of).collect::<Vec<_>>(), ["go on", "hello"]);
}

#[test]
fn copilots_user_is_told_in_a_progress_line_that_never_precedes_a_decision() {
    let stage = Stage::new();
    let reply = |line: &str| {
        stage.hook_file("PreToolUse", command(line)).succeeds(&["trust", "--yes"]);
        stage.hook("copilot", &payload(&stage, "copilot", "PreToolUse"))
    };
    assert_eq!(reply(r#"echo '{"systemMessage": "hi"}'"#).reply(), json!({"type": "progress", "message": "hi"}));
    reply(r#"echo '{"systemMessage": "hi"}'; echo never >&2; exit 2"#).denies_with("copilot", &["never"]);
}

#[test]
fn openhands_gets_postponed_context_with_a_blocked_stop() {
    let stage = Stage::new();
    let hooks = json!({
        "PostToolUse": [{"hooks": replying("PostToolUse", json!({"additionalContext": "mind this"}))}],
        "Stop": [{"hooks": command("echo go on >&2; exit 2")}],
    });
    stage.write(".tenterhook/hooks.json", json!({"hooks": hooks})).succeeds(&["trust", "--yes"]);
    let reply = |event| stage.hook("openhands", &payload(&stage, "openhands", event)).reply();
    reply("PostToolUse");
    assert_eq!(reply("Stop")["reason"], "go on\nmind this");
}

fn statuses(stage: &Stage) -> Vec<Value> {
    let log = stage.succeeds(&["log", "--json"]);
    log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["status"].take()).collect()
}

#[test]
fn a_retry_after_a_refused_permission_gets_the_result() {
    let stage = Stage::new();
    stage
        .hook_file("PermissionRequest", command("[ -e ~/asked ] || { touch ~/asked; exit 2; }"))
        .succeeds(&["trust", "--yes"]);
    let request = recorded(&stage, "copilot", "PermissionRequest-bash");
    let [call, result] = ["PreToolUse", "PostToolUse"].map(|event| payload(&stage, "copilot", event));
    for event in [&call, &request, &call, &request, &result] {
        stage.hook("copilot", event);
    }
    assert_eq!(statuses(&stage), ["blocked", "succeeded"]);
}

#[test]
fn a_killed_command_has_failed_and_an_unreadable_call_is_logged_as_blocked() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    let mut killed = payload(&stage, "gemini", "PostToolUse");
    killed["tool_response"]["llmContent"] = "Output: (empty)\nSignal: 9\nProcess Group PGID: 7".into();
    stage.hook("gemini", &killed);
    let mut late = payload(&stage, "openhands", "PostToolUse");
    (late["tool_response"]["exit_code"], late["tool_response"]["timeout"]) = (json!(-1), json!(true));
    stage.hook("openhands", &late);
    crate::support::feed(&mut stage.command(&["hook", "--host", "codex"]), "{\"tool_na");
    assert_eq!(statuses(&stage), ["failed", "failed", "blocked"]);
}
