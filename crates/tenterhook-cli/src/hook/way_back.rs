//! Lets an agent undo a checkout that has broken its guards. They would otherwise refuse that call like every other.

use std::sync::Arc;

use serde_json::json;
use tenterhook::{Decision, Engine, Event, HookReport, Outcome, Verdict, Warning};
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::Hook;
use tenterhook_core::trust::start::Start;

/// No guard that works has a reason to refuse this. It is only ever text.
const HARMLESS: &str = "git status";

/// `verdict` has blocked the call. `run` runs an engine, and `engine_of` makes one like `engine` of other hooks.
pub fn reconsider(
    mut verdict: Verdict,
    event: &Event,
    start: &Start,
    engine: &Engine,
    engine_of: impl Fn(HookSet) -> Engine,
    run: impl Fn(&Engine, &Event) -> Verdict,
) -> Verdict {
    let set = engine.hook_set();
    let line =
        event.tool_input()["command"].as_str().filter(|_| matches!(event.tool_name(), Some("Bash" | "PowerShell")));
    if !line.is_some_and(|line| start.is_led_back_to_by(line)) {
        let has_failed = set.lockout.is_some() || blockers(&verdict).any(|report| report.outcome == Outcome::Failed);
        if has_failed && let Some(branch) = start.branch_left() {
            verdict.refuse(format!("If the change of branch is the cause, `git checkout {branch}` leads back."));
        }
        return verdict;
    }

    let may_be_passed_over = |hook: &Hook| !hook.is_rule() && !hook.is_managed();
    let is_of =
        |report: &HookReport, hook: &Hook| report.name == hook.name && report.source == hook.source.document.label;
    let suspects = only(set, |hook| may_be_passed_over(hook) && blockers(&verdict).any(|report| is_of(report, hook)));
    // A shell or Python that cannot find a file exits 2, as a refusal does. Such a guard refuses anything.
    let on_harmless = run(&engine_of(suspects), &event.rewritten(&json!({"command": HARMLESS})));
    let failed = blockers(&verdict).filter(|report| report.outcome == Outcome::Failed);
    let broken: Vec<&HookReport> = failed.chain(blockers(&on_harmless)).collect();
    let is_broken = |hook: &Hook| may_be_passed_over(hook) && broken.iter().any(|report| is_of(report, hook));

    let mut sound = only(set, |hook| !is_broken(hook));
    if set.flaws.iter().any(|flaw| flaw.is_managed && flaw.closes_gates()) {
        sound.lockout.clone_from(&set.lockout);
    }
    if sound.hooks.len() == set.hooks.len() && sound.lockout == set.lockout {
        return verdict;
    }
    let mut verdict = run(&engine_of(sound), event);
    let message = "guards that do not work on this commit were passed over for a call that only leads back";
    verdict.warnings.push(Warning::new("way-back", message));
    verdict
}

fn blockers(verdict: &Verdict) -> impl Iterator<Item = &HookReport> {
    verdict.hooks.iter().filter(|report| report.decision == Some(Decision::Block))
}

/// Some of the set's hooks, without its lockout.
fn only(set: &HookSet, is_wanted: impl Fn(&Hook) -> bool) -> HookSet {
    HookSet {
        hooks: set.hooks.iter().filter(|hook| is_wanted(hook)).map(Arc::clone).collect(),
        settings: set.settings.clone(),
        warnings: set.warnings.clone(),
        ..HookSet::default()
    }
}
