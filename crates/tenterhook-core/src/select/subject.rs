//! An event as hooks are run on it.

use std::sync::{Arc, OnceLock};

use crate::config::hook::Hook;
use crate::dialect::{ByDialect, Dialect, claude_code, openhands};
use crate::event::Event;
use crate::event::table::{self, Spec};
use crate::os::environment::Environment;
use crate::os::system::System;
use crate::policy::call::{Call, Whole};
use crate::policy::path_pattern::Places;
use crate::policy::rule::{Hit, Rule, strongest};
use crate::policy::shell::likely_shells;
use crate::tools::ShellKind;

/// An event as hooks are run on it, with what they share: its payloads and its shell line, each made once.
pub struct Subject<'a> {
    pub event: &'a Event,
    pub spec: &'static Spec,
    /// The event is one file's share of a patch.
    pub is_part: bool,
    /// The plain calls that this one amounts to, for rules.
    pub(super) implied: Vec<Subject<'a>>,
    whole: Whole<'a>,
    environment: &'a Environment,
    shells: OnceLock<Vec<ShellKind>>,
    calls: OnceLock<Vec<Call<'a>>>,
    payloads: ByDialect<OnceLock<Arc<Vec<u8>>>>,
}

impl<'a> Subject<'a> {
    pub fn new(event: &'a Event, environment: &'a Environment) -> Self {
        let spec = table::spec(event.name());
        Self {
            event,
            spec,
            is_part: false,
            implied: Vec::new(),
            whole: Whole::default(),
            environment,
            shells: OnceLock::new(),
            calls: OnceLock::new(),
            payloads: Default::default(),
        }
    }

    /// One file of a patch, or a call that another implies.
    pub(super) fn part(event: &'a Event, whole: Whole<'a>, environment: &'a Environment) -> Self {
        Self { is_part: whole.added.is_some(), whole, ..Self::new(event, environment) }
    }

    /// Tries the hook's rule on the call, and on all that it amounts to.
    pub fn try_rule(&self, hook: &Hook, rule: &Rule) -> Option<Hit> {
        let try_on = |calls: &[Call]| strongest(calls.iter().filter_map(|call| rule.try_on(call)));
        strongest(std::iter::once(self).chain(&self.implied).filter_map(|subject| subject.with_calls(hook, try_on)))
    }

    /// Gives `judge` the call once for each shell that may run it, with the hook's project as the anchor of path patterns.
    pub fn with_calls<T>(&self, hook: &Hook, judge: impl FnOnce(&[Call]) -> T) -> T {
        let places = || Places::of(self.environment, self.event.text("cwd"));
        match &hook.project {
            Some(project) => judge(&self.calls_in(Places { project, ..places() })),
            None => judge(self.calls.get_or_init(|| self.calls_in(places()))),
        }
    }

    fn calls_in<'p>(&self, places: Places<'p>) -> Vec<Call<'p>>
    where
        'a: 'p,
    {
        let (name, input) = (self.event.tool_name().unwrap_or_default(), self.event.tool_input());
        let call = || Call::new(name, input, places).part_of(self.whole);
        match input["command"].as_str().filter(|_| name == "Bash" && places.system == System::Windows) {
            Some(line) => {
                let shells = self.shells.get_or_init(|| likely_shells(self.event.windows_shells, line));
                shells.iter().map(|shell| call().run_by(*shell)).collect()
            }
            None => vec![call()],
        }
    }

    /// The JSON that a hook of this dialect is sent.
    pub fn payload(&self, dialect: Dialect) -> &Arc<Vec<u8>> {
        self.payloads.of(dialect).get_or_init(|| {
            Arc::new(match dialect {
                Dialect::ClaudeCode => claude_code::payload(self.event, self.environment),
                Dialect::OpenHands => {
                    let payload = openhands::payload::from_canonical(self.event, self.environment);
                    serde_json::Value::from(payload).to_string().into_bytes()
                }
            })
        })
    }

    pub(super) fn keys(&self, dialect: Dialect) -> Keys<'a> {
        let event = self.event;
        if dialect == Dialect::OpenHands {
            return Keys { event: openhands::event_name(event.name()), matched: openhands::payload::tool_name(event) };
        }
        Keys { event: event.name(), matched: event.matched_text(self.spec) }
    }
}

/// What the hooks of one dialect are chosen by.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a> {
    pub event: &'a str,
    /// What matchers are tried on.
    pub matched: Option<&'a str>,
}
