//! The lines of a transcript. Plugins grep them, so they are compact, and keys stand in Claude Code's order.

use std::path::Path;

use serde_json::{Value, json};
use uuid::Uuid;

use crate::audit::mask::Secrets;
use crate::base::json;
use crate::event::Event;
use crate::tools::result::result_text;

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Prompt(&'a str),
    /// The model's text.
    Said(&'a str),
    /// The event's call, its result, or why it has none.
    Call,
    Result(&'a Value),
    Error(&'a str),
    /// Why hooks keep the agent from stopping.
    Feedback(&'a str),
}

impl Entry<'_> {
    /// The keys that differ between kinds of lines.
    pub fn body(self, event: &Event, secrets: &Secrets) -> Value {
        let id = event.tool_use_id();
        let user = |content: Value| json!({"type": "user", "message": {"role": "user", "content": content}});
        let assistant = |block: Value, stop_reason: Option<&str>| {
            let message = json!({
                "id": format!("msg_{}", Uuid::new_v4().simple()),
                "type": "message",
                "role": "assistant",
                "model": event.text("model").unwrap_or("unknown"),
                "content": [block],
                "stop_reason": stop_reason,
                "stop_sequence": null,
                "usage": {"input_tokens": 0, "output_tokens": 0},
            });
            json!({"message": message, "type": "assistant"})
        };
        let result = |text: &str, is_error: bool, whole: Value| {
            let mut body =
                user(json!([{"tool_use_id": id, "type": "tool_result", "content": text, "is_error": is_error}]));
            body["toolUseResult"] = whole;
            body
        };
        match self {
            Self::Prompt(text) => user(secrets.text(text).into()),
            Self::Said(text) => assistant(
                json!({"type": "text", "text": secrets.text(text)}),
                event.spec().is_stop().then_some("end_turn"),
            ),
            Self::Call => {
                let (name, input) = (event.tool_name(), secrets.value(event.tool_input()));
                assistant(json!({"type": "tool_use", "id": id, "name": name, "input": input}), Some("tool_use"))
            }
            Self::Result(response) => {
                let response = secrets.value(response);
                result(&result_text(&response), false, response)
            }
            Self::Error(text) => {
                let text = secrets.text(text);
                result(&text, true, format!("Error: {text}").into())
            }
            Self::Feedback(text) => {
                let mut body = user(format!("Stop hook feedback:\n{}", secrets.text(text)).into());
                body["isMeta"] = true.into();
                body
            }
        }
    }
}

/// A whole line: `body`, with the keys that every line has.
pub fn around(body: Value, parent: Option<&str>, event: &Event, working_dir: &Path) -> String {
    let agent_id = event.text("agent_id");
    let mut line = json::object(json!({"parentUuid": parent, "isSidechain": agent_id.is_some()}));
    if let Some(id) = agent_id {
        line.insert("agentId".to_owned(), id.into());
    }
    line.extend(json::object(body));
    line.extend(json::object(json!({
        "uuid": Uuid::new_v4().to_string(),
        "timestamp": format!("{:.3}", jiff::Timestamp::now()),
        "userType": "external",
        "cwd": event.text("cwd").map_or(working_dir.to_string_lossy(), Into::into),
        "sessionId": event.text("session_id").unwrap_or_default(),
    })));
    format!("{}\n", Value::from(line))
}

/// The `uuid` of the line that ends in this text. It stands after all that a tool or a model has written.
pub fn uuid_in(end_of_line: &str) -> Option<&str> {
    end_of_line.rsplit_once(r#""uuid":""#)?.1.split('"').next()
}
