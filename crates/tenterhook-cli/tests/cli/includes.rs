//! An included hook is left to the agent only where the agent is sure to run it, and to run it rightly.

use serde_json::{Value, json};

use crate::support::agent::{command, payload, recorded};
use crate::support::{Stage, feed, in_json};

const DENY: &str = "echo no >&2; exit 2";

fn including(file: &str, hooks: Value) -> Stage {
    let stage = Stage::new();
    stage.write(file, json!({"hooks": hooks})).write(".tenterhook/hooks.json", json!({"include": [file]}));
    stage.succeeds(&["trust", "--yes"]);
    stage
}

#[test]
fn codex_keeps_only_the_hooks_that_are_trusted_reviewed_and_on() {
    // Codex gave the hash for this hook.
    let stage = including(".codex/hooks.json", json!({"PreToolUse": [{"matcher": "Bash", "hooks": command("true")}]}));
    let hash = "sha256:39057ebd30cc98418da09c661f1ff844e076ba83820ea7f8a14b085993f1a440";
    let trust = format!("[projects.{:?}]\ntrust_level = \"trusted\"\n", stage.project);
    let key = format!("[hooks.state.\"{}:pre_tool_use:0:0\"]\n", in_json(&stage.path(".codex/hooks.json")));
    let review = format!("{key}trusted_hash = \"{hash}\"\n");
    let forget = || {
        for folder in ["sessions", "log"] {
            std::fs::remove_dir_all(stage.path("~/.local/state/tenterhook").join(folder)).unwrap();
        }
    };
    let is_run_by_us = |config: &str| {
        stage.write("~/.codex/config.toml", config);
        let call = payload(&stage, "codex", "PreToolUse").to_string();
        feed(&mut stage.command(&["hook", "--host", "codex", "--user"]), call).reply();
        let log = stage.succeeds(&["log", "--json", "--last", "1"]);
        forget();
        log.contains(".codex/hooks.json")
    };
    assert!(!is_run_by_us(&format!("{trust}{review}")));
    assert!(is_run_by_us(&trust));
    assert!(is_run_by_us(&review));
    assert!(is_run_by_us(&format!("{trust}{review}enabled = false\n")));
    assert!(is_run_by_us(&format!("{trust}{}", review.replace("3905", "0000"))));
    // In a repository inside the project, Codex does not see the file.
    stage.write("~/.codex/config.toml", format!("{trust}{review}")).write("inner/.git/HEAD", "");
    let mut inside = stage.command(&["hook", "--host", "codex"]);
    feed(inside.current_dir(stage.path("inner")), payload(&stage, "codex", "PreToolUse").to_string()).reply();
    assert!(stage.succeeds(&["log", "--json"]).contains(".codex/hooks.json"));
    forget();

    stage.write("~/.codex/work.config.toml", format!("{key}enabled = false\n"));
    assert!(is_run_by_us(&format!("{trust}{review}")));
}

#[test]
fn a_handler_that_the_agent_lacks_is_run() {
    let guard = json!([{"type": "mcp_tool", "server": "absent", "tool": "judge", "onFailure": "block"}]);
    for (host, file) in [("copilot", ".claude/settings.json"), ("codex", ".codex/hooks.json")] {
        let stage = including(file, json!({"PreToolUse": [{"matcher": "Bash", "hooks": guard}]}));
        stage.hook(host, &payload(&stage, host, "PreToolUse")).denies_with(host, &["absent"]);
    }
}

#[test]
fn a_file_that_copilot_drops_for_one_handler_is_run_whole() {
    let others = [
        ("Stop", json!({"type": "prompt", "prompt": "Done?"})),
        ("PostToolUse", json!({"type": "mcp_tool", "server": "a", "tool": "b"})),
        ("PermissionRequest", json!({"type": "http", "url": "http://127.0.0.1:9/"})),
    ];
    for (event, other) in others {
        let hooks = json!({"PreToolUse": [{"matcher": "Bash", "hooks": command(DENY)}], event: [{"hooks": [other]}]});
        let stage = including(".claude/settings.json", hooks);
        stage.hook("copilot", &payload(&stage, "copilot", "PreToolUse")).denies_with("copilot", &["no"]);
    }
}

#[test]
fn the_hooks_that_copilot_would_run_wrongly_do_their_job() {
    let stage = including(
        ".claude/settings.json",
        json!({
            "PreToolUse": [{"matcher": "Read", "hooks": command(&format!("grep -q file_path && {{ {DENY}; }}"))}],
            "SessionStart": [{"hooks": command("echo remember this")}],
            "Stop": [{"hooks": command(DENY)}],
        }),
    );
    let reply = |name| stage.hook("copilot", &recorded(&stage, "copilot", name)).reply();
    assert_eq!(reply("PreToolUse-Read")["permissionDecision"], "deny");
    assert_eq!(reply("SessionStart")["additionalContext"], "remember this");
    assert_eq!(reply("Stop")["decision"], "block");
}

#[test]
fn a_shell_guard_is_left_to_copilot_unless_it_denies_in_words_that_copilot_ignores() {
    let guard = command("\"$CLAUDE_PROJECT_DIR\"/guard.sh");
    let stage = including(".claude/settings.json", json!({"PreToolUse": [{"matcher": "Bash", "hooks": guard}]}));
    let denial = |script: &str| {
        stage.write("guard.sh", format!("#!/bin/sh\n{script}\n"));
        stage.hook("copilot", &payload(&stage, "copilot", "PreToolUse")).denial("copilot")
    };
    assert_eq!(denial(DENY), None);
    assert_eq!(denial(r#"echo '{"decision": "block", "reason": "no"}'"#).as_deref(), Some("no"));
}
