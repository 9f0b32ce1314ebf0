//! A tool call, as conditions and rules see it.

pub(super) mod branch;
pub(super) mod candidates;
pub(super) mod hosts;
pub(super) mod operands;
pub(super) mod touch;
mod windows_programs;
pub(super) mod written;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use serde_json::Value;

use crate::policy::path_pattern::{Folders, Places};
use crate::policy::repository::Head;
use crate::policy::shell::{self, Command, Line};
use crate::tools::ShellKind;
use crate::tools::implied::REMOVES;

/// What the rules have worked out about one call.
#[derive(Debug, Default)]
struct Findings {
    touches: OnceLock<Vec<touch::Touch>>,
    touches_by_command: OnceLock<Vec<Vec<usize>>>,
    programs: OnceLock<Vec<String>>,
    fetches: OnceLock<Vec<hosts::Fetch>>,
    written: OnceLock<Vec<written::Written>>,
    heads: OnceLock<Vec<Head>>,
    values: OnceLock<Vec<String>>,
    paths_in_values: OnceLock<Vec<String>>,
    mentions: OnceLock<Vec<String>>,
}

/// Whether each pattern of `input`, by its address, matches a call with many parts. None where that cannot be told.
pub type Answers = Mutex<BTreeMap<usize, Option<bool>>>;

/// The larger call that a call comes from, if any.
#[derive(Debug, Default, Clone, Copy)]
pub struct Whole<'a> {
    pub input: Option<&'a Value>,
    pub answers: Option<&'a Answers>,
    /// Set for one file of a patch: the lines that the patch adds to it.
    pub added: Option<&'a str>,
}

impl Whole<'_> {
    pub(crate) fn is_implied(&self) -> bool {
        self.input.is_some() && self.added.is_none()
    }
}

/// One call in Claude Code's terms. What is worked out about it is kept for the next condition or rule.
#[derive(Debug)]
pub struct Call<'a> {
    pub(crate) tool_name: &'a str,
    input: &'a Value,
    pub(crate) whole: Whole<'a>,
    places: Places<'a>,
    shell: ShellKind,
    folders: OnceLock<Folders>,
    aliases: OnceLock<Vec<Folders>>,
    line: OnceLock<Option<Line>>,
    line_for_conditions: OnceLock<Option<Line>>,
    findings: Findings,
}

impl<'a> Call<'a> {
    pub fn new(tool_name: &'a str, input: &'a Value, places: Places<'a>) -> Call<'a> {
        Call {
            tool_name,
            input,
            whole: Whole::default(),
            places,
            shell: if tool_name == "PowerShell" { ShellKind::PowerShell } else { ShellKind::Posix },
            folders: OnceLock::new(),
            aliases: OnceLock::new(),
            line: OnceLock::new(),
            line_for_conditions: OnceLock::new(),
            findings: Findings::default(),
        }
    }

    #[must_use]
    pub fn part_of(self, whole: Whole<'a>) -> Call<'a> {
        Call { whole, ..self }
    }

    /// Has its command line read as this shell's.
    #[must_use]
    pub fn run_by(self, shell: ShellKind) -> Call<'a> {
        Call { shell, ..self }
    }

    /// None for an implied call, whose input is made up.
    pub(crate) fn own_input(&self) -> Option<&'a Value> {
        (!self.whole.is_implied()).then_some(self.input)
    }

    pub(crate) fn field(&self, name: &str) -> Option<&'a str> {
        self.input.get(name)?.as_str()
    }

    /// Whether a `Write` stands for the removal of a directory.
    pub(crate) fn removes_a_tree(&self) -> bool {
        self.input[REMOVES] == true
    }

    /// The shell line or the patch. A patch may come as a bare string in place of an object.
    pub(crate) fn text(&self) -> &'a str {
        self.field("command").or(self.input.as_str()).unwrap_or_default()
    }

    pub(crate) fn patch(&self) -> std::borrow::Cow<'a, str> {
        crate::policy::patch::text_in(self.input)
    }

    /// The path that a file tool was given, as written.
    pub(crate) fn path(&self) -> Option<&'a str> {
        match self.tool_name {
            "Read" | "Write" | "Edit" | "MultiEdit" => self.field("file_path"),
            "NotebookEdit" => self.field("notebook_path"),
            "Grep" | "Glob" => self.field("path"),
            _ => None,
        }
    }

    pub(crate) fn folders(&self) -> &Folders {
        self.folders.get_or_init(|| Folders::new(self.places))
    }

    /// [`Call::folders`], then the same under their other names. Only asking for those looks at the disk.
    pub(crate) fn all_folders(&self) -> impl Iterator<Item = &Folders> {
        let aliases = || self.aliases.get_or_init(|| self.folders().aliases(self.places, self.path().map(Path::new)));
        std::iter::once(self.folders()).chain(std::iter::once_with(aliases).flatten())
    }

    pub(crate) fn line(&self) -> Option<&Line> {
        self.line.get_or_init(|| self.read_line(shell::read_for_rules)).as_ref()
    }

    pub(crate) fn commands(&self) -> &[Command] {
        self.line().map_or(&[], |line| &line.commands)
    }

    /// The likely program of each command.
    pub(crate) fn programs(&self) -> &[String] {
        self.findings.programs.get_or_init(|| self.commands().iter().map(Command::likely_program).collect())
    }

    /// An `if` follows Claude Code, which does not look behind package runners.
    pub(crate) fn line_for_conditions(&self) -> Option<&Line> {
        self.line_for_conditions.get_or_init(|| self.read_line(shell::read_as)).as_ref()
    }

    fn read_line(&self, read: fn(ShellKind, &str) -> Line) -> Option<Line> {
        match self.tool_name {
            "Bash" | "Monitor" | "PowerShell" => self.field("command").map(|line| read(self.shell, line)),
            _ => None,
        }
    }
}
