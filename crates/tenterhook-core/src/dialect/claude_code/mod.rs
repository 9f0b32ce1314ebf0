//! Claude Code's conventions.

pub mod reply;

use serde::Serializer;
use serde_json::Value;

use crate::event::Event;
use crate::os::environment::Environment;

/// The fields that every hook may count on, where the event lacks them.
pub fn defaults(event: &Event, environment: &Environment) -> Vec<(&'static str, Value)> {
    let all = [
        ("session_id", "".into()),
        ("transcript_path", "".into()),
        ("cwd", environment.working_dir().to_string_lossy()),
    ];
    all.into_iter().filter(|(key, _)| event.get(key).is_none()).map(|(key, value)| (key, value.into())).collect()
}

/// The event as one line of JSON.
pub fn payload(event: &Event, environment: &Environment) -> Vec<u8> {
    let defaults = defaults(event, environment);
    let given = event.fields().iter().map(|(key, value)| (key.as_str(), value));
    let fields = defaults.iter().map(|(key, value)| (*key, value)).chain(given);
    let mut line = Vec::with_capacity(512);
    serde_json::Serializer::new(&mut line).collect_map(fields).expect("JSON values with text keys serialize");
    line.push(b'\n');
    line
}

/// A model's name without the `[1m]` that asks Claude Code for the long context window.
pub fn without_context_size(model: &str) -> &str {
    model.strip_suffix("[1m]").unwrap_or(model)
}

/// Whether a hook does not inherit this variable.
pub fn withholds(variable: &str) -> bool {
    variable.starts_with("OTEL_")
}
