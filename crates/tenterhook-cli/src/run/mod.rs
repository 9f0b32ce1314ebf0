//! `tenterhook run`: one event, and the verdict on it.

pub mod shorthand;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Context;
use tenterhook::{Engine, Event, Warning};
use tenterhook_core::config::flaw::closest;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::event::table;

use crate::agents::{self, Agent};
use crate::hook::dry_run;
use crate::hook::memory::Memory;
use crate::project;
use crate::project::sources::Sources;
use crate::run::shorthand::Shorthand;
use crate::ui::{interrupt, report, terminal};

#[derive(clap::Args)]
#[command(after_help = "\
Exit status: 2 if the decision is `block`, 1 for an error of tenterhook's own, else 0.

Examples:
  tenterhook run --bash 'git push --force'
  tenterhook run --read .env --config .claude/settings.json --strict
  tenterhook run --event Stop
  tenterhook run --json < event.json")]
pub struct Args {
    /// Print the verdict as one line of JSON
    #[arg(long)]
    json: bool,
    /// Read the event as this agent's own payload, and give the verdict as `hook` would under it
    #[arg(long = "host", value_name = "NAME", conflicts_with_all = ["subject", "event"], value_parser = agents::parser())]
    agent: Option<&'static Agent>,
    #[command(flatten)]
    shorthand: Shorthand,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment()?;
    let given = args.shorthand.event(&environment)?;
    let set = args.sources.load(&environment)?.finish(Mode::strict_if(args.sources.strict));
    let engine = Engine::builder(environment).build_with(set);
    let (event, mut verdict) = if let Some(agent) = args.agent {
        let answered = interrupt::block_on(dry_run::answer(agent, from_stdin()?, &engine, &mut Memory::default()))?;
        (answered.event, answered.verdict)
    } else {
        let event = match given {
            Some(event) => event,
            None => Event::from_json(from_stdin()?)?,
        };
        let verdict = interrupt::block_on(engine.run(&event))?;
        (event, verdict)
    };
    if table::find(event.name()).is_none() {
        let meant = closest(event.name(), table::EVENTS.iter().map(|spec| spec.name));
        let meant = meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        let message = format!("`{}` is no known event, so no hook can block it{meant}", event.name());
        verdict.warnings.push(Warning::new("unknown-event", message));
    }
    let printed = if args.json {
        terminal::print_json(&verdict)
    } else {
        report::verdict(&mut anstream::stdout().lock(), &event, &verdict, engine.hook_set()).map_err(Into::into)
    };
    terminal::unless_unread(printed)?;
    Ok(ExitCode::from(if verdict.is_blocked() { 2 } else { 0 }))
}

fn from_stdin() -> anyhow::Result<Vec<u8>> {
    anyhow::ensure!(
        !std::io::stdin().is_terminal(),
        "no event: give one, as in --bash 'git push', or pipe its JSON in"
    );
    terminal::read_stdin().context("cannot read the event")
}
