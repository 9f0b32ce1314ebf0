//! GitHub Copilot CLI. Under PascalCase event names it borrows Claude Code's tool names, but not their fields.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::{Decision, Environment, Event};
use tenterhook_core::base::json::Object;
use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::dialect::openhands;
use tenterhook_core::tools::Counterpart;

use super::translate::{overlay, rename_tool, set_result};
use super::{Answer, EntryFile, Host, NativeCall, Obstacle, Profile, Reply, same_names, settings};

/// The files of Claude Code's that it runs too.
pub const CLAUDE_CODE_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

pub static PROFILE: Profile = Profile {
    name: "copilot",
    title: "Copilot CLI",
    program: "copilot",
    events: || {
        same_names(&[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PermissionRequest",
            "PostToolUse",
            "PostToolUseFailure",
            "Stop",
            "SessionEnd",
            "SubagentStart",
            "SubagentStop",
            "PreCompact",
            "Notification",
        ])
    },
    context_on: Some(&[
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
    ]),
    can_ask: true,
    can_defer: false,
    caps_stops: true,
    tells_failure: true,
    default_timeout: 30,
    project_var: Some("COPILOT_PROJECT_DIR"),
    user_dir: |environment| environment.user_dir("COPILOT_HOME", ".copilot"),
    project_file: ".github/hooks/tenterhook.json",
    user_file: "hooks/tenterhook.json",
    read,
    rewrite: Some(rewrite),
    reply,
    load_own,
    obstacles,
};

const PATH: (&str, &str) = ("file_path", "path");
const WRITE: &[(&str, &str)] = &[PATH, ("content", "file_text")];
const EDIT: &[(&str, &str)] = &[PATH, ("old_string", "old_str"), ("new_string", "new_str")];
const SEARCH: &[(&str, &str)] = &[("path", "paths")];

pub static TOOLS: [Counterpart; 14] = [
    Counterpart { canonical: "Bash", native: "Bash", keys: &[] },
    Counterpart { canonical: "Bash", native: "bash", keys: &[] },
    Counterpart { canonical: "PowerShell", native: "powershell", keys: &[] },
    Counterpart { canonical: "Read", native: "Read", keys: &[PATH] },
    Counterpart { canonical: "Read", native: "view", keys: &[PATH] },
    Counterpart { canonical: "Write", native: "Write", keys: WRITE },
    Counterpart { canonical: "Write", native: "create", keys: WRITE },
    Counterpart { canonical: "Edit", native: "Edit", keys: EDIT },
    Counterpart { canonical: "Edit", native: "edit", keys: EDIT },
    Counterpart { canonical: "Grep", native: "Grep", keys: SEARCH },
    Counterpart { canonical: "Grep", native: "grep", keys: SEARCH },
    Counterpart { canonical: "Grep", native: "rg", keys: SEARCH },
    Counterpart { canonical: "Glob", native: "Glob", keys: SEARCH },
    Counterpart { canonical: "Glob", native: "glob", keys: SEARCH },
];

/// The PascalCase name of an event that may be named in Copilot's other spelling.
pub fn pascal_case(name: &str) -> &str {
    match name {
        "userPromptSubmitted" => "UserPromptSubmit",
        "agentStop" => "Stop",
        _ => (PROFILE.events)()
            .into_iter()
            .map(|(known, _)| known)
            .find(|known| known.eq_ignore_ascii_case(name))
            .unwrap_or(name),
    }
}

/// Gives a camelCase payload the keys of the PascalCase one. A permission request has only the former.
pub fn snake_case(payload: &mut Object) {
    let rename = |key: &str| if key == "toolArgs" { "tool_input".to_owned() } else { openhands::snake_case(key) };
    *payload = std::mem::take(payload).into_iter().map(|(key, value)| (rename(&key), value)).collect();
}

fn read(payload: &mut Object) {
    if let Some(patch) = payload.get("tool_input").filter(|input| input.is_string()) {
        let input = json!({"command": patch});
        payload.extend([("tool_name".to_owned(), "apply_patch".into()), ("tool_input".to_owned(), input)]);
    }
    rename_tool(payload, &TOOLS);
    if let Some(input) = payload.get_mut("tool_input").and_then(Value::as_object_mut)
        && let Some(paths) = input.get("path").and_then(Value::as_array).cloned()
    {
        input.shift_remove("path");
        match paths.as_slice() {
            [only] => input.insert("path".to_owned(), only.clone()),
            _ => input.insert("paths".to_owned(), paths.into()),
        };
    }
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

/// A search of several paths as one call for each, since a guard written for Claude Code looks at one `path`.
pub fn searches(event: &Event) -> Vec<Event> {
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
pub fn is_echo(event: &Event) -> bool {
    matches!(event.name(), "UserPromptSubmit" | "Stop") && event.text("parent_agent_id").is_some()
}

fn rewrite(call: &NativeCall, input: &Value) -> Value {
    if call.input.is_string() { input["command"].clone() } else { overlay(call, input, &TOOLS) }
}

fn reply(answer: &Answer) -> Reply {
    let verdict = answer.verdict;
    let fields = match verdict.event.as_str() {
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
    let mut reply = Reply { stderr: answer.for_user().unwrap_or_default(), ..Reply::json(fields) };
    // It shows the user nothing but progress lines. A release that does not know them would lose the decision after one.
    let decides = !reply.stdout.is_empty() && (answer.is_gate() || verdict.is_blocked());
    if !reply.stderr.is_empty() && !decides {
        let progress = json!({"type": "progress", "message": reply.stderr});
        reply.stdout = format!("{progress}\n{}", reply.stdout).trim_end().to_owned();
    }
    reply
}

fn load_own(loader: &mut Loader, project: &Path) {
    let files = CLAUDE_CODE_FILES.map(|name| project.join(name));
    files.iter().filter(|file| !drops(file)).for_each(|file| loader.file(file, SourceKind::Settings, false));
}

/// Whether Copilot leaves out a whole file of Claude Code's, which one empty matcher makes it do.
pub fn drops(file: &Path) -> bool {
    let root = settings(file);
    let events = root["hooks"].as_object().into_iter().flat_map(|events| events.values());
    events.filter_map(Value::as_array).flatten().any(|group| group["matcher"] == "")
}

/// Whether Copilot's settings have it run the hooks of the environment's project.
pub fn trusts(environment: &Environment) -> bool {
    let config = settings(&Host::Copilot.user_dir(environment).unwrap_or_default().join("config.json"));
    let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
    trusted.any(|folder| environment.project().starts_with(folder))
}

fn obstacles(environment: &Environment, file: &EntryFile) -> Vec<Obstacle> {
    let (project, mut obstacles) = (environment.project(), Vec::new());
    for name in
        [".github/copilot/settings.json", ".github/copilot/settings.local.json"].iter().chain(&CLAUDE_CODE_FILES)
    {
        if settings(&project.join(name))["disableAllHooks"] == true {
            obstacles.push(Obstacle::problem(format!("`disableAllHooks` in {name} switches the entry off; remove it")));
        }
    }
    if !file.is_users && !trusts(environment) {
        obstacles.push(Obstacle::problem(
            "Copilot skips a project's hooks in a folder that is not trusted; start `copilot` here and trust it",
        ));
    }
    obstacles
}
