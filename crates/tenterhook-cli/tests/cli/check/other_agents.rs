//! Claude Code's habits in other agents' files.

use super::*;

const OPENHANDS: &str = ".openhands/hooks.json";
const GEMINI: &str = ".gemini/settings.json";
const CODEX: &str = ".codex/hooks.json";
const COPILOT: &str = ".github/hooks/guards.json";
const CLAUDES: &str = r#"{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}}"#;
const PLAIN: &str = r#"{"decision": "deny", "reason": "No."}"#;

fn project(file: &'static str, event: &str, matcher: &str, body: &str) -> Files {
    let command = handler(r#""$(git rev-parse --show-toplevel)/guard""#);
    vec![(file, config(event, matcher, command)), ("guard", format!("#!/bin/sh\n{body}\n"))]
}

fn replying(file: &'static str, event: &str, reply: &str) -> Files {
    project(file, event, "", &format!("grep -q force && echo '{reply}'"))
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn another_agents_reply() {
    twins("foreign-reply", "permissionDecision", replying(OPENHANDS, "pre_tool_use", CLAUDES), (CLAUDES, PLAIN));
    twins("foreign-reply", "decision", replying(OPENHANDS, "stop", r#"{"decision": "block"}"#), ("block", "deny"));
    twins("foreign-reply", "permissionDecision", replying(GEMINI, "BeforeTool", CLAUDES), (CLAUDES, PLAIN));
    twins("foreign-reply", "decision", replying(CODEX, "PreToolUse", PLAIN), ("deny", "block"));
    twins(
        "foreign-reply",
        "permission",
        replying(CODEX, "PreToolUse", &CLAUDES.replace("deny", "ask")),
        ("ask", "deny"),
    );
    twins("foreign-reply", "permission", replying(COPILOT, "preToolUse", CLAUDES), ("preToolUse", "PreToolUse"));
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn claude_codes_tool_names() {
    for (file, event, tool) in [(OPENHANDS, "PreToolUse", "terminal"), (GEMINI, "BeforeTool", "run_shell_command")] {
        let help = twins("dead-matcher", "\"Bash", project(file, event, "Bash", ":"), ("Bash", tool));
        assert_eq!(help, format!("did you mean `{tool}`?"));
        let body = r#"[ "$(jq -r .tool_name)" = "Bash" ] || exit 0"#;
        twins("foreign-name", "Bash", project(file, event, "", body), ("Bash", tool));
    }
    twins(
        "foreign-name",
        "file_path",
        project(OPENHANDS, "PreToolUse", "", "jq .tool_input.file_path"),
        ("file_path", "path"),
    );
    assert_sound(project(CODEX, "PreToolUse", "Bash|Edit|apply_patch", ":"));
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn claude_codes_events_keys_and_variables() {
    let help =
        twins("unknown-event", "\"PreToolUse", project(GEMINI, "PreToolUse", "", ":"), ("PreToolUse", "BeforeTool"));
    assert_eq!(help, "did you mean `BeforeTool`?");
    let with = |key: &str, value: Value| {
        vec![(GEMINI, config("BeforeTool", "", json!({"type": "command", key: value, "command": "cat"})))]
    };
    twins("timeout-unit", "30", with("timeout", json!(30)), ("30", "30000"));
    twins("unknown-key", "\"onFailure", with("onFailure", json!("block")), (r#""onFailure": "block","#, ""));
    for (file, mended) in [(OPENHANDS, "$OPENHANDS_PROJECT_DIR"), (CODEX, "$(git rev-parse --show-toplevel)")] {
        let files = vec![(file, config("PreToolUse", "", handler(GUARD))), ("guard", SOUND_GUARD.into())];
        twins("unset-variable", "CLAUDE_PROJECT_DIR", files, ("$CLAUDE_PROJECT_DIR", mended));
    }
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn what_codex_and_copilot_drop() {
    twins(
        "unknown-key",
        "\"version",
        vec![(CODEX, r#"{"version": 1, "hooks": {}}"#.into())],
        (r#""version": 1, "#, ""),
    );
    let flat = r#"{"version": 1, "hooks": {"preToolUse": [{"matcher": "", "bash": "cat"}]}}"#;
    twins("dead-matcher", "\"\"", vec![(COPILOT, flat.into())], (r#""matcher": "", "#, ""));
    let toml =
        "[[hooks.PreToolUse]]\nmatcher = 'bash'\n[[hooks.PreToolUse.hooks]]\ntype = 'command'\ncommand = 'cat'\n";
    twins("dead-matcher", "'bash'", vec![(".codex/config.toml", toml.into())], ("bash", "Bash"));
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn what_is_a_fault_only_under_claude_code_is_sound_elsewhere() {
    assert_sound(vec![(OPENHANDS, config("PreToolUse", "", handler("./guard"))), ("guard", SOUND_GUARD.into())]);
    assert_sound(project(COPILOT, "preToolUse", "bash", "grep -q force && exit 1"));
    assert_sound(vec![(GEMINI, config("BeforeTool", "", handler("[[ a == a ]]")))]);
}

#[test]
fn entries_that_start_tenterhook_are_sound() {
    let entry = |host: &str| handler(&format!("/opt/bin/tenterhook hook --host {host} || exit 1"));
    assert_sound(vec![
        (SETTINGS, config("PreToolUse", "", entry("claude-code"))),
        (GEMINI, config("BeforeTool", "", entry("gemini"))),
        (CODEX, config("PreToolUse", "", entry("codex"))),
    ]);
}

fn portability(files: &Files) -> Vec<String> {
    let findings = check(&stage(files), &["--json"]).json();
    let notes = findings.as_array().unwrap().iter().filter(|finding| finding["code"] == "not-portable");
    notes.map(|note| note["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn what_will_not_carry_over_is_noted_for_the_agents_in_use() {
    let rewrite = r#"echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {}, "additionalContext": "Hello."}}'"#;
    let own = json!({"hooks": {
        "PreToolUse": [{"hooks": [{"type": "rule", "commands": ["git push"], "decision": "ask"}, handler(rewrite)]}],
        "Notification": [{"hooks": [handler("cat")]}],
    }});
    let mut files = vec![(".tenterhook/hooks.json", format!("{own:#}")), (SETTINGS, "{}".into())];
    assert_eq!(portability(&files), [""; 0]);
    files.extend([(CODEX, "{}".into()), (OPENHANDS, "{}".into())]);
    assert_eq!(
        portability(&files),
        [
            "under Codex and OpenHands, the user cannot be asked, so the call is refused",
            "under OpenHands, a call cannot be rewritten, so it is refused",
            "under OpenHands, context from PreToolUse does not reach the model",
            "under Codex and OpenHands, there is no Notification event",
        ]
    );
    assert_sound(files);
}

#[test]
fn an_agents_own_hooks_carry_over_once_they_are_included() {
    let mut files = inline(GUARD);
    files.push((GEMINI, "{}".into()));
    assert_eq!(portability(&files), ["under Gemini CLI, the hooks of this file do not run"]);
    files.push((".tenterhook/hooks.json", json!({"include": [SETTINGS]}).to_string()));
    assert_eq!(portability(&files), [""; 0]);
}

#[test]
fn an_empty_matcher_costs_claude_codes_file_under_copilot() {
    let settings = config("PreToolUse", "Bash", handler("cat")).replace("Bash", "");
    assert_sound(vec![(SETTINGS, settings.clone())]);
    twins("not-portable", "\"\"", vec![(SETTINGS, settings), (COPILOT, "{}".into())], ("\"\"", "\"*\""));
}
