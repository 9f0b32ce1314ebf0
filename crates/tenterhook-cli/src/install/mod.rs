//! `tenterhook install` and `uninstall`: make `hook` each agent's entry, and take it out again.

mod choice;

use std::io::Write;
use std::process::ExitCode;

use tenterhook::Environment;
use tenterhook_core::base::limits;

use crate::agents::profile::entry::{FileKind, Level};
use crate::agents::{self, Agent};
use crate::entry::{Group, Place, file, health};
use crate::project;
use crate::trust::at_install::{self, Consent};
use crate::trust::review::Review;
use crate::ui::terminal::{BAD, CAUTION, FAINT, visible};
use tenterhook_core::os::state;
use tenterhook_core::trust::hook_file::HookFile;
use tenterhook_core::trust::in_force;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tenterhook install
  tenterhook install --user --host claude-code --host codex
  tenterhook uninstall --dry-run")]
pub struct Args {
    /// The agent; repeatable [default: those that are found]
    #[arg(long = "host", value_name = "NAME", value_parser = agents::parser())]
    agents: Vec<&'static Agent>,
    /// Change the user's settings, for all projects, in place of this project's
    #[arg(long)]
    user: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Approve a hook file that has changed, without asking
    #[arg(long)]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Write,
    DryRun,
}

impl Args {
    fn consent(&self) -> Consent {
        match self.mode() {
            Mode::DryRun => Consent::DryRun,
            Mode::Write if self.yes => Consent::Given,
            Mode::Write => Consent::NotGiven,
        }
    }

    fn mode(&self) -> Mode {
        if self.dry_run { Mode::DryRun } else { Mode::Write }
    }
}

pub fn install(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment_to_set_up()?;
    let level = Level::from_user_flag(args.user);
    let agents = choice::to_install(&mut anstream::stdout(), &args.agents, level, &environment)?;
    anyhow::ensure!(!agents.is_empty(), "no agent was found; name one, as in `--host {}`", agents::ALL[0].name);
    let places = places(&args, &agents, &environment)?;
    // Only the level that was asked for: installing for the user must not approve whatever project this is.
    let hook_file = HookFile::here(&environment)
        .into_iter()
        .rfind(|file| file.project.is_none() == args.user && file.path.exists());
    // A hook file that cannot be reviewed stops the command before any settings change.
    if let Some(file) = &hook_file {
        Review::new(file, &environment)?;
    }

    let (out, hooks) = (&mut anstream::stdout().lock(), in_force::present_hooks(&environment));
    let mut status = ExitCode::SUCCESS;
    for agent in agents.iter().filter(|agent| !args.user && !agent.entry.has_project_level) {
        let cure = format!("tenterhook install --host {} --user", agent.name);
        writeln!(
            out,
            "{}: {CAUTION}not installed{CAUTION:#}, as it reads no hooks from a project; run `{cure}`",
            agent.title
        )?;
        if args.agents.contains(agent) {
            status = ExitCode::FAILURE;
        }
    }
    for place in &places {
        if !update_entry(out, place, &place.groups(&place.program(&environment)?, &hooks), args.mode(), &environment)? {
            if args.agents.contains(&place.agent) || agents::counts(place.agent, &environment) {
                status = ExitCode::FAILURE;
            }
            continue;
        }
        for obstacle in health::examine(place, &environment, &hooks).unwrap_or_default() {
            let (word, style) = if obstacle.is_problem() { ("to do", CAUTION) } else { ("note", FAINT) };
            writeln!(out, "  {style}{word}:{style:#} {}", visible(&obstacle.message))?;
        }
    }
    let Some(file) = hook_file else {
        writeln!(
            out,
            "\nThere is no hook file yet. `tenterhook init{}` writes one.",
            if args.user { " --user" } else { "" }
        )?;
        return Ok(status);
    };
    // Read anew, since a file that it includes may just have got an entry.
    if !at_install::approve(out, &file, args.consent(), &environment)? {
        status = ExitCode::FAILURE;
    }
    Ok(status)
}

pub fn uninstall(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment_to_set_up()?;
    let agents = choice::to_uninstall(&mut anstream::stdout(), &args.agents, &environment)?;
    let mut status = ExitCode::SUCCESS;
    for place in places(&args, &agents, &environment)? {
        if !update_entry(&mut anstream::stdout().lock(), &place, &[], args.mode(), &environment)? {
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

fn places(args: &Args, agents: &[&'static Agent], environment: &Environment) -> anyhow::Result<Vec<Place>> {
    if !args.user {
        project::enter_project(environment)?;
    }
    let with_this_level = agents.iter().filter(|agent| args.user || agent.entry.has_project_level);
    with_this_level.map(|agent| Place::new(agent, Level::from_user_flag(args.user), environment)).collect()
}

/// Makes these groups the entry in one file, says what became of it, and tells whether that went well.
fn update_entry(
    out: &mut impl Write,
    place: &Place,
    groups: &[Group],
    mode: Mode,
    environment: &Environment,
) -> anyhow::Result<bool> {
    let (title, label) = (place.agent.listed_title(), environment.label(&place.path));
    let label = visible(&label);
    match rewrite(place, groups, mode) {
        Ok(has_changed) => {
            let is_removal = groups.is_empty();
            let what = match mode {
                _ if !has_changed && is_removal => "there is no entry in",
                _ if !has_changed => "the entry is already in",
                Mode::Write if is_removal => "removed from",
                Mode::Write => "installed in",
                Mode::DryRun if is_removal => "would remove from",
                Mode::DryRun => "would install in",
            };
            writeln!(out, "{title}: {what} {label}")?;
            Ok(true)
        }
        Err(error) => {
            anstream::eprintln!(
                "{BAD}error:{BAD:#} {title}: {label} is left as it is: {}",
                visible(&format!("{error:#}"))
            );
            Ok(false)
        }
    }
}

/// Returns whether a file changes, or would change. If one of them cannot be, none is.
fn rewrite(place: &Place, groups: &[Group], mode: Mode) -> anyhow::Result<bool> {
    let mut changes = Vec::new();
    for (part, groups) in place.files(groups) {
        let change = match changed_text(&part, groups) {
            Err(error) if part.path != place.path => return Err(error.context(part.path.display().to_string())),
            change => change?,
        };
        changes.extend(change.map(|text| (part, text)));
    }
    if mode == Mode::Write {
        for (part, text) in &changes {
            write(part, text)?;
        }
    }
    Ok(!changes.is_empty())
}

fn changed_text(place: &Place, groups: &[Group]) -> anyhow::Result<Option<String>> {
    let old = match place.path.metadata() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        Ok(found) if !found.is_file() || found.len() > limits::CONFIG as u64 => {
            anyhow::bail!("it is no file of at most {} MiB", limits::CONFIG >> 20)
        }
        // Not decoded leniently, since writing that back would change bytes that are not ours.
        _ => std::fs::read_to_string(&place.path)?,
    };
    let new = file::with_entry(&old, &place.agent.entry, groups)?;
    Ok((new != old).then_some(new))
}

/// Replaces the file, or removes it if nothing is left in it.
fn write(place: &Place, text: &str) -> std::io::Result<()> {
    let (path, format) = (&place.path, &place.agent.entry);
    if !text.is_empty() {
        return state::replace(path, text);
    }
    match format.kind {
        FileKind::Json if path.is_symlink() => return state::replace(path, "{}\n"),
        FileKind::Toml if path.is_symlink() => return state::replace(path, ""),
        _ => {}
    }
    std::fs::remove_file(path)?;
    let own_folders = match place.level {
        Level::Project => format.project_file.matches('/').count(),
        Level::User => format.user_file.matches('/').count() + 1,
    };
    for folder in path.ancestors().skip(1).take(own_folders) {
        // This only succeeds if the folder is empty, and then it would make the agent seem to be in use.
        let _ = std::fs::remove_dir(folder);
    }
    Ok(())
}
