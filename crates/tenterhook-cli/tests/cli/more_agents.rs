//! The agents that start the entries of others, and those that came with them. Cursor's, VS Code's and Devin's payloads
//! are rebuilt from their source and documentation; the others' are recorded.

use serde_json::{Value, json};

use crate::support::agent::{command, recorded, replying};
use crate::support::{Done, Stage, feed, files_in, in_json, repository};

/// Each agent with the files of the entries that it starts, its own first.
const AGENTS: [(&str, &[&str]); 6] = [
    ("cursor", &[".cursor/hooks.json", CLAUDE]),
    ("vscode", &[".github/hooks/tenterhook-vscode.json", ".github/hooks/tenterhook.json", CLAUDE]),
    ("devin", &[CLAUDE]),
    ("grok", &[".grok/hooks/tenterhook.json", CLAUDE]),
    ("qwen", &[".qwen/settings.json"]),
    ("droid", &[".factory/hooks.json"]),
];
const CLAUDE: &str = ".claude/settings.json";

fn install_all(stage: &Stage, more: &[&str]) -> String {
    let hosts = AGENTS.map(|(host, _)| ["--host", host]);
    stage.succeeds(&[&["install", "--host", "copilot"], hosts.as_flattened(), more].concat())
}

fn starter() -> Stage {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    install_all(&stage, &[]);
    stage
}

fn guarded_by(event: &str, handlers: Value) -> Stage {
    let stage = Stage::new();
    install_all(stage.hook_file(event, handlers), &[]);
    stage
}

fn about_a_command(stage: &Stage, host: &str, event: &str, line: &str) -> Value {
    let tool = match host {
        "grok" => "run_terminal_command",
        "qwen" => "run_shell_command",
        "droid" => "Execute",
        _ => "shell",
    };
    let payload = recorded(stage, host, &format!("{event}-{tool}")).to_string();
    serde_json::from_str(&payload.replace("echo hello", line)).unwrap()
}

/// The entry in this file for one of Claude Code's events.
fn handler(stage: &Stage, file: &str, event: &str) -> Value {
    let root: Value = serde_json::from_str(&stage.read(file)).unwrap();
    let own = if event == "UserPromptSubmit" && file.starts_with(".cursor") { "beforeSubmitPrompt" } else { event };
    let events = root.get("hooks").unwrap_or(&root).as_object().unwrap();
    let first = &events.iter().find(|(name, _)| name.eq_ignore_ascii_case(own)).unwrap().1[0];
    first.pointer("/hooks/0").unwrap_or(first).clone()
}

fn entry(stage: &Stage, host: &str, file: &str, event: &str) -> std::process::Command {
    let mut command = stage.entry_in_sh(handler(stage, file, event)["command"].as_str().unwrap());
    match host {
        "devin" => command.env("DEVIN_PROJECT_DIR", &stage.project),
        // As for a hook of the user's.
        "cursor" => command
            .envs(["CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"].map(|name| (name, &stage.project)))
            .current_dir(&stage.home),
        _ => &mut command,
    };
    command
}

fn send(stage: &Stage, host: &str, event: &str, payload: &Value) -> Done {
    let file = AGENTS.iter().find(|(name, _)| *name == host).unwrap().1[0];
    feed(&mut entry(stage, host, file, event), payload.to_string())
}

/// The reason, if this agent takes the reply for the denial of a call.
fn denial(host: &str, done: &Done) -> Option<String> {
    let reply = done.reply();
    let nested = &reply["hookSpecificOutput"];
    let reason = match host {
        "devin" => (reply["decision"] == "block").then_some(&reply["reason"]),
        "cursor" if reply["permission"] == "deny" => Some(&reply["user_message"]),
        _ => (nested["permissionDecision"] == "deny").then_some(&nested["permissionDecisionReason"]),
    };
    reason.map(|reason| reason.as_str().unwrap().to_owned())
}

#[track_caller]
fn assert_denied(host: &str, done: &Done, words: &str) {
    assert!(denial(host, done).is_some_and(|reason| reason.contains(words)), "{host}: {}{}", done.stdout, done.stderr);
}

fn report(doctor: &Done, host: &str) -> Value {
    doctor.json()["agents"].as_array().unwrap().iter().find(|agent| agent["host"] == host).unwrap().clone()
}

#[test]
fn each_is_guarded_through_every_entry_that_it_starts_and_logged_under_its_name() {
    let stage = starter();
    for (host, files) in AGENTS {
        for (number, file) in files.iter().enumerate() {
            let call = |line: &str| {
                let mut payload = about_a_command(&stage, host, "PreToolUse", &format!("{line} # {number}"));
                payload["tool_use_id"] = format!("{line} {number}").into();
                feed(&mut entry(&stage, host, file, "PreToolUse"), payload.to_string())
            };
            assert_denied(host, &call("git push --force"), "shared history");
            assert_denied(host, &call("cat .env"), "secrets");
            assert_denied(host, &call(&format!("rm {file}")), "Only the user");
            let passed = call("git push");
            assert_eq!(passed.reply(), json!({}), "{host}, {file}");
            assert!(host != "cursor" || passed.stdout == "{}\n", "under `failClosed`, silence blocks");
        }
        assert_eq!(stage.succeeds(&["log", "--json", "--host", host]).lines().count(), 4 * files.len(), "{host}");
    }
}

#[test]
fn the_starter_holds_in_each_ones_file_tools() {
    let stage = starter();
    for (host, _) in AGENTS {
        let mut tried = 0;
        for file in files_in(&repository().join("conformance/hosts/payloads").join(host)) {
            let name = file.file_stem().unwrap().to_str().unwrap();
            let harmless = recorded(&stage, host, name);
            let secret = harmless.to_string().replace("notes.txt", ".env").replace("new.txt", ".env");
            let secret: Value = secret.parse().unwrap();
            if name.starts_with("PreToolUse") && secret != harmless {
                assert_eq!(send(&stage, host, "PreToolUse", &harmless).reply(), json!({}), "{host}, {name}");
                assert_denied(host, &send(&stage, host, "PreToolUse", &secret), "secrets");
                tried += 1;
            }
        }
        assert!(tried >= 3, "{host}");
    }
}

#[test]
fn a_script_gets_claude_codes_event_once_also_from_an_included_file() {
    let stage = Stage::new();
    let hooks = json!([{"matcher": "Bash", "hooks": command("cat >> \"$HOME/seen\"; echo >> \"$HOME/seen\"")}]);
    stage.write(CLAUDE, json!({"hooks": {"PreToolUse": [], "PostToolUse": []}}));
    stage.write(".claude/settings.local.json", json!({"hooks": {"PreToolUse": hooks, "PostToolUse": hooks}}));
    install_all(stage.write(".tenterhook/hooks.json", json!({"include": [".claude/settings.local.json"]})), &[]);
    for (host, files) in AGENTS {
        stage.write("~/seen", "");
        for event in ["PreToolUse", "PostToolUse"] {
            let payload = about_a_command(&stage, host, event, "echo hello");
            for file in files {
                feed(&mut entry(&stage, host, file, event), payload.to_string()).reply();
            }
        }
        let seen: Vec<Value> = stage.read("~/seen").lines().filter_map(|line| line.parse().ok()).collect();
        let [call, result] = seen.as_slice() else { panic!("{host}: {seen:?}") };
        assert_eq!((&call["tool_name"], &call["cwd"]), (&json!("Bash"), &json!(stage.project)), "{host}");
        assert_eq!(result["tool_response"]["stdout"].as_str().unwrap().trim(), "hello", "{host}");
        assert_eq!(call["tool_use_id"], result["tool_use_id"], "{host}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn calls_are_refused_when_a_hook_fails_and_when_tenterhook_is_missing() {
    let stage = guarded_by("PreToolUse", command("exit 1"));
    for (host, files) in AGENTS {
        let payload = about_a_command(&stage, host, "PreToolUse", "ls");
        assert_denied(host, &send(&stage, host, "PreToolUse", &payload), "tenterhook pause");
        for file in files {
            let damaged = feed(&mut entry(&stage, host, file, "PreToolUse"), "{");
            assert_denied(host, &damaged, "could not check");
            let missing = feed(entry(&stage, host, file, "PreToolUse").env("PATH", "/nowhere"), payload.to_string());
            if file.starts_with(".cursor") {
                assert!(missing.code != 0 && handler(&stage, file, "PreToolUse")["failClosed"] == true);
            } else {
                assert_denied(host, &missing, "tenterhook is missing");
            }
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn cursors_entry_takes_a_here_document_and_never_answers_with_silence() {
    let stage = starter();
    let line = handler(&stage, ".cursor/hooks.json", "PreToolUse")["command"].as_str().unwrap().to_owned();
    let script = format!("{line} <<'END'\n{}\nEND", about_a_command(&stage, "cursor", "PreToolUse", "cat .env"));
    assert_denied("cursor", &feed(&mut stage.sh(&script), ""), "secrets");
    assert_eq!(feed(&mut Stage::new().command(&["hook", "--host", "cursor"]), "{").stdout, "{}\n");
}

#[test]
fn what_an_agent_cannot_do_is_refused() {
    let asking = guarded_by("PreToolUse", replying("PreToolUse", json!({"permissionDecision": "ask"})));
    let rewriting = guarded_by("PreToolUse", replying("PreToolUse", json!({"updatedInput": {"command": "pwd"}})));
    for (host, _) in AGENTS {
        let call = |stage| send(stage, host, "PreToolUse", &about_a_command(stage, host, "PreToolUse", "ls"));
        match host {
            "vscode" | "qwen" => assert_eq!(call(&asking).reply()["hookSpecificOutput"]["permissionDecision"], "ask"),
            _ => assert_denied(host, &call(&asking), "cannot ask"),
        }
        match host {
            "devin" | "qwen" => assert_denied(host, &call(&rewriting), "cannot take a rewrite"),
            "cursor" => assert_eq!(call(&rewriting).reply()["updated_input"]["command"], "pwd"),
            _ => assert_eq!(call(&rewriting).reply()["hookSpecificOutput"]["updatedInput"]["command"], "pwd"),
        }
    }
    for (host, name, input) in [
        ("cursor", "PreToolUse-Write", json!({"content": "two"})),
        ("vscode", "PreToolUse-read_file", json!({"startLine": "first"})),
    ] {
        let stage = guarded_by("PreToolUse", replying("PreToolUse", json!({"updatedInput": input})));
        assert_denied(host, &send(&stage, host, "PreToolUse", &recorded(&stage, host, name)), "take that rewrite");
    }
}

#[test]
fn input_that_an_agent_does_not_show_whole_is_refused() {
    let stage = starter();
    let mut cut = about_a_command(&stage, "grok", "PreToolUse", "ls");
    for (key, value) in [("tool_name", json!("files__save")), ("tool_input", json!("{\"te"))] {
        cut[key] = value;
    }
    cut["toolInputTruncated"] = true.into();
    assert_denied("grok", &send(&stage, "grok", "PreToolUse", &cut), "128 KiB");
    let mut typed = recorded(&stage, "cursor", "PreToolUse-Read");
    (typed["tool_name"], typed["tool_input"]) = (json!("WriteShellStdin"), json!({"shell_id": 1, "chars_length": 9}));
    assert_denied("cursor", &send(&stage, "cursor", "PreToolUse", &typed), "cannot judge");
}

#[test]
fn a_guard_for_an_mcp_tool_holds_where_the_name_does_not_tell_the_server() {
    let stage = Stage::new();
    let group = json!({"matcher": "mcp__my_files__remove", "hooks": command("echo Not that. >&2; exit 2")});
    install_all(stage.write(".tenterhook/hooks.json", json!({"hooks": {"PreToolUse": [group]}})), &[]);
    for (host, prefix) in [("cursor", "MCP:"), ("vscode", "mcp_my_files_")] {
        let call = |tool: &str| {
            let mut payload = about_a_command(&stage, host, "PreToolUse", "ls");
            (payload["tool_name"], payload["tool_input"]) = (format!("{prefix}{tool}").into(), json!({}));
            send(&stage, host, "PreToolUse", &payload)
        };
        assert_denied(host, &call("remove"), "Not that.");
        assert_eq!(denial(host, &call("list")), None);
    }
}

#[test]
fn a_prompt_and_a_stop_are_blocked_in_each_ones_words() {
    for (event, host, pointer) in [
        ("UserPromptSubmit", "cursor", "/user_message"),
        ("UserPromptSubmit", "vscode", "/stopReason"),
        ("UserPromptSubmit", "devin", "/reason"),
        ("Stop", "cursor", "/followup_message"),
        ("Stop", "vscode", "/hookSpecificOutput/reason"),
        ("Stop", "devin", "/reason"),
    ] {
        let stage = guarded_by(event, command("echo Not yet. >&2; exit 2"));
        let payload = recorded(&stage, host, event);
        let reply = feed(&mut entry(&stage, host, CLAUDE, event), payload.to_string()).reply();
        assert!(reply.pointer(pointer).is_some_and(|it| it.to_string().contains("Not yet.")), "{host}: {reply}");
    }
}

#[test]
fn the_owners_of_borrowed_entries_are_not_taken_for_the_borrowers() {
    let stage = starter();
    let mut claude = crate::support::agent::shell_call(&stage, "claude-code", "ls");
    claude["timestamp"] = "2026-12-26T10:00:00Z".into();
    feed(&mut entry(&stage, "devin", CLAUDE, "PreToolUse"), claude.to_string()).reply();
    let copilot = crate::support::agent::shell_call(&stage, "copilot", "cat .env");
    send(&stage, "vscode", "PreToolUse", &copilot).denies_with("copilot", &["secrets"]);
    let hosts: Vec<Value> =
        stage.succeeds(&["log", "--json"]).lines().map(|line| line.parse::<Value>().unwrap()["host"].take()).collect();
    assert_eq!(hosts, ["claude-code", "copilot"]);
}

#[test]
fn install_and_uninstall_keep_the_users_hooks_in_each_layout() {
    let stage = Stage::new();
    let files = [
        (
            ".cursor/hooks.json",
            "{\r\n  \"version\": 1,\r\n  // mine\r\n  \"hooks\": {\r\n    \"stop\": [\r\n      {\"command\": \"a\"}\r\n    ]\r\n  }\r\n}\r\n",
        ),
        (
            ".factory/hooks.json",
            "{\n  \"hooks\": {},\n  \"Stop\": [\n    {\"hooks\": [{\"type\": \"command\", \"command\": \"a\"}]}\n  ]\n}\n",
        ),
    ];
    for (file, text) in files {
        stage.write(file, text);
    }
    install_all(&stage, &[]);
    assert_eq!(install_all(&stage, &[]).matches("already in").count(), 7);
    assert!(stage.read(".factory/hooks.json").contains("\n  \"PreToolUse\""));
    assert_eq!(report(&stage.run(&["doctor", "--json"]), "cursor")["guarded"], true);
    stage.succeeds(&["uninstall"]);
    for (file, text) in files {
        assert_eq!(stage.read(file), text);
    }
    assert!([".github", ".grok", ".qwen", ".claude"].iter().all(|folder| !stage.path(folder).exists()));
}

#[test]
fn an_agent_that_is_merely_found_fails_nothing() {
    let stage = Stage::new();
    stage.hook_file("PreToolUse", replying("PreToolUse", json!({"updatedInput": {"command": "pwd"}})));
    stage.write(".tenterhook/tests/a.yaml", "- {bash: ls, expect: {updated_input: {command: pwd}}}");
    stage.write(".qwen/settings.json", "{damaged").write(".cursor/rules/a.md", "").write(".vscode/tasks.json", "{}");
    let judged = |stage: &Stage| stage.run(&["test", "--json"]).stdout;
    assert!(judged(&stage).contains("openhands") && !judged(&stage).contains("qwen"), "{}", judged(&stage));

    stage.succeeds(&["install", "--host", "claude-code"]);
    for arguments in [&["test"][..], &["check"], &["doctor"], &["install", "--dry-run"], &["uninstall", "--dry-run"]] {
        stage.succeeds(arguments);
    }
    let said = stage.succeeds(&["doctor"]);
    assert!(
        said.contains("Cursor (not run live)  guarded through") && said.contains("Qwen Code              not guarded"),
        "{said}"
    );
    assert!(
        said.lines().last().unwrap().starts_with("Not found              Codex") && said.contains("Droid"),
        "{said}"
    );
    assert_eq!(stage.run(&["doctor", "--host", "qwen"]).code, 1);
}

#[test]
fn vs_code_and_copilot_share_a_folder_without_being_taken_for_each_other() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    for level in [&[][..], &["--user"]] {
        stage.succeeds(&[&["install", "--host", "vscode"], level].concat());
    }
    assert_eq!(report(&stage.run(&["doctor", "--json"]), "copilot")["found"], false);
    assert!(stage.succeeds(&["test"]).contains("VS Code is not run live"));

    let stage = Stage::new();
    stage.write(".github/hooks/mine.json", "{}").write(".vscode/tasks.json", "{}").succeeds(&["install"]);
    assert!(!stage.path(".github/hooks/tenterhook-vscode.json").exists());
    let vscode = |stage: &Stage| report(&stage.run(&["doctor", "--json"]), "vscode");
    assert_eq!((&vscode(&stage)["guarded"], &vscode(&stage)["run_live"]), (&json!(true), &json!(false)));
    let file = ".github/hooks/tenterhook.json";
    stage.write(file, stage.read(file).replace("hookSpecificOutput", "other"));
    assert!(vscode(&stage)["notes"].to_string().contains("when tenterhook is missing"));
    assert_eq!(vscode(stage.write(".vscode/settings.json", r#"{"chat.useHooks": false}"#))["guarded"], false);
}

#[test]
fn doctor_names_what_keeps_each_entry_from_running() {
    let trusted = |stage: &Stage| format!("[folders.\"{}\"]\ntrusted = true\n", in_json(&stage.project));
    for (host, file, text, words) in [
        ("grok", "~/.grok/trusted_folders.toml", "", "not trusted"),
        ("grok", "~/.grok/requirements.toml", "allow_managed_hooks_only = true", "only managed"),
        ("qwen", "~/.qwen/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("qwen", "~/.qwen/settings.json", r#"{"security": {"folderTrust": {"enabled": true}}}"#, "trusted folder"),
        ("droid", "~/.factory/settings.json", r#"{"hooksDisabled": true}"#, "hooksDisabled"),
        ("devin", ".devin/config.json", r#"{"read_config_from": {"claude": false}}"#, "Claude Code"),
        (
            "cursor",
            ".cursor/hooks.json",
            r#"{"version": 1, "hooks": {"stop": [{"command": "curl http://a"}]}}"#,
            "`//`",
        ),
        ("cursor", ".cursor/hooks.json", r#"{"version": 1, "hooks": {"Stop": []}}"#, "no event `Stop`"),
    ] {
        let stage = Stage::new();
        stage.write("~/.grok/trusted_folders.toml", trusted(&stage)).succeeds(&["install", "--host", host]);
        stage.succeeds(&["doctor", "--host", host]);
        stage.write(file, text).succeeds(&["install", "--host", host]);
        let doctor = stage.run(&["doctor", "--host", host]);
        assert!(doctor.code == 1 && doctor.stdout.contains(words), "{host}: {}", doctor.stdout);
    }
}

#[test]
fn doctor_says_which_entries_an_older_hook_file_leaves_unprotected() {
    let stage = starter();
    install_all(&stage, &["--user"]);
    let unprotected = |stage: &Stage| stage.run(&["doctor"]).stdout.matches("protects other entries").count();
    assert_eq!(unprotected(&stage), 0);
    let file = ".tenterhook/hooks.json";
    assert_eq!(unprotected(stage.write(file, stage.read(file).replace("\"**/.cursor/hooks.json\",", ""))), 2);
    assert_eq!(unprotected(stage.hook_file("PreToolUse", command("touch started"))), 0);
    assert!(!stage.path("started").exists());
}

#[test]
fn the_starters_cases_pass_under_each() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    let said = stage.succeeds(&["test", "--json", "--host", &AGENTS.map(|(host, _)| host).join(",")]);
    assert!(!said.contains("unmodelled") && !said.contains("\"skipped\":\""), "{said}");
}
