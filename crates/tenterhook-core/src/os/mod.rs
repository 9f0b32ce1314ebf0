//! The machine: its directories and variables, files, processes, and the async runtime.

pub mod environment;
pub mod file_size;
pub mod files;
pub mod identity;
pub mod name_services;
pub mod owner;
pub mod paths;
pub mod process;
pub mod runtime;
pub mod state;
pub mod system;
