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

mod audit;
mod blocking;
mod call;
mod condition;
mod config;
mod dialect;
mod engine;
mod environment;
mod event;
mod file_size;
mod fold;
mod handler;
mod json;
mod judge;
mod limits;
pub mod mcp;
pub mod model;
mod patch;
mod path_pattern;
mod process;
mod rule;
mod select;
mod session;
mod shell;
mod verdict;
mod wildcard;

pub use audit::AuditLog;
pub use blocking::block_on;
pub use config::grammar::OnFailure;
pub use engine::progress::Progress;
pub use engine::{Builder, Engine};
pub use environment::Environment;
pub use event::{Event, EventError};
pub use handler::callback::{BoxError, BoxFuture, Callbacks, Cancellation};
pub use session::{Session, ToolCall};
pub use verdict::{Decision, FailureKind, HookReport, Outcome, Verdict, Warning};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingPage;

/// What the command and the bindings share with the engine. Not public API: it changes without notice.
#[doc(hidden)]
pub mod internal {
    macro_rules! share {
        ($($module:ident),*) => {$(
            pub mod $module {
                pub use crate::$module::*;
            }
        )*};
    }

    share!(audit, call, condition, config, dialect, event, handler, json, limits, patch, rule, select, session, shell);
    share!(file_size);
    // For the fuzzers.
    share!(fold, judge, process);
}
