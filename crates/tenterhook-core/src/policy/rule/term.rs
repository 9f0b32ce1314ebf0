//! One word of a command pattern, after the program.

use crate::policy::shell::{Usage, Word, cmdlet, is_among, is_wild, takes_attached};
use crate::policy::wildcard;

#[derive(Debug)]
pub(super) struct Term {
    pub alternatives: Vec<String>,
    /// Flags may come in any order.
    pub is_flag: bool,
}

/// An argument, with what the table of programs tells of it.
#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub word: &'a Word,
    pub next: Option<&'a Word>,
    /// It is the value of the option before it.
    pub is_value: bool,
    /// How many bytes of a cluster such as `-uno` are options, and not the value of one.
    letters: usize,
    /// If the program takes long options cut short, those that are whole though they begin others.
    whole_options: Option<&'static str>,
    is_for_a_cmdlet: bool,
}

impl<'a> Argument<'a> {
    pub fn all(words: &'a [Word], usage: Usage) -> Vec<Argument<'a>> {
        let whole_options = usage.program.get("abbreviates");
        let is_for_a_cmdlet = usage.is_cmdlet;
        let (mut valued, later) = (usage.program.words("values"), usage.valued_later());
        let mut is_value = false;
        let mut arguments = Vec::with_capacity(words.len());
        for (index, word) in words.iter().enumerate() {
            let shape = word.shape();
            let mut argument = Argument {
                word,
                next: words.get(index + 1),
                is_value,
                letters: shape.len(),
                whole_options,
                is_for_a_cmdlet,
            };
            if std::mem::take(&mut is_value) {
                arguments.push(argument);
                continue;
            }
            if !shape.starts_with('-') {
                valued = later;
            } else if let Some(long) = shape.strip_prefix("--") {
                is_value = is_among(long, valued);
            } else if let Some(cluster) = shape.strip_prefix('-').filter(|_| !valued.is_empty()) {
                let mut letters = cluster.matches(|_| true).take_while(|letter| letter.is_ascii()).enumerate();
                if let Some((place, letter)) =
                    letters.find(|(_, it)| is_among(it, valued) || takes_attached(it, valued))
                {
                    argument.letters = place + 2;
                    is_value = argument.letters == shape.len() && is_among(letter, valued);
                }
            }
            arguments.push(argument);
        }
        arguments
    }
}

fn is_flag(text: &str) -> bool {
    text.starts_with('-') && text != "-" && text != "--"
}

impl Term {
    pub fn new(word: &str) -> Term {
        Term { alternatives: word.split('|').map(str::to_owned).collect(), is_flag: word.split('|').any(is_flag) }
    }

    /// For a word of which nothing else is known. A flag's value may then stand anywhere.
    pub fn accepts(&self, word: &str) -> bool {
        self.alternatives.iter().any(|pattern| {
            let name = pattern.split_once('=').filter(|_| is_flag(pattern)).map_or(pattern.as_str(), |(name, _)| name);
            wildcard::matches(pattern, word) || is_spelt(name, word, word.len())
        })
    }

    pub fn is_given_by(&self, argument: Argument) -> bool {
        let shape = argument.word.shape();
        self.names_variable(argument.word)
            || self.alternatives.iter().any(|pattern| {
                if !is_flag(pattern) {
                    return wildcard::matches(pattern, shape);
                }
                !argument.is_value
                    && match pattern.split_once('=') {
                        Some((name, value)) => {
                            wildcard::matches(pattern, shape)
                                || value_of(name, argument).is_some_and(|given| wildcard::matches(value, given))
                        }
                        None if argument.is_for_a_cmdlet => {
                            wildcard::matches(pattern, shape) || cmdlet::is_parameter(pattern, shape)
                        }
                        None => is_spelt(pattern, shape, argument.letters) || is_cut_short(pattern, argument),
                    }
            })
    }

    /// The flag of a `--flag=value` is there, and its value is not known.
    pub fn has_unknown_value(&self, argument: Argument) -> bool {
        let mut tied = self.alternatives.iter().filter(|it| is_flag(it)).filter_map(|pattern| pattern.split_once('='));
        let may_be = |given: &str, value: &str| {
            given.contains(is_wild) && (value.contains('*') || wildcard::could_become(given, value))
        };
        !argument.is_value
            && tied.any(|(name, value)| value_of(name, argument).is_some_and(|given| may_be(given, value)))
    }

    /// A term such as `$HOME` stands for that variable, as written.
    fn names_variable(&self, word: &Word) -> bool {
        let bare = |text: &str| text.replace(['{', '}'], "");
        let is_it = |pattern: &String| pattern.contains('$') && wildcard::matches(&bare(pattern), &bare(&word.text));
        !word.is_literal() && self.alternatives.iter().any(is_it)
    }

    /// A word that is not literal is suspect if the line has the term among its values, or if it starts like the term.
    pub fn may_come_from(&self, word: &Word, in_values: bool) -> bool {
        let shape = word.shape();
        let could_become = || self.alternatives.iter().any(|text| wildcard::could_become(shape, text));
        if !shape.contains(is_wild) {
            false
        } else if in_values && word.is_computed() {
            word.splits || could_become()
        } else {
            shape.contains(|next| !is_wild(next)) && could_become()
        }
    }
}

/// `letters` says how many bytes of the word may be options of one letter.
fn is_spelt(pattern: &str, word: &str, letters: usize) -> bool {
    match pattern.as_bytes() {
        _ if wildcard::matches(pattern, word) => true,
        [b'-', b'-', _, ..] => word.split_once('=').is_some_and(|(name, _)| wildcard::matches(pattern, name)),
        [b'-', letter] if letter.is_ascii_alphanumeric() => {
            let cluster = word.get(..letters).and_then(|options| options.strip_prefix('-')).unwrap_or_default();
            cluster.bytes().take_while(u8::is_ascii_alphanumeric).any(|each| each == *letter)
        }
        _ => false,
    }
}

fn is_cut_short(pattern: &str, argument: Argument) -> bool {
    let given = argument.word.shape().split('=').next().and_then(|name| name.strip_prefix("--")).unwrap_or_default();
    !given.is_empty()
        && argument.whole_options.is_some_and(|whole| !is_among(given, whole))
        && pattern.strip_prefix("--").is_some_and(|name| name.starts_with(given))
}

/// The value that the argument gives the flag `name`, if it is that flag.
fn value_of<'a>(name: &str, argument: Argument<'a>) -> Option<&'a str> {
    let shape = argument.word.shape();
    let next = || argument.next.map(Word::shape);
    if let [b'-', letter] = name.as_bytes()
        && letter.is_ascii_alphanumeric()
    {
        if !is_spelt(name, shape, argument.letters) {
            return None;
        }
        let (_, attached) = shape.split_once(char::from(*letter))?;
        return if attached.is_empty() { next() } else { Some(attached.strip_prefix('=').unwrap_or(attached)) };
    }
    let (given, attached) = shape.split_once('=').map_or((shape, None), |(given, value)| (given, Some(value)));
    if wildcard::matches(name, given) || is_cut_short(name, argument) { attached.or_else(next) } else { None }
}
