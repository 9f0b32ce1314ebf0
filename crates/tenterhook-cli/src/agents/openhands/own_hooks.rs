//! The hooks that OpenHands runs by itself.

use std::sync::Arc;

use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::hook::Hook;

use crate::agents::profile::entry::Level;
use crate::agents::profile::own_hooks::{Conventions, DenialForm, OwnHooks, Running, ToolNames};

pub const OWN_HOOKS: OwnHooks = OwnHooks {
    running: Running { load: |loader, _| loader.openhands_file(), is_switched_on, imitate, ..Running::NONE },
    files: None,
    conventions: Conventions {
        takes_on_failure: false,
        takes_if: false,
        matcher_needs_a_tool: true,
        tool_names: ToolNames::Own,
        variables: &[
            "OPENHANDS_PROJECT_DIR",
            "OPENHANDS_SESSION_ID",
            "OPENHANDS_EVENT_TYPE",
            "OPENHANDS_TOOL_NAME",
            "AI_AGENT",
        ],
        project_root: "$OPENHANDS_PROJECT_DIR",
        script_root: None,
        denial: DenialForm::Deny,
        takes_updated_input: false,
        allow_skips_the_prompt: false,
        ..Conventions::USUAL
    },
};

/// It has read one file, which is the one whose entry it has started.
fn is_switched_on(hook: &Hook, started: Level, environment: &Environment) -> bool {
    super::AGENT.entry_file(started, environment).is_some_and(|file| file == hook.source.document.path)
}

/// In its files, only tenterhook knows `onFailure`.
fn imitate(set: &mut HookSet, _: Option<&str>, _: &Environment) {
    for hook in set.hooks.iter_mut().filter_map(Arc::get_mut) {
        hook.on_failure = None;
    }
}
