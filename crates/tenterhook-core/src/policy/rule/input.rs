//! One field of `input`, with its expression.

use std::borrow::Cow;
use std::sync::PoisonError;

use serde_json::Value;

use super::expression::Expression;
use super::qualifier::Quantity;
use super::{Match, Scope, Truth};
use crate::base::json;
use crate::policy::call::Call;

#[derive(Debug)]
pub(super) struct InputPattern {
    field: String,
    expression: Expression,
}

impl InputPattern {
    pub fn parse(field: &str, expression: &str) -> Result<InputPattern, String> {
        if field.split('.').any(str::is_empty) {
            return Err(format!("`{field}` names no field; put dots between keys, as in `params.sql`"));
        }
        if let Some(rest) = field.strip_prefix("tool_input.") {
            return Err(format!("fields start inside the tool's input; write `{rest}`"));
        }
        Ok(InputPattern { field: field.to_owned(), expression: Expression::parse(expression)? })
    }

    pub fn first_match(&self, call: &Call) -> Option<Match> {
        let truth = Some(self.holds(call, Quantity::Any)).filter(|truth| *truth != Truth::No)?;
        let (field, pattern) = (&self.field, &self.expression.written);
        let why = format!("the input's `{field}` matches `{pattern}`");
        Some(Match::new(truth, why, pattern, &format!("the field `{field}`"), Scope::Call))
    }

    pub fn holds(&self, call: &Call, quantity: Quantity) -> Truth {
        let in_input = |input: &Value| {
            // Some agents pass the model's arguments on unparsed.
            let parsed = input.as_str().and_then(|text| json::parse(text).ok());
            let mut texts = Vec::new();
            collect(parsed.as_ref().unwrap_or(input), Some(&self.field), &mut texts);
            quantity.of(texts.iter().map(|text| self.expression.find(text).map_or(Truth::No, |found| found.truth)))
        };
        let in_whole = call.whole.input.zip(call.whole.answers).map(|(input, answers)| {
            let mut answers = answers.lock().unwrap_or_else(PoisonError::into_inner);
            let answer = answers.entry(std::ptr::from_ref(self).addr()).or_insert_with(|| match in_input(input) {
                Truth::Maybe => None,
                truth => Some(truth == Truth::Yes),
            });
            answer.map_or(Truth::Maybe, Truth::of)
        });
        Truth::any(call.own_input().map(in_input).into_iter().chain(in_whole))
    }
}

/// The texts at or below a dotted path. A list on the way stands for each of its items, unless a number picks one.
fn collect<'a>(value: &'a Value, path: Option<&str>, texts: &mut Vec<Cow<'a, str>>) {
    let step = path.map(|path| path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest))));
    match (value, step) {
        (Value::Array(items), Some((key, rest))) if let Ok(index) = key.parse::<usize>() => {
            if let Some(item) = items.get(index) {
                collect(item, rest, texts);
            }
        }
        (Value::Array(items), _) => items.iter().for_each(|item| collect(item, path, texts)),
        (Value::Object(fields), Some((key, rest))) => {
            if let Some(inner) = fields.get(key) {
                collect(inner, rest, texts);
            }
            // A key may have dots of its own.
            if let Some(inner) = rest.and(path).and_then(|path| fields.get(path)) {
                collect(inner, None, texts);
            }
        }
        (Value::Object(fields), None) => fields.values().for_each(|inner| collect(inner, None, texts)),
        (Value::Null, _) | (_, Some(_)) => {}
        (Value::String(text), None) => texts.push(Cow::Borrowed(text)),
        (other, None) => texts.push(Cow::Owned(other.to_string())),
    }
}
