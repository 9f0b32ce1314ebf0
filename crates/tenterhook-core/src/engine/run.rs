//! The way of one event: select, run, judge, fold.

mod managed;
mod rewrite;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt};

use self::rewrite::last_rewrite;
use super::progress::Watch;
use super::{AgentTools, Engine, context_file, turn};
use crate::base::limits;
use crate::config::HookSet;
use crate::config::flaw::{closest, did_you_mean};
use crate::config::hook::{Handler, Hook, SourceKind};
use crate::dialect::{ByDialect, Dialect};
use crate::event::Event;
use crate::event::table::{BlockBy, EVENTS, Spec};
use crate::handler::{self, Context, Failure, Notes, Output};
use crate::judge::fold::fold;
use crate::judge::{Judgement, Ladder, is_claude_codes_shell_line, runs_without_bash};
use crate::select::{self, Fault, Job, Subject, Views};
use crate::verdict::{OnFailure, Outcome, Verdict, Warning};

type Judgements = Vec<(Dialect, Judgement)>;

/// What a session adds to a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope<'a> {
    /// The hooks of skills and subagents that are at work.
    pub more: &'a [Arc<HookSet>],
    /// The agent's tools, where they are not just the engine's.
    pub tools: Option<&'a AgentTools>,
    /// Takes over the hooks that go on in the background.
    pub adopt: Option<&'a (dyn Fn(Leftover) + Sync)>,
}

/// A hook that goes on after the verdict.
pub(crate) struct Leftover {
    pub hook: Arc<Hook>,
    pub judgement: BoxFuture<'static, Judgement>,
}

impl Engine {
    pub(crate) async fn run_in(&self, event: &Event, scope: Scope<'_>) -> Verdict {
        let environment = &self.0.environment;
        let set = self.hooks_now();
        let sets = || std::iter::once(&set).chain(scope.more);
        let hooks = || sets().flat_map(|set| &set.hooks);
        let mut verdict = Verdict::proceed(event);
        verdict.warnings.extend(sets().flat_map(|set| &set.warnings).cloned());
        verdict.warnings.extend(self.0.current.held_back());
        verdict.warnings.extend(unknown_event(event));

        let views = Views::of(event, hooks());
        let subjects = views.subjects(event, environment);
        let jobs = select::select(hooks(), &subjects, &mut verdict.warnings);
        let mut fault_of_rewrite = None;
        if !jobs.is_empty() {
            let run =
                Run { engine: self, set: &set, event, scope, deadline: self.deadline(subjects.whole.spec, &jobs) };
            let mut judgements = if subjects.whole.spec.gate && hooks().any(|hook| hook.is_managed()) {
                Box::pin(run.with_managed_last(&jobs, hooks(), &mut verdict.warnings)).await
            } else {
                Box::pin(run.all(&jobs)).await
            };
            if let Some(input) = last_rewrite(&judgements) {
                let (objections, fault) = Box::pin(run.rules_on_rewrite(input, hooks(), &mut verdict.warnings)).await;
                judgements.extend(objections);
                fault_of_rewrite = fault;
            }
            fold(event, judgements, &mut verdict);
        }
        if subjects.whole.spec.gate {
            if let Some(reason) = sets().find_map(|set| set.lockout.clone()) {
                verdict.refuse(reason);
            }
            if let Some(fault) = views.fault.as_ref().or(fault_of_rewrite.as_ref()) {
                let is_guard = |hook: &Hook| (hook.strict || hook.is_rule()) && !hook.only_warns();
                let is_guarded = match fault {
                    // Which hooks its files would have matched cannot be told.
                    Fault::Patch(_) => hooks().any(|hook| is_guard(hook) && hook.event == event.name()),
                    Fault::Shape(_) => jobs.iter().any(|job| is_guard(job.hook)),
                };
                let warning = fault.warning(event);
                if is_guarded {
                    verdict.refuse(format!("Blocked because {}.", warning.message));
                }
                verdict.warnings.push(warning);
            }
        }
        if self.0.options.is_embedded {
            self.answer_in_own_terms(&set, event, scope.tools, &mut verdict);
        }
        verdict
    }

    /// When the hooks of each dialect must have ended.
    fn deadline(&self, spec: &Spec, jobs: &[Job]) -> ByDialect<Option<Instant>> {
        let from_settings = jobs.iter().filter(|job| job.hook.source.kind != SourceKind::Plugin);
        let longest = from_settings
            .filter(|job| job.hook.dialect() == Dialect::ClaudeCode)
            .filter_map(|job| job.hook.timeout)
            .max();
        let budget = spec
            .ends_the_session()
            .then(|| longest.unwrap_or_default().clamp(Duration::from_secs_f64(spec.timeout), Duration::from_secs(60)));
        let limit = self.0.options.time_limit;
        let from_now = |time: Option<Duration>| Instant::now().checked_add(time?);
        ByDialect { claude_code: from_now(budget.into_iter().chain(limit).min()), openhands: from_now(limit) }
    }
}

fn unknown_event(event: &Event) -> Option<Warning> {
    if !event.spec().name.is_empty() {
        return None;
    }
    let meant = closest(event.name(), EVENTS.iter().map(|spec| spec.name));
    let help = did_you_mean(meant).map(|help| format!("; {help}")).unwrap_or_default();
    Some(Warning::new("unknown-event", format!("`{}` is no known event, so no hook can block it{help}", event.name())))
}

#[derive(Clone, Copy)]
struct Run<'a> {
    engine: &'a Engine,
    set: &'a HookSet,
    /// The event as the caller gave it.
    event: &'a Event,
    scope: Scope<'a>,
    deadline: ByDialect<Option<Instant>>,
}

impl Run<'_> {
    /// Runs Claude Code's hooks side by side, and OpenHands' as one chain beside them.
    async fn all(self, jobs: &[Job<'_, '_>]) -> Judgements {
        let of = |dialect| jobs.iter().copied().enumerate().filter(move |(_, job)| job.hook.dialect() == dialect);
        let mut each = Vec::new();
        for (place, job) in of(Dialect::ClaudeCode) {
            each.push(async move { (place, Box::pin(self.one(job)).await) });
        }
        let side_by_side = futures_util::stream::iter(each).buffer_unordered(limits::SIDE_BY_SIDE).collect::<Vec<_>>();
        let in_order: Vec<(usize, Job)> = of(Dialect::OpenHands).collect();
        let chain = async {
            let (mut judged, mut is_stopped) = (Vec::new(), false);
            for (place, job) in in_order {
                let judgement = if is_stopped {
                    Judgement::unheard(job.hook, Outcome::Skipped, Some("an earlier hook blocked"))
                } else {
                    self.one(job).await
                };
                is_stopped |= judgement.blocks() && job.subject.spec.block.decides();
                judged.push((place, judgement));
            }
            judged
        };
        let (mut judged, chained) = tokio::join!(side_by_side, chain);
        judged.extend(chained);
        judged.sort_by_key(|(place, _)| *place);
        judged.into_iter().map(|(place, judgement)| (jobs[place].hook.dialect(), judgement)).collect()
    }

    async fn one(self, job: Job<'_, '_>) -> Judgement {
        let (engine, hook, spec) = (&self.engine.0, job.hook, job.subject.spec);
        // Calls side by side wait here: a guard must not be skipped while its first run may yet block.
        let mut has_succeeded = match &hook.once {
            Some(once) => Some(once.lock().await),
            None => None,
        };
        if has_succeeded.as_deref() == Some(&true) {
            return Judgement::unheard(hook, Outcome::Skipped, Some("it runs once"));
        }
        let mut watch = engine.options.observer.as_ref().map(|observer| Watch::start(observer, job));
        // A hook's own time begins with its turn.
        let turn = turn::wait(hook, self.scope.adopt.is_some(), *self.deadline.of(hook.dialect())).await;
        let started = Instant::now();
        let mut notes = Notes::default();
        let (turn, mut output) = match turn {
            Ok(turn) => (turn, self.carry_out(job, &mut notes).await),
            Err(failure) => (None, Err(failure)),
        };
        if let Ok(Output::Background(running)) = &mut output {
            match (running.take(), self.scope.adopt) {
                (Some(running), Some(adopt)) => {
                    let (engine, hook, watch) = (self.engine.clone(), Arc::clone(hook), watch.take());
                    let judged_hook = Arc::clone(&hook);
                    // One that has only just announced that it goes on holds a guard's turn, and gives that up.
                    let turn = turn.filter(|_| hook.in_background());
                    let judgement = async move {
                        let _turn = turn;
                        let mut notes = Notes::default();
                        let output = running.finish(&mut notes).await;
                        let judgement = engine.finish_hook(&judged_hook, spec, output, notes, started);
                        if let Some(watch) = watch {
                            watch.end(&judgement.report);
                        }
                        judgement
                    };
                    adopt(Leftover { hook, judgement: judgement.boxed() });
                }
                (Some(running), None) => running.abandon(),
                (None, _) => {}
            }
        }
        let mut judgement = self.engine.finish_hook(hook, spec, output, notes, started);
        if let Err(cause) = self.map_rewrite_back(job, &mut judgement) {
            judgement
                .block(format!("The hook `{}` rewrote the call in a way that cannot be applied: {cause}.", hook.name));
            judgement = judgement.conclude();
        }
        if let Some(has_succeeded) = &mut has_succeeded {
            **has_succeeded = judgement.report.outcome != Outcome::Failed && !judgement.blocks();
        }
        if let Some(watch) = watch {
            watch.end(&judgement.report);
        }
        judgement
    }

    async fn carry_out(self, job: Job<'_, '_>, notes: &mut Notes) -> Result<Output, Failure> {
        let fields = &self.event.for_claude_codes_hooks;
        if fields.is_empty() || !job.hook.is_from_claude_code() {
            return self.call_handler(job, notes).await;
        }
        let event = fields.iter().fold(job.subject.event.clone(), |event, (key, value)| event.with(key, value.clone()));
        let subject = Subject::new(&event, self.engine.environment());
        self.call_handler(Job { hook: job.hook, subject: &subject }, notes).await
    }

    async fn call_handler(self, job: Job<'_, '_>, notes: &mut Notes) -> Result<Output, Failure> {
        let (engine, hook, spec) = (&self.engine.0, job.hook, job.subject.spec);
        let context = Context {
            job,
            environment: &engine.environment,
            settings: hook.own_settings.as_deref().unwrap_or(&self.set.settings),
            services: &engine.services,
            timeout: self.timeout(hook, spec),
            in_session: self.scope.adopt.is_some(),
        };
        handler::run(context, notes).await
    }

    fn timeout(self, hook: &Hook, spec: &Spec) -> Duration {
        let default = match hook.handler {
            Handler::Prompt(_) => 30.0,
            Handler::Agent(_) => 60.0,
            // The budget that they share bounds these.
            _ if spec.ends_the_session() => 60.0,
            _ => spec.timeout,
        };
        let timeout = hook.timeout.unwrap_or(Duration::from_secs_f64(default));
        match self.deadline.of(hook.dialect()) {
            Some(deadline) if !hook.in_background() => timeout.min(deadline.saturating_duration_since(Instant::now())),
            _ => timeout,
        }
    }
}

impl Engine {
    /// Has a hook's output judged under the engine's options, and adds what its handler noted and the time it took.
    fn finish_hook(
        &self,
        hook: &Hook,
        spec: &Spec,
        output: Result<Output, Failure>,
        notes: Notes,
        started: Instant,
    ) -> Judgement {
        let (environment, options) = (&self.0.environment, &self.0.options);
        let is_for_the_desktop = options.desktop_defaults && spec.block_by == BlockBy::Behavior;
        let fails_closed = spec.gate
            && (is_for_the_desktop && is_claude_codes_shell_line(hook) || runs_without_bash(hook, environment));
        let on_a_gate = if fails_closed { OnFailure::Block } else { OnFailure::Continue };
        let mut judgement = Ladder { hook, spec, on_a_gate }.judge(output);
        if hook.dialect() == Dialect::ClaudeCode {
            context_file::shorten(&mut judgement.reply, &environment.temp_dir);
        }
        judgement.reply.extras.extend(notes.exports.map(|exports| ("envExports".to_owned(), exports.into())));
        judgement.warnings.extend(notes.warnings);
        judgement.report.duration_ms = started.elapsed().as_micros() as f64 / 1000.0;
        judgement
    }
}
