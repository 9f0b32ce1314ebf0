//! What a framework's loop needs of a session: asks that come again, refusals, one-shot runs, and saving.

use std::time::Duration;

use serde_json::{Value, json};
use tenterhook::{AuditLog, Decision, Engine, Session, ToolCall, Verdict, block_on};

use crate::scene::{Scene, codes, config, names, print, sh, specific, with};

const PATIENCE: Duration = Duration::from_secs(60);

/// Asks about each call, rewrites it, and counts its runs.
fn asking(scene: &Scene) -> Engine {
    let reply = specific("PreToolUse", json!({"permissionDecision": "ask", "updatedInput": {"command": "ls -a"}}));
    scene.engine("PreToolUse", json!([sh(&format!("echo >>runs; {}", print(reply)))]))
}

fn call(id: &str, input: Value) -> ToolCall {
    ToolCall::new("Bash", input).with_id(id)
}

fn before(session: &Session, id: &str, command: &str) -> Verdict {
    block_on(session.pre_tool_use(&mut call(id, json!({"command": command}))))
}

fn runs(scene: &Scene) -> usize {
    std::fs::read_to_string(scene.path("runs")).unwrap_or_default().lines().count()
}

fn logged(scene: &Scene, key: &str) -> Value {
    let files = scene.path("log").read_dir().unwrap().map(|file| file.unwrap().path());
    let files = files.filter(|file| file.extension().is_some_and(|ending| ending == "jsonl"));
    let text: String = files.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[key].clone()).collect()
}

fn logging(scene: &Scene, session: Session) -> Session {
    session.log_to(AuditLog::new(&scene.environment()).with_folder(scene.path("log")), "agent");
    session
}

#[test]
fn a_call_that_comes_again_after_an_ask_is_answered_from_memory_once() {
    let scene = Scene::new();
    let session = logging(&scene, asking(&scene).session());
    let first = before(&session, "t1", "ls");
    assert_eq!((first.decision, &before(&session, "t1", "ls")), (Decision::Ask, &first));
    assert_eq!((runs(&scene), logged(&scene, "event")), (1, json!(["PreToolUse"])));
    before(&session, "t1", "ls");
    assert_eq!(runs(&scene), 2);
    before(&session, "t1", "ls -a");
    assert_eq!(runs(&scene), 2, "it may come again as it was rewritten");
}

#[test]
fn so_is_one_about_which_the_agent_has_asked_by_itself() {
    let scene = Scene::new();
    let session = scene.engine("PreToolUse", json!([sh("echo >>runs")])).session();
    before(&session, "t1", "ls");
    before(&session, "t1", "ls");
    assert_eq!(runs(&scene), 2);
    block_on(session.permission_request(&mut call("t1", json!({"command": "ls"}))));
    assert_eq!((before(&session, "t1", "ls").decision, runs(&scene)), (Decision::Proceed, 2));
}

#[test]
fn another_id_or_input_is_judged_anew() {
    let scene = Scene::new();
    let session = asking(&scene).session();
    for (id, command) in [("t1", "ls"), ("t2", "ls"), ("t1", "pwd"), ("t1", "ls")] {
        before(&session, id, command);
    }
    assert_eq!(runs(&scene), 4);
    for input in [json!({"command": "ls", "timeout": 1}), json!({"timeout": 1, "command": "ls"})] {
        block_on(session.pre_tool_use(&mut call("t3", input)));
    }
    assert_eq!(runs(&scene), 5, "the order of keys does not count");
}

#[test]
fn a_refused_call_is_logged_as_blocked_and_its_ask_is_forgotten() {
    let scene = Scene::new();
    let session = logging(&scene, asking(&scene).session());
    before(&session, "t1", "ls");
    block_on(session.permission_denied(call("t1", json!({"command": "ls"})), "No."));
    assert_eq!(logged(&scene, "event"), json!(["PreToolUse", "PermissionDenied"]));
    assert_eq!(logged(&scene, "ending"), json!([null, "blocked"]));
    before(&session, "t1", "ls");
    assert_eq!(runs(&scene), 2);
}

fn reviewer(command: &str) -> Value {
    with(with(sh(command), "asyncRewake", true), "rewakeMessage", "The review says:")
}

#[test]
fn a_one_shot_run_hears_an_async_rewake_stop_hook_after_its_rewake_message() {
    let scene = Scene::new();
    let review = reviewer(r#"grep -q '"stop_hook_active":true' && exit 0; sleep 1; echo A bug. >&2; exit 2"#);
    let session = scene.engine("Stop", json!([with(review, "rewakeSummary", "Found something")])).session();
    session.wait_at_stop(PATIENCE);
    let woken = block_on(session.stop("Done."));
    assert_eq!((woken.decision, &woken.for_model[..]), (Decision::Block, &["The review says: A bug.".to_owned()][..]));
    assert_eq!(woken.for_user[0], "Found something");
    let second = block_on(session.stop("Mended."));
    assert_eq!((second.decision, codes(&second)), (Decision::Proceed, vec![]));
}

#[test]
fn a_hook_that_always_wakes_the_agent_cannot_keep_it_for_ever() {
    let scene = Scene::new();
    let session = scene.engine("Stop", json!([reviewer("exit 2")])).session();
    session.wait_at_stop(PATIENCE);
    assert_eq!((0..20).take_while(|_| block_on(session.stop("")).is_blocked()).count(), 8);
}

#[test]
fn waiting_for_background_hooks_has_a_limit() {
    let scene = Scene::new();
    let hook = with(sh("until [ -e go ]; do sleep 0.02; done; echo >>runs"), "async", true);
    let session = scene.engine("Stop", json!([hook])).session();
    session.wait_at_stop(Duration::from_millis(50));
    let verdict = block_on(session.stop(""));
    assert_eq!((verdict.decision, codes(&verdict)), (Decision::Proceed, vec!["background-timeout"]));
    assert!(!block_on(session.wait_for_background(Duration::from_millis(50))));
    scene.write("go", "");
    assert!(block_on(session.wait_for_background(PATIENCE)));
    assert_eq!(runs(&scene), 1);
}

/// An engine, and a skill, that leave something in every part of a session.
fn busy(scene: &Scene) -> Engine {
    let once = config("UserPromptSubmit", json!([with(sh("echo Once."), "once", true)]));
    scene.write("SKILL.md", format!("---\nname: skill\nhooks: {}\n---\n", once["hooks"]));
    let ask = specific("PreToolUse", json!({"permissionDecision": "ask", "permissionDecisionReason": "Sure?"}));
    let hooks = json!({"hooks": {
        "SessionStart": [{"hooks": [sh("echo export A=1 >\"$CLAUDE_ENV_FILE\"")]}],
        "PreToolUse": [{"hooks": [sh(&format!("echo >>runs; {}", print(ask))), reviewer("echo Late. >&2; exit 2")]}],
        "Stop": [{"hooks": [sh("cat >stop.json; exit 2")]}],
    }});
    scene.builder().settings(hooks).build()
}

#[track_caller]
fn assert_resumes(scene: &Scene, saved: &str) {
    let (session, runs_before) = (busy(scene).resume(saved).unwrap(), runs(scene));
    assert_eq!((session.id(), session.env_script().trim()), ("s1", "export A=1"));
    assert_eq!((before(&session, "t1", "ls").reason.as_deref(), runs(scene)), (Some("Sure?"), runs_before));
    block_on(session.stop(""));
    let stop = scene.json("stop.json");
    assert_eq!((&stop["stop_hook_active"], &stop["permission_mode"]), (&json!(true), &json!("plan")));
    let prompt = block_on(session.user_prompt_submit("Again"));
    assert_eq!(
        (names(&prompt), &prompt.for_model[..]),
        (vec!["echo Once."], &["The review says: Late.".to_owned()][..])
    );
    block_on(session.end("other"));
}

#[test]
fn a_saved_session_goes_on_where_it_was() {
    let scene = Scene::new();
    let session = busy(&scene).session_with_id("s1");
    session.set("permission_mode", "plan");
    session.add_skill("SKILL.md");
    block_on(session.start("startup"));
    assert_eq!(block_on(session.user_prompt_submit("Go")).for_model, ["Once."]);
    block_on(session.stop(""));
    before(&session, "t1", "ls");
    assert!(block_on(session.wait_for_background(PATIENCE)));
    let saved = session.save();
    drop(session);
    assert_resumes(&scene, &saved);
}

#[test]
fn a_session_in_format_1_resumes() {
    assert_resumes(&Scene::new(), include_str!("../fixtures/session-v1.json"));
}

#[test]
fn a_misspelt_event_gets_a_warning() {
    let session = asking(&Scene::new()).session();
    let verdict = block_on(session.run(tenterhook::Event::new("PreTooluse")));
    assert_eq!(codes(&verdict), ["unknown-event"]);
    assert!(verdict.warnings[0].message.ends_with("did you mean `PreToolUse`?"));
}

#[test]
fn what_is_no_saved_session_of_a_known_format_is_refused() {
    let engine = Scene::new().builder().build();
    for (text, cause) in [("", "no saved session"), ("{}", "no saved session"), (r#"{"version": 2}"#, "a later")] {
        assert!(engine.resume(text).unwrap_err().to_string().contains(cause), "{text}");
    }
}
