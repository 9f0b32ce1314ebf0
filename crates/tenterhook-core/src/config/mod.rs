//! From sources to a set of hooks.

mod claude_code;
pub mod document;
pub mod entry;
pub mod entry_ending;
mod fields;
mod file_kind;
pub mod flaw;
pub mod grammar;
pub mod hook;
pub mod hook_file;
pub mod identity;
pub mod installed;
pub mod loader;
pub mod mcp;
pub mod mode;
pub(crate) mod openhands;
mod plugin;
mod reader;
mod rule;
#[cfg(feature = "schema")]
pub mod schema;
pub mod search;
pub mod settings;

use std::sync::Arc;

use self::document::Document;
use self::flaw::{Cost, Flaw};
use self::hook::Hook;
use self::settings::Settings;
use crate::verdict::Warning;

/// The hooks that are in force, in config order, and what was wrong with their sources.
#[derive(Debug, Default)]
pub struct HookSet {
    pub hooks: Vec<Arc<Hook>>,
    pub flaws: Vec<Flaw>,
    pub settings: Settings,
    /// Every file that was read.
    pub documents: Vec<Arc<Document>>,
    /// The flaws that every verdict mentions.
    pub warnings: Vec<Warning>,
    /// Why every gate blocks, if a strict source has lost hooks.
    pub lockout: Option<String>,
}

impl HookSet {
    fn new(hooks: Vec<Hook>, flaws: Vec<Flaw>, settings: Settings) -> Self {
        let lockout = flaws
            .iter()
            .find(|flaw| flaw.closes_gates())
            .map(|flaw| format!("Tool calls are blocked until the hook config is fixed: {}", flaw.warning().message));
        let warnings = flaws.iter().filter(|flaw| flaw.cost > Cost::Nothing).map(Flaw::warning).collect();
        Self {
            hooks: hooks.into_iter().map(Arc::new).collect(),
            flaws,
            settings,
            warnings,
            lockout,
            documents: Vec::new(),
        }
    }
}
