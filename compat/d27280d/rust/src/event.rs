//! `Event` and `EventError`.

use serde_json::{Value, json};
use tenterhook::{Event, EventError};

const _: fn(&str) -> Event = Event::new;
const _: fn(&str, Value) -> Event = Event::pre_tool_use;
const _: fn(Value) -> Result<Event, EventError> = Event::from_value;
const _: fn(&Event) -> &str = Event::name;
const _: fn(&Event) -> Option<&str> = Event::tool_name;
const _: fn(&Event) -> &Value = Event::tool_input;
const _: fn(&Event) -> Option<&str> = Event::tool_use_id;
const _: for<'a> fn(&'a Event, &str) -> Option<&'a Value> = Event::get;
const _: for<'a> fn(&'a Event, &str) -> Option<&'a str> = Event::text;

pub fn check() {
    let event = with(Event::pre_tool_use("Bash", json!({"command": "ls"})), "tool_use_id", "toolu_1");
    assert_eq!((event.name(), event.tool_name(), event.tool_use_id()), ("PreToolUse", Some("Bash"), Some("toolu_1")));
    assert_eq!(event.get("tool_input"), Some(event.tool_input()));
    assert_eq!(event.text("tool_name"), Some("Bash"));
    assert_eq!(from_json(serde_json::to_vec(&event).unwrap()), Ok(event));

    assert_eq!(Event::from_value(json!({"hook_event_name": "Stop"})), Ok(Event::new("Stop")));
    assert_eq!(Event::from_value(json!({"event_type": "Stop"})).unwrap().name(), "Stop");
    assert!(!from_json("[]").unwrap_err().to_string().is_empty());
}

fn with(event: Event, key: &str, value: impl Into<Value>) -> Event {
    event.with(key, value)
}

fn from_json(payload: impl AsRef<[u8]>) -> Result<Event, EventError> {
    Event::from_json(payload)
}
