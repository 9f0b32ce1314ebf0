//! `tenterhook hook`: what an agent starts.
//!
//! `answer` is the one way from a payload to a reply. Under a real agent it works in `live`'s surroundings, and for
//! `test` and `run` in `dry_run`'s.

pub mod answer;
pub mod claims;
pub mod command;
pub mod dry_run;
mod failure;
mod kept_entry;
mod live;
pub mod memory;
mod notices;
mod own_dirs;
mod surroundings;
mod transcript;
mod watchdog;
mod way_back;
