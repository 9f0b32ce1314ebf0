//! `doctor` agrees with the agent.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tenterhook_core::dialect::openhands::snake_case;

use crate::support::agent::{HOSTS, command, entry_file, shell_call};
use crate::support::{BINARY, Stage, feed, in_json, repository};

fn report(stage: &Stage, host: &str) -> Value {
    stage.run(&["doctor", "--json", "--host", host]).json()["agents"][0].take()
}

/// What the first release's `install` wrote.
pub fn released_entry(host: &str, is_users: bool) -> String {
    let name = format!("{host}{}.json", if is_users { "-user" } else { "" });
    let folder = repository().join("crates/tenterhook-cli/tests/fixtures/entries-d27280d");
    std::fs::read_to_string(folder.join(name))
        .unwrap()
        .replace("@PROGRAM@", &std::path::absolute(BINARY).unwrap().to_str().unwrap().replace('\\', "/"))
}

fn trusted_stage() -> Stage {
    let stage = Stage::new();
    stage.write("~/.gemini/trustedFolders.json", json!({stage.project.to_str().unwrap(): "TRUST_FOLDER"}));
    stage.write("~/.copilot/config.json", json!({"trustedFolders": [stage.project]}));
    stage.write("~/.codex/config.toml", format!("[projects.{:?}]\ntrust_level = \"trusted\"\n", stage.project));
    stage
}

#[test]
fn the_entries_of_the_first_release_are_guarded() {
    for host in ["claude-code", "codex", "gemini", "copilot", "openhands"] {
        for is_users in [false, true] {
            let stage = trusted_stage();
            stage.write(&entry_file(host, is_users), released_entry(host, is_users));
            let report = report(&stage, host);
            let problems = report["problems"].as_array().unwrap();
            if host == "codex" {
                assert!(problems.len() == 1 && problems[0].to_string().contains("/hooks"), "{report}");
            } else {
                assert!(report["guarded"] == true && problems.is_empty(), "{report}");
            }
        }
    }
}

#[test]
fn an_entry_that_lacks_part_of_its_job_is_a_problem() {
    let (stage, host) = (trusted_stage(), HOSTS[0]);
    let problems_after = |change: fn(&mut Value)| {
        let mut file: Value = serde_json::from_str(&released_entry(host, false)).unwrap();
        change(&mut file["hooks"]);
        let report = report(stage.write(&entry_file(host, false), &file), host);
        assert_eq!(report["guarded"] == true, report["problems"] == json!([]));
        report["problems"].to_string()
    };
    fn gate(hooks: &mut Value) -> &mut Value {
        &mut hooks["PreToolUse"][0]["hooks"][0]
    }
    fn reword(hooks: &mut Value, old: &str, new: &str) {
        gate(hooks)["command"] = gate(hooks)["command"].as_str().unwrap().replace(old, new).into();
    }
    type Change = fn(&mut Value);
    let changes: [(Change, &str); 11] = [
        (|hooks| hooks["Stop"] = json!([]), "Stop has none"),
        (|hooks| hooks["PreToolUse"] = json!([]), "PreToolUse has none"),
        (|hooks| hooks["PreToolUse"][0]["matcher"] = "Bash".into(), "matcher"),
        (|hooks| reword(hooks, "|| echo", "|| exit 0 # "), "does not end"),
        (|hooks| reword(hooks, "deny", "allow"), "does not end"),
        (|hooks| reword(hooks, "--event PreToolUse", "--event Stop"), "flags"),
        (|hooks| gate(hooks)["onFailure"] = "continue".into(), "settings"),
        (|hooks| gate(hooks)["async"] = true.into(), "settings"),
        (|hooks| gate(hooks)["timeout"] = 5.into(), "timeout"),
        (|hooks| gate(hooks)["timeout"] = 900.into(), "[]"),
        (|hooks| reword(hooks, "is missing", "is gone"), "[]"),
    ];
    for (change, expected) in changes {
        let problems = problems_after(change);
        assert!(problems.contains(expected), "{expected}: {problems}");
    }
}

fn problems(stage: &Stage, host: &str, variables: &[(&str, &str)]) -> String {
    let mut doctor = stage.command(&["doctor", "--json", "--host", host]);
    feed(doctor.envs(variables.iter().copied()), "").json()["agents"][0]["problems"].to_string()
}

#[test]
fn geminis_nearest_rule_of_trust_counts_for_the_users_entry_too() {
    for level in [&[][..], &["--user"]] {
        let stage = Stage::new();
        stage.succeeds(&[&["install", "--host", "gemini"], level].concat());
        let (project, parent) = (stage.project.to_str().unwrap(), stage.project.parent().unwrap().to_str().unwrap());
        stage.write("~/.gemini/trustedFolders.json", json!({project: "DO_NOT_TRUST", parent: "TRUST_FOLDER"}));
        assert!(problems(&stage, "gemini", &[]).contains("trusted folder"));
        stage.write("~/.gemini/trustedFolders.json", json!({project: "TRUST_FOLDER", parent: "DO_NOT_TRUST"}));
        assert_eq!(problems(&stage, "gemini", &[]), "[]");
        assert!(problems(&stage, "gemini", &[("GEMINI_RESTRICTED_MODE", "true")]).contains("trusted folder"));
        for config in [json!({"enabled": false}), json!({"disabled": ["tenterhook"]})] {
            stage.write("system.json", json!({"hooksConfig": config}));
            let problems = problems(&stage, "gemini", &[("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "system.json")]);
            assert!(problems.contains("hooksConfig"), "{problems}");
        }
    }
}

#[test]
fn codexs_switches_and_profiles_count() {
    let stage = Stage::new();
    stage.succeeds(&["install", "--host", "codex"]);
    let trust = |folder: &std::path::Path| format!("[projects.{folder:?}]\ntrust_level = \"trusted\"\n");
    let with = |config: String| problems(stage.write("~/.codex/config.toml", config), "codex", &[]);
    assert!(with(trust(stage.project.parent().unwrap())).contains("trusted folder"));
    let features = |lines: &str| with(format!("{}[features]\n{lines}", trust(&stage.project)));
    assert!(features("codex_hooks = false").contains("features.codex_hooks"));
    assert!(!features("codex_hooks = false\nhooks = true").contains("features"));
    stage.write(".codex/config.toml", "features.hooks = false");
    assert!(features("").contains("features.hooks"));
    stage.write(".codex/config.toml", "");

    stage.write("~/.codex/config.toml", reviews(&stage));
    assert_eq!(report(&stage, "codex")["guarded"], false);
    let under_a_profile = report(stage.write("~/.codex/work.config.toml", trust(&stage.project)), "codex");
    assert_eq!(under_a_profile["guarded"], true);
    assert!(under_a_profile["notes"].to_string().contains("only under `--profile work`"));

    let mut file: Value = serde_json::from_str(&stage.read(".codex/hooks.json")).unwrap();
    file["hooks"]["Stop"].as_array_mut().unwrap().push(json!({"hooks": [{"type": "http", "url": "http://localhost"}]}));
    assert!(problems(stage.write(".codex/hooks.json", file), "codex", &[]).contains("does not load this file"));
}

/// What Codex stores when a person trusts each hook of the project's entry.
fn reviews(stage: &Stage) -> String {
    let file: Value = serde_json::from_str(&stage.read(".codex/hooks.json")).unwrap();
    let review = |(event, groups): (&String, &Value)| {
        let (event, mut handler) = (snake_case(event), groups[0]["hooks"][0].clone());
        handler["async"] = false.into();
        // It hashes the command that it would run.
        if let Some(command) = handler.as_object_mut().unwrap().remove("commandWindows").filter(|_| cfg!(windows)) {
            handler["command"] = command;
        }
        let mut definition = json!({"event_name": event, "hooks": [handler]});
        definition.sort_all_objects();
        let (path, hash) = (stage.path(".codex/hooks.json"), Sha256::digest(definition.to_string()));
        format!("[hooks.state.\"{}:{event}:0:0\"]\ntrusted_hash = \"sha256:{hash:x}\"\n", in_json(&path))
    };
    file["hooks"].as_object().unwrap().iter().map(review).collect()
}

#[test]
fn agents_can_be_named_in_one_list() {
    let stage = Stage::new();
    let has_entries = || ["claude-code", "copilot"].map(|host| stage.project.join(entry_file(host, false)).exists());
    stage.succeeds(&["install", "--host", "claude-code,copilot"]);
    assert_eq!(has_entries(), [true, true]);
    let report = stage.run(&["doctor", "--host", "claude-code,copilot"]).stdout;
    assert!(report.contains("Claude Code") && report.contains("Copilot") && !report.contains("Codex"), "{report}");
    stage.succeeds(&["uninstall", "--host", "claude-code,copilot"]);
    assert_eq!(has_entries(), [false, false]);
}

#[test]
fn claude_codes_and_copilots_other_switches_count() {
    let stage = Stage::new();
    stage.succeeds(&["install", "--host", "claude-code", "--host", "copilot"]);
    assert_eq!(problems(&stage, "claude-code", &[("CLAUDE_CODE_SIMPLE", "0")]), "[]");
    assert!(problems(&stage, "claude-code", &[("CLAUDE_CODE_SIMPLE", "1")]).contains("CLAUDE_CODE_SIMPLE"));
    stage.write("~/.claude/settings.json", json!({"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}));
    assert!(problems(&stage, "claude-code", &[]).contains("CLAUDE_CODE_SAFE_MODE"));

    let (file, trusted) = (entry_file("copilot", false), [("COPILOT_ALLOW_ALL", "true")]);
    assert_eq!(problems(&stage, "copilot", &trusted), "[]");
    stage.write(&file, stage.read(&file).replacen('{', "{\"disableAllHooks\": true,", 1));
    assert!(problems(&stage, "copilot", &trusted).contains("disableAllHooks"));
}

#[test]
fn install_trust_and_doctor_show_the_errors_that_check_finds() {
    let dead = json!({"hooks": {"PreToolUse": [{"matcher": "bash", "hooks": command("true")}]}});
    for hook_file in [dead.clone(), json!({"include": ["team.json"]})] {
        let stage = Stage::new();
        stage.write("team.json", &dead).write(".tenterhook/hooks.json", hook_file);
        let doctor = ["doctor", "--host", "claude-code"];
        for (args, code) in [(&["trust", "--yes"][..], 0), (&["install", "--host", "claude-code"], 0), (&doctor, 1)] {
            let done = stage.run(args);
            assert!(done.code == code && done.stdout.contains("did you mean `Bash`?"), "{args:?}: {}", done.stdout);
        }
        stage.write(".tenterhook/check.json", json!({"ignore": ["dead-matcher"]})).succeeds(&doctor);
    }
}

#[test]
#[cfg_attr(windows, ignore = "the XDG variables move nothing on Windows")]
fn the_users_entry_finds_the_folders_that_it_was_installed_for() {
    let guard = json!({"hooks": {"PreToolUse": [{"hooks": command("echo mine >&2; exit 2")}]}});
    for (at_install, at_the_start) in [(Some("it's $(moved)"), None), (None, Some("other")), (Some("a"), Some("b"))] {
        let (stage, host) = (Stage::new(), HOSTS[0]);
        let variables = |folder: Option<&str>| {
            let moved = folder.map(|folder| stage.home.join(folder)).into_iter();
            moved.flat_map(|it| [("XDG_CONFIG_HOME", it.join("config")), ("XDG_STATE_HOME", it.join("state"))])
        };
        let config = at_install.map_or(".config".to_owned(), |folder| format!("{folder}/config"));
        stage.write(&format!("~/{config}/tenterhook/hooks.json"), &guard);
        for level in [&[][..], &["--user"]] {
            feed(stage.command(&[&["install", "--host", host], level].concat()).envs(variables(at_install)), "");
        }
        assert!(!stage.read(&entry_file(host, false)).contains("-dir"));
        // The project's entry comes first, and knows nothing of those folders.
        let call = shell_call(&stage, host, "ls").to_string();
        feed(stage.entry(host, false, "PreToolUse").envs(variables(at_the_start)), &call).reply();
        feed(stage.entry(host, true, "PreToolUse").envs(variables(at_the_start)), &call).denies_with(host, &["mine"]);
        assert_eq!(report(&stage, host)["notes"].to_string().contains("this shell"), at_install.is_some());
    }
}

#[test]
fn a_guard_for_reading_holds_where_the_shell_reads_or_is_said_not_to() {
    let stage = Stage::new();
    let rule = json!({"type": "rule", "paths": ["secret.txt"], "decision": "deny", "reason": "Private."});
    let script = json!({"type": "command", "name": "mine", "command": "true"});
    stage.write(
        ".tenterhook/hooks.json",
        json!({"hooks": {"PreToolUse": [{"matcher": "Read", "hooks": [rule, script]}]}}),
    );
    stage.succeeds(&["install", "--host", "codex", "--host", "claude-code"]);
    let denial = |host, line| stage.hook(host, &shell_call(&stage, host, line)).denial(host);
    assert!(denial("codex", "sed -n 1,9p secret.txt").is_some());
    assert_eq!((denial("codex", "cat other.txt"), denial("claude-code", "cat secret.txt")), (None, None));

    assert_eq!(report(&stage, "codex")["notes"].to_string().matches("cannot judge").count(), 1);
    assert!(!report(&stage, "claude-code")["notes"].to_string().contains("cannot judge"));
    assert!(stage.succeeds(&["check"]).contains("under Codex, the shell does the work of `Read`"));
}

#[test]
#[cfg_attr(windows, ignore = "the XDG variables move nothing on Windows")]
fn an_entry_is_guarded_from_a_shell_with_other_variables() {
    for host in ["claude-code", "pi", "kimi", "cline"] {
        let stage = Stage::new();
        let (install, moved) = (["install", "--user", "--host", host], [("XDG_STATE_HOME", stage.path("~/moved"))]);
        let is_guarded_with_a_note =
            |report: Value| report["guarded"] == true && report["notes"].to_string().contains("moved");
        stage.succeeds(&install);
        let mut doctor = stage.command(&["doctor", "--json", "--host", host]);
        assert!(is_guarded_with_a_note(feed(doctor.envs(moved.clone()), "").json()["agents"][0].take()), "{host}");
        feed(stage.command(&install).envs(moved), "");
        assert!(is_guarded_with_a_note(report(&stage, host)), "{host}");
    }
}
