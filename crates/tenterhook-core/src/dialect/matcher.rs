//! A group's matcher, in either dialect.

use std::sync::OnceLock;

use crate::dialect::Dialect;
use crate::event::table::Spec;

/// Steps after which a pattern is given up on: a few milliseconds.
const BACKTRACK_LIMIT: usize = 100_000;

#[derive(Debug)]
pub struct Matcher {
    pub text: String,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    Everything,
    Names(Vec<String>),
    /// JavaScript's, unanchored. `regress` knows that language but has no step limit, so it gets only tame work.
    JavaScript {
        exact: regress::Regex,
        is_tame: bool,
        /// Text that every match starts with.
        start: String,
        bounded: OnceLock<Option<fancy_regex::Regex>>,
    },
    /// Python's, on the whole name.
    Python {
        pattern: String,
        bounded: OnceLock<Option<fancy_regex::Regex>>,
    },
    Invalid(String),
}

impl Matcher {
    pub fn new(text: &str, dialect: Dialect, spec: &Spec) -> Self {
        let kind = match dialect {
            _ if matches!(text, "" | "*") => Kind::Everything,
            Dialect::ClaudeCode if spec.matcher_field.is_none() => Kind::Everything,
            Dialect::ClaudeCode => claude_code(text, spec),
            Dialect::OpenHands => openhands(text),
        };
        Self { text: text.to_owned(), kind }
    }

    pub fn matches_everything(&self) -> bool {
        matches!(self.kind, Kind::Everything)
    }

    /// The exact names, if the matcher is a list of them.
    pub fn names(&self) -> Option<&[String]> {
        if let Kind::Names(names) = &self.kind { Some(names) } else { None }
    }

    /// Why the matcher is no valid pattern, if it is not.
    pub fn error(&self) -> Option<&str> {
        if let Kind::Invalid(cause) = &self.kind { Some(cause) } else { None }
    }

    /// Whether it plainly does not match.
    #[inline]
    pub fn rules_out(&self, subject: &str) -> bool {
        match &self.kind {
            Kind::Names(names) => !names.iter().any(|name| name == subject),
            Kind::JavaScript { start, .. } => start.len() > subject.len() || !subject.contains(start),
            Kind::Everything | Kind::Python { .. } => false,
            Kind::Invalid(_) => true,
        }
    }

    /// Whether it matches, or none if that cannot be decided quickly.
    pub fn matches(&self, subject: &str) -> Option<bool> {
        let bounded_match = |regex: &OnceLock<Option<fancy_regex::Regex>>, pattern: &str| {
            let build = || fancy_regex::RegexBuilder::new(pattern).backtrack_limit(BACKTRACK_LIMIT).build().ok();
            regex.get_or_init(build).as_ref()?.is_match(subject).ok()
        };
        match &self.kind {
            _ if self.rules_out(subject) => Some(false),
            Kind::Everything | Kind::Names(_) => Some(true),
            Kind::JavaScript { exact, is_tame: true, .. } if subject.len() <= 128 => {
                Some(exact.find(subject).is_some())
            }
            Kind::JavaScript { bounded, .. } => bounded_match(bounded, &self.text),
            Kind::Python { pattern, bounded } => bounded_match(bounded, pattern),
            Kind::Invalid(_) => Some(false),
        }
    }
}

fn is_plain(text: &str, others: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphanumeric() || others.contains(letter))
}

fn names(text: &str) -> Kind {
    Kind::Names(text.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect())
}

fn claude_code(text: &str, spec: &Spec) -> Kind {
    if is_plain(text, if spec.narrow_names { "_|" } else { "_|-, " }) {
        return names(text);
    }
    match regress::Regex::new(text) {
        Ok(exact) => {
            Kind::JavaScript { exact, is_tame: is_tame(text), start: plain_start(text), bounded: OnceLock::new() }
        }
        Err(error) => Kind::Invalid(error.to_string().to_lowercase()),
    }
}

/// The letters that a pattern without alternatives begins with, less the last, which may be optional.
fn plain_start(pattern: &str) -> String {
    if pattern.contains('|') {
        return String::new();
    }
    let letters = pattern.chars().take_while(|letter| letter.is_ascii_alphanumeric() || *letter == '_');
    let mut start: String = letters.collect();
    start.pop();
    start
}

/// Whether backtracking is at worst cubic in the subject: two repetitions, neither of a group, and few groups.
fn is_tame(pattern: &str) -> bool {
    let repetitions = pattern.matches(['*', '+', '?', '{']).count() - pattern.matches("(?").count();
    repetitions <= 2 && pattern.matches('(').count() <= 3 && ![")*", ")+", "){"].iter().any(|it| pattern.contains(it))
}

fn openhands(text: &str) -> Kind {
    let pattern = match text.strip_prefix('/').and_then(|text| text.strip_suffix('/')).filter(|it| !it.is_empty()) {
        Some(pattern) => pattern,
        None if text.contains(['|', '.', '*', '+', '?', '[', ']', '(', ')', '^', '$', '\\']) => text,
        None => return Kind::Names(vec![text.to_owned()]),
    };
    if is_plain(pattern, "_|-") {
        return names(pattern);
    }
    match fancy_regex::Expr::parse_tree(pattern) {
        Ok(_) => Kind::Python { pattern: format!(r"\A(?:{pattern})\z"), bounded: OnceLock::new() },
        Err(error) => Kind::Invalid(error.to_string().to_lowercase()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::table;

    fn matches(dialect: Dialect, pattern: &str, subject: &str) -> Option<bool> {
        Matcher::new(pattern, dialect, table::spec("PreToolUse")).matches(subject)
    }

    #[test]
    fn a_pattern_that_backtracks_without_end_is_decided_or_given_up_on() {
        let subject = "a".repeat(100) + "!";
        for dialect in [Dialect::ClaudeCode, Dialect::OpenHands] {
            assert_eq!(matches(dialect, "^(a+)+$", &subject), Some(false));
            assert_eq!(matches(dialect, "^(a+)+$", "aaa"), Some(true));
            assert_ne!(matches(dialect, r"^(a|aa?)+\1(?=b)$", &subject), Some(true));
            assert_eq!(matches(dialect, "a*a*a*a*a*a*a*a*b", &subject), Some(false));
        }
    }

    #[test]
    fn a_patterns_first_letters_rule_out_only_what_it_cannot_match() {
        for pattern in ["Bashx?", "Bashx{0}", "Edit.|Bash", "as."] {
            assert_eq!(matches(Dialect::ClaudeCode, pattern, "Bash"), Some(true), "{pattern}");
        }
    }

    #[test]
    fn file_names_are_patterns_where_only_narrow_names_are_exact() {
        let on = |event, subject| Matcher::new("a, b", Dialect::ClaudeCode, table::spec(event)).matches(subject);
        assert_eq!((on("FileChanged", "b"), on("FileChanged", "xa, b")), (Some(false), Some(true)));
        assert_eq!(on("Notification", "b"), Some(true));
    }
}
