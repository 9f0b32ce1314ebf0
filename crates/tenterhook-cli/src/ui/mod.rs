//! The terminal: what people are shown, and Ctrl-C.

pub mod completions;
pub mod interrupt;
pub mod report;
pub mod terminal;
