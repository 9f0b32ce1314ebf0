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
/// In a word's shape: a name that a program makes up, such as a date. It is like no name that a rule could mean.
pub const SOME_NAME: char = '\u{3}';

/// The shape of what `mktemp` gives. It ends in [`SOME_NAME`].
pub const TEMPORARY: &str = "/tmp/tmp.\u{3}";

/// The variables for the home and for directories in it, with their usual values.
const IN_THE_HOME: [(&str, &str); 4] =
    [("HOME", "~"), ("USERPROFILE", "~"), ("APPDATA", "~/AppData/Roaming"), ("LOCALAPPDATA", "~/AppData/Local")];

/// A word with more possible values than this is unknown.
pub(super) const MAX_CHOICES: usize = 32;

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
    pub(super) shape: Option<String>,
    /// The shapes that a computed word takes in turn, if the line lists them, as a loop does.
    pub choices: Vec<String>,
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
        Word { text: text.into(), ..Word::default() }
    }

    /// A word of which only the shape is left.
    pub(super) fn of_shape(shape: &str) -> Word {
        Word::literal(shape.replace(UNKNOWN, "$_").replace(ANY_NAME, "*").replace(ANY_CHARACTER, "?")).shaped(shape)
    }

    /// The same text, with a value that is better known.
    pub(super) fn shaped(&self, shape: &str) -> Word {
        Word { shape: (shape != self.text).then(|| shape.to_owned()), ..Word::literal(&self.text) }
    }

    pub(super) fn with_choices(self, choices: Vec<String>) -> Word {
        if choices.len() > MAX_CHOICES { self } else { Word { choices, ..self } }
    }

    /// A pattern for file names, read as if it stood unquoted.
    pub fn glob(text: &str) -> Word {
        Word::of(&text.chars().map(Piece::Bare).collect::<Vec<_>>())
    }

    /// Exactly one word of unknown value, such as `"$name"`.
    pub(super) fn one_unknown(source: &str) -> Word {
        Word { shape: Some(UNKNOWN.to_string()), ..Word::literal(source) }
    }

    /// Any number of words of unknown value, such as an unquoted `$name`.
    pub(super) fn many_unknown(source: &str) -> Word {
        Word { splits: true, ..Word::one_unknown(source) }
    }

    pub(super) fn of(pieces: &[Piece]) -> Word {
        let (mut text, mut shape, mut splits) = (String::new(), String::new(), false);
        let mut bracket = None;
        let mut choices: &[String] = &[];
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
                    if !word.choices.is_empty() {
                        choices = &word.choices;
                    }
                    bracket = None;
                }
            }
        }
        if !choices.is_empty() && shape.matches(UNKNOWN).count() > 1 {
            choices = &[];
        }
        let choices = choices.iter().map(|choice| shape.replace(UNKNOWN, choice)).collect();
        Word { shape: (shape != text).then_some(shape), text, splits, choices }
    }

    /// The text, with [`UNKNOWN`], [`ANY_NAME`] and [`ANY_CHARACTER`] for what the shell fills in.
    pub fn shape(&self) -> &str {
        self.shape.as_deref().unwrap_or(&self.text)
    }

    /// Its value, if all of that is known.
    pub fn known(&self) -> Option<&str> {
        match &self.shape {
            Some(shape) if shape.contains(|next| is_wild(next) || next == SOME_NAME) => None,
            _ => Some(self.shape()),
        }
    }

    /// Its shape, with the variables that stand for known directories filled in.
    pub fn as_path(&self) -> String {
        let here = || self.after_variable("PWD").or(self.after_variable("(pwd)")).map(|rest| format!(".{rest}"));
        self.in_the_home().or_else(here).unwrap_or_else(|| self.shape().to_owned())
    }

    /// Its shape from `~`, if it starts with a variable such as `$HOME`.
    pub(super) fn in_the_home(&self) -> Option<String> {
        IN_THE_HOME.iter().find_map(|(name, directory)| Some(format!("{directory}{}", self.after_variable(name)?)))
    }

    /// The items of one of PowerShell's arrays.
    pub(super) fn split_at_commas(&self) -> Vec<Word> {
        if self.text.matches(',').count() != self.shape().matches(',').count() {
            return self.shape().split(',').map(Word::of_shape).collect();
        }
        self.text
            .split(',')
            .zip(self.shape().split(','))
            .map(|(text, shape)| Word::literal(text).shaped(shape))
            .collect()
    }

    /// It sets a variable for the command that follows.
    pub(super) fn is_variable(&self) -> bool {
        self.shape().split_once('=').is_some_and(|(name, _)| !name.contains(['/', ' ', '-']))
    }

    /// It holds a variable or a substitution whose value is not known.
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
        (rest.is_empty() || rest.starts_with(['/', '\\'])).then_some(shape)
    }

    /// The word as it is once a program has put something in place of each `placeholder`: one of `fillings`, if any.
    pub(super) fn filled_at(&self, placeholder: &str, fillings: &[String]) -> Word {
        if placeholder.is_empty() || !self.shape().contains(placeholder) {
            return self.clone();
        }
        let filled = |filling: &String| self.shape().replace(placeholder, filling);
        let is_single = self.shape().matches(placeholder).count() == 1;
        let choices = if is_single { fillings.iter().map(filled).collect() } else { Vec::new() };
        Word { shape: Some(filled(&UNKNOWN.to_string())), choices, ..self.clone() }
    }

    /// Without the final newlines, which a substitution drops.
    pub(super) fn trimmed(&self) -> Word {
        let trim = |text: &str| text.trim_end_matches('\n').to_owned();
        Word { shape: self.shape.as_deref().map(trim), ..Word::literal(trim(&self.text)) }
    }
}
