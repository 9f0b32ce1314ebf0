//! `init --adopt`: puts the hooks that Claude Code and OpenHands have under every agent.
//!
//! A hook leaves Claude Code's settings last, once the hook file has it, is approved, and has an entry that runs.
//! Wherever the work stops before that, Claude Code still runs the hook by itself.

mod edit;
mod hooks;
mod leftovers;
mod plan;
mod show;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};
use tenterhook::Environment;
use tenterhook_core::dialect::Dialect;
use tenterhook_core::os::state;
use tenterhook_core::trust::hook_file::{HookFile, Standing};
use tenterhook_core::trust::{in_force, pause};

use self::plan::Plan;
use super::Args;
use crate::agents::profile::entry::Level;
use crate::entry::{Place, health};
use crate::trust::review::{self, Review};
use crate::ui::terminal::visible;
use crate::{agents, install};

/// Whether `--adopt` would carry anything over.
pub fn has_work(file: &Path, level: Level, environment: &Environment) -> bool {
    Plan::new(file, level, environment).is_ok_and(|plan| plan.has_work())
}

pub fn run(args: &Args, file: &Path, environment: &Environment) -> anyhow::Result<ExitCode> {
    let out = &mut anstream::stdout();
    let plan = Plan::new(file, Level::from_user_flag(args.user), environment).context("nothing was changed")?;
    if !plan.has_work() && agents::found(environment).is_empty() {
        let flag = plan.level.flag();
        writeln!(
            out,
            "There is nothing to adopt, and no agent was found. Nothing was changed.\n\
             `tenterhook init{flag}` writes a starter hook file, and `tenterhook install --host NAME{flag}` connects an agent to it."
        )?;
        return Ok(if args.dry_run { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    show::plan(out, &plan, environment)?;
    let has_unreviewed = show_unreviewed(out, file, environment)?;
    if args.dry_run {
        show::diff(out, &plan, environment)?;
        writeln!(out, "\nThis was a dry run. Nothing was changed.")?;
        return Ok(ExitCode::SUCCESS);
    }
    if !args.yes && (plan.has_work() || has_unreviewed) {
        match review::ask(out)? {
            Some(true) => {}
            Some(false) => bail!("nothing was changed"),
            None if has_unreviewed => bail!(
                "nothing was changed, because that would also approve what {} has now; add `--yes` for that",
                environment.label(file)
            ),
            None => {}
        }
    }

    let stay = || {
        if plan.moved.is_empty() {
            return "the hook file is not in force yet; fix this and run the command again".to_owned();
        }
        format!("the hooks are still in {}; fix this and run the command again", environment.label(&plan.settings))
    };
    let status = put_in_force(out, &plan, environment).with_context(stay)?;
    if !plan.moved.is_empty() {
        ensure_that_the_entry_runs(plan.level, environment).with_context(stay)?;
        take_out_of_the_settings(&plan).with_context(stay)?;
        // The hook file may include the settings, and their approved copy would run the moved hooks a second time.
        approve(file, environment)?;
        writeln!(out, "Took the moved hooks out of {}.", visible(&environment.label(&plan.settings)))?;
    }
    show::next_steps(out, &plan, environment)?;
    Ok(status)
}

/// Shows what else an approval would cover, and tells whether that must not go through unattended. As with
/// `install`, a first file may.
fn show_unreviewed(out: &mut impl Write, file: &Path, environment: &Environment) -> anyhow::Result<bool> {
    let Some(known) = look_up(file, environment) else { return Ok(false) };
    let review = Review::new(&known, environment)?;
    if review.is_approved() {
        return Ok(false);
    }
    writeln!(out)?;
    review.write_changes(out, environment)?;
    Ok(!matches!(known.standing, Standing::Unapproved))
}

fn look_up(file: &Path, environment: &Environment) -> Option<HookFile> {
    HookFile::here(environment).into_iter().find(|known| known.path == file)
}

/// Writes the hook file, approves it, and installs the entries.
fn put_in_force(out: &mut impl Write, plan: &Plan, environment: &Environment) -> anyhow::Result<ExitCode> {
    writeln!(out)?;
    super::write_schema(out, &plan.file, environment)?;
    if plan.is_new || plan.new_text != plan.old_text {
        super::write(out, &plan.file, &plan.new_text, environment)?;
    }
    approve(&plan.file, environment)?;
    install::install(install::Args::for_found_agents(plan.level))
}

fn approve(file: &Path, environment: &Environment) -> anyhow::Result<()> {
    let known = look_up(file, environment).context("the hook file is gone")?;
    let review = Review::new(&known, environment)?;
    if review.is_approved() {
        return Ok(());
    }
    known.approve(environment, &review.copies).context("cannot store the approval")
}

fn ensure_that_the_entry_runs(level: Level, environment: &Environment) -> anyhow::Result<()> {
    let place = Place::new(agents::of_dialect(Dialect::ClaudeCode), level, environment)?;
    let obstacles = health::examine(&place, environment, &in_force::present_hooks(environment));
    let obstacles = obstacles.context("Claude Code has no entry")?;
    if let Some(problem) = obstacles.iter().find(|obstacle| obstacle.is_problem()) {
        bail!("Claude Code's entry would not run them: {}", problem.message);
    }
    if pause::minutes_left(environment, [environment.project()]).is_some() {
        bail!("tenterhook is paused here; `tenterhook pause 0` ends that");
    }
    Ok(())
}

/// The file is read anew, since it has just got its entry.
fn take_out_of_the_settings(plan: &Plan) -> anyhow::Result<()> {
    let text = edit::without(&std::fs::read_to_string(&plan.settings)?, &plan.moved)?;
    state::replace(&plan.settings, &text).with_context(|| format!("cannot write {}", plan.settings.display()))
}
