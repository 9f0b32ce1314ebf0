//! What a new user is told.

use serde_json::json;

use crate::support::Stage;

#[test]
fn a_first_approval_has_a_line_for_each_rule_and_the_scripts_last() {
    let stage = Stage::new();
    let hooks = |reason: &str| {
        json!([
            {"type": "command", "command": "guard", "timeout": 5},
            {"type": "rule", "name": "no deploys", "commands": ["deploy"], "decision": "deny", "reason": reason},
            {"type": "rule", "commands": ["drop"], "decision": "deny", "reason": "Not ever. ".repeat(20)},
        ])
    };
    let said = stage.hook_file("PreToolUse", hooks("Ask first.")).succeeds(&["trust", "--yes"]);
    let added: Vec<&str> = said.lines().filter(|line| line.starts_with('+')).collect();
    let expected = [
        "+ PreToolUse  rule: no deploys",
        r#"+ PreToolUse  rule  commands: ["drop"], decision: "deny", reason: "Not ever. No…"#,
        "+ PreToolUse  command: guard",
        "+     timeout: 5",
    ];
    assert_eq!(added, expected);

    // A change can weaken a rule, so it is shown in full.
    let said = stage.hook_file("PreToolUse", hooks("Never.")).succeeds(&["trust", "--yes"]);
    assert!(said.contains(r#"-     reason: "Ask first.""#) && said.contains(r#"+     reason: "Never.""#), "{said}");
}

#[test]
fn adopting_nothing_for_no_agent_changes_nothing() {
    let stage = Stage::new();
    let done = stage.run(&["init", "--adopt"]);
    assert!(done.code == 1 && done.stdout.contains("nothing to adopt, and no agent"), "{}", done.stdout);
    assert!(!stage.path(".tenterhook").exists());
    stage.succeeds(&["init", "--adopt", "--dry-run"]);
}

#[test]
fn a_rule_that_says_block_is_told_of_deny() {
    let stage = Stage::new();
    let rule = json!([{"type": "rule", "commands": ["deploy"], "decision": "block", "reason": "No."}]);
    let done = stage.hook_file("PreToolUse", rule).run(&["check"]);
    assert!(done.code == 1 && done.stdout.contains("did you mean `deny`?"), "{}", done.stdout);
}

#[test]
fn a_hook_file_that_does_not_parse_is_not_blamed_for_its_comments() {
    let stage = Stage::new();
    let done = stage.write(".tenterhook/hooks.json", "// Ours.\n{\"hooks\": [}").run(&["check"]);
    assert!(done.stdout.contains("help: fix the syntax here\n"), "{}", done.stdout);
}

#[test]
fn doctor_fails_on_a_problem_even_if_nobody_reads_its_report() {
    let stage = Stage::new();
    let mut doctor = crate::support::spawn(&mut stage.command(&["doctor", "--host", "codex"]));
    drop(doctor.stdout.take());
    assert_eq!(doctor.wait().unwrap().code(), Some(1));
}
