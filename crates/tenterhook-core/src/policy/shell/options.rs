//! Tells a command's options from its operands, as getopt does.

use super::word::Word;

/// Names are without their dashes, and values are shapes.
#[derive(Default)]
pub struct Options<'a> {
    pub given: Vec<(&'a str, &'a str)>,
    ended: bool,
}

impl<'a> Options<'a> {
    /// The options before the first operand, and the words from there on.
    /// `valued` names the options that take a value, as the table of programs does.
    pub fn leading(words: &'a [Word], valued: &str) -> (Options<'a>, &'a [Word]) {
        let mut options = Options::default();
        let rest = options.read(words, valued);
        (options, rest)
    }

    /// The options wherever they stand, and the operands.
    pub fn all(mut words: &'a [Word], valued: &str) -> (Options<'a>, Vec<&'a Word>) {
        let (mut options, mut operands) = (Options::default(), Vec::new());
        while let Some((operand, rest)) = options.read(words, valued).split_first() {
            operands.push(operand);
            words = rest;
        }
        (options, operands)
    }

    /// The value of the first option that has one of `names`, which have spaces between.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).next()
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.given.iter().filter(move |(name, _)| is_among(name, names)).map(|(_, value)| *value)
    }

    pub fn has(&self, names: &str) -> bool {
        self.value(names).is_some()
    }

    fn read(&mut self, mut words: &'a [Word], valued: &str) -> &'a [Word] {
        while let Some((word, rest)) =
            words.split_first().filter(|(word, _)| !self.ended && word.shape().starts_with('-'))
        {
            words = rest;
            let mut next = || words.split_off_first().map_or("", Word::shape);
            match word.shape().strip_prefix("--") {
                Some("") => self.ended = true,
                Some(long) if is_among(long, valued) => self.given.push((long, next())),
                Some(long) => self.given.push(long.split_once('=').unwrap_or((long, ""))),
                None => {
                    for (index, letter) in word.shape().char_indices().skip(1) {
                        let (name, attached) = word.shape()[index..].split_at(letter.len_utf8());
                        if is_among(name, valued) {
                            self.given.push((name, if attached.is_empty() { next() } else { attached }));
                            break;
                        }
                        if takes_attached(name, valued) {
                            self.given.push((name, attached));
                            break;
                        }
                        self.given.push((name, ""));
                    }
                }
            }
        }
        words
    }
}

/// Whether the option takes a value only where that is attached to it.
pub fn takes_attached(name: &str, valued: &str) -> bool {
    valued.split_ascii_whitespace().any(|each| each.strip_suffix('?') == Some(name))
}

/// Whether `name` is one of `names`, which have spaces between.
pub fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|each| each == name)
}
