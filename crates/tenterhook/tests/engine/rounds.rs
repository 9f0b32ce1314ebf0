//! Hooks that keep an agent at work for several rounds.

use serde_json::{Value, json};
use tenterhook::{Event, Session, ToolCall, block_on};

use crate::scene::{Scene, config, sh, with};

const CAP: &str = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP";

fn never_satisfied() -> Value {
    config("Stop", json!([sh("grep -o 'active.:[a-z]*' >&2; exit 2")]))
}

/// How many stops are blocked before one goes through, up to 12.
fn blocks_in_a_row(session: &Session) -> usize {
    (0..12).take_while(|_| block_on(session.stop("")).is_blocked()).count()
}

#[test]
fn a_tool_call_starts_the_count_again_but_the_stop_hook_stays_active() {
    let scene = Scene::new();
    let session = scene.builder().settings(never_satisfied()).build().session();
    for round in 0..12 {
        assert_eq!(block_on(session.stop("")).for_model, [format!("active\":{}", round > 0)]);
        block_on(session.pre_tool_use(&mut ToolCall::new("Bash", json!({"command": "ls"}))));
    }
    assert_eq!(blocks_in_a_row(&session), 8);
}

#[test]
fn a_subagents_tool_call_does_not_count_for_the_main_agent() {
    let scene = Scene::new();
    let session = scene.builder().settings(never_satisfied()).build().session();
    block_on(session.stop(""));
    block_on(session.run(Event::pre_tool_use("Bash", json!({"command": "ls"})).with("agent_id", "a1")));
    assert_eq!(blocks_in_a_row(&session), 7);
}

#[test]
fn the_variable_sets_the_cap_and_the_settings_come_first() {
    let scene = Scene::new();
    let blocks = |inherited: &str, env: Value| {
        let builder = tenterhook::Engine::builder(scene.environment().with_vars([(CAP, inherited)]));
        blocks_in_a_row(&builder.settings(with(never_satisfied(), "env", env)).build().session())
    };
    for (inherited, wanted) in [("3", 3), ("0", 12), ("-1", 12), ("abc", 8)] {
        assert_eq!(blocks(inherited, json!({})), wanted, "{inherited}");
    }
    assert_eq!(blocks("4", json!({CAP: "2"})), 2);
}

#[test]
fn a_hook_finds_its_own_sessions_id_in_a_variable() {
    let scene = Scene::new();
    let builder = tenterhook::Engine::builder(scene.environment().with_vars([("CLAUDE_CODE_SESSION_ID", "outer")]));
    let engine = builder.settings(config("Stop", json!([sh("echo $CLAUDE_CODE_SESSION_ID >&2; exit 2")]))).build();
    assert_eq!(block_on(engine.session_with_id("s1").stop("")).for_model, ["s1"]);
}
