//! Which hooks may start: what the user has approved, and where they have paused.

pub mod hook_file;
pub mod in_force;
pub mod pause;
