//! Replays the recorded conversations through a `Session`, which has to supply what spans their events.

use serde_json::{Value, json};
use tenterhook::{Engine, Environment, Event, block_on};

use crate::conformance::windows::reason_to_leave_out;
use crate::support::{Stage, feed, in_json, repository};

#[test]
fn a_session_carries_over_what_claude_code_does() {
    let recording = std::fs::read_to_string(repository().join("conformance/conversations/claude-code.jsonl")).unwrap();
    assert!(!recording.is_empty());
    for line in recording.lines() {
        let stage = Stage::new();
        let line = line.replace("@PROJECT@", &in_json(&stage.project));
        let case: Value = serde_json::from_str(&line.replace("@HOME@", &in_json(&stage.home))).unwrap();
        if cfg!(unix) || reason_to_leave_out(&case).is_none() {
            assert_eq!(observe(&case, &stage), case["expect"], "{}", case["id"]);
        }
    }
}

fn observe(case: &Value, stage: &Stage) -> Value {
    for (name, content) in case["files"].as_object().unwrap() {
        stage.write(name, content.as_str().map_or_else(|| content.to_string(), str::to_owned));
    }
    let probe = json!([{"hooks": [{"type": "command", "command": "cat > ~/stop.json"}]}]);
    stage.write(".claude/settings.local.json", json!({"hooks": {"Stop": probe, "SubagentStop": probe}}));
    let vars = case["env"].as_object().into_iter().flatten().map(|(name, value)| (name, value.as_str().unwrap()));
    let environment = Environment::new(&stage.project).with_home(&stage.home).with_vars(vars);
    let environment = environment.with_vars(stage.vars());
    let session = Engine::load(environment).session();

    let (mut kept_working, mut stop_hook_active, mut echoed) = (Vec::new(), Vec::new(), Vec::new());
    for payload in case["events"].as_array().unwrap() {
        let mut payload = payload.clone();
        let is_stop = payload.as_object_mut().unwrap().shift_remove("stop_hook_active").is_some();
        let event = Event::from_value(payload).unwrap();
        let verdict = block_on(session.run(event.clone()));
        let command = event.tool_input()["command"].as_str().unwrap_or_default();
        if is_stop {
            kept_working.push(verdict.is_blocked());
            let sent: Value = serde_json::from_str(&stage.read("~/stop.json")).unwrap();
            stop_hook_active.push(sent["stop_hook_active"].clone());
        } else if event.name() == "PreToolUse" && command.starts_with("echo ") {
            echoed.push(feed(&mut stage.sh(&(session.env_script() + command)), "").stdout.trim().to_owned());
        }
    }
    json!({"kept_working": kept_working, "stop_hook_active": stop_hook_active, "echoed": echoed})
}
