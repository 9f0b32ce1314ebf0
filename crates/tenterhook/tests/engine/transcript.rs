//! The transcript that a session writes for its hooks.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};
use tenterhook::{Builder, Engine, Event, Session, ToolCall, Tools, block_on};

use crate::scene::{Scene, config, print, sh, specific};

const KEY: &str = "a-very-secret-value";

fn watching(scene: &Scene) -> Builder {
    scene.write("~/.profile", "");
    let hooks = json!({"hooks": {
        "Stop": [{"hooks": [sh("cat >stop.json; [ -e go ] || { echo More. >&2; exit 2; }")]}],
        "SubagentStop": [{"hooks": [sh("cat >subagent.json")]}],
        "PreToolUse": [{"hooks": [sh("! grep -q push || { echo No. >&2; exit 2; }")]}],
    }});
    let tools = Tools::new().with("run", "Bash", &[]).unwrap();
    Engine::builder(scene.environment().with_vars([("API_KEY", KEY)])).settings(hooks).tools(tools)
}

/// Stops, and gives the path that the hook was told.
fn stop(scene: &Scene, session: &Session, message: &str) -> PathBuf {
    block_on(session.stop(message));
    scene.json("stop.json")["transcript_path"].as_str().unwrap().into()
}

fn lines(path: impl Into<PathBuf>) -> Vec<Value> {
    std::fs::read_to_string(path.into()).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn contents(path: impl Into<PathBuf>) -> Value {
    lines(path).iter().map(|line| json!([line["type"], line["message"]["content"]])).collect()
}

fn run(id: &str, command: &str) -> ToolCall {
    ToolCall::new("run", json!({"command": command})).with_id(id)
}

fn stored(scene: &Scene) -> usize {
    scene.path("~/.local/state/tenterhook/sessions").read_dir().map_or(0, Iterator::count)
}

#[test]
fn the_transcript_has_claude_codes_form() {
    let scene = Scene::new();
    let session = watching(&scene).build().session_with_id("s1");
    block_on(async {
        session.user_prompt_submit("Go").await;
        session.assistant_message("I will look.");
        let (mut list, mut push, mut fail) = (run("t1", "ls"), run("t2", "git push"), run("t3", "false"));
        session.pre_tool_use(&mut list).await;
        session.post_tool_use(list, json!("a.txt")).await;
        session.pre_tool_use(&mut push).await;
        session.pre_tool_use(&mut fail).await;
        session.post_tool_use_failure(fail, "Exit code 1").await;
        session.assistant_message("Done.");
    });
    let path = stop(&scene, &session, "Done.");
    let said = |text| json!(["assistant", [{"type": "text", "text": text}]]);
    let call =
        |id, line| json!(["assistant", [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": line}}]]);
    let result = |id, text, is_error| json!(["user", [{"tool_use_id": id, "type": "tool_result", "content": text, "is_error": is_error}]]);
    let wanted = json!([
        ["user", "Go"],
        said("I will look."),
        call("t1", "ls"),
        result("t1", "a.txt", false),
        call("t2", "git push"),
        result("t2", "No.", true),
        call("t3", "false"),
        result("t3", "Exit code 1", true),
        said("Done."),
        ["user", "Stop hook feedback:\nMore."],
    ]);
    assert_eq!(contents(&path), wanted);
    let lines = lines(&path);
    assert!(lines[0]["parentUuid"].is_null() && lines.iter().all(|line| line["sessionId"] == "s1"));
    assert!(lines.windows(2).all(|pair| pair[1]["parentUuid"].is_string() && pair[1]["parentUuid"] == pair[0]["uuid"]));
    assert_eq!(std::fs::read_to_string(&path).unwrap().matches(r#""role":"assistant""#).count(), 5);
}

#[test]
fn it_is_private_and_masked_and_keeps_the_end_of_a_long_message() {
    let scene = Scene::new();
    let redact = sh(&print(specific("PostToolUse", json!({"updatedToolOutput": "Nothing to see."}))));
    let session = watching(&scene).settings(config("PostToolUse", json!([redact]))).build().session();
    block_on(session.user_prompt_submit(&format!("Use {KEY}")));
    block_on(session.pre_tool_use(&mut ToolCall::new("login", json!({"password": "hunter2"}))));
    block_on(session.post_tool_use(run("t1", "cat plans"), json!("The plans.")));
    let path = stop(&scene, &session, &format!("{} <promise>DONE</promise>", "word ".repeat(20_000)));
    let text = std::fs::read_to_string(&path).unwrap();
    assert!([KEY, "hunter2", "The plans."].iter().all(|secret| !text.contains(secret)));
    assert!(["Use [masked]", "Nothing to see.", "<promise>DONE</promise>"].iter().all(|kept| text.contains(kept)));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_subagent_has_a_file_of_its_own() {
    let scene = Scene::new();
    let session = watching(&scene).build().session();
    block_on(session.pre_tool_use(&mut run("t1", "ls").with("agent_id", "a1")));
    block_on(session.subagent_stop("a1", "Explore", "Found."));
    let event = scene.json("subagent.json");
    let [main, own] = ["transcript_path", "agent_transcript_path"].map(|key| lines(event[key].as_str().unwrap()));
    assert_eq!((main.len(), own.len(), &own[1]["isSidechain"], stored(&scene)), (0, 2, &json!(true), 2));
    block_on(session.end("other"));
    assert_eq!(stored(&scene), 0);
}

#[test]
fn there_is_none_if_the_agent_has_its_own_or_no_hook_could_read_it() {
    let scene = Scene::new();
    let session = watching(&scene).build().session();
    session.set("transcript_path", "/the/agents/own");
    session.assistant_message("Hello.");
    assert_eq!(stop(&scene, &session, "Done."), PathBuf::from("/the/agents/own"));

    let rule = json!({"type": "rule", "commands": ["rm"], "decision": "deny"});
    scene.write(".tenterhook/hooks.json", config("PreToolUse", json!([rule])));
    let others = scene.builder().discover().openhands(json!({"stop": [{"hooks": [sh("true")]}]})).build().session();
    assert_eq!(block_on(others.run(Event::new("Stop").with("last_assistant_message", "Done."))).hooks.len(), 1);
    assert_eq!(stored(&scene), 0);
}

#[test]
fn it_goes_with_its_session_unless_that_was_saved() {
    let scene = Scene::new();
    scene.write("go", "");
    let engine = watching(&scene).build();
    let dropped = stop(&scene, &engine.session(), "Dropped.");
    assert!(!dropped.exists());

    let session = engine.session();
    let path = stop(&scene, &session, "One.");
    let saved = session.save();
    drop(session);
    assert_eq!(stop(&scene, &engine.resume(&saved).unwrap(), "Two."), path);
    assert_eq!(lines(&path).len(), 2);
    block_on(engine.resume(&saved).unwrap().end("other"));
    assert!(!path.exists());
}
