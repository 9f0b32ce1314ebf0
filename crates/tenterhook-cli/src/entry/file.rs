//! Reads and changes the file that holds an entry, whatever its kind.

use serde_json::{Value, json};

use super::{Group, edit, plugin, script, toml};
use crate::agents::profile::entry::{EntryFormat, FileKind};

/// The file's hooks as a JSON settings file would hold them.
pub fn parse(text: &str, format: &EntryFormat) -> anyhow::Result<Value> {
    let handlers = match format.kind {
        FileKind::Json => return edit::parse(text, format.layout),
        FileKind::Toml => toml::handlers(text)?,
        FileKind::Plugin(_) => plugin::handlers(text)?,
        FileKind::Scripts => script::handlers(text),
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

/// The file with exactly these groups as its entry. With none, and nothing else left, the result is empty.
pub fn with_entry(text: &str, format: &EntryFormat, groups: &[Group]) -> anyhow::Result<String> {
    match format.kind {
        FileKind::Json => edit::with_entry(text, format, groups),
        FileKind::Toml => toml::with_entry(text, groups),
        FileKind::Plugin(source) => plugin::with_entry(text, source, groups),
        FileKind::Scripts => script::with_entry(text, groups.first()),
    }
}
