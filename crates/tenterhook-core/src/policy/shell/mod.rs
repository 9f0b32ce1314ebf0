//! The one shell reader: which commands a line would run, and what about it cannot be told.
//!
//! `list` and `quoting` read simple commands and their words, as tree-sitter misreads those in silence. `outline`
//! asks tree-sitter for the grammar of compound commands, so a line without one never starts it. `word` and `braces`
//! expand words, `flow` and `variables` follow pipes and values, and `wrapper`, `inner`, `runner` and `find` look
//! behind programs that start other programs. `windows` restates the lines of PowerShell and `cmd.exe` for all of those.

mod braces;
pub(crate) mod find;
mod flow;
mod here_document;
mod inner;
mod list;
mod options;
mod outline;
mod quoting;
pub(crate) mod runner;
#[cfg(test)]
mod tests;
mod usage;
mod variables;
mod windows;
mod word;
mod wrapper;

use std::borrow::Cow;
use std::fmt;

pub use braces::alternatives;
pub use flow::Stage;
pub use options::{Options, is_among, takes_attached};
pub use usage::Usage;
pub use windows::{cmdlet, likely_shells};
pub use word::{ANY_CHARACTER, ANY_DEPTH, ANY_NAME, SOME_NAME, TEMPORARY, UNKNOWN, Word, is_wild};

use crate::policy::programs::Row;
use crate::tools::ShellKind;

/// A longer line is not read.
const MAX_BYTES: usize = 1 << 20;
/// How deep substitutions, scripts and wrappers may nest. This bounds the reader's recursion.
const MAX_DEPTH: usize = 24;

#[derive(Debug, Default)]
pub struct Line {
    /// A wrapper and the command behind it both appear.
    pub commands: Vec<Command>,
    /// Each at most once. With any, `commands` may be incomplete.
    pub doubts: Vec<Doubt>,
    pub folder_changes: Vec<FolderChange>,
    pub stages: Vec<Stage>,
    /// What variables may come to hold: assigned values, the lists of loops, defaults.
    pub values: Vec<Word>,
    /// The names of the functions that the line defines.
    pub functions: Vec<String>,
    /// The line has syntax that Claude Code does not look into, such as a brace group or `${x:-y}`.
    pub intricate: bool,
}

#[derive(Debug, Default, Clone)]
pub struct Command {
    /// The program and its arguments. Empty for bare assignments, and for the redirections of a compound command.
    pub words: Vec<Word>,
    pub redirections: Vec<Redirection>,
    /// The command as written, without the files that it redirects at its end. Empty behind a wrapper.
    pub source: String,
    /// The last of the line's `folder_changes` that is in force.
    pub folder: Option<usize>,
    /// Its output goes into a pipe or a substitution.
    pub captured: bool,
    /// Its arguments are another command, which the line lists too.
    pub wraps: bool,
    /// So many of its last words are the arguments of a command that it launches, which the line lists too.
    pub launched: usize,
    /// Its index among the line's `stages`.
    pub stage: usize,
    pub usage: Usage,
    pub origin: Origin,
    /// One of the line's doubts is about what this command runs.
    pub is_doubtful: bool,
}

/// How sure it is that the line runs a command.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    #[default]
    Line,
    /// It stands among the arguments of a program that may start it.
    Guess,
    /// As a guess, and it would run in a container or on another machine.
    RemoteGuess,
}

#[derive(Debug, Clone)]
pub struct Redirection {
    pub direction: Direction,
    pub target: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
    /// A here-document or here-string: the target is the text itself.
    Text,
}

/// A `cd` or its like.
#[derive(Debug)]
pub struct FolderChange {
    /// The earlier change that this one starts from.
    pub from: Option<usize>,
    pub to: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    TooLarge,
    Syntax,
    ComputedProgram,
    ComputedScript,
    PipedScript,
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Doubt::TooLarge => "the line is too large or too deeply nested to read",
            Doubt::Syntax => "the line does not parse",
            Doubt::ComputedProgram => "a program's name is computed",
            Doubt::ComputedScript => "the line runs computed text",
            Doubt::PipedScript => "a shell reads its commands from a pipe",
        })
    }
}

impl Command {
    /// See [`program_name`]. Empty when there is no program.
    pub fn program(&self) -> String {
        self.words.first().map(|word| program_name(word.known().unwrap_or(&word.text))).unwrap_or_default()
    }

    /// As [`Command::program`], but a variable that is named for a common program is taken to hold it: `$PYTHON`.
    pub fn likely_program(&self) -> String {
        let Some(word) = self.words.first().filter(|word| word.is_computed()) else { return self.program() };
        let variable = word.text.trim_matches(['$', '{', '}']).split(":-").next().unwrap_or_default().to_lowercase();
        let name = ["_bin", "_cmd"].iter().find_map(|ending| variable.strip_suffix(ending)).unwrap_or(&variable);
        if Row::of(name).has("variable") { name.to_owned() } else { program_name(word.shape()) }
    }

    /// The command as it runs with each of its words' choices in turn, or else itself.
    pub fn variants(&self) -> Vec<Cow<'_, Command>> {
        let targets = self.redirections.iter().map(|each| &each.target);
        let count = self.words.iter().chain(targets).map(|word| word.choices.len()).max().unwrap_or(0);
        if count == 0 {
            return vec![Cow::Borrowed(self)];
        }
        let variant = |turn: usize| {
            let choose = |word: &Word| match word.choices.len() {
                0 => word.clone(),
                count => word.shaped(&word.choices[turn % count]),
            };
            let redirect = |each: &Redirection| Redirection { target: choose(&each.target), ..*each };
            Cow::Owned(Command {
                words: self.words.iter().map(choose).collect(),
                redirections: self.redirections.iter().map(redirect).collect(),
                source: String::new(),
                ..*self
            })
        };
        (0..count).map(variant).collect()
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The here-documents and here-strings that it is fed.
    pub fn texts(&self) -> impl Iterator<Item = &Word> {
        self.redirections.iter().filter(|each| each.direction == Direction::Text).map(|each| &each.target)
    }
}

/// Without its directory and an ending such as `.exe`, and in lower case, as macOS and Windows find a program in any case.
pub fn program_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).map(str::to_owned).unwrap_or(name)
}

/// sh's name for a command that changes the directory, from one in lower case that Windows' shells have for it.
pub(crate) fn as_sh_calls_it(program: &str) -> &str {
    match program {
        "chdir" | "set-location" | "sl" => "cd",
        "push-location" => "pushd",
        "pop-location" => "popd",
        other => other,
    }
}

/// Reads a line of a POSIX shell.
pub fn read(line: &str) -> Line {
    read_as(ShellKind::Posix, line)
}

pub fn read_as(shell: ShellKind, line: &str) -> Line {
    let mut read = read_with(Reader { shell, ..Reader::default() }, line);
    // Claude Code has a parser of its own for PowerShell, so an `if` is sure of plain commands only.
    read.intricate |= shell != ShellKind::Posix && line.contains(['{', '(', '@', '=', ',']);
    read
}

/// Also lists what launchers and unknown programs may start, and fills in the values that the line gives.
pub(super) fn read_for_rules(shell: ShellKind, line: &str) -> Line {
    read_with(Reader { shell, is_for_rules: true, ..Reader::default() }, line)
}

fn read_with(mut reader: Reader, line: &str) -> Line {
    if line.len() > MAX_BYTES {
        reader.doubt(Doubt::TooLarge);
        return reader.line;
    }
    let line = reader.in_posix_syntax(line);
    reader.budget = 8 * line.len() + (1 << 16);
    reader.spare = reader.budget;
    if reader.is_for_rules {
        reader.variables = variables::Variables::of(&line);
    }
    reader.script(&line);
    reader.line
}

/// What a line shares with the scripts nested in it.
#[derive(Default)]
struct Reader {
    line: Line,
    /// The shell that the text was written for.
    shell: ShellKind,
    /// Bytes left for all that reads or copies text again, which keeps the time linear.
    budget: usize,
    depth: usize,
    folder: Option<usize>,
    captured: bool,
    stage: Option<usize>,
    is_for_rules: bool,
    /// A second budget for guesses and values, so that they cannot use up the first.
    spare: usize,
    origin: Origin,
    variables: variables::Variables,
    /// What the `find` at the start of a pipeline prints.
    found: Option<wrapper::Found>,
}

impl Reader {
    fn doubt(&mut self, doubt: Doubt) {
        // Text that is only guessed to be a command need not read like one.
        if self.origin == Origin::Line && !self.line.doubts.contains(&doubt) {
            self.line.doubts.push(doubt);
        }
    }

    fn afford(&mut self, bytes: usize) -> bool {
        let affordable = bytes < self.budget && self.depth < MAX_DEPTH;
        if affordable {
            self.budget -= bytes;
        } else {
            self.doubt(Doubt::TooLarge);
        }
        affordable
    }

    fn spend_spare(&mut self, bytes: usize) -> bool {
        let affordable = bytes < self.spare;
        if affordable {
            self.spare -= bytes;
        }
        affordable
    }

    fn in_posix_syntax<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let Some(restated) = windows::restate(self.shell, text) else { return Cow::Borrowed(text) };
        if restated.signs.broken {
            self.doubt(Doubt::Syntax);
        }
        Cow::Owned(restated.text)
    }

    fn script(&mut self, text: &str) {
        if self.afford(text.len()) {
            Scanner::new(self, text).nested(|scanner| scanner.list(Within::Script));
        }
    }
}

/// A position in one script.
struct Scanner<'a> {
    reader: &'a mut Reader,
    text: &'a str,
    at: usize,
    outline: Option<outline::Outline>,
}

impl<'a> Scanner<'a> {
    fn new(reader: &'a mut Reader, text: &'a str) -> Self {
        Scanner { reader, text, at: 0, outline: None }
    }

    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn take(&mut self) -> Option<char> {
        self.peek().inspect(|next| self.at += next.len_utf8())
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        if found {
            self.at += prefix.len();
        }
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().find(|next| !wanted(next)).unwrap_or(self.rest().len());
        self.since(start)
    }

    /// Every recursion goes through here. Too deep, the rest of the script is given up.
    fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if !self.reader.afford(0) {
            self.at = self.text.len();
            return;
        }
        let (folder, variables) = (self.reader.folder, self.reader.variables.count());
        self.reader.depth += 1;
        read(self);
        self.reader.depth -= 1;
        self.reader.folder = folder;
        self.reader.variables.keep(variables);
    }
}

/// What a list of commands stands in, and so what ends it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    /// The end of the text ends it.
    Script,
    /// A closing parenthesis ends it.
    Substitution,
}
