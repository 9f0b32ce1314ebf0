//! A pattern for one command.

use std::cell::OnceCell;

use super::Truth;
use super::term::{Argument, Term};
use crate::policy::call::{Call, candidates};
use crate::policy::shell::{Command, Usage, Word, is_among, is_wild, program_name, runner};
use crate::policy::wildcard;

#[derive(Debug)]
pub(super) struct CommandPattern {
    programs: Vec<String>,
    terms: Vec<Term>,
}

/// One pattern, tried on the commands of one call.
pub(super) struct Trial<'a> {
    pattern: &'a CommandPattern,
    call: &'a Call<'a>,
    /// For each term, whether the line could put it into a variable.
    in_values: OnceCell<Vec<bool>>,
}

impl CommandPattern {
    /// `written` is the whole pattern, for messages.
    pub fn parse(words: &[String], written: &str) -> Result<CommandPattern, String> {
        let mut terms = words.iter().map(|word| {
            if word.starts_with('-') && word.ends_with(":*") && !word.contains('=') {
                return Err(format!("`{written}` ends as a permission rule does; leave out the `:*`"));
            }
            if word.split('|').any(str::is_empty) || matches!(&**word, "&&" | ";") || word.starts_with(['<', '>']) {
                return Err(format!(
                    "`{written}` must describe one command or pipeline; write alternatives as in `-f|--force`, \
                    and a pipe as in `curl | sh`"
                ));
            }
            Ok(Term::new(word))
        });
        let program = terms.next().transpose()?.filter(|term| !term.is_flag && !words[0].contains(['(', '=']));
        let program =
            program.ok_or_else(|| format!("each command of the pattern `{written}` must start with a program"))?;
        Ok(CommandPattern {
            programs: program.alternatives.iter().map(|path| program_name(path)).collect(),
            terms: terms.collect::<Result<_, _>>()?,
        })
    }

    pub fn trial<'a>(&'a self, call: &'a Call<'a>) -> Trial<'a> {
        Trial { pattern: self, call, in_values: OnceCell::new() }
    }

    pub fn names(&self, program: &str) -> bool {
        self.programs.iter().any(|pattern| wildcard::matches(pattern, program))
    }

    /// Whether all its words are among those of text that was not read.
    pub fn is_among(&self, words: &[String]) -> bool {
        self.terms.iter().all(|term| words.iter().any(|word| term.accepts(word)))
            && words.iter().any(|word| self.may_name(&program_name(word)))
    }

    /// For a word of unread text, where a glob still stands as written.
    fn may_name(&self, word: &str) -> bool {
        let is_glob = word.contains(['*', '?', '[']) && word.contains(char::is_alphanumeric);
        self.names(word)
            || is_glob && self.programs.iter().any(|name| wildcard::could_become(Word::glob(word).shape(), name))
    }

    fn first_plain_term(&self) -> Option<&Term> {
        self.terms.iter().find(|term| !term.is_flag)
    }

    /// The pattern is for some of the program's subcommands, and the line runs another: `git stash push`.
    fn is_for_other_subcommands(&self, arguments: &[Argument], usage: Usage) -> bool {
        let (Some(index), Some(term)) = (usage.subcommand, self.first_plain_term()) else { return false };
        let (running, subcommands) = (arguments[index], usage.program.words("subcommands"));
        // What follows an option that the table lacks may be its value.
        let may_be_value = index.checked_sub(1).map(|index| arguments[index]).is_some_and(|before| {
            let name = before.word.shape().trim_start_matches('-');
            !before.is_value && !name.contains('=') && !is_among(name, usage.program.words("switches"))
        });
        let is_next = arguments.get(index + 1).is_some_and(|next| term.is_given_by(*next));
        if !is_among(running.word.shape(), subcommands) || term.is_given_by(running) || may_be_value && is_next {
            return false;
        }
        // With `npm ci|left-pad`, only the first is a subcommand.
        let mut given = arguments.iter().filter(|argument| term.is_given_by(**argument));
        term.alternatives.iter().any(|word| is_among(word, subcommands))
            && given.all(|argument| is_among(argument.word.shape(), subcommands))
            && !self.is_value_before(&arguments[..index], term)
    }

    /// The term is meant as an option's value, as in `kubectl -n logs`.
    fn is_value_before(&self, before: &[Argument], term: &Term) -> bool {
        self.terms[0].is_flag && before.iter().any(|argument| argument.is_value && term.is_given_by(*argument))
    }

    fn is_met(&self, arguments: &[Argument], supplies: impl Fn(usize, Argument) -> bool) -> bool {
        let mut next = 0;
        self.terms.iter().enumerate().all(|(index, term)| {
            if term.is_flag {
                let mut options = arguments.iter().take_while(|it| it.word.text != "--" || it.is_value);
                return options.any(|argument| supplies(index, *argument));
            }
            let found = arguments.iter().enumerate().skip(next).find(|(_, argument)| supplies(index, **argument));
            found.inspect(|(position, argument)| next = position + usize::from(!argument.word.splits)).is_some()
        })
    }
}

impl Trial<'_> {
    /// Whether the command matches, if it runs.
    pub fn on(&self, command: &Command, program: &str) -> Truth {
        let Some(first) = command.words.first() else { return Truth::No };
        let pattern = self.pattern;
        let other_names = if command.usage.is_cmdlet { command.usage.program.words("cmdlet") } else { "" };
        if std::iter::once(program).chain(other_names.split_ascii_whitespace()).any(|name| pattern.names(name)) {
            let is_sure = !first.is_computed() || pattern.names(&program_name(first.shape()));
            let at_most = if is_sure { Truth::Yes } else { Truth::Maybe };
            return self.on_arguments(command.arguments(), command.usage).min(at_most);
        }
        let name = if first.is_literal() || command.usage.program.exists() {
            String::new()
        } else {
            program_name(first.shape())
        };
        // A program of which nothing is known is only suspect by its arguments.
        let is_possible = name.contains(is_wild)
            && (!pattern.terms.is_empty() || name.contains(|next| !is_wild(next)))
            && pattern.programs.iter().any(|wanted| wildcard::could_become(&name, wanted));
        let is_launcher = || {
            command.arguments().first().and_then(runner::as_program).is_some_and(|name| {
                runner::is_guessed_by_reader(&name)
                    && pattern.first_plain_term().is_some_and(|term| !term.accepts(&name))
            })
        };
        if is_possible && !is_launcher() && self.on_arguments(command.arguments(), Usage::default()) != Truth::No {
            return Truth::Maybe;
        }
        Truth::No
    }

    /// Whether the command's arguments hold one that matches, and that the line does not list.
    pub fn behind(&self, command: &Command) -> bool {
        if !command.usage.may_launch {
            return false;
        }
        let words = command.arguments();
        let programs = words.iter().enumerate().filter_map(|(index, word)| Some((index, runner::as_program(word)?)));
        let starts = programs.filter(|(_, name)| self.pattern.names(name) && !runner::is_guessed_by_reader(name));
        starts.take(runner::MAX_GUESSES).any(|(index, name)| {
            let arguments = &words[index + 1..];
            self.on_arguments(arguments, Usage::of(&name, arguments)) != Truth::No
        })
    }

    fn on_arguments(&self, words: &[Word], usage: Usage) -> Truth {
        let (pattern, arguments) = (self.pattern, Argument::all(words, usage));
        if pattern.is_for_other_subcommands(&arguments, usage) {
            return Truth::No;
        }
        let is_there = |index: usize, argument: Argument| pattern.terms[index].is_given_by(argument);
        if pattern.is_met(&arguments, is_there) {
            return Truth::Yes;
        }
        if words.iter().all(Word::is_literal) {
            return Truth::No;
        }
        let in_values = self.in_values.get_or_init(|| {
            let values = candidates::values(self.call);
            pattern.terms.iter().map(|term| values.iter().any(|value| term.accepts(value))).collect()
        });
        let may_be_there = |index: usize, argument: Argument| {
            let term = &pattern.terms[index];
            let is_other_value = term.is_flag && argument.is_value && !argument.word.splits;
            is_there(index, argument)
                || term.has_unknown_value(argument)
                || !is_other_value && term.may_come_from(argument.word, in_values[index])
        };
        if pattern.is_met(&arguments, may_be_there) { Truth::Maybe } else { Truth::No }
    }
}
