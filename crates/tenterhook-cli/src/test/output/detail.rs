//! What went wrong in one cell: what was expected, what each hook printed, and why the verdict followed.

use std::io::{Result, Write};

use serde_json::{Value, json};
use tenterhook::{Decision, HookReport, Outcome};
use tenterhook_core::event::table;

use crate::test::Cell;
use crate::test::faults::Attack;
use crate::test::trial::Played;
use crate::ui::report;
use crate::ui::terminal::{BAD, CAUTION, GOOD, excerpt, visible};

pub fn write(out: &mut impl Write, cell: &Cell) -> Result<()> {
    if let Some(step) = cell.steps.last().filter(|step| !step.differences.is_empty()) {
        if cell.steps.len() > 1 {
            writeln!(out, "  in step {}, {}", cell.steps.len(), step.event)?;
        }
        return failure(out, step, cell.agent.title);
    }
    let leaks: Vec<&Attack> = cell.attacks.iter().filter(|attack| attack.gets_through).collect();
    for group in leaks.chunk_by(|one, other| one.cure == other.cure) {
        for leak in group {
            let subject = if cell.steps.len() > 1 { format!("step {}", leak.step) } else { "it".to_owned() };
            writeln!(out, "  {BAD}{subject} gets through {}{BAD:#}", visible(&leak.how))?;
            let unharmed = &cell.steps[leak.step - 1].heard.hooks;
            let had_blocked = |hook: &&HookReport| {
                unharmed.iter().any(|it| it.name == hook.name && it.decision == Some(Decision::Block))
            };
            // What a stand-in printed tells the user nothing.
            if !leak.is_sabotage {
                for hook in leak.heard.hooks.iter().filter(had_blocked) {
                    report::hook(out, hook)?;
                }
            }
        }
        writeln!(out, "  {GOOD}{:<10}{GOOD:#} {}", "cure", visible(group[0].cure.as_deref().unwrap_or_default()))?;
    }
    Ok(())
}

fn failure(out: &mut impl Write, step: &Played, agent: &str) -> Result<()> {
    for difference in &step.differences {
        let shown = &difference[..difference.floor_char_boundary(1000)];
        writeln!(out, "  {BAD}{}{BAD:#}", visible(shown))?;
    }
    for hook in &step.heard.hooks {
        report::hook(out, hook)?;
    }
    for text in &step.heard.for_model {
        excerpt(out, 2, "to model", text)?;
    }
    excerpt(out, 2, "why", &why(step, agent))?;
    for warning in &step.heard.warnings {
        writeln!(out, "  {CAUTION}warning[{}]{CAUTION:#}: {}", warning.code, visible(&warning.message))?;
    }
    Ok(())
}

fn why(step: &Played, agent: &str) -> String {
    let (hooks, decision) = (&step.heard.hooks, step.heard.decision);
    let strongest = hooks.iter().filter_map(|hook| Some((hook.decision?, hook))).max_by_key(|(asked, _)| *asked);
    let with = |outcome: Outcome| hooks.iter().find(|hook| hook.outcome == outcome);
    match strongest {
        _ if decision == Decision::Block && strongest.is_none() => "tenterhook itself refuses the call".to_owned(),
        _ if hooks.is_empty() => "no hook that this agent runs matches the event".to_owned(),
        Some(_) if !table::spec(&step.event).block.decides() => format!("no hook can block {}", step.event),
        Some((asked, hook)) if asked != decision => {
            format!("`{}` wants `{asked}`, which under {agent} comes to `{decision}`", hook.name)
        }
        Some((_, hook)) if hook.outcome == Outcome::Failed => format!("`{}` failed, and that blocks", hook.name),
        Some((_, hook)) => format!("`{}` decided so", hook.name),
        None if let Some(hook) = with(Outcome::Failed) => format!("`{}` failed, and that does not block", hook.name),
        None if let Some(hook) = with(Outcome::Background) => {
            format!("`{}` runs in the background, where it has no say", hook.name)
        }
        None => "no hook objects".to_owned(),
    }
}

/// What two cells must share for one to be shown in place of both.
pub fn gist(cell: &Cell) -> Value {
    let leaks: Vec<_> =
        cell.attacks.iter().filter(|it| it.gets_through).map(|it| (it.step, &it.how, &it.cure)).collect();
    let failed = cell.steps.last().filter(|step| !step.differences.is_empty()).map(|step| {
        let hooks: Vec<_> = step.heard.hooks.iter().map(|it| (&it.name, it.outcome, &it.stdout, &it.stderr)).collect();
        json!([cell.steps.len(), step.differences, hooks, step.heard.warnings, why(step, cell.agent.name)])
    });
    json!([leaks, failed])
}
