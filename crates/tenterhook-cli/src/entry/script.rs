//! The entry for one event as a shell script that is all tenterhook's.

use serde_json::{Value, json};

use super::{Group, generated};

/// It has the script run after other hooks of its name. The first line still chooses `sh`.
pub const EXTENSION: &str = "zsh";

/// It keeps a carriage return out of the command's last word.
const LINE_END: &str = " #";

pub fn handlers(text: &str) -> Vec<Value> {
    if !generated::is_ours(text) {
        return Vec::new();
    }
    let handler = |line: &str| {
        let command = line.strip_suffix(LINE_END)?;
        let event = command.split_once(" --event ")?.1.split(' ').next()?;
        Some(json!({"event": event, "command": command}))
    };
    text.lines().filter_map(handler).collect()
}

pub fn damage(text: &str) -> Option<&'static str> {
    let commands = text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty());
    let is_whole = text.lines().next() == Some("#!/bin/sh") && commands.count() == 1;
    (!is_whole).then_some(generated::CHANGED_SCRIPT)
}

pub fn with_entry(text: Option<&str>, group: Option<&Group>) -> anyhow::Result<Option<String>> {
    let command = group.and_then(|group| group.value["hooks"][0]["command"].as_str());
    generated::replace(text, command.map(|line| format!("#!/bin/sh\n# {}\n{line}{LINE_END}\n", generated::comment())))
}
