//! What exits and replies look like in a script's text, whatever its language.

use regex::Regex;

/// What stands between a key and its value in JSON, an object, a dict or a jq filter, however it is quoted.
pub const IS: &str = r#"\\*["']?\s*(?::|\]\s*=)\s*\\*["']"#;
const EXIT: &str = r"\b(?:exit\s+|(?:_?exit|Exit|SystemExit)\(\s*|exitCode\s*=\s*)";

pub fn exit_1() -> &'static Regex {
    pattern!(EXIT, r"1\b\)?")
}

pub fn exit_2() -> &'static Regex {
    pattern!(EXIT, r"2\b\)?")
}

/// Exit 2, or a 2 that may become the exit code.
pub fn possible_exit_2() -> &'static Regex {
    pattern!(
        r"(?i)exit[^\n;&|>]*\b2(?:[^>\w]|$)|\breturn\s+\(?2\b|(?:block|deny|code|status|rc)\w*\W{0,2}\s*[=:]\s*2\b"
    )
}

/// `permissionDecision: "deny"`
pub fn permission_denial() -> &'static Regex {
    pattern!("permissionDecision", IS, r"deny\b")
}

/// `decision: "block"`
pub fn decision_block() -> &'static Regex {
    pattern!(r"\bdecision", IS, r"block\b")
}

/// `decision: "deny"`
pub fn decision_deny() -> &'static Regex {
    pattern!(r"\bdecision", IS, r"deny\b")
}

/// A reply that refuses, in any agent's words.
pub fn denial() -> &'static Regex {
    pattern!(r"(?:permissionDecision|\bdecision|\bbehavior)", IS, r"(?:deny|block)\b")
}

/// A key of a reply that decides, whatever its value.
pub fn decision_key() -> &'static Regex {
    pattern!(r#"permissionDecision|\b(?:decision|behavior)\\*["']?\s*[:\]]|\bcontinue\\*["']?\s*:\s*[Ff]alse"#)
}
