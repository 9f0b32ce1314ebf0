//! An MCP server lives no longer than the command, and has no share in its output.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Stage, feed, repository, spawn};

const RUN: [&str; 4] = ["run", "--json", "--bash", "ls"];

fn stage() -> Stage {
    let (stage, server) = (Stage::new(), repository().join("crates/tenterhook/tests/engine/handlers/mcp-server.sh"));
    let hook = json!({"type": "mcp_tool", "server": "guard", "tool": "judge"});
    stage.write(".mcp.json", json!({"mcpServers": {"guard": {"command": "sh", "args": [server]}}}));
    stage.write(".tenterhook/hooks.json", json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}));
    stage
}

fn signal(stage: &Stage, name: &str, pid: &str) -> bool {
    feed(stage.program("sh").args(["-c", "kill -$0 $1", name, pid.trim()]), "").code == 0
}

#[test]
fn the_server_is_gone_when_the_command_exits() {
    let stage = stage();
    let done = stage.write("result", r#""result":{"content":[]}"#).run(&RUN);
    assert_eq!((&done.json()["hooks"][0]["outcome"], done.stderr.as_str()), (&json!("passed"), ""));
    assert!(!signal(&stage, "0", &stage.read("pids")));
}

#[test]
fn the_server_is_gone_when_the_command_is_ended() {
    let (stage, started) = (stage(), Instant::now());
    let command = spawn(&mut stage.command(&RUN));
    while !stage.read("received").contains("tools/call") {
        assert!(started.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(signal(&stage, "TERM", &command.id().to_string()));
    assert_eq!(command.wait_with_output().unwrap().status.code(), Some(143));
    assert!(!signal(&stage, "0", &stage.read("pids")));
}
