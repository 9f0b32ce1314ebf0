//! The `tenterhook` command.

#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

mod cases;
mod check;
mod commands;
mod entry;
mod guard;
mod hosts;
mod interrupt;
mod log;
mod report;
mod shorthand;
mod sources;
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
mod start;
mod state;
mod terminal;
mod watchdog;

use std::process::ExitCode;

use crate::terminal::{BAD, visible};

fn main() -> ExitCode {
    let command = match commands::parse() {
        Ok(command) => command,
        Err(error) => {
            let _ = error.print();
            // Not clap's usual 2, which here means "blocked".
            return ExitCode::from(u8::from(error.use_stderr()));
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
