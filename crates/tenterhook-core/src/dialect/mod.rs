//! The conventions that a hook was written for: what it is sent, and how its reply is read.

pub mod claude_code;
pub mod denial;
pub mod foreign_denial;
pub mod matcher;
pub mod openhands;
#[cfg(feature = "schema")]
pub mod schema;

use serde_json::Value;

use crate::base::json::{self, Object};
use crate::event::table::{Block, Spec};
use crate::verdict::Decision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    ClaudeCode,
    OpenHands,
}

/// One value for each dialect.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByDialect<T> {
    pub claude_code: T,
    pub openhands: T,
}

impl<T> ByDialect<T> {
    pub fn new(value: impl Fn(Dialect) -> T) -> Self {
        Self { claude_code: value(Dialect::ClaudeCode), openhands: value(Dialect::OpenHands) }
    }

    pub fn of(&self, dialect: Dialect) -> &T {
        match dialect {
            Dialect::ClaudeCode => &self.claude_code,
            Dialect::OpenHands => &self.openhands,
        }
    }
}

impl Dialect {
    /// What a block by a hook of this dialect does.
    pub fn block(self, spec: &Spec) -> Block {
        if self == Self::OpenHands && !spec.block.decides() { Block::Ignored } else { spec.block }
    }

    pub fn read(self, stdout: &str, spec: &Spec) -> Said {
        match self {
            Self::ClaudeCode => claude_code::reply::read(stdout, spec),
            Self::OpenHands => openhands::reply::read(stdout, spec),
        }
    }
}

/// What a prompt or agent hook asks of a model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Question {
    /// Claude Code's `prompt`; OpenHands' `prompt` or, for an agent, `system_prompt`.
    pub prompt: String,
    pub model: Option<String>,
    pub continue_on_block: bool,
    /// How many answers an agent hook may take.
    pub turns: u32,
}

/// What a hook's output amounts to.
#[derive(Debug)]
pub enum Said {
    /// Plain text, or nothing.
    Text,
    Reply(Box<Reply>),
    Invalid(String),
    /// The agent would read this reply, but it is past our limits of size, depth or range.
    Unreadable(String),
}

impl From<Reply> for Said {
    fn from(reply: Reply) -> Self {
        Self::Reply(Box::new(reply))
    }
}

/// A reply, in no dialect's words.
#[derive(Debug, Default)]
pub struct Reply {
    pub decision: Option<Decision>,
    pub reason: Option<String>,
    /// Exit code 2 is explained by `reason`, or by nothing, and not by stderr.
    pub explains_exit: bool,
    pub halt: bool,
    pub halt_reason: Option<String>,
    pub context: Option<String>,
    /// For the user.
    pub message: Option<String>,
    pub updated_input: Option<Value>,
    pub updated_output: Option<Value>,
    pub updated_mcp_output: Option<Value>,
    pub extras: Object,
}

/// The object in `text`, or else what the text amounts to. Lines of JSON that set none of `reply_keys` are a hook's
/// log, and so plain text. `literals` are the words beyond JSON that the agent's parser takes for numbers.
fn object_in(text: &str, reply_keys: &[&str], literals: &[&str]) -> Result<Object, Said> {
    if !text.starts_with('{') || !text.ends_with('}') {
        return Err(Said::Text);
    }
    let is_log = |line: &str| json::parse(line).is_ok_and(|line| reply_keys.iter().all(|key| line.get(key).is_none()));
    json::parse(text).map(json::object).map_err(|error| {
        let plain = literals.iter().fold(text.to_owned(), |text, literal| text.replace(literal, "0"));
        if serde_json::from_str::<serde::de::IgnoredAny>(&plain).is_ok() {
            Said::Unreadable(error.to_string())
        } else if text.lines().filter(|line| !line.trim().is_empty()).all(is_log) {
            Said::Text
        } else {
            Said::Invalid(format!("it is not valid JSON: {error}"))
        }
    })
}
