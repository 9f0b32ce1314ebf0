//! Each agent's entry in each shell that may get it: it starts tenterhook, and refuses the call if that fails.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tenterhook_core::handler::shell::Interpreter;

use crate::support::agent::shell_call;
use crate::support::{Done, Stage, feed};

/// An agent, its entry's files in the project and in the home, the key that Windows reads, and the shell there.
const ENTRIES: [(&str, &str, &str, &str, Interpreter); 9] = [
    ("claude-code", ".claude/settings.json", "~/.claude/settings.json", "command", Interpreter::PowerShell),
    ("codex", ".codex/hooks.json", "~/.codex/hooks.json", "commandWindows", Interpreter::PowerShell),
    ("gemini", ".gemini/settings.json", "~/.gemini/settings.json", "command", Interpreter::PowerShell),
    (
        "copilot",
        ".github/hooks/tenterhook.json",
        "~/.copilot/hooks/tenterhook.json",
        "powershell",
        Interpreter::PowerShell,
    ),
    (
        "vscode",
        ".github/hooks/tenterhook-vscode.json",
        "~/.copilot/hooks/tenterhook-vscode.json",
        "command",
        Interpreter::PowerShell,
    ),
    ("grok", ".grok/hooks/tenterhook.json", "~/.grok/hooks/tenterhook.json", "command", Interpreter::PowerShell),
    ("openhands", ".openhands/hooks.json", "~/.openhands/hooks.json", "command", Interpreter::Cmd),
    ("droid", ".factory/hooks.json", "~/.factory/hooks.json", "command", Interpreter::Cmd),
    ("qwen", ".qwen/settings.json", "~/.qwen/settings.json", "command", Interpreter::Cmd),
];

pub const WORDS: &str =
    "It's \"here\" & mkdir ran & $(mkdir ran) `mkdir ran` %PATH% #> ’ é \\ | <# https://a.example/*";

fn gate(stage: &Stage, file: &str) -> Value {
    let root: Value = serde_json::from_str(&stage.read(file)).unwrap();
    let events = root.get("hooks").unwrap_or(&root);
    let group = &events.get("PreToolUse").or(events.get("BeforeTool")).unwrap()[0];
    group["hooks"][0].clone()
}

/// One shell program of this machine.
struct Shell(Interpreter, PathBuf);

impl Shell {
    fn command(&self, stage: &Stage, line: &str) -> Command {
        stage.shell_at(self.1.clone(), self.0, line)
    }

    /// Those of this kind that are installed. Wine's `powershell` is a stub, and `echo` tells it apart.
    fn all(kind: Interpreter, stage: &Stage) -> Vec<Self> {
        let names: &[&str] = if kind == Interpreter::Cmd { &["cmd"] } else { &["pwsh", "powershell"] };
        let found = names.iter().filter_map(|name| Some(Self(kind, which::which(name).ok()?)));
        let real: Vec<Self> =
            found.filter(|it| feed(&mut it.command(stage, "echo real"), "").stdout.contains("real")).collect();
        assert!(!real.is_empty(), "none of {names:?} runs");
        real
    }
}

#[track_caller]
fn assert_refuses_for_want_of_the_program(done: &Done, shell: &Shell, words: &str, host: &str) {
    if shell.0 == Interpreter::Cmd {
        assert!(done.code == 2 && done.stderr.contains("tenterhook is missing"), "{host}: {}", done.stderr);
        return;
    }
    let (reply, words) = (done.reply().to_string(), json!(words).to_string());
    assert!(reply.contains(r#""deny""#) && reply.contains(words.trim_matches('"')), "{host}: {reply}");
}

fn a_projects_entry_holds_in(kind: Interpreter) {
    for words in ["Ask in #tools.", WORDS] {
        let stage = Stage::new();
        stage.succeeds(&["init"]);
        stage.write("crashing/tenterhook", "#!/bin/sh\nexit 3\n").write("crashing/tenterhook.cmd", "@exit /b 3\r\n");
        let shells = Shell::all(kind, &stage);
        for (host, file, _, key, _) in ENTRIES.into_iter().filter(|row| row.4 == kind) {
            stage.succeeds(&["install", "--host", host, "--how-to-get", words]);
            let handler = gate(&stage, file);
            let line = handler[key].as_str().unwrap();
            for shell in &shells {
                let programs = stage.path(if words == WORDS { "nowhere" } else { "crashing" });
                // On Linux, `pwsh` may be a script that needs the usual programs.
                let path = std::env::join_paths([programs, "/usr/bin".into()]).unwrap();
                let done = feed(shell.command(&stage, line).env("PATH", path), "{}");
                assert_refuses_for_want_of_the_program(&done, shell, words, host);
                if words == WORDS {
                    assert_starts(&stage, shell, line, host);
                }
            }
        }
        assert!(!stage.path("ran").exists());
    }
}

/// The program gets the payload, and its reply is all that is printed.
#[track_caller]
fn assert_starts(stage: &Stage, shell: &Shell, line: &str, host: &str) {
    let mut payload = shell_call(stage, "claude-code", "git push --force");
    payload["hook_event_name"] = if host == "gemini" { "BeforeTool" } else { "PreToolUse" }.into();
    payload["tool_use_id"] = fastrand::u64(..).to_string().into();
    let payload = if host == "openhands" { shell_call(stage, host, "git push --force") } else { payload };
    let reply = feed(&mut shell.command(stage, line), payload.to_string()).reply().to_string();
    assert!(reply.contains("Force pushes rewrite"), "{host}: {reply}");
}

#[test]
#[cfg_attr(not(windows), ignore = "needs pwsh")]
fn a_projects_entry_holds_in_powershell() {
    a_projects_entry_holds_in(Interpreter::PowerShell);
}

#[test]
#[cfg_attr(not(windows), ignore = "needs pwsh")]
fn an_entry_refuses_behind_npms_script_when_the_program_is_gone() {
    let stage = Stage::new();
    stage.write("npm/tenterhook.ps1", "& \"$PSScriptRoot/gone.exe\" $args\nexit $LASTEXITCODE\n");
    let path = std::env::join_paths([stage.path("npm"), "/usr/bin".into()]).unwrap();
    for (host, file, _, key, kind) in &ENTRIES[..2] {
        stage.succeeds(&["install", "--host", host]);
        for shell in Shell::all(*kind, &stage) {
            let line = gate(&stage, file)[key].as_str().unwrap().to_owned();
            let done = feed(shell.command(&stage, &line).env("PATH", &path), "{}");
            assert!(done.stderr.contains("gone.exe"), "{}", done.stderr);
            assert_refuses_for_want_of_the_program(&done, &shell, "is missing", host);
        }
    }
}

#[test]
#[cfg(windows)]
fn a_projects_entry_holds_in_cmd() {
    a_projects_entry_holds_in(Interpreter::Cmd);
}

#[test]
#[cfg(windows)]
fn the_users_entry_starts_a_program_with_an_awkward_path() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    let program = stage.path("~/O'Brien & Co (x86)/tenterhook.exe");
    std::fs::create_dir(program.parent().unwrap()).unwrap();
    std::fs::copy(crate::support::BINARY, &program).unwrap();
    let mut lines = Vec::new();
    for (host, _, file, key, kind) in ENTRIES {
        let done = feed(stage.program(program.to_str().unwrap()).args(["install", "--user", "--host", host]), "");
        assert_eq!(done.code, 0, "{}", done.stderr);
        let handler = gate(&stage, file);
        let kind = if handler["shell"] == "powershell" { Interpreter::PowerShell } else { kind };
        for shell in Shell::all(kind, &stage) {
            let line = handler[key].as_str().unwrap().to_owned();
            assert_starts(&stage, &shell, &line, host);
            lines.push((host, shell, line));
        }
    }
    std::fs::remove_file(program).unwrap();
    for (host, shell, line) in lines {
        assert_refuses_for_want_of_the_program(&feed(&mut shell.command(&stage, &line), "{}"), &shell, "missing", host);
    }
}

/// 5.1 cannot be run under Wine or on Linux, so PowerShell 7's parser says whether a line uses what 5.1 lacks.
#[test]
#[cfg_attr(not(windows), ignore = "needs pwsh")]
fn no_line_has_syntax_that_windows_powershell_lacks() {
    const NEWER_SYNTAX: &str = "foreach ($line in Get-Content lines.json -Raw | ConvertFrom-Json) {
        $errors = $null; $tokens = $null
        $null = [System.Management.Automation.Language.Parser]::ParseInput($line, [ref]$tokens, [ref]$errors)
        $newer = 'AndAnd', 'OrOr', 'QuestionMark', 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot'
        $errors.Count + @($tokens | Where-Object { $newer -contains $_.Kind }).Count
    }";
    let stage = Stage::new();
    let mut lines = vec!["tenterhook hook || echo 1".to_owned()];
    let cursor = ("cursor", ".cursor/hooks.json", "", "command", Interpreter::PowerShell);
    for (host, file, _, key, _) in ENTRIES.into_iter().chain([cursor]).filter(|row| row.4 == Interpreter::PowerShell) {
        stage.succeeds(&["install", "--host", host, "--how-to-get", WORDS]);
        let root: Value = serde_json::from_str(&stage.read(file)).unwrap();
        for groups in root["hooks"].as_object().unwrap().values() {
            let handler = groups[0].pointer("/hooks/0").unwrap_or(&groups[0]);
            let line = handler.get(key).unwrap_or(&handler["command"]).as_str().unwrap();
            // As Gemini and Cursor add to a line.
            lines.push(format!("{line}; if ($LASTEXITCODE -ne 0) {{ exit $LASTEXITCODE }}"));
            lines.push(format!("'payload' | & {{ $input | {line} }}"));
        }
    }
    stage.succeeds(&["install", "--host", "cline"]);
    lines.extend([".cline/hooks/PreToolUse.zsh", ".cline/hooks/PreToolUse.ps1"].map(|file| stage.read(file)));
    stage.write("lines.json", json!(lines));
    let printed = feed(&mut Shell::all(Interpreter::PowerShell, &stage)[0].command(&stage, NEWER_SYNTAX), "").stdout;
    let counts: Vec<&str> = printed.lines().collect();
    assert_eq!((counts.len(), counts[0]), (lines.len(), "1"), "{printed}");
    let faulty: Vec<_> = lines.iter().zip(counts).skip(1).filter(|(_, count)| *count != "0").collect();
    assert!(faulty.is_empty(), "{faulty:?}");
}

#[test]
fn a_line_for_windows_that_is_weakened_fails_on_every_system() {
    let stage = Stage::new();
    stage.succeeds(&["install", "--host", "codex"]);
    stage.succeeds(&["check"]);
    let whole = stage.read(".codex/hooks.json");
    for (sound, weak) in
        [("if ($?) { exit }; trap {}; echo", "exit; echo"), ("Windows\": \"tenterhook", "Windows\": \"echo")]
    {
        assert!(whole.contains(sound));
        let done = stage.write(".codex/hooks.json", whole.replace(sound, weak)).run(&["check"]);
        assert!(done.code == 1 && (done.stdout + &done.stderr).contains("PreToolUse"), "{weak}");
    }
}

#[test]
#[cfg(windows)]
fn doctor_tries_the_entry_in_the_agents_shell() {
    let stage = Stage::new();
    stage.succeeds(&["install", "--user", "--host", "gemini"]);
    let problems = || stage.run(&["doctor", "--host", "gemini", "--json"]).json()["agents"][0]["problems"].to_string();
    assert_eq!(problems(), "[]");
    // As an earlier release quoted it, which to PowerShell is a string and no command.
    let text = stage.read("~/.gemini/settings.json");
    let drive = gate(&stage, "~/.gemini/settings.json")["command"].as_str().unwrap()[..2].to_owned();
    stage.write("~/.gemini/settings.json", text.replace(&format!("{drive}'"), &format!("'{drive}")));
    assert!(problems().contains("cannot start the entry"), "{}", problems());
}
