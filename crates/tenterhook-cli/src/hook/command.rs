//! `tenterhook hook`: what an agent starts. Whatever goes wrong, the agent gets a reply that it obeys.

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use tenterhook::Environment;

use crate::agents::{Host, Reply};
use crate::hook::serve::{Caller, serve};
use crate::hook::watchdog;

#[derive(clap::Parser)]
#[command(
    after_help = "`tenterhook install` writes this command into each agent's settings. To try a hook yourself, use `run`.

Example:
  tenterhook hook --host codex --event PreToolUse < payload.json"
)]
pub struct Args {
    /// The agent that is asking
    #[arg(long, value_name = "NAME")]
    host: Host,
    /// The event, for a payload that cannot be read. Without it, that is taken for a tool call and blocked
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The seconds that the agent waits; tenterhook answers before they are over [default: the agent's default]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: Option<u64>,
    /// This is the user's entry. With the project's beside it, each event still runs once
    #[arg(long)]
    user: bool,
}

pub fn run(args: Args) -> ExitCode {
    // Copilot starts Claude Code's entry too, and waits the least.
    let default =
        if std::env::var_os("COPILOT_CLI").is_some() { Host::Copilot } else { args.host }.profile().default_timeout;
    let timeout = Duration::from_secs(args.timeout.unwrap_or(default));
    let margin = (timeout / 4).min(Duration::from_secs(5));
    let caller = Caller { host: args.host, event: args.event, is_users: args.user, time_limit: timeout - margin };

    // Hooks keep their own, earlier deadline.
    let last_moment = timeout - margin / 2;
    let late = caller.failure(&format!("it had no answer after {} ms", last_moment.as_millis()));
    watchdog::arm(last_moment, late.stdout, late.stderr);
    let reply = surviving_panics(&caller, || {
        // A working directory that is gone still has its name in the shell that started us.
        let folder = std::env::current_dir().or_else(|error| std::env::var_os("PWD").map(PathBuf::from).ok_or(error));
        match folder {
            Ok(folder) => serve(caller.clone(), Environment::current_in(folder), crate::ui::terminal::read_stdin()),
            Err(error) => caller.failure(&format!("its working directory is unknown ({error})")),
        }
    });
    watchdog::disarm();
    ExitCode::from(send(&reply))
}

fn surviving_panics(caller: &Caller, serve: impl FnOnce() -> Reply) -> Reply {
    panic::catch_unwind(AssertUnwindSafe(serve)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        caller.failure(&format!("it panicked, which is a bug ({})", text.unwrap_or("no message")))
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
    use super::*;

    #[test]
    fn a_panic_blocks_a_gate_and_nothing_else() {
        for host in Host::ALL {
            let reply = |event: &str| {
                let caller = Caller {
                    host,
                    event: host.own_name(event).map(str::to_owned),
                    is_users: false,
                    time_limit: Duration::ZERO,
                };
                surviving_panics(&caller, || panic!("boom")).stdout
            };
            let gate = reply("PreToolUse");
            assert!(["\"deny\"", "boom", "tenterhook pause"].iter().all(|part| gate.contains(part)), "{gate}");
            assert!(!reply("Stop").contains("decision"));
        }
    }
}
