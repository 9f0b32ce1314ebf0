//! Claude Code's conventions.

pub mod reply;

use serde::Serializer;
use serde_json::Value;

use crate::{Environment, Event};

/// The event as one line of JSON, with the fields that every hook may count on.
pub fn payload(event: &Event, environment: &Environment) -> Vec<u8> {
    let cwd = environment.working_dir().to_string_lossy();
    let defaults = [("session_id", Value::from("")), ("transcript_path", Value::from("")), ("cwd", Value::from(cwd))];
    let lacking = defaults.iter().filter(|(key, _)| event.get(key).is_none()).map(|(key, value)| (*key, value));
    let fields = lacking.chain(event.fields().iter().map(|(key, value)| (key.as_str(), value)));
    let mut line = Vec::with_capacity(512);
    serde_json::Serializer::new(&mut line).collect_map(fields).expect("JSON values with text keys serialize");
    line.push(b'\n');
    line
}

/// Whether a hook does not inherit this variable.
pub fn withholds(variable: &str) -> bool {
    variable.starts_with("OTEL_")
}

/// The name that a tool had before it was renamed. Matchers still know it.
pub fn former_name(tool_name: &str) -> Option<&'static str> {
    (tool_name == "Agent").then_some("Task")
}
