//! The text that a tool without a plain shape writes into each of its files.

use std::collections::HashMap;

use serde_json::Value;

/// In a field's name, these say that its text is looked for or is about the change, and is not written.
const NOT_WRITTEN: [&str; 9] =
    ["old", "search", "find", "pattern", "needle", "description", "explanation", "instruction", "message"];

pub(super) struct Texts<'a> {
    input: &'a Value,
    /// For each text or key of the input, the objects that hold it or the values that it names.
    holders: HashMap<&'a str, Vec<&'a Value>>,
}

impl<'a> Texts<'a> {
    pub fn of(input: &'a Value) -> Self {
        let mut texts = Texts { input, holders: HashMap::new() };
        texts.look_into(input, input);
        texts
    }

    fn look_into(&mut self, value: &'a Value, holder: &'a Value) {
        match value {
            Value::String(text) => self.add(text.trim_end(), holder),
            Value::Array(items) => items.iter().for_each(|item| self.look_into(item, holder)),
            Value::Object(fields) => {
                for (key, inner) in fields {
                    // As in `{"files": {"a.txt": "..."}}`.
                    self.add(key, inner);
                    self.look_into(inner, value);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, text: &'a str, holder: &'a Value) {
        let holders = self.holders.entry(text).or_default();
        if !holders.last().is_some_and(|last| std::ptr::eq(*last, holder)) {
            holders.push(holder);
        }
    }

    /// The text beside the path, or all of the input's if there is none.
    pub fn for_path(&self, path: &str) -> String {
        let mut text = String::new();
        for holder in self.holders.get(path).into_iter().flatten() {
            append(holder, path, &mut text);
        }
        if text.is_empty() {
            append(self.input, path, &mut text);
        }
        text
    }
}

fn append(value: &Value, path: &str, text: &mut String) {
    match value {
        Value::String(own) if own != path => text.extend([own.as_str(), "\n"]),
        Value::Array(items) => items.iter().for_each(|item| append(item, path, text)),
        Value::Object(fields) => {
            let is_written = |key: &str| !NOT_WRITTEN.iter().any(|word| key.to_lowercase().starts_with(word));
            fields.iter().filter(|(key, _)| is_written(key)).for_each(|(_, inner)| append(inner, path, text));
        }
        _ => {}
    }
}
