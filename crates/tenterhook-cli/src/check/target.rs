//! A hook under inspection, with the agent that reads it and the code that it runs.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use regex::Regex;
use tenterhook::Environment;
use tenterhook_core::config::document::{Document, Syntax};
use tenterhook_core::config::grammar::CommandFields;
use tenterhook_core::config::hook::{Handler, Hook};
use tenterhook_core::dialect::Dialect;
use tenterhook_core::event::table::{self, Spec};
use tenterhook_core::handler::command::substitute;
use tenterhook_core::os::files;
use tenterhook_core::policy::shell::{Command, Line, Word, program_name, read_as};
use tenterhook_core::tools::ShellKind;

use super::agent_files;
use super::finding::Place;
use super::launch::{self, Folders, Launch};
use super::script::{Language, Script};
use super::sources::{Loaded, Written};
use super::system::Runner;
use crate::agents::profile::own_hooks::{Conventions, ToolNames};
use crate::agents::{self, Agent};

/// A larger script is a bundle, which nobody wrote by hand.
pub const LARGEST_SCRIPT: u64 = 256 * 1024;

/// Judging a place takes a pass over its script, so their number is bounded.
pub const MOST_SITES: usize = 100;

pub struct Target<'a> {
    pub hook: &'a Hook,
    pub written: &'a Written,
    /// The agent whose conventions it is held to.
    pub agent: &'static Agent,
    pub conventions: &'static Conventions,
    pub spec: &'static Spec,
    pub environment: &'a Environment,
    pub loaded: &'a Loaded,
    /// None unless the hook is a command.
    pub runner: Option<Runner>,
    pub launches: Vec<Launch>,
    /// The command, then the files that it starts.
    pub scripts: Vec<Rc<Script>>,
    /// The text that the command hands to another shell, as in `bash -c '...'`.
    pub nested: Vec<Script>,
    /// Its scripts serve other events too, so what they hold may be meant for those.
    pub is_shared: bool,
    pub serves_only_gates: bool,
    /// Another agent's file starts one of its scripts too.
    pub serves_several_agents: bool,
}

type Cache = HashMap<(PathBuf, Option<String>, Language), Option<Rc<Script>>>;

impl<'a> Target<'a> {
    pub fn all(loaded: &'a Loaded, environment: &'a Environment) -> Vec<Self> {
        let mut cache = Cache::new();
        let mut targets: Vec<Self> =
            loaded.hooks.iter().map(|it| Self::new(it, loaded, environment, &mut cache)).collect();
        let mut events: HashMap<PathBuf, Vec<&str>> = HashMap::new();
        let mut agents: HashMap<PathBuf, Vec<&Agent>> = HashMap::new();
        for target in &targets {
            // A script that serves both Stop and SubagentStop counts as serving one event.
            let event = target.hook.event.trim_start_matches("Subagent");
            for launch in &target.launches {
                events.entry(launch.path.clone()).or_default().push(event);
                agents.entry(launch.path.clone()).or_default().push(target.agent);
            }
        }
        for target in &mut targets {
            let serves_several = |launch: &Launch| events[&launch.path].windows(2).any(|pair| pair[0] != pair[1]);
            target.is_shared = target.launches.iter().any(serves_several);
            let mut served = target.launches.iter().flat_map(|launch| &events[&launch.path]);
            target.serves_only_gates = served.all(|event| table::spec(event).gate);
            let mut served = target.launches.iter().flat_map(|launch| &agents[&launch.path]);
            target.serves_several_agents = served.any(|agent| *agent != target.agent);
        }
        targets
    }

    fn new(written: &'a Written, loaded: &'a Loaded, environment: &'a Environment, cache: &mut Cache) -> Self {
        let hook = &*written.hook;
        let mut target = Self {
            hook,
            written,
            agent: written.agent,
            conventions: written.agent.conventions(),
            spec: table::spec(&hook.event),
            environment,
            loaded,
            runner: None,
            nested: Vec::new(),
            launches: Vec::new(),
            scripts: Vec::new(),
            is_shared: false,
            serves_only_gates: false,
            serves_several_agents: false,
        };
        let Some(command) = target.command() else { return target };
        let runner = loaded.system.runner(command, written.agent);
        let language = match runner {
            Runner::Sh => Language::Sh,
            Runner::Bash => Language::Bash,
            _ => Language::Other,
        };
        target.runner = Some(runner);
        let inline = Script::inline(target.place(written.command_key), &command.line(), language);
        let other_line = target.without_shell().or_else(|| target.in_a_windows_shell());
        let line = other_line.as_ref().unwrap_or(&inline.line);
        target.nested = line.commands.iter().filter_map(|command| target.nested_script(command)).collect();
        target.launches = Folders { hook, environment }.launches(line);
        // Windows tries several endings for a program that is named without one.
        let is_a_program = |launch: &Launch| {
            let endings = ["exe", "cmd", "bat", "ps1"];
            launch.path.extension().is_none() && endings.iter().any(|it| launch.path.with_extension(it).exists())
        };
        target.launches.retain(|launch| !(loaded.system.is_windows && is_a_program(launch)));
        target.scripts.push(Rc::new(inline));
        for launch in &target.launches {
            let key = (launch.path.clone(), launch.interpreter.clone(), language);
            let script = cache.entry(key).or_insert_with(|| target.read(launch, language).map(Rc::new)).clone();
            target.scripts.extend(script);
        }
        target
    }

    fn nested_script(&self, command: &Command) -> Option<Script> {
        let language = Some(Language::of_program(&command.program())).filter(|language| language.is_shell())?;
        let mut words = command.arguments().iter().skip_while(|word| !pattern!("^-[a-z]*c$").is_match(&word.text));
        let text = words.nth(1).filter(|word| word.is_literal())?;
        Some(Script::inline(self.place(self.written.command_key), &text.text, self.as_run(language)))
    }

    /// `shell` is the language of the command that starts the file.
    fn read(&self, launch: &Launch, shell: Language) -> Option<Script> {
        launch.path.metadata().ok().filter(|file| file.len() <= LARGEST_SCRIPT)?;
        let text = files::read(&launch.path).ok()?.filter(|text| !text.contains('\0'))?;
        let language = self.as_run(language(launch, &text, shell));
        let document = Document::new(launch.path.clone(), self.environment.label(&launch.path), text, Syntax::Json);
        Some(Script::file(Arc::new(document), language))
    }

    /// The `sh` of Git for Windows is bash.
    fn as_run(&self, language: Language) -> Language {
        if language == Language::Sh && self.loaded.system.is_windows { Language::Bash } else { language }
    }

    /// Its scripts, and those nested in its command.
    pub fn all_scripts(&self) -> impl Iterator<Item = &Script> {
        self.scripts.iter().map(AsRef::as_ref).chain(&self.nested)
    }

    /// Whether the hook is in the grammar and dialect that tenterhook's hook file has.
    pub fn is_canonical(&self) -> bool {
        self.agent.dialect == Some(Dialect::ClaudeCode)
    }

    /// Whether its agent sends Claude Code's names for tools, and for the keys of their inputs.
    pub fn has_canonical_tools(&self) -> bool {
        matches!(self.conventions.tool_names, ToolNames::Canonical { .. })
    }

    /// Whether its code names an agent besides its own, and so is likely to have a branch for that one.
    pub fn names_another_agent(&self) -> bool {
        let others = || agents::all().filter(|agent| *agent != self.agent && agent.name.len() > 3);
        self.scripts.iter().skip(1).any(|script| {
            let mut words = script.code.split(|letter: char| !letter.is_alphabetic());
            words.any(|word| others().any(|agent| word.eq_ignore_ascii_case(agent.name)))
        })
    }

    pub fn command(&self) -> Option<&'a CommandFields> {
        if let Handler::Command(command) = &self.hook.handler { Some(command) } else { None }
    }

    /// A command with `args`, as a line of one command.
    pub fn without_shell(&self) -> Option<Line> {
        let command = self.command()?;
        let words = [&command.command].into_iter().chain(command.args.as_ref()?);
        let words = words.map(|word| substitute(word, self.hook, self.environment).map(Word::literal));
        // No shell is there to expand a tilde.
        let words = words.map(|word| {
            word.map(|it| if it.text.starts_with('~') { Word::literal(format!("./{}", it.text)) } else { it })
        });
        let command = Command { words: words.collect::<Result<_, _>>().ok()?, ..Command::default() };
        Some(Line { commands: vec![command], ..Line::default() })
    }

    /// The command, if PowerShell or cmd.exe runs it on Windows.
    fn in_a_windows_shell(&self) -> Option<Line> {
        let kind = match self.runner.as_ref().filter(|_| self.loaded.system.is_windows)? {
            Runner::PowerShell | Runner::WindowsPowerShell => ShellKind::PowerShell,
            // A variable of sh's in it has a finding of its own.
            Runner::Cmd if !self.command()?.command.contains('$') => ShellKind::Cmd,
            _ => return None,
        };
        Some(read_as(kind, &self.command()?.command))
    }

    /// The value of one of the handler's keys.
    pub fn place(&self, key: &str) -> Place {
        agent_files::place(&self.hook.source.document, &format!("{}/{key}", self.hook.pointer))
    }

    /// The event as the file spells it.
    pub fn event_key(&self) -> &str {
        self.hook
            .pointer
            .split('/')
            .find(|step| !matches!(*step, "" | "hooks") && step.parse::<usize>().is_err())
            .unwrap_or_default()
    }

    pub fn matcher_place(&self) -> Place {
        let pointer = &self.hook.pointer;
        let group = pointer.rsplit_once("/hooks/").filter(|(_, index)| index.parse::<usize>().is_ok());
        agent_files::place(&self.hook.source.document, &format!("{}/matcher", group.map_or(&**pointer, |it| it.0)))
    }

    /// Where the command names a file that it starts.
    pub fn launch_place(&self, launch: &Launch) -> Place {
        let after_variable = launch.written.rsplit(['}', ')']).next().unwrap_or_default();
        let name = launch.written.rsplit('/').next().unwrap_or_default();
        let inline = &self.scripts[0];
        let spelling = [&*launch.written, after_variable, name].into_iter().find(|it| inline.code.contains(it));
        inline.place_of(spelling.unwrap_or(&inline.code))
    }

    pub fn has(&self, pattern: &Regex) -> bool {
        self.scripts.iter().any(|script| script.has(pattern))
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.scripts.iter().any(|script| script.code.contains(text))
    }

    /// Whether it looks at this key of a tool's input.
    pub fn reads_key(&self, key: &str) -> bool {
        [format!("tool_input.{key}"), format!("\"{key}\""), format!("'{key}'")].iter().any(|text| self.mentions(text))
    }

    /// The first matches in each script.
    pub fn sites(&self, pattern: &'static Regex) -> impl Iterator<Item = (&Script, Range<usize>)> {
        self.scripts
            .iter()
            .flat_map(|script| pattern.find_iter(&script.code).take(MOST_SITES).map(|found| (&**script, found.range())))
    }

    /// Whether some of what it runs was not read, so that nothing follows from what is absent.
    pub fn is_partly_read(&self) -> bool {
        self.scripts.len() <= self.launches.len() || self.scripts.iter().any(|script| script.delegates())
    }
}

fn language(launch: &Launch, text: &str, shell: Language) -> Language {
    let by_ending = match launch.path.extension().and_then(|ending| ending.to_str()) {
        Some("sh" | "bash") => Language::Bash,
        Some("py") => Language::Python,
        Some("js" | "mjs" | "cjs" | "ts" | "mts") => Language::JavaScript,
        _ => Language::Other,
    };
    match launch.interpreter.as_deref().or(launch::shebang(text)) {
        // The shell reads such a file itself.
        Some("source" | ".") | None if by_ending.is_shell() && shell.is_shell() => shell,
        Some(program) => match Language::of_program(&program_name(program)) {
            Language::Other if !by_ending.is_shell() => by_ending,
            language => language,
        },
        None => by_ending,
    }
}
