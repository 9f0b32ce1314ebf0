//! Where an agent's entry goes, and what can keep it from running.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::base::json;
use tenterhook_core::config::flaw::Cost;
use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::handler::shell::Interpreter;

use super::Agent;
use super::managed::Managed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    Managed,
    User,
    Project,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Managed, Self::User, Self::Project];
    /// The two that need no administrator.
    pub const BOTH: [Self; 2] = [Self::User, Self::Project];

    pub fn from_user_flag(is_given: bool) -> Self {
        if is_given { Self::User } else { Self::Project }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Managed => "managed",
            Self::User => "user",
            Self::Project => "project",
        }
    }

    /// What is added to a command line to choose this level.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Managed => " --managed",
            Self::User => " --user",
            Self::Project => "",
        }
    }
}

#[derive(Clone, Copy)]
pub struct EntryFormat {
    /// The file for the entry, in a project and in the agent's `user_dir`.
    pub project_file: &'static str,
    pub user_file: &'static str,
    /// False if it takes hooks only from the user's file.
    pub has_project_level: bool,
    /// None if it takes no hooks from an administrator.
    pub managed: Option<Managed>,
    /// The folder by which it is found, in a project or the home, if its entry stands in another agent's.
    pub own_folder: Option<&'static str>,
    pub kind: FileKind,
    /// What a new file holds before the entry is added.
    pub empty_file: &'static str,
    pub layout: Layout,
    pub on_windows: OnWindows,
    /// A gate's entry is given `"onFailure": "block"`.
    pub takes_on_failure: bool,
    /// Each handler is given a `name`.
    pub is_named: bool,
    /// The key that has it block a call whose hook fails. A gate's entry then prints no last resort, and has the
    /// reason in its command, which the agent shows.
    pub fail_closed_key: Option<&'static str>,
    /// What follows the command on an event that is no gate.
    pub fallback_elsewhere: &'static str,
    /// The agents whose entries it starts as well.
    pub borrowed_from: &'static [&'static str],
    /// Whether `doctor` may count on one of those, at a level.
    pub starts_borrowed: fn(&Agent, Level, &Environment) -> bool,
    /// It starts its entries one after another, and sends each the call as the one before has rewritten it.
    pub passes_rewrites_on: bool,
    /// When several entries refuse a call, the model reads the reasons of all.
    pub joins_reasons: bool,
    /// Why it would load no hook of this file.
    pub why_dropped: fn(&EntryFile, &Environment) -> Option<String>,
    /// What else keeps it from running the entry in this file, each with its cure.
    pub obstacles: fn(&EntryFile, &Environment) -> Vec<Obstacle>,
}

impl EntryFormat {
    /// For an agent that only starts the entries of others.
    pub const NONE: Self = Self { has_project_level: false, ..Self::at("", "") };

    pub fn has_any_level(&self) -> bool {
        self.has_project_level || !self.user_file.is_empty()
    }

    /// The keys of a handler that may hold a command line.
    pub fn command_keys(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once("command").chain(self.on_windows.key)
    }

    /// Whether the agent itself blocks a call whose entry fails.
    pub fn blocks_when_it_fails(&self) -> bool {
        self.takes_on_failure || self.fail_closed_key.is_some()
    }

    /// A file in Claude Code's shape.
    pub const fn at(project_file: &'static str, user_file: &'static str) -> Self {
        Self {
            project_file,
            user_file,
            has_project_level: true,
            managed: None,
            own_folder: None,
            kind: FileKind::Json,
            empty_file: "{\n}\n",
            layout: Layout::UnderHooks,
            on_windows: OnWindows::in_shells(&[]),
            takes_on_failure: false,
            is_named: false,
            fail_closed_key: None,
            fallback_elsewhere: "",
            borrowed_from: &[],
            starts_borrowed: |_, _, _| false,
            passes_rewrites_on: false,
            joins_reasons: false,
            why_dropped: |_, _| None,
            obstacles: |_, _| Vec::new(),
        }
    }
}

/// How an agent starts a hook on Windows. What runs the model's commands there is [`Agent::shell_tool_on_windows`].
#[derive(Clone, Copy)]
pub struct OnWindows {
    /// It takes the first of these that is installed. With none, the entry starts tenterhook itself.
    pub shells: &'static [Interpreter],
    /// It takes 5.1 even where PowerShell 7 is installed.
    pub only_windows_powershell: bool,
    /// The key of a handler that takes the place of `command` there.
    pub key: Option<&'static str>,
    /// It hands cmd.exe each `"` as `\"`, so an entry that names a path asks for `"shell": "powershell"`.
    pub escapes_quotes: bool,
}

impl OnWindows {
    pub const POWERSHELL: Self = Self::in_shells(&[Interpreter::PowerShell]);
    pub const CMD: Self = Self::in_shells(&[Interpreter::Cmd]);

    pub const fn in_shells(shells: &'static [Interpreter]) -> Self {
        Self { shells, only_windows_powershell: false, key: None, escapes_quotes: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// The agent's settings, in one of the [`Layout`]s.
    Json,
    /// The agent's settings, with a `[[hooks]]` table for each handler.
    Toml,
    /// The agent's settings, with a `[[hooks.EVENT]]` table for each group.
    TomlByEvent,
    /// A JavaScript module of tenterhook's own. This is the part of it that is written for the agent.
    Plugin(&'static str),
    /// A shell script of tenterhook's own for each event, named after it. The entry's file is the one for the gate.
    Scripts,
    /// The PowerShell script beside one of those, for a Windows without `sh`.
    Relay,
}

impl FileKind {
    /// Whether all of the file is tenterhook's.
    pub fn is_generated(self) -> bool {
        matches!(self, Self::Plugin(_) | Self::Scripts | Self::Relay)
    }
}

/// Where the events stand in the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    UnderHooks,
    AtTheTop,
    /// Under `hooks`, each with a list of handlers and no groups.
    Flat,
    /// Under `hooks` or at the top, in PascalCase or snake_case, but each event only once.
    Lenient,
}

/// An agent's file that holds tenterhook's entry.
pub struct EntryFile<'a> {
    pub path: &'a Path,
    pub level: Level,
    pub text: &'a str,
    pub root: &'a Value,
}

impl EntryFile<'_> {
    /// For an agent that takes no comments.
    pub fn why_not_plain_json(&self) -> Option<String> {
        json::parse(self.text).err().map(|error| format!("it is not plain JSON: {error}"))
    }

    /// For an agent whose files the engine reads.
    pub fn why_lost(&self, kind: SourceKind, environment: &Environment) -> Option<String> {
        let mut loader = Loader::new(environment);
        loader.file(self.path, kind, Mode::Faithful);
        if !loader.hooks.is_empty() {
            return None;
        }
        loader.flaws.iter().find(|flaw| flaw.cost == Cost::Hooks).map(|flaw| flaw.warning().message)
    }
}

pub struct Obstacle {
    pub effect: Effect,
    pub message: String,
    /// The file with the setting that switches the entry off, if that is the cause.
    pub set_in: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It is only worth knowing.
    None,
    /// The entry does not run.
    GuardIsOff,
    /// Every call is blocked, whatever other entry there is.
    LockOut,
}

impl Obstacle {
    pub fn note(message: impl Into<String>) -> Self {
        Self { effect: Effect::None, message: message.into(), set_in: None }
    }

    pub fn problem(message: impl Into<String>) -> Self {
        Self { effect: Effect::GuardIsOff, message: message.into(), set_in: None }
    }

    /// A setting in this file switches the entry off.
    pub fn switch(setting: &str, file: &Path, environment: &Environment) -> Self {
        let message = format!("`{setting}` in {} switches the entry off; remove it", environment.label(file));
        Self { set_in: Some(file.to_owned()), ..Self::problem(message) }
    }

    /// An administrator's setting switches off every hook but the managed ones.
    pub fn managed_only(setting: &str, file: &Path) -> Self {
        let cure = "an administrator can run `tenterhook install --managed`";
        Self::problem(format!("`{setting}` in {} lets only managed hooks run; {cure}", file.display()))
    }

    pub fn lock_out(message: impl Into<String>) -> Self {
        Self { effect: Effect::LockOut, message: message.into(), set_in: None }
    }

    pub fn is_problem(&self) -> bool {
        self.effect != Effect::None
    }
}

impl Agent {
    pub fn managed_dir(&self, environment: &Environment) -> Option<PathBuf> {
        (self.entry.managed?.folder)(environment)
    }

    pub fn install_command(&self, level: Level) -> String {
        format!("tenterhook install --host {}{}", self.name, level.flag())
    }

    /// None for the user's level where there is no home, and for a level that the agent does not have.
    pub fn entry_file(&self, level: Level, environment: &Environment) -> Option<PathBuf> {
        match level {
            _ if !self.entry.has_any_level() => None,
            Level::Managed => Some(self.managed_dir(environment)?.join(self.entry.managed?.file)),
            Level::User => Some(self.user_dir(environment)?.join(self.entry.user_file)),
            Level::Project => self.entry.has_project_level.then(|| environment.project().join(self.entry.project_file)),
        }
    }
}

/// Whether a file is named after tenterhook, and so is there only for the entry.
pub fn has_its_name(file: &Path) -> bool {
    file.file_stem().is_some_and(|name| name.to_string_lossy().starts_with("tenterhook"))
}
