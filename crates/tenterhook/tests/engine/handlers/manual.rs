//! Runs the examples of docs/handlers.md. Those of docs/embedding.md are doc tests.

use serde_json::{Value, json};
use tenterhook::{Decision, Engine, Event};

use super::server::{Server, ok, words};
use super::{gist, mcp};
use crate::scene::Scene;

#[test]
fn every_example_of_a_handler_can_refuse() {
    let denial = json!({"decision": "block", "reason": "No."});
    let server = Server::start(move |_, request| match request {
        _ if request.get("messages").is_some() => words(r#"{"ok": false, "decision": "deny", "reason": "No."}"#),
        _ if request.get("hook_event_name").is_some() => ok(&denial),
        _ => mcp::over_http(request, &json!({"content": [{"type": "text", "text": denial.to_string()}]})),
    });
    let page = include_str!("../../../../../docs/handlers.md").replace("https://policy.example.com", &server.url);
    let blocks = page.split("```json\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let (servers, configs): (Vec<Value>, Vec<Value>) =
        blocks.map(|block| serde_json::from_str(block).unwrap()).partition(|it: &Value| it.get("mcpServers").is_some());
    assert_eq!((servers.len(), configs.len()), (1, 7));

    let scene = Scene::new();
    let refusal = r#""result":{"content":[],"structuredContent":{"decision":"block","reason":"No."}}"#;
    scene
        .write(".mcp.json", &servers[0])
        .write("result", refusal)
        .write("tools/scanner.sh", include_str!("mcp-server.sh"));
    scene.write("hooks/guard.sh", "echo No. >&2; exit 2");
    let environment = scene.environment().with_vars([("ANTHROPIC_BASE_URL", &*server.url), ("POLICY_TOKEN", "t")]);
    for config in configs {
        let engine = Engine::builder(environment.clone()).config(scene.write("h.json", &config).path("h.json")).build();
        let hook = &engine.hook_set().hooks[0];
        let tool = if hook.matcher.text.contains("Write") { "Write" } else { "Bash" };
        let event =
            Event::pre_tool_use(tool, json!({"command": "ls", "file_path": "a"})).with("hook_event_name", &*hook.event);
        let verdict = engine.run_blocking(&event);
        assert_eq!(gist(&verdict), (Decision::Block, None), "{config} {verdict:?}");
        assert_eq!((verdict.reason.as_deref(), &verdict.warnings[..]), (Some("No."), &[][..]), "{config}");
    }
}
