//! The entry in a TOML file: a `[[hooks]]` table for each handler, or a `[[hooks.EVENT]]` table for each group.

use std::ops::Range;

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use tenterhook_core::config::entry::does_more;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Group;
use super::toml_text::{self, TomlText, inline, pairs};
use crate::agents::profile::entry::FileKind;
use crate::agents::profile::settings::program_of;

const CANNOT_EDIT: &str = "its `hooks` has a form that tenterhook cannot edit";

#[derive(PartialEq)]
struct Table {
    /// The key under `hooks` of the list that it is in. None if `hooks` is that list.
    event: Option<String>,
    fields: Value,
}

/// Every table in the file's `hooks`.
pub fn handlers(text: &str) -> anyhow::Result<Vec<Value>> {
    match toml_text::parse(text)?.get("hooks") {
        Some(hooks) => hooks.as_array().cloned().context("its `hooks` is not a list"),
        None => Ok(Vec::new()),
    }
}

/// The file's `hooks`, where that holds groups by event.
pub fn parse(text: &str) -> anyhow::Result<Value> {
    let hooks = toml_text::parse(text)?.get("hooks").cloned().unwrap_or_else(|| json!({}));
    ensure!(hooks.is_object(), "its `hooks` is not a table");
    Ok(json!({"hooks": hooks}))
}

pub fn with_entry(text: Option<&str>, kind: FileKind, groups: &[Group]) -> anyhow::Result<Option<String>> {
    let mut file = TomlText::open(text);
    let mut wanted: Vec<Table> = groups.iter().map(|group| Table::of(group, kind)).collect();
    wanted.sort_by(|one, other| one.event.cmp(&other.event));
    let (present, others) = entries_and_others(&file.body, kind)?;
    if present == wanted {
        return Ok(text.map(str::to_owned));
    }
    for table in &present {
        let handlers = table.handlers();
        if handlers.iter().any(|it| program_of(it).is_none() || does_more(it["command"].as_str().unwrap_or_default())) {
            let event = table.event.as_deref().or(table.fields["event"].as_str()).unwrap_or_default();
            bail!("its entry for {event} starts another command too; give that a hook of its own");
        }
    }

    for _ in &present {
        for part in first_entry(&file, kind).context(CANNOT_EDIT)?.into_iter().rev() {
            file.body.replace_range(part, "");
        }
    }
    add(&mut file, &wanted).context(CANNOT_EDIT)?;
    ensure!(entries_and_others(&file.body, kind).is_ok_and(|now| now == (wanted, others)), CANNOT_EDIT);
    Ok(file.close())
}

impl Table {
    fn of(group: &Group, kind: FileKind) -> Self {
        if kind == FileKind::TomlByEvent {
            return Self { event: Some(group.event.to_owned()), fields: group.value.clone() };
        }
        let handler = &group.value["hooks"][0];
        let fields = json!({"event": group.event, "command": handler["command"], "timeout": handler["timeout"]});
        Self { event: None, fields }
    }

    fn handlers(&self) -> &[Value] {
        self.fields["hooks"].as_array().map_or(std::slice::from_ref(&self.fields), Vec::as_slice)
    }

    fn is_entry(&self) -> bool {
        self.handlers().iter().any(|handler| program_of(handler).is_some())
    }

    /// The list that it belongs in, if the file has that.
    fn list<'a>(&self, root: &'a DeTable<'a>) -> Option<&'a Spanned<DeValue<'a>>> {
        let hooks = root.get("hooks")?;
        self.event.as_ref().map_or(Some(hooks), |event| hooks.get_ref().get(event.as_str()))
    }
}

/// By event, and then in the file's order.
fn tables(body: &str, kind: FileKind) -> anyhow::Result<Vec<Table>> {
    if kind != FileKind::TomlByEvent {
        return Ok(handlers(body)?.into_iter().map(|fields| Table { event: None, fields }).collect());
    }
    let mut tables = Vec::new();
    for (event, groups) in parse(body)?["hooks"].as_object().into_iter().flatten() {
        let groups = groups.as_array().into_iter().flatten();
        tables.extend(groups.map(|group| Table { event: Some(event.clone()), fields: group.clone() }));
    }
    tables.sort_by(|one, other| one.event.cmp(&other.event));
    Ok(tables)
}

fn entries_and_others(body: &str, kind: FileKind) -> anyhow::Result<(Vec<Table>, Vec<Table>)> {
    Ok(tables(body, kind)?.into_iter().partition(Table::is_entry))
}

/// The stretches of text that make up the first of tenterhook's tables, in order.
fn first_entry(file: &TomlText, kind: FileKind) -> Option<Vec<Range<usize>>> {
    let body = &file.body;
    let tables = tables(body, kind).ok()?;
    let entry = tables.iter().find(|table| table.is_entry())?;
    let index = tables.iter().filter(|table| table.event == entry.event).position(Table::is_entry)?;
    let root = DeTable::parse(body).ok()?;
    let table = entry.list(root.get_ref())?.get_ref().get(index)?;
    let Range { start, end } = table.span();
    if body[start..].starts_with('{') {
        let rest = body[end..].trim_start().strip_prefix(',').unwrap_or(&body[end..]);
        let with_its_comma = body[..start].trim_end_matches([' ', '\t']).len()..body.len() - rest.len();
        return Some(vec![with_its_comma]);
    }

    let mut parts = vec![file.header_lines(start)];
    let fields = table.get_ref().as_table()?;
    parts.extend(fields.iter().map(|(key, value)| file.whole_lines(key.span().start..value.span().end)));
    parts.sort_by_key(|part| part.start);
    // The first table of a new file has its blank line after it.
    if parts[0].start == 0 && !body.starts_with(file.newline) {
        let last = parts.last_mut()?;
        if body[last.end..].starts_with(file.newline) {
            last.end += file.newline.len();
        }
    }
    Some(parts)
}

/// Adds each table at the end, or inside `hooks = [ ]` where the file has its list in that form.
fn add(file: &mut TomlText, tables: &[Table]) -> Option<()> {
    let mut inline_tables = Vec::new();
    for table in tables {
        if inline_list_start(&file.body, table).is_some() {
            inline_tables.push(table);
        } else {
            let header = table.event.as_ref().map_or("[[hooks]]".to_owned(), |event| format!("[[hooks.{event}]]"));
            file.push_table(&[vec![header], pairs(&table.fields)].concat());
        }
    }
    for table in inline_tables.into_iter().rev() {
        let start = inline_list_start(&file.body, table)?;
        file.body.insert_str(start + 1, &format!(" {},", inline(&table.fields)));
    }
    Some(())
}

fn inline_list_start(body: &str, table: &Table) -> Option<usize> {
    let start = table.list(DeTable::parse(body).ok()?.get_ref())?.span().start;
    body[..start].trim_end_matches([' ', '\t']).ends_with('=').then_some(start)
}
