//! Makes a value fit for the log: secrets masked, and what is long cut. The work is bounded by what is kept.

use serde_json::Value;

use super::mask::{self, MASK, Secrets};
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
    depth: usize,
    /// Something was masked or cut.
    pub has_altered: bool,
}

impl<'a> Scrubber<'a> {
    pub fn new(secrets: &'a Secrets) -> Self {
        Self { secrets, room: VALUE, depth: 0, has_altered: false }
    }

    pub fn text(&mut self, text: &str) -> String {
        let keep = text.floor_char_boundary(self.room.clamp(LEAST_TEXT, TEXT));
        self.room = self.room.saturating_sub(keep);
        let mut kept = self.secrets.mask(text, keep);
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

    pub fn object<'v>(&mut self, mut fields: impl Iterator<Item = (&'v String, &'v Value)>) -> Object {
        let mut kept = Object::new();
        // As in `{"name": "API_TOKEN", "value": ...}`.
        let mut names_a_secret = false;
        self.depth += 1;
        while let Some((key, value)) = fields.next() {
            if self.is_full() && (self.depth > 1 || kept.len() >= LEAST_FIELDS) {
                kept.insert("…".to_owned(), self.cut(kept.len() + 1 + fields.count(), "keys").into());
                break;
            }
            let is_secret = (mask::is_secret_name(key) || names_a_secret && key.eq_ignore_ascii_case("value"))
                && !matches!(value, Value::Null | Value::Bool(_));
            names_a_secret |= ["name", "key"].iter().any(|it| key.eq_ignore_ascii_case(it))
                && value.as_str().is_some_and(mask::is_secret_name);
            self.has_altered |= is_secret;
            kept.insert(self.text(key), if is_secret { MASK.into() } else { self.value(value) });
        }
        self.depth -= 1;
        kept
    }

    fn list(&mut self, items: &[Value]) -> Vec<Value> {
        let mut kept = Vec::new();
        let mut follows_a_secret_flag = false;
        self.depth += 1;
        for item in items {
            if self.is_full() {
                kept.push(self.cut(items.len(), "items").into());
                break;
            }
            let mut scrubbed = self.value(item);
            if follows_a_secret_flag {
                (scrubbed, self.has_altered) = (MASK.into(), true);
            }
            kept.push(scrubbed);
            follows_a_secret_flag = item.as_str().is_some_and(mask::is_secret_flag);
        }
        self.depth -= 1;
        kept
    }

    fn is_full(&self) -> bool {
        self.room == 0 || self.depth > DEPTH
    }

    fn cut(&mut self, size: usize, unit: &str) -> String {
        self.has_altered = true;
        format!("…[cut: {size} {unit} in all]")
    }
}
