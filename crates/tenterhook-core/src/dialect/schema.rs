//! JSON Schemas of the events that hooks get and the replies that they give, for the bindings' types.
//!
//! The engine passes an event's fields on without checking them, so only this file lists them. Replies are described
//! from the tables that they are read by.

use serde_json::{Value, json};

use crate::base::json::{self, Object};
use crate::dialect::claude_code::reply::{ALLOWING, DENYING, FIELDS};
use crate::dialect::openhands;
use crate::event::table::{BlockBy, EVENTS, Field, Spec, Type};

/// Every schema by its name, in draft 7. They refer to each other under `#/definitions/`.
pub fn definitions() -> Object {
    let each = |suffix: &str| EVENTS.iter().map(|spec| named(&format!("{}{suffix}", spec.name))).collect::<Vec<_>>();
    let mut reply = optional(&FIELDS);
    reply["hookSpecificOutput?"] = json!({"anyOf": each("HookSpecificOutput")});
    let mut all = json::object(json!({
        "HookInput": {"description": "An event as a hook gets it.", "anyOf": each("HookInput")},
        "HookJSONOutput": {
            "description": "A hook's reply. An empty one is no opinion.",
            "anyOf": [named("SyncHookJSONOutput"), named("AsyncHookJSONOutput")],
        },
        "SyncHookJSONOutput": object([reply]),
        "AsyncHookJSONOutput": object([json!({"async": {"const": true}, "asyncTimeout?": {"type": "number"}})]),
        "HookEvent": openhands_event(),
        "BaseHookInput": common(),
        "PermissionUpdate": permission_update(),
    }));
    for spec in &EVENTS {
        let specific = object([json!({"hook_event_name": words(&[spec.name])}), input(spec.name).unwrap_or_default()]);
        all.insert(format!("{}HookInput", spec.name), json!({"allOf": [named("BaseHookInput"), specific]}));
        all.insert(format!("{}HookSpecificOutput", spec.name), output(spec));
    }
    all
}

fn common() -> Value {
    let text = of(Type::Text);
    object([json!({
        "session_id": text, "transcript_path": text, "cwd": text, "prompt_id?": text, "permission_mode?": text,
        "agent_id?": text, "agent_type?": text, "model?": text, "effort?": object([json!({"level": text})]),
        "context_window?": object([json!({"context_window_size": {"type": "number"}})]),
    })])
}

/// The fields that an event has beyond the common ones.
fn input(event: &str) -> Option<Value> {
    let [text, flag, map, any, texts] = [Type::Text, Type::Flag, Type::Object, Type::Any, Type::Texts].map(of);
    let (number, text_or_null) = (json!({"type": "number"}), json!({"type": ["string", "null"]}));
    let server = object([json!({"name": text, "source": text, "built_in?": {"const": true}})]);
    let tool = json!({"tool_name": text, "tool_input": any, "mcp_server?": server});
    let call = |more| merged([tool.clone(), json!({"tool_use_id": text}), more]);
    let stop = json!({
        "stop_hook_active": flag, "last_assistant_message?": text,
        "background_tasks?": list(json!({
            "id": text, "type": text, "status": text, "description": text,
            "command?": text, "agent_type?": text, "server?": text, "tool?": text, "name?": text,
        })),
        "session_crons?": list(json!({"id": text, "schedule": text, "recurring": flag, "prompt": text})),
    });
    let switch = |sources| {
        json!({
            "from_model": text, "to_model": text, "requested_model": text_or_null, "source": words(sources),
            "context_tokens": number, "prompt_cache_warm": flag, "cache_ttl": words(&["5m", "1h"]),
            "estimated_cache_write_usd": number, "pricing": words(&["configured", "catalog", "default"]),
        })
    };
    let elicitation = json!({"mcp_server_name": text, "elicitation_id?": text, "mode?": words(&["form", "url"])});
    let compaction = words(&["manual", "auto"]);
    Some(match event {
        "PreToolUse" => call(json!({})),
        "PostToolUse" => call(json!({"tool_response": any, "duration_ms?": number})),
        "PostToolUseFailure" => call(json!({"error": text, "is_interrupt?": flag, "duration_ms?": number})),
        "PostToolBatch" => json!({
            "tool_calls": list(json!({"tool_name": text, "tool_input": any, "tool_use_id": text, "tool_response?": any})),
        }),
        "PermissionRequest" => merged([tool, json!({"tool_use_id?": text, "permission_suggestions?": updates()})]),
        "PermissionDenied" => call(json!({"reason": text})),
        "PreSkillShellCommand" => json!({
            "tool_name": text, "tool_input": object([json!({"command": text})]), "tool_use_id": text,
            "command_name": text, "command_source?": text, "invoked_by": words(&["user", "claude", "other"]),
        }),
        "UserPromptSubmit" => json!({
            "prompt": text, "session_title?": text,
            "source?": words(&["user", "sdk", "system", "loop_wakeup", "schedule_wakeup", "poll_event"]),
            "attachments?": list(json!({"type": words(&["image", "document"]), "media_type?": text, "file_path?": text})),
        }),
        "UserPromptExpansion" => json!({
            "prompt": text, "expansion_type": words(&["slash_command", "mcp_prompt"]),
            "command_name": text, "command_args": text, "command_source?": text,
        }),
        "Stop" => stop,
        "SubagentStop" => merged([stop, json!({"agent_id": text, "agent_type": text, "agent_transcript_path": text})]),
        "TeammateIdle" => json!({"teammate_name": text, "team_name": text}),
        "TaskCompleted" | "TaskCreated" => json!({
            "task_id": text, "task_subject": text, "task_description?": text, "teammate_name?": text, "team_name?": text,
        }),
        "SessionStart" => json!({
            "source": words(&["startup", "resume", "clear", "compact", "fork"]), "session_title?": text,
            "seconds_since_last_response?": number, "context_tokens?": number,
            "prompt_cache_likely_expired?": flag, "estimated_cache_write_usd?": number,
        }),
        "SubagentStart" => json!({"agent_id": text, "agent_type": text}),
        "Setup" => json!({"trigger": words(&["init", "maintenance"])}),
        "SessionEnd" => json!({"reason": words(&["clear", "resume", "logout", "prompt_input_exit", "other"])}),
        "PreCompact" => json!({"trigger": compaction, "custom_instructions": text_or_null}),
        "PostCompact" => json!({"trigger": compaction, "compact_summary": text}),
        "PreModelSwitch" => switch(&["command", "picker", "sdk"]),
        "PostModelSwitch" => switch(&["command", "picker", "sdk", "auto", "resume"]),
        "ConfigChange" => json!({
            "source": words(&["user_settings", "project_settings", "local_settings", "policy_settings", "skills"]),
            "file_path?": text,
        }),
        "Elicitation" => merged([elicitation, json!({"message": text, "url?": text, "requested_schema?": map})]),
        "ElicitationResult" => {
            merged([elicitation, json!({"action": words(&["accept", "decline", "cancel"]), "content?": map})])
        }
        "WorktreeCreate" => json!({"name": text}),
        "WorktreeRemove" => json!({"worktree_path": text}),
        "CwdChanged" => json!({"old_cwd": text, "new_cwd": text}),
        "FileChanged" => json!({"file_path": text, "event": words(&["change", "add", "unlink"])}),
        "MessageDisplay" => json!({"turn_id": text, "message_id": text, "index": number, "final": flag, "delta": text}),
        "Notification" => json!({"notification_type": text, "message": text, "title?": text}),
        "StopFailure" => json!({
            "error": words(&[
                "authentication_failed", "oauth_org_not_allowed", "account_on_hold", "verification_required",
                "billing_error", "rate_limit", "overloaded", "invalid_request", "model_not_found", "server_error",
                "max_output_tokens", "cloud_credential_error", "unknown",
            ]),
            "error_details?": text, "last_assistant_message?": text,
        }),
        "InstructionsLoaded" => json!({
            "file_path": text, "memory_type": words(&["User", "Project", "Local", "Managed"]),
            "load_reason": words(&["session_start", "nested_traversal", "path_glob_match", "include", "compact"]),
            "globs?": texts, "trigger_file_path?": text, "parent_file_path?": text,
        }),
        "DirectoryAdded" => json!({"directory": text, "source": words(&["slash_command", "register_repo_root"])}),
        "Interrupt" => json!({
            "source": words(&["user", "session", "system"]), "via?": words(&["terminal", "client"]),
            "reason": words(&["stop", "permission_denied", "rewind", "other"]),
        }),
        _ => return None,
    })
}

fn permission_update() -> Value {
    let destination = words(&["userSettings", "projectSettings", "localSettings", "session", "cliArg"]);
    let kinds = [
        json!({
            "type": words(&["addRules", "replaceRules", "removeRules"]), "behavior": words(&["allow", "deny", "ask"]),
            "rules": list(json!({"toolName": of(Type::Text), "ruleContent?": of(Type::Text)})),
        }),
        json!({
            "type": words(&["setMode"]),
            "mode": words(&["default", "acceptEdits", "bypassPermissions", "plan", "dontAsk", "auto"]),
        }),
        json!({"type": words(&["addDirectories", "removeDirectories"]), "directories": of(Type::Texts)}),
    ];
    json!({"anyOf": kinds.map(|kind| object([kind, json!({"destination": destination})]))})
}

fn openhands_event() -> Value {
    let text = json!({"type": ["string", "null"]});
    let map = json!({"anyOf": [of(Type::Object), {"type": "null"}]});
    let mut event = object([json!({
        "event_type": words(&openhands::EVENTS), "tool_name?": text, "tool_input?": map, "tool_response?": map,
        "message?": text, "session_id?": text, "working_dir?": text, "metadata?": of(Type::Object), "tool_use_id?": text,
    })]);
    event["description"] = "An event in OpenHands' shape. `tool_use_id` pairs a call with its result.".into();
    event
}

/// An event's `hookSpecificOutput`.
fn output(spec: &Spec) -> Value {
    let mut fields = optional(spec.returns);
    if spec.block_by == BlockBy::Behavior {
        let mut allowing = optional(&ALLOWING);
        allowing["updatedPermissions?"] = updates();
        let behaviors = [("allow", allowing), ("deny", optional(&DENYING))];
        let behaviors = behaviors.map(|(word, fields)| object([json!({"behavior": words(&[word])}), fields]));
        fields["decision"] = json!({"anyOf": behaviors});
    }
    object([json!({"hookEventName": words(&[spec.name])}), fields])
}

fn updates() -> Value {
    json!({"type": "array", "items": named("PermissionUpdate")})
}

fn of(kind: Type) -> Value {
    match kind {
        Type::Text => json!({"type": "string"}),
        Type::Flag => json!({"type": "boolean"}),
        Type::Object => json!({"type": "object", "additionalProperties": true}),
        Type::List => json!({"type": "array"}),
        Type::Texts => json!({"type": "array", "items": of(Type::Text)}),
        Type::Any => json!(true),
        Type::Word(choices) => words(choices),
    }
}

fn words(choices: &[&str]) -> Value {
    json!({"type": "string", "enum": choices})
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn list(fields: Value) -> Value {
    json!({"type": "array", "items": object([fields])})
}

fn optional(fields: &[Field]) -> Value {
    fields.iter().map(|(key, kind)| (format!("{key}?"), of(*kind))).collect()
}

fn merged<const N: usize>(parts: [Value; N]) -> Value {
    parts.into_iter().flat_map(json::object).collect()
}

/// An object with these fields. One whose name ends in `?` may be absent.
fn object<const N: usize>(parts: [Value; N]) -> Value {
    let fields = json::object(merged(parts));
    let required: Vec<_> = fields.keys().filter(|key| !key.ends_with('?')).collect();
    let properties: Object = fields.iter().map(|(key, it)| (key.trim_end_matches('?').into(), it.clone())).collect();
    json!({"type": "object", "properties": properties, "required": required})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Event;
    use crate::os::environment::Environment;

    #[test]
    fn every_event_is_described_with_the_field_that_its_matchers_are_tried_on() {
        for spec in &EVENTS {
            let fields = input(spec.name).unwrap_or_else(|| panic!("{} is not described", spec.name));
            assert!(spec.matcher_field.is_none_or(|field| fields.get(field).is_some()), "{}", spec.name);
        }
    }

    #[test]
    fn openhands_hooks_get_the_described_fields() {
        let event = Event::pre_tool_use("Bash", json!({"command": "ls"}));
        let sent = openhands::payload::from_canonical(&event, &Environment::new("."));
        let described = json::object(openhands_event()["properties"].take());
        assert_eq!(sent.keys().collect::<Vec<_>>(), described.keys().collect::<Vec<_>>());
    }
}
