//! A call from the audit log, as a case.

use std::path::Path;

use anyhow::Context;
use serde_json::{Value, json};
use tenterhook_core::base::json::object;
use tenterhook_core::config::hook::shorten;
use tenterhook_core::event::table::{self, CallStep};

use crate::log::detail::Detail;

/// A list of one case, so that it can be added to the end of a test file. It expects what was decided then.
pub fn case(call: &Detail, project: &Path) -> anyhow::Result<String> {
    let tool_name = call.tool_name.as_deref().context("the record names no tool")?;
    let mut input = object(call.tool_input.clone());
    anyhow::ensure!(call.tool_input.is_object(), "the log does not hold this call's input");
    // A path from the project's root holds in every clone.
    let portable = |path: &str, from: &Path| match Path::new(path).strip_prefix(from) {
        Ok(inner) => json!(inner.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")),
        Err(_) => path.into(),
    };
    let cwd = call.data.get("cwd").and_then(Value::as_str).map(Path::new).filter(|cwd| cwd.starts_with(project));
    if let Some(path) = input.get_mut("file_path") {
        *path = portable(path.as_str().unwrap_or_default(), cwd.unwrap_or(project));
    }

    let subject = ["command", "file_path"].iter().find_map(|key| input.get(*key)?.as_str()).unwrap_or(&call.subject);
    let mut case = json!({"name": shorten(&format!("{tool_name} {subject}"))});
    let mut event = json!({});
    if let Some(name) = call.events.last()
        && table::spec(name).call == Some(CallStep::AsksPermission)
        && call.decision != "proceed"
    {
        event["hook_event_name"] = name.as_str().into();
    }
    if let Some(cwd) = cwd.filter(|cwd| *cwd != project) {
        event["cwd"] = portable(&cwd.to_string_lossy(), project);
    }
    let shorthand = [("Bash", "bash", "command"), ("Read", "read", "file_path"), ("Write", "write", "file_path")]
        .into_iter()
        .find(|(tool, _, field)| *tool == tool_name && input.get(*field).is_some_and(Value::is_string));
    match shorthand {
        Some((_, key, field)) => case[key] = input.shift_remove(field).into(),
        None => event["tool_name"] = tool_name.into(),
    }
    if !input.is_empty() {
        event["tool_input"] = input.into();
    }
    if event != json!({}) {
        case["event"] = event;
    }
    case["expect"] = json!({"decision": call.decision});
    if tool_name == "Bash"
        && let Some(command) = call.updated_input.get("command")
    {
        case["expect"]["updated_input"] = json!({"command": command});
    }

    let caution = "# The log masked or cut some of this input. Put back what the hooks need to see.\n";
    Ok(format!("{}{}", if call.input_altered { caution } else { "" }, serde_saphyr::to_string(&[case])?))
}
