//! JSON as agents and hooks really write it.

use std::borrow::Cow;

use serde_json::Value;

/// A JSON object, with its keys in the order in which they came.
pub type Object = serde_json::Map<String, Value>;

/// Text from a file or a payload, less its byte-order mark. Bad bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Parses JSON that may hold lone surrogates, which JavaScript emits when it cuts a string short.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(&replace_lone_surrogates(text))
}

/// Turns each unpaired `\uD800` to `\uDFFF` into `\ufffd`, so that every offset stays as it was.
pub fn replace_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut repaired = Cow::Borrowed(text);
    let mut next = 0;
    for (at, _) in text.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit_at(at) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(at + 6), Some(0xDC00..=0xDFFF)) => next = at + 12,
            Some(0xD800..=0xDFFF) => repaired.to_mut().replace_range(at + 2..at + 6, "fffd"),
            _ => {}
        }
    }
    repaired
}

/// The fields of `value`, or none if it is not an object.
pub fn object(value: Value) -> Object {
    match value {
        Value::Object(fields) => fields,
        _ => Object::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_its_value_to_the_last_bit() {
        let written = "0.41068316607289597";
        assert_eq!(parse(written).unwrap().to_string().parse::<f64>(), written.parse());
    }

    #[test]
    fn only_unpaired_surrogates_are_replaced() {
        for (json, text) in [
            (r#""a\ud83d""#, "a\u{fffd}"),
            (r#""\ude00\ud83d\ude00""#, "\u{fffd}😀"),
            (r#""\ud83d\ud83d\ude00""#, "\u{fffd}😀"),
            (r#""\\ud83d""#, r"\ud83d"),
        ] {
            assert_eq!(parse(json).unwrap(), text);
        }
    }
}
