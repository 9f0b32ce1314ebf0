//! A pattern of `commands`.

use super::{Hit, strongest};
use crate::policy::call::{Call, candidates};
use crate::policy::shell::{Command, Word, is_among, is_wild, program_name};
use crate::policy::wildcard;

#[derive(Debug)]
pub(super) struct CommandPattern {
    written: String,
    programs: Vec<String>,
    terms: Vec<Term>,
}

/// One word of a pattern, after the program.
#[derive(Debug)]
struct Term {
    alternatives: Vec<String>,
    /// Flags may come in any order.
    is_flag: bool,
}

fn is_flag(text: &str) -> bool {
    text.starts_with('-') && text != "-" && text != "--"
}

/// A pattern's words. Quotes make one word of several, as in the shell.
fn words(pattern: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    for next in pattern.chars().chain([' ']) {
        match quote {
            Some(open) if open == next => quote = None,
            None if matches!(next, '\'' | '"') => quote = Some(next),
            None if next.is_whitespace() => words.extend((!word.is_empty()).then(|| std::mem::take(&mut word))),
            _ => word.push(next),
        }
    }
    quote.map_or(Ok(words), |open| Err(format!("the command pattern `{pattern}` does not close its {open}")))
}

/// A variable that is named for a common program is taken to hold it: `$PYTHON -m pip install`.
fn likely_program(word: &Word) -> String {
    let name = word.text.trim_matches(['$', '{', '}']).split(":-").next().unwrap_or_default().to_lowercase();
    let is_telling = word.is_computed() && is_among(&name, "py python python3 pip uv node npm pnpm yarn make cargo go");
    if is_telling { name } else { program_name(word.shape()) }
}

impl CommandPattern {
    pub(super) fn parse(written: &str) -> Result<CommandPattern, String> {
        let words = words(written)?;
        let mut terms = words.iter().map(|word| {
            if word.starts_with('-') && word.ends_with(":*") {
                return Err(format!("`{written}` ends as a permission rule does; leave out the `:*`"));
            }
            if word.split('|').any(str::is_empty) || matches!(&**word, "&&" | ";") || word.starts_with(['<', '>']) {
                return Err(format!(
                    "`{written}` must describe one command; `|` goes between alternatives, as in `-f|--force`"
                ));
            }
            Ok(Term {
                alternatives: word.split('|').map(str::to_owned).collect(),
                is_flag: word.split('|').any(is_flag),
            })
        });
        let program = terms.next().transpose()?.filter(|term| !term.is_flag && !words[0].contains(['(', '=']));
        let program = program.ok_or_else(|| format!("the command pattern `{written}` must start with a program"))?;
        Ok(CommandPattern {
            written: written.to_owned(),
            programs: program.alternatives.iter().map(|path| program_name(path)).collect(),
            terms: terms.collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn try_on(&self, call: &Call) -> Option<Hit> {
        let line = call.line()?;
        let mut in_values = None;
        let hits = line.commands.iter().filter_map(|command| self.try_command(command, call, &mut in_values));
        strongest(hits).or_else(|| {
            let doubt = line.doubts.first()?;
            let mentions = candidates::mentions(call);
            let holds_words = self.terms.iter().all(|term| mentions.iter().any(|word| term.accepts(word)))
                && mentions.iter().any(|word| self.may_name(&program_name(word)));
            holds_words.then(|| Hit::Doubtful(format!("{doubt}, and it holds the words of `{}`", self.written)))
        })
    }

    fn names(&self, program: &str) -> bool {
        self.programs.iter().any(|pattern| wildcard::matches(pattern, program))
    }

    /// For a word of unread text, where a glob still stands as written.
    fn may_name(&self, word: &str) -> bool {
        let is_glob = word.contains(['*', '?', '[']) && word.contains(char::is_alphanumeric);
        self.names(word)
            || is_glob && self.programs.iter().any(|name| wildcard::could_become(Word::glob(word).shape(), name))
    }

    /// `in_values` keeps, for each term, whether the line could put it into a variable.
    fn try_command(&self, command: &Command, call: &Call, in_values: &mut Option<Vec<bool>>) -> Option<Hit> {
        let first = command.words.first()?;
        let program = if first.is_literal() { program_name(&first.text) } else { likely_program(first) };
        let arguments = command.arguments();
        let is_there = |index: usize, word: &Word| {
            self.terms[index].accepts(word.shape()) || self.terms[index].names_variable(word)
        };
        if self.names(&program) {
            if self.names(&program_name(first.shape())) && self.is_met(arguments, is_there) {
                return Some(Hit::Certain(format!("the command matches `{}`", self.written)));
            }
        } else {
            // A program of which nothing is known is only suspect by its arguments.
            let possible = program.contains(is_wild)
                && (!self.terms.is_empty() || program.contains(|next| !is_wild(next)))
                && self.programs.iter().any(|name| wildcard::could_become(&program, name));
            if !possible {
                return None;
            }
        }
        let in_values = in_values.get_or_insert_with(|| {
            self.terms.iter().map(|term| candidates::values(call).iter().any(|value| term.accepts(value))).collect()
        });
        let may_be_there = |index: usize, word: &Word| {
            is_there(index, word) || self.terms[index].may_come_from(word, in_values[index])
        };
        self.is_met(arguments, may_be_there)
            .then(|| Hit::Doubtful(format!("a computed word may make the command match `{}`", self.written)))
    }

    fn is_met(&self, arguments: &[Word], supplies: impl Fn(usize, &Word) -> bool) -> bool {
        let mut next = 0;
        self.terms.iter().enumerate().all(|(index, term)| {
            if term.is_flag {
                return arguments.iter().take_while(|word| word.text != "--").any(|word| supplies(index, word));
            }
            let found = arguments.iter().enumerate().skip(next).find(|(_, word)| supplies(index, word));
            found.inspect(|(position, word)| next = position + usize::from(!word.splits)).is_some()
        })
    }
}

impl Term {
    fn accepts(&self, word: &str) -> bool {
        self.alternatives.iter().any(|pattern| match pattern.as_bytes() {
            _ if wildcard::matches(pattern, word) => true,
            [b'-', b'-', _, ..] => word.split_once('=').is_some_and(|(name, _)| wildcard::matches(pattern, name)),
            [b'-', letter] if letter.is_ascii_alphanumeric() => {
                let cluster = word.strip_prefix('-').unwrap_or_default();
                cluster.bytes().take_while(u8::is_ascii_alphanumeric).any(|each| each == *letter)
            }
            _ => false,
        })
    }

    /// A term such as `$HOME` stands for that variable, as written.
    fn names_variable(&self, word: &Word) -> bool {
        let bare = |text: &str| text.replace(['{', '}'], "");
        let is_it = |pattern: &String| pattern.contains('$') && wildcard::matches(&bare(pattern), &bare(&word.text));
        word.is_computed() && self.alternatives.iter().any(is_it)
    }

    /// A word that is not literal is suspect if the line has the term among its values, or if it starts like the term.
    fn may_come_from(&self, word: &Word, in_values: bool) -> bool {
        let shape = word.shape();
        let could_become = || self.alternatives.iter().any(|text| wildcard::could_become(shape, text));
        if word.is_literal() {
            false
        } else if in_values && word.is_computed() {
            word.splits || could_become()
        } else {
            shape.contains(|next| !is_wild(next)) && could_become()
        }
    }
}
