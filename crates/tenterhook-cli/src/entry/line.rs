//! Reads the command line of an entry that is installed.

use std::path::PathBuf;

use serde_json::Value;
use tenterhook::Decision;
use tenterhook_core::config::entry_ending::{self, Shells};

use super::last_resort;
use crate::agents::Agent;
use crate::agents::profile::answer::Reply;

/// The flags of `hook` that name a folder.
const DIR_FLAGS: [&str; 2] = ["--config-dir", "--state-dir"];

/// The flags of `hook` that an entry works without.
const OPTIONAL_FLAGS: &[&str] = &["--timeout", DIR_FLAGS[0], DIR_FLAGS[1], last_resort::FLAG];

/// The words of an entry's command, as sh would have them.
pub struct Line {
    pub program: String,
    arguments: Vec<String>,
    /// What follows `||`.
    pub ending: Vec<String>,
    /// Those that the ending is spelt for.
    pub shells: Shells,
}

impl Line {
    pub fn of(handler: &Value) -> Self {
        Self::at(handler, "command")
    }

    pub fn at(handler: &Value, key: &str) -> Self {
        let (text, shells) = entry_ending::read(handler[key].as_str().unwrap_or_default());
        let mut words = shlex::split(&text).unwrap_or_default().into_iter();
        let program = words.next().unwrap_or_default();
        let arguments = words.by_ref().take_while(|word| word != "||").collect();
        Self { program, arguments, ending: words.collect(), shells }
    }

    pub fn value_of(&self, flag: &str) -> Option<&str> {
        self.arguments.iter().skip_while(|word| *word != flag).nth(1).map(String::as_str)
    }

    /// The flags that name a folder, each with its folder.
    pub fn named_dirs(&self) -> Vec<(&'static str, PathBuf)> {
        DIR_FLAGS.into_iter().filter_map(|flag| Some((flag, self.value_of(flag)?.into()))).collect()
    }

    /// What the ending prints.
    pub fn printed(&self) -> Option<&str> {
        match self.ending.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["echo", text] | ["printf", "%s", text] => Some(text),
            _ => None,
        }
    }

    pub fn needed_words(&self) -> Vec<&str> {
        let mut needed = Vec::new();
        let mut words = self.arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if OPTIONAL_FLAGS.contains(&word) {
                words.next();
            } else {
                needed.push(word);
            }
        }
        needed.sort_unstable();
        needed
    }

    /// Whether the agent takes what the ending prints for a denial.
    pub fn refuses(&self, agent: &Agent, event: &str) -> bool {
        let Some(text) = self.printed() else { return false };
        if self.echo_may_garble(text) {
            return false;
        }
        let reply = Reply { stdout: text.to_owned(), ..Reply::default() };
        agent.hear(event, &reply).decision == Decision::Block
    }

    /// The `echo` of dash, and of macOS's sh, undoes these escapes of JSON, and what it prints no longer parses.
    fn echo_may_garble(&self, text: &str) -> bool {
        let is_shs_echo = self.shells != Shells::PowerShell && self.ending.first().is_some_and(|word| word == "echo");
        is_shs_echo && [r"\\", r"\b", r"\f", r"\n", r"\r", r"\t"].iter().any(|escape| text.contains(escape))
    }
}
