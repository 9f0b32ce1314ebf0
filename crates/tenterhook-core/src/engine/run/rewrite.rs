//! What becomes of a call that a hook has rewritten.

use std::sync::Arc;

use super::{Judgements, Run};
use crate::config::hook::Hook;
use crate::dialect::Dialect;
use crate::judge::Judgement;
use crate::select::{self, Fault, Job, Views};
use crate::tools::openhands::TOOLS;
use crate::verdict::{Decision, Warning};

pub(super) fn last_rewrite(judgements: &[(Dialect, Judgement)]) -> Option<&serde_json::Value> {
    judgements.iter().rev().find_map(|(_, it)| it.reply.updated_input.as_ref())
}

impl Run<'_> {
    /// What runs is the rewritten call, so the rules must pass that too. Gives the judgements of those that match it,
    /// and why they cannot judge it, if they cannot.
    pub(super) async fn rules_on_rewrite<'h>(
        self,
        input: &serde_json::Value,
        hooks: impl Iterator<Item = &'h Arc<Hook>>,
        warnings: &mut Vec<Warning>,
    ) -> (Judgements, Option<Fault>) {
        let hooks: Vec<&Arc<Hook>> = hooks.collect();
        let rewritten = self.event.rewritten(input);
        let views = Views::of(&rewritten, hooks.iter().copied());
        let subjects = views.subjects(&rewritten, self.engine.environment());
        let rules = select::select(hooks.iter().copied().filter(|hook| hook.is_rule()), &subjects, warnings);
        let mut judgements = self.all(&rules).await;
        judgements.retain(|(_, judgement)| judgement.report.matched.is_some());
        (judgements, if rules.is_empty() { None } else { views.fault.clone() })
    }

    /// Puts a rewrite into the shape in which the caller gave the input.
    pub(super) fn map_rewrite_back(self, job: Job, judgement: &mut Judgement) -> Result<(), String> {
        let is_moot = judgement.blocks();
        let Some(input) = judgement.reply.updated_input.take() else { return Ok(()) };
        if is_moot {
            return Ok(());
        }
        judgement.reply.updated_input = match &self.event.openhands {
            _ if job.subject.is_part && input == *job.subject.event.tool_input() => None,
            _ if job.subject.is_part => return Err("one file of a patch cannot be rewritten".to_owned()),
            _ if let Some(own) = &self.event.own => Some(own.call.rewrite(&input)?),
            // The hook has seen a `Monitor` as `Bash`. Claude Code drops such a rewrite, which a strict hook must not lose.
            _ if job.subject.event.tool_name() == Some("Bash") && self.event.tool_name() == Some("Monitor") => {
                if !job.hook.strict {
                    judgement.reply.decision.take_if(|decision| *decision == Decision::Allow);
                    return Ok(());
                }
                let mut whole = self.event.tool_input().clone();
                whole["command"] = input["command"].clone();
                Some(whole)
            }
            Some(payload) => {
                let get = |key| payload.get(key).unwrap_or(&serde_json::Value::Null);
                Some(TOOLS.rewrite(get("tool_name").as_str().unwrap_or_default(), get("tool_input"), &input)?)
            }
            None => Some(input),
        };
        Ok(())
    }
}
