//! What each kind of program goes on to run: a wrapper, a shell, a launcher, or one that is not known.

use super::options::Options;
use super::word::{Word, is_wild};
use super::{Command, Direction, Doubt, find, runner};
use crate::tools::ShellKind;

/// A runner with more words than this that may start its command is in doubt. This bounds the copying.
const MAX_RUNNER_STARTS: usize = 16;

/// What a command goes on to run.
pub(super) enum Inner {
    Command {
        words: Vec<Word>,
        folder: Option<String>,
    },
    /// For a POSIX shell.
    Script(Vec<Word>),
    ScriptFor(ShellKind, Vec<Word>),
    Doubt(Doubt),
}

pub(super) fn inners(program: &str, command: &Command, found: &[String]) -> Vec<Inner> {
    let arguments = command.arguments();
    let operands = arguments.split_first().filter(|(first, _)| first.text == "--").map_or(arguments, |(_, rest)| rest);
    let inner = match program {
        "find" => {
            let action = |words: Vec<Word>| Inner::Command { words: filled(&words, "{}", found), folder: None };
            return find::actions(arguments).into_iter().map(action).collect();
        }
        "eval" | "iex" | "invoke-expression" => Some(Inner::Script(operands.to_vec())),
        "trap" => operands.first().map(|script| Inner::Script(vec![script.clone()])),
        "alias" => Some(Inner::Doubt(Doubt::ComputedProgram)),
        "source" | "." => operands.first().and_then(|file| script_file(file, command)),
        "su" => {
            arguments.iter().skip_while(|word| word.text != "-c").nth(1).map(|text| Inner::Script(vec![text.clone()]))
        }
        "pwsh" | "powershell" | "cmd" | "start-process" | "saps" => Some(Inner::Doubt(Doubt::ComputedScript)),
        _ if command.usage.program.has("shell") => shell(command),
        _ => wrapped(program, command, found),
    };
    let mut inners = Vec::from_iter(inner);
    // A wrapper's own arguments may hide the start of the command: `sudo $FLAGS`, `timeout $LIMIT`.
    if let Some(Inner::Command { words, .. }) = inners.first() {
        let inner_words = words.len() - usize::from(program == "xargs");
        if arguments.iter().rev().skip(inner_words).any(|word| word.splits && !word.text.contains('=')) {
            inners.push(Inner::Doubt(Doubt::ComputedProgram));
        }
    }
    inners
}

fn wrapped(program: &str, command: &Command, found: &[String]) -> Option<Inner> {
    let row = Some(command.usage.program).filter(|row| row.has("wraps"))?;
    let (options, rest) = Options::leading(command.arguments(), row.words("values"));
    let rest = rest.get(row.skips()..)?;
    let mut words: Vec<Word> = rest.iter().skip_while(|word| word.is_variable()).cloned().collect();
    let mut folder = None;
    match program {
        "command" if options.has("v V") => return None,
        "env" if let Some(text) = options.value("S split-string") => {
            let text = if text.contains(is_wild) { Word::many_unknown("") } else { Word::literal(text) };
            return Some(Inner::Script([&[Word::literal("env"), text], rest].concat()));
        }
        "env" => folder = options.value("C chdir"),
        "sudo" if words.is_empty() && options.has("s i shell login") => return standard_input(command),
        "sudo" => folder = options.value("D chdir"),
        "watch" => return Some(Inner::Script(words)),
        "flock" if words.first().is_some_and(|word| word.text == "-c") => {
            return Some(Inner::Script(words.split_off(1)));
        }
        "xargs" if !words.is_empty() => match options.value("I J i replace") {
            Some(mark) => words = filled(&words, if mark.is_empty() { "{}" } else { mark }, found),
            None => words.push(Word::many_unknown("").with_choices(found.to_vec())),
        },
        _ => {}
    }
    (!words.is_empty()).then(|| Inner::Command { words, folder: folder.map(str::to_owned) })
}

pub(super) fn behind_launcher(command: &mut Command) -> Vec<Inner> {
    let commands = runner::commands(command);
    if commands.len() > MAX_RUNNER_STARTS {
        return vec![Inner::Doubt(Doubt::TooLarge)];
    }
    let inner = |(index, words): (usize, &&[Word])| {
        // A computed word after an option is most likely its value, as in `--python "$VERSION"`.
        if words[0].is_computed() && index + 1 < commands.len() {
            return Inner::Doubt(Doubt::ComputedProgram);
        }
        Inner::Command { words: runner::without_version(words), folder: None }
    };
    let mut inners: Vec<Inner> = commands.iter().enumerate().map(inner).collect();
    command.launched = commands.last().map_or(0, |words| words.len() - 1);
    inners.extend(runner::scripts(command).into_iter().map(Inner::Script));
    inners
}

pub(super) fn guesses(command: &Command) -> Vec<Inner> {
    let commands =
        runner::guessed_commands(command).map(|words| Inner::Command { words: words.to_vec(), folder: None });
    commands.chain(runner::guessed_scripts(command).map(|text| Inner::Script(vec![Word::literal(text)]))).collect()
}

fn filled(words: &[Word], placeholder: &str, fillings: &[String]) -> Vec<Word> {
    words.iter().map(|word| word.filled_at(placeholder, fillings)).collect()
}

fn shell(command: &Command) -> Option<Inner> {
    let (mut runs_text, mut reads_input) = (false, false);
    let mut words = command.arguments().iter();
    let operand = loop {
        let Some(word) = words.next() else { break None };
        match word.text.as_str() {
            "--version" | "--help" => return None,
            "--" | "-" => break words.next(),
            "--rcfile" | "--init-file" => {
                words.next();
            }
            long if long.starts_with("--") => {}
            letters if letters.starts_with(['-', '+']) => {
                runs_text |= letters.contains('c');
                reads_input |= letters.contains('s');
                // Each `-o` or `-O` takes the next word as its value.
                for _ in letters.matches(['o', 'O']) {
                    words.next();
                }
            }
            _ => break Some(word),
        }
    };
    match operand {
        Some(text) if runs_text => Some(Inner::Script(vec![text.clone()])),
        Some(file) if !reads_input => script_file(file, command),
        _ => standard_input(command),
    }
}

fn script_file(file: &Word, command: &Command) -> Option<Inner> {
    if file.text == "/dev/stdin" || file.text.starts_with("/dev/fd/") || file.text.starts_with("/proc/self/fd/") {
        return standard_input(command);
    }
    // An unquoted variable may hold `-c` as well as a file's name.
    (file.text.starts_with("<(") || file.splits && !file.text.contains('/'))
        .then_some(Inner::Doubt(Doubt::ComputedScript))
}

fn standard_input(command: &Command) -> Option<Inner> {
    let mut inputs = command.redirections.iter().filter(|each| each.direction != Direction::Write);
    match (inputs.next(), inputs.next()) {
        (Some(input), None) if input.direction == Direction::Text => Some(Inner::Script(vec![input.target.clone()])),
        (Some(input), None) if input.target.is_literal() && !input.target.text.starts_with("/dev/") => None,
        _ => Some(Inner::Doubt(Doubt::PipedScript)),
    }
}
