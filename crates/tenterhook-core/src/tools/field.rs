//! A field of a tool's input that rules care about.

use std::borrow::Cow;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Keys with dots between them. A list on the way stands for each of its items.
    pub key: Cow<'static, str>,
    pub role: Role,
}

/// What the tool does with the field's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It is a line for a shell.
    Runs,
    /// It names the directory that the command runs in.
    RunsIn,
    Reads,
    Writes,
    /// It removes or moves the path, with all that it holds.
    Removes,
    Fetches,
}

impl Field {
    pub const fn new(key: &'static str, role: Role) -> Self {
        Self { key: Cow::Borrowed(key), role }
    }

    /// What the input holds here, null left out.
    pub fn values<'a>(&self, input: &'a Value) -> Vec<&'a Value> {
        let mut found = vec![input];
        for key in self.key.split('.') {
            found = found.into_iter().flat_map(|value| items(&value[key])).collect();
        }
        found
    }
}

/// A list's items, or else the value itself.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|item| !item.is_null())
}
