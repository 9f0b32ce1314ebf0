//! A shell line, through rules and `if`.

use serde_json::json;
use tenterhook::{Decision, Event};

use crate::scene::RULES;

pub fn fuzz(input: &[u8]) {
    let line = String::from_utf8_lossy(input);
    let decision = |tool, line: &str| RULES.run_blocking(&Event::pre_tool_use(tool, json!({"command": line}))).decision;
    decision(if input.len().is_multiple_of(8) { "PowerShell" } else { "Bash" }, &line);
    // Bash runs the first line before it has read the second.
    assert_ne!(decision("Bash", &format!("git push -f\n{line}")), Decision::Proceed, "a command was missed");
}
