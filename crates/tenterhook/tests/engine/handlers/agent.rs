//! An agent hook's tools and turns.

use std::os::unix::fs::symlink;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tenterhook::model::{Answer, Message, Request};
use tenterhook::{Decision, FailureKind};

use super::{gist, reason};
use crate::scene::{Scene, config, event, sh};

/// What the model is told when it uses this tool.
fn result(scene: &Scene, tool: &'static str, input: Value) -> String {
    let model = move |request: Request| {
        std::future::ready(Ok(match request.messages.last() {
            Some(Message::Tool { text, .. }) => Answer::text(json!({"ok": false, "reason": text}).to_string()),
            _ => Answer::default().with_tool_use("u1", tool, input.clone()),
        }))
    };
    let builder = scene.builder().settings(config("Stop", json!([{"type": "agent", "prompt": "Look."}])));
    let engine = builder.settings(config("PreToolUse", json!([sh("touch fired")]))).model(model).build();
    let verdict = engine.run_blocking(&event("Stop"));
    assert_eq!(gist(&verdict), (Decision::Block, None));
    assert!(!scene.path("fired").exists(), "an agent hook fires no hooks");
    reason(&verdict).to_owned()
}

#[test]
fn the_tools_read_search_and_list() {
    let scene = Scene::new();
    scene.write("src/a.py", "\u{feff}one\r\ntwo\r\nthree").write("src/deep/b.py", "two").write(".hidden.py", "");
    scene.write(".git/c.py", "two").write(".gitignore", "built").write("built/d.py", "two").write("e.bin", "two\0");
    for (tool, input, wanted) in [
        ("Read", json!({"file_path": "src/a.py"}), "1\tone\n2\ttwo\n3\tthree\n"),
        ("Read", json!({"file_path": scene.path("src/a.py"), "offset": 2, "limit": 1}), "2\ttwo\n"),
        ("Read", json!({"file_path": "e.bin"}), "Error: it is not a text file"),
        ("Read", json!({"file_path": "src"}), "Error: it is not a regular file"),
        ("Read", json!({}), "Error: missing field `file_path`"),
        ("Glob", json!({"pattern": "**/*.py"}), ".hidden.py\nsrc/a.py\nsrc/deep/b.py\n"),
        ("Glob", json!({"pattern": "./src/*.py"}), "src/a.py\n"),
        ("Glob", json!({"pattern": scene.path("src/*.py")}), "src/a.py\n"),
        ("Glob", json!({"pattern": "*.py", "path": "src/deep"}), "src/deep/b.py\n"),
        ("Grep", json!({"pattern": "^t.o"}), "src/a.py:2:two\nsrc/deep/b.py:1:two\n"),
        ("Grep", json!({"pattern": "two", "glob": "b.*"}), "src/deep/b.py:1:two\n"),
        ("Grep", json!({"pattern": "ee$", "path": "src/a.py"}), "src/a.py:3:three\n"),
        ("Grep", json!({"pattern": "four"}), "(Nothing.)"),
        ("Write", json!({}), "Error: unknown variant `Write`, expected one of `Read`, `Grep`, `Glob`"),
    ] {
        assert_eq!(result(&scene, tool, input.clone()), wanted, "{tool} {input}");
    }
}

#[test]
fn the_tools_do_not_leave_the_project() {
    let scene = Scene::new();
    scene.write("~/key", "SECRET").write("../a project 2/key", "SECRET");
    symlink(scene.path("~/key"), scene.path("link")).unwrap();
    symlink(scene.path("~/"), scene.path("folder")).unwrap();
    for path in [
        json!("../home/key"),
        json!(scene.path("~/key")),
        json!("link"),
        json!("folder/key"),
        json!("../a project 2/key"),
    ] {
        for tool in ["Read", "Grep", "Glob"] {
            let told = result(&scene, tool, json!({"file_path": path, "path": path, "pattern": "S"}));
            assert!(told.ends_with("does not exist inside the project"), "{tool} {path}: {told}");
        }
    }
    assert_eq!(result(&scene, "Grep", json!({"pattern": "SECRET"})), "(Nothing.)");
    for pattern in ["**/*", "../**", "folder/*"] {
        assert_eq!(result(&scene, "Glob", json!({"pattern": pattern})), "(Nothing.)");
    }
}

#[test]
fn a_long_result_is_cut_and_says_so() {
    let told = result(
        Scene::new().write("log", format!("{}\n", "é".repeat(9000)).repeat(100)),
        "Read",
        json!({"file_path": "log"}),
    );
    assert!(told.len() < 70 << 10 && told.contains("é…\n") && told.ends_with("Ask for a smaller part.)"));
}

#[test]
fn a_model_that_never_answers_is_warned_and_then_stopped_at_the_turn_limit() {
    let hooks =
        config("PreToolUse", json!([{"type": "agent", "prompt": "Look.", "max_iterations": 4, "timeout": 600}]));
    let scene = Scene::new();
    for (builder, limit) in [(scene.builder().settings(hooks.clone()), 50), (scene.builder().openhands(hooks), 4)] {
        let warned = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&warned);
        let model = move |request: Request| {
            log.lock().unwrap().push(request.system.contains("last turn"));
            async { Ok(Answer::default().with_tool_use("u", "Glob", json!({"pattern": "*"}))) }
        };
        let verdict = builder.model(model).build().run_blocking(&event("PreToolUse"));
        assert_eq!(gist(&verdict), (Decision::Proceed, Some(FailureKind::InvalidOutput)));
        assert_eq!(*warned.lock().unwrap(), Vec::from_iter((1..=limit).map(|turn| turn == limit)));
    }
}
