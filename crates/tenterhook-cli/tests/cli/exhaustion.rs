//! `hook` on a machine that has run out of something. Where a guard cannot run, a gate blocks with the cause. Where
//! only the log or the state cannot be written, the verdict stands.

#![expect(unsafe_code, reason = "std cannot set limits")]

use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;

use crate::support::agent::{HOSTS, command, own_name, payload, shell_call};
use crate::support::{BINARY, Done, Stage, feed};

const HOST: &str = "claude-code";

/// A rule against `deploy`, and approved guards that stop `sudo` and must see every prompt.
fn guarded() -> Stage {
    let stage = Stage::new();
    let rule = json!({"type": "rule", "commands": ["deploy"], "decision": "deny", "reason": "No deploys."});
    let script = "read -r event; case $event in *sudo*) echo No sudo. >&2; exit 2; esac";
    let guard = json!({"type": "command", "command": script, "onFailure": "block"});
    let hooks = json!({"PreToolUse": [{"hooks": [rule, guard]}], "UserPromptSubmit": [{"hooks": [guard]}]});
    stage.write(".tenterhook/hooks.json", json!({"hooks": hooks})).succeeds(&["trust", "--yes"]);
    stage
}

fn limited(mut command: Command, resource: i32, most: libc::rlim_t) -> Command {
    let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
    // SAFETY: `setrlimit` is safe after a fork, and the pointer is valid for the call.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(resource as _, &limit) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        })
    };
    command
}

fn hook(stage: &Stage, host: &str) -> Command {
    stage.command(&["hook", "--host", host, "--event", own_name(host, "PreToolUse")])
}

#[track_caller]
fn call(stage: &Stage, host: &str, command: &mut Command, line: &str) -> Done {
    let done = feed(command, shell_call(stage, host, line).to_string());
    assert!(!format!("{}{}", done.stdout, done.stderr).contains("panicked"), "{}{}", done.stdout, done.stderr);
    done
}

/// Gives the reply to a harmless call.
#[track_caller]
fn assert_verdicts_stand(stage: &Stage, host: &str, command: &mut Command) -> String {
    call(stage, host, command, "deploy").denies_with(host, &["No deploys."]);
    call(stage, host, command, "sudo ls").denies_with(host, &["No sudo."]);
    let harmless = call(stage, host, command, "ls");
    assert_eq!(harmless.denial(host), None);
    harmless.stdout
}

#[test]
fn however_few_descriptors_are_left_a_guard_runs_or_its_event_blocks_with_the_cause() {
    let (stage, cause) = (guarded(), format!("(os error {})", libc::EMFILE));
    let with = |most| limited(hook(&stage, HOST), libc::RLIMIT_NOFILE as _, most);
    // With three, the system cannot load the program.
    let too_few = (4..64).take_while(|most| {
        let Some(reason) = call(&stage, HOST, &mut with(*most), "ls").denial(HOST) else { return false };
        assert!(reason.contains(&cause), "{most}: {reason}");
        let prompt = feed(&mut with(*most), payload(&stage, HOST, "UserPromptSubmit").to_string()).reply();
        assert!(prompt["decision"] == "block" && prompt.to_string().contains(&cause), "{most}: {prompt}");
        true
    });
    assert_verdicts_stand(&stage, HOST, &mut with(too_few.last().unwrap() + 1));
}

#[test]
fn without_processes_or_threads_a_gate_blocks_with_the_cause_and_rules_still_hold() {
    let stage = guarded();
    // The limit does not bind root, and another user may not reach the build folder.
    let copy = stage.home.with_file_name("tenterhook");
    assert_eq!(feed(stage.program("cp").arg(BINARY).arg(&copy), "").code, 0);
    let is_root = feed(stage.program("chown").args(["-R", "65534"]).arg(copy.parent().unwrap()), "").code == 0;
    for host in HOSTS {
        let mut command = stage.program(copy.to_str().unwrap());
        command.args(["hook", "--host", host]);
        if is_root {
            command.uid(65534);
        }
        let command = &mut limited(command, libc::RLIMIT_NPROC as _, 0);
        let cause = format!("(os error {})", libc::EAGAIN);
        call(&stage, host, command, "ls").denies_with(host, &["failed to start", &cause, "tenterhook pause"]);
        call(&stage, host, command, "deploy").denies_with(host, &["No deploys."]);
    }
}

#[test]
fn where_no_file_may_grow_the_verdicts_stand_and_the_user_is_told() {
    let stage = guarded();
    for host in HOSTS {
        let reply = assert_verdicts_stand(&stage, host, &mut limited(hook(&stage, host), libc::RLIMIT_FSIZE as _, 0));
        let is_told = reply.contains("not in the audit log") && reply.contains("state directory cannot be written");
        assert!(host != HOST || is_told, "{reply}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_the_log_on_a_full_disk_the_verdicts_stand_and_the_user_is_told() {
    let stage = guarded();
    let folder = stage.path("~/.local/state/tenterhook/log");
    std::fs::create_dir_all(&folder).unwrap();
    let today = tenterhook_core::audit::store::day_of(jiff::Timestamp::now());
    for day in [today, today.tomorrow().unwrap()] {
        std::os::unix::fs::symlink("/dev/full", folder.join(format!("{day}.000.jsonl"))).unwrap();
    }
    let reply = assert_verdicts_stand(&stage, HOST, &mut hook(&stage, HOST));
    assert!(reply.contains("No space left on device"), "{reply}");
}

#[test]
fn without_a_home_the_approval_is_gone_so_a_gate_blocks_with_that_cause_every_time() {
    let stage = guarded();
    stage.write("file", "");
    let gone = stage.home.with_file_name("gone");
    // With HOME unset or empty the system would name the real one.
    for home in [gone.clone(), stage.path("file/home"), "no/absolute/path".into()] {
        for host in HOSTS {
            let mut command = hook(&stage, host);
            call(&stage, host, command.env("HOME", &home), "ls").denies_with(host, &["home folder", "is missing"]);
            call(&stage, host, &mut command, "deploy").denies_with(host, &["No deploys."]);
        }
    }
    assert!(!gone.exists());
}

#[test]
fn without_a_home_rules_alone_give_the_same_verdicts() {
    let stage = Stage::new();
    stage.hook_file("PreToolUse", json!([{"type": "rule", "commands": ["deploy"], "decision": "deny"}]));
    std::fs::remove_dir(&stage.home).unwrap();
    for host in HOSTS {
        let denies = |line| call(&stage, host, &mut hook(&stage, host), line).denial(host).is_some();
        assert_eq!([denies("deploy"), denies("ls")], [true, false], "{host}");
    }
}

#[test]
fn a_closed_stream_or_a_reader_that_has_gone_changes_no_verdict() {
    let stage = Stage::new();
    stage.hook_file("PreToolUse", command("grep -q force && exit 2; exit 0"));
    for line in [
        "tenterhook run --bash force <&- >&- 2>&-; echo $?",
        "{ { sleep 0.2; tenterhook run --bash force; echo $? >&3; } | true; } 3>&1",
    ] {
        assert_eq!(feed(stage.program("sh").args(["-c", line]), "").stdout, "2\n", "{line}");
    }
}
