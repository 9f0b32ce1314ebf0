//! A word, and how much of its value is known.
//!
//! A word's *shape* is its text with a marker in place of each part that the shell fills in. The markers are control
//! characters, so that a shape is a plain `&str` that rules can split and compare without allocating.

/// In a word's shape: the value of a variable or substitution.
pub const UNKNOWN: char = '\0';
/// In a word's shape: an unquoted `*`.
pub const ANY_NAME: char = '\u{1}';
/// In a word's shape: an unquoted `?` or `[...]`.
pub const ANY_CHARACTER: char = '\u{2}';

/// In a path's shape: the component `**`, which is any number of directories. It is [`ANY_NAME`] twice.
pub const ANY_DEPTH: &str = "\u{1}\u{1}";

pub fn is_wild(character: char) -> bool {
    matches!(character, UNKNOWN | ANY_NAME | ANY_CHARACTER)
}

#[derive(Debug, Default, Clone)]
pub struct Word {
    /// With quoting removed. Variables, substitutions and globs stand as written.
    pub text: String,
    /// It may become several words, or none.
    pub splits: bool,
    shape: Option<String>,
}

/// A part of a word before brace expansion.
#[derive(Debug, Clone)]
pub(super) enum Piece {
    Bare(char),
    Quoted(String),
    Computed(Word),
}

impl Piece {
    pub(super) fn bare(&self) -> Option<char> {
        match self {
            Piece::Bare(character) => Some(*character),
            _ => None,
        }
    }
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Word {
        Word { text: text.into(), splits: false, shape: None }
    }

    /// A pattern for file names, read as if it stood unquoted.
    pub fn glob(text: &str) -> Word {
        Word::of(&text.chars().map(Piece::Bare).collect::<Vec<_>>())
    }

    /// Exactly one word of unknown value, such as `"$name"`.
    pub(super) fn one_unknown(source: &str) -> Word {
        Word { text: source.to_owned(), splits: false, shape: Some(UNKNOWN.to_string()) }
    }

    /// Any number of words of unknown value, such as an unquoted `$name`.
    pub(super) fn many_unknown(source: &str) -> Word {
        Word { splits: true, ..Word::one_unknown(source) }
    }

    pub(super) fn of(pieces: &[Piece]) -> Word {
        let (mut text, mut shape, mut splits) = (String::new(), String::new(), false);
        let mut bracket = None;
        for piece in pieces {
            match piece {
                Piece::Bare(character) => {
                    text.push(*character);
                    match (character, bracket) {
                        ('*', _) => shape.push(ANY_NAME),
                        ('?', _) => shape.push(ANY_CHARACTER),
                        (']', Some(start)) if shape.len() > start + 1 => {
                            shape.truncate(start);
                            shape.push(ANY_CHARACTER);
                            bracket = None;
                        }
                        ('[', None) => {
                            bracket = Some(shape.len());
                            shape.push('[');
                        }
                        _ => shape.push(*character),
                    }
                }
                Piece::Quoted(quoted) => {
                    text.push_str(quoted);
                    shape.push_str(quoted);
                }
                Piece::Computed(word) => {
                    text.push_str(&word.text);
                    shape.push_str(word.shape());
                    splits |= word.splits;
                    bracket = None;
                }
            }
        }
        Word { shape: (shape != text).then_some(shape), text, splits }
    }

    /// The text, with [`UNKNOWN`], [`ANY_NAME`] and [`ANY_CHARACTER`] for what the shell fills in.
    pub fn shape(&self) -> &str {
        self.shape.as_deref().unwrap_or(&self.text)
    }

    /// It holds a variable or a substitution.
    pub fn is_computed(&self) -> bool {
        self.shape.as_ref().is_some_and(|shape| shape.contains(UNKNOWN))
    }

    /// It is neither computed nor a glob.
    pub fn is_literal(&self) -> bool {
        self.shape.is_none()
    }

    /// The shape of what follows a leading `$name` or `${name}`.
    pub fn after_variable(&self, name: &str) -> Option<&str> {
        let shape = self.shape.as_ref()?.strip_prefix(UNKNOWN)?;
        let text = self.text.strip_prefix('$')?;
        let rest = text.strip_prefix(name).or_else(|| text.strip_prefix('{')?.strip_prefix(name)?.strip_prefix('}'))?;
        (rest.is_empty() || rest.starts_with('/')).then_some(shape)
    }

    /// The word as it is once a program has put something in place of each `placeholder`.
    pub(super) fn filled_at(&self, placeholder: &str) -> Word {
        if placeholder.is_empty() || !self.shape().contains(placeholder) {
            return self.clone();
        }
        Word { shape: Some(self.shape().replace(placeholder, &UNKNOWN.to_string())), ..self.clone() }
    }

    /// Without the final newlines, which a substitution drops.
    pub(super) fn trimmed(&self) -> Word {
        let trim = |text: &str| text.trim_end_matches('\n').to_owned();
        Word { text: trim(&self.text), splits: false, shape: self.shape.as_deref().map(trim) }
    }
}
