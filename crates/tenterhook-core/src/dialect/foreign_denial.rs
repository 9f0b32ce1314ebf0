//! Finds a denial in the words of another agent, or in words that no agent reads.

use serde_json::Value;

use super::denial::Denial;
use crate::base::json;

const VERDICT_KEYS: [&str; 7] =
    ["decision", "permissionDecision", "permission_decision", "permission", "behavior", "action", "verdict"];
const REFUSING_WORDS: [&str; 8] =
    ["deny", "denied", "block", "blocked", "reject", "rejected", "reject-and-continue", "refuse"];
const REFUSING_IF_TRUE: [&str; 7] = ["block", "blocked", "deny", "denied", "cancel", "skip", "reject"];
const REFUSING_IF_FALSE: [&str; 6] = ["approve", "approved", "allow", "allowed", "ok", "proceed"];
const REASON_KEYS: [&str; 6] =
    ["reason", "permissionDecisionReason", "agent_message", "user_message", "errorMessage", "message"];

/// Looks at the whole of `text` as JSON, and then at its last lines.
pub fn find(text: &str) -> Option<Denial> {
    let candidates = std::iter::once(text).chain(text.lines().rev().take(100)).map(str::trim);
    let mut replies = candidates.filter(|it| it.starts_with('{')).filter_map(|it| json::parse(it).ok());
    replies.find_map(|reply| denial_in(&reply).or_else(|| denial_in(&reply["hookSpecificOutput"])))
}

fn denial_in(fields: &Value) -> Option<Denial> {
    let is_refusing = |word: &str| REFUSING_WORDS.iter().any(|known| word.trim().eq_ignore_ascii_case(known));
    let denies = VERDICT_KEYS.iter().any(|key| fields[key].as_str().is_some_and(is_refusing))
        || REFUSING_IF_TRUE.iter().any(|key| fields[key] == true)
        || REFUSING_IF_FALSE.iter().any(|key| fields[key] == false);
    let reason = REASON_KEYS.iter().find_map(|key| fields[key].as_str());
    denies.then(|| Denial { reason: reason.map(str::to_owned) })
}
