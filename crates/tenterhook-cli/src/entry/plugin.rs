//! The entry as a JavaScript module that is all tenterhook's: a table of command lines, the code that starts them, and
//! the agent's own part.

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::Group;
use crate::agents::profile::settings;

const MARK: &str = "// Written by `tenterhook install`";
const TABLE_START: &str = "const ENTRY = ";
const SHARED: &str = include_str!("plugin.js");

/// Each row of the table, with its words joined to a `command`.
pub fn handlers(text: &str) -> anyhow::Result<Vec<Value>> {
    if !is_ours(text) {
        return Ok(Vec::new());
    }
    let table = text.split_once(TABLE_START).and_then(|(_, rest)| Some(format!("{}]", rest.split_once("\n];")?.0)));
    let rows = table.and_then(|table| settings::parse(&table).ok());
    let mut rows = rows.as_ref().and_then(Value::as_array).context("its table of events is damaged")?.clone();
    rows.retain(Value::is_object);
    for row in &mut rows {
        let words = row["words"].as_array().into_iter().flatten().filter_map(Value::as_str);
        row["command"] = shlex::try_join(words)?.into();
    }
    Ok(rows)
}

/// `source` is the agent's part.
pub fn with_entry(text: &str, source: &str, groups: &[Group]) -> anyhow::Result<String> {
    if groups.is_empty() {
        return Ok(if is_ours(text) { String::new() } else { text.to_owned() });
    }
    ensure!(is_ours(text) || text.trim().is_empty(), "tenterhook did not write it; give it another name");
    let rows: String = groups.iter().map(|group| format!("  {},\n", row(group))).collect();
    let module = format!("{MARK}, which replaces any change.\n\n{TABLE_START}[\n{rows}];\n\n{SHARED}\n{source}");
    // Git may have changed the line endings.
    let plain = |text: &str| text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    Ok(if plain(text) == plain(&module) { text.to_owned() } else { module })
}

fn is_ours(text: &str) -> bool {
    text.contains(MARK)
}

/// No shell reads the words, and as JSON they stay text in JavaScript.
fn row(group: &Group) -> Value {
    let handler = &group.value["hooks"][0];
    let words = handler["command"].as_str().and_then(shlex::split);
    let mut row = json!({"event": group.event, "words": words, "timeout": handler["timeout"]});
    if let Some(reason) = handler.get("lastResort") {
        row["lastResort"] = reason.clone();
    }
    row
}
