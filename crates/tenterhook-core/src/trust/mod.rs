//! Which hooks may start: what the user has approved, what a conversation began with, and where they have paused.

mod birth;
pub mod embedded;
pub mod held;
mod held_rules;
mod history;
pub mod hook_file;
pub mod in_force;
pub mod outline;
pub mod pause;
mod record;
mod script_copies;
mod scripts;
pub mod start;
