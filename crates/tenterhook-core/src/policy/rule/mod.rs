//! The `rule` handler: conditions that are tried on a call without starting a process.

#[cfg(all(test, unix))]
mod against_bash;
mod command;
mod conditions;
mod expression;
#[cfg(test)]
mod grammar_tests;
mod input;
mod path_spelling;
mod paths;
mod pipeline;
mod qualifier;
#[cfg(test)]
mod system_tests;
mod term;
#[cfg(test)]
mod tests;
mod urls;

use std::collections::BTreeMap;

use crate::policy::call::Call;
use conditions::Conditions;
use qualifier::Qualifier;

/// A longer part of a call is cut short where a hit names it.
const LONGEST_PART: usize = 300;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    #[default]
    Any,
    Write,
}

/// The conditions of a rule, or of its `when` or `unless`, as they are written.
#[derive(Debug, Default, Clone, Copy)]
pub struct Patterns<'a> {
    pub commands: &'a [String],
    pub paths: &'a [String],
    pub except: &'a [String],
    pub access: Access,
    pub urls: &'a [String],
    pub content: &'a [String],
    pub input: Option<&'a BTreeMap<String, String>>,
    pub branches: &'a [String],
}

/// What is wrong with a rule.
#[derive(Debug)]
pub struct Mistake {
    /// A JSON pointer from the rule on, such as `/when/urls/0`.
    pub pointer: String,
    /// A semicolon comes before its cure.
    pub cause: String,
}

impl Mistake {
    fn new(pointer: impl Into<String>, cause: impl Into<String>) -> Mistake {
        Mistake { pointer: pointer.into(), cause: cause.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hit {
    Certain(Grounds),
    Doubtful(Grounds),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grounds {
    /// A short phrase on what matched, or why it cannot be told.
    pub why: String,
    /// Which pattern matched which part of the call.
    pub matched: String,
}

/// Whether something holds. The lesser of two is their "and", and the greater their "or".
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    Maybe,
    Yes,
}

impl Truth {
    fn of(holds: bool) -> Truth {
        if holds { Truth::Yes } else { Truth::No }
    }

    fn any(truths: impl IntoIterator<Item = Truth>) -> Truth {
        truths.into_iter().max().unwrap_or(Truth::No)
    }

    /// No if there are none.
    fn all_of_some(truths: impl IntoIterator<Item = Truth>) -> Truth {
        truths.into_iter().min().unwrap_or(Truth::No)
    }
}

/// One place where one of a rule's own conditions holds, or may.
struct Match {
    hit: Hit,
    scope: Scope,
}

/// What a `when` or `unless` judges.
#[derive(Debug, Clone)]
enum Scope {
    Call,
    /// By their indices in the line.
    Commands(Vec<usize>),
    /// A part of the line that could not be read.
    Unread,
}

impl Scope {
    fn of(command: Option<usize>) -> Scope {
        command.map_or(Scope::Call, |index| Scope::Commands(vec![index]))
    }
}

impl Match {
    /// `truth` is not [`Truth::No`].
    fn new(truth: Truth, why: String, pattern: &str, part: &str, scope: Scope) -> Match {
        let hit = if truth == Truth::Yes {
            Hit::Certain(Grounds { why, matched: format!("`{pattern}` matches {part}") })
        } else {
            Hit::Doubtful(Grounds { why, matched: format!("`{pattern}` may match {part}") })
        };
        Match { hit, scope }
    }
}

/// A part of a call in backticks. It is cut between words, since half a secret would not be masked in the log.
fn quoted(part: &str) -> String {
    if part.len() <= LONGEST_PART {
        return format!("`{part}`");
    }
    let start = &part[..part.floor_char_boundary(LONGEST_PART)];
    format!("`{} …`", start.rsplit_once(char::is_whitespace).map_or("", |(words, _)| words))
}

#[derive(Debug)]
pub struct Rule {
    conditions: Box<Conditions>,
    when: Option<Box<Conditions>>,
    unless: Option<Box<Conditions>>,
}

impl Rule {
    pub fn new(own: Patterns, when: Option<Patterns>, unless: Option<Patterns>) -> Result<Rule, Mistake> {
        let conditions = Box::new(Conditions::new(own)?);
        if conditions.is_empty() {
            return Err(Mistake::new(
                "",
                "the rule has no condition; a rule needs `commands`, `paths`, `urls`, `content` or `input`",
            ));
        }
        let qualifier = |key: &str, patterns: Option<Patterns>| match patterns.map(Conditions::new) {
            Some(Ok(conditions)) if conditions.is_empty() => {
                Err(Mistake::new(format!("/{key}"), format!("`{key}` has no condition; give it one, or remove it")))
            }
            Some(Err(Mistake { pointer, cause })) => Err(Mistake::new(format!("/{key}{pointer}"), cause)),
            Some(Ok(conditions)) => Ok(Some(Box::new(conditions))),
            None => Ok(None),
        };
        Ok(Rule { conditions, when: qualifier("when", when)?, unless: qualifier("unless", unless)? })
    }

    /// Any one match makes a hit, if `when` holds for it and `unless` does not.
    pub fn try_on(&self, call: &Call) -> Option<Hit> {
        let when = self.when.as_deref().map(|conditions| Qualifier::when(conditions, call));
        let unless = self.unless.as_deref().map(|conditions| Qualifier::unless(conditions, call));
        strongest(self.conditions.matches(call).into_iter().filter_map(|Match { hit, scope }| {
            let applies = when.as_ref().map_or(Truth::Yes, |when| when.holds(&scope));
            if applies == Truth::No {
                return None;
            }
            let is_spared = unless.as_ref().map_or(Truth::No, |unless| unless.holds(&scope));
            match hit {
                _ if is_spared == Truth::Yes => None,
                Hit::Certain(Grounds { why, matched }) if applies == Truth::Maybe || is_spared == Truth::Maybe => {
                    let key = if applies == Truth::Maybe { "when" } else { "unless" };
                    let why = format!("{why}, and its `{key}` hangs on a value that is not known");
                    Some(Hit::Doubtful(Grounds { why, matched }))
                }
                hit => Some(hit),
            }
        }))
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
