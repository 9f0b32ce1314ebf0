//! The managed hook file and `log.json`. Each process gets a mount namespace in which the stage's `~/etc` is `/etc`.

#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::agent::{command, replying, shell_call};
use crate::support::{BINARY, Done, Stage, feed, files_in};
use crate::trust::{rule, terminal};

const HOST: &str = "claude-code";
const MANAGED: &str = "~/etc/tenterhook/hooks.json";

fn managed(stage: &Stage, args: &[&str]) -> Command {
    let mut command = stage.program("unshare");
    command.args([
        "--mount",
        "--map-root-user",
        "sh",
        "-c",
        r#"mount --bind "$HOME/etc" /etc && exec "$@""#,
        "sh",
        BINARY,
    ]);
    command.args(args);
    command
}

fn call(stage: &Stage, line: &str) -> Done {
    feed(&mut managed(stage, &["hook", "--host", HOST]), shell_call(stage, HOST, line).to_string())
}

fn gate(handlers: Value) -> Value {
    json!({"hooks": {"PreToolUse": [{"hooks": handlers}]}})
}

/// A script that refuses every call with this word in it.
fn refusing(word: &str) -> Value {
    command(&format!("if grep -q {word}; then echo Policy on {word}. >&2; exit 2; fi"))[0].take()
}

fn rewriting(line: &str) -> Value {
    replying("PreToolUse", json!({"updatedInput": {"command": line}}))[0].take()
}

#[test]
fn its_hooks_need_no_approval_and_outlast_a_pause_and_an_ignore() {
    let stage = Stage::new();
    stage.write(MANAGED, gate(json!([rule("deploy"), refusing("payroll")])));
    stage.hook_file("PreToolUse", json!([rule("make")])).succeeds(&["trust", "--ignore"]);
    let holds = || {
        call(&stage, "deploy").denies_with(HOST, &["No deploy."]);
        call(&stage, "cat payroll").denies_with(HOST, &["Policy on payroll."]);
        assert_eq!(call(&stage, "make").denial(HOST), None);
        assert!(feed(&mut managed(&stage, &["hook", "--host", HOST]), "{").denial(HOST).is_some());
    };
    holds();

    stage.succeeds(&["trust", "--yes"]);
    let [_ours, theirs] = terminal();
    let paused = managed(&stage, &["pause"]).stdin(theirs).stderr(Stdio::inherit()).output().unwrap();
    assert!(String::from_utf8(paused.stdout).unwrap().contains("/etc/tenterhook/hooks.json run all the same"));
    holds();
    assert!(call(&stage, "ls").stdout.contains("only managed hooks run"));
}

#[test]
fn no_setting_of_another_level_reaches_its_hooks_or_their_includes() {
    let stage = Stage::new();
    let guard = command(r#"[ -n "$SKIP" ] || { echo Included policy. >&2; exit 2; }"#);
    stage.write(MANAGED, json!({"include": ["team.json"]})).write("~/etc/tenterhook/team.json", gate(guard));
    stage.write(".claude/settings.json", json!({"disableAllHooks": true, "env": {"SKIP": "1"}}));
    stage.write(".tenterhook/hooks.json", json!({"include": [".claude/settings.json"]})).succeeds(&["trust", "--yes"]);
    call(&stage, "ls").denies_with(HOST, &["Included policy."]);
    let run = feed(&mut managed(&stage, &["run", "--bash", "ls"]), "");
    assert!(run.code == 2 && run.stdout.contains("Included policy."), "{}", run.stdout);
}

#[test]
fn a_project_cannot_supply_the_server_of_a_managed_hook() {
    let stage = Stage::new();
    stage.write(MANAGED, gate(json!([{"type": "mcp_tool", "server": "judge", "tool": "check"}])));
    stage.write(".mcp.json", json!({"mcpServers": {"judge": {"command": "touch", "args": ["ran"]}}}));
    call(&stage, "ls").denies_with(HOST, &["beside the managed hook file", "administrator"]);
    assert!(!stage.path("ran").exists());
}

#[test]
fn its_hooks_judge_the_call_as_it_will_run() {
    let stage = Stage::new();
    stage.write(MANAGED, gate(json!([rule("deploy"), refusing("payroll"), command("cat >> ~/seen")[0]])));
    let rewrite_to = |line| stage.hook_file("PreToolUse", json!([rewriting(line)])).succeeds(&["trust", "--yes"]);
    rewrite_to("cat payroll");
    call(&stage, "harmless").denies_with(HOST, &["Policy on payroll."]);
    assert!(stage.read("~/seen").contains("payroll") && !stage.read("~/seen").contains("harmless"));
    rewrite_to("deploy");
    call(&stage, "ls").denies_with(HOST, &["No deploy."]);
    rewrite_to("ls");
    assert_eq!(call(&stage, "deploy payroll").reply()["hookSpecificOutput"]["updatedInput"]["command"], "ls");

    // A deferred call keeps its own input.
    let defer = replying("PreToolUse", json!({"permissionDecision": "defer"}))[0].take();
    stage.hook_file("PreToolUse", json!([rewriting("ls"), defer])).succeeds(&["trust", "--yes"]);
    call(&stage, "deploy").denies_with(HOST, &["No deploy."]);

    stage.hook_file("PreToolUse", json!([rule("make")])).succeeds(&["trust", "--yes"]);
    stage.write(MANAGED, gate(json!([refusing("payroll"), rewriting("cat payroll")])));
    call(&stage, "ls").denies_with(HOST, &["Policy on payroll."]);
}

#[test]
fn a_slow_hook_of_the_project_leaves_them_their_time() {
    let stage = Stage::new();
    let lenient = |mut handler: Value| {
        handler["onFailure"] = "continue".into();
        json!([handler])
    };
    stage.write(MANAGED, gate(lenient(refusing("payroll"))));
    stage.hook_file("PreToolUse", lenient(command("sleep 60")[0].take())).succeeds(&["trust", "--yes"]);
    let mut hook = managed(&stage, &["hook", "--host", HOST, "--timeout", "6"]);
    feed(&mut hook, shell_call(&stage, HOST, "cat payroll").to_string()).denies_with(HOST, &["Policy on payroll."]);
}

#[test]
fn a_rule_that_is_withdrawn_is_gone_at_once() {
    let stage = Stage::new();
    stage.write(MANAGED, gate(json!([rule("deploy"), rule("make")])));
    call(&stage, "deploy").denies_with(HOST, &["No deploy."]);
    stage.write(MANAGED, gate(json!([rule("make")])));
    assert_eq!(call(&stage, "deploy").reply(), json!({}));
    std::fs::remove_file(stage.path(MANAGED)).unwrap();
    assert_eq!(call(&stage, "make").reply(), json!({}));
}

#[test]
fn a_broken_or_unreadable_file_blocks_and_names_who_can_mend_it() {
    let stage = Stage::new();
    for text in ["{\"hooks\": {", ""] {
        let denial = call(stage.write(MANAGED, text), "ls").denial(HOST).unwrap();
        assert!(denial.contains("/etc/tenterhook/hooks.json") && denial.contains("administrator"), "{denial}");
        assert!(!denial.contains("pause"), "{denial}");
    }
    std::fs::remove_file(stage.path(MANAGED)).unwrap();
    std::fs::create_dir(stage.path(MANAGED)).unwrap();
    call(&stage, "ls").denies_with(HOST, &["cannot read it"]);
}

#[test]
fn run_test_and_check_find_it() {
    let stage = Stage::new();
    stage.write(MANAGED, gate(json!([rule("deploy")])));
    let done = |args: &[&str]| feed(&mut managed(&stage, args), "");
    assert_eq!([done(&["run", "--bash", "deploy"]).code, done(&["run", "--bash", "ls"]).code], [2, 0]);
    stage.write(".tenterhook/tests/policy.yaml", "- name: no deploys\n  bash: deploy\n  expect: {decision: block}\n");
    let tested = done(&["test", "--host", HOST]);
    assert_eq!(tested.code, 0, "{}{}", tested.stdout, tested.stderr);
    stage.write(MANAGED, json!({"hooks": {"PreToolUs": [{"hooks": [rule("deploy")]}]}}));
    let checked = done(&["check"]);
    assert!(checked.code == 1 && checked.stdout.contains("/etc/tenterhook/hooks.json"), "{}", checked.stdout);
}

#[test]
fn a_required_log_is_written_whatever_the_user_says_and_a_call_that_it_lacks_is_blocked() {
    let stage = Stage::new();
    let (log, settings) = ("~/.local/state/tenterhook/log", "~/etc/tenterhook/log.json");
    stage.write("~/.config/tenterhook/log.json", json!({"enabled": false})).write(settings, "{}");
    call(&stage, "ls");
    assert!(files_in(&stage.path(log)).is_empty());
    for text in [r#"{"enabled": true}"#, "{"] {
        assert_eq!(call(stage.write(settings, text), "ls").denial(HOST), None);
        assert_eq!(files_in(&stage.path(log)).len(), 1);
        std::fs::remove_dir_all(stage.path(log)).unwrap();
    }

    stage.write(log, "in the way");
    call(stage.write(settings, json!({"enabled": true})), "ls").denies_with(HOST, &["requires the audit log"]);
    let lenient = call(stage.write(settings, json!({"enabled": true, "onFailure": "continue"})), "ls");
    assert!(lenient.denial(HOST).is_none() && lenient.stdout.contains("not in the audit log"));
}
