//! `tenterhook hook`: what an agent starts.

pub mod command;
pub mod memory;
pub mod serve;
mod watchdog;
