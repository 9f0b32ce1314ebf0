//! The wire format of Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::supplied::model::{Answer, Message, Request, Tool};

pub fn request_body(request: &Request, model: &str, max_tokens: u32) -> Value {
    let mut body = json!({
        "model": model,
        "max_tokens": max_tokens,
        "stream": false,
        "system": request.system,
        "messages": messages(&request.messages),
    });
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    body
}

fn tool(tool: &Tool) -> Value {
    json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema})
}

fn messages(conversation: &[Message]) -> Vec<Value> {
    let mut messages: Vec<Value> = Vec::new();
    for message in conversation {
        match message {
            Message::User { text } => messages.push(json!({"role": "user", "content": text})),
            Message::Assistant(answer) => messages.push(json!({"role": "assistant", "content": blocks(answer)})),
            Message::Tool { id, text } => {
                let result = json!({"type": "tool_result", "tool_use_id": id, "content": text});
                // The results of one turn must share a message.
                if let Some(last) = messages.last_mut()
                    && last["role"] == "user"
                    && let Some(results) = last["content"].as_array_mut()
                {
                    results.push(result);
                } else {
                    messages.push(json!({"role": "user", "content": [result]}));
                }
            }
        }
    }
    messages
}

fn blocks(answer: &Answer) -> Vec<Value> {
    let mut blocks = Vec::new();
    // The API refuses a blank text, and an input that is null.
    if !answer.text.trim().is_empty() {
        blocks.push(json!({"type": "text", "text": answer.text}));
    }
    for tool_use in &answer.tool_uses {
        let input = if tool_use.input.is_null() { &json!({}) } else { &tool_use.input };
        blocks.push(json!({"type": "tool_use", "id": tool_use.id, "name": tool_use.name, "input": input}));
    }
    blocks
}

#[derive(Deserialize)]
struct Response {
    content: Vec<Block>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    ToolUse {
        id: String,
        name: String,
        #[serde(default)]
        input: Value,
    },
    /// Such as the model's thinking.
    #[serde(other)]
    Other,
}

/// `None` if the body is not in the API's format.
pub fn read_answer(body: Value) -> Option<Answer> {
    let response: Response = serde_json::from_value(body).ok()?;
    let mut answer = Answer::default();
    for block in response.content {
        match block {
            Block::Text { text } => answer.text.push_str(&text),
            Block::ToolUse { id, name, input } => answer = answer.with_tool_use(id, name, input),
            Block::Other => {}
        }
    }
    Some(answer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_joined_and_thinking_is_skipped() {
        let body = json!({"content": [
            {"type": "thinking", "thinking": "Hm.", "signature": "s"},
            {"type": "text", "text": "Let me "},
            {"type": "text", "text": "look."},
            {"type": "tool_use", "id": "u1", "name": "Glob", "input": {"pattern": "*"}},
        ]});
        let wanted = Answer::text("Let me look.").with_tool_use("u1", "Glob", json!({"pattern": "*"}));
        assert_eq!(read_answer(body), Some(wanted));
    }

    #[test]
    fn no_blank_text_and_no_null_input_is_sent_back() {
        let answer = Answer::text("\n").with_tool_use("u1", "Glob", Value::Null);
        assert_eq!(blocks(&answer), [json!({"type": "tool_use", "id": "u1", "name": "Glob", "input": {}})]);
    }
}
