//! `tenterhook init --adopt`, and the include of an installed plugin.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::agent::{HOSTS, command, shell_call};
use crate::support::{Done, Stage, feed, files_in};

const SETTINGS: &str = ".claude/settings.json";
const HOOK_FILE: &str = ".tenterhook/hooks.json";
const ADOPT: &[&str] = &["init", "--adopt"];

/// Refuses a call that has the word, and notes each time that it does.
fn guard(word: &str) -> String {
    format!("grep -q {word} || exit 0; echo {word} >> \"$HOME/runs\"; echo 'No {word}.' >&2; exit 2")
}

fn guarding(word: &str) -> Value {
    json!({"PreToolUse": [{"matcher": "Bash", "hooks": command(&guard(word))}]})
}

/// A project with these settings, on a machine that has the first five agents.
fn stage(settings: Value) -> Stage {
    let stage = Stage::new();
    for folder in [".codex", ".gemini", ".copilot", ".openhands"] {
        stage.write(&format!("~/{folder}/in-use"), "");
    }
    stage.write(SETTINGS, format!("{settings:#}\n"));
    stage
}

fn snapshot(stage: &Stage) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = [files_in(&stage.project), files_in(&stage.home)].concat();
    files.into_iter().map(|file| (file.clone(), std::fs::read(file).unwrap())).collect()
}

fn through_entry(stage: &Stage, host: &str, line: &str) -> Done {
    feed(&mut stage.entry(host, false, "PreToolUse"), shell_call(stage, host, line).to_string())
}

fn hook_file(stage: &Stage) -> Value {
    let text = stage.read(HOOK_FILE);
    let root = jsonc_parser::cst::CstRootNode::parse(text.trim_start_matches('\u{feff}'), &Default::default()).unwrap();
    root.value().unwrap().to_serde_value().unwrap()
}

#[test]
#[cfg_attr(windows, ignore = "its OpenHands hook is written for sh, and runs in cmd.exe there")]
fn in_one_step_the_hooks_hold_under_every_agent_and_a_second_run_changes_nothing() {
    let mut hooks = guarding("moved");
    hooks["Stop"] = json!([{"hooks": [{"type": "command", "command": "true", "onFailure": "block", "timeout": 7}]}]);
    let permissions =
        json!({"allow": ["Bash(ls:*)"], "deny": ["Bash(npm publish:*)", "WebSearch"], "ask": ["Bash(rm:*)"]});
    let stage = stage(json!({"model": "opus", "permissions": permissions, "hooks": hooks}));
    let local = json!({"hooks": guarding("personal"), "permissions": {"deny": ["Read(personal)"]}, "enabledPlugins": {"personal@m": true}});
    stage.write(".claude/settings.local.json", &local);
    stage.write(
        ".openhands/hooks.json",
        json!({"hooks": {"PreToolUse": [{"matcher": "terminal", "hooks": command(&guard("theirs"))}]}}),
    );

    let before = snapshot(&stage);
    let shown = stage.succeeds(&["init", "--adopt", "--dry-run"]);
    assert_eq!(snapshot(&stage), before);
    for part in [
        "grep -q moved",
        "deny WebSearch: it is about no",
        "ask Bash(rm:*)",
        "settings.local.json: it is personal",
        "+    \".openhands/hooks.json\"",
    ] {
        assert!(shown.contains(part), "{part}: {shown}");
    }

    let said = stage.succeeds(ADOPT);
    assert!(said.contains(r#"change that to `"block"`"#), "{said}");
    for host in HOSTS {
        through_entry(&stage, host, "echo moved").denies_with(host, &["No moved."]);
        through_entry(&stage, host, "npm publish --tag x").denies_with(host, &["Bash(npm publish:*)"]);
        assert_eq!(through_entry(&stage, host, "echo theirs").denial(host).is_some(), host != "openhands", "{host}");
        assert_eq!(through_entry(&stage, host, "echo personal").reply().get("systemMessage"), None, "{host}");
    }
    assert_eq!(stage.read("~/runs").matches("moved").count(), HOSTS.len());
    let (file, settings) = (hook_file(&stage), stage.read(SETTINGS).parse::<Value>().unwrap());
    assert_eq!(file["hooks"]["Stop"], hooks["Stop"]);
    assert_eq!(file["hooks"]["PreToolUse"][2]["hooks"][0]["onFailure"], "continue");
    assert_eq!((&settings["model"], &settings["permissions"]), (&json!("opus"), &permissions));
    assert!(!stage.read(SETTINGS).contains("grep -q") && !stage.read(HOOK_FILE).contains("personal"));
    assert_eq!(stage.read(".claude/settings.local.json"), local.to_string());

    let checked = stage.succeeds(&["check"]);
    assert!(!checked.contains("npm publish"), "{checked}");

    let project =
        || snapshot(&stage).into_iter().filter(|(file, _)| file.starts_with(&stage.project)).collect::<Vec<_>>();
    let once = project();
    assert!(stage.succeeds(ADOPT).contains("nothing more to adopt"));
    assert_eq!(project(), once);
    assert!(stage.succeeds(&["uninstall"]).contains("do not run under an agent without an entry"));
}

#[test]
fn plain_init_points_to_it_only_while_there_is_something_to_adopt() {
    assert!(!stage(json!({"model": "opus"})).succeeds(&["init"]).contains("--adopt"));
    let stage = stage(json!({"hooks": guarding("moved")}));
    assert!(stage.succeeds(&["init"]).contains("`tenterhook init --adopt`"));
    stage.succeeds(ADOPT);
    assert!(!stage.succeeds(&["init"]).contains("--adopt"));
    // It approves, so the starter keeps it from the agent.
    through_entry(&stage, "codex", "tenterhook init --adopt --yes").denies_with("codex", &["Only the user approves"]);
    assert_eq!(through_entry(&stage, "codex", "tenterhook init --adopt --dry-run").denial("codex"), None);
}

#[test]
fn an_existing_hook_file_keeps_its_comments_and_both_files_their_line_endings() {
    let stage = stage(json!({}));
    let as_on_windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    stage.write(SETTINGS, as_on_windows(format!("{:#}\n", json!({"hooks": guarding("moved")}))));
    let old = "// Ours.\n{\n  \"include\": [\".claude/settings.json\"], // Why.\n  \"hooks\": {\n    /* None yet. */\n  },\n}\n";
    stage.write(HOOK_FILE, as_on_windows(old.to_owned())).succeeds(&["install"]);
    stage.succeeds(ADOPT);
    for file in [SETTINGS, HOOK_FILE] {
        let text = stage.read(file);
        assert!(text.starts_with('\u{feff}') && text.matches('\n').count() == text.matches("\r\n").count(), "{text:?}");
    }
    assert!(["// Ours.", "// Why.", "/* None yet. */"].iter().all(|comment| stage.read(HOOK_FILE).contains(comment)));
    through_entry(&stage, "gemini", "echo moved").denies_with("gemini", &["No moved."]);
    assert_eq!(stage.read("~/runs"), "moved\n");
}

#[test]
fn a_hook_that_the_entry_would_run_less_well_stays_and_is_included() {
    let handlers = json!([
        {"type": "prompt", "prompt": "Is it done?"},
        {"type": "command", "command": "echo late", "asyncRewake": true},
        {"type": "command", "command": "echo slow", "timeout": 900},
        {"type": "command", "command": "echo plain"},
    ]);
    let broken = json!([{"matcher": "Bash(", "hooks": command("echo broken")}]);
    let stage = stage(json!({"hooks": {"Stop": [{"hooks": handlers}], "PreToolUse": broken}}));
    let said = stage.succeeds(ADOPT);
    assert!(said.contains("Claude Code's login") && said.contains("not a valid regular expression"), "{said}");
    let (file, settings) = (hook_file(&stage), stage.read(SETTINGS).parse::<Value>().unwrap());
    assert_eq!(settings["hooks"]["Stop"][0]["hooks"], json!(handlers.as_array().unwrap()[..3]));
    assert_eq!(settings["hooks"]["PreToolUse"][0], broken[0]);
    assert_eq!(
        (&file["include"], &file["hooks"]["Stop"][0]["hooks"][0]["command"]),
        (&json!([SETTINGS]), &json!("echo plain"))
    );
    assert_eq!(through_entry(&stage, "claude-code", "ls").denial("claude-code"), None);
}

#[test]
#[cfg(unix)] // Symlinks.
fn settings_that_other_projects_share_keep_their_hooks() {
    let stage = stage(json!({"hooks": guarding("shared")}));
    std::fs::rename(stage.path(SETTINGS), stage.path("~/shared.json")).unwrap();
    std::os::unix::fs::symlink(stage.path("~/shared.json"), stage.path(SETTINGS)).unwrap();
    stage.succeeds(ADOPT);
    assert!(stage.read("~/shared.json").contains("grep -q shared"));
    through_entry(&stage, "gemini", "echo shared").denies_with("gemini", &["No shared."]);
}

#[test]
fn moved_hooks_keep_the_variables_of_the_settings() {
    let hooks = json!({"PreToolUse": [{"hooks": command("echo \"Stage $STAGE\" >&2; exit 2")}]});
    let stage = stage(json!({"env": {"STAGE": "prod"}, "hooks": hooks}));
    stage.succeeds(ADOPT);
    through_entry(&stage, "codex", "ls").denies_with("codex", &["Stage prod"]);
}

#[test]
fn wherever_it_fails_claude_code_keeps_its_hooks_and_another_run_finishes_the_work() {
    let troubles = [
        (".tenterhook", "a file in the place of the folder"),
        ("~/.local/state", "a file in the place of the folder"),
        ("~/.claude/settings.json", r#"{"disableAllHooks": true}"#),
        ("", "tenterhook is not on the PATH"),
    ];
    for (file, content) in troubles {
        let stage = stage(json!({"hooks": guarding("moved")}));
        let mut adopt = stage.command(ADOPT);
        if file.is_empty() {
            adopt.env("PATH", "/usr/bin:/bin");
        } else {
            stage.write(file, content);
        }
        let done = feed(&mut adopt, "");
        assert!(
            done.code == 1 && stage.read(SETTINGS).contains("grep -q moved"),
            "{file}: {}{}",
            done.stdout,
            done.stderr
        );
        if !file.is_empty() {
            std::fs::remove_file(stage.path(file)).unwrap();
        }
        stage.succeeds(ADOPT);
        assert_eq!(
            [SETTINGS, HOOK_FILE].map(|file| stage.read(file).matches("grep -q moved").count()),
            [0, 1],
            "{file}"
        );
        through_entry(&stage, "claude-code", "echo moved").denies_with("claude-code", &["No moved."]);
    }
}

#[test]
fn one_agents_damaged_file_fails_the_command_and_holds_up_no_other() {
    let stage = stage(json!({"hooks": guarding("moved")}));
    let done = stage.write(".gemini/settings.json", "{").run(ADOPT);
    assert!(done.code == 1 && done.stderr.contains(".gemini/settings.json"), "{}", done.stderr);
    through_entry(&stage, "codex", "echo moved").denies_with("codex", &["No moved."]);
}

#[test]
fn files_that_cannot_be_adopted_are_refused_with_the_cause_and_nothing_changes() {
    let hooks = guarding("moved");
    for (file, text, cause) in [
        (SETTINGS, format!("{{// note\n\"hooks\": {hooks}}}"), "a comment"),
        (SETTINGS, format!(r#"{{"hooks": {hooks}, "hooks": {hooks}}}"#), "comes again"),
        (SETTINGS, json!({"hooks": hooks, "disableAllHooks": true}).to_string(), "disableAllHooks"),
        (HOOK_FILE, "{".to_owned(), "hooks.json:1"),
    ] {
        let stage = stage(json!({"hooks": hooks}));
        let before = snapshot(stage.write(file, text));
        let done = stage.run(ADOPT);
        assert!(done.code == 1 && done.stderr.contains(cause), "{cause}: {}", done.stderr);
        assert_eq!(snapshot(&stage), before);
    }
}

#[test]
fn unattended_it_approves_no_other_change_to_the_hook_file() {
    let stage = stage(json!({"hooks": guarding("moved")}));
    stage.hook_file("PreToolUse", command(&guard("ours"))).succeeds(&["trust", "--yes"]);
    let before = snapshot(stage.write(HOOK_FILE, r#"{"hooks": {}}"#));
    let done = stage.run(ADOPT);
    assert!(done.code == 1 && done.stdout.contains("grep -q ours") && done.stderr.contains("--yes"), "{}", done.stdout);
    assert_eq!(snapshot(&stage), before);
    stage.succeeds(&["init", "--adopt", "--yes"]);
    through_entry(&stage, "codex", "tenterhook moved").denies_with("codex", &["No moved."]);
}

#[test]
#[cfg(target_os = "linux")] // The flags of util-linux's `script`.
fn on_a_terminal_it_asks_first() {
    let stage = stage(json!({"hooks": guarding("moved")}));
    for (answer, has_moved) in [("n\n", false), ("y\n", true)] {
        let done = feed(stage.program("script").args(["-qec", "tenterhook init --adopt", "/dev/null"]), answer);
        assert!(done.stdout.contains("[y/N]"), "{}", done.stdout);
        assert_eq!((done.code == 0, stage.path(HOOK_FILE).exists()), (has_moved, has_moved));
    }
}

#[test]
fn the_users_own_hooks_go_to_the_users_hook_file() {
    let stage = stage(json!({"hooks": guarding("projects")}));
    stage.write(
        "~/.claude/settings.json",
        json!({"hooks": guarding("wombat"), "permissions": {"deny": ["Read(/keys/**)"]}}),
    );
    let project = stage.read(SETTINGS);
    stage.succeeds(&["init", "--adopt", "--user"]);
    assert_eq!((stage.read(SETTINGS), stage.path(HOOK_FILE).exists()), (project, false));
    let denial = |line| {
        feed(&mut stage.entry("codex", true, "PreToolUse"), shell_call(&stage, "codex", line).to_string())
            .denial("codex")
    };
    assert_eq!(
        ["echo wombat", "cat ~/.claude/keys/a", "cat keys/a"].map(|line| denial(line).is_some()),
        [true, true, false]
    );
}

/// The rows down to the gap are what the real Claude Code did with these entries. Those below follow its reference.
#[test]
fn a_rule_denies_what_its_entry_denies_in_claude_code() {
    #[rustfmt::skip]
    let rows: &[(&str, &[&str], &[&str])] = &[
        ("Read(./a.txt)", &["Read a.txt", "Read s/a.txt", "cat a.txt"], &["Read ba.txt"]),
        ("Read(b.txt)", &["Read s/b.txt", "Write new/b.txt"], &["Read ../b.txt"]),
        ("Read(sec/**)", &["Read sec/f", "Read s/sec/f"], &[]),
        ("Read(/top/**)", &["Read top/f"], &["Read s/top/f"]),
        ("Read(x/y/**)", &["Read x/y/f"], &["Read s/x/y/f"]),
        ("Read(dir/)", &["Read s/dir/f"], &[]),
        ("Read(*.{k,l})", &[], &["Read f.k"]),
        ("Read(*.n)", &["Read f.n"], &[]),
        ("Read(!ok.n)", &[], &["Read ok.n"]),
        ("Write(w.txt)", &[], &["Write w.txt"]),
        ("Edit(e.txt)", &["Write e.txt", "echo x > e.txt"], &["Read e.txt"]),
        ("Bash(echo a | cat)", &["echo a | cat"], &["true; echo a | cat"]),
        ("Bash(echo p* | cat)", &[], &["echo pq | cat"]),
        ("Bash(echo r > *)", &[], &["echo r > out"]),
        ("Bash(echo exact)", &["echo exact", "true && echo exact"], &["echo exact more"]),
        (r#"Bash(echo "q r" *)"#, &[r#"echo "q r" s"#], &["echo q"]),
        ("Bash(git tag:*)", &["git tag", "git tag -l", "env A=1 git tag"], &["git -C . tag", "git log"]),
        ("Bash(echo c*d:*)", &[], &["echo cxd"]),
        ("Bash(*zzz*)", &["echo azzzb", "zzz"], &[]),

        ("Bash(rm -rf /)", &["rm -rf /"], &["rm -rf /tmp/x"]),
        ("Bash(rm -rf ~*)", &["rm -rf ~", "rm -rf ~/x"], &["rm -rf build"]),
        ("Bash(sudo:*)", &["sudo ls"], &["apt-cache show sudo", "sudoku"]),
        ("Bash(ls*)", &["lsof"], &["als"]),
        ("Bash(git * main)", &["git merge main", "git push origin main"], &["git merge main2"]),
        ("Bash(git push*--force*)", &["git push origin --force-if-includes"], &["git push origin \"$BRANCH\""]),
        ("Bash(npm test -- -u)", &["npm test -- -u"], &["npm test"]),
        ("Bash(git checkout -- .)", &["git checkout -- ."], &["git checkout \"$BRANCH\""]),
        ("Bash(psql -c 'DROP *')", &["psql -c 'DROP TABLE a'"], &["psql -c \"SELECT $X\""]),
        ("Bash(FOO=1 *)", &["FOO=1 make"], &["mkdir -p a/{b,c}", "\"$PY\" -V"]),
        ("Read(**/private/**)", &["Read s/private/f", "grep -r x private", "cat private/*"], &["wc -l src/*.ts"]),
        ("Bash(--force)", &[], &["true --force"]),
        ("Bash(./deploy.sh:*)", &["./deploy.sh prod"], &["cat ./deploy.sh"]),
        ("Read(~/.aws/**)", &["cat ~/.aws/config"], &["Read .aws/config"]),
        ("Read(//etc/hosts)", &["Read /etc/hosts"], &["Read etc/hosts"]),
        ("WebFetch(domain:a.example)", &["WebFetch https://a.example/x"], &["WebFetch https://b.a.example"]),
        ("WebFetch(domain:*.c.example)", &["WebFetch https://b.c.example"], &["WebFetch https://c.example"]),
    ];
    let check = |entries: Vec<&str>, expectations: Vec<(&str, &str)>| {
        let stage = stage(json!({"permissions": {"deny": entries}}));
        stage.write(HOOK_FILE, "{}").succeeds(ADOPT);
        let decide = |call: &str| {
            let (tool, input) = match call.split_once(' ') {
                Some((tool @ ("Read" | "Write"), path)) => {
                    (tool, json!({"file_path": stage.project.join(path), "content": ""}))
                }
                Some(("WebFetch", url)) => ("WebFetch", json!({"url": url})),
                _ => ("Bash", json!({"command": call})),
            };
            let mut payload = shell_call(&stage, "claude-code", "");
            (payload["tool_name"], payload["tool_input"]) = (tool.into(), input);
            stage.hook("claude-code", &payload).reply()["hookSpecificOutput"]["permissionDecision"]
                .as_str()
                .unwrap_or("pass")
                .to_owned()
        };
        let wrong: Vec<_> = expectations.iter().filter(|(call, expected)| decide(call) != *expected).collect();
        assert!(wrong.is_empty(), "{wrong:?}");
    };
    let expected = rows.iter().flat_map(|(_, denied, passed)| {
        denied.iter().map(|call| (*call, "deny")).chain(passed.iter().map(|call| (*call, "pass")))
    });
    check(rows.iter().map(|row| row.0).collect(), expected.collect());
    check(
        vec!["WebFetch", "Write"],
        vec![
            ("WebFetch https://x.example", "deny"),
            ("Write a", "deny"),
            ("Read a", "pass"),
            ("curl x.example > a", "pass"),
        ],
    );
    check(vec!["Bash"], vec![("ls", "deny"), ("Read a", "pass")]);
}

/// Leaves a plugin's files and index in the stage's home, as Claude Code does.
fn install_plugin(stage: &Stage, folder: &str, version: &str, word: &str) {
    let root = format!("{folder}/cache/team/style/{version}");
    let hooks = json!({"PreToolUse": [{"hooks": command("\"${CLAUDE_PLUGIN_ROOT}\"/guard.sh")}]});
    stage.write(&format!("{root}/.claude-plugin/plugin.json"), json!({"name": "style"}));
    stage.write(&format!("{root}/hooks/hooks.json"), json!({"hooks": hooks}));
    stage.write(&format!("{root}/guard.sh"), format!("#!/bin/sh\n{}", guard(word)));
    let copy = json!({"scope": "project", "projectPath": stage.project, "installPath": stage.path(&root)});
    stage.write(&format!("{folder}/installed_plugins.json"), json!({"version": 2, "plugins": {"style@team": [copy]}}));
    stage.write(&format!("{folder}/known_marketplaces.json"), json!({"team": {"source": {"source": "github"}}}));
}

#[test]
fn a_plugin_runs_from_each_persons_own_cache_once_and_outlives_an_update() {
    let first = stage(json!({"enabledPlugins": {"style@team": true, "off@team": false}}));
    install_plugin(&first, "~/.claude/plugins", "1.0", "old");
    first.succeeds(ADOPT);
    assert_eq!(hook_file(&first)["include"], json!([{"plugin": "style@team"}]));
    through_entry(&first, "codex", "echo old").denies_with("codex", &["No old."]);
    // Claude Code runs it by itself.
    assert_eq!(through_entry(&first, "claude-code", "echo old").denial("claude-code"), None);
    assert_eq!(first.run(&["run", "--bash", "echo old"]).code, 2);
    assert_eq!(first.read("~/runs"), "old\nold\n");

    std::fs::remove_dir_all(first.path("~/.claude/plugins")).unwrap();
    install_plugin(&first, "~/.claude/plugins", "2.0", "new");
    let done = through_entry(&first, "codex", "echo new");
    done.denies_with("codex", &["No new."]);
    assert!(!done.stdout.contains("has changed"), "{}", done.stdout);

    let teammate = stage(first.read(SETTINGS).parse().unwrap());
    teammate.write(HOOK_FILE, first.read(HOOK_FILE)).succeeds(&["trust", "--yes"]);
    let call = shell_call(&teammate, "codex", "echo new");
    let lacking = teammate.hook("codex", &call);
    assert!(
        lacking.denial("codex").is_none() && lacking.stdout.contains("plugin install style@team"),
        "{}",
        lacking.stdout
    );
    install_plugin(&teammate, "~/elsewhere", "2.0", "new");
    let mut hook = teammate.command(&["hook", "--host", "codex"]);
    feed(hook.env("CLAUDE_CODE_PLUGIN_CACHE_DIR", teammate.path("~/elsewhere")), call.to_string())
        .denies_with("codex", &["No new."]);
}

#[test]
fn a_plugin_in_the_repository_is_included_by_its_path() {
    let source = json!({"source": {"source": "directory", "path": "./tools"}});
    let stage = stage(json!({"enabledPlugins": {"style@ours": true}, "extraKnownMarketplaces": {"ours": source}}));
    stage.write("tools/.claude-plugin/marketplace.json", json!({"plugins": [{"name": "style", "source": "./style"}]}));
    stage.write("tools/style/hooks/hooks.json", json!({"hooks": guarding("ugly")}));
    stage.succeeds(ADOPT);
    assert_eq!(hook_file(&stage)["include"], json!(["tools/style"]));
    through_entry(&stage, "gemini", "echo ugly").denies_with("gemini", &["No ugly."]);
}

#[test]
fn a_plugin_that_is_not_installed_blocks_only_if_it_is_strict_and_is_silent_if_optional() {
    let stage = Stage::new();
    for (option, code, is_mentioned) in [("strict", 2, true), ("optional", 0, false)] {
        stage.write(HOOK_FILE, json!({"include": [{"plugin": "style@team", option: true}]}));
        let done = stage.run(&["run", "--bash", "ls"]);
        assert_eq!(
            (done.code, (done.stdout + &done.stderr).contains("not installed")),
            (code, is_mentioned),
            "{option}"
        );
    }
}

#[test]
fn a_call_that_the_agents_own_included_guard_may_have_blocked_is_logged_as_unknown() {
    let stage = stage(json!({"hooks": guarding("theirs")}));
    stage.write(HOOK_FILE, json!({"include": [SETTINGS]})).succeeds(&["trust", "--yes"]);
    for host in ["claude-code", "gemini"] {
        stage.hook(host, &shell_call(&stage, host, "ls"));
    }
    let status = |line: &str| line.parse::<Value>().unwrap()["status"].take();
    assert_eq!(stage.succeeds(&["log", "--json"]).lines().map(status).collect::<Vec<_>>(), ["unknown", "unfinished"]);
}
