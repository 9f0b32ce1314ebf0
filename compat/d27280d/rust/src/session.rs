//! `Session` and `ToolCall`.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::{Callbacks, Engine, Event, Session, ToolCall, Warning, block_on};

use crate::engine::wait;
use crate::project::{Project, command, ls, refusing, settings};

const _: fn(&Engine) -> Session = Engine::session;
const _: fn(&Engine, &str) -> Session = Engine::session_with_id;
const _: fn(&Session) -> &str = Session::id;
const _: fn(&Session) -> String = Session::env_script;
const _: fn(&str, Value) -> ToolCall = ToolCall::new;
const _: fn(ToolCall, &str) -> ToolCall = ToolCall::with_id;
const _: fn(&ToolCall) -> &str = ToolCall::id;
const _: fn(&ToolCall) -> &str = ToolCall::name;
const _: fn(&ToolCall) -> &Value = ToolCall::input;

pub fn check() {
    let project = Project::new();
    moments(&project.builder().settings(settings("SessionStart", command(EXPORT))).build().session());
    calls(&project, "plan", 7);
    let file = project.write("guard.md", format!("---\nname: guard\nhooks: {}\n---\n", refusing("no")["hooks"]));
    guests(&project.builder().build().session(), &file, &file, &file);
}

const EXPORT: &str = r#"echo 'export NAME=value' >> "$CLAUDE_ENV_FILE""#;

fn moments(session: &Session) {
    // Borrowed, so that a demand for `'static` text fails.
    let owned = ["startup", "auto", "other", "text"].map(String::from);
    let [source, trigger, reason, text] = owned.each_ref().map(String::as_str);
    assert_eq!(wait(session.start(source)).event, "SessionStart");
    assert!(session.env_script().contains("export NAME=value"));
    assert_eq!(wait(session.user_prompt_submit(text)).event, "UserPromptSubmit");
    assert_eq!(wait(session.subagent_start(text, text)).event, "SubagentStart");
    assert_eq!(wait(session.subagent_stop(text, text, text)).event, "SubagentStop");
    assert_eq!(wait(session.pre_compact(trigger)).event, "PreCompact");
    assert_eq!(wait(session.run(Event::new("Notification"))).event, "Notification");
    assert_eq!(wait(session.stop(text)).event, "Stop");
    assert_eq!(wait(session.end(reason)).event, "SessionEnd");
    assert_eq!(block_on::<Option<String>>(session.rewake()), None);
}

fn calls(project: &Project, mode: impl Into<Value>, turn: impl Into<Value>) {
    let rewriter = Callbacks::on("PreToolUse").hook("rewriter", |event, _, _| async move {
        let seen = ["session_id", "permission_mode", "turn"].map(|key| event.get(key));
        Ok(json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"seen": seen}}}))
    });
    let session = project.builder().callbacks(rewriter).build().session_with_id("talk");
    session.set("permission_mode", mode);
    let mut call = ToolCall::new("Tool", json!({})).with_id("toolu_1").with("turn", turn);

    assert_eq!(wait(session.pre_tool_use(&mut call)).event, "PreToolUse");
    assert_eq!((session.id(), call.id(), call.name()), ("talk", "toolu_1", "Tool"));
    assert_eq!(call.input(), &json!({"seen": ["talk", "plan", 7]}));
    assert_eq!(wait(session.permission_request(&mut call)).event, "PermissionRequest");
    assert_eq!(wait(session.post_tool_use(call.clone(), json!("done"))).tool_use_id.as_deref(), Some("toolu_1"));
    assert_eq!(wait(session.post_tool_use_failure(call, session.id())).event, "PostToolUseFailure");
}

fn guests(session: &Session, skill: impl AsRef<Path>, same_skill: impl AsRef<Path>, subagent: impl AsRef<Path>) {
    let flaws: Vec<Warning> = session.add_skill(skill);
    assert!(flaws.is_empty() && wait(session.run(ls())).is_blocked());
    session.remove_skill(same_skill);
    let flaws: Vec<Warning> = session.add_subagent("agent_1", subagent);
    assert!(flaws.is_empty() && !wait(session.run(ls())).is_blocked());
    assert!(wait(session.run(ls().with("agent_id", "agent_1"))).is_blocked());
}
