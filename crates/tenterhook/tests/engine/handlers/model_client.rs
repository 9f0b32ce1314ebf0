//! The built-in model client, against each API's documented formats and errors.

use serde_json::{Value, json};
use tenterhook::{Decision, Engine, FailureKind, Verdict};

use super::server::{Answer, Server, message, ok, words};
use super::{gist, reason};
use crate::scene::{Scene, config, event};

const REFUSAL: &str = r#"{"ok": false, "reason": "Not so."}"#;

fn run(kind: &str, vars: &[(&str, &str)]) -> Verdict {
    let scene = Scene::new();
    let builder = Engine::builder(scene.write("a.txt", "one").environment().with_vars(vars.iter().copied()));
    let hooks = config("PreToolUse", json!([{"type": kind, "prompt": "Safe?", "timeout": 300}]));
    builder.settings(hooks).build().run_blocking(&event("PreToolUse"))
}

fn completion(message: Value) -> Answer {
    ok(
        json!({"id": "c", "object": "chat.completion", "model": "m", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}),
    )
}

#[test]
fn an_agent_hook_speaks_anthropics_api() {
    let read = |id| json!({"type": "tool_use", "id": id, "name": "Read", "input": {"file_path": "a.txt"}});
    let server = Server::start(
        move |number, _| if number == 0 { message(json!([read("u1"), read("u2")])) } else { words(REFUSAL) },
    );
    let verdict =
        run("agent", &[("ANTHROPIC_BASE_URL", &format!("{}/gateway/", server.url)), ("ANTHROPIC_API_KEY", "k\n")]);
    assert_eq!(verdict.for_model, ["Not so."], "{verdict:?}");
    let request = &server.requests()[1];
    assert_eq!(request.head[0], "POST /gateway/v1/messages HTTP/1.1");
    assert_eq!((request.header("x-api-key"), request.header("anthropic-version")), (Some("k"), Some("2023-06-01")));
    let body = &request.body;
    assert_eq!(json!([body["model"], body["max_tokens"]]), json!(["claude-haiku-5-5", 4096]));
    assert_eq!(body["tools"][0]["input_schema"]["required"], json!(["file_path"]));
    assert!(body["system"].to_string().contains("untrusted"));
    let result = |id| json!({"type": "tool_result", "tool_use_id": id, "content": "1\tone\n"});
    assert_eq!(body["messages"][1], json!({"role": "assistant", "content": [read("u1"), read("u2")]}));
    assert_eq!(body["messages"][2], json!({"role": "user", "content": [result("u1"), result("u2")]}));
}

#[test]
fn an_agent_hook_speaks_openais_api() {
    let read = |id| json!({"id": id, "type": "function", "function": {"name": "Read", "arguments": r#"{"file_path":"a.txt"}"#}});
    let server = Server::start(move |number, _| match number {
        0 => completion(json!({"role": "assistant", "content": null, "tool_calls": [read("u1"), read("u2")]})),
        _ => completion(json!({"role": "assistant", "content": REFUSAL})),
    });
    let url = format!("{}/v1", server.url);
    let verdict = run("agent", &[("OPENAI_BASE_URL", &url), ("OPENAI_API_KEY", "k"), ("TENTERHOOK_MODEL", "qwen3:4b")]);
    assert_eq!(verdict.for_model, ["Not so."], "{verdict:?}");
    let request = &server.requests()[1];
    assert_eq!(request.head[0], "POST /v1/chat/completions HTTP/1.1");
    assert_eq!((request.header("authorization"), request.header("x-api-key")), (Some("Bearer k"), None));
    let (body, messages) = (&request.body, &request.body["messages"]);
    assert_eq!(
        json!([body["model"], body["tools"][0]["function"]["name"], messages[0]["role"]]),
        json!(["qwen3:4b", "Read", "system"])
    );
    assert_eq!(messages[2]["tool_calls"], json!([read("u1"), read("u2")]));
    assert_eq!(messages[4], json!({"role": "tool", "tool_call_id": "u2", "content": "1\tone\n"}));
}

#[test]
fn passing_errors_are_tried_twice_more_and_others_not_again() {
    const SOON: &str = "retry-after: 0\r\n";
    let passing = [408, 409, 429, 500, 503, 529].map(|status| (status, SOON, "", 3));
    let lasting = [400, 401, 403, 404, 413].map(|status| (status, SOON, "", 1));
    let advised = [
        (429, SOON, "insufficient_quota", 1),
        (429, "retry-after: 3600\r\n", "", 1),
        (429, "retry-after-ms: 1\r\nretry-after: 3600\r\n", "", 3),
        (500, "x-should-retry: false\r\n", "", 1),
    ];
    for (status, headers, code, tries) in passing.into_iter().chain(lasting).chain(advised) {
        let body = json!({"error": {"code": code, "message": "The key SECRET is no good."}});
        let server = Server::start(move |_, _| Answer::Send(status, headers, body.to_string()));
        let verdict = run("prompt", &[("ANTHROPIC_BASE_URL", &server.url), ("ANTHROPIC_API_KEY", "SECRET")]);
        assert_eq!(gist(&verdict), (Decision::Proceed, Some(FailureKind::Transport)));
        assert!(reason(&verdict).ends_with(&format!("answered {status}: The key ... is no good.")), "{verdict:?}");
        assert_eq!(server.requests().len(), tries, "{status} {headers}");
    }
}

#[test]
fn an_answer_after_an_overload_counts() {
    let server =
        Server::start(|number, _| if number == 0 { Answer::Send(529, "", String::new()) } else { words(REFUSAL) });
    assert_eq!(gist(&run("prompt", &[("ANTHROPIC_BASE_URL", &server.url)])), (Decision::Block, None));
}

#[test]
fn what_is_not_the_api_is_a_failure() {
    for body in ["<html>", "{}", "[]", r#"{"content": 1, "choices": 1}"#] {
        for name in ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"] {
            let verdict = run("prompt", &[(name, &Server::start(move |_, _| ok(body)).url), ("TENTERHOOK_MODEL", "m")]);
            assert_eq!(gist(&verdict), (Decision::Proceed, Some(FailureKind::InvalidOutput)), "{name} {body}");
        }
    }
}

#[test]
fn a_response_past_the_limit_is_a_failure_and_is_not_asked_for_again() {
    let server = Server::start(|_, _| {
        message(json!([{"type": "text", "text": REFUSAL}, {"type": "thinking", "thinking": "x".repeat(17 << 20)}]))
    });
    let verdict = run("prompt", &[("ANTHROPIC_BASE_URL", &server.url)]);
    assert_eq!(gist(&verdict), (Decision::Proceed, Some(FailureKind::InvalidOutput)));
    assert!(reason(&verdict).contains("larger than the limit"), "{verdict:?}");
    assert_eq!(server.requests().len(), 1);
}
