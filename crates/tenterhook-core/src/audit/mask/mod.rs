//! Finds secrets: by the name before them, by their shape, and by the values of variables. Whatever tenterhook stores
//! of an event goes through here.

pub(super) mod names;
mod shapes;

use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use self::names::is_secret_name;
use super::scrub::Scrubber;
use crate::os::environment::Environment;

pub const MASK: &str = "[masked]";

/// A shorter value turns up by chance, and masking it would spoil the log.
const SHORTEST_VALUE: usize = 8;
/// How far past a cut the text is read, to know a secret that the cut goes through.
pub(super) const LOOK_AHEAD: usize = 512;

/// The values of the secret-looking variables.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(environment: &Environment) -> Self {
        let values =
            environment.vars().filter(|(_, value)| value.len() >= SHORTEST_VALUE).filter_map(|(name, value)| {
                if !name.to_str().is_some_and(is_secret_name) {
                    return None;
                }
                let value = value.to_str()?.trim();
                // Such as `GOOGLE_APPLICATION_CREDENTIALS`, which only says where the secret is.
                let is_a_file = || Path::new(value).is_absolute() && Path::new(value).exists();
                (value.len() >= SHORTEST_VALUE && !is_a_file()).then(|| value.to_owned())
            });
        Self(values.collect())
    }

    /// The whole text, with every secret masked.
    pub fn text(&self, text: &str) -> String {
        self.mask(text, text.len())
    }

    /// The whole value, with every secret masked.
    pub fn value(&self, value: &Value) -> Value {
        Scrubber::uncut(self).value(value)
    }

    /// The first `keep` bytes of `text`, with every secret that starts in them masked.
    pub fn mask(&self, text: &str, keep: usize) -> String {
        apply(text, keep, self.find(text, keep))
    }

    /// Where the secrets are that start in the first `keep` bytes, and perhaps some more.
    pub(super) fn find(&self, text: &str, keep: usize) -> Vec<Range<usize>> {
        let start_of_text = |length: usize| &text[..text.floor_char_boundary(keep + length)];
        let mut found = shapes::find(start_of_text(LOOK_AHEAD));
        for value in self.0.iter().filter(|value| start_of_text(value.len()).contains(*value)) {
            found.extend(start_of_text(value.len()).match_indices(value).map(|(at, _)| at..at + value.len()));
        }
        found
    }
}

/// The first `keep` bytes of `text`, with a mask in the place of each of the ranges.
pub(super) fn apply(text: &str, keep: usize, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let (mut masked, mut done) = (String::with_capacity(keep), 0);
    for secret in secrets.iter().take_while(|secret| secret.start < keep) {
        if secret.start >= done {
            masked.extend([&text[done..secret.start], MASK]);
        }
        done = done.max(secret.end);
    }
    masked + &text[done.min(keep)..keep]
}
