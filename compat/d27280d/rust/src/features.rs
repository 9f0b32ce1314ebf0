//! What each cargo feature adds.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};
use tenterhook::{Engine, Verdict};

use crate::project::{Project, ls, settings};

const MCP_SERVER: &str = r#"while IFS= read -r line; do
    case $line in
    *'"initialize"'*) result=hello.json ;;
    *'"tools/call"'*) result=result.json ;;
    *) continue ;;
    esac
    id=${line#*\"id\":}
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%[,\}]*}" "$(cat $result)"
done"#;

pub fn check() {
    let project = Project::new();
    let run = |hook: Value, vars: &[(&str, &str)]| {
        let builder = Engine::builder(project.environment().with_vars(vars.iter().copied()));
        builder.settings(settings("PreToolUse", hook)).build().run_blocking(&ls()).for_model
    };
    let refusal = |reason| json!({"decision": "block", "reason": reason});

    assert_eq!(run(json!({"type": "http", "url": serve_once(refusal("http"))}), &[]), ["http"]);

    let server = json!({"name": "guard", "version": "1"});
    project.write("hello.json", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": server}));
    project.write("result.json", json!({"content": [{"type": "text", "text": refusal("mcp").to_string()}]}));
    project.write("server.sh", MCP_SERVER);
    project.write(".mcp.json", json!({"mcpServers": {"guard": {"command": "sh", "args": ["server.sh"]}}}));
    assert_eq!(run(json!({"type": "mcp_tool", "server": "guard", "tool": "check"}), &[]), ["mcp"]);

    let content = json!([{"type": "text", "text": r#"{"ok": false, "reason": "model"}"#}]);
    let url = serve_once(json!({"role": "assistant", "model": "m", "content": content, "stop_reason": "end_turn"}));
    let vars = [("ANTHROPIC_BASE_URL", &*url), ("ANTHROPIC_API_KEY", "made-up")];
    assert_eq!(run(json!({"type": "prompt", "prompt": "Is it safe?"}), &vars), ["model"]);

    assert!(schemars::schema_for!(Verdict).as_value()["properties"]["decision"].is_object());
}

/// The URL of a server on loopback that answers one request.
fn serve_once(answer: Value) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let lines = stream.by_ref().lines().map(|line| line.unwrap().to_lowercase());
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        stream.read_exact(&mut vec![0; length.parse().unwrap()]).unwrap();
        let body = answer.to_string();
        let head = format!("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        write!(stream.get_mut(), "{head}\r\n\r\n{body}").unwrap();
    });
    url
}
