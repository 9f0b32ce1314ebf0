//! The language model that prompt and agent hooks ask. An agent supplies its own with
//! [`Builder::model`](crate::engine::Builder::model).

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::supplied::{BoxError, BoxFuture};

/// A language model. Any async function from a [`Request`] to an [`Answer`] is one.
///
/// ```
/// use tenterhook::model::{Answer, Request};
/// use tenterhook::{Engine, Environment};
///
/// let agreeable = |_: Request| async { Ok(Answer::text(r#"{"ok": true}"#)) };
/// let engine = Engine::builder(Environment::new(".")).model(agreeable).build();
/// ```
pub trait Model: Send + Sync {
    /// Gives the model's next message. It must fire no hooks. The future is dropped when the hook times out or is
    /// cancelled. An error or a panic is the hook's failure, and its text is kept from the agent's model.
    fn answer(&self, request: Request) -> BoxFuture<'_, Result<Answer, BoxError>>;
}

impl<F, R> Model for F
where
    F: Fn(Request) -> R + Send + Sync,
    R: Future<Output = Result<Answer, BoxError>> + Send + 'static,
{
    fn answer(&self, request: Request) -> BoxFuture<'_, Result<Answer, BoxError>> {
        Box::pin(self(request))
    }
}

/// A conversation so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ModelRequest"))]
#[non_exhaustive]
pub struct Request {
    /// The model that the hook names. Without one, a small and fast model is best.
    pub model: Option<String>,
    /// The system prompt.
    pub system: String,
    /// The messages, oldest first. A prompt hook sends one, from the user.
    pub messages: Vec<Message>,
    /// The tools to offer. Only an agent hook has any, and the engine runs them.
    pub tools: Vec<Tool>,
    /// The hook's timeout, for a binding that cannot end its model's call by dropping a future.
    #[doc(hidden)]
    #[serde(skip)]
    pub timeout: std::time::Duration,
}

/// One message of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ModelMessage"))]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    /// The hook's question, with the event.
    #[non_exhaustive]
    User {
        /// What it says.
        text: String,
    },
    /// An earlier answer.
    Assistant(Answer),
    /// The result of one of the last answer's tool uses.
    #[non_exhaustive]
    Tool {
        /// The [`ToolUse::id`] that it belongs to.
        id: String,
        /// What the tool gave.
        text: String,
    },
}

/// A tool that the model may use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ModelTool"))]
#[non_exhaustive]
pub struct Tool {
    /// Its name.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its input.
    pub input_schema: Value,
}

/// What the model said. One without tool uses is its last word.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ModelAnswer"))]
#[serde(default)]
#[non_exhaustive]
pub struct Answer {
    /// Its text.
    pub text: String,
    /// The tools that it wants run.
    pub tool_uses: Vec<ToolUse>,
}

impl Answer {
    /// An answer in words.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), tool_uses: Vec::new() }
    }

    /// Adds a use of the tool `name`.
    #[must_use]
    pub fn with_tool_use(mut self, id: impl Into<String>, name: impl Into<String>, input: Value) -> Self {
        self.tool_uses.push(ToolUse { id: id.into(), name: name.into(), input });
        self
    }
}

/// The model's wish to run a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ModelToolUse"))]
#[non_exhaustive]
pub struct ToolUse {
    /// What its result will be known by.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The tool's input.
    pub input: Value,
}
