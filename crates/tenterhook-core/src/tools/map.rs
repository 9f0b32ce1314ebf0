//! Somebody's tools as Claude Code's, and back.

use serde_json::Value;

use super::{Field, Role, claude_code};
use crate::base::json::Object;

/// The tools of one agent. A tool that is not listed keeps its name and input.
#[derive(Clone, Debug, Default)]
pub struct ToolMap {
    rows: Vec<Tool>,
    envelope: Option<Envelope>,
}

/// An input that only holds the real one under `key`, beside its `kind`. No row is for such a call, whatever its name.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub kind: &'static str,
    pub key: &'static str,
}

impl Envelope {
    pub fn open<'a>(&self, input: &'a Value) -> Option<&'a Value> {
        let is_its_own = |(key, value): (&String, &Value)| key == self.key || key == "kind" && value == self.kind;
        let content = input.get(self.key).filter(|content| content.is_object())?;
        input.as_object()?.iter().all(is_its_own).then_some(content)
    }

    pub fn around(&self, content: &Value) -> Value {
        serde_json::json!({self.key: content, "kind": self.kind})
    }
}

/// One of the agent's tools, and the tool of Claude Code that does the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    /// The agent's name for it.
    pub name: String,
    /// Claude Code's name for it.
    pub canonical: String,
    /// Where one tool does several jobs: the key and value that choose this one.
    selector: Option<Selector>,
    keys: Vec<Key>,
    other_keys: OtherKeys,
    /// What it touches beyond what Claude Code's tool does, under the keys that hooks see. None if nothing is said.
    pub fields: Option<Vec<Field>>,
    /// See [`Tool::alias`].
    pub is_alias: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Key {
    /// None if the agent's tool has no such key. Hooks then see an empty text.
    own: Option<String>,
    canonical: String,
}

/// What becomes of the keys that a row does not list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum OtherKeys {
    Kept,
    Hidden,
}

impl Tool {
    /// The agent's tool `name` does what Claude Code's `canonical` does.
    pub fn new(name: &str, canonical: &str) -> Self {
        Self {
            name: name.to_owned(),
            canonical: canonical.to_owned(),
            selector: None,
            keys: Vec::new(),
            other_keys: OtherKeys::Kept,
            fields: None,
            is_alias: false,
        }
    }

    /// A tool that Claude Code has no counterpart of. It keeps its name, and touches nothing unless [`Tool::that`] says so.
    pub fn own(name: &str) -> Self {
        Self { fields: Some(Vec::new()), ..Self::new(name, name) }
    }

    /// It does this with the text under `key`.
    pub fn that(mut self, role: Role, key: &str) -> Self {
        self.fields.get_or_insert_default().push(Field { key: key.to_owned().into(), role });
        self
    }

    /// The agent's key `own` is Claude Code's `canonical`.
    pub fn key(mut self, own: &str, canonical: &str) -> Self {
        self.keys.push(Key { own: Some(own.to_owned()), canonical: canonical.to_owned() });
        self
    }

    /// Claude Code always sends this key, and the agent has none like it.
    pub fn lacking(mut self, canonical: &str) -> Self {
        self.keys.push(Key { own: None, canonical: canonical.to_owned() });
        self
    }

    /// The row is only for the calls whose `key` has this value.
    pub fn when(self, key: &str, value: &str) -> Self {
        Self { selector: Some(Selector { key: key.to_owned(), value: value.to_owned() }), ..self }
    }

    /// Hooks see the listed keys and no others, each as text.
    pub fn and_no_other_keys(self) -> Self {
        Self { other_keys: OtherKeys::Hidden, ..self }
    }

    /// The row is for reading the agent's calls. Claude Code's tool is never put in these terms.
    pub fn alias(self) -> Self {
        Self { is_alias: true, ..self }
    }

    /// The agent's key for one of Claude Code's.
    pub fn own_key<'a>(&'a self, canonical: &'a str) -> &'a str {
        self.renamed_keys().find(|(_, name)| *name == canonical).map_or(canonical, |(own, _)| own)
    }

    pub(super) fn renamed_keys(&self) -> impl Iterator<Item = (&str, &str)> {
        self.keys.iter().filter_map(|key| Some((key.own.as_deref()?, key.canonical.as_str())))
    }

    /// The agent's input under Claude Code's keys.
    pub fn to_canonical(&self, input: &Value) -> Value {
        if self.other_keys == OtherKeys::Kept {
            return renamed(input, |key| self.renamed_keys().find(|(own, _)| *own == key).map(|(_, name)| name));
        }
        // A key that rules need must not be made up.
        let required = claude_code::find(&self.canonical).and_then(|tool| tool.keys.required);
        let value = |key: &Key| match key.own.as_ref().map(|own| &input[own]) {
            None | Some(Value::Null) if required != Some(&key.canonical) => Value::from(""),
            value => value.cloned().unwrap_or_default(),
        };
        self.keys.iter().map(|key| (&key.canonical, value(key))).collect()
    }

    /// Claude Code's input under the agent's keys.
    pub fn to_own(&self, input: &Value) -> Value {
        if self.other_keys == OtherKeys::Kept {
            return renamed(input, |key| self.renamed_keys().find(|(_, name)| *name == key).map(|(own, _)| own));
        }
        let selector = self.selector.iter().map(|Selector { key, value }| (key.as_str(), Value::from(value.as_str())));
        selector.chain(self.renamed_keys().map(|(own, canonical)| (own, input[canonical].clone()))).collect()
    }

    /// The agent's `original` input once a hook has rewritten its canonical form, or why there is no such input.
    pub fn rewrite(&self, original: &Value, rewritten: &Value) -> Result<Value, String> {
        if self.other_keys == OtherKeys::Kept {
            return Ok(self.to_own(rewritten));
        }
        for (name, value) in rewritten.as_object().into_iter().flatten() {
            let changes_nothing = name == "description" || value.is_null() || value == false;
            if !changes_nothing && self.keys.iter().all(|key| key.canonical != *name) {
                return Err(format!("{} has no counterpart of `{name}`", self.name));
            }
        }
        let mut input = original.as_object().cloned().unwrap_or_default();
        for Key { own, canonical } in &self.keys {
            let text = rewritten[canonical].as_str().ok_or_else(|| format!("it lacks `{canonical}`"))?;
            if let Some(own) = own {
                input.insert(own.clone(), text.into());
            } else if !text.is_empty() {
                return Err(format!("this kind of edit has no counterpart of `{canonical}`"));
            }
        }
        Ok(input.into())
    }
}

/// A renamed key wins over one that had the new name already: the agent acts on its own key, so guards must see that.
fn renamed<'a>(input: &Value, new_name: impl Fn(&str) -> Option<&'a str>) -> Value {
    let Some(fields) = input.as_object() else { return input.clone() };
    let mut result = Object::new();
    for (key, value) in fields {
        if let Some(name) = new_name(key) {
            result.insert(name.to_owned(), value.clone());
        } else if !result.contains_key(key) {
            result.insert(key.clone(), value.clone());
        }
    }
    result.into()
}

impl ToolMap {
    /// Where several rows fit, the first counts.
    pub fn new(tools: impl IntoIterator<Item = Tool>) -> Self {
        Self { rows: tools.into_iter().collect(), envelope: None }
    }

    pub fn with_envelope(self, envelope: Envelope) -> Self {
        Self { envelope: Some(envelope), ..self }
    }

    fn envelope_of(&self, input: &Value) -> Option<Envelope> {
        self.envelope.filter(|envelope| envelope.open(input).is_some())
    }

    pub fn rows(&self) -> &[Tool] {
        &self.rows
    }

    /// The row for one of the agent's calls.
    pub fn find(&self, name: &str, input: &Value) -> Option<&Tool> {
        if self.envelope_of(input).is_some() {
            return None;
        }
        let is_selected =
            |tool: &Tool| tool.selector.as_ref().is_none_or(|Selector { key, value }| input[key] == *value);
        self.rows.iter().find(|tool| tool.name == name && is_selected(tool))
    }

    /// The tool that the agent uses where Claude Code uses this one.
    pub fn counterpart(&self, canonical: &str) -> Option<&Tool> {
        self.rows.iter().find(|tool| tool.canonical == canonical && !tool.is_alias)
    }

    /// The agent's name for one of Claude Code's tools.
    pub fn own_name<'a>(&'a self, canonical: &'a str) -> &'a str {
        self.counterpart(canonical).map_or(canonical, |tool| &tool.name)
    }

    /// One of the agent's calls, as Claude Code would have made it.
    pub fn to_canonical<'a>(&'a self, name: &'a str, input: &Value) -> (&'a str, Value) {
        match self.find(name, input) {
            Some(tool) => (&tool.canonical, tool.to_canonical(input)),
            None => (name, self.envelope.and_then(|envelope| envelope.open(input)).unwrap_or(input).clone()),
        }
    }

    /// One of Claude Code's calls, as the agent would have made it.
    pub fn to_own<'a>(&'a self, name: &'a str, input: &Value) -> (&'a str, Value) {
        match self.counterpart(name) {
            Some(tool) => (&tool.name, tool.to_own(input)),
            None => (name, input.clone()),
        }
    }

    /// See [`Tool::rewrite`].
    pub fn rewrite(&self, name: &str, original: &Value, rewritten: &Value) -> Result<Value, String> {
        match self.find(name, original) {
            Some(tool) => tool.rewrite(original, rewritten),
            None => Ok(self.envelope_of(original).map_or_else(|| rewritten.clone(), |it| it.around(rewritten))),
        }
    }
}

/// The key and value in a call's input that pick one of several tools with the same name.
#[derive(Clone, Debug, PartialEq)]
struct Selector {
    key: String,
    value: String,
}
