//! A stored line, as far as pairing, filters and statistics need it. Inputs and results are skipped, not built.

use std::borrow::Cow;
use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::Finder;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use tenterhook_core::audit::VERSION;

use super::record::Status;

#[derive(Deserialize)]
pub struct Line<'a> {
    v: u32,
    #[serde(deserialize_with = "timestamp")]
    pub time: Timestamp,
    #[serde(borrow)]
    pub host: Cow<'a, str>,
    #[serde(borrow)]
    pub event: Cow<'a, str>,
    #[serde(borrow, default)]
    pub session_id: Cow<'a, str>,
    #[serde(borrow, default)]
    pub agent_id: Cow<'a, str>,
    #[serde(borrow, default)]
    pub tool_use_id: Cow<'a, str>,
    #[serde(borrow, default)]
    pub parent_tool_use_id: Cow<'a, str>,
    #[serde(borrow, default)]
    pub tool_name: Cow<'a, str>,
    #[serde(borrow, default)]
    pub id_origin: Cow<'a, str>,
    pub ending: Option<Status>,
    pub duration_ms: Option<f64>,
    #[serde(borrow, default)]
    pub subject: Cow<'a, str>,
    #[serde(borrow, default)]
    pub decision: Cow<'a, str>,
    pub reason: Option<String>,
    #[serde(default)]
    pub hooks: Vec<HookRun>,
    #[serde(borrow, default)]
    pub warnings: Vec<Coded<'a>>,
    #[serde(default)]
    pub rewritten: bool,
}

#[derive(Deserialize)]
pub struct Coded<'a> {
    #[serde(borrow)]
    pub code: Cow<'a, str>,
}

#[derive(Clone, Deserialize)]
pub struct HookRun {
    pub name: String,
    pub source: String,
    pub outcome: Outcome,
    decision: Option<Decision>,
    pub duration_ms: f64,
}

/// A later release may store words that this one lacks.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Failed,
    Background,
    Skipped,
    #[serde(other)]
    Answered,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Block,
    #[serde(other)]
    Other,
}

impl HookRun {
    pub fn blocks(&self) -> bool {
        self.decision == Some(Decision::Block)
    }
}

pub enum Unreadable {
    Damaged,
    Newer,
}

impl<'a> Line<'a> {
    /// None for a blank line.
    pub fn parse_any(bytes: &'a [u8]) -> Option<Result<Self, Unreadable>> {
        (!bytes.trim_ascii_start().is_empty()).then(|| Self::parse(bytes))
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Versioned {
            v: u32,
        }
        let text = str::from_utf8(bytes).map_err(|_| Unreadable::Damaged)?.trim_start_matches('\u{feff}');
        match serde_json::from_str::<Self>(text) {
            Ok(line) if line.v <= VERSION => Ok(line),
            _ if serde_json::from_str::<Versioned>(text).is_ok_and(|it| it.v > VERSION) => Err(Unreadable::Newer),
            _ => Err(Unreadable::Damaged),
        }
    }
}

/// Takes the inputs and results off a whole line unread, which saves most of the time to parse it. `content` is a
/// line's only object, so a line that ends with an object ends with it.
pub fn without_content(line: &mut [u8]) -> &[u8] {
    static CONTENT: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#","content":{"#));
    if line.ends_with(b"}}\n")
        && let Some(start) = CONTENT.find(line)
    {
        line[start] = b'}';
        return &line[..=start];
    }
    line
}

fn timestamp<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    <&str>::deserialize(deserializer)?.parse().map_err(Error::custom)
}
