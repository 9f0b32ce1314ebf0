//! A patch, as a tool's input and inside a shell line.

use serde_json::json;
use tenterhook::Event;

use crate::scene::RULES;

pub fn fuzz(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let run = |tool, text: &str| RULES.run_blocking(&Event::pre_tool_use(tool, json!({"command": text})));
    run("apply_patch", &text);
    run("Bash", &format!("apply_patch <<'END'\n{text}\nEND"));
    assert!(run("apply_patch", &format!("*** Begin Patch\n{text}\n*** Delete File: .env\n")).is_blocked());
}
