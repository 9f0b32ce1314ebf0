//! OpenHands' reply.

use serde_json::json;

use crate::agents::profile::answer::{Answer, Reply};
use crate::agents::profile::wire::Wire;

pub const WIRE: Wire = Wire { event_keys: &["event_type"], ..Wire::replying(reply) };

fn reply(answer: &Answer) -> Reply {
    // Context beside a denial would let a prompt through; `context` gives none then.
    let fields = json!({"decision": answer.refusal().map(|_| "deny"), "reason": answer.refusal(), "additionalContext": answer.context()});
    Reply { stderr: answer.for_user().unwrap_or_default(), ..Reply::json(fields) }
}
