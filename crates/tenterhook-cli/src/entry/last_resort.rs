//! What an entry says when tenterhook is missing or has crashed, with the team's own words on how to get it.

use serde_json::Value;
use tenterhook_core::config::entry_ending::{self, Shells};

use super::line::Line;
use super::{Place, quoting};
use crate::agents::profile::entry::Level;

/// In characters. The words stand in a command line.
const LONGEST_WORDS: usize = 500;
/// The team's words follow this, up to the end of the reason.
const BEFORE_THE_WORDS: &str = " To get tenterhook: ";
/// The flag of `hook` that carries the reason under an agent which shows the command of a hook that failed.
pub const FLAG: &str = "--if-missing";

/// Reads the value of `--how-to-get`.
pub fn parse_words(words: &str) -> Result<String, String> {
    if words.chars().count() > LONGEST_WORDS {
        return Err(format!("it may have at most {LONGEST_WORDS} characters; link to a page for the rest"));
    }
    let words = words.replace("\r\n", "\n");
    if words.contains(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t')) {
        return Err("it holds a control character".to_owned());
    }
    Ok(words.trim().to_owned())
}

/// Why a call is refused. Keep the wording: an agent that has reviewed an entry asks again when its text changes.
pub fn reason(place: &Place) -> String {
    let format = &place.agent.entry;
    let (again, file) = match place.level {
        Level::Managed => ("tenterhook install --managed, after ", place.path.display().to_string()),
        Level::User => {
            ("tenterhook install --user if it has moved, or ", format!("the user-level {}", format.user_file))
        }
        Level::Project => ("", format.project_file.to_owned()),
    };
    let (who, pause) = match place.level {
        Level::Managed => ("An administrator", ""),
        Level::User | Level::Project => ("The user", "get past a crash with tenterhook pause, or "),
    };
    let start = format!("tenterhook is missing or has crashed, so this call could not be checked. {who} can");
    if place.how_to_get.is_empty() {
        let or = if pause.is_empty() { "or " } else { pause };
        let cargo = "cargo install --path crates/tenterhook-cli in a clone of tenterhook";
        format!("{start} mend that with {again}{cargo}, {or}remove its entry from {file}.")
    } else {
        format!("{start} {pause}remove its entry from {file}.{BEFORE_THE_WORDS}{}", place.how_to_get)
    }
}

/// What follows the entry's command, to print this reply if that fails.
pub fn printing(reply: &str, shells: Shells) -> String {
    let word = quoting::reply(reply, shells);
    // Some shells' `echo` rewrites backslashes.
    let program = if word.contains('\\') { "printf %s" } else { "echo" };
    entry_ending::spell(&format!(" || {program} {word}"), shells)
}

/// The team's words in a gate's handler, which are empty if it has the default ones. None if it has no last resort.
pub fn words_in(handler: &Value) -> Option<String> {
    let line = Line::of(handler);
    let reasons = match handler["lastResort"].as_str().or(line.value_of(FLAG)) {
        Some(reason) => Value::from(reason),
        None => serde_json::from_str(line.printed()?).ok()?,
    };
    Some(find_words(&reasons).unwrap_or_default().to_owned())
}

fn find_words(reply: &Value) -> Option<&str> {
    match reply {
        Value::Object(fields) => fields.values().find_map(find_words),
        _ => Some(reply.as_str()?.split_once(BEFORE_THE_WORDS)?.1),
    }
}
