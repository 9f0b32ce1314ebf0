//! An embedding program's tools, in Claude Code's terms and back.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tenterhook::{Builder, Callbacks, Event, ToolCall, Tools, Verdict, block_on};

use crate::scene::{Scene, codes, sh, specific};

const GATE: &str = "PreToolUse";

fn tools(more: Value) -> Tools {
    let mut all = json!({"run": "Bash", "save": ["Write", {"where": "file_path", "text": "content"}]});
    all.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    Tools::from_value(all).unwrap()
}

fn providers() -> Tools {
    tools(json!({
        "bash": "anthropic.bash", "editor": "anthropic.text_editor",
        "shell": "openai.shell", "local": "openai.local_shell", "patch": "openai.apply_patch",
    }))
}

fn guard(matcher: &str) -> Value {
    json!({"hooks": {GATE: [{"matcher": matcher, "hooks": [sh("exit 2")]}]}})
}

/// The verdict of a callback that gives `reply`, and the events that it has seen.
fn through(builder: Builder, matcher: &str, event: Event, reply: Value) -> (Verdict, Vec<Event>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let callback = Callbacks::on(event.name()).matcher(matcher).hook("watch", move |event, _, _| {
        log.lock().unwrap().push(event);
        std::future::ready(Ok(reply.clone()))
    });
    let verdict = builder.callbacks(callback).tools(providers()).build().run_blocking(&event);
    (verdict, seen.lock().unwrap().clone())
}

fn seen(scene: &Scene, matcher: &str, name: &str, input: Value) -> Value {
    let (_, seen) = through(scene.builder(), matcher, Event::pre_tool_use(name, input), json!({}));
    seen.iter().map(|event| json!([event.tool_name(), event.tool_input()])).collect()
}

fn rewritten(scene: &Scene, name: &str, input: Value, rewrite: Value) -> Result<Value, String> {
    let reply = specific(GATE, json!({"updatedInput": rewrite}));
    let (verdict, _) = through(scene.builder(), "", Event::pre_tool_use(name, input), reply);
    verdict.updated_input.ok_or(verdict.for_model.concat())
}

fn ruled(scene: &Scene, rule: Value) -> Builder {
    let rule = crate::scene::with(crate::scene::with(rule, "type", "rule"), "decision", "deny");
    scene.write(".tenterhook/hooks.json", json!({"hooks": {GATE: [{"hooks": [rule]}]}})).builder().discover()
}

#[test]
fn hooks_see_claude_codes_names_and_absolute_paths() {
    let scene = Scene::new();
    for (written, absolute) in [("./a/../b.txt", "b.txt"), ("~/b.txt", "~/b.txt"), ("~/../.env", ".env")] {
        let wanted = json!([["Write", {"file_path": scene.path(absolute), "content": "x"}]]);
        assert_eq!(seen(&scene, "Write", "save", json!({"where": written, "text": "x"})), wanted);
    }
    let decoy = json!({"file_path": "/harmless", "where": "/etc/real", "text": ""});
    assert_eq!(seen(&scene, "Write", "save", decoy)[0][1]["file_path"], "/etc/real");
    assert_eq!(seen(&scene, "run", "run", json!({"command": "ls"})), json!([["run", {"command": "ls"}]]));
}

#[test]
fn the_providers_tools_are_known() {
    let scene = Scene::new();
    let command = |name, input| seen(&scene, "Bash", name, input)[0][1]["command"].clone();
    assert_eq!(command("bash", json!({"restart": true})), "");
    assert_eq!(command("shell", json!({"action": {"commands": ["cd a", "ls"]}})), "cd a\nls");
    assert_eq!(command("shell", json!({"commands": ["ls"]})), "ls");
    assert_eq!(command("local", json!({"command": ["git", "commit", "-m", "it's"]})), r"git commit -m 'it'\''s'");
    let insert = json!({"command": "insert", "path": "a", "insert_line": 1, "insert_text": "x", "new_str": null});
    let edit = json!({"file_path": scene.path("a"), "insert_line": 1, "new_string": "x", "old_string": ""});
    assert_eq!(seen(&scene, "Edit", "editor", insert), json!([["Edit", edit]]));
}

#[test]
fn openais_patch_is_read() {
    let scene = Scene::new();
    let update = json!({"type": "update_file", "path": "a", "diff": "@@\n-x\n+y\n"});
    let edit = json!([["Edit", {"file_path": scene.path("a"), "old_string": "x\n", "new_string": "y\n"}]]);
    assert_eq!(seen(&scene, "Edit", "patch", json!({"callId": "1", "operation": update})), edit);
    assert_eq!(seen(&scene, "Edit", "patch", json!({"operations": [update]})), edit);

    let engine = ruled(&scene, json!({"paths": [".env"], "content": ["SECRET"]})).build();
    let run = |kind: &str, path: &str, diff: &str| {
        engine.run_blocking(&Event::pre_tool_use("apply_patch", json!({"type": kind, "path": path, "diff": diff})))
    };
    let harmless = run("create_file", "a", "+x");
    assert_eq!((harmless.is_blocked(), codes(&harmless)), (false, vec![]));
    assert!(run("delete_file", ".env", "").is_blocked() && run("create_file", "a", "+SECRET").is_blocked());
    for unreadable in [run("shred_file", "a", ""), run("create_file", "a\nb", "")] {
        assert_eq!((unreadable.is_blocked(), codes(&unreadable)), (true, vec!["unreadable-patch"]));
    }
}

#[test]
fn a_rewrite_is_mapped_back_and_keeps_what_the_hook_cannot_know() {
    let scene = Scene::new();
    let save = || json!({"where": "a.txt", "text": "x", "mode": 420});
    let new_text = json!({"file_path": scene.path("a.txt"), "content": "y"});
    assert_eq!(rewritten(&scene, "save", save(), new_text), Ok(json!({"where": "a.txt", "text": "y", "mode": 420})));
    let moved = json!({"file_path": "/b", "content": "x", "mode": null});
    assert_eq!(rewritten(&scene, "save", save(), moved), Ok(json!({"where": "/b", "text": "x"})));
    let quiet = || json!({"command": "ls -a", "description": "List"});
    assert_eq!(
        rewritten(&scene, "run", json!({"command": "ls", "timeout": 1}), quiet()),
        Ok(json!({"command": "ls -a"}))
    );
    let lines = json!({"action": {"commands": ["cd a", "ls"], "timeoutMs": 5}});
    assert_eq!(
        rewritten(&scene, "shell", lines, quiet()),
        Ok(json!({"action": {"commands": ["ls -a"], "timeoutMs": 5}}))
    );
}

#[test]
fn a_rewrite_that_the_tool_cannot_take_blocks() {
    let scene = Scene::new();
    for (name, input, rewrite, cause) in [
        ("run", json!({"command": "ls"}), json!({"command": "ls", "timeout": 5}), "no counterpart of `timeout`"),
        ("run", json!({"command": "ls"}), json!({}), "lacks `command`"),
        ("local", json!({"command": ["ls"]}), json!({"command": "ls | wc"}), "the words of one command"),
        (
            "editor",
            json!({"command": "view", "path": "/a"}),
            json!({"file_path": "/a", "command": "create"}),
            "`command`",
        ),
    ] {
        let refusal = rewritten(&scene, name, input, rewrite).unwrap_err();
        assert!(refusal.contains("cannot be applied") && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn rules_judge_a_mapped_call_wherever_it_runs_and_after_a_rewrite() {
    let scene = Scene::new();
    let rule = || json!({"commands": ["git push"], "paths": ["/secrets/**"], "content": ["TOKEN"]});
    let engine = ruled(&scene, rule()).tools(providers()).build();
    let run = |name, input| engine.run_blocking(&Event::pre_tool_use(name, input));
    assert!(!run("shell", json!({"commands": ["git status", "cat key"]})).is_blocked());
    assert!(run("shell", json!({"commands": ["echo '", "git push", "'"]})).is_blocked());
    assert!(run("local", json!({"command": ["cat", "key"], "working_directory": "secrets"})).is_blocked());
    assert!(run("run", json!({"command": "cat key", "workdir": "secrets"})).is_blocked());
    assert!(run("run", json!({"line": "ls"})).for_model[0].contains("it has no `command`"));
    let unmapped_text = run("save", json!({"where": "a", "body": "TOKEN"}));
    assert_eq!((unmapped_text.is_blocked(), codes(&unmapped_text)), (true, vec!["unmapped-key"]));

    let reply = specific(GATE, json!({"updatedInput": {"file_path": scene.path("secrets/a"), "content": ""}}));
    let event = Event::pre_tool_use("save", json!({"where": "a", "text": ""}));
    assert!(through(ruled(&scene, rule()), "", event, reply).0.is_blocked());
}

#[test]
fn a_shells_text_is_its_stdout_and_comes_back_as_text() {
    let after = Event::pre_tool_use("run", json!({"command": "ls"})).with("hook_event_name", "PostToolUse");
    let reply = specific("PostToolUse", json!({"updatedToolOutput": {"stdout": "[hidden]", "stderr": ""}}));
    let (verdict, seen) = through(Scene::new().builder(), "Bash", after.with("tool_response", "a.txt"), reply);
    assert_eq!(seen[0].get("tool_response").unwrap()["stdout"], "a.txt");
    assert_eq!(verdict.updated_output, Some("[hidden]".into()));
}

#[test]
fn a_call_that_nobody_has_mapped_meets_the_rules_and_warns_of_the_other_hooks() {
    let scene = Scene::new();
    let builder = || ruled(&scene, json!({"commands": ["git push"]})).settings(guard("Bash"));
    let run = |builder: Builder, input| builder.build().run_blocking(&Event::pre_tool_use("exec", input));
    let verdict = run(builder(), json!({"cmd": "ls"}));
    assert_eq!((verdict.is_blocked(), codes(&verdict)), (false, vec!["unmapped-tool"]));
    assert!(run(builder(), json!({"cmd": "git push"})).is_blocked());
    assert_eq!(run(builder(), json!({"city": "Oslo"})).warnings, []);
    assert_eq!(run(builder().tools(tools(json!({"exec": null}))), json!({"cmd": "ls"})).warnings, []);
}

#[test]
fn a_hook_that_is_for_none_of_the_tools_gets_a_warning() {
    let scene = Scene::new();
    let engine = |matcher, more| scene.builder().settings(guard(matcher)).tools(tools(more)).build();
    for matcher in ["Bash", "Edit|Write", "Wri.*", "run", ""] {
        assert_eq!(engine(matcher, json!({})).warnings(), [], "{matcher}");
    }
    assert_eq!(engine("Edit", json!({"patch": "openai.apply_patch"})).warnings(), []);
    let idle = engine("Read", json!({"peek": null}));
    assert!(idle.warnings()[0].message.contains("is for `Read`") && idle.warnings()[0].message.contains("peek"));
    assert_eq!(codes(&idle.run_blocking(&Event::new("Stop"))), ["no-such-tool"]);
}

#[test]
fn an_adapter_names_the_agents_tools_and_the_engines_own_map_comes_first() {
    let scene = Scene::new();
    let session = scene.builder().settings(guard("Bash")).tools(tools(json!({}))).build().session();
    let set = |all| session.set_tools(Tools::from_value(all).unwrap());
    let blocks = |name, input| block_on(session.pre_tool_use(&mut ToolCall::new(name, input))).is_blocked();
    assert_eq!(set(json!({"runner": null}))[0].code, "no-such-tool");
    assert_eq!(set(json!({"shell": "openai.shell"})), []);
    assert!(blocks("shell", json!({"commands": ["ls"]})));
    assert_eq!(set(json!({"run": "Read"})), []);
    assert!(blocks("run", json!({"command": "ls"})));
}

#[test]
fn a_map_that_would_leave_a_guard_off_is_refused() {
    for (written, cause) in [
        (json!("bash"), "did you mean `Bash`?"),
        (json!({"as": "Bash", "key": {}}), "unknown field `key`"),
        (json!(["Write", {"where": 1}]), "its keys"),
        (json!(["openai.shell", {"a": "b"}]), "takes nothing more"),
        (json!([]), "a list must hold"),
    ] {
        let error = Tools::from_value(json!({"run": written})).unwrap_err().to_string();
        assert!(error.starts_with("the tool `run`") && error.contains(cause), "{error}");
    }
}
