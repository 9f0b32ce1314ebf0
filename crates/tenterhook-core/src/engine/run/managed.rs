//! On a gate the managed hooks have the last word: they judge the call as it will run.

use std::sync::Arc;
use std::time::Instant;

use super::{Judgements, Run, last_rewrite};
use crate::config::hook::Hook;
use crate::dialect::ByDialect;
use crate::select::{self, Job, Views};
use crate::verdict::{Decision, Warning};

impl Run<'_> {
    /// Runs the jobs of the other levels, and then the managed ones among `hooks` on what those have made of the call.
    pub(super) async fn with_managed_last<'h>(
        self,
        jobs: &[Job<'_, '_>],
        hooks: impl Iterator<Item = &'h Arc<Hook>>,
        warnings: &mut Vec<Warning>,
    ) -> Judgements {
        let managed: Vec<&Arc<Hook>> = hooks.filter(|hook| hook.is_managed()).collect();
        let others: Vec<Job> = jobs.iter().copied().filter(|job| !job.hook.is_managed()).collect();
        let needs_time = managed.iter().any(|hook| !hook.is_rule() && hook.event == self.event.name());
        let first = if needs_time { self.in_half_the_time() } else { self };
        let mut judgements = first.all(&others).await;

        // A call that is put off loses its rewrite.
        let is_deferred = judgements.iter().any(|(_, it)| it.reply.decision == Some(Decision::Defer));
        let input = if is_deferred { None } else { last_rewrite(&judgements) };
        let (ran, mut last_words) = self.on_input(input, &managed, warnings).await;

        // One of them may rewrite the call too. The caller tries the rules on that.
        if let Some(input) = last_rewrite(&last_words) {
            let kept_the_input = ran.iter().zip(&last_words).filter(|(_, (_, it))| it.reply.updated_input.is_none());
            let mut again: Vec<&Arc<Hook>> = kept_the_input.map(|(hook, _)| hook).collect();
            again.extend(managed.iter().filter(|hook| !ran.iter().any(|other| Arc::ptr_eq(hook, other))));
            again.retain(|hook| !hook.is_rule());
            let (_, objections) = self.on_input(Some(input), &again, warnings).await;
            for (dialect, mut objection) in objections {
                if objection.reply.decision > Some(Decision::Allow) {
                    objection.reply.updated_input = None;
                    last_words.push((dialect, objection));
                }
            }
        }

        // `defer` outranks `ask`, but not that of a higher level.
        if is_deferred && last_words.iter().any(|(_, it)| it.reply.decision == Some(Decision::Ask)) {
            for (_, judgement) in &mut judgements {
                judgement.reply.decision.take_if(|decision| *decision == Decision::Defer);
                judgement.reply.updated_input = None;
            }
        }
        judgements.extend(last_words);
        judgements
    }

    /// Runs those of `hooks` that match the call with this input, or with its own. Gives the hook of each judgement too.
    async fn on_input(
        self,
        input: Option<&serde_json::Value>,
        hooks: &[&Arc<Hook>],
        warnings: &mut Vec<Warning>,
    ) -> (Vec<Arc<Hook>>, Judgements) {
        let rewritten = input.map(|input| self.event.rewritten(input));
        let event = rewritten.as_ref().unwrap_or(self.event);
        let views = Views::of(event, hooks.iter().copied());
        let subjects = views.subjects(event, &self.engine.0.environment);
        let mut selecting = Vec::new();
        let jobs = select::select(hooks.iter().copied(), &subjects, &mut selecting);
        selecting.retain(|warning| !warnings.contains(warning));
        warnings.extend(selecting);
        let judgements = Run { event, ..self }.all(&jobs).await;
        (jobs.iter().map(|job| Arc::clone(job.hook)).collect(), judgements)
    }

    /// A slow hook of the user's must not use up the time of the managed ones.
    fn in_half_the_time(self) -> Self {
        let now = Instant::now();
        let halved = |dialect| self.deadline.of(dialect).map(|end| now + end.saturating_duration_since(now) / 2);
        Self { deadline: ByDialect::new(halved), ..self }
    }
}
