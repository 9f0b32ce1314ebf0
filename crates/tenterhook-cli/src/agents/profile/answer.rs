//! The parts of a verdict that agents' replies are made of.

use serde_json::{Value, json};
use tenterhook::{Decision, Verdict};
use tenterhook_core::base::json::Object;
use tenterhook_core::event::table::{self, BlockBy, Spec};
use tenterhook_core::tools::result::result_text;
use tenterhook_core::verdict::NO_REASON;

use super::wire::OwnCall;

/// A verdict that holds only what this agent can obey.
pub struct Answer<'a> {
    /// The agent's own name for the event.
    pub name: &'a str,
    pub verdict: &'a Verdict,
    /// The rewritten input, in the agent's own form.
    pub input: Option<Value>,
    /// Set on a gate, unless its payload could not be read.
    pub call: Option<&'a OwnCall>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

impl Answer<'_> {
    pub fn spec(&self) -> &'static Spec {
        table::spec(&self.verdict.event)
    }

    pub fn is_gate(&self) -> bool {
        self.spec().gate
    }

    /// Everything for the model, as one text.
    pub fn for_model(&self) -> Option<String> {
        joined(&self.verdict.for_model)
    }

    pub fn for_user(&self) -> Option<String> {
        joined(&self.verdict.for_user)
    }

    /// Text for the model that comes without a block.
    pub fn context(&self) -> Option<String> {
        self.for_model().filter(|_| !self.verdict.is_blocked())
    }

    /// A block's reason, with all that the model is to hear; none if the verdict does not block.
    pub fn refusal(&self) -> Option<String> {
        let reason = || self.for_model().or(self.verdict.reason.clone()).unwrap_or_else(|| NO_REASON.to_owned());
        self.verdict.is_blocked().then(reason)
    }

    /// The same, or the text that is to replace a tool's result: several agents take both as a block.
    pub fn refusal_or_result(&self) -> Option<String> {
        self.refusal().or(self.verdict.updated_output.as_ref().map(result_text))
    }

    /// The value of a reply's `continue`, which is only ever given to end the turn.
    pub fn continue_field(&self) -> Option<bool> {
        self.verdict.halt.then_some(false)
    }

    /// `hookSpecificOutput`, or null if it would say nothing.
    pub fn specific(&self, fields: Value) -> Value {
        let mut fields = without_nulls(fields);
        if fields.is_empty() {
            return Value::Null;
        }
        fields.shift_insert(0, "hookEventName".to_owned(), self.name.into());
        fields.into()
    }

    /// The `hookSpecificOutput` that refuses a call in Claude Code's words, which most agents obey.
    pub fn nested_denial(&self) -> Value {
        let mut fields = if self.spec().block_by == BlockBy::Behavior {
            json!({"decision": self.behavior()})
        } else {
            json!({"permissionDecision": "deny", "permissionDecisionReason": self.refusal()})
        };
        fields["hookEventName"] = self.spec().name.into();
        fields
    }

    /// A `PermissionRequest`'s `decision`.
    pub fn behavior(&self) -> Value {
        match self.verdict.decision {
            Decision::Block => json!({"behavior": "deny", "message": self.refusal()}),
            Decision::Allow => json!({"behavior": "allow"}),
            _ => Value::Null,
        }
    }
}

impl Reply {
    /// One JSON object with the fields that are not null, or nothing if there are none.
    pub fn json(fields: Value) -> Self {
        let fields = without_nulls(fields);
        Self {
            stdout: if fields.is_empty() { String::new() } else { Value::from(fields).to_string() },
            ..Self::default()
        }
    }
}

pub fn without_nulls(fields: Value) -> Object {
    tenterhook_core::base::json::object(fields).into_iter().filter(|(_, value)| !value.is_null()).collect()
}

fn joined(texts: &[String]) -> Option<String> {
    (!texts.is_empty()).then(|| texts.join("\n"))
}
