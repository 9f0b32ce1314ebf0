//! A regular expression of `content` or `input`. Searching takes linear time.
//!
//! Compiling one costs more than all the rest of a call. So loading only parses it, and it is compiled once a text
//! holds one of the literals that every match has.

use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_syntax::ast::{self, Ast, RepetitionKind, RepetitionRange};

use super::Truth;

/// The most bytes of a compiled expression.
const SIZE_LIMIT: usize = 10 << 20;
/// An expression that weighs no more than this is sure to stay within that.
const SAFE_WEIGHT: u64 = 10_000;
/// What a class that may hold much of Unicode weighs, where a letter weighs 1.
const CLASS_WEIGHT: u64 = 100;

#[derive(Debug)]
pub(super) struct Expression {
    pub written: String,
    syntax: Ast,
    /// In lower case. Empty if a match need hold none.
    literals: OnceLock<Vec<String>>,
    compiled: OnceLock<Result<Regex, String>>,
}

pub(super) struct Found {
    pub truth: Truth,
    pub start: usize,
}

impl Expression {
    pub fn parse(written: &str) -> Result<Expression, String> {
        if written.is_empty() {
            return Err("a regular expression is empty; write `.` to match any text".to_owned());
        }
        if written.contains('\u{8}') {
            return Err("a regular expression holds a backspace; in JSON, a word boundary is `\\\\b`".to_owned());
        }
        let syntax = ast::parse::Parser::new().parse(written).map_err(|error| {
            let cure = match error.kind() {
                ast::ErrorKind::UnsupportedLookAround => "say what to spare under `unless`",
                ast::ErrorKind::UnsupportedBackreference => "repeat the group's pattern",
                _ => "put `\\\\` before a sign that stands for itself",
            };
            format!("`{written}` is not a regular expression ({}); {cure}", error.kind())
        })?;
        let expression =
            Expression { written: written.to_owned(), syntax, literals: OnceLock::new(), compiled: OnceLock::new() };
        // Only compiling tells whether a Unicode class exists, and what `(?-u)` allows.
        let may_fail = ["\\p", "\\P", "u)", "u:"].iter().any(|sign| written.contains(sign));
        if may_fail || weight(&expression.syntax) > SAFE_WEIGHT {
            expression.compiled().as_ref().map_err(String::clone)?;
        }
        Ok(expression)
    }

    pub fn find(&self, text: &str) -> Option<Found> {
        let literals = self.literals.get_or_init(|| literals(&self.syntax));
        // Where case is ignored, two letters outside ASCII match `k` and `s`.
        if !literals.is_empty() && (text.is_ascii() || !text.contains(['\u{212a}', '\u{17f}'])) {
            let lower_case = text.to_ascii_lowercase();
            if !literals.iter().any(|literal| lower_case.contains(literal)) {
                return None;
            }
        }
        match self.compiled() {
            Ok(regex) => regex.find(text).map(|found| Found { truth: Truth::Yes, start: found.start() }),
            Err(_) => Some(Found { truth: Truth::Maybe, start: 0 }),
        }
    }

    fn compiled(&self) -> &Result<Regex, String> {
        self.compiled.get_or_init(|| {
            let config = Regex::config().nfa_size_limit(Some(SIZE_LIMIT)).onepass(false);
            Regex::builder().configure(config).build(&self.written).map_err(|error| match error.syntax_error() {
                Some(regex_syntax::Error::Translate(error)) => {
                    format!(
                        "`{}` is not a regular expression ({}); fix or remove that part",
                        self.written,
                        error.kind()
                    )
                }
                _ => format!("the regular expression `{}` is too large; lower its counts, or use `+`", self.written),
            })
        })
    }
}

/// Roughly how large it is once its counts are written out.
fn weight(syntax: &Ast) -> u64 {
    let sum = |parts: &[Ast]| parts.iter().map(weight).fold(0, u64::saturating_add);
    match syntax {
        Ast::Concat(concat) => sum(&concat.asts),
        Ast::Alternation(alternation) => sum(&alternation.asts),
        Ast::Group(group) => weight(&group.ast),
        Ast::Repetition(repetition) => {
            let count = match repetition.op.kind {
                RepetitionKind::Range(
                    RepetitionRange::Exactly(count)
                    | RepetitionRange::AtLeast(count)
                    | RepetitionRange::Bounded(_, count),
                ) => count,
                _ => 1,
            };
            weight(&repetition.ast).saturating_mul(count.into())
        }
        Ast::ClassPerl(_) | Ast::ClassUnicode(_) | Ast::ClassBracketed(_) | Ast::Dot(_) => CLASS_WEIGHT,
        _ => 1,
    }
}

/// Texts of which every match holds one. None are found where that is not so.
fn literals(syntax: &Ast) -> Vec<String> {
    let letter = |syntax: &Ast| match syntax {
        Ast::Literal(literal) if literal.c.is_ascii() => Some(literal.c.to_ascii_lowercase()),
        _ => None,
    };
    match syntax {
        Ast::Group(group) => literals(&group.ast),
        Ast::Repetition(repetition) if repetition.op.kind == RepetitionKind::OneOrMore => literals(&repetition.ast),
        Ast::Alternation(alternation) => {
            let each: Vec<Vec<String>> = alternation.asts.iter().map(literals).collect();
            if each.iter().any(Vec::is_empty) { Vec::new() } else { each.concat() }
        }
        Ast::Concat(concat) => {
            let runs = concat.asts.split(|part| letter(part).is_none());
            let runs = runs.filter(|run| !run.is_empty()).map(|run| vec![run.iter().filter_map(letter).collect()]);
            let others = concat.asts.iter().filter(|part| letter(part).is_none()).map(literals);
            let shortest = |texts: &Vec<String>| texts.iter().map(String::len).min();
            runs.chain(others).max_by_key(shortest).unwrap_or_default()
        }
        _ => Vec::from_iter(letter(syntax).map(String::from)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_without_its_literals_compiles_nothing() {
        let expression = Expression::parse(r"(?i)\b(drop|truncate)\s+x?\w+").unwrap();
        assert!(expression.find("select 1").is_none());
        assert!(expression.compiled.get().is_none());
        assert_eq!(expression.find("a; DROP t").unwrap().start, 3);
    }

    #[test]
    fn the_literals_hide_no_match() {
        for (written, text) in [
            ("ab?c", "ac"),
            ("(ab)*c", "c"),
            ("a|", "b"),
            ("(?i)key", "\u{212a}EY"),
            ("(?x) a b", "ab"),
            ("(?i)É", "é"),
        ] {
            assert!(Expression::parse(written).unwrap().find(text).is_some(), "{written}");
        }
    }

    #[test]
    fn the_heaviest_expression_that_is_not_compiled_on_loading_compiles() {
        let expression = Expression::parse(&format!(r"(?i)\w{{{}}}", SAFE_WEIGHT / CLASS_WEIGHT - 1)).unwrap();
        assert!(expression.compiled.get().is_none());
        assert!(expression.compiled().is_ok());
    }
}
