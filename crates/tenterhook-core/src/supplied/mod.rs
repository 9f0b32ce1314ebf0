//! What an embedding program supplies: callbacks, a model and an MCP client.

pub mod callback;
pub mod mcp;
pub mod model;

use std::error::Error;
use std::pin::Pin;

/// Any error that a callback, a model or an MCP client may give.
pub type BoxError = Box<dyn Error + Send + Sync>;

/// What the methods of a model or an MCP client return: `Box::pin(async move { ... })`.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
