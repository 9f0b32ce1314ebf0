//! Which files a hook's command starts, and where they are.

use std::path::{Path, PathBuf};

use tenterhook::Environment;
use tenterhook_core::config::hook::Hook;
use tenterhook_core::policy::shell::{Command, Line, Word};

use super::script::Language;

use crate::agents;

/// A file that a command starts.
pub struct Launch {
    /// Its word, without quotes.
    pub written: String,
    pub path: PathBuf,
    /// The program that is given the file. Without one, the file is started directly.
    pub interpreter: Option<String>,
    /// Where it is found depends on the folder that the hook runs in.
    pub is_relative: bool,
    pub has_arguments: bool,
}

/// The folders that a hook's variables stand for.
pub struct Folders<'a> {
    pub hook: &'a Hook,
    pub environment: &'a Environment,
}

impl Folders<'_> {
    pub fn launches(&self, line: &Line) -> Vec<Launch> {
        let launch = |command: &Command| {
            let (word, interpreter) = started(command)?;
            let path = self.folder(line, command.folder)?.join(self.expand(word)?);
            Some(Launch {
                written: word.text.clone(),
                is_relative: path.is_relative(),
                path: self.environment.project().join(path).components().collect(),
                interpreter,
                has_arguments: !command.words.last().is_some_and(|last| std::ptr::eq(last, word)),
            })
        };
        line.commands.iter().filter_map(launch).collect()
    }

    /// Where the line's `cd`s have led, if that can be told.
    fn folder(&self, line: &Line, change: Option<usize>) -> Option<PathBuf> {
        let changes = std::iter::successors(change.and_then(|it| line.folder_changes.get(it)), |change| {
            line.folder_changes.get(change.from?)
        });
        changes.into_iter().try_fold(PathBuf::new(), |inner, change| Some(self.expand(&change.to)?.join(inner)))
    }

    fn expand(&self, word: &Word) -> Option<PathBuf> {
        if word.is_literal() {
            return match word.text.strip_prefix("~/") {
                Some(in_home) => Some(self.environment.home()?.join(in_home)),
                None if cfg!(windows) && Path::new(&word.text).is_absolute() => Some(PathBuf::from(&word.text)),
                None if word.text.contains(['%', '\\', ':']) => None,
                None => Some(PathBuf::from(&word.text)),
            };
        }
        let start = pattern!(
            r"^(?:\$(\w+)|\$\{(\w+)(?::?[-?][^{}]*)?\}|\$\((git) rev-parse --show-toplevel[^()]*\))",
            r"(/[^$`*?\[]*|)$",
        );
        let (_, [name, rest]) = start.captures(&word.text)?.extract();
        let folder = match name {
            "HOME" => self.environment.home()?,
            "PWD" => Path::new(""),
            "CLAUDE_PLUGIN_ROOT" => &self.hook.source.plugin.as_ref()?.root,
            "git" => self.environment.project().ancestors().find(|folder| folder.join(".git").exists())?,
            _ if project_variables().any(|known| known == name) => self.environment.project(),
            _ => return None,
        };
        Some(folder.join(rest.trim_start_matches('/')))
    }
}

/// The variables by which any agent names the project.
pub fn project_variables() -> impl Iterator<Item = &'static str> {
    agents::with_known_hooks().filter_map(|agent| agent.project_var)
}

/// The word that names the file which a command runs, and the program that is given it.
fn started(command: &Command) -> Option<(&Word, Option<String>)> {
    let (first, program) = (command.words.first()?, command.program());
    let is_interpreter = Language::of_program(&program) != Language::Other
        || matches!(&*program, "ruby" | "perl" | "php" | "pwsh" | "powershell" | "source" | ".");
    if !is_interpreter {
        return first.text.contains('/').then_some((first, None));
    }
    let runs_no_file = |word: &Word| pattern!(r"^(-[a-z]*c|-[emp]|--eval|--directory.*|--cwd.*)$").is_match(&word.text);
    let is_operand = |word: &&Word| {
        !word.text.starts_with('-') && word.text != "run" && Language::of_program(&word.text) == Language::Other
    };
    let file = command.arguments().iter().take_while(|word| !runs_no_file(word)).find(is_operand)?;
    let has_ending = pattern!(r"\.(sh|bash|py|[mc]?[jt]s|rb|pl|php|ps1)$").is_match(&file.text);
    let is_plain = Language::of_program(&program).is_shell() && file.text.contains('/');
    (has_ending || is_plain).then_some((file, Some(program)))
}

/// The program on a script's `#!` line, behind `env` if that is there.
pub fn shebang(text: &str) -> Option<&str> {
    let mut words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let first = words.next()?;
    if first.ends_with("/env") { words.find(|word| !word.starts_with('-') && !word.contains('=')) } else { Some(first) }
}
