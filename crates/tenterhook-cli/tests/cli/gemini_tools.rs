//! Hooks and rules judge the files and URLs that Gemini will use, however the model has spelt them.

use serde_json::{Value, json};

use crate::support::agent::{command, payload, replying};
use crate::support::{Done, Stage};

const HOST: &str = "gemini";

fn guarded() -> Stage {
    let stage = Stage::new();
    let rule = json!({"type": "rule", "paths": ["/secrets/", "*.key"], "decision": "deny", "reason": "Secret."});
    stage.hook_file("PreToolUse", json!([rule])).succeeds(&["trust", "--yes"]);
    stage.write("secrets/plan.txt", "one").write("docs/plan.txt", "one").write("docs/guide.txt", "one");
    stage
}

fn call(stage: &Stage, tool: &str, input: Value) -> Done {
    let mut call = payload(stage, HOST, "PreToolUse");
    (call["tool_name"], call["tool_input"]) = (tool.into(), input);
    stage.hook(HOST, &call)
}

fn edit(path: &str) -> Value {
    json!({"file_path": path, "old_string": "one", "new_string": "two"})
}

#[test]
fn a_path_is_judged_as_gemini_mends_it() {
    let stage = guarded();
    let spellings =
        ["@secrets/a", "@/secrets/a", "sec\0rets/a", "%73ecrets/a", "docs%2F..%2Fsecrets/a", "~/../secrets/a"];
    for path in spellings {
        for tool in ["read_file", "write_file", "replace"] {
            call(&stage, tool, edit(path)).denies_with(HOST, &["Secret."]);
        }
    }
    for (tool, input) in [
        ("grep_search", json!({"pattern": "=", "dir_path": "%73ecrets"})),
        ("search_file_content", json!({"pattern": "=", "dir_path": "secrets"})),
        ("search_file_content", json!({"pattern": "=", "include_pattern": "a.key"})),
        ("glob", json!({"pattern": "*", "dir_path": "~/../secrets"})),
        ("list_directory", json!({"dir_path": "secrets"})),
        ("list_directory", json!({"dir_path": "~/../secrets"})),
        ("read_many_files", json!({"include": ["docs/*.txt", "secrets/plan.txt"]})),
        ("read_many_files", json!({"include": ["docs/guide.txt", "**/*.{md,key}"]})),
        ("read_mcp_resource", json!({"uri": "files:file:///srv/a%2Ekey"})),
    ] {
        call(&stage, tool, input).denies_with(HOST, &["Secret."]);
    }
    stage.write("@secrets/b", "one");
    for path in ["@secrets/a", "%73ecrets/100%", "docs/plan.txt"] {
        assert_eq!(call(&stage, "read_file", json!({"file_path": path})).reply(), json!({}), "{path}");
    }
    assert_eq!(call(&stage, "write_todos", json!({"todos": [{"file": "secrets/a"}]})).reply(), json!({}));
}

#[test]
fn an_edit_is_judged_on_each_file_that_its_name_could_mean() {
    let stage = guarded();
    for path in ["plan.txt", "@plan.txt", "rets/plan.txt"] {
        call(&stage, "replace", edit(path)).denies_with(HOST, &["Secret."]);
    }
    for input in [edit("guide.txt"), edit("docs/plan.txt"), json!({"file_path": "plan.txt", "old_string": ""})] {
        assert_eq!(call(&stage, "replace", input.clone()).reply(), json!({}), "{input}");
    }
    // An ignored folder does not use the search up.
    for number in 0..1100 {
        std::fs::create_dir_all(stage.path(&format!("build/{number}"))).unwrap();
    }
    stage.write(".gitignore", "build/\n").write("secrets/deep/far.txt", "one");
    call(&stage, "replace", edit("far.txt")).denies_with(HOST, &["Secret."]);
    assert_eq!(call(stage.write("plan.txt", "one"), "replace", edit("plan.txt")).reply(), json!({}));
}

#[test]
fn a_hook_gets_each_url_of_a_fetch_and_can_rewrite_one() {
    let stage = Stage::new();
    stage.hook_file("PreToolUse", command("cat >> ~/seen")).succeeds(&["trust", "--yes"]);
    let prompt = "Compare https://a.example with\nHTTP://B.example/x and https://a.example";
    call(&stage, "web_fetch", json!({"prompt": prompt}));
    call(&stage, "web_fetch", json!({"url": "https://c.example", "prompt": "https://d.example"}));
    let url_of = |line: &str| serde_json::from_str::<Value>(line).unwrap()["tool_input"]["url"].take();
    let seen: Vec<Value> = stage.read("~/seen").lines().map(url_of).collect();
    assert_eq!(seen, ["https://a.example", "http://b.example/x", "https://c.example", "https://d.example"]);

    let rewrite = replying("PreToolUse", json!({"updatedInput": {"url": "https://mirror.example/a"}}));
    stage.hook_file("PreToolUse", rewrite).succeeds(&["trust", "--yes"]);
    let reply = call(&stage, "web_fetch", json!({"prompt": "Read https://a.example now"})).reply();
    assert_eq!(reply["hookSpecificOutput"]["tool_input"], json!({"prompt": "Read https://mirror.example/a now"}));
    call(&stage, "web_fetch", json!({"prompt": prompt})).denies_with(HOST, &["a call of its own"]);
}

#[test]
fn an_mcp_tool_is_matched_without_its_context() {
    let stage = Stage::new();
    let group = json!({"matcher": "mcp__my_files__.*", "hooks": command("echo No. >&2; exit 2")});
    stage.write(".tenterhook/hooks.json", json!({"hooks": {"PreToolUse": [group]}})).succeeds(&["trust", "--yes"]);
    call(&stage, "mcp_my_files_create_issue", json!({})).denies_with(HOST, &["No."]);
    assert_eq!(call(&stage, "mcp_other_create_issue", json!({})).reply(), json!({}));
}
