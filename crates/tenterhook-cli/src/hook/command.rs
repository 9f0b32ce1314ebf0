//! `tenterhook hook`: what an agent starts. Whatever goes wrong, the agent gets a reply that it obeys.

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use futures_util::FutureExt;
use tenterhook::Environment;
use tenterhook_core::config::entry_ending::STRAY_ARGUMENT;
use tenterhook_core::os::paths;

use super::answer::{Entry, answer};
use super::live::Live;
use super::own_dirs::OwnDirs;
use super::watchdog;
use crate::agents::profile::answer::Reply;
use crate::agents::profile::entry::Level;
use crate::agents::{self, Agent};
use crate::ui::terminal;

#[derive(clap::Parser)]
#[command(
    after_help = "`tenterhook install` writes this command into each agent's settings. To try a hook yourself, use `run`.

Example:
  tenterhook hook --host codex --event PreToolUse < payload.json"
)]
pub struct Args {
    /// The agent that is asking
    #[arg(long, value_name = "NAME", value_parser = agents::parser())]
    host: &'static Agent,
    /// The event, for a payload that cannot be read. Without it, that is taken for a tool call and blocked
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The seconds that the agent waits; tenterhook answers before they are over [default: the agent's default]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: Option<u64>,
    /// This is the user's entry. With the project's beside it, each event still runs once
    #[arg(long)]
    user: bool,
    /// This is the managed entry. With others beside it, each event still runs once
    #[arg(long, conflicts_with = "user")]
    managed: bool,
    /// Ignored. It carries a message for agents that show the command of a hook that failed
    #[arg(long, value_name = "TEXT", num_args = 1.., allow_hyphen_values = true)]
    if_missing: Vec<String>,
    #[arg(hide = true, value_parser = [STRAY_ARGUMENT])]
    stray: Option<String>,
    #[command(flatten)]
    dirs: OwnDirs,
}

pub fn run(args: Args) -> ExitCode {
    let level = if args.managed { Level::Managed } else { Level::from_user_flag(args.user) };
    let entry = Entry { installed_for: args.host, level, event: args.event };
    let timeout = Duration::from_secs(args.timeout.unwrap_or_else(|| likely_sender(args.host).default_timeout));
    let margin = (timeout / 4).min(Duration::from_secs(5));

    // Hooks keep their own, earlier deadline.
    let last_moment = timeout - margin / 2;
    let late = entry.failure(&format!("it had no answer after {} ms", last_moment.as_millis()));
    watchdog::arm(last_moment, late.stdout, late.stderr);
    let reply = surviving_panics(&entry, || answer_stdin(&entry, &args.dirs, timeout - margin));
    watchdog::disarm();
    ExitCode::from(send(&reply))
}

/// Another agent that starts this one's entry may not wait as long.
fn likely_sender(owner: &'static Agent) -> &'static Agent {
    let is_running = |agent: &&Agent| agent.wire.telltale_var.is_some_and(|name| std::env::var_os(name).is_some());
    agents::borrowers(owner).find(is_running).unwrap_or(owner)
}

fn answer_stdin(entry: &Entry, dirs: &OwnDirs, time_limit: Duration) -> Reply {
    // A working directory that is gone still has its name in the shell that started us.
    let folder = match std::env::current_dir().or_else(|error| std::env::var_os("PWD").map(PathBuf::from).ok_or(error))
    {
        Ok(folder) => folder,
        Err(error) => return entry.failure(&format!("its working directory is unknown ({error})")),
    };
    let mut environment = Environment::current_in(paths::one_spelling(&folder));
    if entry.level == Level::User || dirs.are_named() {
        environment = dirs.apply(environment);
    }
    let live = |sender| Live::new(sender, entry.level, time_limit, environment.clone());
    answer(entry, terminal::read_stdin(), &environment, live)
        .now_or_never()
        .expect("live surroundings never yield")
        .reply
}

fn surviving_panics(entry: &Entry, answer: impl FnOnce() -> Reply) -> Reply {
    panic::catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        entry.failure(&format!("it panicked, which is a bug ({})", text.unwrap_or("no message")))
    })
}

/// Prints the reply, and gives the exit code.
fn send(reply: &Reply) -> u8 {
    let _ = std::io::stderr().write_all(reply.stderr.as_bytes());
    let line = if reply.stdout.is_empty() { String::new() } else { format!("{}\n", reply.stdout) };
    // If the reply is lost, the entry's own last resort must speak.
    std::io::stdout().write_all(line.as_bytes()).map_or(1, |()| reply.code)
}

#[cfg(test)]
mod tests {
    use tenterhook::Decision;

    use super::*;

    #[test]
    fn a_panic_blocks_a_gate_and_nothing_else() {
        for agent in agents::all() {
            let reply = |event: &str| {
                let event = agent.own_name(event).map(str::to_owned);
                let entry = Entry { installed_for: agent, level: Level::Project, event };
                surviving_panics(&entry, || panic!("boom"))
            };
            let gate = reply("PreToolUse");
            assert_eq!(agent.hear("PreToolUse", &gate).decision, Decision::Block, "{gate:?}");
            assert!(["boom", "tenterhook pause"].iter().all(|part| gate.stdout.contains(part)), "{gate:?}");
            assert_eq!(agent.hear("Stop", &reply("Stop")).decision, Decision::Proceed);
        }
    }
}
