//! Reads hooks in OpenHands' grammar.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::document::child;
use super::fields::{Fields, Malformed};
use super::flaw::{Cost, closest, did_you_mean};
use super::grammar::{CommandFields, Seconds};
use super::hook::{Handler, Hook};
use super::reader::Reader;
use crate::dialect::Question;
use crate::dialect::matcher::Matcher;
use crate::dialect::openhands::{EVENTS, snake_case};
use crate::verdict::OnFailure;

const TIMEOUT: f64 = 60.0;
const AGENT_TURNS: f64 = 3.0;

/// Reads `{Event: [group]}`, with or without a `hooks` wrapper.
pub fn events(reader: &mut Reader, root: &Value) {
    let (events, pointer) = root.get("hooks").map_or((root, ""), |events| (events, "/hooks"));
    reader.repeated_keys();
    if !pointer.is_empty() {
        let keys = root.as_object().into_iter().flat_map(|fields| fields.keys());
        for key in keys.filter(|key| event_name(key).is_some() && root[key].get(0).is_some()) {
            let message = format!("`{key}` is outside `hooks`, so its hooks are not loaded");
            reader.flaw("missing-wrapper", Cost::Hooks, &child("", key), message, Some("move it inside".to_owned()));
        }
    }
    let Some(events) = events.as_object() else {
        return reader.malformed("", Malformed::new(pointer, "expected an object with a list for each event"));
    };
    let mut seen = Vec::new();
    for (key, groups) in events {
        let pointer = child(pointer, key);
        match event_name(key) {
            Some(event) if seen.contains(&event) => {
                reader.malformed(event, Malformed::new(pointer, format!("{event} is there under two spellings")));
            }
            Some(event) => {
                seen.push(event);
                reader.groups(event, groups, &pointer);
            }
            None => {
                let entry = Malformed::new(pointer, format!("OpenHands has no event `{key}`"));
                reader.malformed(key, Malformed { help: did_you_mean(closest(key, EVENTS)), ..entry });
            }
        }
    }
}

/// The event that a key in PascalCase, camelCase or snake_case stands for.
pub fn event_name(key: &str) -> Option<&'static str> {
    EVENTS.into_iter().find(|event| snake_case(event) == snake_case(key))
}

#[derive(Deserialize)]
struct Definition {
    #[serde(default)]
    r#type: Kind,
    name: Option<String>,
    #[serde(default)]
    command: String,
    prompt: Option<String>,
    system_prompt: Option<String>,
    /// Checked but not used: an agent hook gets the read-only tools, whatever it names.
    #[serde(default, rename = "tools")]
    _tools: Vec<String>,
    timeout: Option<Value>,
    max_iterations: Option<Value>,
    #[serde(alias = "async_")]
    r#async: Option<Value>,
    #[serde(rename = "onFailure")]
    on_failure: Option<OnFailure>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Command,
    Prompt,
    Agent,
}

pub fn hook(reader: &Reader, event: &str, matcher: &Arc<Matcher>, fields: &mut Fields) -> Result<Hook, Malformed> {
    let written: Definition = fields.read()?;
    let whole = |key: &str, value: &Option<Value>, default: f64| {
        value
            .as_ref()
            .map_or(Some(default), whole_number)
            .ok_or_else(|| fields.malformed(key, "expected a whole number"))
    };
    let timeout = whole("timeout", &written.timeout, TIMEOUT)?;
    let turns = whole("max_iterations", &written.max_iterations, AGENT_TURNS)? as u32;
    let background = written.r#async.as_ref().map_or(Some(false), flag);
    let background = background.ok_or_else(|| fields.malformed("async", "expected true or false"))?;
    let question = |prompt, turns| Question { prompt, turns, ..Question::default() };
    let handler = match (written.r#type, written.prompt.filter(|prompt| !prompt.is_empty())) {
        (Kind::Command, _) if written.command.is_empty() => return Err(fields.malformed("command", "it is missing")),
        (Kind::Command, _) => {
            Handler::Command(CommandFields { command: written.command, r#async: background, ..Default::default() })
        }
        _ if !written.command.is_empty() => return Err(fields.malformed("command", "only a command hook takes it")),
        _ if background => return Err(fields.malformed("async", "only a command hook takes it")),
        (Kind::Prompt, None) => return Err(fields.malformed("prompt", "it is missing")),
        (Kind::Prompt, Some(prompt)) => Handler::Prompt(question(prompt, 1)),
        (Kind::Agent, _) => Handler::Agent(question(written.system_prompt.unwrap_or_default(), turns)),
    };
    let hook = Hook::new(event, Arc::clone(matcher), handler, &reader.source);
    Ok(Hook {
        name: written.name.unwrap_or(hook.name),
        timeout: Some(Seconds::try_from(timeout).map_or(Duration::ZERO, |seconds| seconds.0)),
        on_failure: written.on_failure,
        ..hook
    })
}

// The SDK validates with pydantic, which takes text for numbers and flags.

fn whole_number(value: &Value) -> Option<f64> {
    let number = value.as_f64().or(value.as_bool().map(f64::from)).or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| number.fract() == 0.0)
}

fn flag(value: &Value) -> Option<bool> {
    match value.as_str().map_or_else(|| value.to_string(), str::to_lowercase).as_str() {
        "true" | "1" | "yes" | "on" | "t" | "y" => Some(true),
        "false" | "0" | "no" | "off" | "f" | "n" => Some(false),
        _ => None,
    }
}
