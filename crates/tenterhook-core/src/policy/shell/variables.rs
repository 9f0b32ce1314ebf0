//! The values that a line itself gives. A variable is known only if nothing else in the line may set it.

use std::collections::HashMap;

use super::options::is_among;
use super::word::{MAX_CHOICES, SOME_NAME, TEMPORARY, UNKNOWN, Word};
use super::{Command, Reader};

/// These bound the copying.
const MAX_KNOWN: usize = 64;
const MAX_VALUE: usize = 512;

/// Commands that set the variables which they name.
const SETTERS: &str = "read unset mapfile readarray getopts let";

#[derive(Default)]
pub(super) struct Variables {
    known: Vec<Variable>,
    /// The whole line, if values are followed.
    line: Option<String>,
    settings: Option<HashMap<String, Settings>>,
}

pub(super) struct Variable {
    name: String,
    /// Shapes. A loop's variable has several.
    values: Vec<String>,
}

/// How often the line may set a variable.
#[derive(Default, Clone, Copy)]
struct Settings {
    assignments: usize,
    loops: usize,
}

impl Variables {
    pub fn of(line: &str) -> Variables {
        Variables { line: line.contains('$').then(|| line.to_owned()), ..Variables::default() }
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    pub fn keep(&mut self, count: usize) {
        self.known.truncate(count);
    }

    /// For another shell, which may not inherit them.
    pub fn swap(&mut self, known: Vec<Variable>) -> Vec<Variable> {
        std::mem::replace(&mut self.known, known)
    }

    /// Whether the variable's value comes from outside the line.
    pub fn is_inherited(&mut self, name: &str) -> bool {
        self.settings(name).is_some_and(|settings| settings.assignments + settings.loops == 0)
    }

    pub fn assign(&mut self, name: &str, value: &str) {
        if self.settings(name).is_some_and(|settings| settings.assignments == 1 && settings.loops == 0) {
            self.add(name, vec![value.to_owned()]);
        }
    }

    pub fn loop_over(&mut self, name: &str, words: &[Word]) {
        let is_plain = words.len() <= MAX_CHOICES && !words.iter().any(Word::is_computed);
        if is_plain && self.settings(name).is_some_and(|settings| settings.assignments == 0) {
            self.add(name, words.iter().map(|word| word.shape().to_owned()).collect());
        }
    }

    fn add(&mut self, name: &str, values: Vec<String>) {
        if self.known.len() < MAX_KNOWN
            && !values.is_empty()
            && values.iter().all(|value| (1..MAX_VALUE).contains(&value.len()))
        {
            self.known.push(Variable { name: name.to_owned(), values });
        }
    }

    fn settings(&mut self, name: &str) -> Option<Settings> {
        let line = self.line.as_deref()?;
        Some(self.settings.get_or_insert_with(|| settings(line)).get(name).copied().unwrap_or_default())
    }
}

/// Goes by the text alone, so that it also sees what comes later in a loop or stands in a function.
fn settings(line: &str) -> HashMap<String, Settings> {
    let mut all: HashMap<String, Settings> = HashMap::new();
    let is_gap = |next: char| !next.is_ascii_alphanumeric() && next != '_';
    for statement in line.split([';', '\n', '|', '&']) {
        let (mut previous, mut is_setting) = ("", false);
        for part in statement.split_inclusive(is_gap) {
            let name = part.trim_end_matches(is_gap);
            if name.is_empty() {
                continue;
            }
            match &part[name.len()..] {
                "+" | "[" => all.entry(name.to_owned()).or_default().assignments += 2,
                _ if is_setting => all.entry(name.to_owned()).or_default().assignments += 2,
                "=" => all.entry(name.to_owned()).or_default().assignments += 1,
                _ if matches!(previous, "for" | "select") => all.entry(name.to_owned()).or_default().loops += 1,
                _ => {}
            }
            is_setting |= is_among(name, SETTERS) || (previous, name) == ("printf", "v");
            previous = name;
        }
    }
    all
}

impl Reader {
    /// `unknown` is `$name` or `${name}`. It comes back with its value, if the line gives one.
    pub(super) fn with_value(&mut self, unknown: Word) -> Word {
        let name = unknown.text.trim_start_matches(['$', '{']).trim_end_matches('}');
        let known = self.variables.known.iter().rfind(|variable| variable.name == name);
        let values = match known.map(|variable| variable.values.clone()) {
            Some(values) => values,
            None if unknown.text == "$$" && self.is_for_rules => vec![SOME_NAME.to_string()],
            None if name == "RANDOM" && self.variables.is_inherited(name) => vec![SOME_NAME.to_string()],
            None if matches!(name, "TMPDIR" | "TMPDIR:-/tmp") && self.variables.is_inherited("TMPDIR") => {
                vec![TEMPORARY.to_owned()]
            }
            None => return unknown,
        };
        let falls_apart = |value: &String| value.contains([' ', '\t', '\n', '*', '?', '[']);
        let is_split = unknown.splits && (values.iter().any(falls_apart) || !self.variables.is_inherited("IFS"));
        if is_split || !self.spend_spare(values.iter().map(String::len).sum()) {
            return unknown;
        }
        match values.as_slice() {
            [value] => Word { splits: unknown.splits && value.contains(UNKNOWN), ..unknown.shaped(value) },
            _ => unknown.with_choices(values),
        }
    }

    /// Notes what `export` and its like assign.
    pub(super) fn follow_declaration(&mut self, command: &Command) {
        let Some((first, arguments)) = command.words.split_first() else { return };
        if is_among(&first.text, "export local readonly") {
            for (name, value) in arguments.iter().filter_map(|word| word.shape().split_once('=')) {
                self.variables.assign(name, value);
            }
        }
    }
}

/// The shape of what a substitution of this one command gives, if that is a name which the command makes up.
pub(super) fn made_up_by(command: &Command) -> Option<String> {
    let is_harmless = |word: &Word| is_among(&word.text, "-d -q -u --directory");
    match (command.program().as_str(), command.arguments()) {
        ("date" | "uuidgen", _) => Some(SOME_NAME.to_string()),
        ("mktemp", words) if words.iter().all(is_harmless) => Some(TEMPORARY.to_owned()),
        ("mktemp", [flags @ .., option, _]) if option.text == "-t" && flags.iter().all(is_harmless) => {
            Some(TEMPORARY.to_owned())
        }
        ("mktemp", [flags @ .., template]) if template.text.contains("XXX") && flags.iter().all(is_harmless) => {
            Some(template.shape().replace("XXX", &SOME_NAME.to_string()))
        }
        _ => None,
    }
}
