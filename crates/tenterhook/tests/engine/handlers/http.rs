//! What is particular to the http handler. The recorded cases cover both allow-lists.

use serde_json::{Value, json};
use tenterhook::{Decision, Engine, FailureKind};

use super::server::{Answer, Server, ok};
use super::{gist, reason};
use crate::scene::{Scene, config, event, with};

fn hook(url: &str) -> Value {
    json!({"type": "http", "url": url})
}

fn engine(handler: Value, vars: &[(&str, &str)]) -> Engine {
    let environment = Scene::new().environment().with_vars(vars.iter().copied());
    Engine::builder(environment).settings(config("PreToolUse", json!([handler]))).build()
}

#[test]
fn the_event_is_posted_as_json_over_one_connection() {
    let server = Server::start(|_, _| ok(""));
    let engine = engine(hook(&format!("{}/hook", server.url)), &[]);
    for _ in 0..20 {
        assert_eq!(
            gist(&engine.run_blocking(&event("PreToolUse").with("tool_use_id", "t1"))),
            (Decision::Proceed, None)
        );
    }
    let requests = server.requests();
    assert_eq!(requests[0].head[0], "POST /hook HTTP/1.1");
    assert_eq!(requests[0].header("content-type"), Some("application/json"));
    assert_eq!((&requests[0].body["tool_use_id"], &requests[0].body["tool_name"]), (&json!("t1"), &json!("Bash")));
    // A request may come before the last one's connection is back in the pool.
    assert!(requests.iter().all(|request| request.connection < 10));
}

#[test]
fn a_connection_that_the_server_closed_while_idle_is_replaced() {
    let server = Server::start(|_, _| Answer::SendAndClose(json!({"decision": "block"}).to_string()));
    let engine = engine(hook(&server.url), &[]);
    for _ in 0..2 {
        assert_eq!(gist(&engine.run_blocking(&event("PreToolUse"))), (Decision::Block, None));
        std::thread::sleep(std::time::Duration::from_secs(2));
    }
}

#[test]
fn neither_a_redirect_nor_an_error_leads_to_a_second_request() {
    for (status, words) in [(307, "redirects are not followed"), (429, "429"), (503, "503")] {
        let server = Server::start(move |_, _| Answer::Send(status, "location: /other\r\n", "{}".into()));
        let verdict = engine(hook(&server.url), &[]).run_blocking(&event("PreToolUse"));
        assert_eq!(gist(&verdict), (Decision::Proceed, Some(FailureKind::Transport)));
        assert!(reason(&verdict).contains(words), "{verdict:?}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_variable_adds_no_header_and_appears_in_no_message() {
    let server = Server::start(|_, _| Answer::Send(401, "", "SECRET".into()));
    let handler = with(hook(&format!("{}/?key=SECRET", server.url)), "headers", json!({"X-Token": "$TOKEN"}));
    let handler = with(handler, "allowedEnvVars", json!(["TOKEN"]));
    let invalid = with(handler.clone(), "url", format!("{}:x/?key=SECRET", server.url));
    for (handler, token) in [(&handler, "SECRET\r\nx-other: 1"), (&handler, "SECRET\u{1}"), (&invalid, "SECRET")] {
        let verdict = engine(handler.clone(), &[("TOKEN", token)]).run_blocking(&event("PreToolUse"));
        assert!(gist(&verdict).1.is_some() && !format!("{verdict:?}").contains("SECRET"), "{verdict:?}");
    }
    let [request] = &server.requests()[..] else { panic!("only the first can be sent") };
    assert_eq!((request.header("x-token"), request.header("x-other")), (Some("SECRETx-other: 1"), None));
}

#[test]
fn a_denial_at_the_head_of_an_oversized_body_counts() {
    let server = Server::start(|_, _| ok(json!({"decision": "block", "reason": "No.", "more": "x".repeat(5 << 20)})));
    let verdict = engine(hook(&server.url), &[]).run_blocking(&event("PreToolUse"));
    assert_eq!((verdict.decision, verdict.for_model), (Decision::Block, vec!["No.".to_owned()]));
}

#[test]
fn the_environments_proxy_serves_all_but_loopback() {
    let (proxy, server) = (Server::start(|_, _| ok("")), Server::start(|_, _| ok("")));
    for url in ["http://hooks.invalid/a", &server.url] {
        let verdict = engine(hook(url), &[("HTTP_PROXY", &proxy.url)]).run_blocking(&event("PreToolUse"));
        assert_eq!(gist(&verdict), (Decision::Proceed, None));
    }
    let [request] = &proxy.requests()[..] else { panic!("one request goes through the proxy") };
    assert_eq!((request.head[0].as_str(), server.requests().len()), ("POST http://hooks.invalid/a HTTP/1.1", 1));
}

#[test]
fn certificates_are_read_only_for_https() {
    let server = Server::start(|_, _| ok(""));
    let run = |url: &str| engine(hook(url), &[("SSL_CERT_FILE", "/no/such.pem")]).run_blocking(&event("PreToolUse"));
    assert_eq!(gist(&run(&server.url)), (Decision::Proceed, None));
    assert!(reason(&run(&server.url.replace("http:", "https:"))).contains("SSL_CERT_FILE cannot be read"));
}
