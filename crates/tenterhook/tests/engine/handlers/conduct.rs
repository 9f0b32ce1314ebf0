//! Every handler, against a counterpart that refuses, hangs, talks nonsense, floods or gives an error.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use tenterhook::{Callbacks, Decision, Engine, FailureKind, Verdict, block_on};

use super::server::{Answer, Server, ok, words};
use super::{gist, mcp};
use crate::scene::{Scene, config, event, eventually, with};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Http,
    McpStdio,
    McpHttp,
    Prompt,
    Agent,
    OpenHandsPrompt,
    OpenHandsAgent,
    Callback,
}
use Kind::*;

const KINDS: [Kind; 8] = [Http, McpStdio, McpHttp, Prompt, Agent, OpenHandsPrompt, OpenHandsAgent, Callback];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Conduct {
    Agree,
    Refuse,
    Hang,
    Garble,
    Flood,
    Fail,
}
use Conduct::*;

struct Rig {
    engine: Engine,
    /// Whether the counterpart has been asked, and whether it has seen the hook give up.
    signs: Box<dyn Fn() -> (bool, bool)>,
    _scene: Arc<Scene>,
}

fn reply(kind: Kind, conduct: Conduct) -> Value {
    let padding = if conduct == Flood { "x".repeat(5 << 20) } else { String::new() };
    match (conduct, kind) {
        (Garble, _) => json!({"ok": 1, "decision": 1}),
        (Refuse, Prompt | Agent) => json!({"ok": false, "reason": "Not so."}),
        (Refuse, OpenHandsPrompt | OpenHandsAgent) => json!({"decision": "deny", "reason": "Not so."}),
        (Refuse, _) => json!({"decision": "block", "reason": "Not so."}),
        (_, OpenHandsPrompt | OpenHandsAgent) => json!({"decision": "allow", "reason": padding}),
        _ => json!({"ok": true, "reason": padding}),
    }
}

fn rig(kind: Kind, conduct: Conduct, on_failure: &str, timeout: u64) -> Rig {
    let (scene, reply) = (Arc::new(Scene::new()), reply(kind, conduct));
    if kind == Callback {
        return callback(scene, conduct, reply, on_failure, timeout);
    }
    let result = json!({"content": [{"type": "text", "text": if conduct == Fail { "SECRET".into() } else { reply.to_string() }}],
        "isError": conduct == Fail});
    if kind == McpStdio && conduct != Hang {
        scene.write("result", format!(r#""result":{result}"#));
    }
    let server = Server::start(move |_, request| match (kind, conduct) {
        (McpHttp, _) if request["method"] != "tools/call" => mcp::over_http(request, &Value::Null),
        (_, Hang) => Answer::Never,
        (McpHttp, _) => mcp::over_http(request, &result),
        (_, Fail) => Answer::Send(400, "", json!({"error": {"message": "SECRET"}}).to_string()),
        (Http, _) => ok(&reply),
        _ => words(&reply),
    });
    let handler = match kind {
        Http => json!({"type": "http", "url": server.url}),
        McpStdio | McpHttp => mcp::hook("judge"),
        Prompt | OpenHandsPrompt => json!({"type": "prompt", "prompt": "Is it safe?"}),
        _ => json!({"type": "agent", "prompt": "Is it safe?"}),
    };
    mcp::declare(&scene, if kind == McpHttp { json!({"type": "http", "url": server.url}) } else { mcp::program() });
    let hooks = config("PreToolUse", json!([with(with(handler, "onFailure", on_failure), "timeout", timeout)]));
    let builder = Engine::builder(scene.environment().with_vars([("ANTHROPIC_BASE_URL", &server.url)]));
    let is_openhands = matches!(kind, OpenHandsPrompt | OpenHandsAgent);
    let engine = if is_openhands { builder.openhands(hooks) } else { builder.settings(hooks) }.build();
    let log = scene.path("received");
    let signs = move || {
        let requests = server.requests();
        let mut sent = std::fs::read_to_string(&log).unwrap_or_default();
        sent.extend(requests.iter().map(|request| request.body.to_string()));
        match kind {
            McpStdio | McpHttp => (sent.contains("tools/call"), sent.contains("notifications/cancelled")),
            _ => (!requests.is_empty(), requests.iter().any(|request| request.is_abandoned)),
        }
    };
    Rig { engine, signs: Box::new(signs), _scene: scene }
}

fn callback(scene: Arc<Scene>, conduct: Conduct, reply: Value, on_failure: &str, timeout: u64) -> Rig {
    let stage = Arc::new(AtomicUsize::new(0));
    let seen = Arc::clone(&stage);
    let group = Callbacks::on("PreToolUse").timeout(Duration::from_secs(timeout));
    let group = group.on_failure(serde_json::from_value(on_failure.into()).unwrap());
    let group = group.hook("judge", move |_, _, cancellation| {
        let (stage, reply) = (Arc::clone(&stage), reply.clone());
        async move {
            stage.store(1, Ordering::SeqCst);
            if conduct == Hang {
                std::thread::spawn(move || {
                    eventually("the signal", || cancellation.is_cancelled());
                    stage.store(2, Ordering::SeqCst);
                });
                std::future::pending::<()>().await;
            }
            if conduct == Fail { Err("SECRET".into()) } else { Ok(reply) }
        }
    });
    let signs = move || (seen.load(Ordering::SeqCst) > 0, seen.load(Ordering::SeqCst) > 1);
    Rig { engine: scene.builder().callbacks(group).build(), signs: Box::new(signs), _scene: scene }
}

/// Runs every kind with `onFailure` both ways, side by side.
fn each(conduct: Conduct, timeout: u64, check: impl Fn(Kind, Decision, &Verdict) + Sync) {
    std::thread::scope(|scope| {
        for (kind, check) in KINDS.map(|kind| (kind, &check)) {
            scope.spawn(move || {
                for (on_failure, if_failed) in [("block", Decision::Block), ("continue", Decision::Proceed)] {
                    let rig = rig(kind, conduct, on_failure, timeout);
                    check(kind, if_failed, &rig.engine.run_blocking(&event("PreToolUse")));
                }
            });
        }
    });
}

#[test]
fn agreement_is_no_opinion() {
    each(Agree, 600, |kind, _, verdict| assert_eq!(gist(verdict), (Decision::Proceed, None), "{kind:?} {verdict:?}"));
}

#[test]
fn a_refusal_blocks_and_its_reason_reaches_the_model() {
    each(Refuse, 600, |kind, _, verdict| {
        assert_eq!(gist(verdict), (Decision::Block, None), "{kind:?} {verdict:?}");
        assert_eq!(verdict.for_model, ["Not so."], "{kind:?}");
        assert_eq!(verdict.halt, kind == Prompt, "{kind:?}");
    });
}

#[test]
fn a_timeout_follows_on_failure_but_a_callbacks_always_blocks_a_call() {
    each(Hang, 1, |kind, if_failed, verdict| {
        let decision = if kind == Callback { Decision::Block } else { if_failed };
        assert_eq!(gist(verdict), (decision, Some(FailureKind::Timeout)), "{kind:?}");
    });
}

#[test]
fn a_malformed_answer_follows_on_failure() {
    each(Garble, 600, |kind, if_failed, verdict| {
        assert_eq!(gist(verdict), (if_failed, Some(FailureKind::InvalidOutput)), "{kind:?} {verdict:?}");
    });
}

#[test]
fn an_oversized_answer_follows_on_failure() {
    each(Flood, 600, |kind, if_failed, verdict| {
        assert_eq!(gist(verdict), (if_failed, Some(FailureKind::InvalidOutput)), "{kind:?}");
        assert!(format!("{:?}", (&verdict.reason, &verdict.for_user)).contains("large"), "{kind:?}");
    });
}

#[test]
fn an_error_follows_on_failure_and_its_text_is_kept_from_the_model() {
    each(Fail, 600, |kind, if_failed, verdict| {
        let is_its_own = matches!(kind, McpStdio | McpHttp | Callback);
        let failure = if is_its_own { FailureKind::ExitCode } else { FailureKind::Transport };
        assert_eq!(gist(verdict), (if_failed, Some(failure)), "{kind:?} {verdict:?}");
        assert!(!format!("{:?}", (&verdict.for_model, &verdict.reason)).contains("SECRET"), "{kind:?}");
        assert_eq!(verdict.for_user.concat().contains("SECRET"), kind != Http, "{kind:?}");
    });
}

#[test]
fn the_counterpart_learns_that_a_run_was_dropped() {
    for kind in KINDS {
        let Rig { engine, signs, _scene } = rig(kind, Hang, "block", 600);
        let (give_up, given_up) = tokio::sync::oneshot::channel::<()>();
        let (runner, call) = (engine.clone(), event("PreToolUse"));
        let run = std::thread::spawn(move || {
            block_on(async {
                tokio::select! {
                    verdict = runner.run(&call) => panic!("{verdict:?}"),
                    _ = given_up => {}
                }
            });
        });
        eventually(&format!("{kind:?} to be asked"), || signs().0);
        assert!(!signs().1, "{kind:?}");
        drop(give_up);
        run.join().unwrap();
        eventually(&format!("{kind:?} to be cancelled"), || signs().1);
    }
}
