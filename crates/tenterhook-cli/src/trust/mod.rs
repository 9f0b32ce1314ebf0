//! `tenterhook trust`: review and approve the hook files for `hook`.

pub mod review;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Context;

use self::review::Review;
use crate::project;
use crate::ui::terminal::visible;
use tenterhook_core::trust::hook_file::HookFile;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tenterhook trust
  tenterhook trust --yes
  tenterhook trust --ignore")]
pub struct Args {
    /// Approve without asking, for scripts
    #[arg(long)]
    yes: bool,
    /// Have `hook` leave this project's file out, until it is approved
    #[arg(long)]
    ignore: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment()?;
    let (files, out) = (HookFile::here(&environment), &mut anstream::stdout());
    if args.ignore {
        let file = files.iter().rfind(|file| file.project.is_some()).context("this project has no hook file")?;
        file.ignore(&environment).context("cannot store the choice")?;
        writeln!(
            out,
            "{} is left out, rules too, until you run `tenterhook trust`.",
            visible(&environment.label(&file.path))
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    anyhow::ensure!(!files.is_empty(), "there is no hook file; `tenterhook init` writes one");
    let mut status = ExitCode::SUCCESS;
    for file in &files {
        let label = visible(&environment.label(&file.path)).into_owned();
        let review = Review::new(file, &environment)?;
        if review.is_approved() {
            writeln!(out, "{label} is approved as it is.")?;
            review.write_errors(out, &environment)?;
            continue;
        }
        if let Some(twin) = file.twin()
            && review.copies.is_empty()
        {
            let twin = visible(&twin.to_string_lossy()).into_owned();
            writeln!(out, "This worktree has no {label}. The approval of {twin} serves it, and stays.")?;
            continue;
        }
        review.write_diff(out, &environment)?;
        if review.copies.is_empty() {
            writeln!(out, "\n{label} is gone. Approving that takes its hooks out of force.")?;
        } else {
            writeln!(out, "\nThe hooks of {label}:")?;
            review.write_summary(out)?;
            writeln!(out, "{}", review::LIMIT)?;
            review.write_errors(out, &environment)?;
        }
        if args.yes || is_confirmed(out)? {
            file.approve(&environment, &review.copies).context("cannot store the approval")?;
            writeln!(out, "Approved {label}.")?;
        } else {
            writeln!(out, "Not approved.")?;
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

fn is_confirmed(out: &mut impl Write) -> anyhow::Result<bool> {
    anyhow::ensure!(std::io::stdin().is_terminal(), "approving needs a terminal, or `--yes`");
    write!(out, "Approve? [y/N] ")?;
    out.flush()?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
