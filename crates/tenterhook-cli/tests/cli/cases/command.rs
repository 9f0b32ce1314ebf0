use super::*;
use crate::support::{feed, repository};

#[test]
fn the_example_is_caught_and_its_mended_twin_passes() {
    let (stage, script) = (Stage::new(), ".claude/hooks/guard.sh");
    for name in [CLAUDE, script, ".tenterhook/tests/guard.yaml"] {
        stage.write(name, std::fs::read_to_string(repository().join("examples/exit-1-guard").join(name)).unwrap());
    }
    let done = test(&stage, &[]);
    assert_eq!(done.code, 1);
    let parts = ["guard.yaml:1", "expected block, but", "rewrite shared history", "exit 1 does not block"];
    assert_holds(&done.stdout, &parts);
    assert_passes(stage.write(script, stage.read(script).replace("  exit 1", "  exit 2")), &[]);
}

#[test]
fn a_filter_takes_names_and_files() {
    let stage = guarded(CLAUDE, command(START));
    stage.write(".tenterhook/tests/other.yaml", "name: Listing\nbash: ls\nexpect: {decision: proceed}");
    for filter in ["listing", "other", ".tenterhook/tests/other.yaml"] {
        let cases = &test(&stage, &["--json", filter]).json()["cases"];
        assert_eq!((&cases[0]["name"], cases.get(1)), (&json!("Listing"), None));
    }
}

#[test]
fn cases_run_side_by_side() {
    let meet = "if grep -q first; then touch a; wanted=b; else touch b; wanted=a; fi; until [ -e $wanted ]; do sleep 0.05; done";
    let stage = guarded(OWN, json!({"type": "command", "command": meet, "timeout": 120}));
    stage.write(CASES, "- {bash: first, expect: {decision: proceed}}\n- {bash: second, expect: {decision: proceed}}");
    assert_passes(&stage, &["--host", "claude-code"]);
}

#[test]
fn text_stays_text_in_the_table_and_in_junit() {
    let stage = guarded(CLAUDE, command("printf '\\033[2J<&>' >&2; exit 1"));
    stage.write(CASES, format!("name: \"a <b> \\e[1m\"\n{PUSH}hosts: [claude-code]"));
    let done = test(&stage, &["--junit", "out/junit.xml", "--host", "claude-code,codex"]);
    let xml = stage.read("out/junit.xml");
    assert!(done.code == 1 && !done.stdout.contains('\x1b') && !xml.contains('\x1b'));
    let suite = r#"name="claude-code" tests="1" failures="1""#;
    assert_holds(&xml, &[suite, "a &lt;b&gt;", "&lt;&amp;&gt;", "<failure message=\"expected block", "<skipped"]);
}

#[test]
fn a_recorded_call_becomes_a_case_that_passes() {
    let stage = Stage::new();
    stage.run(&["init"]);
    let mut cases = String::new();
    for (id, tool_name, input) in [
        ("call_1", "Bash", json!({"command": "echo 'a: b' # c\n  git push -f\n"})),
        ("call_2", "Read", json!({"file_path": stage.path("src/.env")})),
        ("call_3", "Edit", json!({"file_path": stage.path("a"), "old_string": "no", "new_string": "1.0"})),
    ] {
        let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": stage.project,
            "tool_name": tool_name, "tool_input": input, "tool_use_id": id});
        feed(&mut stage.command(&["hook", "--host", "claude-code"]), event.to_string());
        cases += &stage.run(&["log", id, "--case"]).stdout;
    }
    assert_holds(&cases, &["read: src/.env", "decision: block", "decision: proceed"]);
    assert!(!cases.contains(stage.project.to_str().unwrap()), "{cases}");
    assert_holds(&test(stage.write(CASES, cases), &["cases.yaml"]).stdout, &["3 cases under 5 agents: 3 passed."]);
}
