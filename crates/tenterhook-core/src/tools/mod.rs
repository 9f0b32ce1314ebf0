//! Claude Code's tools, in whose terms every hook is written, and the one type that maps anyone else's onto them.

pub mod claude_code;
mod map;
pub mod openhands;
pub mod result;

pub use self::map::{Tool, ToolMap};
