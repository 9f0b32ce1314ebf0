//! One line of the audit log, for both its writer and its readers. `docs/audit-log.md` explains each key.
//!
//! This is a stored format: keys are written in the order of the fields, and a key without a value is left out.

use std::borrow::Cow;
use std::ops::Deref;

use jiff::Timestamp;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value};

use crate::base::json::Object;
use crate::event::table::{self, Spec};
use crate::verdict::{Decision, FailureKind, Outcome};

/// The version of the stored format. New keys leave it as it is; a key that changes its meaning raises it.
pub const VERSION: u32 = 1;

/// One event and its verdict. A `Line` skips inputs and results when it is read; a `Line<Content>` holds them.
#[derive(Serialize, Deserialize)]
pub struct Line<'a, C = IgnoredAny> {
    #[serde(rename = "v")]
    pub version: u32,
    #[serde(serialize_with = "write_time", deserialize_with = "read_time")]
    pub time: Timestamp,
    #[serde(borrow)]
    pub host: Cow<'a, str>,
    #[serde(borrow)]
    pub event: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub project: OptionalText<'a>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub repository: OptionalText<'a>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub user: OptionalText<'a>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub machine: OptionalText<'a>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub session_id: OptionalText<'a>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub agent_id: OptionalText<'a>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub tool_use_id: OptionalText<'a>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub parent_tool_use_id: OptionalText<'a>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub tool_name: OptionalText<'a>,
    /// `None` if the agent sent the id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id_origin: Option<Word<Origin>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// As the agent sent it, so an integer stays an integer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<Number>,
    #[serde(borrow, default, skip_serializing_if = "OptionalText::is_absent")]
    pub subject: OptionalText<'a>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub rewritten: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Word<Decision>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub halt: bool,
    #[serde(borrow, default, skip_serializing_if = "Vec::is_empty")]
    pub hooks: Vec<LoggedHook<'a>>,
    #[serde(borrow, default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<LoggedWarning<'a>>,
    /// The agent has run included hooks on this event by itself.
    #[serde(default, skip_serializing_if = "is_false")]
    pub unseen_hooks: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<Refusal>,
    /// It must stay the last key and the only object, so that a reader that only counts can stop before it.
    #[serde(default)]
    pub content: C,
}

impl<C> Line<'_, C> {
    /// The event's row in the event table.
    pub fn spec(&self) -> &'static Spec {
        table::spec(&self.event)
    }

    pub fn decides(&self, decision: Decision) -> bool {
        self.decision == Some(Word::Known(decision))
    }
}

/// The bulk of a line: inputs, results and the event's other fields.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    #[serde(skip_serializing_if = "Value::is_null")]
    pub tool_input: Value,
    #[serde(skip_serializing_if = "is_false")]
    pub input_altered: bool,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub updated_input: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub updated_output: Value,
    pub data: Object,
}

#[derive(Serialize, Deserialize)]
pub struct LoggedHook<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow)]
    pub source: Cow<'a, str>,
    pub outcome: Word<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Word<FailureKind>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Word<Decision>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub warned: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    pub duration_ms: f64,
}

impl LoggedHook<'_> {
    pub fn blocks(&self) -> bool {
        self.decision == Some(Word::Known(Decision::Block))
    }
}

#[derive(Serialize, Deserialize)]
pub struct LoggedWarning<'a> {
    #[serde(borrow)]
    pub code: Cow<'a, str>,
    #[serde(borrow, default)]
    pub message: Cow<'a, str>,
}

/// An earlier call that the agent has refused by itself, as a later event tells.
#[derive(Serialize, Deserialize)]
pub struct Refusal {
    pub tool_use_id: String,
    pub reason: String,
}

/// Where a call's id came from, if the agent sent none.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    MadeUp,
    /// Made up, and the event may belong to another call with the same input.
    Guessed,
}

/// How an event ends its call.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Succeeded,
    Failed,
    /// The agent does not say whether the call succeeded.
    Finished,
    Blocked,
}

/// An enum's value as it is stored. A later release may store values that this one does not know.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Word<T> {
    Known(T),
    Unknown(String),
}

impl<T: Serialize> std::fmt::Display for Word<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// A string that may be absent, and then reads as `""`. Serde would copy a plain `Option<Cow<str>>`; this borrows.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct OptionalText<'a>(pub Option<Cow<'a, str>>);

impl OptionalText<'_> {
    fn is_absent(&self) -> bool {
        self.0.is_none()
    }
}

impl Deref for OptionalText<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for OptionalText<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

        let Borrowed(text) = Borrowed::deserialize(deserializer)?;
        Ok(Self(Some(text)))
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

fn write_time<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.6}"))
}

fn read_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    <&str>::deserialize(deserializer)?.parse().map_err(Error::custom)
}
