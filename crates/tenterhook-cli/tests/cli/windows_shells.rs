//! What reaches a hook through each of Windows' shells, and what comes back.

use serde_json::{Value, json};

use crate::support::system::path_with;
use crate::support::{Stage, feed, repository};

/// What `run` reports of the one hook.
fn outcome(stage: &Stage, mut handler: Value) -> Value {
    handler["type"] = "command".into();
    stage.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}));
    let mut run = stage.command(&["run", "--json", "--bash", "ls"]);
    feed(run.env("PATH", path_with(&["pwsh", "python"])), "").json()["hooks"][0].take()
}

#[test]
fn git_bash_starts_a_quoted_path_that_has_no_space_outside_its_variable() {
    let stage = Stage::in_folder("a project");
    stage.write("guard.sh", "#!/bin/sh\necho refused >&2\nexit 2\n");
    for command in [r#""$CLAUDE_PROJECT_DIR"/guard.sh"#, r#""${CLAUDE_PROJECT_DIR}/guard.sh""#] {
        assert_eq!(outcome(&stage, json!({"command": command}))["reason"], "refused", "{command}");
    }
}

#[test]
fn git_bash_gets_its_line_and_its_arguments_as_they_are_written() {
    let words =
        ["", "\"", r"a\\b\", r#"\""#, "*", "{a,b}", "~", "@guard.sh", "é日\n\t", r#"C:\a"b\\"#, r"\\server\share"];
    let expected: String = words.iter().map(|word| format!("[{word}]")).collect();
    let line = format!("printf [%s] '{}' >seen", words.join("' '"));
    let args = [&["-c", r#"printf [%s] "$@" >seen"#, "bash"], &words[..]].concat();
    for handler in [json!({"command": line}), json!({"command": "bash", "args": args})] {
        let stage = Stage::new();
        assert_eq!(outcome(stage.write("guard.sh", "text"), handler)["outcome"], "passed");
        assert_eq!(stage.read("seen"), expected);
    }
}

#[test]
fn a_line_that_git_bash_would_cut_short_fails_to_start() {
    let ending_at =
        |length: usize| json!({"command": format!(": {}; exit 2", "x".repeat(length - ": ; exit 2".len()))});
    assert_eq!(outcome(&Stage::new(), ending_at(8186))["exit_code"], 2);
    assert_eq!(outcome(&Stage::new(), ending_at(8187))["failure"], "not_started");
}

#[test]
fn only_git_bash_gets_the_project_with_forward_slashes() {
    let stage = Stage::new();
    let project = stage.project.to_str().unwrap();
    let python = "import os, sys; sys.stderr.write(os.environ['CLAUDE_PROJECT_DIR']); sys.exit(2)";
    let powershell = "[Console]::Error.Write($env:CLAUDE_PROJECT_DIR); exit 2";
    for (handler, expected) in [
        (json!({"command": r#"echo "$CLAUDE_PROJECT_DIR" >&2; exit 2"#}), project.replace('\\', "/")),
        (json!({"command": "python", "args": ["-c", python]}), project.to_owned()),
        (json!({"command": powershell, "shell": "powershell"}), project.to_owned()),
    ] {
        assert_eq!(outcome(&stage, handler)["reason"], expected);
    }
}

#[test]
fn powershell_keeps_the_exit_2_of_a_script_or_a_program_and_makes_no_other_code_a_block() {
    let stage = Stage::new();
    for (code, expected) in [(2, 2), (3, 1)] {
        stage.write("guard.ps1", format!("exit {code}")).write("guard.py", format!("raise SystemExit({code})"));
        for command in [r#"& "${CLAUDE_PROJECT_DIR}/guard.ps1""#, "python guard.py # a comment"] {
            let handler = json!({"command": command, "shell": "powershell"});
            assert_eq!(outcome(&stage, handler)["exit_code"], expected, "{command}");
        }
    }
}

#[test]
fn the_example_projects_openhands_hook_runs_in_cmd() {
    let (stage, example) = (Stage::new(), repository().join("examples/existing-hooks"));
    let hook = |line| {
        let verdict = feed(stage.command(&["run", "--json", "--bash", line]).current_dir(&example), "").json();
        verdict["hooks"].as_array().unwrap().iter().find(|hook| hook["name"] == "no sudo").unwrap().clone()
    };
    assert_eq!(hook("ls")["outcome"], "passed");
    assert_eq!((&hook("sudo ls")["exit_code"], &hook("sudo ls")["reason"]), (&json!(2), &json!("No sudo.")));
}
