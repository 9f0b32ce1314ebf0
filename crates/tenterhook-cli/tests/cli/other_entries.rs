//! The entries that are not JSON: plugins, scripts and TOML tables.

use serde_json::{Value, json};

use crate::support::agent::{recorded, replying};
use crate::support::{BINARY, Stage, feed, files_in, repository};

/// Each agent, with its entry's file for the user.
const AGENTS: [(&str, &str); 5] = [
    ("opencode", "~/.config/opencode/plugins/tenterhook.js"),
    ("kilo", "~/.config/kilo/plugins/tenterhook.js"),
    ("pi", "~/.pi/agent/extensions/tenterhook.js"),
    ("cline", "~/.cline/hooks/PreToolUse.zsh"),
    ("kimi", KIMI),
];
const KIMI: &str = "~/.kimi-code/config.toml";

/// Hands a recorded call to a plugin as its agent would. Gives the call's `input` afterwards, and any `refusal`.
pub fn through_plugin(stage: &Stage, host: &str, file: &str, command: &str) -> Value {
    let mut call = recorded(stage, host, if host == "pi" { "tool_call-bash" } else { "tool.execute.before-bash" });
    *call.pointer_mut(if host == "pi" { "/input/command" } else { "/output/args/command" }).unwrap() = command.into();
    let mut node = stage.program(which::which("node").unwrap().to_str().unwrap());
    node.arg(repository().join("crates/tenterhook-cli/tests/fixtures/load_plugin.mjs")).arg(stage.path(file));
    feed(&mut node, call.to_string()).json()
}

fn problems(stage: &Stage, host: &str) -> String {
    stage.run(&["doctor", "--host", host, "--json"]).json()["agents"][0]["problems"].to_string()
}

#[test]
fn each_is_installed_found_sound_tested_and_removed() {
    for (host, file) in AGENTS {
        let stage = Stage::new();
        stage.succeeds(&["init"]);
        stage.succeeds(&["install", "--user", "--host", host]);
        assert!(stage.read(file).contains(BINARY), "{host}");
        assert!(stage.succeeds(&["install", "--user", "--host", host]).contains("already in"));
        assert_eq!(problems(&stage, host), "[]");
        let case = json!([{"name": "entry", "write": stage.path(file), "expect": {"decision": "block"}}]);
        stage.write(".tenterhook/tests/entry.yaml", case).succeeds(&["test", "--host", host]);
        stage.succeeds(&["uninstall", "--user"]);
        assert!(!stage.path(file).parent().unwrap().exists(), "{host}");
    }
}

#[test]
fn a_project_is_left_as_it_was_found() {
    let stage = Stage::new();
    stage.succeeds(&["install", "--host=opencode", "--host=kilo", "--host=pi", "--host=cline"]);
    assert_eq!(files_in(&stage.project).len(), 3 + 8);
    stage.succeeds(&["uninstall"]);
    assert_eq!(stage.project.read_dir().unwrap().count(), 1);
}

#[test]
fn a_file_of_the_same_name_that_is_the_users_is_never_touched() {
    for (host, file) in [("opencode", ".opencode/plugins/tenterhook.js"), ("cline", ".cline/hooks/PostToolUse.zsh")] {
        let stage = Stage::new();
        let done = stage.write(file, "mine").run(&["install", "--host", host]);
        assert!(done.code == 1 && done.stderr.replace('\\', "/").contains(file), "{}", done.stderr);
        stage.succeeds(&["uninstall"]);
        assert_eq!((stage.read(file).as_str(), files_in(&stage.project).len()), ("mine", 1));
    }
}

#[test]
fn a_users_own_powershell_hook_keeps_its_name_and_doctor_says_what_that_costs() {
    let (stage, file) = (Stage::new(), ".cline/hooks/PreToolUse.ps1");
    stage.write(file, "mine").succeeds(&["install", "--host", "cline"]);
    let report = stage.succeeds(&["doctor", "--host", "cline"]);
    assert!(report.contains("PreToolUse.ps1 is not tenterhook's"), "{report}");
    stage.succeeds(&["uninstall"]);
    assert_eq!((stage.read(file).as_str(), files_in(&stage.project).len()), ("mine", 1));
}

#[test]
fn doctor_finds_a_damaged_file_but_not_other_line_endings() {
    for (host, file) in [
        ("opencode", ".opencode/plugins/tenterhook.js"),
        ("cline", ".cline/hooks/PostToolUse.zsh"),
        ("cline", ".cline/hooks/PostToolUse.ps1"),
    ] {
        let stage = Stage::new();
        stage.succeeds(&["install", "--host", host]);
        let text = stage.read(file);
        assert_eq!(problems(stage.write(file, text.replace('\n', "\r\n")), host), "[]");
        assert!(problems(stage.write(file, &text[..text.len() - 20]), host).contains(file));
        stage.succeeds(&["install", "--host", host]);
        assert_eq!(stage.read(file), text);
    }
}

#[test]
#[cfg_attr(windows, ignore = "it puts sh scripts in the command's place, in a directory whose name Windows forbids")]
fn a_plugin_obeys_the_verdict_and_refuses_on_any_failure() {
    for (host, file) in [AGENTS[0], AGENTS[2]] {
        let stage = Stage::new();
        let program = "~/it's `a` ${b} \"c\" \u{2028}*/tenterhook";
        std::fs::create_dir_all(stage.path(program).parent().unwrap()).unwrap();
        assert_eq!(feed(stage.program("cp").arg(BINARY).arg(stage.path(program)), "").code, 0);
        let mut install = stage.program(stage.path(program).to_str().unwrap());
        assert_eq!(feed(install.args(["install", "--user", "--host", host]), "").code, 0);
        assert_eq!(problems(&stage, host), "[]");
        let call = |command| through_plugin(&stage, host, file, command);

        stage.succeeds(&["init"]);
        assert_eq!(call("ls"), json!({"input": {"command": "ls"}}));
        assert!(call("git push -f")["refusal"].as_str().unwrap().contains("shared history"));
        stage.hook_file("PreToolUse", replying("PreToolUse", json!({"updatedInput": {"command": "pwd"}})));
        stage.succeeds(&["trust", "--yes"]);
        assert_eq!(call("ls"), json!({"input": {"command": "pwd"}}));

        for broken in
            ["", "echo {}", "echo null", "echo text", r#"echo '{"decision": "proceed"}'; exit 1"#, "kill -9 $$"]
        {
            stage.write(program, format!("#!/bin/sh\n{broken}\n"));
            assert!(call("ls")["refusal"].as_str().is_some_and(|it| it.contains("has crashed")), "{host}: {broken}");
        }
        stage.write(program, "#!/bin/sh\nexec sleep 600\n").write(file, stage.read(file).replace(":610", ":0.01"));
        assert!(call("ls")["refusal"].as_str().unwrap().contains("no reply after"));
        std::fs::remove_file(stage.path(program)).unwrap();
        assert!(call("ls")["refusal"].as_str().unwrap().contains("is missing"));
    }
}

#[test]
fn a_toml_file_is_given_back_byte_for_byte() {
    let theirs = "[[hooks]] # mine\nevent = 'Stop'\ncommand = \"\"\"\n[[hooks]]\n\"\"\"\n";
    for original in [
        format!("# é\nmodel = 'a' # b\n\n{theirs}\n[loop]\nsteps = 1\n# last\n"),
        format!("\u{feff}{}", theirs.replace('\n', "\r\n")),
        "model = 'a'".to_owned(),
        "hooks = [] # none yet\n[loop]\n".to_owned(),
        "hooks = [\n  { event = 'Stop', command = 'a' }, # mine\n]\n".to_owned(),
    ] {
        let stage = Stage::new();
        stage.write(KIMI, &original).succeeds(&["install", "--user", "--host", "kimi"]);
        assert_eq!(problems(&stage, "kimi"), "[]", "{original}");
        stage.succeeds(&["uninstall", "--user"]);
        assert_eq!(stage.read(KIMI), original);
    }
}

#[test]
fn kimi_has_no_project_level_and_drops_every_hook_for_one_flaw() {
    let stage = Stage::new();
    let done = stage.run(&["install", "--host", "kimi"]);
    assert!(done.code == 1 && done.stdout.contains("--user") && !stage.path(KIMI).exists(), "{}", done.stdout);

    let done = stage.write(KIMI, "a = 1\napi_key = \"swordfish").run(&["install", "--user", "--host", "kimi"]);
    assert!(done.stderr.contains("line 2") && !done.stderr.contains("swordfish"), "{}", done.stderr);

    for flaw in ["timeout = 610", "onFailure = 'block'"] {
        stage.write(KIMI, format!("[[hooks]]\nevent = 'Stop'\ncommand = 'a'\n{flaw}\n"));
        stage.succeeds(&["install", "--user", "--host", "kimi"]);
        assert!(problems(&stage, "kimi").contains("does not load this file"), "{flaw}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn cline_keeps_running_after_a_refusal_only_where_that_is_safe() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    stage.succeeds(&["install", "--host", "cline"]);
    let reply = |name: &str, input: Value| {
        let mut payload = recorded(&stage, "cline", "PreToolUse-run_commands");
        payload["tool_call"] = json!({"id": "call", "name": name, "input": input});
        feed(stage.program("sh").arg(".cline/hooks/PreToolUse.zsh"), payload.to_string()).reply()
    };
    assert_eq!(reply("run_commands", json!({"commands": ["ls", "pwd"]})), json!({}));
    for input in [
        json!("cat .env"),
        json!({"commands": 1, "cmd": "cat .env"}),
        json!([{"command": "cat", "args": [".env"]}]),
        json!({}),
    ] {
        assert_eq!(reply("run_commands", input.clone())["overrideInput"], false, "{input}");
    }
    assert_eq!(reply("files__read", json!({"path": ".env"}))["cancel"], true);
    stage.write("~/.cline/hooks/pretooluse.py", "");
    assert_eq!(reply("run_commands", json!("cat .env"))["cancel"], true);
}

#[test]
fn recorded_calls_pair_with_their_results_in_the_log() {
    for (host, events) in [
        ("kimi", ["PreToolUse-Edit", "PostToolUse-Edit", "PreToolUse-Bash-failed", "PostToolUseFailure-Bash-failed"]),
        (
            "cline",
            [
                "PreToolUse-editor-edit",
                "PostToolUse-editor-edit",
                "PreToolUse-run_commands-failed",
                "PostToolUse-run_commands-failed",
            ],
        ),
    ] {
        let stage = Stage::new();
        for event in events {
            stage.hook(host, &recorded(&stage, host, event)).reply();
        }
        let log = stage.succeeds(&["log", "--json"]);
        let calls: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let edit = json!({"file_path": stage.path("notes.txt"), "old_string": "alpha", "new_string": "beta"});
        assert_eq!((&calls[0]["tool_input"], &calls[0]["status"]), (&edit, &json!("succeeded")), "{host}");
        assert!(calls.len() == 2 && calls[1]["error"].as_str().unwrap().starts_with("Exit code 3"), "{log}");
    }
}
