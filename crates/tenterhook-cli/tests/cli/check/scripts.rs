//! Faults in what a script does.

use super::*;

const DENY: &str = r#"{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}"#;

fn sh(body: &str) -> Files {
    script("PreToolUse", &format!("#!/bin/sh\n{body}\n"))
}

fn python(body: &str) -> Files {
    script("PreToolUse", &format!("#!/usr/bin/env python3\nimport json, sys\nevent = json.load(sys.stdin)\n{body}\n"))
}

fn node(body: &str) -> Files {
    script(
        "PreToolUse",
        &format!("#!/usr/bin/env node\nconst event = require('fs').readFileSync(0, 'utf8');\n{body}\n"),
    )
}

fn on_force(body: &str) -> Files {
    sh(&format!("if grep -q force; then\n  {body}\nfi"))
}

#[test]
fn a_guard_that_exits_1() {
    twins("exit-1-guard", "exit 1", on_force("echo no >&2\n  exit 1 # not exit 2"), ("exit 1", "exit 2"));
    twins("exit-1-guard", "exit 1", inline("grep -q force && exit 1; exit 0"), ("exit 1", "exit 2"));
    twins("exit-1-guard", "exit(1)", python("if 'force' in str(event):\n    sys.exit(1)"), ("(1)", "(2)"));
    twins("exit-1-guard", "exit(1)", node("if (/force/.test(event)) process.exit(1);"), ("(1)", "(2)"));
    let blocks_on_failure = ("\"type\"", "\"onFailure\": \"block\", \"type\"");
    twins("exit-1-guard", "exit 1", on_force("exit 1"), blocks_on_failure);
    let with_text = python("if 'force' in str(event):\n    sys.exit('Not by force')");
    twins("exit-1-guard", "exit('Not", with_text, ("'Not by force'", "2"));
    let group = json!([{"hooks": [handler(GUARD)]}]);
    let mut on_both_gates = on_force("exit 1");
    on_both_gates[0].1 = json!({"hooks": {"PreToolUse": group, "PermissionRequest": group}}).to_string();
    assert_fault(&stage(&on_both_gates), "exit-1-guard", "exit 1");
}

#[test]
fn exit_1_that_refuses_nothing_is_sound() {
    assert_sound(sh("cd /tmp || exit 1\ncat >> log"));
    assert_sound(sh("mkdir -p logs || exit 1\ngrep -v secret >> logs/a"));
    assert_sound(sh("if ! jq -c . >> log; then\n  echo 'cannot write the log' >&2\n  exit 1\nfi"));
    assert_sound(python("path = event.get('cwd')\nif not path:\n    print('no path in it')\n    sys.exit(1)"));
    assert_sound(sh("[ -d x ] || exit 1\ngrep -q force && exit 2"));
    assert_sound(python("try:\n    log(event)\nexcept OSError:\n    sys.exit(1)"));
    assert_sound(script("PostToolUse", "#!/bin/sh\ngrep -q force && exit 1\n"));
}

#[test]
fn a_stop_hook_that_never_gives_way() {
    let files = script("Stop", "#!/bin/sh\n# stop_hook_active\ngit diff --quiet || exit 2\n");
    twins("stop-loop", "exit 2", files, ("# stop_hook_active", "jq -e .stop_hook_active >/dev/null && exit 0"));
    let files = script("Stop", "#!/bin/sh\necho '{\"decision\": \"block\", \"reason\": \"Test.\"}'\n");
    twins("stop-loop", "decision", files, ("echo", "grep -q 'stop_hook_active.:true' || echo"));
}

#[test]
fn a_stop_hooks_usage_error_is_no_complaint() {
    assert_sound(script("Stop", "#!/bin/sh\nif [ $# -gt 1 ]; then\n  echo 'usage: guard [DIR]' >&2\n  exit 2\nfi\n"));
}

#[test]
fn a_stop_hook_that_says_it_will_not_give_way_gets_only_a_note() {
    assert_sound(script("Stop", "#!/bin/sh\n# Blocks until the tests pass.\nmake test >&2 || exit 2\n"));
}

#[test]
fn a_denial_that_is_lost() {
    let proper = format!("echo '{DENY}'");
    let nameless = proper.replace(r#""hookEventName": "PreToolUse", "#, "");
    twins("lost-denial", "permissionDecision", on_force(&nameless), (&nameless, &proper));
    for flat in [r#"{"permissionDecision": "deny"}"#, r#"{"decision": "deny"}"#] {
        twins("lost-denial", &flat[2..10], on_force(&format!("echo '{flat}'")), (flat, DENY));
    }
    twins(
        "lost-denial",
        "permissionDecision",
        on_force(&proper.replace("PreToolUse", "Pre")),
        ("\"Pre\"", "\"PreToolUse\""),
    );
    twins("lost-denial", "permissionDecision", on_force(&format!("{proper} >&2")), (" >&2", ""));
    let body = "if event:\n    print(json.dumps({\n        'hookSpecificOutput': {\n            'permissionDecision': 'deny'}}))";
    twins("lost-denial", "permissionDecision", python(body), ("'deny'", "'deny', 'hookEventName': 'PreToolUse'"));
    twins("lost-denial", "permissionDecision", on_force(&proper.replace("deny", "block")), ("block", "deny"));
    assert_sound(on_force(&format!("{nameless}\n  exit 2")));
}

#[test]
fn a_denial_after_a_greeting() {
    let greeting = format!("echo Checking\nif grep -q force; then\n  echo '{DENY}'\nfi");
    twins("lost-denial", "echo Checking", sh(&greeting), ("Checking", "Checking >&2"));
    twins("lost-denial", "echo '[", sh(&greeting.replace("Checking", "'[guard] hi'")), ("hi'", "hi' >&2"));
    let greeting = format!("print('Checking')\nif event:\n    print(json.dumps({DENY}))");
    twins("lost-denial", "print('Checking", python(&greeting), ("'Checking'", "'Checking', file=sys.stderr"));
    assert_sound(sh(&format!("kind() {{\n  echo unknown\n}}\nKIND=\"$(kind)\"\necho '{DENY}'")));
    assert_sound(sh(&format!("if grep -q ls; then\n  echo Fine\n  exit 0\nfi\necho '{DENY}'")));
}

#[test]
fn allow_for_no_objection() {
    let allow = format!("echo '{}'", DENY.replace("deny", "allow"));
    twins("blanket-allow", "permissionDecision", sh(&format!("grep -q force && exit 2\n{allow}")), (&allow, "exit 0"));
    let either = format!("if grep -q force; then\n  echo '{DENY}'\nelse\n  {allow}\nfi");
    twins("blanket-allow", "permissionDecision", sh(&either), (&allow, ":"));
    let by_function = format!("pass() {{\n  {allow}\n}}\ngrep -q force && exit 2\npass");
    twins("blanket-allow", "permissionDecision", sh(&by_function), ("\npass\n", "\ngrep -q 'git status' && pass\n"));
    assert_sound(sh(&format!("grep -q force && exit 2\n[ \"$1\" = ls ] || exit 0\n{allow}")));
    let after_a_denial =
        format!("[ -n \"$1\" ] || exit 0\nif grep -q force; then\n  echo '{DENY}'\n  exit 0\nfi\n{allow}");
    twins("blanket-allow", "permissionDecision", sh(&after_a_denial), (&allow, "exit 0"));
    assert_sound(sh(&format!("grep -q force && exit 2\nif grep -q 'git status'; then\n  {allow}\nfi")));
}

#[test]
fn exit_2_with_the_reason_on_stdout() {
    twins("reason-on-stdout", "echo No", on_force("echo No\n  exit 2"), ("No", "No >&2"));
    twins(
        "reason-on-stdout",
        "print",
        python("if event:\n    print('No')\n    sys.exit(2)"),
        ("'No'", "'No', file=sys.stderr"),
    );
    twins(
        "reason-on-stdout",
        "console",
        node("if (event) {\n  console.log('No');\n  process.exit(2);\n}"),
        (".log", ".error"),
    );
    assert_sound(on_force("{\n    echo No\n  } >&2\n  exit 2"));
}

#[test]
#[cfg_attr(windows, ignore = "Git Bash does not have these faults of /bin/sh")]
fn the_event_through_echo() {
    let files = || sh("event=$(cat)\ncommand=$(echo \"$event\" | jq -r .tool_input.command)");
    twins("echoed-event", "echo", files(), ("echo", "printf %s"));
    twins("echoed-event", "echo", sh("event=$(cat)\necho \"$event\" | /usr/bin/jq ."), ("echo", "printf %s"));
    twins("echoed-event", "echo", files(), ("/bin/sh", "/usr/bin/env bash"));
}

#[test]
#[cfg_attr(windows, ignore = "Git Bash does not have these faults of /bin/sh")]
fn bash_syntax_in_a_script_that_sh_runs() {
    twins("bashism", "[[", sh("if [[ -n $1 ]]; then exit 2; fi"), ("/bin/sh", "/usr/bin/env bash"));
}

#[test]
fn a_script_that_reads_a_variable_in_place_of_stdin() {
    let files =
        script("PreToolUse", "#!/usr/bin/env python3\nimport os, sys\ntext = os.environ.get('CLAUDE_TOOL_INPUT')\n");
    twins("unset-variable", "CLAUDE_TOOL_INPUT", files, ("os.environ.get('CLAUDE_TOOL_INPUT')", "sys.stdin.read()"));
    let piped = r#"command=$(echo "$CLAUDE_TOOL_INPUT" | python3 -c 'import sys; print(sys.stdin.read())')"#;
    twins("unset-variable", "CLAUDE_TOOL_INPUT", sh(piped), (r#"echo "$CLAUDE_TOOL_INPUT" | "#, ""));
    assert_sound(inline("echo 'Do not use $CLAUDE_TOOL_INPUT'"));
    assert_sound(sh("event=$(cat)\n:  \"${event:-$CLAUDE_TOOL_INPUT}\""));
}

#[test]
#[cfg_attr(windows, ignore = "Git Bash does not have these faults of /bin/sh")]
fn crlf_after_the_first_line() {
    twins("crlf-script", "#!", sh("if grep -q force; then\r\n  exit 2\r\nfi"), ("\r", ""));
}

#[test]
fn words_that_the_model_never_gets_are_noted() {
    for (event, command, codes) in [
        ("Stop", "echo 'Run the tests first.'", &["unheard-output"][..]),
        ("PostToolUse", "grep -q src && echo 'Run the tests first.'", &["unheard-output"]),
        ("SessionStart", "echo 'Run the tests first.'", &[]),
        ("Stop", "echo 'Running the tests now.'; git status", &[]),
        ("Stop", "echo 'The turn has ended.' >> log", &[]),
    ] {
        let findings = check(&stage(&vec![(SETTINGS, config(event, "", handler(command)))]), &["--json"]).json();
        assert_eq!(findings.as_array().unwrap().iter().map(|it| &it["code"]).collect::<Vec<_>>(), codes, "{command}");
    }
}
