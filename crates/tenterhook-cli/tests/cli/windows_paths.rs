//! On Windows: one approval for every spelling of a directory, path rules, and the shell that each agent uses.

use std::os::windows::process::CommandExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::agent::{payload, shell_call};
use crate::support::{Stage, feed};

fn deny(paths: &[&str]) -> Value {
    json!({"type": "rule", "name": "guarded", "paths": paths, "decision": "deny", "reason": "That is guarded."})
}

/// A project whose approved hook blocks every call, and says so.
fn approved() -> Stage {
    let stage = Stage::in_folder("Some Project");
    let hook = json!({"type": "command", "command": "cmd", "args": ["/c", "echo the hook ran 1>&2 & exit 2"]});
    stage.hook_file("PreToolUse", json!([hook, deny(&[".env"])])).succeeds(&["trust", "--yes"]);
    stage
}

/// The reason for the denial of `cat .env`, in a process that starts in `directory` and is told of the project `named`.
fn denial_in(stage: &Stage, directory: &str, named: &str) -> String {
    let mut call = shell_call(stage, "claude-code", "cat .env");
    call["tool_use_id"] = format!("{directory} {named}").into();
    let mut hook = stage.command(&["hook", "--host", "claude-code"]);
    hook.current_dir(directory).env("CLAUDE_PROJECT_DIR", named);
    feed(&mut hook, call.to_string()).denial("claude-code").unwrap_or_default()
}

/// The path with its 8.3 names, on a volume that has them.
fn short(stage: &Stage, path: &Path) -> String {
    let line = format!(r#"/c for %A in ("{}") do @echo %~sA"#, path.display());
    feed(stage.program("cmd").raw_arg(line), "").stdout.trim().to_owned()
}

fn in_git_bash(path: &str) -> String {
    format!("/{}{}", path[..1].to_lowercase(), path[2..].replace('\\', "/"))
}

#[test]
fn an_approval_holds_for_every_spelling_of_the_project() {
    let stage = approved();
    let project = stage.project.to_str().unwrap();
    let directories =
        [project.to_owned(), project.to_lowercase(), project.to_uppercase(), short(&stage, &stage.project)];
    let names = [project.to_owned(), project.replace('\\', "/"), format!(r"\\?\{project}"), in_git_bash(project)];
    for (directory, named) in directories.iter().zip(&names) {
        let reason = denial_in(&stage, directory, named);
        assert!(!reason.contains("not approved"), "{directory} {named}: {reason}");
        let counts = ["the hook ran", "That is guarded"].map(|text| reason.matches(text).count());
        assert_eq!(counts, [1, 1], "{directory} {named}: {reason}");
    }
    std::fs::remove_file(stage.path(".tenterhook/hooks.json")).unwrap();
    assert!(denial_in(&stage, &project.to_lowercase(), "").contains("That is guarded"));
}

#[test]
fn an_approval_holds_in_a_linked_worktree_and_not_in_a_copy() {
    let stage = approved();
    let (hooks, as_git_writes) =
        (stage.read(".tenterhook/hooks.json"), |name| stage.path(name).to_str().unwrap().replace('\\', "/"));
    stage.write("~/linked/.tenterhook/hooks.json", &hooks).write("~/copy/.tenterhook/hooks.json", &hooks);
    stage.write("~/linked/.git", format!("gitdir: {}", as_git_writes(".git/worktrees/linked")));
    stage.write(".git/worktrees/linked/gitdir", as_git_writes("~/linked/.git"));
    let denial = |name| denial_in(&stage, &as_git_writes(name).to_lowercase(), &as_git_writes(name));
    assert!(denial("~/linked").contains("the hook ran"), "{}", denial("~/linked"));
    assert!(denial("~/copy").contains("is not approved"));
}

#[test]
fn a_path_rule_holds_for_every_spelling_of_a_file() {
    let stage = Stage::new();
    let data = stage.home.with_file_name("data");
    let patterns = [".env", r"config\prod.yml", r"%USERPROFILE%\.ssh\**", &format!(r"{}\**", data.display())];
    stage.hook_file("PreToolUse", json!([deny(&patterns)])).write(".env", "").write("config/prod.yml", "");
    let key = stage.home.join(r".ssh\id_rsa").display().to_string();
    let is_denied = |path: &str| stage.run(&["run", "--read", path]).code == 2;
    for path in [r"~\.ssh\id_rsa", &key[2..], &in_git_bash(&key), r"config\prod.yml.", ".env::$DATA", r"..\data\a"] {
        assert!(is_denied(path), "{path}");
    }
    assert!(is_denied(&short(&stage, &stage.path(".env"))));
    assert!(!is_denied(r"app\config\prod.yml"));
}

#[test]
fn a_line_is_read_as_powershell_under_the_agents_that_run_it_there() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    stage.write(".tenterhook/tests/starter.yaml", "- bash: Get-Content app\\.env\n  expect: {decision: block}");
    for host in ["codex", "gemini", "copilot", "openhands"] {
        for (line, is_denied) in [
            (r"Get-Content .\.env", true),
            (r"Get-Content app\.env", true),
            (r"Remove-Item .tenterhook\hooks.json", true),
            (r"if (-not (Test-Path .env)) { Add-Content .gitignore '.env' }", false),
        ] {
            let call = shell_call(&stage, host, line);
            assert_eq!(stage.hook(host, &call).denial(host).is_some(), is_denied, "{host}: {line}");
            let dry_run = feed(&mut stage.command(&["run", "--host", host]), call.to_string());
            assert_eq!(dry_run.code == 2, is_denied, "{host}: {line}");
        }
        stage.succeeds(&["test", "--host", host]);
    }
    // To Git Bash, that is the file `app.env`.
    assert_eq!(
        stage.hook("claude-code", &shell_call(&stage, "claude-code", r"cat app\.env")).denial("claude-code"),
        None
    );
}

#[test]
fn the_starter_guards_the_directories_that_tenterhook_uses() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    for (path, is_denied) in [
        (r"~/AppData\Local\tenterhook\trust\a.json", true),
        (r"~/AppData\Roaming\tenterhook\hooks.json", true),
        (r"C:\ProgramData\OpenAI\Codex\requirements.toml", true),
        (r".env\Scripts\activate", false),
    ] {
        let mut call = payload(&stage, "claude-code", "PreToolUse");
        (call["tool_name"], call["tool_input"]) =
            ("Write".into(), json!({"file_path": stage.path(path), "content": ""}));
        assert_eq!(stage.hook("claude-code", &call).denial("claude-code").is_some(), is_denied, "{path}");
    }
}

#[test]
fn doctor_finds_the_directory_that_codex_has_trusted_in_lower_case() {
    let stage = Stage::in_folder("Some Project");
    stage.succeeds(&["init"]);
    stage.succeeds(&["install", "--host", "codex"]);
    let complains = || stage.run(&["doctor", "--host", "codex"]).stdout.contains("only in a trusted");
    assert!(complains());
    let key = stage.project.to_str().unwrap().to_lowercase();
    stage.write("~/.codex/config.toml", format!("[projects.'{key}']\ntrust_level = 'trusted'\n"));
    assert!(!complains());
}
