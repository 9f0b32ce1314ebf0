//! Reads and changes the file that holds an entry, whatever its kind.

use serde_json::{Value, json};

use super::{Group, edit, plugin, relay, script, toml};
use crate::agents::profile::entry::{EntryFormat, FileKind};

/// The file's hooks as a JSON settings file would hold them.
pub fn parse(text: &str, format: &EntryFormat) -> anyhow::Result<Value> {
    let handlers = match format.kind {
        FileKind::Json => return edit::parse(text, format.layout),
        FileKind::TomlByEvent => return toml::parse(text),
        FileKind::Toml => toml::handlers(text)?,
        FileKind::Plugin(_) => plugin::handlers(text)?,
        FileKind::Scripts => script::handlers(text),
        FileKind::Relay => Vec::new(),
    };
    let mut events = serde_json::Map::new();
    for handler in handlers {
        let groups = events.entry(handler["event"].as_str().unwrap_or_default()).or_insert_with(|| json!([]));
        if let Some(groups) = groups.as_array_mut() {
            groups.push(json!({"hooks": [handler]}));
        }
    }
    Ok(json!({"hooks": events}))
}

/// The file with exactly these groups as its entry. On both sides, none means that there is no such file.
pub fn with_entry(text: Option<&str>, format: &EntryFormat, groups: &[Group]) -> anyhow::Result<Option<String>> {
    match format.kind {
        FileKind::Json => edit::with_entry(text, format, groups),
        FileKind::Toml | FileKind::TomlByEvent => toml::with_entry(text, format.kind, groups),
        FileKind::Plugin(source) => plugin::with_entry(text, source, groups),
        FileKind::Scripts => script::with_entry(text, groups.first()),
        FileKind::Relay => relay::with_entry(text, !groups.is_empty()),
    }
}

/// What is wrong with a file's text beside the hooks that [`parse`] finds in it.
pub fn damage(text: &str, format: &EntryFormat) -> Option<&'static str> {
    match format.kind {
        FileKind::Plugin(_) => plugin::damage(text),
        FileKind::Scripts => script::damage(text),
        FileKind::Relay => relay::damage(text),
        FileKind::Json | FileKind::Toml | FileKind::TomlByEvent => None,
    }
}
