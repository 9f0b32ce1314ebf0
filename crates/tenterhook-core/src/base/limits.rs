//! Every size and count at which the engine stops. `docs/limits.md` states them for users.

const MIB: usize = 1024 * 1024;

/// The largest event, in bytes.
pub const EVENT: usize = 64 * MIB;
/// The largest config file, in bytes.
pub const CONFIG: usize = 4 * MIB;
/// What is kept of a hook's stdout, or of a server's answer. A rewritten file has to fit.
pub const OUTPUT: usize = 4 * MIB;
/// What is kept of a hook's stderr.
pub const STDERR: usize = MIB;
/// How many commands, paths and URLs rules take from the input of one call.
pub const IMPLIED_CALLS: usize = 4096;
/// How deep hooks may start agents that fire hooks.
pub const NESTING: u32 = 4;
/// How deep includes may include.
pub const INCLUDES: usize = 8;
/// How many hooks of one event run at once. Each holds up to five descriptors.
pub const SIDE_BY_SIDE: usize = 64;
/// How often in a row hooks may keep an agent from stopping, unless the user sets another number.
pub const STOP_BLOCKS: u32 = 8;
/// How many questions an engine puts to a model at once.
pub const MODEL_CALLS: usize = 12;
/// About how much an agent hook's tool gives its model at once, in bytes.
pub const TOOL_RESULT: usize = 64 * 1024;
