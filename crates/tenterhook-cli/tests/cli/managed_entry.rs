//! `install --managed`, and `doctor` beside it. Each process gets a mount namespace in which the stage's `~/etc` is `/etc`.

#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::agent::{command, shell_call};
use crate::support::{BINARY, Done, Stage, feed, files_in};
use crate::trust::rule;

const ENTRIES: [(&str, &str); 10] = [
    ("claude-code", "claude-code/managed-settings.d/tenterhook.json"),
    ("codex", "codex/hooks.json"),
    ("gemini", "gemini-cli/settings.json"),
    ("copilot", "github-copilot/policy.d/tenterhook.json"),
    ("cursor", "cursor/hooks.json"),
    ("grok", "grok/requirements.toml"),
    ("qwen", "qwen-code/settings.json"),
    ("droid", "factory/settings.json"),
    ("opencode", "opencode/tenterhook.js"),
    ("kilo", "kilo/tenterhook.js"),
];

fn machine() -> Stage {
    let stage = Stage::new();
    stage.write("~/etc/hostname", "stage\n");
    stage
}

/// A program on the stage's machine, under a umask that keeps new files from other users.
fn on_machine(stage: &Stage, program: &str, args: &[&str]) -> Command {
    let mut command = stage.program("unshare");
    let script = r#"umask 077 && mount --bind "$HOME/etc" /etc && exec "$@""#;
    command.args(["--mount", "--map-root-user", "sh", "-c", script, "sh", program]).args(args);
    command
}

fn run(stage: &Stage, args: &[&str]) -> Done {
    feed(&mut on_machine(stage, BINARY, args), "")
}

#[track_caller]
fn succeeds(stage: &Stage, args: &[&str]) -> String {
    let done = run(stage, args);
    assert_eq!(done.code, 0, "{args:?}: {}{}", done.stdout, done.stderr);
    done.stdout
}

fn report(stage: &Stage, host: &str) -> Value {
    run(stage, &["doctor", "--json", "--host", host]).json()["agents"][0].take()
}

/// The settings files in /etc, with their texts.
fn etc(stage: &Stage) -> BTreeMap<PathBuf, String> {
    let files = files_in(&stage.path("~/etc")).into_iter().filter(|file| !file.ends_with("bin/tenterhook"));
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

#[test]
fn every_agent_that_has_managed_settings_gets_an_entry_for_all_users_and_the_others_are_named() {
    let stage = machine();
    stage.hook_file("WorktreeCreate", command("true"));
    let before = etc(&stage);
    assert!(succeeds(&stage, &["install", "--managed", "--dry-run"]).contains("would install in /etc/codex"));
    assert_eq!(files_in(&stage.path("~/etc")).len(), 1);

    let moved =
        ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH"].map(|it| (it, stage.path("~/moved")));
    let done = feed(on_machine(&stage, BINARY, &["install", "--managed"]).envs(moved), "");
    assert!(done.code == 0 && !done.stdout.contains("to do"), "{}{}", done.stdout, done.stderr);
    for title in ["OpenHands", "pi", "Kimi Code", "Cline", "VS Code", "Devin"] {
        assert!(
            done.stdout.lines().any(|line| line.starts_with(title) && line.contains("no managed settings")),
            "{title}"
        );
    }
    for (host, file) in ENTRIES {
        let text = stage.read(&format!("~/etc/{file}"));
        assert!(text.contains("--managed") && !text.contains("WorktreeCreate"), "{host}");
        assert!(!text.contains(stage.home.to_str().unwrap()) && !text.contains("-dir"), "{host}");
        let report = report(&stage, host);
        assert!(report["guarded"] == true && report["problems"] == json!([]), "{report}");
        assert_eq!((&report["entries"], &report["levels"]), (&json!([format!("/etc/{file}")]), &json!(["managed"])));
    }
    for file in files_in(&stage.path("~/etc")) {
        for path in file.ancestors().take_while(|path| *path != stage.home) {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o026, 0o004, "{}", path.display());
        }
    }
    assert_eq!(stage.home.read_dir().unwrap().count(), 1, "nothing is approved, and nothing is kept in the home");

    let installed = etc(&stage);
    assert_eq!(succeeds(&stage, &["install", "--managed"]).matches("already in").count(), ENTRIES.len());
    succeeds(&stage, &["uninstall"]);
    assert_eq!(etc(&stage), installed);
    succeeds(&stage, &["uninstall", "--managed"]);
    assert_eq!((etc(&stage), stage.path("~/etc").read_dir().unwrap().count()), (before, 1));

    assert_eq!(run(&stage, &["install", "--managed", "--host", "openhands"]).code, 1);
}

#[test]
fn an_administrators_own_settings_come_back() {
    let theirs = "[[hooks.PreToolUse]] # ours\n[[hooks.PreToolUse.hooks]]\ntype = 'command'\ncommand = 'a'\n";
    for [codex, grok, json] in [
        ["", "", "{}"],
        ["a = 1", theirs, r#"{"hooksConfig": {}, "hooks": {}, "plugin": []}"#],
        [
            "[features] # ours\r\na = true\r\n",
            "[hooks]\nStop = [{ hooks = [] }]\n",
            r#"{"plugin": ["a"], "version": 1}"#,
        ],
        ["features.a = true\n", "\u{feff}# ours", "{\n  \"hooksConfig\": {\"notifications\": false}\n}\n"],
        [
            "[feature_requirements]\nhooks = true\n",
            "allow_managed_hooks_only = true\n[other]\n",
            r#"{"hooksConfig": {"enabled": true}, "disableAllHooks": false, "hooks": {"hooksDisabled": false}}"#,
        ],
    ] {
        let stage = machine();
        stage.write("~/etc/codex/requirements.toml", codex).write("~/etc/grok/requirements.toml", grok);
        for file in ["gemini-cli/settings", "qwen-code/settings", "factory/settings", "opencode/opencode"] {
            stage.write(&format!("~/etc/{file}.json"), json);
        }
        let before = etc(&stage);
        let said = succeeds(&stage, &["install", "--managed"]);
        assert!(!said.contains("to do") && !said.contains("can switch the entry off"), "{said}");
        succeeds(&stage, &["install", "--managed", "--how-to-get", "It's \"here\"."]);
        succeeds(&stage, &["uninstall", "--managed"]);
        assert_eq!(etc(&stage), before);
    }
}

#[test]
fn a_file_that_cannot_be_edited_leaves_that_agents_others_alone() {
    let stage = machine();
    stage.write("~/etc/codex/requirements.toml", "features = { a = true }\n");
    let done = run(&stage, &["install", "--managed", "--host=codex", "--host=qwen"]);
    assert!(done.code == 1 && done.stderr.contains("add `hooks = true`"), "{}", done.stderr);
    assert!(!stage.path("~/etc/codex/hooks.json").exists() && stage.path("~/etc/qwen-code/settings.json").exists());
}

#[test]
fn a_program_in_the_administrators_home_is_copied_for_all() {
    let stage = machine();
    let private = stage.write("~/bin/other", "").path("~/bin/tenterhook");
    assert_eq!(feed(stage.program("cp").arg(BINARY).arg(&private), "").code, 0);
    let done = feed(&mut on_machine(&stage, private.to_str().unwrap(), &["install", "--managed", "--host=codex"]), "");
    assert!(done.stdout.contains("after an upgrade"), "{}{}", done.stdout, done.stderr);
    fs::remove_file(private).unwrap();
    assert!(stage.read("~/etc/codex/hooks.json").contains("\"/etc/tenterhook/bin/tenterhook hook"));
    assert_eq!(stage.path("~/etc/tenterhook/bin/tenterhook").metadata().unwrap().permissions().mode() & 0o777, 0o755);
    assert_eq!(report(&stage, "codex")["guarded"], true);

    succeeds(&stage, &["uninstall", "--managed", "--host=qwen"]);
    assert!(stage.path("~/etc/tenterhook/bin/tenterhook").exists());
    succeeds(&stage, &["uninstall", "--managed"]);
    assert!(!stage.path("~/etc/tenterhook").exists());
}

#[test]
fn beside_the_users_and_the_projects_entry_each_event_runs_once() {
    let (stage, host) = (machine(), "claude-code");
    let hooks = json!([rule("deploy"), command("echo once >> \"$HOME/ran\"")[0]]);
    stage.write("~/etc/tenterhook/hooks.json", json!({"hooks": {"PreToolUse": [{"hooks": hooks}]}}));
    let files = [format!("~/etc/{}", ENTRIES[0].1), "~/.claude/settings.json".into(), ".claude/settings.json".into()];
    for level in [&["--managed"][..], &["--user"], &[]] {
        succeeds(&stage, &[&["install", "--host", host], level].concat());
    }
    let start = |file: &str, line: &str| {
        let settings: Value = serde_json::from_str(&stage.read(file)).unwrap();
        let entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
        feed(&mut on_machine(&stage, "sh", &["-c", entry]), shell_call(&stage, host, line).to_string())
    };
    assert!(files.iter().all(|file| start(file, "ls").denial(host).is_none()));
    assert_eq!(stage.read("~/ran"), "once\n");
    files.iter().for_each(|file| start(file, "deploy").denies_with(host, &["No deploy."]));

    let said = succeeds(&stage, &["doctor", "--host", host]);
    let levels = ["/etc/tenterhook/hooks.json (managed)", "tenterhook.json (managed)", "json (user)", "json (project)"];
    assert!(levels.iter().all(|level| said.contains(level)) && !said.contains("no hook file"), "{said}");
}

#[test]
fn an_included_hook_that_the_agent_will_not_run_is_run_under_the_managed_entry() {
    let (stage, host) = (machine(), "claude-code");
    stage.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": command("exit 2")}]}}));
    stage.write(".tenterhook/hooks.json", json!({"include": [".claude/settings.json"]})).succeeds(&["trust", "--yes"]);
    let is_denied = |safe_mode: &str| {
        let mut hook = on_machine(&stage, BINARY, &["hook", "--host", host, "--managed"]);
        let call = shell_call(&stage, host, "ls").to_string();
        feed(hook.env("CLAUDE_CODE_SAFE_MODE", safe_mode), call).denial(host).is_some()
    };
    assert!(!is_denied("0") && is_denied("1"));
}

#[test]
fn only_a_managed_entry_outlasts_the_switches_below_it() {
    let off = r#"{"disableAllHooks": true}"#;
    let only = r#"{"allowManagedHooksOnly": true}"#;
    for (host, file, text, key) in [
        ("claude-code", ".claude/settings.json", off, "disableAllHooks"),
        ("claude-code", "~/etc/claude-code/managed-settings.json", only, "allowManagedHooksOnly"),
        ("codex", "~/.codex/config.toml", "features.hooks = false", "features.hooks"),
        ("codex", "~/etc/codex/requirements.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only"),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#, "hooksConfig.enabled"),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"disabled": ["tenterhook"]}}"#, "hooksConfig.disabled"),
        ("copilot", ".github/copilot/settings.json", off, "disableAllHooks"),
        ("grok", "~/etc/claude-code/managed-settings.json", only, "allowManagedHooksOnly"),
        ("qwen", ".qwen/settings.json", off, "disableAllHooks"),
        ("droid", ".factory/settings.json", r#"{"hooksDisabled": true}"#, "hooksDisabled"),
        ("droid", "~/etc/factory/settings.json", only, "allowManagedHooksOnly"),
    ] {
        let stage = machine();
        stage.write(file, text).succeeds(&["install", "--user", "--host", host]);
        let without = report(&stage, host);
        assert!(without["guarded"] == false && without["problems"].to_string().contains(key), "{without}");
        succeeds(&stage, &["install", "--managed", "--host", host]);
        let with = report(&stage, host);
        assert!(with["guarded"] == true && with["problems"] == json!([]), "{with}");
    }
}

#[test]
fn doctor_names_what_switches_a_managed_entry_off() {
    let stage = machine();
    succeeds(&stage, &["install", "--managed"]);
    let is_off_for = |host: &str, cause: &str| {
        let report = report(&stage, host);
        assert!(report["guarded"] == false && report["problems"].to_string().contains(cause), "{report}");
    };
    let mut doctor = on_machine(&stage, BINARY, &["doctor", "--host", "qwen"]);
    assert!(feed(doctor.env("QWEN_CODE_SYSTEM_SETTINGS_PATH", "other.json"), "").stdout.contains("other managed"));

    stage.write("~/etc/claude-code/managed-settings.json", json!({"disableAllHooks": true}));
    is_off_for("claude-code", "disableAllHooks");
    stage.write("~/etc/codex/requirements.toml", "features.hooks = false");
    is_off_for("codex", "requirements.toml");
    stage.write(".gemini/settings.json", json!({"hooksConfig": {"disabled": ["tenterhook-managed"]}}));
    is_off_for("gemini", "hooksConfig.disabled");
    stage.write("~/etc/opencode/opencode.json", "{}");
    is_off_for("opencode", "is not loaded");
    fs::set_permissions(stage.path("~/etc/github-copilot/policy.d/tenterhook.json"), Permissions::from_mode(0o664))
        .unwrap();
    is_off_for("copilot", "chmod go-w");
    fs::set_permissions(stage.path("~/etc/factory"), Permissions::from_mode(0o700)).unwrap();
    is_off_for("droid", "other users cannot read /etc/factory");
    let grok = "~/etc/grok/requirements.toml";
    stage.write(grok, stage.read(grok).replace("hooks.PreToolUse", "hooks.Other"));
    is_off_for("grok", "PreToolUse has none");
}

#[test]
fn doctor_says_where_the_managed_hooks_lack_a_managed_entry() {
    let stage = machine();
    stage.succeeds(&["install", "--host=openhands", "--host=claude-code"]);
    stage.write("~/etc/grok/requirements.toml", "not tenterhook's");
    assert!(!succeeds(&stage, &["doctor"]).contains("managed"));
    stage.write("~/etc/tenterhook/hooks.json", "{}");
    let said = succeeds(&stage, &["doctor"]);
    assert!(said.contains("OpenHands has no managed settings") && said.contains("claude-code --managed"), "{said}");
    assert_eq!(report(&stage, "openhands")["has_managed_settings"], false);

    fs::set_permissions(stage.path("~/etc/tenterhook/hooks.json"), Permissions::from_mode(0o600)).unwrap();
    let done = run(&stage, &["doctor"]);
    assert!(done.code == 1 && done.stdout.contains("their tool calls are blocked"), "{}", done.stdout);
}
