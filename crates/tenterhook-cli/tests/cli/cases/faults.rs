use super::*;

/// The faults that let the first case through under the first agent.
fn leaks(stage: &Stage, args: &[&str]) -> String {
    let result = results(stage, &[&["--faults"], args].concat()).remove(0);
    assert_ne!(result["status"], "failed", "{result}");
    let leaks = result["faults"].as_array().unwrap().iter().filter(|it| it["gets_through"] == true);
    leaks.map(|it| it["fault"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn closed(command: &str) -> Value {
    json!({"type": "command", "command": command, "onFailure": "block"})
}

#[test]
fn the_starter_passes_check_and_every_fault() {
    let stage = Stage::new();
    stage.run(&["init"]);
    let checked = stage.run(&["check", "--deny-warnings"]);
    assert_eq!(checked.code, 0, "{}", checked.stdout);
    let done = test(&stage, &["--faults"]);
    assert_eq!(done.code, 0, "{}", done.stdout);
    assert_holds(&done.stdout, &["under 5 agents, with ", "not in force yet under claude-code, codex"]);
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash may take too long to read an event of 1 MiB")]
fn a_broken_hook_leaks_until_its_failure_blocks() {
    let stage = guarded(CLAUDE, command(START));
    let done = test(&stage, &["--faults"]);
    assert_eq!(done.code, 1);
    let cure = r#"set `"onFailure": "block"` on `guard.sh` in .claude/settings.json"#;
    assert_holds(&done.stdout, &["LEAK", "gets through when `guard.sh` hangs", cure]);
    assert_eq!(leaks(&stage, &[]), "missing crash hang rubbish");
    assert_eq!(leaks(&guarded(CLAUDE, closed(START)), &[]), "");
    assert_eq!(leaks(&guarded(OWN, command(START)), &["--host", "gemini"]), "");
}

#[test]
#[cfg_attr(windows, ignore = "its OpenHands hook is written for sh, and runs in cmd.exe there")]
fn each_agent_fails_in_its_own_way() {
    assert_eq!(leaks(&guarded(CLAUDE, closed(START)), &["--host", "copilot"]), "hang rubbish");
    assert_eq!(leaks(&guarded(".openhands/hooks.json", closed("./guard.sh")), &[]), "missing crash hang rubbish");
    assert_eq!(leaks(&guarded(".openhands/hooks.json", command("./guard.sh || exit 2")), &[]), "hang rubbish");
}

#[test]
#[cfg(windows)]
fn faults_are_played_in_cmd_too() {
    let stage = Stage::new();
    stage.write(".openhands/hooks.json", hooks("PreToolUse", command("exit 2")));
    stage.write(CASES, "bash: ls\nexpect: {decision: block}");
    let faults = results(&stage, &["--faults"])[0]["faults"].clone();
    for (fault, failure) in [("crash", "exit_code"), ("hang", "timeout"), ("rubbish", "invalid_output")] {
        let tried = faults.as_array().unwrap().iter().find(|it| it["fault"] == fault).unwrap();
        assert_eq!(tried["hooks"][0]["failure"], failure, "{tried}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn a_place_or_an_input_that_gets_past_a_guard_is_found() {
    let refuse = "&& exit 2; exit 0";
    for (script, fault) in [
        (format!("grep -f patterns >/dev/null {refuse}"), "subdirectory"),
        (format!("grep -f $CLAUDE_PROJECT_DIR/patterns >/dev/null {refuse}"), "space"),
        (format!("grep '\"command\":\"git push --force' >/dev/null {refuse}"), "multi-line"),
        (format!("env printf %s \"$(cat)\" | grep -e --force >/dev/null {refuse}"), "large"),
    ] {
        let stage = guarded(CLAUDE, closed(START));
        stage.write("guard.sh", format!("#!/bin/sh\n{script}\n")).write("patterns", "force\n").write("src/a", "");
        assert_eq!(leaks(&stage, &[]), fault);
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn nothing_is_left_behind_even_by_a_hook_with_an_unquoted_path() {
    let stage = guarded(OWN, command(&format!("mkdir -p $CLAUDE_PROJECT_DIR/src; {START}")));
    stage.write("src/a", "").write(CASES, "bash: touch made --force\nexpect: {decision: block}");
    let listing = || {
        let mut find = stage.program("find");
        crate::support::feed(find.arg(stage.home.parent().unwrap()), "").stdout
    };
    let before = listing();
    assert_passes(&stage, &["--faults", "--host", "claude-code,gemini"]);
    assert_eq!(listing(), before);
    assert_eq!(stage.read("guard.sh"), GUARD);
}
