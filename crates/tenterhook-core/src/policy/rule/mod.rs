//! The `rule` handler: patterns for commands and paths, tried on a call without starting a process.

#[cfg(all(test, unix))]
mod against_bash;
mod command;
mod paths;
#[cfg(test)]
mod tests;

use crate::policy::call::Call;
use command::CommandPattern;
use paths::Paths;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Any,
    Write,
}

/// Each with a short phrase on what matched, or why it cannot be told.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hit {
    Certain(String),
    Doubtful(String),
}

#[derive(Debug)]
pub struct Rule {
    commands: Vec<CommandPattern>,
    paths: Paths,
}

impl Rule {
    pub fn new(commands: &[String], paths: &[String], except: &[String], access: Access) -> Result<Rule, String> {
        if commands.is_empty() && paths.is_empty() {
            return Err("a rule needs `commands` or `paths`".to_owned());
        }
        if paths.is_empty() && !except.is_empty() {
            return Err("`except` holds path patterns, and this rule has no `paths`".to_owned());
        }
        Ok(Rule {
            commands: commands.iter().map(|text| CommandPattern::parse(text)).collect::<Result<_, _>>()?,
            paths: Paths::new(paths, except, access)?,
        })
    }

    /// Any one pattern makes a hit.
    pub fn try_on(&self, call: &Call) -> Option<Hit> {
        let commands = self.commands.iter().filter_map(|pattern| pattern.try_on(call));
        strongest(commands.chain(self.paths.hits(call)))
    }
}

/// The first certain hit, or else the first doubtful one.
pub fn strongest(hits: impl Iterator<Item = Hit>) -> Option<Hit> {
    let mut doubtful = None;
    for hit in hits {
        match hit {
            Hit::Certain(_) => return Some(hit),
            Hit::Doubtful(_) => doubtful = doubtful.or(Some(hit)),
        }
    }
    doubtful
}
