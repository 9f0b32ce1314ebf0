//! The hooks that Codex runs by itself.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use tenterhook::{Environment, HookReport, OnFailure};
use tenterhook_core::base::json;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::document::Syntax;
use tenterhook_core::config::hook::{Handler, Hook, SourceKind};
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::dialect::Dialect;
use tenterhook_core::dialect::matcher::Matcher;
use tenterhook_core::event::table::{self, Spec, Stdout};

use super::AGENT;
use super::config::{Config, allows_only_managed_hooks};
use super::entry::{ENTRY, FILE_KEYS, flaw_that_drops};
use crate::agents::profile::answer::Reply;
use crate::agents::profile::entry::Level;
use crate::agents::profile::own_hooks::{
    Conventions, Exit2Reason, FileGrammar, HookShell, MatcherStyle, OwnHooks, Running, ToolNames, ending,
};
use crate::agents::profile::settings::{self, Found};
use crate::agents::profile::stand_in::Heard;

pub const OWN_HOOKS: OwnHooks = OwnHooks {
    running: Running { load, is_switched_on, runs_rightly, imitate, hear: Some(hear), ..Running::NONE },
    files: Some(FileGrammar {
        project_folder: ".codex",
        names: &["hooks.json", "config.toml"],
        drop_in: None,
        syntax: Syntax::Json,
        only_keys: Some(FILE_KEYS),
        other_events: &["PreModelRequest", "PostModelRequest"],
        takes_bare_handlers: false,
        matchers: MatcherStyle::NamesOrSearch,
        takes_async: true,
    }),
    conventions: Conventions {
        shell: HookShell::Bash,
        failure_blocks_a_stop: true,
        takes_if: false,
        tool_names: ToolNames::Canonical { and: &["apply_patch"] },
        project_vars: &[],
        project_root: "$(git rev-parse --show-toplevel)",
        script_root: Some("$(git rev-parse --show-toplevel)"),
        exit_2_reason: Exit2Reason::RequiredOnStderr,
        allow_skips_the_prompt: false,
        ..Conventions::USUAL
    },
};

fn load(loader: &mut Loader, project: &Path) {
    let file = project.join(ENTRY.project_file);
    if flaw_that_drops(&settings::read(&file)).is_none() {
        loader.file(&file, SourceKind::Settings, Mode::Faithful);
    }
}

/// Nothing tells a hook which profile Codex was started with, so this must hold under each.
fn is_switched_on(hook: &Hook, started: Level, environment: &Environment) -> bool {
    if started == Level::Managed && allows_only_managed_hooks() {
        return false;
    }
    // It looks for a project's file no higher than the root of the repository that it runs in.
    let here = environment.working_dir();
    let root = here.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(here);
    if !environment.project().starts_with(root) {
        return false;
    }
    let document = &hook.source.document;
    let root = settings::parse(&document.text).unwrap_or_default();
    let is_it = |it: &Found| hook.pointer == format!("/hooks/{}/{}/hooks/{}", it.event, it.group, it.index);
    let Some(found) = settings::handlers(&root).into_iter().find(is_it) else { return false };
    Config::all(environment).iter().all(|config| {
        (started == Level::Project || config.trusts(environment.project()))
            && config.has_reviewed(&document.path, &found)
    })
}

/// It knows no `args`, and its patterns can neither look around nor refer back.
fn runs_rightly(hook: &Hook, _: Option<&str>, _: &Environment) -> bool {
    let is_plain_pattern = !["(?=", "(?!", "(?<", r"\1", ","].iter().any(|it| hook.matcher.text.contains(it));
    is_plain_pattern && matches!(&hook.handler, Handler::Command(it) if it.args.is_none() && it.shell.is_none())
}

fn imitate(set: &mut HookSet, tool_name: Option<&str>, _: &Environment) {
    set.hooks.retain(|hook| matches!(hook.handler, Handler::Command(_)));
    for hook in set.hooks.iter_mut().filter_map(Arc::get_mut) {
        imitate_one(hook, tool_name);
    }
}

fn imitate_one(hook: &mut Hook, tool_name: Option<&str>) {
    hook.condition = None;
    if let Handler::Command(command) = &mut hook.handler {
        (command.command, command.args) = (format!("unset CLAUDE_PROJECT_DIR; {}", command.command), None);
    }
    // `Edit` and `Write` match a patch, and the hook gets it whole, where the engine would give it each file.
    let matches = |name: &&str| hook.matcher.matches(name) == Some(true);
    if tool_name == Some("apply_patch") && ["apply_patch", "Edit", "Write"].iter().any(matches) {
        hook.matcher = Arc::new(Matcher::new("apply_patch", Dialect::ClaudeCode, table::spec(&hook.event)));
    }
}

fn hear(event: &str, hook: &HookReport, on_failure: OnFailure) -> Heard {
    let (spec, reply) = (table::spec(event), ending(hook));
    let mut heard = Heard::default();
    if is_failure(spec, &reply) {
        if on_failure == OnFailure::Block {
            heard.block(spec, hook.reason.as_deref());
        }
    } else if reply.code != 0 || reply.stdout.trim_start().starts_with('{') {
        heard = AGENT.hear(event, &reply);
    } else if spec.stdout == Stdout::Context && !reply.stdout.trim().is_empty() {
        heard.for_model.push(reply.stdout.trim().to_owned());
    }
    heard
}

fn is_failure(spec: &Spec, reply: &Reply) -> bool {
    const TOP: [&str; 7] =
        ["continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason", "hookSpecificOutput"];
    match reply.code {
        0 if reply.stdout.trim_start().starts_with('{') => {}
        0 => return false,
        code => return code != 2 || reply.stderr.trim().is_empty(),
    }
    let Ok(said) = json::parse(&reply.stdout) else { return true };
    let inner = &said["hookSpecificOutput"];
    let keys = |value: &Value| json::object(value.clone()).into_iter().map(|(key, _)| key);
    let is_known = |key: &str| key == "hookEventName" || spec.returns(key);
    let lacks_text = |value: &Value| value.as_str().is_none_or(str::is_empty);
    let is_sound_permission = match inner["permissionDecision"].as_str() {
        Some("deny") => !lacks_text(&inner["permissionDecisionReason"]),
        Some("allow") => !inner["updatedInput"].is_null(),
        other => other.is_none() && inner["updatedInput"].is_null(),
    };
    keys(&said).any(|key| !TOP.contains(&key.as_str()))
        || keys(inner).any(|key| !is_known(&key))
        || !inner.is_null() && inner["hookEventName"] != spec.name
        || !is_sound_permission
        || said.get("decision").is_some_and(|decision| decision != "block" || lacks_text(&said["reason"]))
        || spec.gate && said["continue"] == false
}
