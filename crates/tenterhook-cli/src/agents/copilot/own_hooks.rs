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
use tenterhook_core::dialect::Dialect;
use tenterhook_core::dialect::matcher::Matcher;
use tenterhook_core::event::table::{self, Spec};

use super::entry::{switches_below_managed, trusts};
use super::{AGENT, CLAUDE_CODE_FILES, borrowed};
use crate::agents::profile::entry::Level;
use crate::agents::profile::own_hooks::{
    BadMatcher, Conventions, DenialForm, DropIn, Exit2Reason, FileGrammar, HookShell, OwnHooks, Running, ToolNames,
    change_fields, ending, in_bash, matcher_as,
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
        telling_keys: &["bash", "powershell", "timeoutSec"],
        matcher,
        flaw_that_drops: |_| None,
        takes_async: false,
    }),
    conventions: Conventions {
        shell: HookShell::Bash,
        failure_on_a_gate: OnFailure::Block,
        takes_on_failure: false,
        takes_if: false,
        empty_matcher_drops_the_hook: true,
        tool_names: ToolNames::ByEventCase,
        fields,
        variables: &["CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR", "COPILOT_HOOK_DIR", "COPILOT_HOME", "COPILOT_CLI*"],
        project_root: "$COPILOT_PROJECT_DIR",
        script_root: None,
        denial: DenialForm::Flat,
        exit_2_reason: Exit2Reason::Elsewhere,
        ..Conventions::USUAL
    },
};

fn fields(fields: &mut Vec<String>, event: &str, is_camel_case: bool) {
    let more = match event {
        "PostToolUse" => "tool_result",
        "SessionStart" => "initial_prompt",
        "Stop" => "stop_reason",
        "SubagentStart" | "SubagentStop" => "stop_reason agent_name agent_display_name agent_description",
        "PermissionRequest" => "hook_name",
        _ => "",
    };
    change_fields(fields, "tool_use_id permission_mode tool_response", &format!("timestamp parent_agent_id {more}"));
    let camel_case = |field: &String| {
        let mut words = field.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
    };
    let in_camel_case: Vec<String> = fields.iter().map(camel_case).collect();
    // These mix the two spellings, however the event is written.
    if matches!(event, "PermissionRequest" | "Notification" | "SubagentStart" | "SubagentStop") {
        fields.extend(in_camel_case);
    } else if is_camel_case {
        *fields = in_camel_case;
        let is_about_a_tool = table::spec(event).is_about_a_tool();
        change_fields(fields, "hookEventName toolInput", if is_about_a_tool { "toolArgs" } else { "stop_hook_active" });
    }
}

/// A pattern must match the whole name. `*` is one only under an event in PascalCase.
fn matcher(text: &str, event: &str, spec: &Spec) -> Result<Matcher, BadMatcher> {
    let is_camel_case = event.starts_with(char::is_lowercase);
    match text {
        "*" if is_camel_case && spec.is_about_a_tool() => Err(BadMatcher {
            help: "leave `matcher` out to match everything",
            ..BadMatcher::new("`*` is no regular expression")
        }),
        _ if matches!(text, "" | "*") || !spec.is_about_a_tool() => matcher_as(text, "", Dialect::ClaudeCode, spec),
        _ => matcher_as(text, &format!("^(?:{text})$"), Dialect::ClaudeCode, spec),
    }
}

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

fn imitate(set: &mut HookSet, tool_name: Option<&str>, environment: &Environment) {
    for file in CLAUDE_CODE_FILES {
        if let Some(Warning { code, message, .. }) = flaw_that_drops(&environment.project().join(file)) {
            set.warnings.push(Warning::new(&code, format!("Copilot CLI drops every hook of {file} for its {message}")));
        }
    }
    set.hooks.retain(|hook| matches!(hook.handler, Handler::Command(_) | Handler::Http(_)));
    for hook in set.hooks.iter_mut().filter_map(Arc::get_mut) {
        imitate_matcher(hook, tool_name);
        imitate_one(hook, environment);
    }
}

/// A matcher may use Copilot's own name for the tool too.
fn imitate_matcher(hook: &mut Hook, tool_name: Option<&str>) {
    let spec = table::spec(&hook.event);
    let Ok(as_read) = matcher(&hook.matcher.text, &hook.event, spec) else { return };
    let mut own_names = AGENT.tools.rows().iter().filter(|row| Some(row.canonical.as_str()) == tool_name);
    let matches_own = own_names.any(|row| as_read.matches(&row.name) == Some(true));
    hook.matcher = Arc::new(if matches_own { Matcher::new("", Dialect::ClaudeCode, spec) } else { as_read });
}

/// Copilot knows neither `if` nor `onFailure`, and starts a hook with bash, in the project's root.
fn imitate_one(hook: &mut Hook, environment: &Environment) {
    (hook.condition, hook.on_failure) = (None, None);
    hook.timeout.get_or_insert(Duration::from_secs(AGENT.default_timeout));
    if let Handler::Command(command) = &mut hook.handler
        && command.args.is_none()
        && cfg!(unix)
    {
        command.command = in_bash(format!("cd \"$CLAUDE_PROJECT_DIR\"; {}", command.command), environment);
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
