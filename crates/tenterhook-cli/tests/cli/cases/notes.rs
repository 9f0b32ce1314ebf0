//! An `ok` that proves little comes with a note.

use super::*;

fn notes(stage: &Stage, args: &[&str]) -> String {
    let results = test(stage, &[&["--json"], args].concat()).json();
    results["notes"].as_array().unwrap().iter().map(|note| format!("{}\n", note.as_str().unwrap())).collect()
}

#[test]
fn an_entry_that_cannot_run() {
    let installed = || {
        let stage = guarded(OWN, command(START));
        stage.run(&["install", "--host", "claude-code"]);
        stage
    };
    assert_eq!(notes(&installed(), &[]), "");
    let disabled = notes(installed().write(".claude/settings.local.json", json!({"disableAllHooks": true})), &[]);
    assert_holds(&disabled, &["Claude Code is not guarded now", "`disableAllHooks`"]);

    let stage = installed();
    let mut settings: Value = serde_json::from_str(&stage.read(CLAUDE)).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("PreToolUse");
    assert_holds(&notes(stage.write(CLAUDE, settings), &[]), &["not guarded now", "incomplete"]);

    let stage = installed();
    stage.run(&["trust", "--ignore"]);
    assert_holds(&notes(&stage, &[]), &[".tenterhook/hooks.json is left out"]);
}

#[test]
fn a_block_that_comes_from_a_broken_guard() {
    let host = ["--host", "claude-code"];
    assert_holds(&notes(&guarded(OWN, command("./gone.sh")), &host), &["blocked only by a failure", "gone.sh"]);
    assert_holds(&notes(guarded(OWN, command(START)).write(OWN, "{\"hooks\": "), &host), &["no hook of this file"]);

    let stage = guarded(CLAUDE, json!({"type": "command", "command": "./guard.sh", "onFailure": "block"}));
    assert_eq!(notes(stage.write("src/a", ""), &[]), "");
    assert_holds(&notes(&stage, &["--faults"]), &["from the subdirectory src, a call is blocked only by a failure"]);
}

#[test]
fn a_name_that_no_hook_has() {
    let stage = guarded(CLAUDE, command(START));
    stage.write(CASES, "bash: ls\nexpect: {not_run: gaurd.sh}");
    assert_holds(&notes(&stage, &[]), &["no hook is named `gaurd.sh`", "did you mean `guard.sh`?"]);
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn a_space_that_a_hook_would_not_meet() {
    let stage = guarded(CLAUDE, command("$(git rev-parse --show-toplevel 2>/dev/null || pwd)/guard.sh"));
    assert_holds(&notes(&stage, &["--faults"]), &["a path with a space was not tried", "asks git"]);
}

#[test]
fn a_file_that_copilot_drops() {
    let stage = guarded(CLAUDE, command(START));
    stage.write(CLAUDE, json!({"hooks": {"PreToolUse": [{"matcher": "", "hooks": [command(START)]}]}}));
    assert_eq!(statuses(&stage, &["--host", "copilot"]), "copilot failed");
    assert_holds(&notes(&stage, &["--host", "copilot"]), &["Copilot CLI drops every hook of .claude/settings.json"]);
}

#[test]
fn faults_that_cannot_be_played_on_a_payload() {
    let stage = guarded(OWN, command("echo no >&2; exit 2"));
    let payload = json!({"hook_event_name": "PreToolUse", "tool_name": "rare_tool", "tool_input": {}});
    stage.write(CASES, json!({"hosts": ["codex"], "payload": payload, "expect": {"decision": "block"}}));
    assert_holds(&notes(&stage, &["--faults", "--host", "codex"]), &["no fault was tried", "`rare_tool` under Codex"]);
}
