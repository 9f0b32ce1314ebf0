//! `tenterhook log`, on lines that the real writer has written.

mod durability;
mod fleet;
mod forms;
mod otlp;
mod page;
mod pairing;

use std::io::Write;
use std::path::PathBuf;
use std::process::Child;

use serde_json::{Value, json};
use tenterhook::{AuditLog, Environment, Event, Verdict};
use tenterhook_core::audit::Judged;
use tenterhook_core::event::IdOrigin;

use crate::support::{Done, Stage, feed, repository};

const FOLDER: &str = "~/.local/state/tenterhook/log";

/// A Bash call's event in the session `s`. An empty id is left out.
fn bash(name: &str, id: &str, command: &str) -> Event {
    let event = Event::pre_tool_use("Bash", json!({"command": command})).with("hook_event_name", name);
    event.with("session_id", "s").with("tool_use_id", id)
}

fn write(stage: &Stage, event: &Event) {
    write_as(stage, "claude-code", event, json!({}));
}

/// Logs an event, whose verdict has the given fields.
fn write_as(stage: &Stage, host: &str, event: &Event, fields: Value) {
    let mut verdict = json!(Verdict::proceed(event));
    verdict.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let verdict = &serde_json::from_value(verdict).unwrap();
    let log = AuditLog::new(&Environment::new(&stage.project).with_home(&stage.home).with_vars(stage.vars()));
    log.record(Judged { host, event, verdict, origin: IdOrigin::Given, result_is_unclear: host == "codex" }).unwrap();
}

/// One whole line of somebody's log: a call that has ended so, this many hours ago.
fn line_of(user: &str, project: &str, id: &str, ending: &str, hours_ago: i64) -> String {
    let time = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours_ago);
    let line = json!({
        "v": 1, "time": time.to_string(), "host": "codex", "event": "PostToolUse",
        "project": format!("/home/{user}/{project}-clone"), "repository": format!("https://git.example/acme/{project}"),
        "user": user, "machine": format!("{user}-laptop"), "session_id": project, "tool_use_id": id, "tool_name": "Bash",
        "ending": ending, "subject": id, "content": {"tool_input": {"command": id}, "data": {}},
    });
    format!("{line}\n")
}

/// Two people's logs, in `fleet/`.
fn fleet() -> Stage {
    let stage = Stage::new();
    let file = format!("{}.000.jsonl", tenterhook_core::audit::store::day_of(jiff::Timestamp::now()));
    let one = [("shop", "a", "blocked", 240), ("shop", "c", "succeeded", 5), ("blog", "e", "blocked", 2)];
    let two = [("shop", "b", "blocked", 50), ("shop", "d", "blocked", 3), ("shop", "f", "failed", 1)];
    for (user, calls) in [("one", one), ("two", two)] {
        let lines = calls.map(|(project, id, ending, hours_ago)| line_of(user, project, id, ending, hours_ago));
        stage.write(&format!("fleet/{user}/log/{file}"), lines.concat());
    }
    stage
}

fn blocked_by(name: &str, reason: &str) -> Value {
    let hook = json!({"name": name, "source": "f", "outcome": "decided", "decision": "block", "duration_ms": 1.0});
    json!({"decision": "block", "reason": reason, "hooks": [hook]})
}

fn files(stage: &Stage) -> Vec<PathBuf> {
    let all = std::fs::read_dir(stage.path(FOLDER)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = all.filter(|path| path.extension().unwrap() == "jsonl").collect();
    files.sort();
    files
}

fn append(stage: &Stage, bytes: impl AsRef<[u8]>) {
    let mut file = std::fs::File::options().append(true).open(files(stage).pop().unwrap()).unwrap();
    file.write_all(bytes.as_ref()).unwrap();
}

#[track_caller]
fn lines(done: &Done) -> Vec<Value> {
    assert_eq!(done.code, 0, "{}", done.stderr);
    done.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The named fields of each call.
#[track_caller]
fn calls(stage: &Stage, keys: &[&str]) -> Value {
    let pick = |call: Value| keys.iter().map(|key| call[key].clone()).collect::<Value>();
    lines(&stage.run(&["log", "--json"])).into_iter().map(pick).collect()
}

/// A log as the first release stored it. Every later release must read it, so it is never edited.
fn version_1() -> PathBuf {
    repository().join("crates/tenterhook-cli/tests/fixtures/log-v1")
}

fn read_version_1(args: &[&str]) -> Done {
    let stage = Stage::new();
    feed(stage.command(&["log"]).args(args).arg("--dir").arg(version_1()).env("TZ", "UTC"), "")
}

/// Ends a process that would run for ever, also when its test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
