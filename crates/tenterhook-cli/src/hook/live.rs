//! The surroundings under a real agent: the approved hooks, a memory on the disk, and the audit log.

use std::cell::{Cell, OnceCell};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tenterhook::{AuditLog, Engine, Environment, Event, Verdict, Warning};
use tenterhook_core::audit::Judged;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::{Handler, Hook};
use tenterhook_core::config::search;
use tenterhook_core::event::table::Boundary;
use tenterhook_core::os::paths;
use tenterhook_core::session::transcript::Transcript;
use tenterhook_core::trust::held::Held;
use tenterhook_core::trust::hook_file::HookFile;
use tenterhook_core::trust::in_force::{self, InForce};
use tenterhook_core::trust::pause;
use tenterhook_core::trust::start::Start;

use super::kept_entry;
use super::memory::{Memory, Store};
use super::surroundings::{Hooks, Surroundings};
use super::way_back;
use crate::agents::Agent;
use crate::agents::profile::entry::Level;
use crate::ui::interrupt;

pub struct Live {
    agent: &'static Agent,
    level: Level,
    /// When hooks must have ended.
    deadline: Instant,
    environment: Environment,
    /// The folder that the agent was started in. Its working directory may follow the model's `cd`.
    agent_dir: PathBuf,
    /// None of them during a pause.
    hook_files: Vec<HookFile>,
    paused_minutes: Option<u64>,
    /// Where in git the conversation began, once its hooks have been loaded.
    start: OnceCell<Start>,
    /// The agent runs included hooks on this call by itself.
    has_unseen_hooks: Cell<bool>,
    /// The event is a change of settings that would take the entry away.
    loses_the_entry: Cell<bool>,
    store: Option<Store>,
}

impl Live {
    pub fn new(agent: &'static Agent, level: Level, time_limit: Duration, mut environment: Environment) -> Self {
        let named_dir = agent.project_var.and_then(|name| environment.var(name));
        let agent_dir = named_dir.and_then(|folder| paths::real(Path::new(folder)).ok());
        let starts: Vec<&Path> = [environment.working_dir()].into_iter().chain(agent_dir.as_deref()).collect();
        let mut hook_files = HookFile::all(&environment, &starts);
        let innermost_first = || hook_files.iter().rev().filter_map(|file| file.project.as_deref());
        let projects = innermost_first().chain([environment.project()]).chain(agent_dir.as_deref());
        let paused_minutes = pause::minutes_left(&environment, projects);
        if let Some(project) = innermost_first().next().or(agent_dir.as_deref()).map(Path::to_owned) {
            environment = environment.with_project(project);
        }
        let agent_dir = agent_dir.unwrap_or_else(|| environment.project().to_owned());
        if paused_minutes.is_some() {
            hook_files.clear();
        }
        let deadline = Instant::now() + time_limit;
        Self {
            agent,
            level,
            deadline,
            environment,
            agent_dir,
            hook_files,
            paused_minutes,
            start: OnceCell::new(),
            has_unseen_hooks: Cell::new(false),
            loses_the_entry: Cell::new(false),
            store: None,
        }
    }

    /// All engines of this process share one deadline.
    fn engine_of(&self, set: HookSet) -> Engine {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        Engine::builder(self.environment.clone()).time_limit(time_left).build_with(set)
    }
}

fn run_now(engine: &Engine, event: &Event) -> Verdict {
    // Rules need no runtime, and starting one would cost more than they do.
    let mut handlers = engine.hook_set().hooks.iter().map(|hook| &hook.handler);
    if handlers.all(|handler| matches!(handler, Handler::Rule(_) | Handler::Withheld(_)))
        && let Some(verdict) = engine.run(event).now_or_never()
    {
        return verdict;
    }
    // Without descriptors to listen for signals, each hook still gets its own outcome.
    interrupt::block_on(engine.run(event)).unwrap_or_else(|_| engine.run_blocking(event))
}

fn has_managed_file(environment: &Environment) -> bool {
    search::managed(environment).is_some_and(|location| location.exists())
}

impl Surroundings for Live {
    fn is_guarded(&self) -> bool {
        !self.hook_files.is_empty() || has_managed_file(&self.environment)
    }

    fn hooks(&self, event: &Event) -> Hooks {
        let run_by_agent =
            || self.agent.hooks_it_runs(&self.agent_dir, Some(self.level), event.tool_name(), &self.environment);
        let mut held = Held::open(&self.environment, self.agent.name, event);
        let InForce { set, notices, left_to_agent } = if self.paused_minutes.is_some() {
            in_force::load(&[], event.name(), &self.environment, run_by_agent)
        } else {
            in_force::load_holding(&mut held, &self.hook_files, event.name(), &self.environment, run_by_agent)
        };
        let may_stop_it = |hook: &Hook| {
            hook.event == event.name()
                && event.tool_name().is_some_and(|tool| hook.matcher.matches(tool) != Some(false))
        };
        self.has_unseen_hooks.set(event.spec().gate && left_to_agent.iter().any(may_stop_it));
        let loses_it = kept_entry::would_be_lost(&mut held, self.agent, event, &self.agent_dir, &self.environment);
        self.loses_the_entry.set(loses_it && !set.hooks.is_empty());
        // The memory lies in the same folder, and its warning says when that cannot be written.
        let _ = held.save();
        if let Some(start) = held.start() {
            self.start.get_or_init(|| start.clone());
        }
        let engine = self.engine_of(set);
        let mut notices: Vec<Warning> = notices.into_iter().map(|notice| Warning::new("unapproved", notice)).collect();
        if let Some(minutes) = self.paused_minutes {
            let effect = if has_managed_file(&self.environment) { "only managed hooks run" } else { "no hook runs" };
            let notice =
                format!("tenterhook is paused here for {minutes} more min: {effect}. `tenterhook pause 0` ends that.");
            notices.push(Warning::new("paused", notice));
        }
        Hooks { engine, notices }
    }

    /// This never yields: it starts a runtime of its own where the hooks need one.
    async fn run(&self, engine: &Engine, event: &Event) -> Verdict {
        let mut verdict = run_now(engine, event);
        if self.loses_the_entry.get() {
            kept_entry::refuse_the_change(&mut verdict);
        }
        if !verdict.is_blocked() || !event.spec().gate {
            return verdict;
        }
        let Some(start) = self.start.get() else { return verdict };
        way_back::reconsider(verdict, event, start, engine, |set| self.engine_of(set), run_now)
    }

    fn update<T>(&mut self, event: &Event, change: impl FnOnce(&mut Memory) -> T) -> (T, Option<io::Error>) {
        let store = self.store.get_or_insert_with(|| {
            let mut store = Store::new(&self.environment, self.agent, event);
            if event.spec().boundary == Some(Boundary::SessionStarts) {
                store.sweep();
            }
            store.start_work();
            store
        });
        store.update(change)
    }

    fn wait_for_another(&mut self) -> bool {
        let is_at_work = self.store.as_mut().is_some_and(Store::is_another_at_work);
        if is_at_work {
            std::thread::sleep(Duration::from_millis(5));
        }
        is_at_work
    }

    fn log(&self, judged: Judged) -> Result<(), Warning> {
        AuditLog::new(&self.environment).beside_unseen_hooks(self.has_unseen_hooks.get()).record(judged)
    }

    fn transcript(&self, engine: &Engine, event: &Event) -> Option<Transcript> {
        super::transcript::of(self.agent, engine, event)
    }
}
