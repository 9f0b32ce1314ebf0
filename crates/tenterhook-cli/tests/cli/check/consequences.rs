//! What a finding says will happen is what happens when the hook is run.

use super::*;

const OWN: &str = ".tenterhook/hooks.json";
#[cfg(target_os = "linux")]
const REGEX_TEST: &str = r#"f=a.js; if [[ "$f" =~ \.(js|ts)$ ]]; then :; fi"#;

/// `check` finds this fault, and says that it blocks just if `run` then blocks.
#[track_caller]
fn assert_agrees(files: &Files, event: &[&str], code: &str, blocks: bool) {
    let stage = Stage::new();
    files.iter().for_each(|(name, text)| _ = stage.write(name, text));
    let findings = stage.run(&["check", "--json"]).json();
    let found = findings.as_array().unwrap().iter().find(|finding| finding["code"] == code);
    let message = found.unwrap_or_else(|| panic!("no {code} in {findings:#} for {files:?}"))["message"].to_string();
    assert_eq!(message.contains("is blocked"), blocks, "{message}");
    assert_eq!(stage.run(&[&["run"], event].concat()).code, if blocks { 2 } else { 0 }, "{message}");
}

fn hook(file: &'static str, event: &str, command: &str) -> Files {
    vec![(file, config(event, "", handler(command)))]
}

const CALL: &[&str] = &["--bash", "ls"];

#[test]
fn a_missing_script_ends_as_its_interpreter_and_the_rest_of_the_command_have_it() {
    for (command, blocks) in [
        (r#"python3 "$CLAUDE_PROJECT_DIR/gone.py""#, true),
        (r#"cd "$CLAUDE_PROJECT_DIR" && python3 gone.py 2>&1"#, true),
        (r#"cat | python3 "$CLAUDE_PROJECT_DIR/gone.py"; exit $?"#, true),
        (r#"python3 "$CLAUDE_PROJECT_DIR/gone.py" || true"#, false),
        (r#"python3 "$CLAUDE_PROJECT_DIR/gone.py"; exit 0"#, false),
        (r#"bash -c 'python3 "$CLAUDE_PROJECT_DIR/gone.py"'"#, true),
        (r#"bash -c 'python3 "$CLAUDE_PROJECT_DIR/gone.py" || exit 0'"#, false),
        (r#"bash "$CLAUDE_PROJECT_DIR/gone.sh""#, false),
        (r#""$CLAUDE_PROJECT_DIR/gone.sh""#, false),
        (r#""$CLAUDE_PROJECT_DIR/gone.sh" || exit 2"#, true),
        (r#""$CLAUDE_PROJECT_DIR/gone.sh" || { echo no >&2; exit 2; }"#, true),
        (r#""$CLAUDE_PROJECT_DIR/gone.sh" || echo '{"decision": "block", "reason": "no"}'"#, true),
    ] {
        assert_agrees(&hook(SETTINGS, "PreToolUse", command), CALL, "missing-script", blocks);
    }
}

#[test]
fn the_event_and_the_mode_have_a_say() {
    let python = r#"python3 "$CLAUDE_PROJECT_DIR/gone.py""#;
    assert_agrees(&hook(SETTINGS, "UserPromptSubmit", python), &["--prompt", "hi"], "missing-script", true);
    assert_agrees(&hook(SETTINGS, "PreCompact", python), &["--event", "PreCompact"], "missing-script", true);
    assert_agrees(&hook(SETTINGS, "Stop", python), &["--event", "Stop"], "missing-script", false);
    assert_agrees(&hook(SETTINGS, "Stop", "if true; then :"), &["--event", "Stop"], "shell-syntax", true);
    assert_agrees(&hook(OWN, "PreToolUse", r#""$CLAUDE_PROJECT_DIR/gone.sh""#), CALL, "missing-script", true);
    assert_agrees(&hook(OWN, "PreToolUse", "no-such-program"), CALL, "missing-program", true);
    assert_agrees(&hook(SETTINGS, "PreToolUse", "no-such-program"), CALL, "missing-program", false);
    assert_agrees(&hook(OWN, "PreToolUse", r#"echo '{"decision": "allow"}'"#), CALL, "invalid-reply", true);
    assert_agrees(&hook(SETTINGS, "PreToolUse", r#"echo '{"decision": "allow"}'"#), CALL, "invalid-reply", false);
    let after_a_call = assert_fault(&stage(&hook(SETTINGS, "PostToolUse", python)), "missing-script", "$CLAUDE");
    assert!(after_a_call["message"].as_str().unwrap().contains("the model is sent that error"));
}

#[test]
fn what_does_not_parse_blocks() {
    for command in
        ["if true; then echo hi", "echo 'a", "echo $(date", "true &&", "for a in b; do :", "bash -c 'if true'"]
    {
        assert_agrees(&hook(SETTINGS, "PreToolUse", command), CALL, "shell-syntax", true);
    }
    assert_agrees(&hook(SETTINGS, "PreToolUse", "bash -c 'if true' || true"), CALL, "shell-syntax", false);
    for text in
        ["#!/usr/bin/env bash\nif true; then\n  exit 0\n", "#!/bin/sh\ncase a in\n  a) exit 0\n  b) :;;\nesac\n"]
    {
        assert_agrees(&script("PreToolUse", text), CALL, "shell-syntax", true);
    }
    assert_sound(script("PreToolUse", "#!/usr/bin/env bash\nshopt -s extglob\ncase a in @(a|b)) :;; esac\n"));
    assert_sound(script("PreToolUse", "#!/bin/sh\nexec cat\nnot ( shell\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn bash_syntax_blocks_only_if_dash_cannot_parse_it() {
    assert_agrees(&hook(SETTINGS, "PreToolUse", REGEX_TEST), CALL, "bashism", true);
    assert_agrees(&hook(SETTINGS, "PreToolUse", "if [[ a == a ]]; then exit 2; fi"), CALL, "bashism", false);
    assert_agrees(&hook(SETTINGS, "PreToolUse", r#"a=b; echo "${a//b/c}""#), CALL, "bashism", true);
    assert_agrees(&hook(SETTINGS, "PreToolUse", "sh -c 'a=(b)'"), CALL, "bashism", true);
    // The shell of the command reads a file that it sources, whatever the first line says.
    let sourced = vec![
        (SETTINGS, config("PreToolUse", "", handler(&format!(". {GUARD}.sh")))),
        ("guard.sh", format!("#!/bin/bash\n{REGEX_TEST}")),
    ];
    assert_agrees(&sourced, CALL, "bashism", true);
}

#[test]
fn only_the_echo_of_sh_changes_the_event() {
    let text = r#"e=$(cat); echo "$e" | jq .tool_input"#;
    assert_sound(inline(&format!("bash -c '{text}'")));
    twins("echoed-event", "echo", inline(&format!("sh -c '{text}'")), ("sh -c", "bash -c"));
}

#[test]
fn an_agent_that_runs_the_hook_itself_has_the_last_word() {
    for (file, event, says) in [
        (".gemini/settings.json", "BeforeTool", "every call is blocked"),
        (".github/hooks/a.json", "preToolUse", "every call is blocked"),
        (".codex/hooks.json", "PreToolUse", "calls go through unchecked"),
    ] {
        let finding = assert_fault(&stage(&hook(file, event, "./gone.sh")), "missing-script", "./gone");
        assert!(finding["message"].as_str().unwrap().ends_with(says), "{finding}");
    }
}

#[test]
fn a_command_can_swallow_its_guards_exit_2() {
    let swallowed = inline(&format!("{GUARD} || true"));
    assert_agrees(&swallowed, &["--bash", "git push --force"], "lost-denial", false);
    twins("lost-denial", "exit 2", swallowed.clone(), ("|| true", "|| exit 2"));
    assert_sound(swallowed.into_iter().map(|(name, text)| (name, text.replace("PreToolUse", "Stop"))).collect());
}
