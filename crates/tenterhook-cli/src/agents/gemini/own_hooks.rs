//! The hooks that Gemini runs by itself. `check` reads them; `test` does not run them.

use tenterhook::{HookReport, OnFailure};
use tenterhook_core::base::json;
use tenterhook_core::config::document::Syntax;
use tenterhook_core::dialect::Dialect;
use tenterhook_core::dialect::matcher::Matcher;
use tenterhook_core::event::table::{self, Spec};

use super::AGENT;
use crate::agents::profile::answer::Reply;
use crate::agents::profile::own_hooks::{
    BadMatcher, Conventions, DenialForm, Exit2Reason, FileGrammar, HookShell, OwnHooks, Running, ToolNames,
    change_fields, ending, matcher_as,
};
use crate::agents::profile::stand_in::Heard;

pub const OWN_HOOKS: OwnHooks = OwnHooks {
    running: Running { hear: Some(hear), ..Running::NONE },
    files: Some(FileGrammar {
        project_folder: ".gemini",
        names: &["settings.json"],
        drop_in: None,
        syntax: Syntax::Jsonc,
        only_keys: None,
        other_events: &["BeforeModel", "AfterModel", "BeforeToolSelection"],
        takes_bare_handlers: false,
        telling_keys: &[],
        matcher,
        flaw_that_drops: |_| None,
        takes_async: false,
    }),
    conventions: Conventions {
        shell: HookShell::Bash,
        takes_on_failure: false,
        takes_if: false,
        tool_names: ToolNames::Own,
        fields,
        // It fills in the last two in an extension's hooks.
        variables: &[
            "CLAUDE_PROJECT_DIR",
            "GEMINI_PROJECT_DIR",
            "GEMINI_CWD",
            "GEMINI_SESSION_ID",
            "GEMINI_PLANS_DIR",
            "GEMINI_CLI*",
            "extensionPath",
            "workspacePath",
        ],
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

fn fields(fields: &mut Vec<String>, event: &str, _: bool) {
    let more = match event {
        "PreToolUse" | "PostToolUse" => "timestamp mcp_context original_request_name",
        "Stop" => "timestamp prompt prompt_response",
        "Notification" => "timestamp details",
        _ => "timestamp",
    };
    change_fields(fields, "tool_use_id agent_id agent_type permission_mode last_assistant_message", more);
}

/// On a tool, a pattern that may match anywhere. On the other events that take a matcher, one exact word.
fn matcher(text: &str, event: &str, spec: &Spec) -> Result<Matcher, BadMatcher> {
    let takes_a_word = matches!(event, "SessionStart" | "SessionEnd" | "PreCompress");
    let pattern = match text.trim() {
        "" | "*" => String::new(),
        pattern if spec.is_about_a_tool() => format!("(?:{pattern})"),
        word if takes_a_word && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_') => word.to_owned(),
        _ if takes_a_word => {
            let help = "give each word a group of its own, or leave `matcher` out";
            return Err(BadMatcher { cause: format!("on {event} it is one exact word"), help });
        }
        _ => String::new(),
    };
    matcher_as(text, &pattern, Dialect::ClaudeCode, spec)
}

/// The output decides. JSON is obeyed whatever the exit code, and other text blocks unless that is 0 or 1.
fn hear(event: &str, hook: &HookReport, _: OnFailure) -> Heard {
    let Reply { stdout, stderr, code } = ending(hook);
    let text = if stdout.trim().is_empty() { stderr } else { stdout };
    if json::parse(&text).is_ok() {
        return AGENT.hear(event, &Reply { stdout: text, ..Reply::default() });
    }
    let mut heard = Heard::default();
    if code > 1 && !text.trim().is_empty() {
        heard.block(table::spec(event), Some(&text));
    }
    heard
}
