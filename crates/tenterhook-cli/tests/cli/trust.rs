//! Which copy of a hook file `hook` runs, and the ways out.

#[cfg(unix)]
use std::{os::fd::FromRawFd, process::Stdio};

use serde_json::json;

use crate::support::agent::{command, shell_call};
use crate::support::{Done, Stage, feed, in_json, repository};

const HOST: &str = "claude-code";
const FILE: &str = ".tenterhook/hooks.json";

fn call_in(stage: &Stage, folder: &str, line: &str) -> Done {
    let mut hook = stage.command(&["hook", "--host", HOST]);
    feed(hook.current_dir(stage.path(folder)), shell_call(stage, HOST, line).to_string())
}

fn call(stage: &Stage, line: &str) -> Done {
    call_in(stage, ".", line)
}

/// `$CLAUDE_PROJECT_DIR` as a bash hook gets it.
fn for_bash(path: &std::path::Path) -> String {
    path.to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/")
}

fn guarded() -> Stage {
    let stage = Stage::new();
    stage
        // Wine would take the repository for a new one once this is added.
        .write(".git/worktrees/keep", "")
        .hook_file("PreToolUse", command("echo guard of $CLAUDE_PROJECT_DIR. >&2; exit 2"))
        .succeeds(&["trust", "--yes"]);
    stage
}

pub fn rule(program: &str) -> serde_json::Value {
    json!({"type": "rule", "commands": [program], "decision": "deny", "reason": format!("No {program}.")})
}

#[test]
fn a_cloned_repository_gets_no_code_run_until_it_is_approved() {
    let stage = Stage::new();
    let hooks = json!([{"hooks": command("touch ~/ran")}]);
    stage.write(FILE, json!({"hooks": {"PreToolUse": hooks, "SessionStart": hooks}}));
    stage.succeeds(&["install", "--user", "--host", HOST]);
    call(&stage, "ls").denies_with(HOST, &["not approved", "tenterhook trust"]);
    let start = stage.hook(HOST, &json!({"hook_event_name": "SessionStart"})).reply();
    assert!(start["systemMessage"].as_str().unwrap().contains("tenterhook trust"));
    assert_eq!(stage.run(&["trust"]).code, 1);

    stage.succeeds(&["trust", "--ignore"]);
    assert_eq!(call(&stage, "ls").reply(), json!({}));
    assert!(!stage.path("~/ran").exists());

    assert!(stage.succeeds(&["trust", "--yes"]).contains("not the scripts"));
    assert_eq!(call(&stage, "ls").reply(), json!({}));
    assert!(stage.path("~/ran").exists());
}

#[test]
fn rules_need_no_approval_and_a_damaged_file_without_one_blocks() {
    let stage = Stage::new();
    stage.hook_file("PreToolUse", json!([rule("deploy")]));
    call(&stage, "deploy").denies_with(HOST, &["No deploy."]);
    assert_eq!(call(&stage, "ls").reply(), json!({}));
    stage.write(FILE, "{\n  \"hooks\": [");
    call(&stage, "ls").denies_with(HOST, &[".tenterhook/hooks.json:2:", "tenterhook pause"]);
    assert_eq!(stage.run(&["trust", "--yes"]).code, 1);
}

#[test]
fn the_approved_copy_outlasts_damage_and_deletion() {
    let stage = guarded();
    let holds = || {
        let done = call(&stage, "ls");
        done.denies_with(HOST, &["guard of"]);
        assert!(done.reply()["systemMessage"].as_str().unwrap().contains("tenterhook trust"));
    };
    for text in ["{\"hooks\": {\"PreT", "", "{\"hooks\": {}}"] {
        stage.write(FILE, text);
        holds();
    }
    std::fs::remove_dir_all(stage.path(".tenterhook")).unwrap();
    holds();
    assert!(stage.succeeds(&["trust", "--yes"]).contains("- PreToolUse  command: echo guard of"));
    assert_eq!(call(&stage, "ls").reply(), json!({}));
}

#[test]
fn a_nested_file_or_repository_hides_nothing() {
    let stage = guarded();
    stage
        .write("sub/.tenterhook/hooks.json", json!({"hooks": {"PreToolUse": [{"hooks": [rule("deploy")]}]}}))
        .write("sub/.git/HEAD", "");
    call_in(&stage, "sub", "deploy")
        .denies_with(HOST, &[&format!("guard of {}.", for_bash(&stage.project)), "No deploy."]);
}

#[test]
fn new_rules_apply_at_once_and_new_commands_and_includes_do_not() {
    let stage = Stage::new();
    let file = |handlers| json!({"include": ["team.json"], "hooks": {"PreToolUse": [{"hooks": handlers}]}});
    let team = |line| json!({"hooks": {"PreToolUse": [{"hooks": command(line)}]}});
    stage
        .write(FILE, file(json!([rule("old")])))
        .write("team.json", team("echo approved >> ~/ran"))
        .succeeds(&["trust", "--yes"]);
    stage
        .write(FILE, file(json!([rule("new"), command("echo new >> ~/ran")[0]])))
        .write("team.json", team("echo edited >> ~/ran"));
    call(&stage, "old").denies_with(HOST, &["No old."]);
    call(&stage, "new").denies_with(HOST, &["No new."]);
    assert_eq!(stage.read("~/ran"), "approved\napproved\n");
}

#[test]
fn one_approval_serves_the_worktrees_that_the_repository_names() {
    let stage = guarded();
    for tree in ["real", "forged"] {
        stage.write(&format!("~/{tree}/.git"), format!("gitdir: {}\n", stage.path(".git/worktrees/real").display()));
        stage.write(&format!("~/{tree}/{FILE}"), stage.read(FILE));
    }
    stage.write(".git/worktrees/real/gitdir", format!("{}\n", stage.path("~/real/.git").display()));
    call_in(&stage, "~/real", "ls").denies_with(HOST, &[&format!("guard of {}.", for_bash(&stage.path("~/real")))]);
    call_in(&stage, "~/forged", "ls").denies_with(HOST, &["not approved"]);
}

#[test]
fn the_users_file_holds_in_every_project() {
    let stage = Stage::new();
    stage.write(
        "~/.config/tenterhook/hooks.json",
        json!({"hooks": {"PreToolUse": [{"hooks": command("echo mine >&2; exit 2")}]}}),
    );
    assert!(
        stage.succeeds(&["install", "--user", "--host", HOST]).contains("Approved ~/.config/tenterhook/hooks.json")
    );
    call(&stage, "ls").denies_with(HOST, &["mine"]);
}

#[test]
fn a_stored_approval_of_version_1_opens_and_a_damaged_one_blocks() {
    let stage = guarded();
    let stored = stage.path("~/.local/state/tenterhook/trust").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::copy(repository().join("crates/tenterhook-cli/tests/fixtures/approval-v1.json"), &stored).unwrap();
    call(&stage, "ls").denies_with(HOST, &["stored guard"]);
    std::fs::write(&stored, "{").unwrap();
    call(&stage, "ls").denies_with(HOST, &["cannot be read", "tenterhook trust"]);
    stage.succeeds(&["trust", "--yes"]);
    call(&stage, "ls").denies_with(HOST, &["guard of"]);
}

/// Both ends of a new pseudo-terminal.
#[expect(unsafe_code, reason = "std has no terminals")]
#[cfg(unix)]
pub fn terminal() -> [std::fs::File; 2] {
    let ([mut ours, mut theirs], none) = ([0; 2], std::ptr::null_mut());
    // SAFETY: on success both numbers are new descriptors; the other arguments may be null.
    unsafe {
        assert_eq!(libc::openpty(&mut ours, &mut theirs, none, none.cast(), none.cast()), 0);
        [ours, theirs].map(|descriptor| std::fs::File::from_raw_fd(descriptor))
    }
}

#[test]
#[cfg(unix)] // A pseudo-terminal.
fn pause_needs_a_terminal_holds_for_this_project_alone_and_is_logged() {
    let stage = guarded();
    stage.write("~/other/.tenterhook/hooks.json", "{");
    assert_eq!(stage.run(&["pause"]).code, 1);
    call(&stage, "ls").denies_with(HOST, &["guard of"]);

    let [_ours, theirs] = terminal();
    assert!(stage.command(&["pause", "5"]).stdin(theirs).stdout(Stdio::null()).status().unwrap().success());
    let paused = call(&stage, "ls");
    assert!(paused.denial(HOST).is_none() && paused.stdout.contains("paused"));
    assert_eq!(feed(&mut stage.command(&["hook", "--host", HOST]), "{").denial(HOST), None);
    call_in(&stage, "~/other", "ls").denies_with(HOST, &["hooks.json"]);
    assert!(stage.succeeds(&["log"]).to_lowercase().contains("pause"));

    stage.succeeds(&["pause", "0"]);
    call(&stage, "ls").denies_with(HOST, &["guard of"]);
}

#[test]
fn another_repository_at_the_same_path_gets_no_code_run() {
    let stage = Stage::new();
    stage.hook_file("PreToolUse", json!([rule("deploy"), command("sh guard.sh")[0]])).succeeds(&["trust", "--yes"]);
    let file = stage.read(FILE);
    std::fs::rename(&stage.project, stage.path("~/old")).unwrap();
    // File systems count time in ticks.
    std::thread::sleep(std::time::Duration::from_millis(20));
    stage.write("guard.sh", "touch ~/ran");
    if stage.project.metadata().unwrap().created().is_err() {
        return;
    }
    call(&stage, "deploy").denies_with(HOST, &["No deploy."]);
    assert_eq!(call(&stage, "ls").reply(), json!({}));
    call(stage.write(FILE, file), "ls").denies_with(HOST, &["not approved"]);
    assert!(!stage.path("~/ran").exists());
}

#[test]
fn a_worktree_without_the_file_cannot_withdraw_the_approval() {
    let stage = guarded();
    stage.write("~/old/.git", format!("gitdir: {}\n", stage.path(".git/worktrees/old").display()));
    stage.write(".git/worktrees/old/gitdir", format!("{}\n", stage.path("~/old/.git").display()));
    assert!(feed(stage.command(&["trust", "--yes"]).current_dir(stage.path("~/old")), "").stdout.contains("stays"));
    call(&stage, "ls").denies_with(HOST, &["guard of"]);
}

#[test]
fn rules_without_an_approval_are_mentioned_when_a_session_starts() {
    let stage = Stage::new();
    let start =
        stage.hook_file("PreToolUse", json!([rule("a")])).hook(HOST, &json!({"hook_event_name": "SessionStart"}));
    assert!(start.reply()["systemMessage"].as_str().unwrap().contains("tenterhook trust"));
}

#[test]
fn the_starter_guards_its_switches_and_lets_everyday_work_through() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    for line in [
        "uv run tenterhook trust --yes",
        "uv run dotenv run tenterhook pause",
        "npx cross-env A=1 tenterhook pause",
        "git clean -fd .claude",
        "echo > ~/.copilot/config.json",
    ] {
        call(&stage, line).denies_with(HOST, &["Only the user"]);
    }
    call(&stage, "cat .env.local").denies_with(HOST, &["secrets"]);
    for line in
        ["$PYTHON -m pip install -e .", ". .env/bin/activate", "cat .env.local.example", "git checkout -- .", "rm -r *"]
    {
        assert_eq!(call(&stage, line).reply(), json!({}), "{line}");
    }
}

#[test]
fn trust_shows_what_changed_about_hooks_and_asks_only_then() {
    const SETTINGS: &str = ".claude/settings.json";
    let stage = Stage::new();
    let formatter = json!({"PostToolUse": [{"matcher": "Edit", "hooks": command("format-it")}]});
    stage.write(SETTINGS, json!({"hooks": formatter, "permissions": {"allow": ["Bash(ls)"]}}));
    let file = json!({"include": [SETTINGS], "hooks": {"PreToolUse": [{"hooks": [rule("deploy")]}]}});
    let installed = stage.write(FILE, &file).install_all(&[]);
    assert!(installed.contains("+ PostToolUse on Edit  command: format-it  (in .claude/settings.json)"), "{installed}");
    assert!(!installed.contains("tenterhook hook") && !installed.contains("Bash(ls)"), "{installed}");

    // Permissions, comments, layout and our own entries.
    stage.write(SETTINGS, json!({"permissions": {"allow": ["Bash(make)"]}, "hooks": formatter}));
    stage.write(FILE, format!("// Ours.\r\n{file:#}"));
    assert_eq!(call(&stage, "ls").reply(), json!({}));
    assert_eq!(stage.succeeds(&["trust"]), ".tenterhook/hooks.json is approved as it is.\n");

    for (settings, shown) in [
        (json!({"hooks": formatter, "env": {"PATH": "/tmp"}}), r#"+ setting  env.PATH: "/tmp""#),
        (json!({"hooks": formatter, "disableAllHooks": true}), "- PostToolUse on Edit"),
        (json!({"hooks": {"PostToolUse": [{"hooks": command("format-it\u{1b}[2K")}]}}), "format-it\\u{1b}[2K"),
    ] {
        let asked = stage.write(SETTINGS, settings).run(&["trust"]);
        assert!(
            asked.code == 1 && asked.stdout.contains(shown) && !asked.stdout.contains("deploy"),
            "{}",
            asked.stdout
        );
    }
}

#[test]
fn unattended_install_needs_yes_for_a_file_that_has_changed_or_is_ignored() {
    let stage = guarded();
    let install = |more: &[&str]| stage.run(&[&["install", "--host", "codex"], more].concat());
    stage.write(FILE, json!({"hooks": {}}));
    for (flags, code) in [(&[][..], 1), (&["--dry-run", "--yes"], 0)] {
        let done = install(flags);
        assert!(done.code == code && done.stdout.contains("- PreToolUse  command: echo guard of"), "{}", done.stdout);
        call(&stage, "ls").denies_with(HOST, &["guard of"]);
    }
    assert_eq!(install(&["--yes"]).code, 0);
    assert_eq!(call(&stage, "ls").reply(), json!({}));

    stage.hook_file("PreToolUse", command("touch ~/ran")).succeeds(&["trust", "--ignore"]);
    assert_eq!(install(&[]).code, 1);
    call(&stage, "ls");
    assert!(!stage.path("~/ran").exists());
}

#[test]
#[cfg(unix)] // A pseudo-terminal.
fn install_asks_on_a_terminal() {
    let stage = guarded();
    stage.write(FILE, json!({"hooks": {}}));
    for (answer, is_approved) in [("n\n", false), ("y\n", true)] {
        let [mut ours, theirs] = terminal();
        std::io::Write::write_all(&mut ours, answer.as_bytes()).unwrap();
        let done = stage.command(&["install", "--host", HOST]).stdin(theirs).output().unwrap();
        assert_eq!(done.status.success(), is_approved);
        assert_eq!(call(&stage, "ls").denial(HOST).is_none(), is_approved);
    }
}

#[test]
fn a_stored_approval_of_version_2_opens() {
    let stage = guarded();
    let stored = stage.path("~/.local/state/tenterhook/trust").read_dir().unwrap().next().unwrap().unwrap().path();
    let contents = stage.path("~/.local/state/tenterhook/approved").join(stored.file_stem().unwrap());
    let fixture = repository().join("crates/tenterhook-cli/tests/fixtures/approval-v2");
    for content in crate::support::files_in(&fixture.join("approved")) {
        std::fs::copy(&content, contents.join(content.file_name().unwrap())).unwrap();
    }
    let record = std::fs::read_to_string(fixture.join("record.json")).unwrap();
    let mut record: serde_json::Value =
        serde_json::from_str(&record.replace("/project", &in_json(&stage.project))).unwrap();

    // As it was written, it is that of another clone.
    stage.hook_file("PreToolUse", command("echo first guard >&2; exit 2")).write(".git/description", "");
    std::fs::write(&stored, record.to_string()).unwrap();
    call(&stage, "ls").denies_with(HOST, &["not approved"]);

    record["repository"]["described"] = json!(stage.path(".git/description").metadata().unwrap().modified().unwrap());
    std::fs::write(&stored, record.to_string()).unwrap();
    call(&stage, "ls").denies_with(HOST, &["first guard"]);
    call(stage.write(FILE, ""), "ls").denies_with(HOST, &["second guard"]);
}

#[test]
fn an_ignore_of_version_1_holds_and_a_later_format_blocks() {
    let stage = guarded();
    let stored = stage.path("~/.local/state/tenterhook/trust").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(&stored, r#"{"version":1,"hook_file":"","ignored":true,"files":{},"folder_created":null}"#).unwrap();
    assert_eq!(call(&stage, "ls").reply(), json!({}));
    std::fs::write(&stored, r#"{"version":3}"#).unwrap();
    call(&stage, "ls").denies_with(HOST, &["a later tenterhook wrote it"]);
}

#[test]
fn the_users_approvals_are_forgotten_only_when_named() {
    let stage = guarded();
    stage.write("~/.config/tenterhook/hooks.json", json!({"hooks": {"Stop": [{"hooks": command("true")}]}}));
    stage.succeeds(&["trust", "--yes"]);
    assert!(stage.succeeds(&["trust", "--forget", "--user"]).contains("Forgot every approval of ~/.config"));
    call(&stage, "ls").denies_with(HOST, &["guard of"]);
    assert!(stage.succeeds(&["trust", "--forget", "--user"]).contains("no approval to forget"));
}
