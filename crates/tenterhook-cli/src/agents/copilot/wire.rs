//! Copilot's payloads and replies.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tenterhook::{Decision, Environment, Event};
use tenterhook_core::base::json::Object;
use tenterhook_core::dialect::openhands;
use tenterhook_core::tools::literal_tilde;

use super::{EVENTS, TOOLS, mcp};
use crate::agents::profile::Agent;
use crate::agents::profile::answer::{Answer, Reply};
use crate::agents::profile::translate::{overlay, rename_tool, set_result};
use crate::agents::profile::wire::{OwnCall, Refusals, Wire};

pub const WIRE: Wire = Wire {
    has_its_signs,
    telltale_var: Some(TELLTALE_VAR),
    event_keys: &["hook_event_name", "hookName"],
    usual_spelling: pascal_case,
    normalize: snake_case,
    read,
    resolve: mcp::resolve,
    is_echo,
    split: searches,
    rewrite,
    refusals: Refusals::Shown,
    ..Wire::replying(reply)
};

const TELLTALE_VAR: &str = "COPILOT_CLI";

/// Others send a `timestamp` too, but with a transcript or a call's id. Copilot names a transcript only at a stop or the like.
fn has_its_signs(payload: &Object, environment: &Environment) -> bool {
    let has = |key: &str| payload.contains_key(key);
    let names_a_transcript = has("transcript_path") || has("transcriptPath");
    let is_its_stop = has("stop_reason")
        || has("stopReason")
        || has("agentName")
        || !has("tool_name") && environment.var(TELLTALE_VAR).is_some();
    has("timestamp") && !has("tool_use_id") && !has("permission_mode") && (!names_a_transcript || is_its_stop)
}

/// The PascalCase name of an event that may be named in Copilot's other spelling.
fn pascal_case(name: &str) -> &str {
    match name {
        "userPromptSubmitted" => "UserPromptSubmit",
        "agentStop" => "Stop",
        _ => EVENTS.into_iter().find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name),
    }
}

/// Gives a camelCase payload the keys of the PascalCase one. A permission request has only the former.
fn snake_case(payload: &mut Object) {
    let rename = |key: &str| if key == "toolArgs" { "tool_input".to_owned() } else { openhands::snake_case(key) };
    *payload = std::mem::take(payload).into_iter().map(|(key, value)| (rename(&key), value)).collect();
    // Some releases send the arguments as a text that holds JSON. Any other text is a patch.
    if let Some(input) = payload.get_mut("tool_input")
        && let Some(Ok(parsed @ Value::Object(_))) = input.as_str().map(tenterhook_core::base::json::parse)
    {
        *input = parsed;
    }
}

fn read(payload: &mut Object) {
    if let Some(patch) = payload.get("tool_input").filter(|input| input.is_string() && takes_a_patch(payload)) {
        let input = json!({"command": patch});
        payload.extend([("tool_name".to_owned(), "apply_patch".into()), ("tool_input".to_owned(), input)]);
    }
    rename_tool(payload, &TOOLS);
    resolve_paths(payload);
    if let Some(source) = payload.get_mut("source").filter(|source| **source == "new") {
        *source = "startup".into();
    }
    let Some(result) = payload.shift_remove("tool_result") else { return };
    let text = result["text_result_for_llm"].as_str().or(result["textResultForLlm"].as_str()).unwrap_or_default();
    let is_shell = payload.get("tool_name").is_some_and(|name| name == "Bash" || name == "PowerShell");
    // Copilot calls any exit code a success, and gives it only in a last line.
    let ending = text.rsplit_once("<shellId: ").filter(|_| is_shell).and_then(|(output, last)| {
        Some((output, last.strip_suffix('>')?.rsplit_once("exit code ")?.1.parse::<i32>().ok()?))
    });
    let (output, code) = ending.unwrap_or((text, 0));
    set_result(payload, output.to_owned(), (code != 0).then(|| format!("Exit code {code}\n{output}")));
}

/// Puts in the paths that the tool will use. A search of several has them under `paths`.
fn resolve_paths(payload: &mut Object) {
    let cwd = PathBuf::from(payload.get("cwd").and_then(Value::as_str).unwrap_or_default());
    let tool_name = payload.get("tool_name").cloned().unwrap_or_default();
    let Some(input) = payload.get_mut("tool_input").filter(|input| input.is_object()) else { return };
    match tool_name.as_str() {
        Some("Read" | "Write" | "Edit") => literal_tilde(input, "file_path"),
        Some("Grep" | "Glob") => {
            let Some(given) = input.as_object_mut().and_then(|input| input.shift_remove("path")) else { return };
            let given = given.as_array().cloned().unwrap_or_else(|| vec![given]);
            match given.into_iter().flat_map(|path| searched(path, &cwd)).collect::<Vec<_>>().as_slice() {
                [only] => input["path"] = only.clone(),
                several => input["paths"] = several.into(),
            }
        }
        _ => {}
    }
}

/// It takes a path that is not there for several, with spaces between them.
fn searched(path: Value, cwd: &Path) -> Vec<Value> {
    match path.as_str() {
        Some(text) if text.contains(char::is_whitespace) && !cwd.join(text).exists() => {
            std::iter::once(text).chain(text.split_whitespace()).map(Value::from).collect()
        }
        _ => vec![path],
    }
}

fn takes_a_patch(payload: &Object) -> bool {
    payload.get("tool_name").is_some_and(|name| name == "apply_patch" || name == "Edit" || name == "edit")
}

/// A search of several paths as one call for each, since a guard written for Claude Code looks at one `path`.
fn searches(event: &Event) -> Vec<Event> {
    let is_search = event.name() == "PreToolUse" && matches!(event.tool_name(), Some("Grep" | "Glob"));
    let paths = event.tool_input()["paths"].as_array().filter(|_| is_search);
    let of_one = |path: &Value| {
        let mut input = tenterhook_core::base::json::object(event.tool_input().clone());
        input.shift_remove("paths");
        input.insert("path".to_owned(), path.clone());
        event.rewritten(&input.into())
    };
    paths.into_iter().flatten().map(of_one).collect()
}

/// A subagent's task comes as a prompt too, and its end as a stop, beside `SubagentStart` and `SubagentStop`.
fn is_echo(event: &Event) -> bool {
    matches!(event.name(), "UserPromptSubmit" | "Stop") && event.text("parent_agent_id").is_some()
}

fn rewrite(agent: &Agent, call: &OwnCall, input: &Value) -> Value {
    if call.input.is_string() { input["command"].clone() } else { overlay(agent, call, input) }
}

fn reply(answer: &Answer) -> Reply {
    let verdict = answer.verdict;
    let mut fields = match verdict.event.as_str() {
        "PermissionRequest" => answer.behavior(),
        _ if answer.is_gate() => json!({
            "permissionDecision": match verdict.decision {
                Decision::Block => Some("deny"),
                Decision::Ask => Some("ask"),
                Decision::Allow => Some("allow"),
                Decision::Proceed | Decision::Defer => None,
            },
            "permissionDecisionReason": answer.refusal().or(verdict.reason.clone()),
            "modifiedArgs": answer.input,
            "additionalContext": answer.context(),
        }),
        _ => json!({
            "decision": answer.refusal_or_result().map(|_| "block"),
            "reason": answer.refusal_or_result(),
            "additionalContext": answer.context(),
        }),
    };
    // It reads the denial at the top. The other agents that start the same entries read it here.
    if answer.is_gate() && verdict.is_blocked() {
        fields["hookSpecificOutput"] = answer.nested_denial();
    }
    let mut reply = Reply { stderr: answer.for_user().unwrap_or_default(), ..Reply::json(fields) };
    // It shows the user nothing but progress lines. A release that does not know them would lose the decision after one.
    let decides = !reply.stdout.is_empty() && (answer.is_gate() || verdict.is_blocked());
    if !reply.stderr.is_empty() && !decides {
        let progress = json!({"type": "progress", "message": reply.stderr});
        reply.stdout = format!("{progress}\n{}", reply.stdout).trim_end().to_owned();
    }
    reply
}
