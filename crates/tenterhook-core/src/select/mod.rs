//! Which hooks run on an event, and on what.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::config::hook::Hook;
use crate::config::identity::{Identity, disarms};
use crate::dialect::{ByDialect, Dialect, claude_code, openhands};
use crate::event::Event;
use crate::event::table::{self, Spec};
use crate::os::environment::Environment;
use crate::policy::call::Call;
use crate::policy::patch;
use crate::policy::path_pattern::Places;
use crate::tools::claude_code::former_name;
use crate::verdict::Warning;

/// An event as hooks are run on it, with what they share: its payloads and its shell line, each made once.
pub struct Subject<'a> {
    pub event: &'a Event,
    pub spec: &'static Spec,
    /// The event is one file's share of a patch.
    pub is_part: bool,
    environment: &'a Environment,
    call: OnceLock<Call<'a>>,
    payloads: ByDialect<OnceLock<Arc<Vec<u8>>>>,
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

    fn keys(&self, dialect: Dialect) -> Keys<'a> {
        let event = self.event;
        if dialect == Dialect::OpenHands {
            return Keys { event: openhands::event_name(event.name()), matched: openhands::payload::tool_name(event) };
        }
        let matched = match self.spec.matcher_field {
            Some("file_path") => event.text("file_path").and_then(|path| Path::new(path).file_name()?.to_str()),
            Some(field) => event.text(field),
            None => None,
        };
        Keys { event: event.name(), matched }
    }
}

/// What the hooks of one dialect are chosen by.
#[derive(Clone, Copy)]
struct Keys<'a> {
    event: &'a str,
    /// What matchers are tried on.
    matched: Option<&'a str>,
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
    let keys = ByDialect::new(|dialect| whole.keys(dialect));
    let only_name = ByDialect::new(|dialect| {
        keys.of(dialect).matched.filter(|name| parts.is_empty() && former_name(name).is_none())
    });
    let mut jobs = Vec::new();
    for hook in hooks {
        let dialect = hook.dialect();
        let Keys { event, matched } = *keys.of(dialect);
        // Most hooks name other tools, and are passed over at the cost of a few comparisons.
        if only_name.of(dialect).is_some_and(|name| hook.matcher.rules_out(name)) || hook.event != event {
            continue;
        }
        let before = jobs.len();
        if !parts.is_empty() && (dialect == Dialect::ClaudeCode || whole.event.openhands.is_none()) {
            let matching = parts.iter().filter(|part| applies(hook, part, part.keys(dialect).matched, warnings));
            jobs.extend(matching.map(|subject| Job { hook, subject }));
        }
        if jobs.len() == before && applies(hook, whole, matched, warnings) {
            jobs.push(Job { hook, subject: whole });
        }
    }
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
        Some(name) => matches(name) || is_claude_code && former_name(name).is_some_and(matches),
        // Claude Code runs every hook when the event lacks the field; OpenHands, only those without a matcher.
        None => is_claude_code || hook.matcher.matches_everything(),
    };
    matched
        && hook.handler.needs() <= if is_claude_code { subject.spec.takes } else { table::Takes::Agent }
        && hook.condition.as_ref().is_none_or(|condition| {
            subject.spec.is_about_a_tool()
                && condition.parsed.as_ref().is_some_and(|it| subject.with_call(hook, |call| it.holds(call)))
        })
}

/// Equal hooks run once, in the first one's place and with the last one's values. A strict guard is never disarmed so.
fn without_duplicates<'a, 'e>(jobs: Vec<Job<'a, 'e>>, warnings: &mut Vec<Warning>) -> Vec<Job<'a, 'e>> {
    let mut kept: Vec<Job> = Vec::with_capacity(jobs.len());
    let mut places = HashMap::new();
    for job in jobs {
        let subject = std::ptr::from_ref(job.subject).addr();
        let place = Identity::of(job.hook)
            .map_or(kept.len(), |identity| *places.entry((subject, identity)).or_insert(kept.len()));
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
