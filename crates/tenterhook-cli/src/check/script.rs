//! Code that a hook runs: its command, or a file that the command starts.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use regex::Regex;
use tenterhook_core::config::document::Document;
use tenterhook_core::policy::shell::{self, Command, Direction, Line};

use super::finding::Place;
use super::mask;
use super::syntax::{self, Rejection};
use super::system::System;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// What `/bin/sh` runs, which on Debian and Ubuntu is dash.
    Sh,
    Bash,
    /// zsh or ksh.
    OtherShell,
    Python,
    JavaScript,
    Other,
}

impl Language {
    pub fn of_program(name: &str) -> Self {
        match name {
            "sh" | "dash" => Self::Sh,
            "bash" => Self::Bash,
            "zsh" | "ksh" => Self::OtherShell,
            "node" | "bun" | "bunx" | "deno" | "tsx" | "ts-node" | "npx" => Self::JavaScript,
            _ if name == "uv" || name == "py" || name.starts_with("python") => Self::Python,
            _ => Self::Other,
        }
    }

    pub fn is_shell(self) -> bool {
        matches!(self, Self::Sh | Self::Bash | Self::OtherShell)
    }
}

pub struct Script {
    pub document: Arc<Document>,
    pub language: Language,
    pub text: String,
    /// The text without its comments.
    pub code: String,
    /// The text without its comments and quoted text.
    pub bare: String,
    /// The text without its comments and the text in which a shell fills in no variable.
    pub expanded: String,
    /// What the shell reader made of it. Empty for other languages.
    pub line: Line,
    pub prints: Vec<Print>,
    /// Where each of the line's commands stands.
    spans: Vec<Option<Range<usize>>>,
    /// Where a command stands in its config. A file's text is the whole document.
    inline: Option<Range<usize>>,
    rejection: OnceCell<Option<Rejection>>,
}

/// A statement that writes to stdout or stderr.
pub struct Print {
    pub span: Range<usize>,
    pub to_stderr: bool,
}

impl Script {
    pub fn file(document: Arc<Document>, language: Language) -> Self {
        Self::new(Arc::clone(&document), &document.text, language, None)
    }

    pub fn inline(Place { document, span }: Place, command: &str, language: Language) -> Self {
        Self::new(document, command, language, Some(span))
    }

    fn new(document: Arc<Document>, text: &str, language: Language, inline: Option<Range<usize>>) -> Self {
        let mask::Masked { code, bare, expanded } = match language {
            Language::Sh | Language::Bash | Language::OtherShell => mask::shell(text),
            Language::JavaScript => mask::program(text, "//"),
            Language::Python | Language::Other => mask::program(text, "#"),
        };
        let line = if language.is_shell() { shell::read(text) } else { Line::default() };
        // The reader keeps no offsets, but lists equal commands in the order in which they stand.
        let mut searched: HashMap<&str, usize> = HashMap::new();
        let spans = line.commands.iter().map(|command| {
            let source = Some(command.source.as_str()).filter(|source| !source.is_empty())?;
            let from = searched.entry(source).or_default();
            let start = *from + code[*from..].find(source)?;
            let end = start + source.len();
            let redirections = pattern!(r"^(?:[ \t]*\d?[<>]+&?[ \t]*[^\s;&|()]+)*").find(bare.get(end..)?)?;
            *from = end + redirections.len();
            Some(start..*from)
        });
        let spans = spans.collect();
        let (text, prints, rejection) = (text.to_owned(), Vec::new(), OnceCell::new());
        let script = Self { document, language, text, code, bare, expanded, line, prints, spans, inline, rejection };
        Self { prints: script.find_prints(), ..script }
    }

    pub fn is_inline(&self) -> bool {
        self.inline.is_some()
    }

    /// Why its shell does not accept it.
    pub fn rejection(&self, system: &System) -> Option<&Rejection> {
        self.rejection.get_or_init(|| syntax::rejection(&self.text, self.language, system)).as_ref()
    }

    /// Whether what starts here is quoted text, and so not this script's to run.
    pub fn is_quoted(&self, at: usize) -> bool {
        self.bare.as_bytes().get(at) != self.code.as_bytes().get(at)
    }

    pub fn commands(&self) -> impl Iterator<Item = (Range<usize>, &Command)> {
        self.spans.iter().zip(&self.line.commands).filter_map(|(span, command)| Some((span.clone()?, command)))
    }

    /// Where some bytes of the code stand in the file.
    pub fn place(&self, range: Range<usize>) -> Place {
        let span = self.inline.as_ref().map_or(range.clone(), |value| {
            // The config may have escaped the text, or folded it, so it is looked for in both spellings.
            let plain = self.code.get(range.clone()).unwrap_or_default();
            let escaped = serde_json::Value::from(plain).to_string();
            let earlier = self.code.get(..range.start).unwrap_or_default().matches(plain).count();
            let written = self.document.text.get(value.start..).unwrap_or_default();
            let spellings = [&escaped[1..escaped.len() - 1], plain];
            let found = spellings.into_iter().filter_map(|it| written.match_indices(it).nth(earlier)).min();
            found.map_or(value.clone(), |(at, text)| value.start + at..value.start + at + text.len())
        });
        Place { document: Arc::clone(&self.document), span }
    }

    /// The place of the first `text` in the code.
    pub fn place_of(&self, text: &str) -> Place {
        self.place(self.code.find(text).map_or(0..self.code.len(), |start| start..start + text.len()))
    }

    pub fn has(&self, pattern: &Regex) -> bool {
        pattern.is_match(&self.code)
    }

    fn find_prints(&self) -> Vec<Print> {
        if self.language.is_shell() {
            let is_print = |command: &Command| match &*command.program() {
                "cat" => command.texts().next().is_some(),
                program => matches!(program, "echo" | "printf"),
            };
            let prints = self.commands().filter(|(_, command)| is_print(command) && !command.captured);
            let prints = prints.filter_map(|(span, command)| {
                let to_stderr = pattern!(r">\s*(&2|/dev/stderr)").is_match(&self.code[span.clone()]);
                let to_file = command.redirections.iter().any(|it| it.direction == Direction::Write);
                (to_stderr || !to_file).then_some(Print { span, to_stderr })
            });
            return prints.collect();
        }
        let call = pattern!(r"\b(?:print|console\.(?:log|error)|std(?:out|err)\.write)\(");
        let prints = call.find_iter(&self.bare).filter_map(|found| {
            let span = found.start()..closer(&self.bare, found.end(), b'(', b')')?;
            let statement = &self.bare[span.clone()];
            let to_stderr = statement.contains("stderr") || statement.starts_with("console.error");
            (to_stderr || !statement.contains("file=")).then_some(Print { span, to_stderr })
        });
        prints.collect()
    }

    /// Whether it leaves work to code of the project that is not read: a library, or another script.
    pub fn delegates(&self) -> bool {
        let folder = self.document.path.parent().unwrap_or(Path::new(""));
        let is_local = |module: &str| folder.join(module).is_dir() || folder.join(format!("{module}.py")).exists();
        match self.language {
            _ if self.is_inline() => false,
            Language::Sh | Language::Bash | Language::OtherShell => {
                self.line.commands.iter().any(|command| matches!(&*command.program(), "source" | "." | "exec"))
            }
            Language::Python => {
                let mut imports = pattern!(r"(?m)^\s*(?:from|import)\s+(\w*)").captures_iter(&self.bare);
                self.code.contains("sys.path") || imports.any(|found| is_local(&found[1]))
            }
            Language::JavaScript => self.has(pattern!(r#"(?:require\(|import\(|from)\s*(?:["'`]\.|path\.|join\()"#)),
            Language::Other => true,
        }
    }
}

/// The offset after the bracket that closes the one before `from`.
pub fn closer(text: &str, from: usize, open: u8, close: u8) -> Option<usize> {
    const FARTHEST: usize = 4096;
    let mut depth = 1usize;
    let length = text.as_bytes().get(from..)?.iter().take(FARTHEST).position(|byte| {
        depth = depth + usize::from(*byte == open) - usize::from(*byte == close);
        depth == 0
    });
    Some(from + length? + 1)
}
