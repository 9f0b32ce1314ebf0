//! The machine: its folders and variables, files, processes, and the async runtime.

pub mod environment;
pub mod file_size;
pub mod files;
pub mod process;
pub mod runtime;
pub mod state;
