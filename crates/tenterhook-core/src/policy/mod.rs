//! What a tool call does, and the patterns that are tried on it: a rule's, and a hook's `if`. No process is started.

pub mod call;
pub mod condition;
pub(crate) mod patch;
mod path_form;
pub mod path_pattern;
pub(crate) mod programs;
pub mod repository;
pub mod rule;
pub mod shell;
pub(crate) mod wildcard;
