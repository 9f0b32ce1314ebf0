//! The agents' side of `hook`: their recorded payloads, the entries that they start, and what they read in a reply.

use serde_json::{Value, json};

use super::{Done, Stage, feed, in_json, repository};

pub const HOSTS: [&str; 5] = ["claude-code", "codex", "gemini", "copilot", "openhands"];

/// A payload that was recorded from Codex, Gemini or Copilot, moved into the stage's project.
pub fn recorded(stage: &Stage, host: &str, name: &str) -> Value {
    let text =
        std::fs::read_to_string(repository().join(format!("conformance/hosts/payloads/{host}/{name}.json"))).unwrap();
    let moved = |part: &str| part.replace("/project", &in_json(&stage.project));
    // The file that most calls are about is spelled as this system's agent would spell it.
    let parts: Vec<String> = text.split("/project/notes.txt").map(moved).collect();
    serde_json::from_str(&parts.join(&in_json(&stage.path("notes.txt")))).unwrap()
}

/// The agent's payload for one of Claude Code's events; about a shell call, if about any.
pub fn payload(stage: &Stage, host: &str, event: &str) -> Value {
    if let "claude-code" | "openhands" = host {
        let cases = std::fs::read_to_string(repository().join(format!("conformance/{host}.jsonl"))).unwrap();
        let case = cases.lines().find(|case| case.contains(&format!(r#""on": "{event}""#))).unwrap();
        return serde_json::from_str::<Value>(&case.replace("@PROJECT@", &in_json(&stage.project))).unwrap()["event"]
            .take();
    }
    let name = match (host, event) {
        ("gemini", "PreToolUse" | "PostToolUse") => format!("{}-run_shell_command", own_name(host, event)),
        (_, "PreToolUse" | "PostToolUse") => format!("{event}-Bash"),
        _ => own_name(host, event).to_owned(),
    };
    recorded(stage, host, &name)
}

pub fn shell_call(stage: &Stage, host: &str, command: &str) -> Value {
    let mut payload = payload(stage, host, "PreToolUse");
    payload["tool_input"]["command"] = command.into();
    payload
}

pub fn own_name<'a>(host: &str, event: &'a str) -> &'a str {
    match (host, event) {
        ("gemini", "PreToolUse") => "BeforeTool",
        ("gemini", "PostToolUse") => "AfterTool",
        ("gemini", "UserPromptSubmit") => "BeforeAgent",
        ("gemini", "Stop") => "AfterAgent",
        _ => event,
    }
}

pub fn entry_file(host: &str, is_users: bool) -> String {
    let path = match host {
        "claude-code" => ".claude/settings.json",
        "codex" => ".codex/hooks.json",
        "gemini" => ".gemini/settings.json",
        "copilot" if is_users => ".copilot/hooks/tenterhook.json",
        "copilot" => ".github/hooks/tenterhook.json",
        _ => ".openhands/hooks.json",
    };
    format!("{}{path}", if is_users { "~/" } else { "" })
}

impl Stage {
    /// Writes the project's hook file, with these handlers on one event.
    pub fn hook_file(&self, event: &str, handlers: Value) -> &Self {
        self.write(".tenterhook/hooks.json", json!({"hooks": {event: [{"hooks": handlers}]}}))
    }

    #[track_caller]
    pub fn succeeds(&self, args: &[&str]) -> String {
        let done = self.run(args);
        assert_eq!(done.code, 0, "{args:?}: {}{}", done.stdout, done.stderr);
        done.stdout
    }

    pub fn install_all(&self, more: &[&str]) -> String {
        self.succeeds(&[&["install"], more, HOSTS.map(|host| ["--host", host]).as_flattened()].concat())
    }

    pub fn hook(&self, host: &str, payload: &Value) -> Done {
        feed(&mut self.command(&["hook", "--host", host]), payload.to_string())
    }

    /// The installed entry for one of Claude Code's events, as the agent would start it.
    pub fn entry(&self, host: &str, is_users: bool, event: &str) -> std::process::Command {
        let file: Value = serde_json::from_str(&self.read(&entry_file(host, is_users))).unwrap();
        let groups = file["hooks"][own_name(host, event)].as_array().unwrap();
        self.entry_in_sh(groups.last().unwrap()["hooks"][0]["command"].as_str().unwrap())
    }

    /// An entry's line is `tenterhook hook ... || fallback`, with text for PowerShell in backticks. Bash starts a
    /// child for each of these, which hangs under Wine, so there the line is cut down to the command.
    pub fn entry_in_sh(&self, line: &str) -> std::process::Command {
        if !super::system::is_wine() {
            return self.sh(line);
        }
        self.sh(&line[..[" `", " ||"].iter().filter_map(|end| line.find(end)).min().unwrap_or(line.len())])
    }
}

impl Done {
    pub fn reply(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.stderr);
        if self.stdout.is_empty() { json!({}) } else { self.json() }
    }

    /// The reason, if this agent takes the reply for the denial of a call.
    pub fn denial(&self, host: &str) -> Option<String> {
        let reply = self.reply();
        let (fields, decision, reason) = match host {
            "claude-code" | "codex" => (&reply["hookSpecificOutput"], "permissionDecision", "permissionDecisionReason"),
            "copilot" => (&reply, "permissionDecision", "permissionDecisionReason"),
            _ => (&reply, "decision", "reason"),
        };
        (fields[decision] == "deny").then(|| fields[reason].as_str().unwrap().to_owned())
    }

    #[track_caller]
    pub fn denies_with(&self, host: &str, parts: &[&str]) {
        let reason = self.denial(host).unwrap_or_else(|| panic!("{host} lets it through: {}", self.stdout));
        assert!(parts.iter().all(|part| reason.contains(part)), "{host}: {reason}");
    }
}

pub fn command(line: &str) -> Value {
    json!([{"type": "command", "command": line}])
}

/// A command hook that prints this `hookSpecificOutput`.
pub fn replying(event: &str, mut fields: Value) -> Value {
    fields["hookEventName"] = event.into();
    command(&format!("echo '{}'", json!({"hookSpecificOutput": fields})))
}
