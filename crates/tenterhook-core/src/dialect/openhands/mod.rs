//! OpenHands' conventions.

pub mod payload;
pub mod reply;

pub const EVENTS: [&str; 6] = ["PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SessionEnd", "Stop"];

/// The event that OpenHands would have sent. It reports a failed call like any other.
pub fn event_name(canonical: &str) -> &str {
    if canonical == "PostToolUseFailure" { "PostToolUse" } else { canonical }
}

/// `PreToolUse` as `pre_tool_use`.
pub fn snake_case(name: &str) -> String {
    let mark = |(index, letter): (usize, char)| [(index > 0 && letter.is_uppercase()).then_some('_'), Some(letter)];
    name.chars().enumerate().flat_map(mark).flatten().collect::<String>().to_lowercase()
}

/// Whether a hook does not inherit this variable.
pub fn withholds(variable: &str) -> bool {
    const SECRETS: [&str; 6] = [
        "SESSION_API_KEY",
        "OH_SECRET_KEY",
        "LMNR_PROJECT_API_KEY",
        "OTEL_HEADERS",
        "OTEL_EXPORTER_OTLP_HEADERS",
        "OTEL_EXPORTER_OTLP_TRACES_HEADERS",
    ];
    SECRETS.contains(&variable) || variable.starts_with("OH_SESSION_API_KEYS_")
}
