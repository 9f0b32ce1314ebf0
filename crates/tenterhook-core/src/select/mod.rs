//! Which hooks run on an event, and on what.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::config::hook::{Hook, SourceKind};
use crate::dialect::{Dialect, claude_code, openhands};
use crate::event::Event;
use crate::event::table::{self, Spec};
use crate::os::environment::Environment;
use crate::policy::call::Call;
use crate::policy::patch;
use crate::policy::path_pattern::Places;
use crate::verdict::Warning;

/// An event as hooks are run on it, with what they share: its payloads and its shell line, each made once.
pub struct Subject<'a> {
    pub event: &'a Event,
    pub spec: &'static Spec,
    /// The event is one file's share of a patch.
    pub is_part: bool,
    environment: &'a Environment,
    call: OnceLock<Call<'a>>,
    payloads: [OnceLock<Arc<Vec<u8>>>; 2],
}

impl<'a> Subject<'a> {
    pub fn new(event: &'a Event, environment: &'a Environment) -> Self {
        let spec = table::spec(event.name());
        Self { event, spec, is_part: false, environment, call: OnceLock::new(), payloads: Default::default() }
    }

    pub fn part(event: &'a Event, environment: &'a Environment) -> Self {
        Self { is_part: true, ..Self::new(event, environment) }
    }

    /// Gives `judge` the call, with the hook's project as the anchor of path patterns.
    pub fn with_call<T>(&self, hook: &Hook, judge: impl FnOnce(&Call) -> T) -> T {
        let (name, input) = (self.event.tool_name().unwrap_or_default(), self.event.tool_input());
        let places = || Places::of(self.environment, self.event.text("cwd"));
        match &hook.project {
            Some(project) => judge(&Call::new(name, input, Places { project, ..places() })),
            None => judge(self.call.get_or_init(|| Call::new(name, input, places()))),
        }
    }

    /// The JSON that a hook of this dialect is sent.
    pub fn payload(&self, dialect: Dialect) -> &Arc<Vec<u8>> {
        self.payloads[dialect as usize].get_or_init(|| {
            Arc::new(match dialect {
                Dialect::ClaudeCode => claude_code::payload(self.event, self.environment),
                Dialect::OpenHands => {
                    let payload = openhands::payload::from_canonical(self.event, self.environment);
                    serde_json::Value::from(payload).to_string().into_bytes()
                }
            })
        })
    }

    /// The event's name in this dialect, and what its matchers are tried on.
    fn keys(&self, dialect: Dialect) -> (&'a str, Option<&'a str>) {
        let event = self.event;
        match (dialect, self.spec.matcher_field) {
            (Dialect::OpenHands, _) => (openhands::event_name(event.name()), openhands::payload::tool_name(event)),
            (_, Some("file_path")) => {
                (event.name(), event.text("file_path").and_then(|it| Path::new(it).file_name()?.to_str()))
            }
            (_, field) => (event.name(), field.and_then(|field| event.text(field))),
        }
    }
}

/// One hook, to be run on one subject.
#[derive(Clone, Copy)]
pub struct Job<'a, 'e> {
    pub hook: &'a Arc<Hook>,
    pub subject: &'a Subject<'e>,
}

/// The calls that a patch amounts to, one for each file. Any other event has no parts.
pub fn parts(event: &Event) -> Result<Vec<Event>, String> {
    if event.tool_name() != Some("apply_patch") {
        return Ok(Vec::new());
    }
    let input = event.tool_input();
    let changes = patch::read(input.as_str().or(input["command"].as_str()).unwrap_or_default())?;
    let bare = event.about("apply_patch", serde_json::Value::Null);
    Ok(changes
        .iter()
        .flat_map(patch::FileChange::as_calls)
        .map(|(tool, input)| bare.about(tool, input).with_absolute_path())
        .collect())
}

/// The jobs for an event, in config order. A hook that matches parts of a patch gets those in place of the whole.
pub fn select<'a, 'e, 'h: 'a>(
    hooks: impl Iterator<Item = &'h Arc<Hook>>,
    whole: &'a Subject<'e>,
    parts: &'a [Subject<'e>],
    warnings: &mut Vec<Warning>,
) -> Vec<Job<'a, 'e>> {
    let keys = [whole.keys(Dialect::ClaudeCode), whole.keys(Dialect::OpenHands)];
    let mut jobs = Vec::new();
    // Most hooks name other tools, and are passed over at the cost of a few comparisons.
    let only_name =
        |key: Option<&'e str>| key.filter(|name| parts.is_empty() && claude_code::former_name(name).is_none());
    let names = keys.map(|(_, key)| only_name(key));
    let may_apply = |hook: &&Arc<Hook>| {
        let dialect = hook.dialect() as usize;
        !names[dialect].is_some_and(|name| hook.matcher.rules_out(name)) && hook.event == keys[dialect].0
    };
    hooks.filter(may_apply).for_each(|hook| {
        let dialect = hook.dialect();
        let key = keys[dialect as usize].1;
        let before = jobs.len();
        if !parts.is_empty() && (dialect == Dialect::ClaudeCode || whole.event.openhands.is_none()) {
            let matching = parts.iter().filter(|part| applies(hook, part, part.keys(dialect).1, warnings));
            jobs.extend(matching.map(|subject| Job { hook, subject }));
        }
        if jobs.len() == before && applies(hook, whole, key, warnings) {
            jobs.push(Job { hook, subject: whole });
        }
    });
    if jobs.len() > 1 { without_duplicates(jobs, warnings) } else { jobs }
}

fn applies(hook: &Hook, subject: &Subject, key: Option<&str>, warnings: &mut Vec<Warning>) -> bool {
    let is_claude_code = hook.dialect() == Dialect::ClaudeCode;
    let mut matches = |name: &str| {
        hook.matcher.matches(name).unwrap_or_else(|| {
            let message =
                format!("the matcher `{}` could not be decided in time, so `{}` runs", hook.matcher.text, hook.name);
            warnings.push(Warning::new("undecided-matcher", message));
            true
        })
    };
    let matched = match key {
        Some(name) => matches(name) || is_claude_code && claude_code::former_name(name).is_some_and(matches),
        // Claude Code runs every hook when the event lacks the field; OpenHands, only those without a matcher.
        None => is_claude_code || hook.matcher.matches_everything(),
    };
    matched
        && hook.handler.needs() <= if is_claude_code { subject.spec.takes } else { table::Takes::Agent }
        && hook.condition.as_ref().is_none_or(|(_, condition)| {
            subject.spec.is_about_a_tool()
                && condition.as_ref().is_some_and(|it| subject.with_call(hook, |call| it.holds(call)))
        })
}

/// What two hooks must share to count as one, if this hook can have a duplicate at all.
pub fn identity(hook: &Hook) -> Option<String> {
    let scope = match hook.source.kind {
        SourceKind::OpenHands | SourceKind::Code => return None,
        SourceKind::Settings | SourceKind::Managed => String::new(),
        SourceKind::Plugin => format!("{:?}", hook.source.plugin.as_ref().map(|plugin| &plugin.root)),
        SourceKind::Skill | SourceKind::Subagent => format!("{:?}", hook.source.document.path),
        // A project must not weaken the user's guard by repeating it.
        SourceKind::HookFile => format!("{:?}", (hook.on_failure, hook.timeout, hook.in_background(), &hook.project)),
    };
    let condition = hook.condition.as_ref().map(|(text, _)| text);
    Some(format!("{scope:?} {} {condition:?} {}", hook.strict, hook.handler.identity()?))
}

/// Equal hooks run once, in the first one's place and with the last one's values. A strict guard is never disarmed so.
fn without_duplicates<'a, 'e>(jobs: Vec<Job<'a, 'e>>, warnings: &mut Vec<Warning>) -> Vec<Job<'a, 'e>> {
    let mut kept: Vec<Job> = Vec::with_capacity(jobs.len());
    let mut places = HashMap::new();
    for job in jobs {
        let subject = std::ptr::from_ref(job.subject).addr();
        let place =
            identity(job.hook).map_or(kept.len(), |identity| *places.entry((subject, identity)).or_insert(kept.len()));
        let Some(earlier) = kept.get_mut(place) else {
            kept.push(job);
            continue;
        };
        let Some(loss) = disarms(job.hook, earlier.hook) else {
            *earlier = job;
            continue;
        };
        let (name, later, first) =
            (&job.hook.name, &job.hook.source.document.label, &earlier.hook.source.document.label);
        let message =
            format!("in Claude Code, `{name}` in {later} replaces its copy in {first}, {loss}; make the two alike");
        warnings.push(Warning::new("disarmed-duplicate", message));
        if !earlier.hook.strict {
            *earlier = job;
        }
    }
    kept
}

/// What an earlier copy of a hook loses to a later one, if that is its power to block.
pub fn disarms(later: &Hook, earlier: &Hook) -> Option<&'static str> {
    let blocks = |hook: &Hook| hook.on_failure.map_or(hook.strict, |it| it == crate::verdict::OnFailure::Block);
    if later.in_background() && !earlier.in_background() && table::spec(&earlier.event).block.decides() {
        return Some("which then runs in the background and cannot block");
    }
    (blocks(earlier) && !blocks(later)).then_some("whose `onFailure: \"block\"` is lost")
}
