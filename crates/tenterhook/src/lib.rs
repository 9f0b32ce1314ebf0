//! One engine for the hooks of coding agents. An event goes in, the user's hooks run, one verdict comes out.
//!
//! Hooks written for Claude Code or OpenHands run unchanged, and give the verdict that their own agent would.
//!
//! ```no_run
//! use serde_json::json;
//! use tenterhook::{Decision, Engine, Environment, Event};
//!
//! # async fn example() -> std::io::Result<()> {
//! let engine = Engine::load(Environment::current()?);
//!
//! let event = Event::pre_tool_use("Bash", json!({"command": "git push --force"})).with("tool_use_id", "toolu_1");
//! let verdict = engine.run(&event).await; // or `engine.run_blocking(&event)`
//!
//! verdict.for_user.iter().for_each(|text| println!("{text}"));
//! let input = verdict.updated_input.as_ref().unwrap_or(event.tool_input());
//! match verdict.decision {
//!     Decision::Block => { /* do not call the tool; give the model `verdict.for_model` */ }
//!     Decision::Ask | Decision::Defer => { /* ask the person first */ }
//!     Decision::Allow => { /* call the tool with `input`, without a prompt */ }
//!     Decision::Proceed => { /* go on with your own permission flow */ }
//! }
//! # Ok(()) }
//! ```
//!
//! # Exit codes
//!
//! | A hook exits | Meaning |
//! |---|---|
//! | 0 | Success. A JSON reply on stdout may still decide. |
//! | 2 | Block, with stderr as the reason. |
//! | anything else | A failure. The action **goes ahead**. |
//!
//! <div class="warning">
//!
//! **Exit 1 does not block.** A guard must exit 2. To make crashes, timeouts and missing scripts block too, set
//! `"onFailure": "block"` on the hook, or use [`Builder::strict`].
//!
//! </div>

pub use tenterhook_core::audit::AuditLog;
pub use tenterhook_core::engine::progress::Progress;
pub use tenterhook_core::engine::{Builder, Engine};
pub use tenterhook_core::event::{Event, EventError};
pub use tenterhook_core::os::environment::Environment;
pub use tenterhook_core::os::runtime::block_on;
pub use tenterhook_core::session::{ResumeError, Session, ToolCall};
pub use tenterhook_core::supplied::callback::{Callbacks, Cancellation};
pub use tenterhook_core::supplied::{BoxError, BoxFuture};
pub use tenterhook_core::tools::own::{Tools, ToolsError};
pub use tenterhook_core::trust::embedded::Unapproved;
pub use tenterhook_core::verdict::{Decision, FailureKind, HookReport, OnFailure, Outcome, Verdict, Warning};

/// The client that `mcp_tool` hooks call through. An agent that has its own connections supplies one with
/// [`Builder::mcp_client`].
pub mod mcp {
    pub use tenterhook_core::supplied::mcp::{Call, Client};
}

/// The language model that prompt and agent hooks ask. An agent supplies its own with [`Builder::model`].
pub mod model {
    pub use tenterhook_core::supplied::model::{Answer, Message, Model, Request, Tool, ToolUse};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingPage;
