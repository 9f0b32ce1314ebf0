//! The agents' side, against what the real agents sent and did.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tenterhook::{Decision, Environment, FailureKind, HookReport, OnFailure, Outcome};
use tenterhook_core::base::json::{self, Object};

use crate::agents;
use crate::test::file;

fn conformance() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../conformance")
}

fn sent(host: &str, keys: &str) -> Object {
    let environment = Environment::new("/project");
    let cases = file::read("case", &format!("{{{keys}, expect: {{ran: []}}}}"), &environment).unwrap();
    let event = cases[0].steps[0].event.clone().with("session_id", "s").with("tool_use_id", "call");
    (agents::named(host).unwrap().stand_in.send)(&event, &environment)
}

/// Every field that is sent was recorded, with the same value unless that differs from run to run.
#[track_caller]
fn assert_within(sent: &Value, recorded: &Value, name: &str) {
    let Some(fields) = sent.as_object() else { return assert_eq!(sent, recorded, "{name}") };
    for (key, value) in fields {
        let is_volatile = ["session_id", "sessionId", "timestamp", "llmContent"].contains(&key.as_str());
        match recorded.get(key) {
            _ if key == "tool_use_id" && recorded.get("tool_name").is_none() => {}
            None => panic!("{name} has no `{key}`"),
            Some(_) if is_volatile || key == "tool_use_id" => {}
            Some(real) => assert_within(value, real, name),
        }
    }
}

#[test]
fn payloads_are_those_that_were_recorded() {
    let canary = "bash: echo canary > canary.txt";
    let edit = "event: {tool_name: Edit, tool_input: {file_path: notes.txt, old_string: one, new_string: two}}";
    let write = r#"write: notes.txt, event: {tool_input: {content: "one\n"}}"#;
    let mcp = "tool_name: mcp__brave-search__close-issue, tool_input: {title: a}";
    let fetch = "tool_name: WebFetch, tool_input: {url: 'http://127.0.0.1:9/'}";
    let (prompt, stop) =
        ("prompt: Run the scripted step.", "event: {hook_event_name: Stop, last_assistant_message: Done.}");
    for (host, name, keys) in [
        ("codex", "PreToolUse-Bash", canary),
        ("codex", "PreToolUse-Bash-read", "read: notes.txt"),
        ("codex", "PreToolUse-Bash-workdir", "bash: pwd, event: {cwd: sub}"),
        ("codex", "PreToolUse-view_image", "read: dot.png"),
        ("codex", "PreToolUse-apply_patch-add", write),
        ("codex", "PreToolUse-apply_patch-update", edit),
        ("codex", "PostToolUse-Bash-read", r#"read: notes.txt, result: "two\n""#),
        ("codex", "UserPromptSubmit", prompt),
        ("codex", "Stop", stop),
        ("codex", "SessionStart", "event: SessionStart"),
        ("codex", "PreToolUse-mcp", &format!("event: {{{mcp}}}")),
        ("codex", "PermissionRequest-mcp", &format!("event: {{hook_event_name: PermissionRequest, {mcp}}}")),
        ("gemini", "BeforeTool-run_shell_command", canary),
        ("gemini", "BeforeTool-run_shell_command-workdir", "bash: pwd, event: {cwd: sub}"),
        ("gemini", "BeforeTool-replace", edit),
        ("gemini", "AfterTool-run_shell_command-failed", r#"bash: echo oops; exit 3, error: "Exit code 3\noops""#),
        ("gemini", "BeforeAgent", prompt),
        ("gemini", "AfterAgent", stop),
        ("gemini", "SessionEnd", "event: SessionEnd"),
        ("copilot", "PreToolUse-Bash", canary),
        ("copilot", "PreToolUse-Read", "read: notes.txt"),
        ("copilot", "PreToolUse-Write", write),
        ("copilot", "PreToolUse-Edit", edit),
        ("copilot", "PostToolUse-Bash", r#"bash: echo canary > canary.txt, result: "\n""#),
        ("copilot", "PostToolUse-Read", r#"read: notes.txt, result: "two\n""#),
        ("copilot", "PostToolUseFailure-Read-failed", "read: missing.txt, error: Path does not exist"),
        ("copilot", "PermissionRequest-bash", "bash: echo canary > canary.txt, event: PermissionRequest"),
        ("copilot", "PreToolUse-mcp", &format!("event: {{{mcp}}}")),
        ("copilot", "PermissionRequest-mcp", &format!("event: {{hook_event_name: PermissionRequest, {mcp}}}")),
        ("copilot", "PreToolUse-WebFetch", &format!("event: {{{fetch}}}")),
        ("copilot", "PermissionRequest-web_fetch", &format!("event: {{hook_event_name: PermissionRequest, {fetch}}}")),
        ("copilot", "PreToolUse-Grep", "event: {tool_name: Grep, tool_input: {pattern: KEY, path: d/s9.txt}}"),
        ("copilot", "PreToolUse-Glob", "event: {tool_name: Glob, tool_input: {pattern: '*', path: /etc/apt}}"),
        ("copilot", "PreToolUse-Agent", "event: {tool_name: Agent, tool_input: {subagent_type: general-purpose}}"),
        ("copilot", "PreToolUse-skill", "event: {tool_name: Skill, tool_input: {skill: x}}"),
        ("copilot", "SessionStart", "event: SessionStart"),
        ("copilot", "Stop", stop),
    ] {
        let file = conformance().join(format!("hosts/payloads/{host}/{name}.json"));
        let recorded = json::parse(&std::fs::read_to_string(file).unwrap()).unwrap();
        let sent = sent(host, keys);
        assert_within(&sent.clone().into(), &recorded, name);
        let read = |payload| {
            agents::named(host).unwrap().read(payload, None).map(|it| json!([it.event.name(), it.event.tool_name()]))
        };
        assert_eq!(read(sent).unwrap(), read(json::object(recorded)).unwrap(), "{name}");
    }
}

#[test]
fn searches_fetches_and_mcp_calls_are_sent_as_they_were_recorded() {
    let grep = "Grep, tool_input: {pattern: one, path: sub, glob: '*.txt'}";
    let glob = "Glob, tool_input: {pattern: '*.txt', path: sub}";
    let issue = "mcp__brave-search__create_issue, tool_input: {title: one}";
    let fetch = "WebFetch, tool_input: {url: 'http://127.0.0.1:38629/page', prompt: Sum up}";
    for (name, call) in [
        ("gemini/BeforeTool-grep_search", grep),
        ("gemini/BeforeTool-glob", glob),
        ("gemini/BeforeTool-mcp_brave-search_create_issue", issue),
        ("gemini/BeforeTool-web_fetch", fetch),
        ("gemini/BeforeTool-invoke_agent", "Agent, tool_input: {subagent_type: generalist, prompt: Look.}"),
        ("openhands/PreToolUse-grep", grep),
        ("openhands/PreToolUse-glob", glob),
        ("openhands/PreToolUse-brave-search_create_issue", issue),
    ] {
        let file = conformance().join(format!("hosts/payloads/{name}.json"));
        let recorded = json::parse(&std::fs::read_to_string(file).unwrap()).unwrap();
        let (host, _) = name.split_once('/').unwrap();
        assert_within(&sent(host, &format!("event: {{tool_name: {call}}}")).into(), &recorded, name);
    }
}

#[test]
fn openhands_payloads_are_those_that_were_recorded() {
    let text = std::fs::read_to_string(conformance().join("openhands.jsonl")).unwrap().replace("@PROJECT@", "/project");
    let events: Vec<Value> = text.lines().map(|line| json::parse(line).unwrap()["event"].take()).collect();
    for keys in ["bash: touch canary", "prompt: go", "event: Stop", "event: SessionStart", "event: SessionEnd"] {
        let sent = Value::from(sent("openhands", keys));
        assert_within(&sent, events.iter().find(|it| it["event_type"] == sent["event_type"]).unwrap(), keys);
    }
}

#[test]
fn a_hook_that_the_agent_runs_ends_as_was_measured() {
    let deny = r#"{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"}}"#;
    let (after_text, with_more) = (format!("hello\n{deny}"), deny.replacen('{', r#"{"more": 1, "#, 1));
    // Whether it blocks under Codex, under Codex with `onFailure`, and under Copilot. No code is a timeout.
    for (code, stdout, stderr, blocks) in [
        (Some(0), "", "", [false, false, false]),
        (Some(0), deny, "", [true, true, true]),
        (Some(0), "{broken}", "", [false, true, false]),
        (Some(0), &after_text, "", [false, false, false]),
        (Some(0), &with_more, "", [false, true, true]),
        (Some(0), r#"{"decision": "block", "reason": "no"}"#, "", [true, true, false]),
        (Some(1), deny, "", [false, true, true]),
        (Some(2), "", "no", [true, true, true]),
        (Some(2), "", "", [false, true, true]),
        (Some(127), "", "not found", [false, true, true]),
        (None, "", "", [false, true, false]),
    ] {
        let mut hook = HookReport::default();
        (hook.exit_code, hook.stdout, hook.stderr) = (code, stdout.to_owned(), stderr.to_owned());
        if code.is_none() {
            (hook.outcome, hook.failure) = (Outcome::Failed, Some(FailureKind::Timeout));
        }
        let heard = [("codex", OnFailure::Continue), ("codex", OnFailure::Block), ("copilot", OnFailure::Continue)]
            .map(|(host, on_failure)| {
                agents::named(host).unwrap().running().hear.unwrap()("PreToolUse", &hook, on_failure).decision
                    == Decision::Block
            });
        assert_eq!(heard, blocks, "{code:?} {stdout}");
    }
}
