//! Each agent reads its own files, matchers and replies in its own way.

use super::*;

const CODEX: &str = ".codex/hooks.json";
const GEMINI: &str = ".gemini/settings.json";
const COPILOT: &str = ".github/hooks/a.json";
const REFUSES: &str = "echo no >&2; exit 2";

fn hook(file: &'static str, event: &str, matcher: &str, command: &str) -> Files {
    vec![(file, config(event, matcher, handler(command)))]
}

fn nested(fields: &str) -> String {
    format!(r#"echo '{{"hookSpecificOutput": {{"hookEventName": "PreToolUse", {fields}}}}}'"#)
}

/// Whether `test` has the agent block a shell call.
fn blocks(files: &Files, host: &str) -> bool {
    let stage = Stage::new();
    files.iter().for_each(|(name, text)| _ = stage.write(name, text));
    stage.write(".tenterhook/tests/a.yaml", "bash: ls\nexpect: {decision: block}");
    stage.run(&["test", "--host", host]).code == 0
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn check_and_test_agree_on_codexs_matchers() {
    for (matcher, code) in [
        ("^(?!Read).*", Some("invalid-matcher")),
        ("(?<=B)ash", Some("invalid-matcher")),
        (r"(B)ash\1?", Some("invalid-matcher")),
        ("Bash, Edit", Some("dead-matcher")),
        ("Read|Grep", Some("dead-matcher")),
        ("(?i)^bash$", None),
        ("Bas.", None),
        ("Edit|Bash", None),
    ] {
        let files = hook(CODEX, "PreToolUse", matcher, REFUSES);
        let found = faults(&stage(&files));
        assert_eq!(found.first().and_then(|it| it["code"].as_str()), code, "{matcher}");
        assert_eq!(blocks(&files, "codex"), code.is_none(), "{matcher}");
    }
    assert_sound(hook(SETTINGS, "PreToolUse", "^(?!Read).*", REFUSES));
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn only_copilot_takes_a_hooks_line_from_bash() {
    let both = json!({"type": "command", "command": REFUSES, "bash": "./gone.sh"});
    let names_the_script = |file: &'static str| {
        let found = faults(&stage(&vec![(file, config("PreToolUse", "Bash", both.clone()))]));
        found.iter().any(|finding| finding["message"].to_string().contains("gone.sh"))
    };
    assert_eq!([COPILOT, CODEX].map(names_the_script), [true, false]);
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn check_and_test_agree_on_codexs_replies() {
    let denial = r#""permissionDecision": "deny", "permissionDecisionReason": "No.""#;
    for (command, is_taken) in [
        (nested(denial), true),
        (nested(&format!(r#"{denial}, "severity": "high""#)), false),
        (nested(r#""permissionDecision": "deny""#), false),
        (format!("{}; exit 1", nested(denial)), false),
        (r#"echo '{"decision": "block", "reason": "No."}'"#.to_owned(), true),
        (r#"echo '{"decision": "block", "reason": "No.", "rule": 7}'"#.to_owned(), false),
        (r#"echo '{"decision": "block"}'"#.to_owned(), false),
        ("grep -q ls && exit 2".to_owned(), false),
    ] {
        let files = hook(CODEX, "PreToolUse", "", &command);
        let found = faults(&stage(&files));
        assert_eq!(found.len(), usize::from(!is_taken), "{command}: {found:#?}");
        assert_eq!(blocks(&files, "codex"), is_taken, "{command}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn a_reply_is_read_in_any_language() {
    for (interpreter, body) in [
        ("python3", "print(json.dumps({\n    'decision': 'block',\n    'reason': why(a, b),\n    'rule': 7,\n}))"),
        (
            "python3",
            "reply = {\"decision\": \"block\", \"reason\": f\"No {a}\", \"rule\": 7,}\nprint(json.dumps(reply))",
        ),
        ("node", "console.log(JSON.stringify({ decision: 'block', reason, 'rule': 7, }));"),
        ("bash", "jq -n --arg why no '{decision: \"block\", reason: $why, \"rule\": 7,}'"),
        ("bash", "cat <<E\n{\"decision\": \"block\", \"rule\": 7, \"reason\": \"$HOME\"}\nE"),
    ] {
        let mut files = hook(CODEX, "PreToolUse", "", r#""$(git rev-parse --show-toplevel)/guard""#);
        files.push(("guard", format!("#!/usr/bin/env {interpreter}\n{body}\n")));
        let extra = if body.contains("'rule'") { "'rule': 7," } else { "\"rule\": 7," };
        twins("foreign-reply", "{", files, (extra, ""));
    }
}

#[test]
fn replies_that_claude_code_does_not_take() {
    let context = r#"{"additionalContext": "Hello."}"#;
    let mended = r#"{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Hello."}}"#;
    for faulty in [context, &mended.replace(r#""hookEventName": "PostToolUse", "#, "")] {
        twins("invalid-reply", "{", script("PostToolUse", &format!("#!/bin/sh\necho '{faulty}'\n")), (faulty, mended));
    }
    let (faulty, mended) = (r#"{"permission": "deny"}"#, r#"{"decision": "block"}"#);
    twins("lost-denial", "{", script("PreToolUse", &format!("#!/bin/sh\necho '{faulty}'\n")), (faulty, mended));
    twins(
        "lost-denial",
        "exit 2",
        hook(SETTINGS, "PermissionRequest", "", REFUSES),
        ("PermissionRequest", "PreToolUse"),
    );
}

#[test]
fn geminis_and_copilots_matchers() {
    twins("invalid-matcher", "\"startup", hook(GEMINI, "SessionStart", "startup|resume", "cat"), ("|resume", ""));
    twins("invalid-matcher", "\"*", hook(COPILOT, "preToolUse", "*", "cat"), ("preToolUse", "PreToolUse"));
    for (matcher, is_run) in [("Bas.", true), ("bash", true), ("Ba.", false)] {
        assert_eq!(blocks(&hook(SETTINGS, "PreToolUse", matcher, REFUSES), "copilot"), is_run, "{matcher}");
    }
}

#[test]
fn a_handler_that_costs_codex_the_file() {
    let files = vec![(CODEX, config("Stop", "", json!({"type": "command", "command": "cat", "timeout": 1.5})))];
    twins("malformed-entry", "{", files, ("1.5", "2"));
}

#[test]
fn an_if_that_cannot_match() {
    let with_if = |rule: &str| {
        vec![(SETTINGS, config("PreToolUse", "", json!({"type": "command", "command": "cat", "if": rule})))]
    };
    for rule in [
        "Edit(*.ts)|Write(*.ts)",
        "Bash(git push *) || Bash(git commit *)",
        "Edit(*.ts), Write(*.ts)",
        "Edit(*.{ts,js})",
        "Edit(*.ts|*.js)",
        r"Write(.*\.ts$)",
        "Edit($CLAUDE_PROJECT_DIR/src/**)",
        "Bash(git push*|git commit*)",
        "Bash(cd * && git push)",
        "Bash(^git push)",
        "Bash(git*push:*)",
        "*.ts",
    ] {
        assert_fault(&stage(&with_if(rule)), "invalid-if", "\"");
    }
    for rule in
        ["Bash(git push:*)", "Bash(*--force*)", "Bash(timeout *)", "Bash(rm .*)", "Edit(app/(auth)/**)", "mcp__db"]
    {
        assert_sound(with_if(rule));
    }
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn a_named_file_is_read_by_its_own_agents_grammar_or_declined() {
    let cursor =
        r#"{"version": 1, "hooks": {"stop": [{"command": "./a.sh"}], "afterFileEdit": [{"command": "./a.sh"}]}}"#;
    let copilot =
        r#"{"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": "./a.sh", "timeoutSec": 5}]}}"#;
    let gemini = config("BeforeTool", "Bash", handler("cat"));
    let claude = config("PreTooluse", "", handler("cat"));
    for (file, text, codes) in [
        (".cursor/hooks.json", cursor, &["unread-config"][..]),
        ("templates/hooks.json", cursor, &["unread-config"]),
        (".windsurf/hooks.json", r#"{"hooks": {"pre_run_command": [{"command": "a"}]}}"#, &["unread-config"]),
        (".qwen/settings.json", &claude, &["unread-config"]),
        ("hooks/logger/hooks.json", copilot, &[]),
        ("hooks.json", &copilot.replace("sessionStart", "sesionStart"), &["unknown-event"]),
        ("hooks/hooks.json", &gemini, &["dead-matcher"]),
        ("settings.json", &claude, &["unknown-event"]),
    ] {
        let findings = check(&stage(&vec![(file, text.into())]), &["--json", file]).json();
        assert_eq!(findings.as_array().unwrap().iter().map(|it| &it["code"]).collect::<Vec<_>>(), codes, "{file}");
    }
    let found = check(&stage(&vec![(".cursor/hooks.json", cursor.into())]), &[]);
    assert!(found.code == 0 && found.stdout.contains("this file is for Cursor"), "{}", found.stdout);
}
