//! Edits the text of a TOML file by whole lines, so that every other line stays as it is.

use std::ops::Range;

use anyhow::anyhow;
use serde_json::Value;

const BOM: &str = "\u{feff}";

/// A file that is being edited.
pub struct TomlText {
    /// Without a byte order mark, and with a line ending at its end.
    pub body: String,
    pub newline: &'static str,
    bom: &'static str,
    lacks_last_newline: bool,
    /// The file is the user's even when nothing is left in it. A blank line before its first table says so.
    stays: bool,
}

impl TomlText {
    /// `file` is none if there is no such file.
    pub fn open(file: Option<&str>) -> Self {
        let text = file.unwrap_or_default();
        let bom = if text.starts_with(BOM) { BOM } else { "" };
        let body = &text[bom.len()..];
        let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
        let lacks_last_newline = !body.is_empty() && !body.ends_with('\n');
        let stays = file.is_some() && (body.is_empty() || body.starts_with(newline));
        let body = if lacks_last_newline { format!("{body}{newline}") } else { body.to_owned() };
        Self { body, newline, bom, lacks_last_newline, stays }
    }

    /// The file's text, or none if it is to go.
    pub fn close(self) -> Option<String> {
        let last = if self.lacks_last_newline { self.newline } else { "" };
        let body = self.body.strip_suffix(last).unwrap_or(&self.body);
        (self.stays || !body.is_empty()).then(|| format!("{}{body}", self.bom))
    }

    /// Adds a table at the end, after a blank line.
    pub fn push_table(&mut self, lines: &[String]) {
        if self.stays || !self.body.is_empty() {
            self.body.push_str(self.newline);
        }
        self.body.extend(lines.iter().flat_map(|line| [line, self.newline]));
    }

    pub fn whole_lines(&self, span: Range<usize>) -> Range<usize> {
        let start = self.body[..span.start].rfind('\n').map_or(0, |at| at + 1);
        start..self.body[span.end..].find('\n').map_or(self.body.len(), |at| span.end + at + 1)
    }

    /// The line of the table's header that starts here, and the blank line before it.
    pub fn header_lines(&self, start: usize) -> Range<usize> {
        let mut header = self.whole_lines(start..start);
        let above = self.body[..header.start].split_inclusive('\n').next_back();
        if let Some(blank) = above.filter(|line| matches!(*line, "\n" | "\r\n")) {
            header.start -= blank.len();
        }
        header
    }
}

pub fn parse(text: &str) -> anyhow::Result<Value> {
    let text = text.trim_start_matches(BOM);
    // The error's own text quotes the line, which may hold a key.
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("{} on line {}", error.message(), before.matches('\n').count() + 1)
    })
}

/// A value on one line. Its keys must be plain words.
pub fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => format!("{{ {} }}", pairs(value).join(", ")),
        // A JSON string or number is a TOML one too.
        _ => value.to_string(),
    }
}

pub fn pairs(table: &Value) -> Vec<String> {
    table.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {}", inline(value))).collect()
}
