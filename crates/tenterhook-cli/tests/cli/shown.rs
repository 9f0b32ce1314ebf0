//! What the person at the agent's terminal is shown. `conformance/hosts/interactive.py` looks at the real screens.

use serde_json::{Value, json};

use crate::support::Stage;
use crate::support::agent::{command, payload, shell_call};

fn rule(decision: &str) -> Value {
    json!({"type": "rule", "commands": [format!("touch {decision}")], "decision": decision, "reason": "The reason."})
}

#[test]
fn a_refusal_has_its_reason_once_where_the_agent_shows_it() {
    let stage = Stage::new();
    let mut failing = command("if grep -q 'touch fail'; then echo The reason. >&2; exit 1; fi")[0].take();
    failing["name"] = "faulty".into();
    stage.hook_file("PreToolUse", json!([rule("deny"), rule("ask"), failing])).succeeds(&["trust", "--yes"]);
    let messages = |host, line| {
        let reply = stage.hook(host, &shell_call(&stage, host, line)).reply();
        reply["systemMessage"].to_string().matches("The reason.").count()
    };
    for line in ["touch deny", "touch fail", "touch ask"] {
        assert_eq!(["claude-code", "gemini", "codex"].map(|host| messages(host, line)), [1, 1, 0], "{line}");
    }
}

#[test]
fn a_lasting_notice_is_said_once_a_turn() {
    let stage = Stage::new();
    stage.hook_file("PreToolUse", json!([rule("deny")])).succeeds(&["trust", "--yes"]);
    stage.hook_file("PreToolUse", json!([rule("ask")]));
    for host in ["claude-code", "codex", "gemini", "copilot"] {
        let is_said = |event| {
            let mut payload = payload(&stage, host, event);
            payload["session_id"] = "one".into();
            stage.hook(host, &payload).stdout.contains("has changed")
        };
        let events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"];
        assert_eq!(events.map(is_said), [true, false, false, false], "{host}");
        // The second turn is interrupted.
        let events = ["UserPromptSubmit", "PreToolUse", "UserPromptSubmit", "Stop"];
        assert_eq!(events.map(is_said), [true, false, true, false], "{host}");
    }
}

#[test]
fn geminis_entry_has_a_name_which_the_user_may_change() {
    let (stage, file) = (Stage::new(), ".gemini/settings.json");
    stage.succeeds(&["install", "--host", "gemini"]);
    let renamed = stage.read(file).replace(r#""name": "tenterhook""#, r#""name": "mine""#);
    assert_eq!(renamed.matches("\"mine\"").count(), renamed.matches("hook --host").count());
    stage.write(file, &renamed).succeeds(&["install", "--host", "gemini"]);
    assert_eq!(stage.read(file), renamed);
}
