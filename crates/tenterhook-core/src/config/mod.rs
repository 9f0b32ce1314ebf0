//! From sources to a set of hooks.

mod claude_code;
pub mod document;
mod fields;
mod file_kind;
pub mod flaw;
pub mod grammar;
pub mod hook;
pub mod hook_file;
pub mod identity;
pub mod loader;
pub mod mcp;
pub mod mode;
pub(crate) mod openhands;
mod plugin;
mod reader;
#[cfg(feature = "schema")]
pub mod schema;
pub mod search;
pub mod settings;

use std::sync::Arc;

use serde_json::json;

use self::document::Document;
use self::flaw::{Cost, Flaw};
use self::hook::{Handler, Hook};
use self::settings::Settings;
use crate::os::environment::Environment;
use crate::policy::call::Call;
use crate::policy::path_pattern::Places;
use crate::policy::rule::{Access, Hit, Rule};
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
            .map(|flaw| format!("Tool calls are blocked until the hook config is mended: {}", flaw.warning().message));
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

/// Whether this is an agent's entry for tenterhook. Running it from here would run every hook twice.
pub fn starts_tenterhook(hook: &Hook, environment: &Environment) -> bool {
    let Handler::Command(command) = &hook.handler else { return false };
    command.command.contains("tenterhook") && {
        let entry = Rule::new(&["tenterhook|tenterhook.exe hook --host".to_owned()], &[], &[], Access::Any);
        let input = json!({"command": command.line()});
        let hit = entry.ok().and_then(|rule| rule.try_on(&Call::new("Bash", &input, Places::of(environment, None))));
        matches!(hit, Some(Hit::Certain(_)))
    }
}
