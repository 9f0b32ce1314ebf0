//! Cursor's entry, and what makes it drop the file.

use tenterhook::Environment;
use tenterhook_core::base::json;

use crate::agents::profile::entry::{EntryFile, EntryFormat, Layout, OnWindows};
use crate::agents::profile::managed::{Managed, by_system};

pub const ENTRY: EntryFormat = EntryFormat {
    managed: Some(Managed { layout: Layout::Flat, ..Managed::at(|_| Some(SYSTEM_DIR.into()), "hooks.json") }),
    empty_file: "{\n  \"version\": 1\n}\n",
    layout: Layout::Flat,
    // It may put the payload after the command, as a here-document. A last resort there would get it in tenterhook's place.
    fail_closed_key: Some("failClosed"),
    borrowed_from: &["claude-code"],
    starts_borrowed: |_, _, _| true,
    why_dropped,
    on_windows: OnWindows::POWERSHELL,
    ..EntryFormat::at(".cursor/hooks.json", "hooks.json")
};

const SYSTEM_DIR: &str = by_system("/etc/cursor", "/Library/Application Support/Cursor", r"C:\ProgramData\Cursor");

/// Its events besides those of the entry.
const OTHER_EVENTS: &[&str] = &[
    "beforeShellExecution",
    "afterShellExecution",
    "beforeMCPExecution",
    "afterMCPExecution",
    "beforeReadFile",
    "afterFileEdit",
    "beforeTabFileRead",
    "afterTabFileEdit",
    "afterAgentResponse",
    "afterAgentThought",
    "subagentStart",
    "workspaceOpen",
];

fn why_dropped(file: &EntryFile, _: &Environment) -> Option<String> {
    if let Err(error) = json::parse(&without_comments(file.text)) {
        return Some(format!("it takes no trailing comma, and `//` starts a comment even in a string: {error}"));
    }
    if file.root["version"].as_u64().is_none_or(|version| version == 0) {
        return Some("it lacks `\"version\": 1`".to_owned());
    }
    for (name, handlers) in file.root["hooks"].as_object().into_iter().flatten() {
        if !OTHER_EVENTS.contains(&name.as_str()) && super::events().iter().all(|event| event.own != name) {
            return Some(format!("it has no event `{name}`"));
        }
        let is_a_hook = |handler: &serde_json::Value| handler["command"].is_string() || handler["prompt"].is_string();
        if !handlers.as_array().is_some_and(|handlers| handlers.iter().all(is_a_hook)) {
            return Some(format!("`{name}` must be a list of hooks, each with a `command` or a `prompt`"));
        }
    }
    None
}

/// Cuts comments out as Cursor does, with no regard for strings.
fn without_comments(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code)).collect();
    let mut text = lines.join("\n");
    while let Some(start) = text.find("/*")
        && let Some(length) = text[start + 2..].find("*/")
    {
        text.replace_range(start..start + length + 4, "");
    }
    text
}
