//! Codex CLI. It fails a reply with any field that it does not expect, and then runs the call.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tenterhook::Environment;
use tenterhook_core::base::json::Object;
use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::dialect::openhands::snake_case;
use tenterhook_core::os::files;
use tenterhook_core::tools::Counterpart;

use super::translate::{overlay, rename_tool, set_result};
use super::{Answer, EntryFile, Host, Obstacle, Profile, Reply, same_names};
use crate::entry;

pub static PROFILE: Profile = Profile {
    name: "codex",
    title: "Codex",
    program: "codex",
    events: || {
        same_names(&[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PermissionRequest",
            "PostToolUse",
            "Stop",
            "SessionEnd",
            "SubagentStart",
            "SubagentStop",
            "PreCompact",
            "PostCompact",
            "Interrupt",
        ])
    },
    context_on: Some(&["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"]),
    can_ask: false,
    can_defer: false,
    caps_stops: false,
    tells_failure: false,
    default_timeout: 600,
    project_var: None,
    user_dir: |environment| environment.user_dir("CODEX_HOME", ".codex"),
    project_file: ".codex/hooks.json",
    user_file: "hooks.json",
    read,
    rewrite: Some(|call, input| overlay(call, input, &TOOLS)),
    reply,
    load_own: |loader, project| loader.file(&project.join(PROFILE.project_file), SourceKind::Settings, false),
    obstacles,
};

static TOOLS: [Counterpart; 1] =
    [Counterpart { canonical: "Read", native: "view_image", keys: &[("file_path", "path")] }];

fn read(payload: &mut Object) {
    rename_tool(payload, &TOOLS);
    if let Some(output) = payload.get("tool_response").and_then(Value::as_str) {
        set_result(payload, output.to_owned(), None);
    }
}

fn reply(answer: &Answer) -> Reply {
    let mut reply = match (answer.name, answer.refusal()) {
        ("PermissionRequest", _) => {
            json!({"hookSpecificOutput": answer.specific(json!({"decision": answer.behavior()}))})
        }
        ("PreToolUse", refusal) => json!({"hookSpecificOutput": answer.specific(json!({
            // Codex takes a rewrite only beside `allow`, and `allow` only beside a rewrite.
            "permissionDecision": if refusal.is_some() { Some("deny") } else { answer.input.as_ref().map(|_| "allow") },
            "permissionDecisionReason": refusal,
            "updatedInput": answer.input,
            "additionalContext": answer.context(),
        }))}),
        ("PreCompact", Some(reason)) => json!({"continue": false, "stopReason": reason}),
        ("SessionEnd", _) => return Reply::default(),
        _ => json!({
            "continue": answer.halt(),
            "decision": answer.refusal_or_result().map(|_| "block"),
            "reason": answer.refusal_or_result(),
            "hookSpecificOutput": answer.specific(json!({"additionalContext": answer.context()})),
        }),
    };
    reply["systemMessage"] = answer.for_user().into();
    Reply::json(reply)
}

fn obstacles(environment: &Environment, file: &EntryFile) -> Vec<Obstacle> {
    let text = Host::Codex.user_dir(environment).and_then(|folder| files::read(&folder.join("config.toml")).ok()?);
    let config: Value = text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default();
    let mut obstacles = Vec::new();
    if config["features"]["hooks"] == false {
        obstacles.push(Obstacle::problem(
            "`features.hooks = false` in Codex's config.toml switches the entry off; remove it",
        ));
    }
    let is_trusted = |folder: &Path| config["projects"][&*folder.to_string_lossy()]["trust_level"] == "trusted";
    if !file.is_users && !environment.project().ancestors().any(is_trusted) {
        obstacles.push(Obstacle::problem(
            "Codex runs a project's hooks only in a trusted folder; start `codex` here and trust it",
        ));
    }
    let is_reviewed = |found: &entry::Found| {
        let key = format!("{}:{}:{}:{}", file.path.display(), snake_case(found.event), found.group, found.index);
        let state = &config["hooks"]["state"][key];
        state["enabled"] != false && state["trusted_hash"] == review_hash(found)
    };
    if !entry::find_all(file.root).iter().all(is_reviewed) {
        obstacles.push(Obstacle::problem(
            "Codex skips a hook that you have not reviewed, in silence; start `codex`, open /hooks and trust tenterhook's",
        ));
    }
    obstacles
}

/// What Codex stores when a person has reviewed this hook: a hash of its definition, with sorted keys.
fn review_hash(found: &entry::Found) -> String {
    let mut handler = found.handler.clone();
    handler["async"] = false.into();
    let mut definition = json!({"event_name": snake_case(found.event), "hooks": [handler]});
    definition.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(definition.to_string()))
}
