//! Which hooks run on an event, and on what.

mod subject;
mod views;

use std::collections::HashMap;
use std::sync::Arc;

use self::subject::Keys;
pub use self::subject::Subject;
pub use self::views::{Fault, Subjects, Views};
use crate::config::hook::Hook;
use crate::config::identity::{Identity, disarms};
use crate::dialect::{ByDialect, Dialect};
use crate::tools::claude_code::also_matched_as;
use crate::verdict::Warning;

/// One hook, to be run on one subject.
#[derive(Clone, Copy)]
pub struct Job<'a, 'e> {
    pub hook: &'a Arc<Hook>,
    pub subject: &'a Subject<'e>,
}

/// The jobs for an event, in config order.
pub fn select<'a, 'e, 'h: 'a>(
    hooks: impl Iterator<Item = &'h Arc<Hook>>,
    subjects: &'a Subjects<'e>,
    warnings: &mut Vec<Warning>,
) -> Vec<Job<'a, 'e>> {
    let Subjects { whole, files, renamed } = subjects;
    let keys = ByDialect::new(|dialect| whole.keys(dialect));
    let has_views =
        !files.is_empty() || !renamed.is_empty() || !whole.implied.is_empty() || !whole.event.serves_as.is_empty();
    let has_one_name = !has_views && keys.claude_code.matched.and_then(also_matched_as).is_none();
    let mut jobs = Vec::new();
    for hook in hooks {
        let Keys { event, matched } = *keys.of(hook.dialect());
        // Most hooks name other tools, and are passed over at the cost of a few comparisons.
        if has_one_name && matched.is_some_and(|name| hook.matcher.rules_out(name)) {
            continue;
        }
        if hook.event == event || hook.is_rule() && whole.spec.stands_in_for == Some(&hook.event) {
            jobs.extend(subjects_of(hook, subjects, warnings).into_iter().map(|subject| Job { hook, subject }));
        }
    }
    if jobs.len() > 1 { without_duplicates(jobs, warnings) } else { jobs }
}

/// What a hook runs on: the files of a patch that it matches, or else the call under the first name that it matches.
/// A rule that matches neither is tried on the plain calls that it does match.
fn subjects_of<'a, 'e>(hook: &Hook, subjects: &'a Subjects<'e>, warnings: &mut Vec<Warning>) -> Vec<&'a Subject<'e>> {
    let Subjects { whole, files, renamed } = subjects;
    let mut applies = |subject: &&Subject| applies(hook, subject, warnings);
    // OpenHands' hooks get its own payload as it is.
    let takes_views = hook.dialect() == Dialect::ClaudeCode || whole.event.openhands.is_none();
    if takes_views {
        let matching: Vec<&Subject> = files.iter().filter(&mut applies).collect();
        if !matching.is_empty() {
            return matching;
        }
    }
    let is_its_tool = |tool: &&str| hook.matcher.matches(tool) != Some(false);
    if applies(&whole) || hook.guards_reading_by_path() && whole.event.serves_as.iter().any(is_its_tool) {
        return vec![whole];
    }
    if takes_views && let Some(subject) = renamed.iter().find(&mut applies) {
        return vec![if hook.is_rule() { whole } else { subject }];
    }
    if hook.is_rule() { whole.implied.iter().filter(applies).collect() } else { Vec::new() }
}

fn applies(hook: &Hook, subject: &Subject, warnings: &mut Vec<Warning>) -> bool {
    let is_claude_code = hook.dialect() == Dialect::ClaudeCode;
    let mut matches = |name: &str| {
        hook.matcher.matches(name).unwrap_or_else(|| {
            let message =
                format!("the matcher `{}` could not be decided in time, so `{}` runs", hook.matcher.text, hook.name);
            warnings.push(Warning::new("undecided-matcher", message));
            true
        })
    };
    let matched = match subject.keys(hook.dialect()).matched {
        Some(name) => matches(name) || is_claude_code && also_matched_as(name).is_some_and(matches),
        // Claude Code runs every hook when the event lacks the field; OpenHands, only those without a matcher.
        None => is_claude_code || hook.matcher.matches_everything(),
    };
    let needs = hook.handler.needs();
    let is_taken = !is_claude_code || needs <= subject.spec.takes || subject.spec.is_blocked_by_kind(needs);
    matched && is_taken && meets_its_if(hook, subject)
}

fn meets_its_if(hook: &Hook, subject: &Subject) -> bool {
    let Some(written) = &hook.condition else { return true };
    let Some(condition) = &written.parsed else { return false };
    subject.spec.is_about_a_tool() && subject.with_calls(hook, |calls| calls.iter().any(|call| condition.holds(call)))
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
