//! A rule's pattern of each kind, tried on a call. The first byte chooses the key and the system, the first line is the
//! pattern, and the rest is what the call names.

use std::collections::BTreeMap;

use serde_json::json;
use tenterhook_core::os::system::System;
use tenterhook_core::policy::call::Call;
use tenterhook_core::policy::rule::{Patterns, Rule};

use crate::scene;

/// The key, a pattern that is sure to match, the tool, the key of its input, and the value that it matches.
/// `seed.py` has the same keys.
const KINDS: [(&str, &str, &str, &str, &str); 5] = [
    ("commands", "git push -f", "Bash", "command", "git push -f"),
    ("paths", ".env", "Read", "file_path", "app/.env"),
    ("urls", "example.com", "WebFetch", "url", "https://example.com/a"),
    ("content", "swordfish", "Write", "content", "a swordfish"),
    ("input", "", "mcp__db__query", "sql", ""),
];

pub fn fuzz(input: &[u8]) {
    let Some((choice, bytes)) = input.split_first() else { return };
    let (choice, text) = (usize::from(*choice), String::from_utf8_lossy(bytes));
    let (key, sure, tool, input_key, matched) = KINDS[choice % KINDS.len()];
    let (pattern, value) = text.split_once('\n').unwrap_or((&text, &text));
    let (list, by_key) = (&[pattern.to_owned(), sure.to_owned()], BTreeMap::from([("sql".into(), pattern.into())]));
    let none = Patterns::default();
    let patterns = match key {
        "commands" => Patterns { commands: list, ..none },
        "paths" => Patterns { paths: list, ..none },
        "urls" => Patterns { urls: list, ..none },
        "content" => Patterns { content: list, ..none },
        _ => Patterns { input: Some(&by_key), ..none },
    };
    let Ok(rule) = Rule::new(patterns, None, None) else { return };
    let places = scene::places_on([System::Linux, System::MacOs, System::Windows][choice / KINDS.len() % 3]);
    let hits = |tool, key: &str, value: &str| {
        rule.try_on(&Call::new(tool, &json!({"file_path": "a.txt", key: value}), places)).is_some()
    };
    hits(tool, input_key, value);
    hits("Bash", "command", value);
    assert!(sure.is_empty() || hits(tool, input_key, matched), "one pattern has switched another off");
}
