//! The hooks that Codex runs by itself.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use tenterhook::{Environment, HookReport, OnFailure, Warning};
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
    BadMatcher, Conventions, FileGrammar, HookShell, OwnHooks, Running, ToolNames, change_fields, ending, in_bash,
    matcher_as,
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
        telling_keys: &[],
        matcher: |text, _, spec| matcher(text, spec),
        flaw_that_drops,
        takes_async: true,
    }),
    conventions: Conventions {
        shell: HookShell::Bash,
        takes_if: false,
        tool_names: ToolNames::Canonical { and: &["apply_patch"] },
        lacks_tools: &["Read", "Grep", "Glob"],
        fields: |fields, _, _| {
            change_fields(fields, "", "turn_id parent_tool_use_id workspace_cwd tool_target_is_remote review_only");
        },
        variables: &["CODEX_HOME", "CODEX_MANAGED_*"],
        project_root: "$(git rev-parse --show-toplevel)",
        script_root: Some("$(git rev-parse --show-toplevel)"),
        reply_flaw: Some(reply_flaw),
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

/// Plain names between `|` match exactly. Anything else is a pattern for Rust's `regex`, which may match anywhere.
fn matcher(text: &str, spec: &Spec) -> Result<Matcher, BadMatcher> {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_|".contains(letter));
    if is_plain || text == "*" || spec.matcher_field.is_none() {
        return matcher_as(text, text, Dialect::ClaudeCode, spec);
    }
    if let Err(error) = regex::Regex::new(text) {
        let error = error.to_string();
        return Err(BadMatcher::new(error.rsplit("error: ").next().unwrap_or_default()));
    }
    // The engine reads OpenHands' patterns with a superset of that syntax.
    matcher_as(text, &format!(".*(?:{text}).*"), Dialect::OpenHands, spec)
}

/// It knows no `args`, and a comma does not separate names for it.
fn runs_rightly(hook: &Hook, _: Option<&str>, _: &Environment) -> bool {
    let text = &hook.matcher.text;
    let is_read_alike = matcher(text, table::spec(&hook.event)).is_ok() && !text.contains([',', ' ']);
    is_read_alike && matches!(&hook.handler, Handler::Command(it) if it.args.is_none() && it.shell.is_none())
}

fn imitate(set: &mut HookSet, tool_name: Option<&str>, environment: &Environment) {
    set.hooks.retain(|hook| matches!(hook.handler, Handler::Command(_)));
    // The loader has judged the matchers as JavaScript's.
    set.warnings.retain(|warning| warning.code != "invalid-matcher");
    set.hooks.retain_mut(|hook| {
        let Some(hook) = Arc::get_mut(hook) else { return true };
        match matcher(&hook.matcher.text, table::spec(&hook.event)) {
            Ok(matcher) => hook.matcher = Arc::new(matcher),
            Err(BadMatcher { cause, .. }) => {
                let message = format!("Codex skips the hooks under the matcher `{}`: {cause}", hook.matcher.text);
                set.warnings.push(Warning::new("invalid-matcher", message));
                return false;
            }
        }
        imitate_one(hook, tool_name, environment);
        true
    });
}

fn imitate_one(hook: &mut Hook, tool_name: Option<&str>, environment: &Environment) {
    hook.condition = None;
    if let Handler::Command(command) = &mut hook.handler {
        command.command = in_bash(format!("unset CLAUDE_PROJECT_DIR; {}", command.command), environment);
        command.args = None;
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
    match reply.code {
        0 if reply.stdout.trim_start().starts_with('{') => {
            json::parse(&reply.stdout).map_or(true, |said| reply_flaw(spec, &said).is_some())
        }
        0 => false,
        code => code != 2 || reply.stderr.trim().is_empty(),
    }
}

/// It reads a reply strictly, and one flaw fails the hook.
fn reply_flaw(spec: &Spec, said: &Value) -> Option<String> {
    const TOP: [&str; 7] =
        ["continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason", "hookSpecificOutput"];
    let inner = &said["hookSpecificOutput"];
    let keys = |value: &Value| json::object(value.clone()).into_iter().map(|(key, _)| key);
    let unknown = keys(said).find(|key| !TOP.contains(&key.as_str()));
    if let Some(key) = unknown.or_else(|| keys(inner).find(|key| key != "hookEventName" && !spec.returns(key))) {
        return Some(format!("it has the key `{key}`"));
    }
    let lacks_text = |value: &Value| value.as_str().is_none_or(str::is_empty);
    let rewrites = !inner["updatedInput"].is_null();
    let flaw = match inner["permissionDecision"].as_str() {
        _ if !inner.is_null() && inner["hookEventName"] != spec.name => "`hookEventName` must name the event",
        Some("deny") if lacks_text(&inner["permissionDecisionReason"]) => "`deny` needs a `permissionDecisionReason`",
        Some("allow") if !rewrites => "`allow` goes only with `updatedInput`",
        Some(word) if word != "deny" && word != "allow" => "`permissionDecision` must be `deny` or `allow`",
        None if rewrites => "`updatedInput` goes only with `allow`",
        _ if said.get("decision").is_some_and(|decision| decision != "block") => "`decision` must be `block`",
        _ if said.get("decision").is_some() && lacks_text(&said["reason"]) => "`block` needs a `reason`",
        _ if spec.gate && said["continue"] == false => "it takes no `continue: false` before a call",
        _ if spec.gate && !said["stopReason"].is_null() => "it takes no `stopReason` before a call",
        _ if spec.is_about_a_tool() && said["suppressOutput"] == true => "it takes no `suppressOutput` on a call",
        _ => return None,
    };
    Some(flaw.to_owned())
}
