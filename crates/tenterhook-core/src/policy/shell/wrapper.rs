//! Looks behind the programs that start other programs or run text.

use super::options::{Options, is_among};
use super::word::{Word, is_wild};
use super::{Command, Direction, Doubt, FolderChange, Reader, runner};

/// Programs that run their operands.
struct Wrapper {
    /// With spaces between.
    names: &'static str,
    /// The options that take a value, without dashes and with spaces between.
    valued: &'static str,
    /// How many operands come before the command.
    operands: usize,
}

const WRAPPERS: [Wrapper; 12] = [
    Wrapper { names: "nohup command builtin setsid busybox unbuffer noglob nocorrect", valued: "", operands: 0 },
    Wrapper {
        names: "sudo doas",
        valued: "a C c D g h p R r T t U u user group host prompt role type chdir chroot close-from other-user",
        operands: 0,
    },
    Wrapper { names: "env", valued: "a C P S u argv0 chdir split-string unset", operands: 0 },
    Wrapper { names: "timeout gtimeout", valued: "k s kill-after signal", operands: 1 },
    Wrapper { names: "nice watch", valued: "n adjustment interval", operands: 0 },
    Wrapper { names: "ionice", valued: "c n class classdata", operands: 0 },
    Wrapper { names: "stdbuf", valued: "e i o error input output", operands: 0 },
    Wrapper { names: "caffeinate", valued: "t w", operands: 0 },
    Wrapper { names: "exec", valued: "a", operands: 0 },
    Wrapper { names: "time", valued: "f o format output", operands: 0 },
    Wrapper { names: "flock", valued: "E w conflict-exit-code timeout wait", operands: 1 },
    Wrapper {
        names: "xargs",
        valued: "a d E I J L n P R S s arg-file delimiter max-args max-chars max-procs process-slot-var",
        operands: 0,
    },
];

/// A runner with more words than this that may start its command is in doubt. This bounds the copying.
const MAX_RUNNER_STARTS: usize = 16;

const SHELLS: &str = "sh bash dash zsh ksh ash fish";

/// What a command goes on to run.
enum Inner {
    Command { words: Vec<Word>, folder: Option<String> },
    Script(Vec<Word>),
    Doubt(Doubt),
}

impl Reader {
    pub(super) fn add(&mut self, mut command: Command) {
        if let Some(first) = command.words.first() {
            let name = first.shape().rsplit('/').next().unwrap_or_default();
            let splits = first.splits && first.after_variable("HOME").is_none();
            // `a[i + 1]=x` would be an assignment, with the program still to come.
            if splits || name.contains(is_wild) || name.find('[').is_some_and(|index| index > 0) {
                self.doubt(Doubt::ComputedProgram);
            }
        }
        let program = command.program();
        let mut inners = inners(&program, &command);
        command.wraps = program != "find" && inners.iter().any(|inner| !matches!(inner, Inner::Doubt(_)));
        if command.wraps {
            // Variables for the inner command, and a script's `$1`.
            let given = command.arguments().iter().enumerate();
            let is_shell = is_among(&program, SHELLS);
            let values = given.filter(|(index, word)| if is_shell { *index > 1 } else { is_variable(word) });
            self.line.values.extend(values.map(|(_, word)| word.clone()));
        }
        let (folder, captured) = (command.folder, command.captured);
        // What `find` finds reaches its actions as if through a pipe.
        command.captured |= !command.wraps && !inners.is_empty();
        // A runner does not count as wrapping: its own arguments may name files, as in `--env-file .env`.
        if self.looks_behind_runners {
            inners.extend(behind_runner(&program, command.arguments()));
        }
        let input: Vec<_> = if inners.is_empty() {
            Vec::new()
        } else {
            command.redirections.iter().filter(|each| each.direction != Direction::Write).cloned().collect()
        };
        self.line.commands.push(command);
        let outer = (self.folder, self.captured);
        for inner in inners {
            (self.folder, self.captured) = (folder, captured);
            match inner {
                Inner::Doubt(doubt) => self.doubt(doubt),
                Inner::Script(words) => self.run_text(&words),
                Inner::Command { words, folder: to } => {
                    let copied = words.iter().chain(input.iter().map(|each| &each.target));
                    if !self.afford(copied.map(|word| word.text.len() + 1).sum()) {
                        break;
                    }
                    if let Some(to) = to {
                        self.folder = Some(self.line.folder_changes.len());
                        self.line.folder_changes.push(FolderChange { from: folder, to: Word::literal(to) });
                    }
                    self.depth += 1;
                    let redirections = input.clone();
                    self.add(Command { words, redirections, folder: self.folder, captured, ..Command::default() });
                    self.depth -= 1;
                }
            }
        }
        (self.folder, self.captured) = outer;
    }

    fn run_text(&mut self, words: &[Word]) {
        if words.iter().any(|word| !word.is_literal()) {
            self.doubt(Doubt::ComputedScript);
        }
        self.script(&words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "));
    }
}

fn inners(program: &str, command: &Command) -> Vec<Inner> {
    let arguments = command.arguments();
    let operands = arguments.split_first().filter(|(first, _)| first.text == "--").map_or(arguments, |(_, rest)| rest);
    let inner = match program {
        "find" => return find_actions(arguments),
        "eval" | "iex" | "invoke-expression" => Some(Inner::Script(operands.to_vec())),
        "trap" => operands.first().map(|script| Inner::Script(vec![script.clone()])),
        "alias" => Some(Inner::Doubt(Doubt::ComputedProgram)),
        "source" | "." => operands.first().and_then(|file| script_file(file, command)),
        "su" => {
            arguments.iter().skip_while(|word| word.text != "-c").nth(1).map(|text| Inner::Script(vec![text.clone()]))
        }
        "pwsh" | "powershell" | "cmd" => Some(Inner::Doubt(Doubt::ComputedScript)),
        _ if is_among(program, SHELLS) => shell(command),
        _ => wrapped(program, command),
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

fn wrapped(program: &str, command: &Command) -> Option<Inner> {
    let Wrapper { valued, operands, .. } = WRAPPERS.into_iter().find(|wrapper| is_among(program, wrapper.names))?;
    let (options, rest) = Options::leading(command.arguments(), valued);
    let rest = rest.get(operands..)?;
    let mut words: Vec<Word> = rest.iter().skip_while(|word| is_variable(word)).cloned().collect();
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
            Some(mark) => words = filled(&words, if mark.is_empty() { "{}" } else { mark }),
            None => words.push(Word::many_unknown("")),
        },
        _ => {}
    }
    (!words.is_empty()).then(|| Inner::Command { words, folder: folder.map(str::to_owned) })
}

fn behind_runner(program: &str, arguments: &[Word]) -> Vec<Inner> {
    let commands = runner::commands(program, arguments);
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
    commands.iter().enumerate().map(inner).collect()
}

fn is_variable(word: &Word) -> bool {
    word.shape().split_once('=').is_some_and(|(name, _)| !name.contains(['/', ' ', '-']))
}

fn filled(words: &[Word], placeholder: &str) -> Vec<Word> {
    words.iter().map(|word| word.filled_at(placeholder)).collect()
}

fn is_find_action(word: &Word) -> bool {
    matches!(word.text.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir")
}

fn find_actions(arguments: &[Word]) -> Vec<Inner> {
    let mut actions = Vec::new();
    let mut words = arguments.iter();
    while words.any(is_find_action) {
        let mut action: Vec<Word> = Vec::new();
        for word in words.by_ref() {
            if word.text == ";" || word.text == "+" && action.last().is_some_and(|last| last.text == "{}") {
                break;
            }
            action.push(word.filled_at("{}"));
        }
        actions.push(Inner::Command { words: action, folder: None });
    }
    actions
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
