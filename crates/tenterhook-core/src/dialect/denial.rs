//! Finds a denial that an agent would lose: after other text, cut off, at the wrong level, or in the wrong words.
//!
//! No JSON parser reads half an object, so this scans once, and keeps only the keys that lead to each value.

use crate::base::json;

#[derive(Debug, PartialEq)]
pub struct Denial {
    pub reason: Option<String>,
}

/// The first JSON object in `text`, whole or cut off, whose own decision says deny or block.
pub fn find(text: &str) -> Option<Denial> {
    let mut scan = Scan::default();
    let mut rest = text;
    while let Some(at) =
        if scan.path.is_empty() { rest.find('{') } else { rest.find(['{', '}', '[', ']', '"', ':', ',']) }
    {
        let mark = rest.as_bytes()[at];
        scan.after_colon &= rest[..at].trim().is_empty();
        // What is nested is indented, so an object at the very start of a line is a new one.
        let starts_anew = mark == b'{' && rest[..at].ends_with('\n');
        rest = &rest[at + 1..];
        match mark {
            b'{' | b'[' => {
                let is_value = !starts_anew && (scan.after_colon || scan.path.last() == Some(&Level::List));
                if !is_value && scan.denies {
                    break;
                } else if !is_value {
                    // Whatever was open had been cut off.
                    scan = Scan::default();
                }
                if !scan.path.is_empty() || mark == b'{' && rest.trim_start().starts_with('"') {
                    scan.path.push(if mark == b'{' { Level::Key("") } else { Level::List });
                }
            }
            b'}' | b']' => {
                scan.path.pop();
            }
            b'"' => {
                let (string, after) = split_string(rest);
                scan.string(string);
                rest = after;
            }
            _ => {}
        }
        scan.after_colon = mark == b':';
        if scan.path.is_empty() && scan.denies {
            break;
        }
    }
    let unescape = |raw: &str| json::parse(&format!("\"{raw}\"")).ok()?.as_str().map(str::to_owned);
    let reason = scan.reason.filter(|raw| !raw.is_empty()).map(|raw| unescape(raw).unwrap_or_else(|| raw.to_owned()));
    scan.denies.then_some(Denial { reason })
}

#[derive(PartialEq)]
enum Level<'a> {
    /// In an object, after this key.
    Key(&'a str),
    List,
}

#[derive(Default)]
struct Scan<'a> {
    path: Vec<Level<'a>>,
    after_colon: bool,
    denies: bool,
    reason: Option<&'a str>,
}

impl<'a> Scan<'a> {
    fn string(&mut self, string: &'a str) {
        use Level::Key;
        if !self.after_colon {
            if let Some(Key(key)) = self.path.last_mut() {
                *key = string;
            }
            return;
        }
        match self.path.strip_prefix(&[Key("hookSpecificOutput")]).unwrap_or(&self.path) {
            [Key("decision" | "permissionDecision")] | [Key("decision"), Key("behavior")] => {
                self.denies |= ["deny", "block"].iter().any(|word| string.trim().eq_ignore_ascii_case(word));
            }
            [Key("reason" | "permissionDecisionReason")] | [Key("decision"), Key("message")] => {
                self.reason = Some(string)
            }
            _ => {}
        }
    }
}

/// A string's content and what follows it. A line that opens an object ends a string that was cut off.
fn split_string(text: &str) -> (&str, &str) {
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'"' if !escaped => return (&text[..at], &text[at + 1..]),
            b'\n' if text[at + 1..].strip_prefix('{').is_some_and(|it| it.trim_start().starts_with('"')) => {
                return text.split_at(at);
            }
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    (text.trim_end(), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denial_is_found_however_it_was_mangled() {
        for (text, reason) in [
            ("it's {me}\n{\"decision\": \"block\", \"reason\": \"a\\nb\"}\nbye", Some("a\nb")),
            (
                r#"{"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "cut o"#,
                Some("cut o"),
            ),
            (r#"{"permissionDecision": "DENY"#, None),
            (r#"[{"decision": "deny"}]"#, None),
            (r#"{"reason": "said "no"", "decision": "block",}"#, Some("said ")),
            ("{\"log\": \"cut o\n{\"decision\": \"deny\"}", None),
            ("{\"log\": 1\n{\"decision\": \"deny\"} {\"reason\": \"other\"}", None),
            (r#"{"hookSpecificOutput": {"decision": {"behavior": "deny", "message": "no"}}}"#, Some("no")),
        ] {
            assert_eq!(find(text), Some(Denial { reason: reason.map(str::to_owned) }), "{text}");
        }
    }

    #[test]
    fn a_denial_is_found_wherever_the_line_before_it_was_cut() {
        let event = r#"got {"id": "a\"b", "list": [1, {"x": null}], "tool_input": {"command": "ls"}}"#;
        let denial = serde_json::json!({"hookSpecificOutput": {"permissionDecision": "deny"}});
        for end in 0..=event.len() {
            for text in [format!("{}\n{denial}", &event[..end]), format!("{}\n{denial:#}", &event[..end])] {
                assert!(find(&text).is_some(), "{text}");
            }
        }
    }

    #[test]
    fn an_echoed_event_denies_nothing() {
        for text in [
            r#"{"tool_input": {"decision": "deny", "list": [{"decision": "block"}]}}"#,
            r#"got {"tool_input": {"command": "echo '{\"decision\": \"block\"}'"}}"#,
            "{\"tool_input\": {\"text\": \"a\nb\", \"more\": {\"decision\": \"deny\"}}}",
            r#"{"words": ["decision", "deny"], "decision": "approve"}"#,
            r#"the "decision": "deny" was not mine"#,
        ] {
            assert_eq!(find(text), None, "{text}");
        }
    }
}
