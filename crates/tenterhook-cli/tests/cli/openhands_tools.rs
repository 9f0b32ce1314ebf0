//! OpenHands' presets, its MCP calls, and its terminal, which keeps its directory.

use serde_json::{Value, json};

use crate::support::agent::{command, payload};
use crate::support::{Done, Stage};

const HOST: &str = "openhands";
const REASON: &str = "Only the user changes";

fn starter() -> Stage {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    stage.succeeds(&["trust", "--yes"]);
    stage
}

fn call(stage: &Stage, tool: &str, input: Value) -> Done {
    let mut call = payload(stage, HOST, "PreToolUse");
    (call["tool_name"], call["tool_input"]) = (tool.into(), input);
    stage.hook(HOST, &call)
}

fn passes(stage: &Stage, line: &str) -> bool {
    call(stage, "terminal", json!({"command": line})).denial(HOST).is_none()
}

/// The result of a command, with these keys laid over its `metadata`.
fn end(stage: &Stage, input: Value, metadata: Value) {
    let mut result = payload(stage, HOST, "PostToolUse");
    result["tool_input"] = input;
    result["tool_response"]["metadata"].as_object_mut().unwrap().extend(metadata.as_object().unwrap().clone());
    stage.hook(HOST, &result);
}

fn run(stage: &Stage, line: &str, ends_in: &str) {
    assert!(passes(stage, line), "{line}");
    end(stage, json!({"command": line}), json!({"working_dir": stage.path(ends_in)}));
}

#[test]
fn the_terminal_is_where_its_last_result_says() {
    let stage = starter();
    run(&stage, "source enter.sh", ".tenterhook");
    call(&stage, "terminal", json!({"command": "touch x"})).denies_with(HOST, &[REASON]);
    // The other tools stay in the workspace, and a new shell starts there.
    assert_eq!(call(&stage, "write_file", json!({"file_path": "x"})).denial(HOST), None);
    assert_eq!(call(&stage, "terminal", json!({"command": "touch x", "reset": true})).denial(HOST), None);
    run(&stage, "cd ..", "");
    assert!(passes(&stage, "touch x") && !passes(&stage, "cd - && touch x"));
    run(&stage, "cd .tenterhook", ".tenterhook");
    end(&stage, json!({"command": "", "reset": true}), json!({"working_dir": null}));
    assert!(passes(&stage, "touch x"));
}

#[test]
fn a_cd_counts_before_its_result_has_come() {
    for batch in [&["cd .tenterhook"][..], &["cd missing", "cd .tenterhook"], &["cd src", "ls", "cd ../.tenterhook"]] {
        let stage = starter();
        assert!(batch.iter().all(|line| passes(&stage, line)));
        assert!(!passes(&stage, "touch x") && passes(&stage, "cat hooks.json"), "{batch:?}");
        end(&stage, json!({"command": batch[0]}), json!({}));
        assert!(passes(&stage, "touch x"), "{batch:?}");
    }
}

#[test]
fn a_cd_counts_while_results_do_not_tell_where_it_led() {
    for metadata in [json!({"working_dir": null}), json!({"hostname": null})] {
        let stage = starter();
        run(&stage, "cd sub", "sub");
        let typed = |line: &str| json!({"command": line, "is_input": true});
        assert_eq!(call(&stage, "terminal", typed("cd ../.tenterhook")).denial(HOST), None);
        end(&stage, typed("cd ../.tenterhook"), metadata);
        call(&stage, "terminal", typed("touch x")).denies_with(HOST, &[REASON]);
    }
}

#[test]
fn the_file_tools_of_presets_are_judged() {
    let stage = starter();
    let patch = "*** Begin Patch\n*** Add File: ~/../.tenterhook/x\n+1\n*** End Patch";
    for (tool, input) in [
        ("planning_file_editor", json!({"command": "view", "path": stage.path(".env")})),
        ("read_file", json!({"file_path": ".env", "offset": null})),
        ("write_file", json!({"file_path": "~/../.tenterhook/x"})),
        ("edit", json!({"file_path": ".tenterhook/hooks.json"})),
        ("apply_patch", json!({"patch": patch})),
        ("list_directory", json!({"dir_path": ".env"})),
        ("grep", json!({"pattern": "=", "path": null, "include": ".env"})),
        ("browser_navigate", json!({"url": "file:///srv/.env"})),
        ("read_file", json!({"data": {"path": ".env"}, "kind": "MCPToolAction"})),
        ("think", json!({"data": {"command": "git push -f"}, "kind": "MCPToolAction"})),
    ] {
        assert!(
            call(&stage, tool, input.clone()).denial(HOST).is_some_and(|it| !it.contains("cannot judge")),
            "{input}"
        );
    }
    let plan = json!({"command": "plan", "task_list": [{"title": "Read .env"}]});
    assert_eq!(call(&stage, "task_tracker", plan).reply(), json!({}));
}

#[test]
#[cfg_attr(windows, ignore = "its OpenHands hook is written for sh, and runs in cmd.exe there")]
fn each_dialect_gets_an_mcp_call_in_its_own_form() {
    let stage = Stage::new();
    let hooks = json!({"PreToolUse": [{"matcher": "mcp__brave-search__.*", "hooks": command("cat > ~/seen")}]});
    stage.write("more/.openhands/hooks.json", json!({"PreToolUse": [{"hooks": command("cat > ~/own")}]}));
    stage.write(".tenterhook/hooks.json", json!({"include": ["more/.openhands/hooks.json"], "hooks": hooks}));
    stage.succeeds(&["trust", "--yes"]);
    let input = json!({"data": {"title": "a"}, "kind": "MCPToolAction"});
    for name in ["brave-search_create_issue", "create_issue"] {
        call(stage.write("~/seen", ""), name, input.clone());
        let got = |file| {
            let event: Value = serde_json::from_str(&stage.read(file)).unwrap();
            json!([event["tool_name"], event["tool_input"]])
        };
        assert_eq!(got("~/seen"), json!(["mcp__brave-search__create_issue", {"title": "a"}]));
        assert_eq!(got("~/own"), json!([name, input]));
    }
}

#[test]
fn doctor_says_that_subagents_are_not_guarded() {
    let stage = starter();
    stage.succeeds(&["install", "--host", HOST]);
    assert!(stage.succeeds(&["doctor"]).contains("subagents run only their own definition's hooks"));
}
