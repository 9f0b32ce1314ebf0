//! What stands between an agent and the engine: which hooks may run, and what is remembered between events.

pub mod hook_file;
pub mod in_force;
pub mod memory;
pub mod pause;
pub mod review;
pub mod serve;
