//! The client that `mcp_tool` hooks call through. An agent that has its own connections supplies one with
//! [`Builder::mcp_client`](crate::engine::Builder::mcp_client).

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::supplied::{BoxError, BoxFuture};

/// A way to call MCP tools. Any async function from a [`Call`] to its result is one.
///
/// ```
/// use serde_json::json;
/// use tenterhook::{Engine, Environment, mcp};
///
/// let silent = |_: mcp::Call| async { Ok(json!({"content": []})) };
/// let engine = Engine::builder(Environment::new(".")).mcp_client(silent).build();
/// ```
pub trait Client: Send + Sync {
    /// Gives the result of `tools/call` as the protocol has it: `{"content": [...], "isError": false}`. It must fire
    /// no hooks. The future is dropped when the hook times out or is cancelled. An error or a panic is the hook's
    /// failure, and its text is kept from the model.
    fn call_tool(&self, call: Call) -> BoxFuture<'_, Result<Value, BoxError>>;
}

impl<F, R> Client for F
where
    F: Fn(Call) -> R + Send + Sync,
    R: Future<Output = Result<Value, BoxError>> + Send + 'static,
{
    fn call_tool(&self, call: Call) -> BoxFuture<'_, Result<Value, BoxError>> {
        Box::pin(self(call))
    }
}

/// One call of a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "McpCall"))]
#[non_exhaustive]
pub struct Call {
    /// The server's name, as the hook gives it.
    pub server: String,
    /// The tool's name.
    pub tool: String,
    /// Its arguments, with the event's values filled in.
    pub input: Map<String, Value>,
}
