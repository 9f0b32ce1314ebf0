//! The entry as a JavaScript module that is all tenterhook's: a table of command lines, the code that starts them, and
//! the agent's own part.

use anyhow::Context;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Group, generated};
use crate::agents::profile::settings;

const TABLE_START: &str = "const ENTRY = ";
/// It is followed by a hash of the rest, by which the code of another release is told from damaged code.
const CHECKSUM_START: &str = "// Checksum: ";
const SHARED: &str = include_str!("plugin.js");

/// Each row of the table, with its words joined to a `command`.
pub fn handlers(text: &str) -> anyhow::Result<Vec<Value>> {
    if !generated::is_ours(text) {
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
pub fn with_entry(text: Option<&str>, source: &str, groups: &[Group]) -> anyhow::Result<Option<String>> {
    let rows: String = groups.iter().map(|group| format!("  {},\n", row(group))).collect();
    let code = generated::with_plain_line_endings(&format!("\n{TABLE_START}[\n{rows}];\n\n{SHARED}\n{source}"));
    let module = || format!("// {}\n{CHECKSUM_START}{}\n{code}", generated::comment(), checksum(&code));
    generated::replace(text, (!groups.is_empty()).then(module))
}

pub fn damage(text: &str) -> Option<&'static str> {
    let text = generated::with_plain_line_endings(text.trim_start_matches('\u{feff}'));
    let is_whole = match text.split_once(CHECKSUM_START) {
        Some((head, rest)) => {
            let (written, code) = rest.split_once('\n').unwrap_or_default();
            written == checksum(code) && head.lines().all(|line| line.starts_with("//") || line.trim().is_empty())
        }
        // Without a checksum, only a file that was cut short can be told.
        None => text.contains("\nexport ") && matches!(text.trim_end().lines().last(), Some("}" | "};")),
    };
    (!is_whole).then_some("its code was changed or cut short")
}

fn checksum(code: &str) -> String {
    format!("{:.32x}", Sha256::digest(code.trim_end()))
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
