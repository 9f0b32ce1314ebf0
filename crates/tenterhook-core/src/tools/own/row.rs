//! How one of the program's tools is mapped, and the forms in which a program writes that.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::base::json::Object;
use crate::tools::{Tool, claude_code, mcp};

/// The tools that model providers define, in the form in which a program writes its own.
static PROVIDERS: LazyLock<Object> =
    LazyLock::new(|| serde_json::from_str(include_str!("providers.json")).expect("a test reads the table"));

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The two names, and the keys.
    pub tool: Tool,
    /// The row is only for calls whose input has these values. Hooks do not see those keys.
    pub(super) when: Object,
    /// The key of the object that holds the real input, where the input has one.
    pub(super) within: Option<String>,
    /// What hooks see under these keys of Claude Code's, where the call has nothing.
    pub(super) defaults: Object,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "as")]
    like: String,
    #[serde(default)]
    keys: BTreeMap<String, String>,
    #[serde(default)]
    when: Object,
    within: Option<String>,
    #[serde(default)]
    defaults: Object,
}

impl Row {
    /// The row of a tool that has one of Claude Code's names already.
    pub(super) fn identity(name: &str) -> Option<Self> {
        claude_code::find(name)?;
        Some(Self { tool: Tool::new(name, name), when: Object::new(), within: None, defaults: Object::new() })
    }

    pub fn fits(&self, input: &Value) -> bool {
        self.when.iter().all(|(key, value)| self.inner(input).get(key) == Some(value))
    }

    pub(super) fn inner<'a>(&self, input: &'a Value) -> &'a Value {
        self.wrapper(input).map_or(input, |key| &input[key])
    }

    pub(super) fn wrapper(&self, input: &Value) -> Option<&str> {
        self.within.as_deref().filter(|key| input[key].is_object())
    }
}

/// Reads a name, a name with keys, an object, or a list of objects.
pub(super) fn read(name: &str, written: &Value) -> Result<Vec<Row>, String> {
    let written = match written {
        Value::String(like) => Written { like: like.clone(), ..Written::default() },
        Value::Object(_) => Written::deserialize(written).map_err(|error| error.to_string())?,
        Value::Array(items) => match items.as_slice() {
            [Value::String(like), keys] => {
                let keys = BTreeMap::deserialize(keys).map_err(|error| format!("its keys: {error}"))?;
                Written { like: like.clone(), keys, ..Written::default() }
            }
            [_, ..] if items.iter().all(Value::is_object) => {
                let rows: Result<Vec<Vec<Row>>, String> = items.iter().map(|item| read(name, item)).collect();
                return Ok(rows?.concat());
            }
            _ => return Err("a list must hold a tool's name and its keys, or else objects".to_owned()),
        },
        _ => return Err("expected a name such as `Bash`, a name with keys, or an object".to_owned()),
    };
    rows(name, written)
}

fn rows(name: &str, Written { like, keys, when, within, defaults }: Written) -> Result<Vec<Row>, String> {
    if let Some(provided) = PROVIDERS.get(&like) {
        if !(keys.is_empty() && when.is_empty() && within.is_none() && defaults.is_empty()) {
            return Err(format!("`{like}` has its keys already, and takes nothing more"));
        }
        return read(name, provided);
    }
    // No matcher would fire on a misspelt name.
    if claude_code::find(&like).is_none() && mcp::split(&like).is_none() {
        let known = claude_code::TOOLS.iter().map(|tool| tool.name).chain(PROVIDERS.keys().map(String::as_str));
        let distances = known.map(|known| (strsim::osa_distance(&like.to_lowercase(), &known.to_lowercase()), known));
        let meant = distances.filter(|(distance, _)| *distance <= 2).min();
        let help = meant.map(|(_, known)| format!("; did you mean `{known}`?")).unwrap_or_default();
        return Err(format!("Claude Code has no tool `{like}`{help}"));
    }
    let tool = keys.iter().fold(Tool::new(name, &like), |tool, (own, canonical)| tool.key(own, canonical));
    Ok(vec![Row { tool, when, within, defaults }])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_providers_tool_has_rows() {
        for like in PROVIDERS.keys() {
            assert!(!read("tool", &like.as_str().into()).unwrap().is_empty(), "{like}");
        }
    }
}
