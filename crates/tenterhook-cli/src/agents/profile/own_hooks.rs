//! The hooks that an agent runs by itself, from its own files: how `check` reads them, and how `test` runs them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tenterhook::{Environment, HookReport, OnFailure, Outcome};
use tenterhook_core::config::HookSet;
use tenterhook_core::config::document::Syntax;
use tenterhook_core::config::hook::Hook;
use tenterhook_core::config::identity::Provenance;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::dialect::Dialect;
use tenterhook_core::dialect::matcher::Matcher;
use tenterhook_core::event::table::Spec;

use super::Agent;
use super::answer::Reply;
use super::entry::Level;
use super::settings::{children, is_toml};
use super::stand_in::Heard;

pub struct OwnHooks {
    pub running: Running,
    /// None if the engine reads its files.
    pub files: Option<FileGrammar>,
    pub conventions: Conventions,
}

/// How it runs those of its files that the engine can load, and that a hook file could therefore include.
pub struct Running {
    /// Loads them, for the project in this folder.
    pub load: fn(&mut Loader, &Path),
    /// Whether it runs the project's files, given the level of the entry that it has started.
    pub runs_project_files: fn(Level, &Environment) -> bool,
    /// Whether its settings let this hook start, given the same. In doubt they do not.
    pub is_switched_on: fn(&Hook, Level, &Environment) -> bool,
    /// Whether the hook does its job when the agent runs it, on a call of this tool. In doubt it does not.
    pub runs_rightly: fn(&Hook, Option<&str>, &Environment) -> bool,
    /// The files of another agent's among them, from the project.
    pub borrowed_files: &'static [&'static str],
    /// How it runs those otherwise than their own agent does, to follow "but".
    pub differences: &'static str,
    /// It can be given a plugin's folder on its command line.
    pub takes_plugins: bool,
    /// Changes the hooks so that the engine starts them as the agent would, for a call of this tool of its own.
    pub imitate: fn(&mut HookSet, Option<&str>, &Environment),
    /// What it makes of one hook's ending on an event. None if the engine's verdict is the agent's.
    pub hear: Option<fn(&str, &HookReport, OnFailure) -> Heard>,
}

impl Running {
    pub const NONE: Self = Self {
        load: |_, _| {},
        runs_project_files: |_, _| true,
        is_switched_on: |_, _, _| true,
        runs_rightly: |_, _, _| true,
        borrowed_files: &[],
        differences: "",
        takes_plugins: false,
        imitate: |_, _, _| {},
        hear: None,
    };
}

/// A line that has `/bin/sh` hand this one to bash, for an agent that starts its hooks there.
pub fn in_bash(line: String, environment: &Environment) -> String {
    let has_bash = cfg!(unix) && which::which_in("bash", environment.var("PATH"), environment.project()).is_ok();
    match shlex::try_quote(&line) {
        Ok(quoted) if has_bash => format!("exec bash -c {quoted}"),
        _ => line,
    }
}

/// Its hook files, where the engine does not read them.
pub struct FileGrammar {
    /// The directory that holds them in a project.
    pub project_folder: &'static str,
    /// Their names, there and in the agent's `user_dir`.
    pub names: &'static [&'static str],
    /// A folder in which every JSON file is one: in a project, and in the agent's `user_dir`.
    pub drop_in: Option<DropIn>,
    pub syntax: Syntax,
    /// It drops a JSON file that has any other key at its top.
    pub only_keys: Option<&'static [&'static str]>,
    /// The events that its table lacks, since no entry is installed for them.
    pub other_events: &'static [&'static str],
    /// A handler may stand where a group does.
    pub takes_bare_handlers: bool,
    /// The keys of a handler that no other agent has. A file is known by them wherever it is.
    pub telling_keys: &'static [&'static str],
    /// Reads a matcher as the agent does, on the event of this name.
    pub matcher: fn(&str, &str, &Spec) -> Result<Matcher, BadMatcher>,
    /// Why it would load no hook of a file that parses.
    pub flaw_that_drops: fn(&Value) -> Option<String>,
    pub takes_async: bool,
}

pub struct DropIn {
    pub in_project: &'static str,
    pub in_user_dir: &'static str,
}

pub struct BadMatcher {
    pub cause: String,
    pub help: &'static str,
}

impl BadMatcher {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: "name tools, with `|` between them" }
    }
}

/// A matcher that is written as `text`, and works as `pattern` does in this dialect.
pub fn matcher_as(text: &str, pattern: &str, dialect: Dialect, spec: &Spec) -> Result<Matcher, BadMatcher> {
    let mut matcher = Matcher::new(pattern, dialect, spec);
    if let Some(cause) = matcher.error() {
        return Err(BadMatcher::new(cause));
    }
    matcher.text = if matcher.matches_everything() { String::new() } else { text.to_owned() };
    Ok(matcher)
}

/// What a hook that is written for this agent can count on.
pub struct Conventions {
    pub shell: HookShell,
    /// What a failure on a gate does, unless the hook says.
    pub failure_on_a_gate: OnFailure,
    pub takes_on_failure: bool,
    pub takes_if: bool,
    /// A hook with a matcher never runs on an event that is about no tool.
    pub matcher_needs_a_tool: bool,
    pub empty_matcher_drops_the_hook: bool,
    pub tool_names: ToolNames,
    /// Claude Code's tools whose work it does with the shell.
    pub lacks_tools: &'static [&'static str],
    /// Turns the fields that Claude Code sends on this event into its own. The flag is for an event in camelCase.
    pub fields: fn(&mut Vec<String>, &str, bool),
    /// The variables that it gives a hook, besides those of plugins. A final `*` is any text.
    pub variables: &'static [&'static str],
    /// The shell text for the project's folder.
    pub project_root: &'static str,
    /// How a script's path must start, since hooks run in the agent's present folder. None if they run in the root.
    pub script_root: Option<&'static str>,
    /// It fills in the variables of a command itself, before any shell sees them.
    pub expands_variables: bool,
    pub denial: DenialForm,
    /// Why it takes nothing of a reply. None if its dialect says, or if it passes over what it does not know.
    pub reply_flaw: Option<fn(&Spec, &Value) -> Option<String>>,
    pub exit_2_reason: Exit2Reason,
    /// It takes stderr for the reply if stdout is empty.
    pub reads_a_reply_on_stderr: bool,
    pub takes_updated_input: bool,
    pub allow_skips_the_prompt: bool,
}

impl Conventions {
    /// Those of the grammar that tenterhook's hook file has.
    pub const USUAL: Self = Self {
        shell: HookShell::Sh,
        failure_on_a_gate: OnFailure::Continue,
        takes_on_failure: true,
        takes_if: true,
        matcher_needs_a_tool: false,
        empty_matcher_drops_the_hook: false,
        tool_names: ToolNames::Canonical { and: &[] },
        lacks_tools: &[],
        fields: |_, _, _| {},
        variables: &[
            "CLAUDE_PROJECT_DIR",
            "CLAUDECODE",
            "CLAUDE_CODE_*",
            "CLAUDE_CONFIG_DIR",
            "CLAUDE_EFFORT",
            "CLAUDE_ENV_FILE",
            "CLAUDE_PID",
            "AI_AGENT",
        ],
        project_root: "$CLAUDE_PROJECT_DIR",
        script_root: Some("${CLAUDE_PROJECT_DIR}"),
        expands_variables: false,
        denial: DenialForm::Nested,
        reply_flaw: None,
        exit_2_reason: Exit2Reason::OnStderr,
        reads_a_reply_on_stderr: false,
        takes_updated_input: true,
        allow_skips_the_prompt: true,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookShell {
    /// The one that the engine chooses.
    Sh,
    /// On Windows, PowerShell.
    Bash,
}

/// The names that its hooks see.
#[derive(Clone, Copy)]
pub enum ToolNames {
    Own,
    /// Claude Code's, and these.
    Canonical {
        and: &'static [&'static str],
    },
    /// Its own under an event in camelCase, and otherwise Claude Code's. A matcher may use either.
    ByEventCase,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DenialForm {
    /// `permissionDecision`, inside `hookSpecificOutput`.
    Nested,
    /// `permissionDecision`, at the top.
    Flat,
    /// `"decision": "deny"`.
    Deny,
    /// The same, or `"decision": "block"`.
    DenyOrBlock,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit2Reason {
    OnStderr,
    /// It reads stdout too, or passes on neither.
    Elsewhere,
}

impl Agent {
    pub fn running(&self) -> &Running {
        self.own_hooks.as_ref().map_or(&Running::NONE, |own| &own.running)
    }

    pub fn conventions(&self) -> &Conventions {
        self.own_hooks.as_ref().map_or(&Conventions::USUAL, |own| &own.conventions)
    }

    pub fn file_grammar(&self) -> Option<&FileGrammar> {
        self.own_hooks.as_ref()?.files.as_ref()
    }

    /// The events that its hook files take, by its own names.
    pub fn hook_events(&self) -> impl Iterator<Item = &'static str> + use<> {
        let others = self.file_grammar().map_or(&[][..], |grammar| grammar.other_events);
        (self.events)().into_iter().map(|event| event.own).chain(others.iter().copied())
    }

    /// Its hook files that apply in the project, of those that the engine does not read.
    pub fn own_hook_files(&self, environment: &Environment) -> Vec<PathBuf> {
        let Some(grammar) = self.file_grammar() else { return Vec::new() };
        let (project, user) = (environment.project(), self.user_dir(environment));
        let mut files = Vec::new();
        for folder in user.iter().chain([&project.join(grammar.project_folder)]) {
            files.extend(grammar.names.iter().map(|name| folder.join(name)));
        }
        if let Some(drop_in) = &grammar.drop_in {
            files.extend(user.iter().flat_map(|folder| children(&folder.join(drop_in.in_user_dir))));
            files.extend(children(&project.join(drop_in.in_project)));
        }
        files.dedup();
        files.retain(|file| file.exists() && self.owns(file, environment));
        files
    }

    /// Whether a file is in its grammar, by the folder that it is in.
    pub fn owns(&self, file: &Path, environment: &Environment) -> bool {
        let (Some(grammar), Some(folder)) = (self.file_grammar(), file.parent()) else { return false };
        let is_json = file.extension().is_some_and(|ending| ending == "json");
        let is_its_toml = is_toml(file) && grammar.names.iter().any(|name| is_toml(Path::new(name)));
        let drop_in = grammar.drop_in.as_ref();
        let is_users = self.user_dir(environment).is_some_and(|user| {
            folder == user || drop_in.is_some_and(|drop_in| folder == user.join(drop_in.in_user_dir))
        });
        let is_projects = folder.ends_with(grammar.project_folder)
            || drop_in.is_some_and(|drop_in| folder.ends_with(drop_in.in_project));
        (is_json || is_its_toml) && (is_users || is_projects)
    }

    /// The hooks that can be left to it, of those in its files as they are now, if it was started in `project`. One
    /// that was edited out is not among them, so its approved copy still runs. `started` is the level of the entry
    /// that it has started; with none, the user is taken to have given it all the trust that it wants.
    pub fn hooks_it_runs(
        &self,
        project: &Path,
        started: Option<Level>,
        tool_name: Option<&str>,
        environment: &Environment,
    ) -> HashSet<Provenance> {
        let (running, environment) = (self.running(), &environment.clone().with_project(project));
        if started.is_some_and(|level| !(running.runs_project_files)(level, environment)) {
            return HashSet::new();
        }
        let mut loader = Loader::new(environment);
        (running.load)(&mut loader, project);
        let is_sure = |hook: &&Hook| {
            (running.runs_rightly)(hook, tool_name, environment)
                && started.is_none_or(|level| (running.is_switched_on)(hook, level, environment))
        };
        loader.finish(Mode::Faithful).hooks.iter().map(AsRef::as_ref).filter(is_sure).map(Provenance::of).collect()
    }
}

/// Takes the words of `lacking` out of the fields, and adds those of `more`.
pub fn change_fields(fields: &mut Vec<String>, lacking: &str, more: &str) {
    fields.retain(|field| lacking.split(' ').all(|name| name != field));
    fields.extend(more.split_whitespace().map(str::to_owned));
}

/// A hook's ending as the agent sees it.
pub fn ending(hook: &HookReport) -> Reply {
    let code = hook.exit_code.map_or(u8::from(hook.outcome == Outcome::Failed), |code| code as u8);
    Reply { stdout: hook.stdout.clone(), stderr: hook.stderr.clone(), code }
}
