//! A verdict, for people: what each hook said, and what the agent would do.

use std::io::{Result, Write};

use tenterhook::{Decision, Event, HookReport, Outcome, Verdict};
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::shorten;
use tenterhook_core::event::table::{self, Block};

use crate::ui::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, excerpt, visible};

pub fn verdict(out: &mut impl Write, event: &Event, verdict: &Verdict, set: &HookSet) -> Result<()> {
    let input = event.tool_input();
    let subject =
        [&input["command"], &input["file_path"]].into_iter().chain(event.get("prompt")).find_map(|it| it.as_str());
    let title: Vec<String> =
        [Some(event.name()), event.tool_name(), subject].into_iter().flatten().map(shorten).collect();
    writeln!(out, "{STRONG}{}{STRONG:#}\n", visible(&title.join("  ")))?;
    match (verdict.hooks.len(), set.hooks.len()) {
        (0, 0) => writeln!(out, "  No hooks are loaded.")?,
        (0, 1) => writeln!(out, "  The one hook that was found does not match.")?,
        (0, loaded) => writeln!(out, "  None of the {loaded} hooks matches.")?,
        _ => {
            for report in &verdict.hooks {
                hook(out, report)?;
            }
        }
    }

    let style = match verdict.decision {
        Decision::Block => BAD,
        Decision::Ask | Decision::Defer => CAUTION,
        Decision::Proceed | Decision::Allow => GOOD,
    };
    let halt = if verdict.halt { " The turn ends." } else { "" };
    writeln!(out, "\n{style}{}{style:#}: {}{halt}", verdict.decision, consequence(verdict))?;
    for text in &verdict.for_model {
        excerpt(out, 2, "to model", text)?;
    }
    for text in &verdict.for_user {
        excerpt(out, 2, "to user", text)?;
    }
    let replacements = [("new input", &verdict.updated_input), ("new output", &verdict.updated_output)];
    for (label, value) in replacements.into_iter().filter_map(|(label, value)| Some((label, value.as_ref()?))) {
        excerpt(out, 2, label, &value.to_string())?;
    }
    for (key, value) in &verdict.extras {
        excerpt(out, 2, key, &value.to_string())?;
    }
    for warning in &verdict.warnings {
        writeln!(out, "\n{CAUTION}warning[{}]{CAUTION:#}: {}", warning.code, visible(&warning.message))?;
    }
    Ok(())
}

/// One hook's outcome, with what it printed.
pub fn hook(out: &mut impl Write, report: &HookReport) -> Result<()> {
    let (word, style) = match (report.outcome, report.decision) {
        _ if report.warned => ("warn".to_owned(), CAUTION),
        (Outcome::Decided, Some(Decision::Block)) => ("block".to_owned(), BAD),
        (Outcome::Decided, Some(decision)) => (decision.to_string(), CAUTION),
        (Outcome::Failed, _) => ("failed".to_owned(), BAD),
        (Outcome::Passed, _) => ("passed".to_owned(), GOOD),
        (outcome, _) => (outcome.to_string(), FAINT),
    };
    let exit = report.exit_code.map(|code| format!("exit {code}, ")).unwrap_or_default();
    let (name, source) = (visible(&report.name), visible(&report.source));
    writeln!(out, "  {style}{word:<10}{style:#} {name}  {FAINT}{source}, {exit}{:.0} ms{FAINT:#}", report.duration_ms)?;
    let reason = report.reason.as_deref().unwrap_or_default();
    excerpt(out, 4, "reason", reason)?;
    excerpt(out, 4, "matched", report.matched.as_deref().unwrap_or_default())?;
    for (label, text) in [("stdout", &report.stdout), ("stderr", &report.stderr)] {
        if !reason.ends_with(text.trim()) {
            excerpt(out, 4, label, text)?;
        }
    }
    Ok(())
}

fn consequence(verdict: &Verdict) -> &'static str {
    let spec = table::spec(&verdict.event);
    match (verdict.decision, spec.block) {
        (Decision::Block, _) if spec.gate => "the agent does not make the call.",
        (Decision::Block, Block::KeepsWorking) => "the agent keeps working.",
        (Decision::Block, Block::DropsPrompt) => "the agent drops the prompt.",
        (Decision::Block, _) => "the action does not happen.",
        (Decision::Ask, _) => "the agent asks the user first.",
        (Decision::Defer, _) => "the agent puts the call off until the conversation is resumed.",
        (Decision::Allow, _) => "the agent goes ahead without asking.",
        (Decision::Proceed, _) if spec.gate => "no hook stops the call; the agent's own permissions decide.",
        (Decision::Proceed, Block::KeepsWorking) => "the agent stops.",
        (Decision::Proceed, _) => "the agent goes on.",
    }
}
