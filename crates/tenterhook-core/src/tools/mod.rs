//! Claude Code's tools, in whose terms every hook is written, and the one type that maps anyone else's onto them.

pub mod claude_code;
mod field;
pub(crate) mod implied;
mod map;
pub mod mcp;
pub mod openhands;
pub mod own;
mod path;
mod quoting;
pub mod result;
mod shell_kind;
mod unknown;
mod written;

pub use self::field::{Field, Role};
pub use self::map::{Tool, ToolMap};
pub use self::path::literal_tilde;
pub(crate) use self::quoting::single_quoted;
pub use self::shell_kind::ShellKind;
