//! Kimi's entry. One table that it does not like makes it drop every hook.

use tenterhook::Environment;

use crate::agents::profile::entry::{EntryFile, EntryFormat, FileKind, OnWindows};
use crate::agents::profile::settings::{self, Found};

pub const ENTRY: EntryFormat = EntryFormat {
    kind: FileKind::Toml,
    has_project_level: false,
    why_dropped,
    on_windows: OnWindows::CMD,
    ..EntryFormat::at(".kimi-code/config.toml", "config.toml")
};

pub const LONGEST_TIMEOUT: u64 = 600;

const KEYS: &[&str] = &["event", "matcher", "command", "timeout"];

/// Those that it knows beside the ones of the entry.
const OTHER_EVENTS: &[&str] = &[
    "Interrupt",
    "Notification",
    "PermissionRequest",
    "PermissionResult",
    "PreCompact",
    "SessionHeartbeat",
    "StopFailure",
    "TaskStarted",
    "TurnStarted",
    "UserPromptQueued",
];

fn why_dropped(file: &EntryFile, _: &Environment) -> Option<String> {
    settings::handlers(file.root)
        .iter()
        .find_map(|found| Some(format!("its hook for `{}` {}", found.event, flaw(found)?)))
}

fn flaw(Found { event, handler, .. }: &Found) -> Option<String> {
    if !OTHER_EVENTS.contains(event) && super::events().iter().all(|known| known.own != *event) {
        return Some("names no event".to_owned());
    }
    if let Some(key) = handler.as_object()?.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Some(format!("has the key `{key}`"));
    }
    if handler["command"].as_str().is_none_or(str::is_empty) {
        return Some("has no `command`".to_owned());
    }
    if handler.get("matcher").is_some_and(|matcher| !matcher.is_string()) {
        return Some("has a `matcher` that is not text".to_owned());
    }
    let is_allowed = handler.get("timeout")?.as_u64().is_some_and(|seconds| (1..=LONGEST_TIMEOUT).contains(&seconds));
    (!is_allowed).then(|| format!("has a `timeout` that is not from 1 to {LONGEST_TIMEOUT}"))
}
