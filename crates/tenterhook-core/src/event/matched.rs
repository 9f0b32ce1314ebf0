//! The text of an event that Claude Code tries matchers on.

use std::path::Path;

use super::Event;
use super::table::{Matched, Spec};

impl Event {
    /// None if there is no such text, and then every hook runs.
    pub(crate) fn matched_text(&self, spec: &Spec) -> Option<&str> {
        let field = spec.matcher_field?;
        match spec.matched {
            Matched::Text => self.text(field),
            Matched::EvenIfEmpty => self.get(field)?.as_str(),
            Matched::FileName => Path::new(self.text(field)?).file_name()?.to_str(),
            Matched::ModelName => plain_model_name(self.text(field)?),
        }
    }
}

/// A Claude model's id without a provider's prefix, a date, a revision or `[1m]`.
fn plain_model_name(id: &str) -> Option<&str> {
    let name = id[id.find("claude-")?..].split(['[', '@', ':']).next()?;
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let name = name.rsplit_once("-v").filter(|(_, revision)| is_number(revision)).map_or(name, |(rest, _)| rest);
    Some(name.rsplit_once('-').filter(|(_, date)| date.len() == 8 && is_number(date)).map_or(name, |(rest, _)| rest))
}
