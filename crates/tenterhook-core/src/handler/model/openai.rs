//! The wire format of OpenAI's Chat Completions API, which many other servers speak too.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::supplied::model::{Answer, Message, Request, Tool, ToolUse};

/// How the names of OpenAI's reasoning models start. They refuse `max_tokens`, which is all that some servers know.
const REASONING_MODELS: [&str; 5] = ["gpt-5", "gpt-6", "o1", "o3", "o4"];
/// From this version of GPT on, each prompt is written to a cache, at a surcharge, unless the request opts out.
const FIRST_WITH_PAID_CACHE: (u32, u32) = (5, 6);

pub fn request_body(request: &Request, model: &str, max_tokens: u32) -> Value {
    let mut messages = vec![json!({"role": "system", "content": request.system})];
    messages.extend(request.messages.iter().map(message));
    let mut body = json!({"model": model, "stream": false, "messages": messages});
    if REASONING_MODELS.iter().any(|prefix| model.starts_with(prefix)) {
        body["max_completion_tokens"] = max_tokens.into();
    } else {
        body["max_tokens"] = max_tokens.into();
    }
    if gpt_version(model).is_some_and(|version| version >= FIRST_WITH_PAID_CACHE) {
        body["prompt_cache_options"] = json!({"mode": "explicit"});
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    body
}

/// The major and minor version in a name such as `gpt-5.6-mini`.
fn gpt_version(model: &str) -> Option<(u32, u32)> {
    let version = model.strip_prefix("gpt-")?.split('-').next()?;
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    // Azure's `gpt-35-turbo` is 3.5.
    if major.len() > 1 {
        return None;
    }
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn tool(tool: &Tool) -> Value {
    let function =
        json!({"name": tool.name, "description": tool.description, "parameters": tool.input_schema, "strict": false});
    json!({"type": "function", "function": function})
}

fn message(message: &Message) -> Value {
    match message {
        Message::User { text } => json!({"role": "user", "content": text}),
        Message::Assistant(answer) => {
            let mut message = json!({"role": "assistant", "content": answer.text});
            if !answer.tool_uses.is_empty() {
                message["tool_calls"] = answer.tool_uses.iter().map(tool_call).collect();
            }
            message
        }
        Message::Tool { id, text } => json!({"role": "tool", "tool_call_id": id, "content": text}),
    }
}

fn tool_call(tool_use: &ToolUse) -> Value {
    let function = json!({"name": tool_use.name, "arguments": tool_use.input.to_string()});
    json!({"id": tool_use.id, "type": "function", "function": function})
}

#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    content: Value,
    tool_calls: Option<Vec<ToolCall>>,
}

#[derive(Deserialize)]
struct ToolCall {
    id: String,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    arguments: Value,
}

/// `None` if the body is not in the API's format.
pub fn read_answer(mut body: Value) -> Option<Answer> {
    let reply: Reply = serde_json::from_value(body.pointer_mut("/choices/0/message")?.take()).ok()?;
    let mut answer = Answer::text(text_of(reply.content).trim());
    for ToolCall { id, function } in reply.tool_calls.unwrap_or_default() {
        let input = match function.arguments {
            Value::String(text) => serde_json::from_str(&text).ok()?,
            // Some servers do not encode the arguments as a string.
            object @ Value::Object(_) => object,
            _ => return None,
        };
        answer = answer.with_tool_use(id, function.name, input);
    }
    Some(answer)
}

fn text_of(content: Value) -> String {
    match content {
        Value::String(text) => text,
        // Mistral's reasoning models send their thinking and their text as a list of parts.
        Value::Array(parts) => {
            parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
        }
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_models_name_decides_the_key_of_the_limit_and_the_cache_option() {
        let timeout = std::time::Duration::ZERO;
        let request = Request { model: None, system: "s".to_owned(), messages: Vec::new(), tools: Vec::new(), timeout };
        let explicit = json!({"mode": "explicit"});
        for (model, options) in [
            ("qwen3-max", json!({"max_tokens": 9})),
            ("gpt-4o-mini", json!({"max_tokens": 9})),
            ("gpt-35-turbo", json!({"max_tokens": 9})),
            ("o3", json!({"max_completion_tokens": 9})),
            ("gpt-5-mini", json!({"max_completion_tokens": 9})),
            ("gpt-5.10-mini", json!({"max_completion_tokens": 9, "prompt_cache_options": explicit})),
            ("gpt-6", json!({"max_completion_tokens": 9, "prompt_cache_options": explicit})),
        ] {
            let mut wanted = options;
            wanted["model"] = model.into();
            wanted["stream"] = false.into();
            wanted["messages"] = json!([{"role": "system", "content": "s"}]);
            assert_eq!(request_body(&request, model, 9), wanted);
        }
    }

    #[test]
    fn parts_of_a_text_and_arguments_as_an_object_are_read() {
        let message = json!({
            "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": " Let me look.\n"}],
            "tool_calls": [{"id": "u1", "type": "function", "function": {"name": "Glob", "arguments": {"pattern": "*"}}}],
        });
        let wanted = Answer::text("Let me look.").with_tool_use("u1", "Glob", json!({"pattern": "*"}));
        assert_eq!(read_answer(json!({"choices": [{"message": message}]})), Some(wanted));
    }

    #[test]
    fn arguments_that_are_not_json_spoil_the_answer() {
        let call = json!({"id": "u1", "type": "function", "function": {"name": "Glob", "arguments": "{\"pat"}});
        assert_eq!(read_answer(json!({"choices": [{"message": {"tool_calls": [call]}}]})), None);
    }
}
