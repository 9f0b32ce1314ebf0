//! `tenterhook pause`: the way out of a lock-out.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Context;
use tenterhook::{AuditLog, Environment, Event, Verdict};
use tenterhook_core::audit::Judged;
use tenterhook_core::config::search::{self, Location};
use tenterhook_core::event::IdOrigin;

use crate::project;
use crate::ui::terminal::{visible, warn};
use tenterhook_core::trust::pause;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tenterhook pause
  tenterhook pause 60
  tenterhook pause 0")]
pub struct Args {
    /// How long to pause, up to 1440; 0 ends a pause
    #[arg(default_value_t = 15, value_parser = clap::value_parser!(u64).range(..=24 * 60))]
    minutes: u64,
}

pub fn run(Args { minutes }: Args) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(
        minutes == 0 || std::io::stdin().is_terminal(),
        "`pause` needs a terminal, so that an agent cannot pause its own hooks"
    );
    let environment = project::environment()?;
    pause::set(&environment, minutes).context("cannot store the pause; `tenterhook uninstall` is the other way out")?;

    let project = environment.project().to_string_lossy();
    log(Event::new("Pause").with("minutes", minutes), &environment);
    match minutes {
        0 => writeln!(std::io::stdout(), "Hooks run again in {}.", visible(&project))?,
        _ => writeln!(
            std::io::stdout(),
            "No hook runs in {} for {minutes} min. `tenterhook pause 0` ends that.",
            visible(&project)
        )?,
    }
    if minutes > 0
        && let Some(managed) = search::managed(&environment).filter(Location::exists)
    {
        writeln!(std::io::stdout(), "The managed hooks of {} run all the same.", managed.path.display())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes down that the user has switched hooks off or on in the project.
pub fn log(event: Event, environment: &Environment) {
    let event = event.with("cwd", &*environment.project().to_string_lossy());
    let judged = Judged {
        host: "tenterhook",
        event: &event,
        verdict: &Verdict::proceed(&event),
        origin: IdOrigin::Given,
        result_is_unclear: false,
    };
    if let Err(warning) = AuditLog::new(environment).record(judged) {
        warn(&warning.message);
    }
}
