//! `hook` under each agent, from the payloads that the agents really send.

use serde_json::{Value, json};

use crate::support::agent::{HOSTS, command, own_name, payload, recorded, replying, shell_call};
use crate::support::{Stage, feed, spawn};

fn approved(event: &str, handlers: Value) -> Stage {
    let stage = Stage::new();
    stage.hook_file(event, handlers).succeeds(&["trust", "--yes"]);
    stage
}

fn starter() -> Stage {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    stage.install_all(&[]);
    stage
}

fn lines(stage: &Stage, file: &str) -> Vec<Value> {
    stage.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_starter_holds_in_every_agents_shell_and_no_objection_is_no_approval() {
    let stage = starter();
    for host in HOSTS {
        let call = |line| feed(&mut stage.entry(host, false, "PreToolUse"), shell_call(&stage, host, line).to_string());
        call("git push --force").denies_with(host, &["shared history"]);
        call("git push origin +main").denies_with(host, &["shared history"]);
        call("cat .env").denies_with(host, &["secrets"]);
        for line in
            ["rm -r .tenterhook", "echo > .claude/settings.json", "tenterhook trust --yes", "tenterhook uninstall"]
        {
            call(line).denies_with(host, &["Only the user"]);
        }
        assert_eq!(call("git push && cat .tenterhook/hooks.json").reply(), json!({}), "{host}");
    }
}

#[test]
fn the_starter_holds_in_every_agents_file_tools() {
    let stage = starter();
    let tools = [
        ("codex", "PreToolUse-apply_patch-add PreToolUse-apply_patch-update"),
        ("gemini", "BeforeTool-read_file BeforeTool-write_file BeforeTool-replace"),
        ("copilot", "PreToolUse-Read PreToolUse-Write PreToolUse-Edit PreToolUse-Edit-patch"),
    ];
    for (host, name) in tools.iter().flat_map(|(host, names)| names.split(' ').map(move |name| (*host, name))) {
        let harmless = recorded(&stage, host, name);
        assert_eq!(stage.hook(host, &harmless).reply(), json!({}), "{name}");
        let secret = serde_json::from_str(&harmless.to_string().replace("notes.txt", ".env")).unwrap();
        stage.hook(host, &secret).denies_with(host, &["secrets"]);
    }
    let path = stage.path(".env");
    for (host, tool, input) in [
        ("claude-code", "Read", json!({"file_path": path})),
        ("openhands", "file_editor", json!({"command": "view", "path": path})),
    ] {
        let mut call = payload(&stage, host, "PreToolUse");
        (call["tool_name"], call["tool_input"]) = (tool.into(), input);
        stage.hook(host, &call).denies_with(host, &["secrets"]);
    }
}

#[test]
fn a_guard_sees_claude_codes_names_and_absolute_paths() {
    let stage = approved("PreToolUse", command("cat >> ~/seen"));
    for (host, name) in
        [("codex", "PreToolUse-apply_patch-update"), ("gemini", "BeforeTool-replace"), ("copilot", "PreToolUse-Edit")]
    {
        stage.hook(host, &recorded(&stage, host, name));
        let seen = lines(&stage, "~/seen").pop().unwrap();
        assert_eq!((&seen["hook_event_name"], &seen["tool_name"]), (&json!("PreToolUse"), &json!("Edit")), "{name}");
        assert_eq!(std::path::Path::new(seen["tool_input"]["file_path"].as_str().unwrap()), stage.path("notes.txt"));
        assert_eq!(seen["tool_input"]["new_string"].as_str().unwrap().trim(), "two");
    }
}

#[test]
fn a_rewrite_goes_back_in_the_agents_form_or_is_refused() {
    let stage = approved("PreToolUse", replying("PreToolUse", json!({"updatedInput": {"command": "echo safe"}})));
    let reply = |host| stage.hook(host, &payload(&stage, host, "PreToolUse"));
    let safe = json!({"command": "echo safe"});
    assert_eq!(
        reply("claude-code").reply()["hookSpecificOutput"],
        json!({"hookEventName": "PreToolUse", "updatedInput": safe})
    );
    let codex = json!({"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": safe});
    assert_eq!(reply("codex").reply(), json!({"hookSpecificOutput": codex}));
    assert_eq!(reply("gemini").reply()["hookSpecificOutput"]["tool_input"], safe);
    assert_eq!(
        reply("copilot").reply(),
        json!({"modifiedArgs": {"command": "echo safe", "description": "Scripted step"}})
    );
    reply("openhands").denies_with("openhands", &["cannot take a rewrite", "echo safe"]);
}

#[test]
fn an_agent_that_cannot_ask_refuses_and_says_so() {
    let stage = approved(
        "PreToolUse",
        json!([{"type": "rule", "commands": ["deploy"], "decision": "ask", "reason": "Costly."}]),
    );
    for host in HOSTS {
        let done = stage.hook(host, &shell_call(&stage, host, "deploy"));
        match host {
            "claude-code" | "copilot" => {
                assert!(done.stdout.contains(r#""permissionDecision":"ask""#), "{}", done.stdout)
            }
            _ => done.denies_with(host, &["cannot ask", "Costly."]),
        }
    }
}

#[test]
fn context_reaches_the_model_at_once_or_on_the_next_event_that_takes_any() {
    let context = |host, reply: Value| match host {
        "copilot" | "openhands" => reply["additionalContext"].clone(),
        _ => reply["hookSpecificOutput"]["additionalContext"].clone(),
    };
    for event in ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"] {
        let stage = approved(event, replying(event, json!({"additionalContext": "mind this"})));
        for host in HOSTS {
            let mut reply = stage.hook(host, &payload(&stage, host, event)).reply();
            let later = match (host, event) {
                ("gemini", "PreToolUse") => Some("PostToolUse"),
                ("openhands", "PreToolUse" | "PostToolUse") => Some("UserPromptSubmit"),
                _ => None,
            };
            if let Some(later) = later {
                reply = stage.hook(host, &payload(&stage, host, later)).reply();
            }
            assert_eq!(context(host, reply), "mind this", "{host} {event}");
        }
    }
}

#[test]
fn a_prompt_and_a_stop_are_blocked_in_the_agents_words_and_the_ninth_stop_goes_through() {
    for event in ["UserPromptSubmit", "Stop"] {
        let stage = approved(event, command("echo not yet >&2; exit 2"));
        for host in HOSTS {
            let reply = || stage.hook(host, &payload(&stage, host, event)).reply();
            let is_uncapped = event == "Stop" && matches!(host, "codex" | "gemini" | "openhands");
            for _ in 0..if is_uncapped { 8 } else { 1 } {
                let (reply, word) = (reply(), if matches!(host, "gemini" | "openhands") { "deny" } else { "block" });
                assert_eq!((&reply["decision"], &reply["reason"]), (&json!(word), &json!("not yet")), "{host} {event}");
            }
            assert_eq!(reply()["decision"].is_null(), is_uncapped, "{host} {event}");
        }
    }
}

#[test]
fn every_failure_of_a_guard_blocks_and_names_the_way_back() {
    // Windows has no signals, and Git Bash shifts the number into the exit code.
    let killed = if cfg!(windows) { "exit code 2304" } else { "SIGKILL" };
    for (line, cause) in
        [("exit 1", "exit code 1"), ("./gone.sh", "127"), ("kill -9 $$", killed), ("echo '{bad}'", "invalid")]
    {
        let stage = approved("PreToolUse", command(line));
        for host in HOSTS {
            stage.hook(host, &payload(&stage, host, "PreToolUse")).denies_with(host, &[cause, "tenterhook pause"]);
        }
    }
}

#[test]
fn the_deadline_ends_before_the_agents_for_a_hook_that_hangs_and_a_stdin_that_stays_open() {
    let stage = approved("PreToolUse", command("sleep 600"));
    let args = ["hook", "--host", "gemini", "--timeout", "2"];
    let call = payload(&stage, "gemini", "PreToolUse").to_string();
    feed(&mut stage.command(&args), call).denies_with("gemini", &["tenterhook pause"]);

    let mut child = spawn(&mut stage.command(&args));
    let _open = child.stdin.take();
    let reply: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(reply["decision"], "deny");
}

#[test]
fn an_unreadable_payload_blocks_a_gate_and_nothing_else() {
    let stage = starter();
    for host in HOSTS {
        for payload in ["", "{\"tool_na", "[]"] {
            feed(&mut stage.entry(host, false, "PreToolUse"), payload)
                .denies_with(host, &["the event", "tenterhook pause"]);
        }
        feed(&mut stage.command(&["hook", "--host", host]), "{}").denies_with(host, &["the event"]);
        let stop = feed(&mut stage.command(&["hook", "--host", host, "--event", own_name(host, "Stop")]), "{");
        assert!(stop.reply()["decision"].is_null());
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn a_missing_binary_blocks_a_gate_and_nothing_else() {
    let stage = starter();
    for host in HOSTS {
        let without = |event| {
            feed(stage.entry(host, false, event).env("PATH", "/nowhere"), payload(&stage, host, event).to_string())
        };
        without("PreToolUse").denies_with(host, &["is missing", "cargo install"]);
        let stop = without("Stop");
        assert_eq!((stop.code, stop.stdout.as_str()), (if host == "gemini" { 1 } else { 127 }, ""));
    }
}

#[test]
fn a_project_without_a_hook_file_is_no_error() {
    let stage = Stage::new();
    for host in HOSTS {
        let done = stage.hook(host, &payload(&stage, host, "PreToolUse"));
        assert_eq!((done.reply(), done.stderr), (json!({}), String::new()));
    }
}

#[test]
fn each_event_runs_once_under_all_entries_and_equal_events_each_run() {
    let stage = Stage::new();
    stage.hook_file("PreToolUse", command("echo >> ~/ran")).install_all(&[]);
    stage.install_all(&["--user"]);
    for host in HOSTS {
        stage.write("~/ran", "");
        let borrowed = (host == "copilot").then_some(("claude-code", false));
        for _ in 0..2 {
            for (owner, is_users) in [(host, true), (host, false)].into_iter().chain(borrowed) {
                feed(&mut stage.entry(owner, is_users, "PreToolUse"), payload(&stage, host, "PreToolUse").to_string())
                    .reply();
            }
        }
        assert_eq!(stage.read("~/ran"), "\n\n", "{host}");
    }
}

#[test]
fn claude_codes_entry_speaks_copilots_protocol_to_copilot() {
    let stage = starter();
    let call = recorded(&stage, "copilot", "PreToolUse-Read").to_string().replace("notes.txt", ".env");
    feed(&mut stage.entry("claude-code", false, "PreToolUse"), call).denies_with("copilot", &["secrets"]);
}

#[test]
fn a_made_up_id_survives_a_rewrite_and_equal_calls() {
    let stage = Stage::new();
    let rewrite = replying("PreToolUse", json!({"updatedInput": {"command": "echo safe"}}));
    let log = |file: &str| json!({"hooks": command(&format!("cat >> ~/{file}"))});
    stage.write(".tenterhook/hooks.json", json!({"hooks": {"PreToolUse": [log("before"), {"matcher": "Bash", "hooks": rewrite}], "PostToolUse": [log("after")]}}));
    stage.succeeds(&["trust", "--yes"]);
    for host in ["gemini", "copilot"] {
        let mut result = payload(&stage, host, "PostToolUse");
        result["tool_input"]["command"] = "echo safe".into();
        let call = payload(&stage, host, "PreToolUse");
        [&call, &call, &result, &result].iter().for_each(|payload| drop(stage.hook(host, payload)));
    }
    let ids =
        |file| lines(&stage, file).iter().map(|it| it["tool_use_id"].as_str().unwrap().to_owned()).collect::<Vec<_>>();
    assert_eq!(ids("~/before"), ids("~/after"));
    assert_eq!(ids("~/before").iter().collect::<std::collections::BTreeSet<_>>().len(), 4);
}

#[test]
fn a_failed_shell_call_is_a_failure_wherever_the_agent_lets_that_be_known() {
    let stage = approved("PostToolUseFailure", command("cat >> ~/seen"));
    for (host, name) in [("gemini", "AfterTool-run_shell_command-failed"), ("copilot", "PostToolUse-Bash-failed")] {
        stage.hook(host, &recorded(&stage, host, name));
        stage.hook(host, &payload(&stage, host, "PostToolUse"));
    }
    let errors: Vec<_> =
        lines(&stage, "~/seen").iter().map(|it| it["error"].as_str().unwrap().trim().to_owned()).collect();
    assert_eq!(errors, ["Exit code 3\noops", "Exit code 3\noops"]);
}

#[test]
fn an_include_runs_under_the_agents_that_do_not_run_it_themselves() {
    let stage = Stage::new();
    stage.write(
        ".claude/settings.json",
        json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": command("exit 1")}]}}),
    );
    stage.write(".tenterhook/hooks.json", json!({"include": [{"path": ".claude/settings.json", "strict": true}]}));
    stage.install_all(&[]);
    let blocked = || HOSTS.map(|host| stage.hook(host, &payload(&stage, host, "PreToolUse")).denial(host).is_some());
    assert_eq!(blocked(), [false, true, true, false, true]);
    assert!(
        stage
            .run(&["doctor"])
            .stdout
            .contains("Claude Code runs .claude/settings.json itself, so `strict` cannot hold")
    );

    // Copilot does not run it in a folder that is not trusted, nor with an empty matcher in it.
    let call = payload(&stage, "copilot", "PreToolUse").to_string();
    feed(&mut stage.command(&["hook", "--host", "copilot", "--user"]), call.replace("canary", "other"))
        .denies_with("copilot", &["exit code 1"]);
    stage
        .write(".claude/settings.json", stage.read(".claude/settings.json").replace("\"Bash\"", "\"\""))
        .succeeds(&["trust", "--yes"]);
    assert_eq!(blocked(), [false, true, true, true, true]);

    // Now no agent runs it, so the approved copy does.
    stage.write(".claude/settings.json", "{}");
    assert_eq!(blocked(), [true; 5]);
}
