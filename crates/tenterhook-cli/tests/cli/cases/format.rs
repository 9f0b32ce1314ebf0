use super::*;

#[test]
fn an_error_names_file_line_and_cause() {
    let stage = guarded(CLAUDE, command(START));
    for (text, place, cause) in [
        ("- bash: ls\n  expcet: {decision: block}", 2, "unknown key `expcet`; did you mean `expect`?"),
        ("bash: ls\nexpect:\n  decison: block", 3, "did you mean `decision`?"),
        ("bash: ls\nexpect:\n  decision: deny", 3, "`deny` is not a decision; did you mean `block`?"),
        ("bash: ls\nexpect:\n  for_model: ''", 3, "not empty"),
        ("- bash: ls\n  expect: {ran: []}\n- bash: ls", 3, "the case expects nothing"),
        ("bash: ls\nexpect: {}", 2, "expects nothing"),
        ("bash: ls\nbash: pwd\nexpect: {ran: []}", 2, "duplicate"),
        ("bash: ls\nexpect: block", 2, "expected keys with values"),
        ("bash: git commit -m fix: it", 1, "quote the text"),
        ("bash: ls\n---\nbash: pwd", 3, "put the cases in one list"),
        ("bash: ls\n\texpect: {ran: []}", 1, "not with tabs"),
        ("steps:\n- {bash: ls, expect: {ran: []}}\n- bash: pwd\n  expect:", 4, "expect"),
        ("event: {tool_name: Bash, tool_inptu: {}}\nexpect: {ran: []}", 1, "did you mean `tool_input`?"),
        ("write: a\nevent: {tool_input: {contnet: b}}\nexpect: {ran: []}", 1, "did you mean `content`?"),
        ("expect: {decision: block}", 1, "there is no event"),
        ("event: Stpo\nexpect: {ran: []}", 1, "did you mean `Stop`?"),
        ("bash: ls\nread: a\nexpect: {ran: []}", 1, "only one of"),
        ("bash: ls\nhosts: [codx]\nexpect: {ran: []}", 2, "did you mean `codex`?"),
        ("steps:\n- prompt: hi\n- result: x\n  expect: {ran: []}", 3, "is about a tool call"),
        ("- bash: ls\n  expect: {decision: block]\n", 2, ""),
    ] {
        let done = test(stage.write(CASES, text), &[]);
        assert_eq!(done.code, 1, "{text}");
        assert_holds(&done.stderr, &[&format!("{CASES}:{place}: "), cause]);
    }
}

#[test]
fn finding_nothing_to_judge_is_an_error() {
    let stage = guarded(CLAUDE, command(START));
    let errors = [
        (test(&Stage::new(), &[]), "there is no case"),
        (test(&stage, &["nothing like it"]), "no case matches"),
        (test(stage.write(CASES, format!("{PUSH}hosts: [codex]")), &[]), "no case applies"),
        (test(stage.write(CASES, "# only a comment\n"), &[]), "there is no case"),
    ];
    for (done, cause) in errors {
        assert_eq!(done.code, 1);
        assert_holds(&done.stderr, &[cause]);
    }
}

#[test]
fn files_load_as_people_save_them() {
    let stage = guarded(CLAUDE, command(START));
    stage.write(".tenterhook/tests/more/windows.YML", format!("\u{feff}---\n{PUSH}").replace('\n', "\r\n"));
    stage.write(".tenterhook/tests/._junk.yaml", "\0\u{5}").write(".tenterhook/tests/README.md", "Notes.");
    stage.write(".tenterhook/tests/words.yaml", "bash: true\nexpect: {decision: proceed}");
    assert_holds(&test(&stage, &[]).stdout, &["3 cases under 1 agent: 3 passed."]);
}

/// Every key of the stored format. A later release must open this text unchanged.
const FIRST_FORMAT: &str = r#"
- name: short
  bash: git push --force
  expect: {decision: [ask, block], for_model: not by force, ran: guard.sh, not_run: [other.sh], updated_input: null}
- read: a.txt
  hosts: [codex, openhands]
  expect: {decision: proceed, for_model: []}
- write: a.txt
  event: {cwd: sub, tool_input: {content: use --force}}
  expect: {decision: block}
- prompt: hello
  expect: {ran: []}
- event: {hook_event_name: PreToolUse, tool_name: mcp__git__push, tool_input: {flags: --force}}
  expect: {decision: block}
- event: {event_type: PreToolUse, tool_name: terminal, tool_input: {command: git push --force}}
  expect: {decision: block, under: {gemini: {for_model: force}}}
- steps:
    - {bash: make, expect: {decision: proceed}}
    - result: done
    - bash: make check
    - error: "Exit code 2\nbroken"
    - {event: Stop, expect: {decision: proceed}}
"#;

#[test]
fn the_first_format_opens() {
    let stage = guarded(OWN, command(START));
    stage.write("sub/file", "").write(CASES, FIRST_FORMAT);
    assert_holds(&test(&stage, &[]).stdout, &["7 cases under 5 agents: 7 passed."]);
}

#[test]
fn each_expectation_can_fail() {
    let stage = guarded(CLAUDE, command(START));
    for (expect, difference) in [
        ("decision: proceed", "expected proceed, but the decision is block"),
        ("for_model: [force, sorry]", "expected the model to be told `sorry`"),
        ("for_model: []", "expected no text for the model"),
        ("updated_input: {command: ls}", "expected the input to become"),
        ("ran: other.sh", "expected `other.sh` to run"),
        ("ran: []", "expected no hook to run"),
        ("not_run: guard.sh", "expected `guard.sh` not to run"),
        ("decision: block, under: {claude-code: {decision: ask}}", "expected ask"),
    ] {
        let done = test(stage.write(CASES, format!("bash: git push --force\nexpect: {{{expect}}}")), &[]);
        assert_eq!(done.code, 1);
        assert_holds(&done.stdout, &[difference]);
    }
}
