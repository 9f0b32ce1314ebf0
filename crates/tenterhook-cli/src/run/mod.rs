//! `tenterhook run`: one event, and the verdict on it.

pub mod shorthand;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Context;
use tenterhook::{Engine, Event, Verdict};
use tenterhook_core::config::mode::Mode;
use tenterhook_core::event::read_payload;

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
    /// Read this agent's own payload from stdin, and give the verdict that `hook` would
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
    let (event, verdict) = match given {
        Some(event) => run_event(event, &engine)?,
        None => run_payload(from_stdin()?, args.agent, &engine)?,
    };
    let printed = if args.json {
        terminal::print_json(&verdict)
    } else {
        report::verdict(&mut anstream::stdout().lock(), &event, &verdict, engine.hook_set()).map_err(Into::into)
    };
    terminal::unless_unread(printed)?;
    Ok(ExitCode::from(if verdict.is_blocked() { 2 } else { 0 }))
}

fn run_event(event: Event, engine: &Engine) -> anyhow::Result<(Event, Verdict)> {
    let verdict = interrupt::block_on(engine.run(&event))?;
    Ok((event, verdict))
}

/// A payload with the signs of an agent is answered as under that agent, as if `--host` had named it.
fn run_payload(payload: Vec<u8>, named: Option<&'static Agent>, engine: &Engine) -> anyhow::Result<(Event, Verdict)> {
    let recognised = || agents::recognise(&read_payload(&payload).ok()?, engine.environment());
    let Some(agent) = named.or_else(recognised) else { return run_event(Event::from_json(payload)?, engine) };
    let answered = interrupt::block_on(dry_run::answer(agent, payload, engine, &mut Memory::default()))?;
    Ok((answered.event, answered.verdict))
}

fn from_stdin() -> anyhow::Result<Vec<u8>> {
    anyhow::ensure!(
        !std::io::stdin().is_terminal(),
        "no event: give one, as in --bash 'git push', or pipe its JSON in"
    );
    terminal::read_stdin().context("cannot read the event")
}
