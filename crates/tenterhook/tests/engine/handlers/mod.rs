//! The handlers other than command and rule.

mod agent;
#[cfg(all(feature = "mcp", feature = "model"))]
mod conduct;
#[cfg(feature = "http")]
mod http;
#[cfg(all(feature = "mcp", feature = "model"))]
mod manual;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(feature = "model")]
mod model_client;
#[cfg(feature = "http")]
pub mod server;
mod supplied;

use tenterhook::{Decision, FailureKind, Verdict};

/// What a verdict of one hook comes to.
fn gist(verdict: &Verdict) -> (Decision, Option<FailureKind>) {
    assert_eq!(verdict.hooks.len(), 1, "{verdict:?}");
    (verdict.decision, verdict.hooks[0].failure)
}

/// Why a verdict's one hook decided or failed.
fn reason(verdict: &Verdict) -> &str {
    verdict.hooks[0].reason.as_deref().unwrap_or_default()
}
