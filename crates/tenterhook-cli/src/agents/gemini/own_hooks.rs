//! The hooks that Gemini runs by itself. `check` reads them; `test` does not run them.

use tenterhook_core::config::document::Syntax;

use crate::agents::profile::own_hooks::{
    Conventions, DenialForm, Exit2Reason, FileGrammar, HookShell, MatcherStyle, OwnHooks, Running, ToolNames,
};

pub const OWN_HOOKS: OwnHooks = OwnHooks {
    running: Running::NONE,
    files: Some(FileGrammar {
        project_folder: ".gemini",
        names: &["settings.json"],
        drop_in: None,
        syntax: Syntax::Jsonc,
        only_keys: None,
        other_events: &["BeforeModel", "AfterModel", "BeforeToolSelection"],
        takes_bare_handlers: false,
        matchers: MatcherStyle::Search,
        takes_async: false,
    }),
    conventions: Conventions {
        shell: HookShell::Bash,
        takes_on_failure: false,
        takes_if: false,
        tool_names: ToolNames::Own,
        project_vars: &["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"],
        project_root: "$GEMINI_PROJECT_DIR",
        script_root: None,
        expands_variables: true,
        denial: DenialForm::DenyOrBlock,
        exit_2_reason: Exit2Reason::Elsewhere,
        reads_a_reply_on_stderr: true,
        takes_updated_input: false,
        allow_skips_the_prompt: false,
        ..Conventions::USUAL
    },
};
