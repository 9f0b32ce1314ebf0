//! The tools of a program that embeds the engine.

mod call;
mod row;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

pub use self::call::{OwnCall, Seen};
pub use self::row::Row;

/// Your agent's tools in Claude Code's terms. Hooks see those names and inputs, with absolute paths, and a rewrite is
/// mapped back. List every tool, so that the engine can tell which hooks can never run.
///
/// ```
/// use serde_json::json;
/// use tenterhook::{Engine, Environment, Event, Tools};
///
/// let tools = Tools::new().with("run", "Bash", &[("line", "command")])?.with_unmapped("weather");
/// let guard = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "exit 2"}]}]}});
/// let engine = Engine::builder(Environment::new(".")).settings(guard).tools(tools).build();
/// assert!(engine.run_blocking(&Event::pre_tool_use("run", json!({"line": "ls"}))).is_blocked());
/// # Ok::<(), tenterhook::ToolsError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Tools(BTreeMap<String, Vec<Arc<Row>>>);

impl Tools {
    /// No tools yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the tool `name`, which does what `like` does: a tool of Claude Code, or a provider's such as `openai.shell`.
    /// Each of `keys` is a key of its input, and Claude Code's for the same thing.
    pub fn with(self, name: &str, like: &str, keys: &[(&str, &str)]) -> Result<Self, ToolsError> {
        self.with_written(name, &json!([like, Value::from_iter(keys.iter().copied())]))
    }

    /// Adds a tool that Claude Code has no counterpart of. Hooks see it as it is.
    #[must_use]
    pub fn with_unmapped(mut self, name: &str) -> Self {
        self.0.insert(name.to_owned(), Row::identity(name).into_iter().map(Arc::new).collect());
        self
    }

    /// Reads tools as JSON: `{"run": "Bash", "save": ["Write", {"where": "file_path"}], "weather": null}`.
    /// `docs/embedding.md` has the whole form.
    pub fn from_value(tools: Value) -> Result<Self, ToolsError> {
        let Value::Object(tools) = tools else {
            return Err(ToolsError("the tools must be an object with a key for each tool".to_owned()));
        };
        tools.iter().try_fold(Self::new(), |tools, (name, written)| tools.with_written(name, written))
    }

    fn with_written(mut self, name: &str, written: &Value) -> Result<Self, ToolsError> {
        if written.is_null() {
            return Ok(self.with_unmapped(name));
        }
        let rows = row::read(name, written).map_err(|cause| ToolsError(format!("the tool `{name}`: {cause}")))?;
        self.0.insert(name.to_owned(), rows.into_iter().map(Arc::new).collect());
        Ok(self)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// None for a tool that is not listed, and no rows for one that is not mapped.
    pub(crate) fn rows(&self, name: &str) -> Option<&[Arc<Row>]> {
        self.0.get(name).map(Vec::as_slice)
    }
}

impl TryFrom<Value> for Tools {
    type Error = ToolsError;

    fn try_from(tools: Value) -> Result<Self, ToolsError> {
        Self::from_value(tools)
    }
}

/// Why a tool cannot be mapped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolsError(String);

impl std::fmt::Display for ToolsError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for ToolsError {}
