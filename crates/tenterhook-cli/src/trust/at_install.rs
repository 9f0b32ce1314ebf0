//! The approval that `install` gives along with the entries.

use std::io::Write;

use anyhow::Context;
use tenterhook::Environment;
use tenterhook_core::trust::hook_file::{HookFile, Standing};

use super::review::{self, Review};
use crate::ui::terminal::{CAUTION, visible};

/// What the command line says about approving.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Given,
    NotGiven,
    DryRun,
}

/// Shows what is new about the file's hooks, and approves it if that may be done. Tells whether it is approved, or
/// would be. Unattended, only a first file goes without `--yes`: any later one could weaken a guard.
pub fn approve(
    out: &mut impl Write,
    file: &HookFile,
    consent: Consent,
    environment: &Environment,
) -> anyhow::Result<bool> {
    let review = Review::new(file, environment)?;
    let label = visible(&environment.label(&file.path)).into_owned();
    writeln!(out)?;
    if review.is_approved() {
        if consent != Consent::DryRun {
            file.renew(environment, &review.copies).context("cannot store the approval")?;
        }
        writeln!(out, "{label} is approved as it is.")?;
        review.write_errors(out, environment)?;
        return Ok(true);
    }
    review.write_changes(out, environment)?;
    let is_first = matches!(file.standing, Standing::Unapproved);
    let is_agreed = match consent {
        Consent::Given => true,
        Consent::NotGiven => review::ask(out)?.unwrap_or(is_first),
        Consent::DryRun => {
            writeln!(out, "Would approve {label}{}.", if is_first { "" } else { ", if you agree or add `--yes`" })?;
            return Ok(true);
        }
    };
    if is_agreed {
        file.approve(environment, &review.copies).context("cannot store the approval")?;
        writeln!(out, "Approved {label}.")?;
    } else {
        writeln!(out, "{CAUTION}Not approved.{CAUTION:#} To approve {label}, run `tenterhook trust`, or add `--yes`.")?;
    }
    Ok(is_agreed)
}
