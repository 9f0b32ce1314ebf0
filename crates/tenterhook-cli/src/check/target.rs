//! A hook under inspection, with the agent that reads it and the code that it runs.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use regex::Regex;
use tenterhook::{Environment, FailureKind};
use tenterhook_core::config::document::{Document, Syntax};
use tenterhook_core::config::grammar::{CommandFields, Shell};
use tenterhook_core::config::hook::{Handler, Hook};
use tenterhook_core::dialect::Dialect;
use tenterhook_core::event::table::{self, Spec};
use tenterhook_core::handler::command::substitute;
use tenterhook_core::os::files;
use tenterhook_core::policy::shell::{Command, Line, Word, program_name};

use super::agent_files;
use super::finding::Place;
use super::launch::{self, Folders, Launch};
use super::script::{Language, Script};
use super::sources::{Loaded, Written};
use crate::agents::Agent;
use crate::agents::profile::own_hooks::{Conventions, HookShell};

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
    pub launches: Vec<Launch>,
    /// The command, then the files that it starts.
    pub scripts: Vec<Rc<Script>>,
    /// Its scripts serve other events too, so what they hold may be meant for those.
    pub is_shared: bool,
    pub serves_only_gates: bool,
}

type Cache = HashMap<(PathBuf, Option<String>), Option<Rc<Script>>>;

impl<'a> Target<'a> {
    pub fn all(loaded: &'a Loaded, environment: &'a Environment) -> Vec<Self> {
        let mut cache = Cache::new();
        let mut targets: Vec<Self> =
            loaded.hooks.iter().map(|it| Self::new(it, loaded, environment, &mut cache)).collect();
        let mut events: HashMap<PathBuf, Vec<&str>> = HashMap::new();
        for target in &targets {
            // A script that serves both Stop and SubagentStop counts as serving one event.
            let event = target.hook.event.trim_start_matches("Subagent");
            for launch in &target.launches {
                events.entry(launch.path.clone()).or_default().push(event);
            }
        }
        for target in &mut targets {
            let serves_several = |launch: &Launch| events[&launch.path].windows(2).any(|pair| pair[0] != pair[1]);
            target.is_shared = target.launches.iter().any(serves_several);
            let mut served = target.launches.iter().flat_map(|launch| &events[&launch.path]);
            target.serves_only_gates = served.all(|event| table::spec(event).gate);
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
            launches: Vec::new(),
            scripts: Vec::new(),
            is_shared: false,
            serves_only_gates: false,
        };
        let Some(command) = target.command() else { return target };
        let language = match target.conventions.shell {
            _ if command.args.is_some() || command.shell == Some(Shell::PowerShell) => Language::Other,
            HookShell::Sh => Language::Sh,
            HookShell::Bash => Language::Bash,
        };
        let inline = Script::inline(target.place(written.command_key), &command.line(), language);
        let folders = Folders { hook, environment };
        target.launches = folders.launches(target.without_shell().as_ref().unwrap_or(&inline.line));
        target.scripts.push(Rc::new(inline));
        for launch in &target.launches {
            let key = (launch.path.clone(), launch.interpreter.clone());
            target.scripts.extend(cache.entry(key).or_insert_with(|| read(launch, environment).map(Rc::new)).clone());
        }
        target
    }

    /// Whether the hook is in the grammar and dialect that tenterhook's hook file has.
    pub fn is_canonical(&self) -> bool {
        self.agent.dialect == Some(Dialect::ClaudeCode)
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

    pub fn blocks_on_failure(&self) -> bool {
        self.hook.failure_blocks(FailureKind::ExitCode, self.conventions.failure_on_a_gate)
    }

    /// What follows when the hook cannot do its work.
    pub fn on_failing(&self) -> &'static str {
        if !self.spec.gate {
            "the hook does nothing"
        } else if self.blocks_on_failure() {
            "every call is blocked"
        } else {
            "calls go through unchecked"
        }
    }
}

fn read(launch: &Launch, environment: &Environment) -> Option<Script> {
    launch.path.metadata().ok().filter(|file| file.len() <= LARGEST_SCRIPT)?;
    let text = files::read(&launch.path).ok()?.filter(|text| !text.contains('\0'))?;
    let language = language(launch.interpreter.as_deref(), &launch.path, &text);
    let document = Document::new(launch.path.clone(), environment.label(&launch.path), text, Syntax::Json);
    Some(Script::file(Arc::new(document), language))
}

fn language(interpreter: Option<&str>, path: &Path, text: &str) -> Language {
    let by_ending = match path.extension().and_then(|ending| ending.to_str()) {
        Some("sh" | "bash") => Language::Bash,
        Some("py") => Language::Python,
        Some("js" | "mjs" | "cjs" | "ts" | "mts") => Language::JavaScript,
        _ => Language::Other,
    };
    let program = interpreter.or(launch::shebang(text)).map(|program| Language::of_program(&program_name(program)));
    program.filter(|language| *language != Language::Other).unwrap_or(by_ending)
}
