//! Cursor's payloads and replies. It sends the same to the hooks in Claude Code's files.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::{Decision, Environment, Event};
use tenterhook_core::base::json::{self, Object};
use tenterhook_core::event::table::Block;
use tenterhook_core::tools::mcp::{self, UnsureName};

use super::TOOLS;
use crate::agents::profile::answer::{Answer, Reply};
use crate::agents::profile::nested_reply::for_user;
use crate::agents::profile::translate::{changes_only, rename_tool, set_result};
use crate::agents::profile::wire::{OwnCall, Wire};

pub const WIRE: Wire = Wire {
    is_run_live: false,
    has_its_signs: |payload, _| payload.contains_key("cursor_version"),
    telltale_var: Some("CURSOR_PROJECT_DIR"),
    read,
    resolve: name_mcp_tool,
    is_echo,
    takes_rewrite,
    ..Wire::replying(reply)
};

pub const MCP: &str = "MCP:";
/// In UTF-16 units. With more, it drops the context, and under `failClosed` the call too.
const LONGEST_CONTEXT: usize = 10_000;

fn read(payload: &mut Object) {
    rename_tool(payload, &TOOLS);
    find_directory(payload);
    for (own, canonical) in [
        ("conversation_id", "session_id"),
        ("error_message", "error"),
        ("subagent_id", "agent_id"),
        ("subagent_type", "agent_type"),
    ] {
        if let Some(value) = payload.get(own).cloned() {
            payload.entry(canonical).or_insert(value);
        }
    }
    if let Some(count) = payload.get("loop_count").and_then(Value::as_u64) {
        payload.insert("stop_hook_active".to_owned(), (count > 0).into());
    }
    if payload["hook_event_name"] == "SessionStart" {
        payload.entry("source").or_insert("startup".into());
    }
    let Some(Value::String(text)) = payload.shift_remove("tool_output") else { return };
    let result = json::parse(&text).unwrap_or_else(|_| text.as_str().into());
    let output = result["output"].as_str().or(result["stdout"].as_str()).unwrap_or(&text).to_owned();
    let code =
        result["exitCode"].as_i64().filter(|code| *code != 0 && payload.get("tool_name") == Some(&json!("Bash")));
    payload.insert("tool_response".to_owned(), result);
    let error = code.map(|code| format!("Exit code {code}\n{output}"));
    set_result(payload, output, error);
}

/// `cwd` is often empty or absent, and a user's hook does not start in the project.
fn find_directory(payload: &mut Object) {
    let root = payload.get("workspace_roots").and_then(|roots| roots[0].as_str()).unwrap_or_default();
    // On Windows a root reads `/c:/project`.
    let root = root.strip_prefix('/').filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(root);
    let input = payload.get("tool_input").filter(|_| payload.get("tool_name").is_some_and(|name| name == "Bash"));
    let of_a_command = ["cwd", "working_directory"].map(|key| input.and_then(|input| input.get(key)));
    let named =
        of_a_command.into_iter().chain([payload.get("cwd")]).find_map(|it| it?.as_str().filter(|it| !it.is_empty()));
    let cwd = named.map_or(root.into(), |folder| Path::new(root).join(folder));
    payload.insert("cwd".to_owned(), cwd.to_string_lossy().into());
}

/// It never says which server a tool is of.
fn name_mcp_tool(event: Event, _: &Environment) -> Event {
    let Some(tool) = event.tool_name().and_then(|name| name.strip_prefix(MCP)).map(str::to_owned) else { return event };
    let event = event.with("tool_name", mcp::name("unknown", &tool));
    event.with_unsure_name(UnsureName { text: tool, separator: "__", may_lack_server: true })
}

/// It reports a refused call as a failure, and an interrupted turn as a stop.
fn is_echo(event: &Event) -> bool {
    match event.name() {
        "PostToolUseFailure" => event.text("failure_type") == Some("permission_denied"),
        "Stop" => event.text("status").is_some_and(|status| status != "completed"),
        _ => false,
    }
}

/// It takes a few fields of a rewrite, and runs the call with the rest as they were.
fn takes_rewrite(call: &OwnCall, rewritten: &Value) -> bool {
    let keys: &[&str] = match call.name.as_str() {
        "Shell" => &["command", "cwd"],
        "Read" | "Write" | "Delete" | "List" | "ReadLints" => &["file_path"],
        "Grep" => &["pattern", "file_path"],
        "Fetch" => &["url"],
        name if name.starts_with(MCP) => {
            return call.input.as_object().is_some_and(|input| input.keys().all(|key| rewritten.get(key).is_some()));
        }
        _ => &[],
    };
    changes_only(call, rewritten, keys)
}

fn reply(answer: &Answer) -> Reply {
    let fields = match (answer.refusal(), answer.spec().block) {
        (Some(reason), _) if answer.is_gate() => json!({
            "permission": "deny",
            // This is the one that the model gets as the call's result.
            "user_message": reason,
            "agent_message": reason,
            // For the other agents that start its entry.
            "hookSpecificOutput": answer.nested_denial(),
        }),
        (Some(reason), Block::KeepsWorking) => json!({"followup_message": reason}),
        (Some(reason), _) => json!({"continue": false, "user_message": reason}),
        (None, _) => json!({
            "permission": (answer.verdict.decision == Decision::Allow).then_some("allow"),
            "updated_input": answer.input,
            "additional_context": answer.context().map(shortened),
        }),
    };
    let reply = Reply { stderr: for_user(answer).unwrap_or_default(), ..Reply::json(fields) };
    // Under `failClosed`, no output is a failure.
    if reply.stdout.is_empty() { Reply { stdout: "{}".to_owned(), ..reply } } else { reply }
}

fn shortened(context: String) -> String {
    let units: Vec<u16> = context.encode_utf16().collect();
    if units.len() <= LONGEST_CONTEXT {
        return context;
    }
    String::from_utf16_lossy(&units[..LONGEST_CONTEXT - 1]) + "…"
}
