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

use super::entry::{switches_below_managed, trusts};
use super::{AGENT, CLAUDE_CODE_FILES, borrowed};
use crate::agents::profile::entry::Level;
use crate::agents::profile::own_hooks::{
    Conventions, DenialForm, DropIn, Exit2Reason, FileGrammar, HookShell, MatcherStyle, OwnHooks, Running, ToolNames,
    ending,
};
use crate::agents::profile::settings::{self, Found};
use crate::agents::profile::stand_in::Heard;

pub const OWN_HOOKS: OwnHooks = OwnHooks {
    running: Running {
        load,
        runs_project_files: |level, environment| match level {
            Level::Managed => trusts(environment) && switches_below_managed(environment).is_empty(),
            Level::User => trusts(environment),
            Level::Project => true,
        },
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
        if flaw_that_drops(&file).is_none() {
            loader.file(&file, SourceKind::Settings, Mode::Faithful);
        }
    }
}

/// Why Copilot leaves out a whole file of Claude Code's.
fn flaw_that_drops(file: &Path) -> Option<Warning> {
    let root = settings::read(file);
    let events = root["hooks"].as_object().into_iter().flat_map(|events| events.values());
    if events.filter_map(Value::as_array).flatten().any(|group| group["matcher"] == "") {
        return Some(Warning::new("empty-matcher", "`\"matcher\": \"\"`"));
    }
    let is_refused = |found: &Found| AGENT.own_name(found.event).is_some() && !takes(found);
    let Found { event, handler, .. } = settings::handlers(&root).into_iter().find(is_refused)?;
    Some(Warning::new("unsupported-handler", format!("{} hook on {event}", handler["type"])))
}

fn takes(Found { event, handler, .. }: &Found) -> bool {
    let starts = |start: &str| handler["url"].as_str().is_some_and(|url| url.starts_with(start));
    match handler["type"].as_str() {
        Some("http") if table::spec(event).gate => starts("https://"),
        Some("http") => ["https://", "http://127.0.0.1", "http://localhost"].into_iter().any(starts),
        kind => matches!(kind, Some("command") | None),
    }
}

fn imitate(set: &mut HookSet, _: Option<&str>, environment: &Environment) {
    for file in CLAUDE_CODE_FILES {
        if let Some(Warning { code, message, .. }) = flaw_that_drops(&environment.project().join(file)) {
            set.warnings.push(Warning::new(&code, format!("Copilot CLI drops every hook of {file} for its {message}")));
        }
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
