//! Cline's entry on a Windows without `sh`.

#![cfg(windows)]

use std::path::Path;

use serde_json::json;

use crate::entry_shells::WORDS;
use crate::support::agent::recorded;
use crate::support::{Done, Stage, feed};

/// Starts Cline's PowerShell script as its first line asks, with only these directories on the `PATH`.
fn through_the_relay(stage: &Stage, file: &str, path: &[&Path], line: &str) -> Done {
    let text = stage.read(file);
    let flags = text.lines().next().unwrap().strip_prefix("#!powershell ").unwrap().split(' ');
    let mut payload = recorded(stage, "cline", "PreToolUse-run_commands");
    payload["tool_call"]["input"] = json!({"commands": [line]});
    let mut pwsh = stage.program(which::which("pwsh").unwrap().to_str().unwrap());
    pwsh.args(flags).arg(stage.path(file)).env("PATH", std::env::join_paths(path).unwrap());
    feed(&mut pwsh, payload.to_string())
}

#[test]
fn clines_entry_holds_without_sh_and_runs_once_with_it() {
    for (file, flags) in [(".cline/hooks/PreToolUse.ps1", &[][..]), ("~/.cline/hooks/PreToolUse.ps1", &["--user"])] {
        let stage = Stage::new();
        let program = stage.path("~/José O’Brien & Co/tenterhook.exe");
        let programs = program.parent().unwrap();
        std::fs::create_dir(programs).unwrap();
        std::fs::copy(crate::support::BINARY, &program).unwrap();
        let rule = json!({"type": "rule", "commands": ["sudo *"], "decision": "deny", "reason": "Not as root: é 🪝"});
        stage.hook_file("PreToolUse", json!([rule]));
        let mut install = stage.program(program.to_str().unwrap());
        assert_eq!(feed(install.args(["install", "--host", "cline", "--how-to-get", WORDS]).args(flags), "").code, 0);

        let path: &[&Path] = if flags.is_empty() { &[programs] } else { &[] };
        assert_eq!(through_the_relay(&stage, file, path, "ls").reply(), json!({}));
        let refusal = through_the_relay(&stage, file, path, "sudo ls").reply();
        assert!(refusal["overrideInput"] == false && refusal.to_string().contains("Not as root: é 🪝"), "{refusal}");

        stage.write("with-sh/sh.exe", "");
        let done = through_the_relay(&stage, file, &[programs, &stage.path("with-sh")], "sudo ls");
        assert_eq!((done.code, done.stdout.as_str()), (0, ""));

        std::fs::remove_file(&program).unwrap();
        let refusal = through_the_relay(&stage, file, path, "ls").reply();
        assert!(refusal["cancel"] == true && refusal["errorMessage"].as_str().unwrap().contains(WORDS), "{refusal}");
    }
}
