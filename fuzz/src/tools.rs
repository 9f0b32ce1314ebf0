//! An embedding program's tool map, and a call of one of its tools: `[map, name, input]` as JSON.

use serde_json::{Value, json};
use tenterhook::{Engine, Event, Tools};

use crate::scene::{self, ENVIRONMENT};

const GUARD: &str = r#"{"hooks": {"PreToolUse": [{"hooks": [
    {"type": "rule", "commands": ["git push -f"], "decision": "deny"},
    {"type": "rule", "paths": [".env"], "decision": "deny"}
]}]}}"#;

pub fn fuzz(input: &[u8]) {
    let Ok((map, name, call)) = serde_json::from_slice::<(Value, String, Value)>(input) else { return };
    let Ok(tools) = Tools::from_value(map) else { return };
    let tools = tools.with("sure", "Bash", &[("line", "command")]).expect("Claude Code has Bash");
    let hooks = scene::load(&[(".tenterhook/hooks.json", GUARD)]);
    let engine = Engine::builder(ENVIRONMENT.clone()).tools(tools).build_with(hooks);
    engine.run_blocking(&Event::pre_tool_use(&name, call));
    let verdict = engine.run_blocking(&Event::pre_tool_use("sure", json!({"line": "git push -f"})));
    assert!(verdict.is_blocked(), "one tool's row has hidden another's call");
}
