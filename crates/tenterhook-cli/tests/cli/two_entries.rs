//! With two entries a call is judged once, and never by neither.

use std::io::Write;
use std::process::Child;

use serde_json::{Value, json};

use crate::support::agent::{command, replying, shell_call};
use crate::support::{Stage, feed, files_in, spawn};

fn guarded(handlers: Value) -> Stage {
    let stage = Stage::new();
    stage.hook_file("PreToolUse", handlers).succeeds(&["trust", "--yes"]);
    stage
}

fn start(stage: &Stage, flags: &[&str], call: &Value) -> Child {
    let mut child = spawn(&mut stage.command(&[&["hook", "--host", "claude-code"], flags].concat()));
    child.stdin.take().unwrap().write_all(call.to_string().as_bytes()).unwrap();
    child
}

/// A guard that notes each run. The first waits for the file `go`, and all refuse.
const SLOW_AT_FIRST: &str = "echo run >> runs; \
    set -C; if true 2>/dev/null >first; then n=0; \
    until [ -e go ] || [ ! -e first ] || [ $((n += 1)) = 600 ]; do sleep 0.05; done; fi; \
    echo Refused. >&2; exit 2";

fn wait_for_the_first_run(stage: &Stage) {
    while !stage.path("first").exists() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

fn denies(child: Child) -> bool {
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().contains("Refused.")
}

#[test]
fn the_second_entry_decides_if_the_first_is_killed() {
    let stage = guarded(command(SLOW_AT_FIRST));
    let call = shell_call(&stage, "claude-code", "ls");
    let mut first = start(&stage, &[], &call);
    wait_for_the_first_run(&stage);
    let second = start(&stage, &["--user"], &call);
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(denies(second));
    assert_eq!(stage.write("go", "").read("runs"), "run\nrun\n");
}

#[test]
fn the_second_entry_repeats_the_ruling_of_a_first_that_is_still_at_work() {
    let stage = guarded(command(SLOW_AT_FIRST));
    let call = shell_call(&stage, "claude-code", "ls");
    let first = start(&stage, &[], &call);
    wait_for_the_first_run(&stage);
    let second = start(&stage, &["--user"], &call);
    stage.write("go", "");
    assert!(denies(second) && denies(first));
    assert_eq!(stage.read("runs"), "run\n");
}

#[test]
fn two_equal_calls_each_get_the_verdict_in_whatever_order_they_reach_the_entries() {
    let rewriter = replying("PreToolUse", json!({"updatedInput": {"command": "ls -l"}}));
    for (handlers, expected) in [(command("echo Refused. >&2; exit 2"), r#""decision":"deny""#), (rewriter, "ls -l")] {
        let stage = guarded(handlers);
        let call = shell_call(&stage, "gemini", "ls").to_string();
        for flags in [&[][..], &["--user"], &["--user"], &[]] {
            let done = feed(&mut stage.command(&[&["hook", "--host", "gemini"], flags].concat()), &call);
            assert!(done.stdout.contains(expected), "{}", done.stdout);
        }
    }
}

#[test]
fn an_agent_that_joins_the_reasons_of_its_entries_gets_the_reason_from_one() {
    let stage = guarded(command("echo Refused. >&2; exit 2"));
    let call = shell_call(&stage, "gemini", "ls").to_string();
    let replies = [&[][..], &["--user"]]
        .map(|flags| feed(&mut stage.command(&[&["hook", "--host", "gemini"], flags].concat()), &call).json());
    assert_eq!(replies.each_ref().map(|reply| &reply["decision"]), ["deny", "deny"]);
    assert_eq!(replies.each_ref().map(|reply| &reply["reason"]), ["Refused.", "The call was not made."]);
}

#[test]
fn a_held_session_lock_costs_no_verdict() {
    let stage = guarded(json!([{"type": "rule", "commands": ["sudo"], "decision": "deny", "reason": "No sudo."}]));
    let send = |line: &str| stage.hook("claude-code", &shell_call(&stage, "claude-code", line));
    send("pwd");
    let files = files_in(&stage.path("~/.local/state/tenterhook/sessions"));
    let held: Vec<_> = files.iter().map(|file| std::fs::File::open(file).unwrap()).collect();
    held.iter().for_each(|file| file.lock().unwrap());
    let harmless = send("ls");
    assert!(
        harmless.denial("claude-code").is_none() && harmless.stdout.contains("holds its lock"),
        "{}",
        harmless.stdout
    );
    send("sudo ls").denies_with("claude-code", &["No sudo."]);
}

#[test]
fn what_is_kept_for_another_entry_or_a_later_event_holds_no_secret() {
    let rewriter = replying("PreToolUse", json!({"updatedInput": {"command": "API_KEY=hunter2 ls"}}));
    let adviser = replying("PreToolUse", json!({"additionalContext": "Use API_KEY=hunter2"}));
    let refuser = command("echo No API_KEY=hunter2 >&2; exit 2");
    for (host, handlers, expected) in [
        ("gemini", rewriter, ["API_KEY=hunter2 ls"; 2]),
        ("codex", refuser, ["No API_KEY=hunter2", "No API_KEY=[masked]"]),
        ("openhands", adviser, [""; 2]),
    ] {
        let stage = guarded(handlers);
        let call = shell_call(&stage, host, "ls").to_string();
        for (flags, expected) in [&[][..], &["--user"]].into_iter().zip(expected) {
            let done = feed(&mut stage.command(&[&["hook", "--host", host], flags].concat()), &call);
            assert!(done.stdout.contains(expected), "{host}: {}", done.stdout);
        }
        let kept = ["sessions", "log"].map(|name| files_in(&stage.path(&format!("~/.local/state/tenterhook/{name}"))));
        let kept: String = kept.concat().iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
        assert!(kept.contains("[masked]") && !kept.contains("hunter2"), "{host}: {kept}");
        assert_eq!(stage.succeeds(&["log", "--json"]).lines().count(), 1);
    }
}
