//! Looks behind launchers, such as `uv run` and `npx`, and guesses at what unknown programs start.
//!
//! A launcher's options are many and keep changing, so few are listed. A word after an option may be that option's
//! value or the program, and is tried as both.

use super::options::{Options, is_among};
use super::word::Word;
use super::{Command, program_name};
use crate::policy::programs::Row;

/// Options whose value is prose, whatever the program.
const PROSE: &str = "-m --message --title --body --description --prompt --text --comment --reason --query --notes";

/// So many words of one command are tried as the start of another.
pub const MAX_GUESSES: usize = 8;

/// The rows that describe a command, each with the arguments that it describes.
fn described(command: &Command) -> impl Iterator<Item = (Row, &[Word])> {
    let (usage, all) = (command.usage, command.arguments());
    std::iter::once((usage.program, all)).chain(usage.subcommand.map(|_| (usage.action, usage.arguments(all))))
}

/// Each run of words that may be the command which this one starts.
pub(super) fn commands(command: &Command) -> Vec<&[Word]> {
    let mut commands = Vec::new();
    for (row, arguments) in described(command) {
        if let Some(verbs) = row.get("launches") {
            let arguments = row.get("via").and_then(|word| after(word, arguments)).unwrap_or(arguments);
            let rest = if verbs.is_empty() { arguments } else { after(verbs, arguments).unwrap_or_default() };
            commands.extend(starts(rest).into_iter().filter_map(|words| words.get(row.skips()..)));
        }
        if let Some(marks) = row.get("launches-after") {
            commands.extend(arguments.splitn(2, |word| is_among(&word.text, marks)).nth(1));
        }
    }
    let without_variables =
        commands.into_iter().map(|words| &words[words.iter().take_while(|it| it.is_variable()).count()..]);
    without_variables.filter(|words| !words.is_empty()).collect()
}

/// The shell lines that it runs, each as words to be joined.
pub(super) fn scripts(command: &Command) -> Vec<Vec<Word>> {
    let mut scripts = Vec::new();
    for (row, arguments) in described(command) {
        if let Some(names) = row.get("runs") {
            // What follows a launcher's first operand belongs to the command that it starts.
            let options = if row.has("launches") {
                Options::leading(arguments, row.words("values")).0
            } else {
                Options::all(arguments, row.words("values")).0
            };
            scripts.extend(options.values(names).map(|shape| vec![Word::of_shape(shape)]));
        }
        if let Some(rest) = row.get("runs-after").and_then(|verbs| after(verbs, arguments)) {
            scripts.push(Options::leading(rest, "").1.to_vec());
        }
    }
    scripts
}

/// The runs of words that start with a program of the table. A pattern looks for any other program by itself.
pub(super) fn guessed_commands(command: &Command) -> impl Iterator<Item = &[Word]> {
    let arguments = command.arguments();
    let is_start = |index: &usize| as_program(&arguments[*index]).is_some_and(|name| is_guessed_by_reader(&name));
    (0..arguments.len()).filter(is_start).take(MAX_GUESSES).map(|index| &arguments[index..])
}

pub fn is_guessed_by_reader(program: &str) -> bool {
    let row = Row::of(program);
    row.exists() && !row.has("verb")
}

/// The program that an argument would name, if it started a command.
pub fn as_program(word: &Word) -> Option<String> {
    let text = word.known().filter(|text| !text.starts_with('-') && !text.contains(char::is_whitespace))?;
    (!text.contains('/') || text.contains("bin/")).then(|| program_name(text))
}

/// The arguments that may be shell lines.
pub(super) fn guessed_scripts(command: &Command) -> impl Iterator<Item = &str> {
    let arguments = command.arguments();
    let is_text = |option: &str| {
        is_among(option, PROSE)
            || option.starts_with('-') && is_among(option.trim_start_matches('-'), command.usage.action.words("text"))
    };
    arguments.iter().enumerate().filter_map(move |(index, word)| {
        let text = Some(word.known().unwrap_or(&word.text)).filter(|text| text.contains(char::is_whitespace))?;
        let before = index.checked_sub(1).map_or("", |index| arguments[index].text.as_str());
        let (option, value) = text.split_once('=').filter(|_| text.starts_with('-')).unwrap_or((before, text));
        (!is_text(option)).then_some(value)
    })
}

/// `prisma@latest` names the program `prisma`.
pub(super) fn without_version(words: &[Word]) -> Vec<Word> {
    let mut words = words.to_vec();
    if let Some(first) = words.first_mut().filter(|first| first.is_literal())
        && let Some((name, _)) = first.text.rsplit_once('@').filter(|(name, _)| !name.is_empty())
    {
        *first = Word::literal(name);
    }
    words
}

fn after<'a>(verbs: &str, words: &'a [Word]) -> Option<&'a [Word]> {
    starts(words).into_iter().find(|start| is_among(&start[0].text, verbs)).map(|start| &start[1..])
}

/// The words from each one that may be the first operand.
pub fn starts(words: &[Word]) -> Vec<&[Word]> {
    let (mut starts, mut may_be_value) = (Vec::new(), false);
    for (index, word) in words.iter().enumerate() {
        if word.text.starts_with('-') {
            may_be_value = word.text != "--" && !word.text.contains('=');
            continue;
        }
        starts.push(&words[index..]);
        if !std::mem::take(&mut may_be_value) {
            break;
        }
    }
    starts
}
