//! `init`, `install`, `uninstall` and `doctor`.

use serde_json::{Value, json};

use crate::support::agent::{HOSTS, command, entry_file};
use crate::support::{Stage, feed, repository};

#[test]
fn init_keeps_what_is_there_and_writes_the_schema_that_the_docs_hold() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    let documented = std::fs::read_to_string(repository().join("docs/hooks.schema.json")).unwrap_or_default();
    assert!(
        stage.read(".tenterhook/hooks.schema.json") == documented,
        "docs/hooks.schema.json is stale: copy it from `init`"
    );
    stage.write(".tenterhook/hooks.json", "{}").succeeds(&["init"]);
    assert_eq!(stage.read(".tenterhook/hooks.json"), "{}");
}

#[test]
fn install_can_be_run_twice_and_uninstall_leaves_nothing() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    for level in [&[][..], &["--user"]] {
        let files = || HOSTS.map(|host| stage.read(&entry_file(host, !level.is_empty())));
        stage.install_all(&[level, &["--dry-run"]].concat());
        assert!(files().iter().all(String::is_empty));
        let said = stage.install_all(level);
        assert!(said.contains("/hooks") && said.contains("no force pushes") == level.is_empty(), "{said}");
        let installed = files();
        let has_a_path = |text: &str| text.contains(if cfg!(windows) { "tenterhook.exe" } else { "\"/" });
        assert!(installed.iter().all(|text| text.contains("hook --host") && has_a_path(text) != level.is_empty()));
        stage.install_all(level);
        assert_eq!(files(), installed);
        stage.succeeds(&[&["uninstall"], level].concat());
        assert!(files().iter().all(String::is_empty));
    }
    assert!(!stage.path("~/.codex/config.toml").exists());
}

#[test]
#[cfg(unix)] // Symlinks.
fn other_keys_comments_line_ends_modes_and_links_stay() {
    use std::os::unix::fs::PermissionsExt;

    let stage = Stage::new();
    let original = "\u{feff}{\r\n\t// mine\r\n\t\"price\": 1.50,\r\n\t\"hooks\": {\r\n\t\t\"BeforeTool\": [\r\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"é\"}]}\r\n\t\t]\r\n\t}\r\n}\r\n";
    stage.write("~/dotfiles/gemini.json", original).write(".gemini/keep", "");
    let real = stage.path("~/dotfiles/gemini.json");
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&real, stage.path(".gemini/settings.json")).unwrap();

    stage.succeeds(&["install"]);
    let installed = stage.read("~/dotfiles/gemini.json");
    assert!(
        installed.contains("hook --host gemini")
            && installed.matches('\n').count() == installed.matches("\r\n").count()
    );
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(!stage.path(".codex").exists());
    stage.succeeds(&["uninstall"]);
    assert_eq!(stage.read("~/dotfiles/gemini.json"), original);
}

#[test]
fn a_file_that_does_not_parse_is_left_alone_and_the_others_are_done() {
    let stage = Stage::new();
    stage.write(".claude/settings.json", "{\"hooks\": ").write(".codex/hooks.json", "{}");
    let done = stage.run(&["install"]);
    assert!(done.code == 1 && done.stderr.contains(".claude/settings.json is left as it is"), "{}", done.stderr);
    assert_eq!(stage.read(".claude/settings.json"), "{\"hooks\": ");
    assert!(stage.read(".codex/hooks.json").contains("tenterhook hook"));
}

#[test]
fn openhands_file_keeps_its_shape_and_spelling_and_run_skips_the_entry() {
    let stage = Stage::new();
    stage.write(".openhands/hooks.json", json!({"pre_tool_use": [{"hooks": command("true")}]})).succeeds(&["install"]);
    let file: Value = serde_json::from_str(&stage.read(".openhands/hooks.json")).unwrap();
    assert!(file["hooks"].is_null() && file["PreToolUse"].is_null() && file["pre_tool_use"][1].is_object());
    let verdict = stage.run(&["run", "--json", "--bash", "ls"]).json();
    assert_eq!((verdict["hooks"].as_array().unwrap().len(), &verdict["warnings"]), (1, &json!([])));
}

#[test]
fn doctor_names_what_keeps_each_entry_from_running() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    let problems =
        |host: &str| stage.run(&["doctor", "--json", "--host", host]).json()["agents"][0]["problems"].to_string();
    assert!(problems("codex").contains("tenterhook install --host codex"));
    stage.install_all(&[]);
    assert!(
        problems("codex").contains("/hooks")
            && problems("gemini").contains("trusted")
            && problems("copilot").contains("trusted")
    );
    stage.write("~/.gemini/trustedFolders.json", json!({stage.project.to_str().unwrap(): "TRUST_FOLDER"}));
    stage.write("~/.copilot/config.json", json!({"trustedFolders": [stage.project]}));
    stage.succeeds(&[
        "doctor",
        "--host",
        "claude-code",
        "--host",
        "gemini",
        "--host",
        "copilot",
        "--host",
        "openhands",
    ]);

    let pathless = feed(stage.command(&["doctor", "--host", "openhands"]).env("PATH", "/nowhere"), "");
    assert!(pathless.code == 1 && pathless.stdout.contains("does not start"));
    stage.write(".claude/settings.local.json", json!({"disableAllHooks": true}));
    assert!(problems("claude-code").contains("disableAllHooks"));
    stage.write(".openhands/hooks.json", format!("// note\n{}", stage.read(".openhands/hooks.json")));
    assert!(problems("openhands").contains("does not load this file"));
    stage.hook_file("WorktreeCreate", command("true"));
    assert!(problems("claude-code").contains("out of date"));
    assert!(stage.run(&["doctor"]).stdout.contains("has changed"));
}

#[test]
fn a_stray_folder_of_an_agent_does_not_draw_the_files_out_of_the_repositorys_root() {
    let stage = Stage::in_folder("work/project");
    stage.write("../.claude/notes", "").succeeds(&["init"]);
    stage.write("web/.claude/notes", "");
    let done = feed(stage.command(&["install", "--host", "codex"]).current_dir(stage.path("web")), "");
    assert!(done.stderr.contains(&format!("In {}:", stage.project.display())), "{}", done.stderr);
    assert!(stage.path(".tenterhook/hooks.json").exists() && stage.path(".codex/hooks.json").exists());
}

#[test]
fn what_the_user_has_added_to_an_entry_is_never_lost() {
    let (stage, file) = (Stage::new(), ".claude/settings.json");
    let install = ["install", "--host", "claude-code"];
    stage.succeeds(&install);
    let installed = stage.read(file);
    let labelled = installed.replace("\"type\"", "\"name\": \"mine\", \"type\"");
    stage.write(file, &labelled).succeeds(&install);
    assert_eq!(stage.read(file), labelled);

    let extended = installed.replace("--timeout 60\"", "--timeout 60 && ./notify.sh\"");
    let twice = installed.replacen('{', "{\"hooks\": {},", 1);
    for (text, cause) in [(extended, "another command"), (twice, "`hooks` twice")] {
        for args in [&install[..], &["uninstall"]] {
            let done = stage.write(file, &text).run(args);
            assert!(done.code == 1 && done.stderr.contains(cause), "{}", done.stderr);
            assert_eq!(stage.read(file), text);
        }
    }
}

#[test]
#[cfg(unix)] // Symlinks.
fn links_stay_links_in_the_settings_and_in_the_users_entry() {
    let stage = Stage::new();
    stage.write("~/.claude/notes", "").write("~/bin/other", "");
    std::os::unix::fs::symlink("../dotfiles/claude.json", stage.path("~/.claude/settings.json")).unwrap();
    std::os::unix::fs::symlink(crate::support::BINARY, stage.path("~/bin/tenterhook")).unwrap();
    feed(stage.command(&["install", "--user", "--host", "claude-code"]).env("PATH", stage.path("~/bin")), "");
    let settings = stage.read("~/dotfiles/claude.json");
    assert!(settings.contains("/bin/tenterhook hook") && settings.contains("tenterhook install --user"), "{settings}");
}

#[test]
fn doctor_says_that_copilot_gives_an_included_guard_other_fields() {
    let stage = Stage::new();
    stage.write(
        ".claude/settings.json",
        json!({"hooks": {"PreToolUse": [{"matcher": "Read", "hooks": command("true")}]}}),
    );
    stage
        .write(".tenterhook/hooks.json", json!({"include": [".claude/settings.json"]}))
        .succeeds(&["install", "--host", "copilot"]);
    assert!(stage.run(&["doctor", "--host", "copilot"]).stdout.contains("`file_path`"));
}
