//! The `tenterhook` command. Each subcommand has the folder of its name.

mod agents;
mod carry;
mod check;
mod doctor;
mod entry;
mod hook;
mod init;
mod install;
mod log;
mod pause;
mod project;
mod run;
mod test;
mod trust;
mod ui;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::ui::completions;
use crate::ui::terminal::{self, BAD, visible};

/// One engine for the hooks of coding agents: run one hook set under every agent, test it, and audit it.
#[derive(Parser)]
#[command(
    name = "tenterhook",
    version,
    after_help = "A hook exits 0 to succeed and 2 to block. Exit 1 does not block.

Examples:
  tenterhook run --bash 'git push --force'    what would this project's hooks say?
  tenterhook check                            what is wrong with them?
  tenterhook init && tenterhook install       one guard under every agent"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a commented starter hook file, with its tests
    Init(init::Args),
    /// Connect your agents to the hook file, and approve it
    Install(install::Args),
    /// Check that each agent is connected and guarded
    Doctor(doctor::Args),
    /// Run the hooks for one event and show the verdict
    Run(run::Args),
    /// Find faults in hooks and their scripts without running them
    Check(check::command::Args),
    /// Run the cases in .tenterhook/tests as each agent would, without a model
    Test(test::command::Args),
    /// Show what agents did, what was stopped, and by which hook
    Log(log::command::Args),
    /// Review and approve the hook files
    Trust(trust::Args),
    /// Switch the hooks off in this project for a while
    Pause(pause::Args),
    /// Take tenterhook out of your agents' settings
    Uninstall(install::UninstallArgs),
    /// Answer one event in an agent's own protocol; agents start this
    Hook(hook::command::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

fn parse() -> Result<Command, clap::Error> {
    // `hook` starts for every tool call, and setting up the other commands' flags would take longer than its work.
    let is_hook = std::env::args_os().nth(1).is_some_and(|word| word == "hook");
    match is_hook.then(|| hook::command::Args::try_parse_from(std::env::args_os().skip(1))) {
        Some(Ok(args)) => Ok(Command::Hook(args)),
        _ => Ok(Cli::try_parse()?.command),
    }
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(args),
            Self::Init(args) => init::run(args),
            Self::Install(args) => install::install(args),
            Self::Uninstall(args) => install::uninstall(args),
            Self::Trust(args) => trust::run(args),
            Self::Pause(args) => pause::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Completions(args) => completions::run(args, Cli::command()),
            Self::Hook(args) => Ok(hook::command::run(args)),
            Self::Check(args) => check::command::run(args),
            Self::Test(args) => test::command::run(args),
            Self::Log(args) => log::command::run(args),
        }
    }
}

fn main() -> ExitCode {
    tenterhook_core::os::name_services::keep_to_built_in();
    let command = match parse() {
        Ok(command) => command,
        Err(error) => {
            let _ = error.print();
            // Not clap's usual 2, which here means "blocked".
            return if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    match command.run() {
        Ok(status) => status,
        Err(error) if terminal::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            anstream::eprintln!("{BAD}error:{BAD:#} {}", visible(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
