//! Gemini CLI. It obeys JSON whatever the exit code, and takes stderr for the reply if stdout is empty.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::Environment;
use tenterhook_core::base::json::Object;
use tenterhook_core::tools::GEMINI_TOOLS;

use super::translate::{overlay, rename_tool, set_result};
use super::{Answer, EntryFile, Host, Obstacle, Profile, Reply, settings};

pub static PROFILE: Profile = Profile {
    name: "gemini",
    title: "Gemini CLI",
    program: "gemini",
    events: || {
        vec![
            ("SessionStart", "SessionStart"),
            ("UserPromptSubmit", "BeforeAgent"),
            ("PreToolUse", "BeforeTool"),
            ("PostToolUse", "AfterTool"),
            ("PostToolUseFailure", "AfterTool"),
            ("Stop", "AfterAgent"),
            ("SessionEnd", "SessionEnd"),
            ("PreCompact", "PreCompress"),
            ("Notification", "Notification"),
        ]
    },
    context_on: Some(&["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"]),
    // Its `ask` hangs without a person, and the payload does not say whether there is one.
    can_ask: false,
    can_defer: false,
    caps_stops: false,
    tells_failure: true,
    default_timeout: 60,
    project_var: Some("GEMINI_PROJECT_DIR"),
    user_dir: |environment| Some(environment.user_dir("GEMINI_CLI_HOME", "")?.join(".gemini")),
    project_file: ".gemini/settings.json",
    user_file: "settings.json",
    read,
    rewrite: Some(|call, input| overlay(call, input, &GEMINI_TOOLS)),
    reply,
    load_own: |_, _| {},
    obstacles,
};

fn read(payload: &mut Object) {
    rename_tool(payload, &GEMINI_TOOLS);
    let mut view = Value::from(std::mem::take(payload));
    if let (Some(server), Some(tool)) =
        (view["mcp_context"]["server_name"].as_str(), view["mcp_context"]["tool_name"].as_str())
    {
        view["tool_name"] = format!("mcp__{server}__{tool}").into();
    }
    if let (Some(cwd), Some(folder), true) =
        (view["cwd"].as_str(), view["tool_input"]["dir_path"].as_str(), view["tool_name"] == "Bash")
    {
        view["cwd"] = Path::new(cwd).join(folder).to_string_lossy().into();
    }
    // Without a terminal, it puts the context from the session's start before the user's words.
    let prompt = view["prompt"].as_str().filter(|prompt| prompt.starts_with("<hook_context>"));
    if let Some((_, words)) = prompt.and_then(|prompt| prompt.split_once("</hook_context>\n\n")) {
        view["prompt"] = words.into();
    }
    if let Some(message) = view.get("prompt_response") {
        view["last_assistant_message"] = message.clone();
    }
    let result = view.get("tool_response").map(|response| {
        let text = response["llmContent"].as_str().unwrap_or_default();
        let output =
            response["returnDisplay"].as_str().filter(|_| view["tool_name"] == "Bash").unwrap_or(text).to_owned();
        let code = bad_ending(text).filter(|_| view["tool_name"] == "Bash").map(|ending| format!("{ending}\n{output}"));
        (output, response["error"]["message"].as_str().map(str::to_owned).or(code))
    });
    *payload = tenterhook_core::base::json::object(view);
    if let Some((output, error)) = result {
        set_result(payload, output, error);
    }
}

/// A shell call's exit code or signal shows only in the lines that Gemini adds after the output, and only if it failed.
fn bad_ending(text: &str) -> Option<String> {
    let is_trailer = |line: &&str| {
        ["</untrusted_context>", "Process Group PGID:", "Background PIDs:"].iter().any(|it| line.starts_with(it))
    };
    let (key, value) = text.lines().rev().find(|line| !is_trailer(line))?.split_once(": ")?;
    match key {
        "Exit Code" => value.parse::<i32>().ok().filter(|code| *code != 0).map(|code| format!("Exit code {code}")),
        "Signal" if value.starts_with(|it: char| it == 'S' || ('1'..='9').contains(&it)) => {
            Some(format!("Signal {value}"))
        }
        _ => None,
    }
}

fn reply(answer: &Answer) -> Reply {
    let reply = Reply::json(json!({
        "continue": answer.halt(),
        "decision": answer.refusal_or_result().map(|_| "deny"),
        "reason": answer.refusal_or_result(),
        "systemMessage": answer.for_user(),
        "hookSpecificOutput": answer.specific(json!({"tool_input": answer.input, "additionalContext": answer.context()})),
    }));
    if reply.stdout.is_empty() { Reply { stdout: "{}".to_owned(), ..reply } } else { reply }
}

fn obstacles(environment: &Environment, file: &EntryFile) -> Vec<Obstacle> {
    let folder = Host::Gemini.user_dir(environment).unwrap_or_default();
    let user = settings(&folder.join("settings.json"));
    let project = settings(&environment.project().join(PROFILE.project_file));
    let mut obstacles = Vec::new();
    if project["hooksConfig"]["enabled"].as_bool().or(user["hooksConfig"]["enabled"].as_bool()) == Some(false) {
        obstacles.push(Obstacle::problem("`hooksConfig.enabled` is false in Gemini's settings; remove it"));
    }
    let mut disabled =
        [&user, &project].into_iter().filter_map(|it| it["hooksConfig"]["disabled"].as_array()).flatten();
    if disabled.any(|name| name.as_str().is_some_and(|name| name.contains("tenterhook"))) {
        obstacles.push(Obstacle::problem("`hooksConfig.disabled` in Gemini's settings lists the entry; take it out"));
    }
    if file.is_users {
        return obstacles;
    }
    let folders = settings(&folder.join("trustedFolders.json"));
    let trusts = |(folder, level): (&String, &Value)| match level.as_str() {
        Some("TRUST_FOLDER") => environment.project().starts_with(folder),
        Some("TRUST_PARENT") => {
            Path::new(folder).parent().is_some_and(|parent| environment.project().starts_with(parent))
        }
        _ => false,
    };
    let is_trusted = environment.var("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|it| it == "true")
        || user["security"]["folderTrust"]["enabled"] == false
        || folders.as_object().into_iter().flatten().any(trusts);
    if !is_trusted {
        obstacles.push(Obstacle::problem(
            "Gemini runs a project's hooks only in a trusted folder; start `gemini` here and trust it",
        ));
    }
    obstacles.push(Obstacle::note(
        "started in a subfolder, Gemini does not find the project's entry; `tenterhook install --user --host gemini` covers that",
    ));
    obstacles
}
