//! Faults in the config itself.

use super::*;

fn with(event: &str, matcher: &str, key: &str, value: Value) -> Files {
    let mut handler = handler(GUARD);
    handler[key] = value;
    vec![(SETTINGS, config(event, matcher, handler)), ("guard", SOUND_GUARD.into())]
}

fn matching(event: &str, matcher: &str) -> Files {
    with(event, matcher, "timeout", json!(5))
}

#[test]
fn an_unquoted_folder() {
    let mend = ("$CLAUDE_PROJECT_DIR", r#"\"$CLAUDE_PROJECT_DIR\""#);
    twins("unquoted-path", "$CLAUDE_PROJECT_DIR", inline("$CLAUDE_PROJECT_DIR/guard"), mend);
    twins("unquoted-path", "$CLAUDE_PROJECT_DIR", inline("cd $CLAUDE_PROJECT_DIR && sh ./guard"), mend);
    assert_sound(inline(r#"ROOT=$CLAUDE_PROJECT_DIR; "$ROOT/guard""#));
    let exec_form = json!({"type": "command", "command": "${CLAUDE_PROJECT_DIR}/guard", "args": []});
    let files = vec![(SETTINGS, config("PreToolUse", "", exec_form)), ("guard", SOUND_GUARD.into())];
    if cfg!(windows) {
        assert_fault(&stage(&files), "cannot-start", "\"");
    } else {
        assert_sound(files);
    }
}

#[test]
#[cfg_attr(windows, ignore = "Git Bash does not have these faults of /bin/sh")]
fn bash_syntax_in_a_command() {
    twins("bashism", "[[", inline("if [[ a == a ]]; then exit 2; fi"), ("[[ a == a ]]", "[ a = a ]"));
    twins("bashism", "<<<", inline("e=$(cat); jq . <<< $e"), ("jq . <<< $e", "printf %s $e | jq ."));
    twins("bashism", "&>", inline("grep -q x &>/dev/null"), ("&>", "2>"));
    assert_sound(inline("bash -c '[[ a == a ]]'"));
    assert_sound(inline("grep -q '[[:space:]]<<<'"));
}

#[test]
fn a_variable_that_no_agent_sets() {
    for name in ["CLAUDE_TOOL_INPUT", "TOOL_INPUT", "CLAUDE_FILE_PATHS"] {
        let (faulty, files) = (format!("echo ${name} | "), inline(&format!("echo ${name} | grep -q rm && exit 2")));
        twins("unset-variable", name, files, (&faulty, ""));
    }
    assert_sound(inline(r#"TOOL_INPUT=$(jq .tool_input); printf %s "$TOOL_INPUT" | grep -q rm && exit 2"#));
    twins(
        "unset-variable",
        "${CLAUDE_PLUGIN",
        inline(r#""${CLAUDE_PLUGIN_ROOT}/guard""#),
        ("PLUGIN_ROOT", "PROJECT_DIR"),
    );
}

#[test]
fn a_relative_script() {
    let files = vec![
        (SETTINGS, config("PreToolUse", "", handler("python3 hooks/guard.py"))),
        ("hooks/guard.py", "pass".into()),
    ];
    let finding = assert_fault(&stage(&files), "relative-path", "hooks/guard.py");
    assert!(finding["message"].as_str().unwrap().contains("every call is blocked"));
    twins("relative-path", "hooks/", files, ("hooks/guard.py", r#"\"${CLAUDE_PROJECT_DIR}/hooks/guard.py\""#));
    twins("relative-path", "./guard", inline("./guard"), ("./guard", r#"cd \"$CLAUDE_PROJECT_DIR\" && ./guard"#));
}

#[test]
fn a_timeout_in_milliseconds() {
    let help = twins("timeout-unit", "5000", with("PreToolUse", "", "timeout", json!(5000)), ("5000", "1800"));
    assert_eq!(help, "for 5 seconds, write 5");
}

#[test]
fn a_guard_in_the_background() {
    twins("async-guard", "true", with("PreToolUse", "", "async", json!(true)), ("true", "false"));
    let logger = json!({"type": "command", "command": "cat >> ~/calls", "async": true});
    assert_sound(vec![(SETTINGS, config("PreToolUse", "", logger))]);
}

#[test]
fn a_matcher_that_never_fires() {
    for (faulty, mended, help) in [
        ("Bash(git commit*)", "Bash", r#""if": "Bash(git commit*)""#),
        ("bash", "Bash", "did you mean `Bash`?"),
        ("^bash$", "^Bash$", "did you mean `Bash`?"),
        ("Edit|Wirte", "Edit|Write", "did you mean `Write`?"),
        ("mcp__db", "mcp__db__.*", "`mcp__db__.*`"),
        ("tool == 'Bash'", "Bash", "name tools"),
    ] {
        let given = twins("dead-matcher", &format!("\"{faulty}"), matching("PreToolUse", faulty), (faulty, mended));
        assert!(given.contains(help), "{given}");
    }
    twins("invalid-matcher", "\"*.py", matching("PreToolUse", "*.py"), ("*.py", "Edit"));
    twins("dead-matcher", "\"Startup", matching("SessionStart", "Startup"), ("Startup", "startup"));
    for sound in ["Bash|bash", "Edit, Write", "mcp__db__query", "^mcp__db", "Notebook.*", "^(Edit|Write)$", "NewTool"] {
        assert_sound(matching("PreToolUse", sound));
    }
}

#[test]
fn an_if_that_never_holds() {
    twins("invalid-if", "\"bash", with("PreToolUse", "", "if", json!("bash(git *)")), ("bash(", "Bash("));
    twins("invalid-if", "\"Edit", with("PreToolUse", "Bash", "if", json!("Edit(*.ts)")), ("\"Bash", "\"Edit"));
}

#[test]
fn a_script_that_cannot_start() {
    let help = twins("missing-script", "gaurd", inline(r#""$CLAUDE_PROJECT_DIR"/gaurd"#), ("gaurd", "guard"));
    assert_eq!(help, "did you mean `guard`?");
    twins("missing-script", "$CLAUDE", inline("'$CLAUDE_PROJECT_DIR/guard'"), ("'", "\\\""));
    assert_sound(inline(r#"[ ! -f "$HOME/local.sh" ] || sh "$HOME/local.sh""#));
    assert_sound(inline(r#"sh ./guard || sh "$HOME/guard""#));
}

#[test]
#[cfg_attr(windows, ignore = "it is about file modes, and about how Unix reads `#!`")]
fn a_script_that_unix_cannot_start() {
    twins("crlf-script", "#!", script("PreToolUse", &SOUND_GUARD.replace('\n', "\r\n")), ("\r", ""));

    let stage = stage(&inline(GUARD));
    let set_mode = |mode| crate::support::system::set_mode(&stage.path("guard"), mode);
    set_mode(0o644);
    assert_fault(&stage, "not-executable", "guard");
    set_mode(0o755);
    assert!(faults(&stage).is_empty());
    stage.write("guard", format!("\u{feff}{SOUND_GUARD}"));
    assert_fault(&stage, "bad-shebang", "\u{feff}#!");
}

#[test]
fn a_program_that_is_not_on_the_path() {
    let stage = stage(&script("PreToolUse", "#!/bin/sh\ncommand=$(jq -r .tool_input.command)\n"));
    assert!(faults(&stage).is_empty());
    std::fs::remove_file(stage.path(if cfg!(windows) { "~/bin/jq.cmd" } else { "~/bin/jq" })).unwrap();
    assert_fault(&stage, "missing-program", "jq -r");
    // On Windows, `check` leaves it to Git Bash to bring such programs.
    #[cfg(unix)]
    twins("missing-program", "gerp", inline("gerp -q x"), ("gerp", "grep"));
    assert_sound(inline("command -v ruff && ruff check"));
}

#[test]
fn keys_in_the_wrong_place_or_misspelt() {
    let file = |text: &str| vec![(SETTINGS, text.replace("HANDLER", r#""type": "command", "command": "cat""#))];
    for key in [r#""if": "Bash(git *)""#, r#""onFailure": "block""#] {
        let files = file(&format!(r#"{{"hooks": {{"PreToolUse": [{{{key}, "hooks": [{{HANDLER}}]}}]}}}}"#));
        twins("misplaced-key", key, files, (&format!(r#"{key}, "hooks": [{{"#), &format!(r#""hooks": [{{{key}, "#)));
    }
    let (bare, grouped) =
        (r#"{"type": "command", "command": "cat"}"#, r#"{"hooks": [{"type": "command", "command": "cat"}]}"#);
    twins("malformed-entry", bare, file(r#"{"hooks": {"PreToolUse": [{HANDLER}]}}"#), (bare, grouped));
    let help = twins("unknown-event", "\"PreTooluse", matching("PreTooluse", ""), ("Tooluse", "ToolUse"));
    assert_eq!(help, "did you mean `PreToolUse`?");
    let help = twins("unknown-key", "\"timout", with("PreToolUse", "", "timout", json!(5)), ("timout", "timeout"));
    assert_eq!(help, "did you mean `timeout`?");
    twins("invalid-syntax", "}", file(r#"{"hooks": {},}"#), (",", ""));
    assert_sound(with("PreToolUse", "", "description", json!("A note.")));
}

#[test]
fn a_later_copy_without_on_failure() {
    let mut files = with("PreToolUse", "Bash", "onFailure", json!("block"));
    files.push((".claude/settings.local.json", config("PreToolUse", "Bash|Edit", handler(GUARD))));
    twins("disarmed-duplicate", r#""\"$CLAUDE"#, files.clone(), ("guard\"\n", "guard\", \"onFailure\": \"block\"\n"));
    files[2].1 = files[2].1.replace("Bash|", "");
    assert_sound(files);
}

#[test]
fn a_rule_written_as_a_cluster() {
    let rule = json!({"type": "rule", "commands": ["find -delete", "rm -rf"], "decision": "deny"});
    let files = vec![(".tenterhook/hooks.json", config("PreToolUse", "", rule))];
    let help = twins("narrow-rule", "\"rm -rf", files, ("-rf", "-r|-R|--recursive -f|--force"));
    assert_eq!(help, "write `rm -r|-R|--recursive -f|--force`");
}

#[test]
fn a_path_that_was_meant_to_start_at_the_root() {
    let rule = json!({"type": "rule", "paths": ["/build", "/etc/**"], "decision": "deny"});
    twins("narrow-rule", "\"/etc", vec![(".tenterhook/hooks.json", config("PreToolUse", "", rule))], ("/etc", "//etc"));
}

#[test]
fn an_event_that_is_there_twice() {
    let text =
        config("PreToolUse", "", handler("cat")).replacen("\"PreToolUse\"", "\"PreToolUse\": [], \"PreToolUse\"", 1);
    twins("repeated-key", "\"PreToolUse\": []", vec![(SETTINGS, text)], ("\"PreToolUse\": [],", ""));
}

#[test]
fn skills_subagents_and_a_plugin_at_the_root_are_checked() {
    let text = "---\nhooks:\n  PreToolUse:\n    - matcher: bash\n      hooks: [{type: command, command: cat}]\n---\n";
    for name in [".claude/skills/deploy/SKILL.md", ".claude/agents/reviewer.md"] {
        twins("dead-matcher", "bash", vec![(name, text.into())], ("bash", "Bash"));
    }
    assert_sound(vec![(".claude/agents/loose.md", "---\ndescription: a: b: c\n---\n".into())]);
    assert_sound(vec![(".claude-plugin/marketplace.json", r#"{"name": "m", "plugins": []}"#.into())]);
    let plugin = vec![
        (".claude-plugin/plugin.json", r#"{"name": "guards"}"#.into()),
        ("hooks/hooks.json", config("PreToolUse", "", handler("./guard"))),
        ("guard", SOUND_GUARD.into()),
    ];
    twins("relative-path", "./guard", plugin, ("./guard", r#"\"${CLAUDE_PLUGIN_ROOT}/guard\""#));
}
