//! Makes a value fit for the log: secrets masked, and what is long cut. The work is bounded by what is kept.

use std::ops::Range;

use serde_json::Value;

use super::mask::{self, LOOK_AHEAD, MASK, Secrets, names};
use crate::base::json::Object;

/// What is kept of one text, in bytes.
const TEXT: usize = 4096;
/// What is kept of one value with all that it holds, in bytes.
const VALUE: usize = 16 * 1024;
/// What a text keeps when its value's room is used up, so that a path or an error after a long text survives.
const LEAST_TEXT: usize = 256;
/// What an object's own fields keep, likewise.
const LEAST_FIELDS: usize = 32;
/// What an item costs besides its text.
const ITEM: usize = 32;
/// Well below the depth at which JSON readers give up.
const DEPTH: usize = 32;

pub struct Scrubber<'a> {
    secrets: &'a Secrets,
    room: usize,
    longest_text: usize,
    depth: usize,
    /// Something was masked or cut.
    pub has_altered: bool,
}

impl<'a> Scrubber<'a> {
    pub fn new(secrets: &'a Secrets) -> Self {
        Self { secrets, room: VALUE, longest_text: TEXT, depth: 0, has_altered: false }
    }

    /// One that cuts only what lies too deep.
    pub fn uncut(secrets: &'a Secrets) -> Self {
        Self { room: usize::MAX, longest_text: usize::MAX, ..Self::new(secrets) }
    }

    pub fn text(&mut self, text: &str) -> String {
        self.text_with(text, Vec::new())
    }

    /// `secrets` are those that only the text around this one gives away.
    fn text_with(&mut self, text: &str, mut secrets: Vec<Range<usize>>) -> String {
        let keep = text.floor_char_boundary(self.room.clamp(LEAST_TEXT, self.longest_text));
        self.room = self.room.saturating_sub(keep);
        secrets.extend(self.secrets.find(text, keep));
        let mut kept = mask::apply(text, keep, secrets);
        if keep < text.len() {
            kept.push_str(&self.cut(text.len(), "bytes"));
        }
        self.has_altered |= kept != text;
        kept
    }

    pub fn value(&mut self, value: &Value) -> Value {
        self.room = self.room.saturating_sub(ITEM);
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => self.list(items).into(),
            Value::Object(fields) => self.object(fields.iter()).into(),
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        }
    }

    pub fn object<'v>(&mut self, mut fields: impl Iterator<Item = (&'v String, &'v Value)> + Clone) -> Object {
        let mut kept = Object::new();
        // As in `{"name": "API_TOKEN", "value": ...}`.
        let names_a_secret = fields.clone().take(LEAST_FIELDS).any(|(key, value)| {
            names::holds_a_name(key)
                && value.as_str().is_some_and(|name| name.len() < LEAST_TEXT && names::is_secret_name(name))
        });
        self.depth += 1;
        while let Some((key, value)) = fields.next() {
            if self.is_full() && (self.depth > 1 || kept.len() >= LEAST_FIELDS) {
                kept.insert("…".to_owned(), self.cut(kept.len() + 1 + fields.count(), "keys").into());
                break;
            }
            let is_secret = (names::is_secret_name(key) || names_a_secret && names::holds_a_value(key))
                && !matches!(value, Value::Null | Value::Bool(_));
            self.has_altered |= is_secret;
            kept.insert(self.text(key), if is_secret { MASK.into() } else { self.value(value) });
        }
        self.depth -= 1;
        kept
    }

    fn list(&mut self, items: &[Value]) -> Vec<Value> {
        let mut kept = Vec::new();
        let mut follows_a_secret_flag = false;
        let mut across_lines = self.secrets_of_lines(items).into_iter();
        self.depth += 1;
        for item in items {
            if self.is_full() {
                kept.push(self.cut(items.len(), "items").into());
                break;
            }
            let mut scrubbed = match (item, across_lines.next()) {
                (Value::String(line), Some(secrets)) => {
                    self.room = self.room.saturating_sub(ITEM);
                    self.text_with(line, secrets).into()
                }
                _ => self.value(item),
            };
            if follows_a_secret_flag {
                (scrubbed, self.has_altered) = (MASK.into(), true);
            }
            kept.push(scrubbed);
            follows_a_secret_flag = item.as_str().is_some_and(names::is_secret_flag);
        }
        self.depth -= 1;
        kept
    }

    /// A list of texts may be the lines of one, as in a diff. This reads it so, and gives the secrets in each item.
    fn secrets_of_lines(&self, items: &[Value]) -> Vec<Vec<Range<usize>>> {
        if items.len() < 2 {
            return Vec::new();
        }
        let (mut joined, mut lines) = (String::new(), Vec::new());
        for line in items.iter().map_while(Value::as_str) {
            if joined.len() > self.room.saturating_add(LOOK_AHEAD) {
                break;
            }
            let line = &line[..line.floor_char_boundary(self.longest_text.saturating_add(LOOK_AHEAD))];
            lines.push(joined.len()..joined.len() + line.len());
            joined.extend([line, "\n"]);
        }
        let mut secrets = vec![Vec::new(); lines.len()];
        for secret in self.secrets.find(&joined, joined.len()) {
            let first = lines.partition_point(|line| line.end <= secret.start);
            for (index, line) in lines.iter().enumerate().skip(first).take_while(|(_, line)| line.start < secret.end) {
                let part = secret.start.max(line.start) - line.start..secret.end.min(line.end) - line.start;
                // The sign of a diff's line stays.
                let sign = usize::from(part.start == 0 && joined[line.clone()].starts_with(['+', '-', ' ']));
                if part.start + sign < part.end {
                    secrets[index].push(part.start + sign..part.end);
                }
            }
        }
        secrets
    }

    fn is_full(&self) -> bool {
        self.room == 0 || self.depth > DEPTH
    }

    fn cut(&mut self, size: usize, unit: &str) -> String {
        self.has_altered = true;
        format!("…[cut: {size} {unit} in all]")
    }
}
