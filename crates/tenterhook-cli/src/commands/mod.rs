//! One module for each subcommand.

mod check;
mod completions;
mod doctor;
mod hook;
mod init;
mod install;
mod log;
mod pause;
mod run;
mod test;
mod trust;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the hooks for one event and show the verdict
    Run(run::Args),
    /// Write a commented starter hook file, with its tests
    Init(init::Args),
    /// Put the hook file under your agents, and approve it
    Install(install::Args),
    /// Take tenterhook out of your agents' settings
    Uninstall(install::Args),
    /// Review and approve the hook files
    Trust(trust::Args),
    /// Switch the hooks off in this project for some minutes
    Pause(pause::Args),
    /// Say for each agent whether its entry is there, trusted and able to start
    Doctor(doctor::Args),
    /// Answer one event in an agent's own protocol; agents start this
    Hook(hook::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Find faults in hooks and their scripts without running them
    Check(check::Args),
    /// Judge the cases in .tenterhook/tests under each agent, without a model
    Test(test::Args),
    /// Read the audit log: what was called, what was stopped, and what came of it
    Log(log::Args),
}

pub fn parse() -> Result<Command, clap::Error> {
    // `hook` starts for every tool call, and setting up the other commands' flags would take longer than its work.
    let is_hook = std::env::args_os().nth(1).is_some_and(|word| word == "hook");
    match is_hook.then(|| hook::Args::try_parse_from(std::env::args_os().skip(1))) {
        Some(Ok(args)) => Ok(Command::Hook(args)),
        _ => Ok(Cli::try_parse()?.command),
    }
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(args),
            Self::Init(args) => init::run(args),
            Self::Install(args) => install::install(args),
            Self::Uninstall(args) => install::uninstall(args),
            Self::Trust(args) => trust::run(args),
            Self::Pause(args) => pause::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Hook(args) => Ok(hook::run(args)),
            Self::Check(args) => check::run(args),
            Self::Test(args) => test::run(args),
            Self::Log(args) => log::run(args),
        }
    }
}
