//! The hooks that Copilot runs by itself: its own files, and Claude Code's.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tenterhook::{Environment, FailureKind, HookReport, OnFailure, Warning};
use tenterhook_core::config::HookSet;
use tenterhook_core::config::document::Syntax;
use tenterhook_core::config::hook::{Handler, Hook, SourceKind};
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::event::table;

use super::entry::trusts;
use super::{AGENT, CLAUDE_CODE_FILES, borrowed};
use crate::agents::profile::entry::Level;
use crate::agents::profile::own_hooks::{
    Conventions, DenialForm, DropIn, Exit2Reason, FileGrammar, HookShell, MatcherStyle, OwnHooks, Running, ToolNames,
    ending,
};
use crate::agents::profile::settings;
use crate::agents::profile::stand_in::Heard;

pub const OWN_HOOKS: OwnHooks = OwnHooks {
    running: Running {
        load,
        runs_project_files: |level, environment| level == Level::Project || trusts(environment),
        borrowed_files: CLAUDE_CODE_FILES,
        runs_rightly: borrowed::runs_rightly,
        differences: borrowed::DIFFERENCES,
        imitate,
        hear: Some(hear),
        ..Running::NONE
    },
    files: Some(FileGrammar {
        project_folder: ".github/copilot",
        names: &["settings.json", "settings.local.json"],
        drop_in: Some(DropIn { in_project: ".github/hooks", in_user_dir: "hooks" }),
        syntax: Syntax::Json,
        only_keys: None,
        other_events: &[
            "preToolUse",
            "postToolUse",
            "postToolUseFailure",
            "permissionRequest",
            "userPromptSubmitted",
            "agentStop",
            "sessionStart",
            "sessionEnd",
            "subagentStart",
            "subagentStop",
            "preCompact",
            "notification",
            "errorOccurred",
            "ErrorOccurred",
            "userPromptTransformed",
        ],
        takes_bare_handlers: true,
        matchers: MatcherStyle::WholeName,
        takes_async: false,
    }),
    conventions: Conventions {
        shell: HookShell::Bash,
        failure_on_a_gate: OnFailure::Block,
        takes_on_failure: false,
        takes_if: false,
        empty_matcher_drops_the_hook: true,
        tool_names: ToolNames::ByEventCase,
        project_vars: &["CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR"],
        project_root: "$COPILOT_PROJECT_DIR",
        script_root: None,
        denial: DenialForm::Flat,
        exit_2_reason: Exit2Reason::Elsewhere,
        ..Conventions::USUAL
    },
};

fn load(loader: &mut Loader, project: &Path) {
    for file in CLAUDE_CODE_FILES.iter().map(|name| project.join(name)) {
        if !drops(&file) {
            loader.file(&file, SourceKind::Settings, Mode::Faithful);
        }
    }
}

/// Whether Copilot leaves out a whole file of Claude Code's, which one empty matcher makes it do.
fn drops(file: &Path) -> bool {
    let root = settings::read(file);
    let events = root["hooks"].as_object().into_iter().flat_map(|events| events.values());
    events.filter_map(Value::as_array).flatten().any(|group| group["matcher"] == "")
}

fn imitate(set: &mut HookSet, _: Option<&str>, environment: &Environment) {
    for file in CLAUDE_CODE_FILES.iter().filter(|file| drops(&environment.project().join(file))) {
        let message = format!("Copilot CLI drops every hook of {file} for its `\"matcher\": \"\"`");
        set.warnings.push(Warning::new("empty-matcher", message));
    }
    set.hooks.retain(|hook| matches!(hook.handler, Handler::Command(_) | Handler::Http(_)));
    for hook in set.hooks.iter_mut().filter_map(Arc::get_mut) {
        imitate_one(hook, environment);
    }
}

/// Copilot knows neither `if` nor `onFailure`, and starts a hook with bash, in the project's root.
fn imitate_one(hook: &mut Hook, environment: &Environment) {
    (hook.condition, hook.on_failure) = (None, None);
    hook.timeout.get_or_insert(Duration::from_secs(AGENT.default_timeout));
    if let Handler::Command(command) = &mut hook.handler
        && command.args.is_none()
        && cfg!(unix)
    {
        command.command = format!("cd \"$CLAUDE_PROJECT_DIR\"; {}", command.command);
        if which::which_in("bash", environment.var("PATH"), environment.project()).is_ok()
            && let Ok(quoted) = shlex::try_quote(&command.command)
        {
            command.command = format!("exec bash -c {quoted}");
        }
    }
}

fn hear(event: &str, hook: &HookReport, _: OnFailure) -> Heard {
    if hook.failure == Some(FailureKind::Timeout) {
        return Heard::default();
    }
    let reply = ending(hook);
    let mut heard = AGENT.hear(event, &reply);
    if reply.code != 0 && event == "PreToolUse" {
        heard.block(table::spec(event), None);
        if heard.for_model.is_empty() && reply.code == 2 {
            let message = format!("Copilot CLI runs `{}` by itself, and keeps its stderr from the model", hook.name);
            heard.warnings.push(Warning::new("reason-lost", message));
        }
    }
    heard
}
