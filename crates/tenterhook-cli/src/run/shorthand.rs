//! Events in a few words, for flags and test cases.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tenterhook::{Environment, Event};
use tenterhook_core::base::json::object;
use tenterhook_core::event::table;
use tenterhook_core::os::paths;
use tenterhook_core::os::system::System;
use tenterhook_core::session::pairing;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "The event (without these, its JSON is read from stdin)")]
pub struct Shorthand {
    /// A shell command that the agent is about to run. tenterhook never runs it
    #[arg(long, value_name = "CMD", group = "subject", allow_hyphen_values = true)]
    pub bash: Option<String>,
    /// A file that the agent is about to read
    #[arg(long, value_name = "PATH", group = "subject")]
    pub read: Option<String>,
    /// A file that the agent is about to write
    #[arg(long, value_name = "PATH", group = "subject")]
    pub write: Option<String>,
    /// A prompt that the user has sent
    #[arg(long, value_name = "TEXT", group = "subject", allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// Another event: alone, such as Stop, or with one of the above, such as PostToolUse
    #[arg(long, value_name = "NAME")]
    pub event: Option<String>,
}

impl Shorthand {
    /// The event, as Claude Code would send it; none if no shorthand was given.
    pub fn event(&self, environment: &Environment) -> anyhow::Result<Option<Event>> {
        let call = self.call(environment);
        let implied = call.as_ref().map(|_| "PreToolUse").or(self.prompt.as_ref().map(|_| "UserPromptSubmit"));
        let Some(name) = self.event.as_deref().or(implied) else { return Ok(None) };
        let is_about_a_tool = table::spec(name).is_about_a_tool();
        anyhow::ensure!(!name.is_empty(), "the event has no name");
        anyhow::ensure!(
            call.is_some() || !is_about_a_tool,
            "{name} is about a tool call: add `bash`, `read` or `write`"
        );

        let mut event = Event::new(name)
            .with("session_id", "tenterhook-run")
            .with("cwd", environment.working_dir().to_string_lossy())
            .with("permission_mode", "default");
        if let Some((tool_name, input)) = call {
            event = event.with("tool_name", tool_name).with("tool_input", input);
            if name != "PermissionRequest" {
                event = event.with("tool_use_id", pairing::new_id());
            }
        }
        for (key, value) in object(self.usual_fields(name)) {
            event = event.with(&key, value);
        }
        Ok(Some(event))
    }

    /// The tool's name and its input.
    fn call(&self, environment: &Environment) -> Option<(&'static str, Value)> {
        if let Some(command) = &self.bash {
            Some(("Bash", json!({"command": command})))
        } else if let Some(file) = &self.read {
            Some(("Read", json!({"file_path": absolute(file, environment)})))
        } else {
            let file = self.write.as_ref()?;
            Some(("Write", json!({"file_path": absolute(file, environment), "content": ""})))
        }
    }

    /// What else Claude Code sends with an event of this name.
    fn usual_fields(&self, name: &str) -> Value {
        match name {
            "PostToolUse" if self.bash.is_some() => {
                json!({"tool_response": {"stdout": "", "stderr": "", "interrupted": false}})
            }
            "PostToolUse" => json!({"tool_response": {}}),
            "PostToolUseFailure" => json!({"error": "Exit code 1", "is_interrupt": false}),
            "UserPromptSubmit" | "UserPromptExpansion" => json!({"prompt": self.prompt.as_deref().unwrap_or_default()}),
            "Stop" | "SubagentStop" => json!({"stop_hook_active": false, "last_assistant_message": ""}),
            "SessionStart" => json!({"source": "startup"}),
            "SessionEnd" => json!({"reason": "other"}),
            "PreCompact" | "PostCompact" => json!({"trigger": "manual"}),
            _ => json!({}),
        }
    }
}

fn absolute(path: &str, environment: &Environment) -> String {
    let path = match (Path::new(path).strip_prefix("~"), environment.home()) {
        (Ok(in_home), Some(home)) => home.join(in_home),
        _ => environment.working_dir().join(paths::ordinary(System::HERE, Path::new(path))),
    };
    path.components().collect::<PathBuf>().to_string_lossy().into_owned()
}
