//! A pattern of `commands`: one command, or several with pipes between them.

use std::collections::BTreeMap;

use super::command::CommandPattern;
use super::{Match, Scope, Truth, quoted};
use crate::policy::call::{Call, candidates};
use crate::policy::shell::{Command, Line, Origin};

#[derive(Debug)]
pub(super) struct PipelinePattern {
    written: String,
    parts: Vec<CommandPattern>,
}

/// A command that matches one part of the pattern.
#[derive(Clone, Copy)]
struct Member {
    command: usize,
    part: usize,
    truth: Truth,
    /// It is in doubt only because the command may not run.
    is_guess: bool,
}

/// A pattern's words, for each side of its pipes. Quotes make one word of several, as in the shell.
fn sides(pattern: &str) -> Result<Vec<Vec<String>>, String> {
    let (mut sides, mut words) = (Vec::new(), Vec::new());
    let (mut word, mut quote) = (String::new(), None);
    for next in pattern.chars().chain([' ']) {
        match quote {
            Some(open) if open == next => quote = None,
            None if matches!(next, '\'' | '"') => quote = Some(next),
            None if next.is_whitespace() => match std::mem::take(&mut word) {
                pipe if pipe == "|" => sides.push(std::mem::take(&mut words)),
                word if word.is_empty() => {}
                word => words.push(word),
            },
            _ => word.push(next),
        }
    }
    sides.push(words);
    quote.map_or(Ok(sides), |open| Err(format!("the command pattern `{pattern}` does not close its {open}")))
}

impl PipelinePattern {
    pub fn parse(written: &str) -> Result<PipelinePattern, String> {
        let parts =
            sides(written)?.iter().map(|words| CommandPattern::parse(words, written)).collect::<Result<_, _>>()?;
        Ok(PipelinePattern { written: written.to_owned(), parts })
    }

    pub fn matches(&self, call: &Call) -> Vec<Match> {
        let mut matches = self.in_commands(call, Truth::Maybe);
        matches.extend(self.in_unread_text(call, !matches.is_empty()));
        matches
    }

    /// For a `when` or `unless`, which take it that the command runs.
    pub fn matches_if_run(&self, call: &Call) -> Vec<Match> {
        self.in_commands(call, Truth::Yes)
    }

    /// `of_guesses` is the most that holds of a command which may not run.
    fn in_commands(&self, call: &Call, of_guesses: Truth) -> Vec<Match> {
        let Some(line) = call.line() else { return Vec::new() };
        let mut members = Vec::new();
        for (part, pattern) in self.parts.iter().enumerate() {
            let (trial, before) = (pattern.trial(call), members.len());
            for (index, (command, program)) in line.commands.iter().zip(call.programs()).enumerate() {
                let member = |truth, is_guess| Member { command: index, part, truth, is_guess };
                match trial.on(command, program) {
                    Truth::No if trial.behind(command) => members.push(member(Truth::Maybe, true)),
                    Truth::No => {}
                    truth if command.origin == Origin::Line => members.push(member(truth, false)),
                    truth => members.push(member(truth.min(of_guesses), true)),
                }
            }
            if members.len() == before {
                return Vec::new();
            }
        }
        if self.parts.len() == 1 {
            return members.into_iter().map(|member| self.matched(line, &[member], vec![member.command])).collect();
        }
        let mut pipelines: BTreeMap<usize, Vec<(usize, Member)>> = BTreeMap::new();
        for member in members {
            for stage in line.stages_of(&line.commands[member.command]) {
                pipelines.entry(stage.pipeline).or_default().push((stage.position, member));
            }
        }
        let matched = |mut placed: Vec<(usize, Member)>| {
            placed.sort_by_key(|(position, _)| *position);
            let chain = self.chain(&placed, Truth::Yes).or_else(|| self.chain(&placed, Truth::Maybe))?;
            Some(self.matched(line, &chain, placed.iter().map(|(_, member)| member.command).collect()))
        };
        pipelines.into_values().filter_map(matched).collect()
    }

    /// One member for each part, each at a later position than the one before.
    fn chain(&self, placed: &[(usize, Member)], least: Truth) -> Option<Vec<Member>> {
        let (mut chain, mut last) = (Vec::new(), None);
        for (position, member) in placed {
            if member.part == chain.len() && member.truth >= least && last < Some(*position) {
                chain.push(*member);
                last = Some(*position);
            }
        }
        (chain.len() == self.parts.len()).then_some(chain)
    }

    fn matched(&self, line: &Line, chain: &[Member], scope: Vec<usize>) -> Match {
        let written = &self.written;
        let truth = Truth::all_of_some(chain.iter().map(|member| member.truth));
        let why = if truth == Truth::Yes {
            format!("the command matches `{written}`")
        } else if chain.iter().any(|member| member.is_guess) {
            format!("another program may start a command that matches `{written}`")
        } else {
            format!("a computed word may make the command match `{written}`")
        };
        let commands: Vec<String> = chain.iter().map(|member| spelt(&line.commands[member.command])).collect();
        Match::new(truth, why, written, &quoted(&commands.join(" | ")), Scope::Commands(scope))
    }

    fn in_unread_text(&self, call: &Call, has_matched: bool) -> Option<Match> {
        let doubt = call.line()?.doubts.first()?;
        let mentions = candidates::mentions(call);
        if !self.parts.iter().all(|part| part.is_among(mentions)) {
            return None;
        }
        // The words may be those of the commands that were read, which `unless` may yet spare.
        let first = &self.parts[0];
        let read = call.programs().iter().filter(|program| first.names(program)).count();
        if has_matched && candidates::programs_in_text(call).filter(|program| first.names(program)).count() <= read {
            return None;
        }
        let why = format!("{doubt}, and it holds the words of `{}`", self.written);
        Some(Match::new(Truth::Maybe, why, &self.written, "words in the line", Scope::Unread))
    }
}

fn spelt(command: &Command) -> String {
    if command.source.is_empty() {
        command.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    } else {
        command.source.clone()
    }
}
