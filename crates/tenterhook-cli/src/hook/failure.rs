//! What is said when a failure, and no decision, stops a call.

use tenterhook::{Decision, Event, HookReport, Outcome, Verdict};
use tenterhook_core::config::HookSet;

const TRY_A_PAUSE: &str = "If this keeps good work from being done, the user can run `tenterhook pause` in a terminal.";

const ASK_AN_ADMINISTRATOR: &str = "That is in the managed hook file, which only an administrator can fix.";

/// A gate blocks, and any other event tells the user.
pub fn without_hooks(event: &Event, cause: &str) -> Verdict {
    let mut verdict = Verdict::proceed(event);
    if event.spec().gate {
        verdict.refuse(format!("tenterhook could not check this call, so it is blocked: {cause}. {TRY_A_PAUSE}"));
    } else {
        verdict.for_user.push(format!("tenterhook could not run the hooks for {}: {cause}.", event.name()));
    }
    verdict
}

/// What can be done about a block that comes of a failure or a flaw, and not of a decision.
pub fn advice(verdict: &Verdict, set: &HookSet) -> Option<&'static str> {
    let failed: Vec<&HookReport> = verdict.hooks.iter().filter(|hook| blocks_by_failing(hook)).collect();
    if !verdict.is_blocked() || failed.is_empty() && set.lockout.is_none() {
        return None;
    }
    let mut managed = set.hooks.iter().filter(|hook| hook.is_managed());
    let is_managed = set.flaws.iter().any(|flaw| flaw.is_managed && flaw.closes_gates())
        || managed.any(|hook| failed.iter().any(|report| report.source == hook.source.document.label));
    Some(if is_managed { ASK_AN_ADMINISTRATOR } else { TRY_A_PAUSE })
}

fn blocks_by_failing(hook: &HookReport) -> bool {
    hook.outcome == Outcome::Failed && hook.decision == Some(Decision::Block)
}
