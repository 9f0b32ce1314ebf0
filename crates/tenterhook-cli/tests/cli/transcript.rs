//! Under another agent, what was written for Claude Code gets a transcript in Claude Code's form.

use serde_json::{Value, json};

use crate::support::agent::{command, payload, shell_call};
use crate::support::{Stage, files_in};

/// A plugin and a hook of the hook file, which each keep their Stop event.
fn stage(include: &[&str]) -> Stage {
    let stage = Stage::new();
    let keeping = |file: &str| json!({"Stop": [{"hooks": command(&format!("cat >{file}"))}]});
    stage.write("plugin/hooks/hooks.json", json!({"hooks": keeping("plugin.json")}));
    stage.write(".tenterhook/hooks.json", json!({"include": include, "hooks": keeping("own.json")}));
    stage.succeeds(&["trust", "--yes"]);
    stage
}

fn path_in(stage: &Stage, file: &str) -> Value {
    serde_json::from_str::<Value>(&stage.read(file)).unwrap()["transcript_path"].take()
}

fn transcripts(stage: &Stage) -> usize {
    let files = files_in(&stage.path("~/.local/state/tenterhook/sessions"));
    files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "jsonl")).count()
}

#[test]
fn an_included_plugin_gets_ours_and_other_hooks_keep_the_agents() {
    for host in ["codex", "gemini"] {
        let stage = stage(&["plugin"]);
        let stop = payload(&stage, host, "Stop");
        for mut event in [payload(&stage, host, "UserPromptSubmit"), shell_call(&stage, host, "npm test"), stop.clone()]
        {
            event["session_id"] = "s1".into();
            stage.hook(host, &event).reply();
        }
        assert_eq!(path_in(&stage, "own.json"), stop["transcript_path"], "{host}");
        let text = std::fs::read_to_string(path_in(&stage, "plugin.json").as_str().unwrap()).unwrap();
        let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let [prompt, call, said] = &lines[..] else { panic!("{host}: {text}") };
        assert_eq!((&prompt["type"], &call["parentUuid"]), (&json!("user"), &prompt["uuid"]));
        let call = &call["message"]["content"][0];
        assert_eq!((&call["name"], &call["input"]["command"]), (&json!("Bash"), &json!("npm test")));
        let last_message = stop.get("last_assistant_message").unwrap_or(&stop["prompt_response"]);
        assert_eq!(said["message"]["content"], json!([{"type": "text", "text": last_message}]));
    }
}

#[test]
fn none_is_written_without_an_include_or_under_claude_code() {
    for (include, host, count) in [(&[][..], "codex", 0), (&["plugin"], "claude-code", 0), (&["plugin"], "codex", 1)] {
        let stage = stage(include);
        stage.hook(host, &payload(&stage, host, "Stop")).reply();
        assert_eq!(transcripts(&stage), count, "{host}");
    }
}
