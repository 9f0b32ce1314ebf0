//! One module for each subcommand.

mod check;
mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// One engine for the hooks of coding agents: run one hook set under every agent, test it, and audit it.
#[derive(Parser)]
#[command(
    name = "tenterhook",
    version,
    after_help = "A hook exits 0 to succeed and 2 to block. Exit 1 does not block."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the hooks for one event and show the verdict
    Run(run::Args),
    /// Find faults in hooks and their scripts without running them
    Check(check::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(args),
            Self::Check(args) => check::run(args),
        }
    }
}
