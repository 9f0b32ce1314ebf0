//! `tenterhook install` and `uninstall`: make `hook` each agent's entry, and take it out again.

mod changes;
mod choice;
mod managed;

use std::io::Write;
use std::process::ExitCode;

use tenterhook::Environment;

use self::changes::Changes;
use crate::agents::profile::entry::{Level, Obstacle};
use crate::agents::profile::managed::Wanted;
use crate::agents::{self, Agent};
use crate::entry::{Group, Place, health, last_resort, soundness};
use crate::project;
use crate::trust::at_install::{self, Consent};
use crate::trust::review::Review;
use crate::ui::terminal::{BAD, CAUTION, FAINT, visible};
use tenterhook_core::config::hook::{Hook, SourceKind};
use tenterhook_core::trust::hook_file::HookFile;
use tenterhook_core::trust::in_force;

#[derive(clap::Args, Default)]
#[command(after_help = "\
Examples:
  tenterhook install
  tenterhook install --user --host claude-code --host codex
  tenterhook install --how-to-get 'Run scripts/setup, or ask in #platform.'
  sudo tenterhook install --managed")]
pub struct Args {
    /// The agent; repeatable [default: those that are found, or with --managed all]
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',', value_parser = agents::parser())]
    agents: Vec<&'static Agent>,
    /// Change your own settings, for all projects, instead of this project's
    #[arg(long)]
    user: bool,
    /// Change the agents' managed settings, for every user of this machine; needs an administrator's rights
    #[arg(long, conflicts_with = "user")]
    managed: bool,
    /// What a teammate without tenterhook is told; '' for the default text [default: keep the current text]
    #[arg(long, value_name = "TEXT", value_parser = last_resort::parse_words, allow_hyphen_values = true)]
    how_to_get: Option<String>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Approve a hook file that has changed, without asking
    #[arg(long)]
    yes: bool,
}

/// The flags of `install`, less those that mean nothing here.
#[derive(clap::Args)]
#[command(mut_arg("how_to_get", |arg| arg.hide(true)), mut_arg("yes", |arg| arg.hide(true)))]
#[command(after_help = "\
Examples:
  tenterhook uninstall --dry-run
  tenterhook uninstall --user --host codex")]
pub struct UninstallArgs {
    #[command(flatten)]
    args: Args,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Write,
    DryRun,
}

impl Args {
    /// As the command without flags, or with `--user` alone.
    pub fn for_found_agents(level: Level) -> Self {
        Self { user: level == Level::User, ..Self::default() }
    }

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
    if args.managed {
        return managed::install(&args);
    }
    let environment = project::environment_to_set_up()?;
    let level = Level::from_user_flag(args.user);
    let agents = choice::to_install(&mut anstream::stdout(), &args.agents, level, &environment)?;
    anyhow::ensure!(!agents.is_empty(), agents::none_found(level));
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
        let cure = agent.install_command(Level::User);
        writeln!(
            out,
            "{}: {CAUTION}not installed{CAUTION:#}, as it reads no hooks from a project; run `{cure}`",
            agent.title
        )?;
        if args.agents.contains(agent) {
            status = ExitCode::FAILURE;
        }
    }
    for place in places {
        let place = &with_words(place, &args, &environment);
        let groups = place.groups(&place.program(&environment)?, &hooks);
        if !update_entry(out, place, &groups, args.mode(), &environment)? {
            if args.agents.contains(&place.agent) || agents::counts(place.agent, &environment) {
                status = ExitCode::FAILURE;
            }
            continue;
        }
        write_obstacles(out, &health::examine(place, &environment, &hooks).unwrap_or_default())?;
    }
    let Some(file) = hook_file else {
        writeln!(out, "\nThere is no hook file yet. `tenterhook init{}` writes one.", level.flag())?;
        return Ok(status);
    };
    // Read anew, since a file that it includes may just have got an entry.
    if !at_install::approve(out, &file, args.consent(), &environment)? {
        status = ExitCode::FAILURE;
    }
    Ok(status)
}

pub fn uninstall(UninstallArgs { args }: UninstallArgs) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(args.how_to_get.is_none(), "`--how-to-get` is for `install`");
    if args.managed {
        return managed::uninstall(&args);
    }
    let environment = project::environment_to_set_up()?;
    let agents = choice::to_uninstall(&mut anstream::stdout(), &args.agents, &environment)?;
    let mut status = ExitCode::SUCCESS;
    for place in places(&args, &agents, &environment)? {
        if !update_entry(&mut anstream::stdout().lock(), &place, &[], args.mode(), &environment)? {
            status = ExitCode::FAILURE;
        }
    }
    // These may have been an agent's own until `init --adopt`, and nothing moves them back.
    let is_moved = |hook: &Hook| hook.source.kind == SourceKind::HookFile && !hook.is_rule() && !hook.is_managed();
    if let Some(hook) = in_force::present_hooks(&environment).hooks.iter().rfind(|hook| is_moved(hook)) {
        let file = visible(&hook.source.document.label);
        writeln!(
            anstream::stdout(),
            "The hooks in {file} stay there, and do not run under an agent without an entry."
        )?;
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

/// Gives the entry the words of the flag, or else those that it has. A new one takes those of the other agents' entries.
fn with_words(mut place: Place, args: &Args, environment: &Environment) -> Place {
    let of_the_others = || {
        let others = agents::all().filter_map(|agent| Place::new(agent, place.level, environment).ok());
        others.filter_map(|other| soundness::how_to_get(&other)).find(|words| !words.is_empty())
    };
    let words = args.how_to_get.clone().or_else(|| soundness::how_to_get(&place)).or_else(of_the_others);
    place.how_to_get = words.unwrap_or_default();
    place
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
    let changes = match rewrite(place, groups, mode) {
        Ok(changes) => changes,
        Err(error) => {
            let cause = format!("{error:#}");
            anstream::eprintln!("{BAD}error:{BAD:#} {title}: {label} is left as it is: {}", visible(&cause));
            return Ok(false);
        }
    };
    let is_removal = groups.is_empty();
    let what = match mode {
        _ if changes.is_empty() && is_removal => "there is no entry in",
        _ if changes.is_empty() => "the entry is already in",
        Mode::Write if is_removal => "removed from",
        Mode::Write => "installed in",
        Mode::DryRun if is_removal => "would remove from",
        Mode::DryRun => "would install in",
    };
    writeln!(out, "{title}: {what} {label}")?;
    if let Some(setting) = changes.added_setting {
        let (name, file) = (setting.name(), setting.file);
        match setting.wanted {
            Wanted::Flag(flag) => {
                writeln!(out, "  with `{name}` {flag} in {file}, so that no user or project can switch hooks off")?;
            }
            Wanted::Item(item) => writeln!(out, "  with `{item}` under `{name}` in {file}")?,
        }
    }
    Ok(true)
}

fn rewrite<'a>(place: &'a Place, groups: &[Group], mode: Mode) -> anyhow::Result<Changes<'a>> {
    let changes = Changes::plan(place, groups)?;
    if mode == Mode::Write {
        match changes.write() {
            Err(error) if place.level == Level::Managed && error.kind() == std::io::ErrorKind::PermissionDenied => {
                anyhow::bail!("{error}; {}", managed::AS_ADMINISTRATOR)
            }
            written => written?,
        }
    }
    Ok(changes)
}

fn write_obstacles(out: &mut impl Write, obstacles: &[Obstacle]) -> std::io::Result<()> {
    for obstacle in obstacles {
        let (word, style) = if obstacle.is_problem() { ("to do", CAUTION) } else { ("note", FAINT) };
        writeln!(out, "  {style}{word}:{style:#} {}", visible(&obstacle.message))?;
    }
    Ok(())
}
