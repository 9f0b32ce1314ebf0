//! The mcp_tool handler: calls a tool, and reads its text as a command's stdout.

#[cfg(feature = "mcp")]
mod address;
#[cfg(feature = "mcp")]
mod client;

use serde_json::Value;

use super::callback::contained;
use super::command::expand;
use super::{Context, Failure, Output};
use crate::base::{json, limits};
use crate::config::grammar::McpFields;
use crate::os::process::Finished;
use crate::supplied::mcp::{Call, Client};
use crate::verdict::FailureKind;

#[derive(Default)]
pub struct Clients {
    /// The embedding program's client, which takes the place of the built-in one.
    pub supplied: Option<Box<dyn Client>>,
    #[cfg(feature = "mcp")]
    connections: client::Connections,
}

pub async fn run(fields: &McpFields, context: Context<'_, '_>) -> Result<Output, Failure> {
    let event = serde_json::from_slice(context.job.subject.payload(context.job.hook.dialect()));
    let mut input = Value::Object(fields.input.clone());
    fill(&mut input, &event.map_err(Failure::not_started)?);
    let call = Call { server: fields.server.clone(), tool: fields.tool.clone(), input: json::object(input) };
    let result = match &context.services.mcp.supplied {
        Some(client) => contained(async { client.call_tool(call).await })
            .await
            .map_err(|error| Failure::transport("the MCP client gave an error").with_private(error)),
        #[cfg(feature = "mcp")]
        None => Box::pin(client::call_tool(call, context)).await,
        #[cfg(not(feature = "mcp"))]
        None => {
            Err(Failure::not_started("no MCP client was supplied, and this build lacks tenterhook's `mcp` feature"))
        }
    };
    read(&result?)
}

/// Puts the event's values into every string, as text. A field that the event lacks is empty.
fn fill(input: &mut Value, event: &Value) {
    match input {
        Value::Array(items) => items.iter_mut().for_each(|item| fill(item, event)),
        Value::Object(fields) => fields.values_mut().for_each(|field| fill(field, event)),
        Value::String(text) => {
            let is_path =
                |name: &str| !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_.".contains(it));
            let value =
                |path: &str| event.pointer(&format!("/{}", path.replace('.', "/"))).map(as_text).unwrap_or_default();
            let Ok(filled) = expand::<std::convert::Infallible>(text, |name| Ok(is_path(name).then(|| value(name))));
            *text = filled;
        }
        _ => {}
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn read(result: &Value) -> Result<Output, Failure> {
    let blocks = result["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    let texts: Option<Vec<&str>> = blocks.map(|block| block["text"].as_str()).collect();
    let text = match (texts, result.get("structuredContent")) {
        (Some(texts), Some(structured)) if texts.is_empty() => as_text(structured),
        (Some(texts), _) if result["content"].is_array() => texts.join("\n"),
        _ => return Err(malformed()),
    };
    let kept = text[..text.floor_char_boundary(limits::OUTPUT)].to_owned();
    if result["isError"] == true {
        return Err(Failure::new(FailureKind::ExitCode, "failed: its tool gave an error").with_private(kept));
    }
    if kept.len() < text.len() { super::cut_off(kept) } else { Ok(Output::Printed(Finished::printing(kept))) }
}

fn malformed() -> Failure {
    Failure::new(FailureKind::InvalidOutput, "failed: its answer is no result of an MCP tool")
}
