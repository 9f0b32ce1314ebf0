//! The entry in a TOML file, as `[[hooks]]` tables. Every other line stays as it is.

use std::ops::Range;

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::{Value, json};
use tenterhook_core::config::entry::does_more;
use toml::de::{DeTable, DeValue};

use super::Group;
use crate::agents::profile::settings::program_of;

/// Every table in the file's `hooks`.
pub fn handlers(text: &str) -> anyhow::Result<Vec<Value>> {
    match parse(text)?.get("hooks") {
        Some(hooks) => hooks.as_array().cloned().context("its `hooks` is not a list"),
        None => Ok(Vec::new()),
    }
}

pub fn with_entry(text: &str, groups: &[Group]) -> anyhow::Result<String> {
    let wanted: Vec<Value> = groups.iter().map(table_of).collect();
    let (present, others): (Vec<Value>, Vec<Value>) = handlers(text)?.into_iter().partition(is_entry);
    if present == wanted {
        return Ok(text.to_owned());
    }
    if let Some(entry) = present.iter().find(|entry| does_more(entry["command"].as_str().unwrap_or_default())) {
        bail!("its entry for {} starts another command too; give that a hook of its own", entry["event"]);
    }

    let (bom, body) = text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 });
    let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let lacks_last_newline = !body.is_empty() && !body.ends_with('\n');
    let mut body = if lacks_last_newline { format!("{body}{newline}") } else { body.to_owned() };
    while let Some(parts) = first_entry(&body)? {
        for part in parts.into_iter().rev() {
            body.replace_range(part, "");
        }
    }
    add(&mut body, &wanted, newline)?;
    if lacks_last_newline && body.ends_with(newline) {
        body.truncate(body.len() - newline.len());
    }

    let (now_present, now_others): (Vec<Value>, Vec<Value>) = handlers(&body)?.into_iter().partition(is_entry);
    ensure!(now_present == wanted && now_others == others, "its `hooks` has a form that tenterhook cannot edit");
    Ok(if body.is_empty() { body } else { format!("{bom}{body}") })
}

fn parse(text: &str) -> anyhow::Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    // The error's own text quotes the line, which may hold a key.
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("{} on line {}", error.message(), before.matches('\n').count() + 1)
    })
}

fn is_entry(handler: &Value) -> bool {
    program_of(handler).is_some()
}

fn table_of(group: &Group) -> Value {
    let handler = &group.value["hooks"][0];
    json!({"event": group.event, "command": handler["command"], "timeout": handler["timeout"]})
}

/// The stretches of text that make up the first of tenterhook's tables, in order.
fn first_entry(body: &str) -> anyhow::Result<Option<Vec<Range<usize>>>> {
    let Some(index) = handlers(body)?.iter().position(is_entry) else { return Ok(None) };
    let root = DeTable::parse(body)?;
    let hooks = root.get_ref().get("hooks").and_then(|hooks| hooks.get_ref().as_array());
    let table = hooks.and_then(|hooks| hooks.get(index)).context("its `hooks` is not a list")?;
    let Range { start, end } = table.span();
    if body[start..].starts_with('{') {
        let rest = body[end..].trim_start().strip_prefix(',').unwrap_or(&body[end..]);
        let with_its_comma = body[..start].trim_end_matches([' ', '\t']).len()..body.len() - rest.len();
        return Ok(Some(vec![with_its_comma]));
    }

    let mut header = whole_lines(body, start..start);
    let before = &body[..header.start];
    if let Some(blank) = before.split_inclusive('\n').next_back().filter(|line| matches!(*line, "\n" | "\r\n")) {
        header.start -= blank.len();
    }
    let mut parts = vec![header];
    if let DeValue::Table(fields) = table.get_ref() {
        parts.extend(fields.iter().map(|(key, value)| whole_lines(body, key.span().start..value.span().end)));
    }
    parts.sort_by_key(|part| part.start);
    Ok(Some(parts))
}

fn whole_lines(body: &str, span: Range<usize>) -> Range<usize> {
    let start = body[..span.start].rfind('\n').map_or(0, |at| at + 1);
    start..body[span.end..].find('\n').map_or(body.len(), |at| span.end + at + 1)
}

/// Adds the tables at the end, or inside `hooks = [ ]` where the file has that.
fn add(body: &mut String, tables: &[Value], newline: &str) -> anyhow::Result<()> {
    // A JSON string or number is a TOML one too.
    let pairs = |table: &Value| ["event", "command", "timeout"].map(|key| format!("{key} = {}", table[key]));
    let start = DeTable::parse(body)?.get_ref().get("hooks").map(|hooks| hooks.span().start);
    if let Some(start) = start.filter(|start| body[..*start].trim_end_matches([' ', '\t']).ends_with('=')) {
        let items: String = tables.iter().map(|table| format!(" {{ {} }},", pairs(table).join(", "))).collect();
        body.insert_str(start + 1, &items);
        return Ok(());
    }
    for table in tables {
        let gap = if body.is_empty() { "" } else { newline };
        body.push_str(&format!("{gap}[[hooks]]{newline}{}{newline}", pairs(table).join(newline)));
    }
    Ok(())
}
