//! Adds the setting that a managed entry needs to an agent's file, and takes it out again.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tenterhook_core::config::document::child;
use toml::de::DeTable;

use super::json_text::JsonText;
use super::toml_text::{self, TomlText};
use crate::agents::profile::entry::EntryFormat;
use crate::agents::profile::managed::{Setting, Wanted};
use crate::agents::profile::settings::{self, is_toml};

/// It follows the header of a TOML table that was added for a setting.
const OUR_TABLE: &str = " # Added by `tenterhook install`.";

/// The file with the setting. A value that an administrator has given it stays.
pub fn with(text: Option<&str>, setting: &Setting) -> anyhow::Result<Option<String>> {
    let root = parse(text, setting)?;
    let (table, key) = (setting.table_in(&root), setting.key);
    let found = setting.value_in(&root);
    let value = match setting.wanted {
        Wanted::Flag(_) if !found.is_null() => return Ok(text.map(str::to_owned)),
        Wanted::Item(_) if setting.holds_in(&root) => return Ok(text.map(str::to_owned)),
        Wanted::Flag(flag) => json!(flag),
        Wanted::Item(item) => json!([item]),
    };
    if is_toml(Path::new(setting.file)) {
        return with_in_toml(text, table.context("it names no table")?, &format!("{key} = {value}"));
    }

    ensure!(root.is_object() || root.is_null(), "it does not hold a JSON object");
    let mut file = JsonText::open(text, EntryFormat::NONE.empty_file)?;
    match table {
        _ if found.is_array() => file.append(&setting.pointer_in(&root), None, &value[0])?,
        _ if !found.is_null() => anyhow::bail!("its `{key}` is not a list"),
        Some(table) if root.get(table).is_none() => file.append("", Some(table), &json!({key: value}))?,
        Some(table) if !root[table].is_object() => anyhow::bail!("its `{table}` is not an object"),
        Some(table) => file.append(&child("", table), Some(key), &value)?,
        None => file.append("", Some(key), &value)?,
    }
    Ok(file.close())
}

/// The file without the setting, unless that has another value by now.
pub fn without(text: Option<&str>, setting: &Setting) -> anyhow::Result<Option<String>> {
    let root = parse(text, setting)?;
    if !setting.holds_in(&root) {
        return Ok(text.map(str::to_owned));
    }
    if is_toml(Path::new(setting.file)) {
        let left = without_in_toml(text, setting.table_in(&root).unwrap_or_default(), setting.key);
        return left.with_context(|| format!("its `{}` has a form that tenterhook cannot edit", setting.name()));
    }
    let mut pointer = setting.pointer_in(&root);
    if let (Wanted::Item(item), Some(items)) = (setting.wanted, setting.value_in(&root).as_array()) {
        pointer = format!("{pointer}/{}", items.iter().position(|it| it == item).unwrap_or_default());
    }
    let mut file = JsonText::open(text, EntryFormat::NONE.empty_file)?;
    file.remove(&pointer)?;
    Ok(file.close())
}

fn parse(text: Option<&str>, setting: &Setting) -> anyhow::Result<Value> {
    let text = text.unwrap_or_default();
    if is_toml(Path::new(setting.file)) { toml_text::parse(text) } else { settings::parse(text) }
}

fn with_in_toml(text: Option<&str>, table: &str, pair: &str) -> anyhow::Result<Option<String>> {
    let mut file = TomlText::open(text);
    let start = DeTable::parse(&file.body)?.get_ref().get(table).map(|table| table.span().start);
    match start {
        None => file.push_table(&[format!("[{table}]{OUR_TABLE}"), pair.to_owned()]),
        Some(start) if file.body[start..].starts_with('[') => {
            let below_the_header = file.whole_lines(start..start).end;
            file.body.insert_str(below_the_header, &format!("{pair}{}", file.newline));
        }
        // The table is made of dotted keys.
        Some(_) => file.body.insert_str(0, &format!("{table}.{pair}{}", file.newline)),
    }
    ensure!(toml_text::parse(&file.body).is_ok(), "its `{table}` has a form that tenterhook cannot edit; add `{pair}`");
    Ok(file.close())
}

/// None if the setting has no line of its own.
fn without_in_toml(text: Option<&str>, table: &str, key: &str) -> Option<Option<String>> {
    let mut file = TomlText::open(text);
    let root = DeTable::parse(&file.body).ok()?;
    let table = root.get_ref().get(table).filter(|table| !file.body[table.span()].starts_with('{'))?;
    let fields = table.get_ref().as_table()?;
    let line = file.whole_lines(fields.get(key)?.span());
    let header = file.header_lines(table.span().start);
    let is_our_table = fields.len() == 1 && file.body[header.clone()].contains(OUR_TABLE);
    drop(root);
    file.body.replace_range(line, "");
    if is_our_table {
        file.body.replace_range(header, "");
    }
    Some(file.close())
}
