//! An event as each agent would send it.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::{Object, object};
use tenterhook_core::dialect::openhands::payload::{from_canonical, result_text};
use tenterhook_core::tools::{Counterpart, GEMINI_TOOLS};

use crate::agents::{Host, copilot};

/// None if the agent has no such event.
pub fn payload(host: Host, event: &Event, environment: &Environment) -> Option<Object> {
    let name = host.own_name(event.name())?;
    let mut fields = json!(event);
    fields["hook_event_name"] = name.into();
    let (more, lacking): (Value, &[&str]) = match host {
        Host::ClaudeCode => (json!({}), &[]),
        Host::Codex => (codex(event), &[]),
        Host::Gemini => (
            gemini(event, environment.project()),
            &["tool_use_id", "permission_mode", "error", "is_interrupt", "last_assistant_message"],
        ),
        Host::Copilot if name == "PermissionRequest" => return Some(copilot_permission(event)),
        Host::Copilot => (
            copilot(event),
            &["tool_use_id", "permission_mode", "tool_response", "is_interrupt", "last_assistant_message"],
        ),
        Host::OpenHands => {
            // It names only its workspace, wherever its terminal has gone.
            fields = from_canonical(event, environment).into();
            (json!({"working_dir": environment.project().to_string_lossy()}), &["tool_use_id"])
        }
    };
    let mut fields = object(fields);
    fields.extend(object(more).into_iter().filter(|(_, value)| !value.is_null()));
    fields.retain(|key, _| !lacking.contains(&key.as_str()));
    Some(fields)
}

fn output(event: &Event) -> Option<String> {
    event.get("tool_response").filter(|_| event.name() == "PostToolUse").map(result_text)
}

/// A shell call's exit code and output, if the event is its result.
fn shell_result(event: &Event) -> Option<(i32, String)> {
    match (event.tool_name()?, event.name()) {
        ("Bash", "PostToolUse") => Some((0, output(event)?)),
        ("Bash", "PostToolUseFailure") => {
            let error = event.text("error").unwrap_or_default();
            let (first, rest) = error.split_once('\n').unwrap_or((error, ""));
            let code = first.strip_prefix("Exit code ").and_then(|code| code.parse().ok());
            Some(code.map_or((1, error.to_owned()), |code| (code, rest.to_owned())))
        }
        _ => None,
    }
}

/// The call under the agent's names. A tool without a counterpart keeps its own.
fn call(event: &Event, tools: &[Counterpart]) -> Value {
    let tool = tools.iter().find(|tool| Some(tool.canonical) == event.tool_name());
    tool.map_or(json!({}), |tool| json!({"tool_name": tool.native, "tool_input": tool.to_native(event.tool_input())}))
}

fn codex(event: &Event) -> Value {
    let input = event.tool_input();
    let whole_path = Path::new(input["file_path"].as_str().unwrap_or_default());
    let path = whole_path.strip_prefix(event.text("cwd").unwrap_or_default()).unwrap_or(whole_path).to_string_lossy();
    let marked = |mark: char, key: &str| -> String {
        input[key].as_str().unwrap_or_default().lines().map(|line| format!("{mark}{line}\n")).collect()
    };
    let patch = |change: String| {
        let patch = format!("*** Begin Patch\n{change}*** End Patch\n");
        json!({"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_target_is_remote": false})
    };
    let is_image = [".png", ".jpg", ".jpeg", ".gif", ".webp"].iter().any(|ending| path.ends_with(ending));
    let mut fields = match event.tool_name() {
        Some("Read") if is_image => json!({"tool_name": "view_image", "tool_input": {"path": input["file_path"]}}),
        Some("Read") => {
            let command = format!("cat {}", shlex::try_quote(&path).unwrap_or_default());
            json!({"tool_name": "Bash", "tool_input": {"command": command}})
        }
        Some("Write") => patch(format!("*** Add File: {path}\n{}", marked('+', "content"))),
        Some("Edit") => {
            patch(format!("*** Update File: {path}\n@@\n{}{}", marked('-', "old_string"), marked('+', "new_string")))
        }
        _ => json!({}),
    };
    fields["tool_response"] = output(event).into();
    fields
}

fn gemini(event: &Event, project: &Path) -> Value {
    let mut fields = call(event, &GEMINI_TOOLS);
    fields["cwd"] = project.to_string_lossy().into();
    fields["timestamp"] = jiff::Timestamp::now().to_string().into();
    fields["prompt_response"] = event.get("last_assistant_message").cloned().into();
    let cwd = Path::new(event.text("cwd").unwrap_or_default());
    if event.tool_name() == Some("Bash") && cwd != project {
        fields["tool_input"]["dir_path"] = cwd.strip_prefix(project).unwrap_or(cwd).to_string_lossy().into();
    }
    if let Some((server, tool)) = event.tool_name().and_then(|name| name.strip_prefix("mcp__")?.split_once("__")) {
        fields["tool_name"] = format!("mcp_{server}_{tool}").into();
        fields["mcp_context"] = json!({"server_name": server, "tool_name": tool});
    }
    fields["tool_response"] = match (shell_result(event), event.name()) {
        (Some((code, output)), _) => {
            let ending = if code == 0 { String::new() } else { format!("Exit Code: {code}\n") };
            let text = format!("<untrusted_context>\nOutput: {output}\n{ending}</untrusted_context>");
            json!({"llmContent": text, "returnDisplay": output})
        }
        (None, "PostToolUse") => json!({"llmContent": output(event), "returnDisplay": ""}),
        (None, "PostToolUseFailure") => {
            let error = event.text("error").unwrap_or_default();
            json!({"llmContent": error, "returnDisplay": error, "error": {"message": error}})
        }
        _ => Value::Null,
    };
    if event.name() == "SessionEnd" {
        fields["reason"] = "exit".into();
    }
    fields
}

fn copilot(event: &Event) -> Value {
    let mut fields = call(event, &copilot::TOOLS);
    fields["timestamp"] = jiff::Timestamp::now().to_string().into();
    let shell =
        shell_result(event).map(|(code, output)| format!("{output}<shellId: 0 completed with exit code {code}>"));
    if let Some(text) = shell.or_else(|| output(event)) {
        fields["hook_event_name"] = "PostToolUse".into();
        fields["tool_result"] = json!({"result_type": "success", "text_result_for_llm": text});
    }
    match event.name() {
        "SessionStart" if event.text("source") == Some("startup") => fields["source"] = "new".into(),
        "SessionEnd" => fields["reason"] = "complete".into(),
        _ => {}
    }
    fields
}

/// Copilot has only its camelCase form of this one, in which every change of a file is an edit.
fn copilot_permission(event: &Event) -> Object {
    let (name, input) = match event.tool_name().unwrap_or_default() {
        "Bash" => ("bash", event.tool_input().clone()),
        "Write" | "Edit" => ("edit", json!({"file_path": event.tool_input()["file_path"]})),
        other => (other, event.tool_input().clone()),
    };
    object(json!({
        "hookName": "permissionRequest",
        "sessionId": event.text("session_id"),
        "timestamp": jiff::Timestamp::now().as_millisecond(),
        "cwd": event.text("cwd"),
        "toolName": name,
        "toolInput": input,
        "permissionSuggestions": [],
    }))
}
