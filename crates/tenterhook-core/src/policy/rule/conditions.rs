//! The conditions of a rule, or of its `when` or `unless`.

use super::expression::Expression;
use super::input::InputPattern;
use super::paths::Paths;
use super::pipeline::PipelinePattern;
use super::urls::HostPattern;
use super::{Match, Mistake, Patterns, Scope, Truth};
use crate::policy::call::{Call, written};
use crate::policy::shell::Doubt;

#[derive(Debug)]
pub(super) struct Conditions {
    pub commands: Vec<PipelinePattern>,
    pub paths: Paths,
    pub urls: Vec<HostPattern>,
    pub content: Vec<Expression>,
    pub input: Vec<InputPattern>,
    pub branches: Vec<String>,
}

/// Parses each of the texts under `key`.
pub(super) fn each<T>(
    key: &str,
    texts: &[String],
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, Mistake> {
    let parse =
        |(index, text): (usize, &String)| parse(text).map_err(|cause| Mistake::new(format!("/{key}/{index}"), cause));
    texts.iter().enumerate().map(parse).collect()
}

fn branch(pattern: &str) -> Result<String, String> {
    if pattern.is_empty()
        || pattern.contains([' ', '|', '^', '~', ':', '?', '[', '\\'])
        || pattern.starts_with(['!', '-'])
    {
        return Err(format!("`{pattern}` is not a branch pattern; give one name in each, with `*` for any text"));
    }
    Ok(pattern.trim_start_matches("refs/heads/").to_owned())
}

impl Conditions {
    pub fn new(patterns: Patterns) -> Result<Conditions, Mistake> {
        if patterns.paths.is_empty() && !patterns.except.is_empty() {
            let cause =
                "`except` holds path patterns, and there are no `paths` beside it; use `unless` to spare a call";
            return Err(Mistake::new("/except", cause));
        }
        let input = patterns.input.into_iter().flatten().map(|(field, expression)| {
            let pointer = || format!("/input/{}", field.replace('~', "~0").replace('/', "~1"));
            InputPattern::parse(field, expression).map_err(|cause| Mistake::new(pointer(), cause))
        });
        Ok(Conditions {
            commands: each("commands", patterns.commands, PipelinePattern::parse)?,
            paths: Paths::new(patterns.paths, patterns.except, patterns.access)?,
            urls: each("urls", patterns.urls, HostPattern::parse)?,
            content: each("content", patterns.content, Expression::parse)?,
            input: input.collect::<Result<_, _>>()?,
            branches: each("branches", patterns.branches, branch)?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
            && self.paths.is_empty()
            && self.urls.is_empty()
            && self.content.is_empty()
            && self.input.is_empty()
            && self.branches.is_empty()
    }

    /// Every place where one of them holds.
    pub fn matches(&self, call: &Call) -> Vec<Match> {
        let mut matches = Vec::new();
        matches.extend(self.commands.iter().flat_map(|pattern| pattern.matches(call)));
        matches.extend(self.paths.matches(call));
        matches.extend(self.urls.iter().flat_map(|pattern| pattern.matches(call)));
        matches.extend(self.content.iter().flat_map(|expression| content_matches(expression, call)));
        matches.extend(self.input.iter().filter_map(|pattern| pattern.first_match(call)));
        matches
    }
}

/// The text itself is never named, since it is often a secret.
fn content_matches(expression: &Expression, call: &Call) -> Vec<Match> {
    let pattern = &expression.written;
    let mut matches = Vec::new();
    for written in written::all(call) {
        let Some(found) = expression.find(&written.text) else { continue };
        let truth = if written.is_guess { Truth::Maybe } else { found.truth };
        let line = written.text[..found.start].matches('\n').count() + 1;
        let scope = if written.commands.is_empty() { Scope::Call } else { Scope::Commands(written.commands.clone()) };
        let file = call.path().map(|path| format!(" of {}", super::quoted(path))).unwrap_or_default();
        let part = format!("line {line} of the new text{file}");
        matches.push(Match::new(truth, format!("the written text matches `{pattern}`"), pattern, &part, scope));
    }
    let mut doubts = call.line().into_iter().flat_map(|line| &line.doubts);
    if let Some(doubt) = doubts.find(|doubt| matches!(doubt, Doubt::Syntax | Doubt::TooLarge))
        && expression.find(call.text()).is_some()
    {
        let why = format!("{doubt}, and it holds text that matches `{pattern}`");
        matches.push(Match::new(Truth::Maybe, why, pattern, "text in the line", Scope::Unread));
    }
    matches
}
