//! Reads a reply as the OpenHands SDK does, which judges its values by Python's rules.

use serde_json::Value;

use crate::base::json::{self, Object};
use crate::dialect::{Reply, Said, object_in};
use crate::event::table::{Block, Spec, Stdout};
use crate::verdict::Decision;

pub fn read(stdout: &str, spec: &Spec) -> Said {
    let object = match object_in(
        stdout.trim(),
        &["decision", "reason", "additionalContext", "continue"],
        &["NaN", "Infinity"],
    ) {
        Ok(object) => object,
        Err(said) => return said,
    };
    let blocks = decision(&object).as_deref() == Some("deny") || object.get("continue").is_some_and(is_false);
    let reason = text(&object, "reason");
    let reaches_the_model = spec.stdout == Stdout::Context || spec.block == Block::KeepsWorking;
    Reply {
        decision: blocks.then_some(Decision::Block),
        explains_exit: reason.is_some(),
        reason,
        context: if reaches_the_model { text(&object, "additionalContext") } else { None },
        ..Reply::default()
    }
    .into()
}

/// Reads a model's answer to a prompt or agent hook: the first JSON object in its text.
pub fn answer(answer: &str) -> Said {
    let object = first_object(answer);
    match decision(&object).as_deref() {
        Some("allow") => Reply::default().into(),
        Some("deny") => {
            Reply { decision: Some(Decision::Block), reason: text(&object, "reason"), ..Reply::default() }.into()
        }
        _ => Said::Invalid(r#"the model did not answer {"decision": "allow" or "deny", "reason": "..."}"#.to_owned()),
    }
}

pub(crate) fn first_object(answer: &str) -> Object {
    // Each try may read to the end, so their number is bounded.
    let starts = answer.match_indices('{').take(100);
    let mut objects =
        starts.filter_map(|(at, _)| serde_json::Deserializer::from_str(&answer[at..]).into_iter().next()?.ok());
    objects.next().map(json::object).unwrap_or_default()
}

pub(crate) fn decision(object: &Object) -> Option<String> {
    Some(object.get("decision")?.as_str()?.to_lowercase())
}

pub(crate) fn text(object: &Object, key: &str) -> Option<String> {
    match object.get(key)? {
        Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        Value::Null => Some("None".to_owned()),
        other => Some(other.to_string()),
    }
}

fn is_false(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}
