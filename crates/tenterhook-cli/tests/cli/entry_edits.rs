//! Entries that somebody has edited, so that they look whole and fail in one of the shells that get them.

use serde_json::Value;

use crate::support::Stage;

const CODEX: &str = ".codex/hooks.json";
const GEMINI: &str = ".gemini/settings.json";
const OPENHANDS: &str = ".openhands/hooks.json";

/// The ways from the command to its denial.
const FOR_POWERSHELL: &str = "; if ($?) { exit }; trap {}; echo ";
const FOR_SH_AND_POWERSHELL: &str = " `#; if ($?) { exit }; trap {}; <#` || `#>` echo ";

/// A project with a sound entry, in whose gate one text is then replaced under `key`.
fn edited(host: &str, file: &str, key: &str, changes: &[(&str, &str)]) -> Stage {
    let stage = Stage::new();
    stage.succeeds(&["install", "--host", host]);
    stage.succeeds(&["check"]);
    let mut root: Value = serde_json::from_str(&stage.read(file)).unwrap();
    let event = if host == "gemini" { "BeforeTool" } else { "PreToolUse" };
    let line = &mut root["hooks"][event][0]["hooks"][0][key];
    for (old, new) in changes {
        assert!(line.as_str().unwrap().contains(old), "{line} lacks {old}");
        *line = line.as_str().unwrap().replace(old, new).into();
    }
    stage.write(file, format!("{root:#}"));
    stage
}

#[track_caller]
fn assert_is_damaged(stage: &Stage, host: &str, fault: &str) {
    for command in [&["check"][..], &["doctor", "--host", host]] {
        let done = stage.run(command);
        assert!(done.code == 1 && done.stdout.contains(fault), "{command:?}: {}", done.stdout);
    }
    stage.succeeds(&["install", "--host", host]);
    stage.succeeds(&["check"]);
}

#[test]
fn an_ending_for_the_wrong_shell_is_damage() {
    for (host, file, key, changes) in [
        // To sh this is a syntax error, so tenterhook never starts.
        ("gemini", GEMINI, "command", &[(FOR_SH_AND_POWERSHELL, FOR_POWERSHELL)][..]),
        ("codex", CODEX, "command", &[(" || echo ", FOR_POWERSHELL)]),
        // Windows PowerShell 5.1 has no `||`.
        ("codex", CODEX, "commandWindows", &[(FOR_POWERSHELL, " || echo ")]),
        ("openhands", OPENHANDS, "command", &[(" || echo ", FOR_SH_AND_POWERSHELL), (" #>&2 && exit 2", "")]),
    ] {
        assert_is_damaged(&edited(host, file, key, changes), host, "is written for another shell");
    }
}

#[test]
fn the_timeout_of_the_line_for_windows_counts_too() {
    let stage = edited("codex", CODEX, "commandWindows", &[("--timeout 610", "--timeout 900")]);
    assert_is_damaged(&stage, "codex", "has a timeout that ends before");
}

#[test]
fn a_reason_that_echo_would_garble_is_damage() {
    edited("codex", CODEX, "command", &[("checked. ", "checked. Ask us. ")]).succeeds(&["check"]);
    let stage = edited("codex", CODEX, "command", &[("checked. ", r"checked.\nAsk us. ")]);
    assert_is_damaged(&stage, "codex", "does not end as it must");
}

#[test]
fn a_command_that_was_added_to_the_line_for_windows_is_not_lost() {
    let stage = edited("codex", CODEX, "commandWindows", &[("tenterhook hook", "notify; tenterhook hook")]);
    let done = stage.run(&["install", "--host", "codex"]);
    assert!(done.code == 1 && done.stderr.contains("starts another command too"), "{}", done.stderr);
    assert!(stage.read(CODEX).contains("notify; "));
}
