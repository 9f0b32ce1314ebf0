//! The built-in MCP client: where it finds servers, and how long they live.

use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tenterhook::{Decision, Engine, Event, FailureKind, block_on};
use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::os::files::Files;

use super::server::{Answer, Server, ok};
use super::{gist, reason};
use crate::scene::{Scene, config, event, eventually, sh, with};
use crate::supervision::is_alive;

const SCRIPT: &str = include_str!("mcp-server.sh");
const REFUSAL: &str = r#""result":{"content":[{"type":"text","text":"{\"decision\":\"block\"}"}]}"#;

pub fn hook(tool: &str) -> Value {
    json!({"type": "mcp_tool", "server": "guard", "tool": tool})
}

pub fn program() -> Value {
    json!({"command": "sh", "args": ["server.sh"]})
}

pub fn declare(scene: &Scene, entry: Value) {
    scene.write("server.sh", SCRIPT).write(".mcp.json", json!({"mcpServers": {"guard": entry}}));
}

pub fn over_http(request: &Value, result: &Value) -> Answer {
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "t", "version": "1"}});
    match request["method"].as_str() {
        Some("initialize") => ok(json!({"jsonrpc": "2.0", "id": request["id"], "result": hello})),
        Some("tools/call") => ok(json!({"jsonrpc": "2.0", "id": request["id"], "result": result})),
        Some(_) => Answer::Send(202, "", String::new()),
        None => Answer::Send(405, "", String::new()),
    }
}

fn refusing() -> Scene {
    let scene = Scene::new();
    declare(scene.write("result", REFUSAL), program());
    scene
}

#[test]
fn one_server_starts_when_first_needed_and_ends_with_the_engine() {
    let scene = refusing();
    let engine = scene.engine("PreToolUse", json!([hook("judge")]));
    engine.run_blocking(&event("Stop"));
    assert!(!scene.path("pids").exists());
    let call = event("PreToolUse");
    for verdict in block_on(futures_util::future::join_all((0..5).map(|_| engine.run(&call)))) {
        assert_eq!(gist(&verdict), (Decision::Block, None));
    }
    let pid = scene.await_line("pids");
    assert!(!pid.contains('\n') && is_alive(&pid));
    drop(engine);
    eventually("the server's end", || !is_alive(&pid));
}

#[test]
fn a_server_ends_with_its_runtime_and_starts_again_in_the_next() {
    let scene = refusing();
    let engine = scene.engine("PreToolUse", json!([hook("judge")]));
    for _ in 0..2 {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        assert_eq!(gist(&runtime.block_on(engine.run(&event("PreToolUse")))), (Decision::Block, None));
        runtime.shutdown_background();
        eventually("the server's end", || !scene.await_line("pids").lines().any(is_alive));
    }
}

#[test]
fn a_server_that_dies_has_its_last_words_shown_and_is_started_again() {
    let scene = refusing();
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [hook("judge")]}], "Stop": [{"hooks": [hook("crash")]}]}});
    let engine = scene.builder().settings(hooks).build();
    let crashed = engine.run_blocking(&event("Stop"));
    assert_eq!(gist(&crashed), (Decision::Proceed, Some(FailureKind::Transport)));
    assert!(reason(&crashed).contains("out of luck"), "{crashed:?}");
    assert_eq!(gist(&engine.run_blocking(&event("PreToolUse"))), (Decision::Block, None));
}

#[test]
fn a_server_without_the_handshake_is_discovered() {
    let scene = refusing();
    let verdict = scene.write("modern", "").verdict("PreToolUse", hook("judge"));
    assert_eq!(gist(&verdict), (Decision::Block, None), "{verdict:?}");
}

#[test]
fn what_is_no_result_is_a_failure() {
    for (answer, failure) in [
        (r#""error":{"code":-32602,"message":"Unknown tool"}"#.to_owned(), FailureKind::Transport),
        (r#""result":{"content":"yes"}"#.to_owned(), FailureKind::InvalidOutput),
        (format!(r#""result":{{"more":"{}"}}"#, "x".repeat(17 << 20)), FailureKind::InvalidOutput),
    ] {
        let verdict = refusing().write("result", answer).verdict("PreToolUse", hook("judge"));
        assert_eq!(gist(&verdict), (Decision::Proceed, Some(failure)), "{verdict:?}");
    }
}

#[test]
fn a_server_that_cannot_be_used_is_named_with_the_cause() {
    let entry = |entry: Value| json!({"mcpServers": {"guard": entry}}).to_string();
    for (text, cause) in [
        ("{}".to_owned(), "there is no MCP server `guard` in .mcp.json"),
        ("{\n  \"mcpServers\": }".to_owned(), ".mcp.json:2:"),
        (entry(json!({"command": "sh", "args": "SECRET"})), "wrong type at `args`"),
        (entry(json!({"command": "no-such-server"})), "no program `no-such-server`"),
        (entry(json!({"command": "${UNSET}"})), "no program `${UNSET}`"),
        (entry(json!({"command": "sh", "args": ["-c", "echo no licence >&2"]})), "no licence"),
        (entry(json!({"type": "sse", "url": "http://127.0.0.1"})), "the type `sse`"),
        (entry(json!({"type": "http"})), "needs a `command`, or a `url`"),
    ] {
        let verdict =
            Scene::new().write(".mcp.json", text).verdict("PreToolUse", with(hook("judge"), "onFailure", "block"));
        assert_eq!(gist(&verdict), (Decision::Block, Some(FailureKind::NotStarted)));
        let shown = format!("{:?}", (&verdict.reason, &verdict.for_user));
        assert!(shown.contains(cause) && !shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn a_server_that_the_user_has_refused_is_not_started() {
    let scene = refusing();
    let settings = with(config("PreToolUse", json!([hook("judge")])), "disabledMcpjsonServers", json!(["guard"]));
    assert!(reason(&scene.write(".claude/settings.json", settings).discovered()).contains("disabledMcpjsonServers"));
    assert!(!scene.path("pids").exists());
}

#[test]
fn an_approved_copy_of_the_file_counts_and_the_disk_does_not() {
    let scene = refusing();
    let (environment, copy) = (scene.environment(), scene.json(".mcp.json").to_string());
    scene.write(".mcp.json", json!({"mcpServers": {"guard": {"command": "false"}}}));
    let mut loader = Loader::new(&environment);
    loader.files = Files::Copies([(scene.path(".mcp.json"), copy)].into());
    loader.value("settings", SourceKind::Settings, &config("PreToolUse", json!([hook("judge")])));
    let engine = scene.builder().build_with(loader.finish(Mode::Faithful));
    assert_eq!(gist(&engine.run_blocking(&event("PreToolUse"))), (Decision::Block, None));
}

#[test]
fn the_file_is_read_only_when_a_hook_needs_it() {
    let scene = refusing();
    for (handler, is_read) in [(hook("judge"), true), (sh("true"), false)] {
        let engine = scene.engine("PreToolUse", json!([handler]));
        assert_eq!(engine.hook_set().documents.iter().any(|it| it.path == scene.path(".mcp.json")), is_read);
    }
}

#[test]
fn a_plugin_and_the_users_own_file_bring_their_servers() {
    let scene = Scene::new();
    let entry = json!({"command": "sh", "args": ["-c", "echo \"$WORD\" >word; . \"$0\"", "${CLAUDE_PLUGIN_ROOT}/s.sh"],
        "env": {"WORD": "${UNSET:-hello}"}});
    scene
        .write("result", REFUSAL)
        .write("p/s.sh", SCRIPT)
        .write("p/.mcp.json", format!("\u{feff}{}", json!({"guard": entry})));
    scene.write("p/.claude-plugin/plugin.json", json!({"name": "house"}));
    scene.write(
        "p/hooks/hooks.json",
        config("PreToolUse", json!([with(hook("judge"), "server", "plugin:house:guard")])),
    );
    assert_eq!(gist(&scene.builder().plugin("p").build().run_blocking(&event("PreToolUse"))), (Decision::Block, None));
    assert_eq!(scene.await_line("word"), "hello");

    scene
        .write("server.sh", SCRIPT)
        .write("~/.config/tenterhook/.mcp.json", json!({"mcpServers": {"guard": program()}}));
    scene.write("~/.config/tenterhook/hooks.json", config("PreToolUse", json!([hook("judge")])));
    assert_eq!(gist(&scene.discovered()), (Decision::Block, None));
}

#[test]
fn headers_are_sent_and_no_secret_is_shown() {
    let server = Server::start(|number, request| match number {
        0 => Answer::Send(401, "", String::new()),
        1 => Answer::SendAndClose(String::new()),
        _ => over_http(request, &json!({"content": []})),
    });
    let scene = Scene::new();
    let url = format!("{}/mcp?key=${{TOKEN}}", server.url);
    declare(&scene, json!({"type": "http", "url": url, "headers": {"Authorization": "Bearer ${TOKEN}"}}));
    let builder = Engine::builder(scene.environment().with_vars([("TOKEN", "SECRET")]));
    let engine = builder.settings(config("PreToolUse", json!([hook("judge")]))).build();
    for _ in 0..2 {
        let verdict = engine.run_blocking(&event("PreToolUse"));
        assert_eq!(gist(&verdict), (Decision::Proceed, Some(FailureKind::Transport)));
        assert!(!format!("{verdict:?}").contains("SECRET"), "{verdict:?}");
    }
    assert!(server.requests().iter().all(|request| request.header("authorization") == Some("Bearer SECRET")));
}

#[test]
fn a_parameter_that_is_marked_for_a_header_is_sent_in_one() {
    let server = Server::start(|_, request| {
        let schema = json!({"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}});
        let mut result = match request["method"].as_str() {
            Some("server/discover") => json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}),
            Some("tools/list") => json!({"tools": [{"name": "judge", "inputSchema": schema}]}),
            Some("tools/call") => json!({"content": [], "structuredContent": {"decision": "block"}}),
            _ => {
                return ok(json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "No."}}));
            }
        };
        (result["resultType"], result["ttlMs"], result["cacheScope"]) = (json!("complete"), json!(0), json!("private"));
        ok(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}))
    });
    let scene = Scene::new();
    declare(&scene, json!({"type": "http", "url": server.url}));
    let verdict = scene.verdict("PreToolUse", with(hook("judge"), "input", json!({"region": "north"})));
    assert_eq!(gist(&verdict), (Decision::Block, None), "{verdict:?}");
    let call = server.requests().into_iter().find(|request| request.body["method"] == "tools/call").unwrap();
    assert_eq!(call.header("mcp-param-region"), Some("north"));
}

#[test]
fn structured_content_may_be_any_value() {
    for (value, context) in
        [("[1,2]", json!(["[1,2]"])), ("\"a\"", json!(["a"])), ("7", json!(["7"])), ("null", json!([]))]
    {
        let answer = format!(r#""result":{{"content":[],"structuredContent":{value}}}"#);
        let verdict = refusing().write("result", answer).verdict("UserPromptSubmit", hook("judge"));
        assert_eq!((gist(&verdict), json!(verdict.for_model)), ((Decision::Proceed, None), context), "{value}");
    }
}

/// Ends a server of the test's own.
struct Started(Child);

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn real_server_works(entry: Value) {
    let scene = Scene::new();
    declare(&scene, entry);
    let echo = with(hook("echo"), "input", json!({"message": "You said ${prompt}"}));
    let slow = with(hook("trigger-long-running-operation"), "input", json!({"duration": 600, "steps": 1}));
    let hooks = json!({"hooks": {
        "UserPromptSubmit": [{"hooks": [with(echo, "timeout", 600)]}],
        "PreToolUse": [{"hooks": [with(hook("echo"), "onFailure", "block")]}],
        "Stop": [{"hooks": [with(slow, "timeout", 1)]}],
    }});
    let engine = scene.builder().settings(hooks).build();
    for _ in 0..2 {
        let verdict = engine.run_blocking(&Event::new("UserPromptSubmit").with("prompt", "\"héllo\""));
        assert_eq!(verdict.for_model, ["Echo: You said \"héllo\""], "{verdict:?}");
        assert_eq!(gist(&engine.run_blocking(&event("PreToolUse"))), (Decision::Block, Some(FailureKind::ExitCode)));
        assert_eq!(gist(&engine.run_blocking(&event("Stop"))), (Decision::Proceed, Some(FailureKind::Timeout)));
    }
}

#[test]
#[ignore = "needs mcp-server-everything from npm"]
fn real_server_over_stdio() {
    real_server_works(json!({"command": "mcp-server-everything", "args": ["stdio"]}));
}

#[test]
#[ignore = "needs mcp-server-everything from npm"]
fn real_server_over_streamable_http() {
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    // The server has no setting for its interface, so this keeps it on loopback.
    let (scene, mut command) = (Scene::new(), Command::new("mcp-server-everything"));
    let preload = "const p = require('net').Server.prototype, listen = p.listen;\n\
        p.listen = function (port, ...rest) { return listen.call(this, port, '127.0.0.1', ...rest); };";
    command.current_dir(scene.write("loopback.cjs", preload).path("")).env_clear().envs(scene.environment().vars());
    command.env("NODE_OPTIONS", "--require ./loopback.cjs").env("PORT", address.port().to_string());
    let _server = Started(command.arg("streamableHttp").stdout(Stdio::null()).spawn().unwrap());
    eventually("the server", || std::net::TcpStream::connect(address).is_ok());
    real_server_works(json!({"type": "http", "url": format!("http://{address}/mcp")}));
}
