//! What a session holds from one event to the next, and what an observer hears.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use serde_json::{Value, json};
use tenterhook::{Builder, Callbacks, Decision, Event, FailureKind, Outcome, Progress, Session, ToolCall, block_on};

use crate::scene::{Scene, codes, config, event, eventually, names, print, sh, specific, with};
use crate::supervision::is_alive;

type Log<T> = Arc<Mutex<Vec<T>>>;

/// A session, and every event of these names that its hooks are sent.
fn recorded(mut builder: Builder, names: &[&str]) -> (Session, Log<Event>) {
    let log = Log::default();
    for name in names {
        let log = Arc::clone(&log);
        builder = builder.callbacks(Callbacks::on(name).hook("record", move |event, _, _| {
            log.lock().unwrap().push(event);
            async { Ok(json!({})) }
        }));
    }
    (builder.build().session_with_id("s1"), log)
}

fn observed(builder: Builder) -> (Session, Log<Progress>) {
    let heard = Log::default();
    let log = Arc::clone(&heard);
    (builder.observer(move |progress| log.lock().unwrap().push(progress.clone())).build().session(), heard)
}

fn ends(heard: &Log<Progress>) -> usize {
    heard.lock().unwrap().iter().filter(|progress| progress.report.is_some()).count()
}

fn fields(log: &Log<Event>, key: &str) -> Value {
    log.lock().unwrap().iter().map(|event| event.get(key).cloned().unwrap_or_default()).collect()
}

fn ls() -> ToolCall {
    ToolCall::new("Bash", json!({"command": "ls"}))
}

fn frontmatter(event: &str, handler: Value) -> String {
    format!("---\nname: guest\nhooks: {}\n---\n", config(event, json!([handler]))["hooks"])
}

/// Waits for the file `go`, so that the test decides when a background hook ends.
fn after_go(command: &str) -> Value {
    sh(&format!("until [ -e go ]; do sleep 0.02; done; {command}"))
}

#[test]
fn each_typed_method_sends_its_event_with_the_sessions_fields() {
    let wanted = [
        ("SessionStart", "source", "resume"),
        ("UserPromptSubmit", "prompt", "Hello"),
        ("PreToolUse", "tool_use_id", "t1"),
        ("PermissionRequest", "tool_name", "Bash"),
        ("PostToolUse", "tool_response", "a.txt"),
        ("PostToolUseFailure", "error", "Denied"),
        ("SubagentStart", "agent_type", "Explore"),
        ("SubagentStop", "last_assistant_message", "Found"),
        ("PreCompact", "trigger", "auto"),
        ("Notification", "message", "Idle"),
        ("Stop", "last_assistant_message", "Done"),
        ("SessionEnd", "reason", "logout"),
    ];
    let (session, log) = recorded(Scene::new().builder(), &wanted.map(|it| it.0));
    session.set("permission_mode", "plan");
    block_on(async {
        let mut call = ls().with_id("t1");
        session.start("resume").await;
        session.user_prompt_submit("Hello").await;
        session.pre_tool_use(&mut call).await;
        session.permission_request(&mut call).await;
        session.post_tool_use(call.clone(), json!("a.txt")).await;
        session.post_tool_use_failure(call, "Denied").await;
        session.subagent_start("a1", "Explore").await;
        session.subagent_stop("a1", "Explore", "Found").await;
        session.pre_compact("auto").await;
        session.run(Event::new("Notification").with("message", "Idle")).await;
        session.stop("Done").await;
        session.end("logout").await;
    });
    let log = log.lock().unwrap();
    assert_eq!(log.len(), wanted.len());
    for (event, (name, key, value)) in log.iter().zip(wanted) {
        assert_eq!((event.name(), event.text(key)), (name, Some(value)));
        assert_eq!((event.text("session_id"), event.text("permission_mode")), (Some("s1"), Some("plan")));
    }
}

#[test]
fn equal_calls_side_by_side_pair_exactly_and_their_results_show_the_rewrite() {
    let rewrite = sh(&print(specific("PreToolUse", json!({"updatedInput": {"command": "ls -a"}}))));
    let scene = Scene::new();
    let (session, log) = recorded(scene.builder().settings(config("PreToolUse", json!([rewrite]))), &["PostToolUse"]);
    let mut calls = [ls(), ls(), ls()];
    let verdicts = block_on(join_all(calls.iter_mut().map(|call| session.pre_tool_use(call))));
    let ids: Vec<String> = verdicts.into_iter().rev().map(|verdict| verdict.tool_use_id.unwrap()).collect();
    for call in calls.into_iter().rev() {
        block_on(session.post_tool_use(call, json!("")));
    }
    assert_eq!((fields(&log, "tool_use_id"), BTreeSet::from_iter(&ids).len()), (json!(ids), 3));
    assert_eq!(fields(&log, "tool_input"), json!(vec![json!({"command": "ls -a"}); 3]));
}

#[test]
fn events_without_ids_get_them_and_each_result_takes_one_calls() {
    let scene = Scene::new();
    let session = scene.engine("PreToolUse", json!([sh("[ ! -e refuse ] || { rm refuse; exit 2; }")])).session();
    let id = |name, command| {
        let event = Event::pre_tool_use("Bash", json!({"command": command})).with("hook_event_name", name);
        block_on(session.run(event)).tool_use_id.unwrap()
    };
    scene.write("refuse", "");
    let [blocked, first, other, second] = ["ls", "ls", "pwd", "ls"].map(|command| id("PreToolUse", command));
    let results = [id("PostToolUse", "pwd"), id("PostToolUseFailure", "ls"), id("PostToolUse", "ls")];
    assert_eq!(results, [other, first, second]);
    let stray = id("PostToolUse", "ls");
    assert_eq!(BTreeSet::from_iter(results.into_iter().chain([blocked, stray])).len(), 5);
}

#[test]
fn the_ninth_block_in_a_row_lets_the_agent_stop() {
    let scene = Scene::new();
    let builder = scene.builder().settings(config("Stop", json!([sh("echo More. >&2; exit 2")])));
    let (session, log) = recorded(builder, &["Stop"]);
    let verdicts: Vec<_> = (0..10).map(|_| block_on(session.stop(""))).collect();
    assert_eq!(Vec::from_iter(verdicts.iter().map(|it| it.is_blocked())), Vec::from_iter((0..10).map(|n| n != 8)));
    assert_eq!((codes(&verdicts[8]), verdicts[8].for_model.len()), (vec!["stop-loop"], 0));
    assert_eq!(fields(&log, "stop_hook_active"), Value::from_iter((0..10).map(|n| n % 9 != 0)));
}

#[test]
fn each_agent_has_its_own_stop_hook_active_and_a_prompt_resets_it() {
    let hooks = json!({"hooks": {"Stop": [{"hooks": [sh("exit 2")]}], "SubagentStop": [{"hooks": [sh("exit 2")]}]}});
    let scene = Scene::new();
    let (session, log) = recorded(scene.builder().settings(hooks), &["Stop", "SubagentStop"]);
    block_on(async {
        session.stop("").await;
        session.subagent_stop("a1", "Explore", "").await;
        session.subagent_stop("a2", "Explore", "").await;
        session.user_prompt_submit("Go on").await;
        session.subagent_stop("a1", "Explore", "").await;
        session.stop("").await;
    });
    assert_eq!(fields(&log, "stop_hook_active"), json!([false, false, false, true, false]));
}

#[test]
fn a_skills_hooks_come_and_go_and_belong_to_one_session() {
    let scene = Scene::new();
    let engine = scene.write("SKILL.md", frontmatter("PreToolUse", sh("exit 2"))).builder().build();
    let (session, other) = (engine.session(), engine.session());
    let blocks = |session: &Session| block_on(session.pre_tool_use(&mut ls())).is_blocked();
    assert!(!blocks(&session));
    assert_eq!(session.add_skill("SKILL.md"), []);
    assert!(blocks(&session) && !blocks(&other));
    session.remove_skill("SKILL.md");
    assert!(!blocks(&session));
    assert_eq!(session.add_skill("missing.md")[0].code, "unreadable-config");
}

#[test]
fn once_means_until_it_has_succeeded_even_for_calls_side_by_side() {
    let scene = Scene::new();
    scene.write("SKILL.md", frontmatter("PreToolUse", with(sh("[ -e go ] || exit 2"), "once", true)));
    let session = scene.builder().build().session();
    session.add_skill("SKILL.md");
    let outcomes = || {
        let verdicts = block_on(join_all([ls(), ls()].iter_mut().map(|call| session.pre_tool_use(call))));
        verdicts.iter().map(|verdict| verdict.hooks[0].outcome).collect::<Vec<_>>()
    };
    assert_eq!(outcomes(), [Outcome::Decided; 2]);
    scene.write("go", "");
    assert_eq!(outcomes(), [Outcome::Passed, Outcome::Skipped]);
    assert_eq!(outcomes(), [Outcome::Skipped; 2]);
}

#[test]
fn a_subagents_hooks_see_only_its_events_and_leave_when_it_stops() {
    let scene = Scene::new();
    let hooks = json!({"PreToolUse": [{"hooks": [sh("exit 2")]}], "Stop": [{"hooks": [sh("[ -e go ] || exit 2")]}]});
    let session = scene.write("agent.md", format!("---\nhooks: {hooks}\n---\n")).builder().build().session();
    assert_eq!(session.add_subagent("a1", "agent.md"), []);
    let blocks = |mut call: ToolCall| block_on(session.pre_tool_use(&mut call)).is_blocked();
    assert!(!blocks(ls()) && !blocks(ls().with("agent_id", "a2")) && !block_on(session.stop("")).is_blocked());
    assert!(block_on(session.subagent_stop("a1", "t", "")).is_blocked() && blocks(ls().with("agent_id", "a1")));
    scene.write("go", "");
    assert!(!block_on(session.subagent_stop("a1", "t", "")).is_blocked() && !blocks(ls().with("agent_id", "a1")));
}

#[test]
fn the_env_file_adds_up_and_a_new_directory_replaces_the_last_ones_part() {
    let export = |line: &str| json!([{"hooks": [sh(&format!("echo export {line} >>\"$CLAUDE_ENV_FILE\""))]}]);
    let scene = Scene::new();
    let hooks = json!({"hooks": {"SessionStart": export("A=1"), "CwdChanged": export("B=$(cat b)")}});
    let session = scene.builder().settings(hooks).build().session();
    block_on(session.start("startup"));
    for value in [1, 2] {
        scene.write("b", value);
        block_on(session.run(Event::new("CwdChanged")));
    }
    assert_eq!(Vec::from_iter(session.env_script().split_whitespace()), ["export", "A=1", "export", "B=2"]);
}

#[test]
fn a_background_hooks_words_arrive_once_with_the_next_turn() {
    let scene = Scene::new();
    let reply = with(specific("PreToolUse", json!({"additionalContext": "Late."})), "systemMessage", "Done.");
    let hook = with(after_go(&format!("{}; exit 0", print(reply))), "async", true);
    let session = scene.engine("PreToolUse", json!([hook])).session();
    assert_eq!(block_on(session.pre_tool_use(&mut ls())).hooks[0].outcome, Outcome::Background);
    assert!(block_on(session.user_prompt_submit("")).for_model.is_empty());
    scene.write("go", "");
    eventually("its words", || {
        let verdict = block_on(session.user_prompt_submit(""));
        assert_eq!(verdict.for_model.is_empty(), verdict.for_user.is_empty());
        verdict.for_model == ["Late."] && verdict.for_user == ["Done."]
    });
    assert!(block_on(session.user_prompt_submit("")).for_model.is_empty());
}

#[test]
fn exit_2_of_an_async_rewake_hook_wakes_the_agent_until_the_session_ends() {
    let scene = Scene::new();
    let hooks =
        [sh("echo Quiet. >&2"), after_go("echo Tests fail. >&2; exit 2")].map(|it| with(it, "asyncRewake", true));
    let session = scene.engine("Stop", json!(hooks)).session();
    for _ in 0..2 {
        block_on(session.start("clear"));
        assert_eq!(block_on(session.stop("")).decision, Decision::Proceed);
        scene.write("go", "");
        assert!(block_on(session.rewake()).unwrap().ends_with("Tests fail."));
        assert_eq!(block_on(async { tokio::join!(session.rewake(), session.end("clear")) }).0, None);
    }
}

#[test]
fn session_end_hooks_share_a_budget_that_a_timeout_in_the_settings_raises() {
    let scene = Scene::new();
    let end = |hooks| block_on(scene.engine("SessionEnd", hooks).session().end("other"));
    let cut_short = end(json!([sh("sleep 600"), sh("sleep 601")]));
    assert_eq!(Vec::from_iter(cut_short.hooks.iter().map(|hook| hook.failure)), [Some(FailureKind::Timeout); 2]);
    let patient = end(json!([sh("sleep 2"), with(sh("true"), "timeout", 60)]));
    assert_eq!(Vec::from_iter(patient.hooks.iter().map(|hook| hook.outcome)), [Outcome::Passed; 2]);
}

#[test]
fn the_end_stops_background_hooks_and_forgets_everything() {
    let scene = Scene::new();
    let hooks =
        [sh("echo $$ >pid; sleep 600"), sh("echo export A=1 >\"$CLAUDE_ENV_FILE\"")].map(|it| with(it, "async", true));
    let session =
        scene.write("SKILL.md", frontmatter("Stop", sh("exit 2"))).engine("SessionStart", json!(hooks)).session();
    session.add_skill("SKILL.md");
    block_on(session.start("startup"));
    let pid = scene.await_line("pid");
    eventually("the exports", || session.env_script().contains("A=1"));
    block_on(session.end("other"));
    eventually("the hook's end", || !is_alive(&pid));
    assert_eq!((session.env_script(), names(&block_on(session.stop(""))).len()), (String::new(), 0));
}

#[test]
fn dropping_a_session_stops_its_background_hooks() {
    let scene = Scene::new();
    let session = scene.engine("Stop", json!([with(sh("echo $$ >pid; sleep 600"), "async", true)])).session();
    block_on(session.stop(""));
    let pid = scene.await_line("pid");
    drop(session);
    eventually("the hook's end", || !is_alive(&pid));
}

#[test]
fn an_observer_hears_each_start_and_end_with_the_status_message() {
    let scene = Scene::new();
    let hooks = json!([with(sh("exit 2"), "statusMessage", "Checking"), with(after_go("true"), "async", true)]);
    let (session, heard) = observed(scene.builder().settings(config("PreToolUse", hooks)));
    block_on(session.pre_tool_use(&mut ls().with_id("t1")));
    assert_eq!((ends(&heard), heard.lock().unwrap().len()), (1, 3));
    scene.write("go", "");
    eventually("the background hook's end", || ends(&heard) == 2);

    let mut heard = heard.lock().unwrap().clone();
    heard.sort_by_key(|progress| progress.id);
    let story = heard.iter().map(|it| (it.status_message.as_deref(), it.report.as_ref().map(|report| report.outcome)));
    let checking = Some("Checking");
    assert_eq!(
        Vec::from_iter(story),
        [(checking, None), (checking, Some(Outcome::Decided)), (None, None), (None, Some(Outcome::Passed))]
    );
    assert!(heard.iter().all(|it| it.event == "PreToolUse" && it.tool_use_id.as_deref() == Some("t1")));
}

#[test]
fn an_observer_hears_the_end_of_a_dropped_run() {
    let scene = Scene::new();
    let (session, heard) = observed(scene.builder().settings(config("Stop", json!([sh("sleep 600")]))));
    assert!(block_on(async { futures_util::FutureExt::now_or_never(session.stop("")) }).is_none());
    assert_eq!(heard.lock().unwrap()[1].report.as_ref().unwrap().outcome, Outcome::Skipped);
}

#[test]
fn an_observers_panic_costs_no_verdict() {
    let scene = Scene::new();
    let builder = scene.builder().settings(config("PreToolUse", json!([sh("exit 2")])));
    assert!(builder.observer(|_| panic!("no terminal")).build().run_blocking(&event("PreToolUse")).is_blocked());
}
