//! `tenterhook trust`: review and approve the hook files for `hook`.

pub mod at_install;
pub mod review;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Context;
use tenterhook::{Environment, Event};
use tenterhook_core::trust::hook_file::HookFile;

use self::review::Review;
use crate::ui::terminal::visible;
use crate::{pause, project};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tenterhook trust
  tenterhook trust --yes
  tenterhook trust --ignore
  tenterhook trust --forget")]
pub struct Args {
    /// Approve without asking, for scripts
    #[arg(long)]
    yes: bool,
    /// Stop using this checkout's hook file, rules included, until you approve it
    #[arg(long)]
    ignore: bool,
    /// Withdraw every approval of this project's hook file, on all branches and in all worktrees
    #[arg(long, conflicts_with = "ignore")]
    forget: bool,
    /// With --forget: withdraw the approvals of your own hook file instead
    #[arg(long, requires = "forget")]
    user: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment()?;
    let (files, out) = (HookFile::here(&environment), &mut anstream::stdout());
    if args.ignore || args.forget {
        let lack = if args.user { "you have no hook file" } else { "this project has no hook file" };
        let file = files.iter().rfind(|file| file.project.is_none() == args.user).context(lack)?;
        if args.ignore {
            ignore(out, file, &environment)?;
        } else {
            forget(out, file, &environment)?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    anyhow::ensure!(!files.is_empty(), "there is no hook file; `tenterhook init` writes one");
    let mut status = ExitCode::SUCCESS;
    for file in &files {
        if !approve(out, file, &args, &environment)? {
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

/// Tells whether the file is approved afterwards.
fn approve(out: &mut impl Write, file: &HookFile, args: &Args, environment: &Environment) -> anyhow::Result<bool> {
    const UNSTORED: &str = "cannot store the approval";
    let label = visible(&environment.label(&file.path)).into_owned();
    let review = Review::new(file, environment)?;
    if review.is_approved() {
        // A person's word also frees running conversations from the guards that they began with.
        if args.yes || std::io::stdin().is_terminal() {
            file.approve(environment, &review.copies).context(UNSTORED)?;
        }
        writeln!(out, "{label} is approved as it is.")?;
        review.write_errors(out, environment)?;
        return Ok(true);
    }
    review.write_changes(out, environment)?;
    if !args.yes && !review::ask(out)?.context("approving needs a terminal, or `--yes`")? {
        writeln!(out, "Not approved.")?;
        return Ok(false);
    }
    file.approve(environment, &review.copies).context(UNSTORED)?;
    writeln!(out, "Approved {label}.")?;
    Ok(true)
}

fn ignore(out: &mut impl Write, file: &HookFile, environment: &Environment) -> anyhow::Result<()> {
    file.ignore(environment).context("cannot store the choice")?;
    log("Ignore", file, environment);
    let label = environment.label(&file.path);
    Ok(writeln!(out, "{} is left out here, rules too, until you run `tenterhook trust`.", visible(&label))?)
}

fn forget(out: &mut impl Write, file: &HookFile, environment: &Environment) -> anyhow::Result<()> {
    let label = visible(&environment.label(&file.path)).into_owned();
    if !file.has_a_record() {
        return Ok(writeln!(out, "{label} has no approval to forget.")?);
    }
    file.forget(environment).context("cannot remove the approvals")?;
    log("Forget", file, environment);
    Ok(writeln!(out, "Forgot every approval of {label}. Only its rules run until you run `tenterhook trust`.")?)
}

fn log(name: &str, file: &HookFile, environment: &Environment) {
    pause::log(Event::new(name).with("hook_file", &*file.path.to_string_lossy()), environment);
}
