//! The command's reader of the audit log, compiled in from where it lives.

#![allow(dead_code, reason = "the command uses more of it")]

#[path = "../../crates/tenterhook-cli/src/log/detail.rs"]
pub mod detail;
#[path = "../../crates/tenterhook-cli/src/log/files.rs"]
mod files;
#[path = "../../crates/tenterhook-cli/src/log/filter.rs"]
mod filter;
#[path = "../../crates/tenterhook-cli/src/log/folders.rs"]
pub mod folders;
#[path = "../../crates/tenterhook-cli/src/log/pairing.rs"]
mod pairing;
#[path = "../../crates/tenterhook-cli/src/log/parse.rs"]
mod parse;
#[path = "../../crates/tenterhook-cli/src/log/project.rs"]
mod project;
#[path = "../../crates/tenterhook-cli/src/log/reader.rs"]
pub mod reader;
#[path = "../../crates/tenterhook-cli/src/log/record.rs"]
mod record;
#[path = "../../crates/tenterhook-cli/src/log/stats.rs"]
pub mod stats;
#[path = "../../crates/tenterhook-cli/src/log/table.rs"]
pub mod table;

fn warn(_message: &str) {}
