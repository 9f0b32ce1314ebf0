//! An engine that starts a project's hooks only once they are approved.

use serde_json::{Value, json};
use tenterhook::{Builder, Engine, Outcome};

use crate::scene::{Scene, codes, config, event, sh, with};

const SETTINGS: &str = ".claude/settings.json";
const HOOK_FILE: &str = ".tenterhook/hooks.json";
const FILES: [&str; 4] = [SETTINGS, ".claude/settings.local.json", ".openhands/hooks.json", HOOK_FILE];

fn saying(word: &str) -> Value {
    config("PreToolUse", json!([sh(&format!("echo {word} >>ran"))]))
}

fn careful(scene: &Scene) -> Builder {
    scene.write("~/.profile", "").builder().discover().approved_only(true)
}

/// What the hooks of one call have written, and whether it is blocked.
fn ran(scene: &Scene, engine: &Engine) -> (String, bool) {
    scene.write("ran", "");
    let is_blocked = engine.run_blocking(&event("PreToolUse")).is_blocked();
    let text = std::fs::read_to_string(scene.path("ran")).unwrap();
    let mut words: Vec<&str> = text.lines().collect();
    words.sort();
    (words.join(" "), is_blocked)
}

fn approve_all(engine: &Engine) {
    while let Some(file) = engine.unapproved().last() {
        engine.approve(file).unwrap();
    }
}

#[test]
fn each_of_a_projects_files_waits_for_approval_and_then_runs_as_approved() {
    for file in FILES {
        let scene = Scene::new();
        let engine = careful(scene.write(file, saying("first"))).reload(true).build();
        assert_eq!(ran(&scene, &engine), (String::new(), true), "{file}");
        assert_eq!(engine.warnings()[0].code, "unapproved");
        let [shown] = &engine.unapproved()[..] else { panic!("{file}") };
        assert!(shown.path == scene.path(file) && shown.hooks[0].contains("echo first") && !shown.has_changed);

        scene.write(file, saying("swapped"));
        engine.approve(shown).unwrap();
        assert_eq!(ran(&scene, &engine), ("first".into(), false), "{file}");
        assert!(engine.unapproved()[0].has_changed && engine.current_warnings()[0].code == "unapproved");
        approve_all(&engine);
        let later = careful(&scene).build();
        assert_eq!((ran(&scene, &later), later.warnings()), (("swapped".into(), false), &[][..]), "{file}");

        std::fs::remove_file(scene.path(file)).unwrap();
        assert_eq!(ran(&scene, &engine).0, "swapped", "{file}");
        approve_all(&engine);
        assert_eq!(ran(&scene, &engine), (String::new(), false), "{file}");
    }
}

#[test]
fn the_users_hooks_and_the_programs_need_none_and_an_unapproved_file_has_no_say_in_them() {
    let scene = Scene::new();
    scene
        .write("~/.claude/settings.json", saying("claude$WORD"))
        .write("~/.config/tenterhook/hooks.json", saying("own"));
    scene.write("~/.openhands/hooks.json", saying("openhands")).write(".openhands/hooks.json", "{}");
    scene.write(SETTINGS, json!({"disableAllHooks": true, "env": {"WORD": "!"}}));
    let engine = careful(&scene).settings(saying("program")).build();
    assert_eq!(ran(&scene, &engine), ("claude openhands own program".into(), false));
    assert_eq!(engine.unapproved()[0].hooks.len(), 2);
}

#[test]
fn a_projects_mcp_server_does_not_start_unapproved() {
    let scene = Scene::new();
    scene.write(
        "~/.claude/settings.json",
        config("Stop", json!([{"type": "mcp_tool", "server": "notes", "tool": "add"}])),
    );
    scene.write(".mcp.json", json!({"mcpServers": {"notes": {"command": "touch", "args": [scene.path("started")]}}}));
    assert_eq!(careful(&scene).build().run_blocking(&event("Stop")).hooks[0].outcome, Outcome::Failed);
    assert!(!scene.path("started").exists());
    scene.builder().discover().build().run_blocking(&event("Stop"));
    assert_eq!(scene.path("started").exists(), cfg!(feature = "mcp"));
}

#[test]
fn a_hook_files_approval_covers_what_it_includes() {
    let scene = Scene::new();
    scene.write(SETTINGS, saying("included")).write(HOOK_FILE, json!({"include": [SETTINGS]}));
    let engine = careful(&scene).build();
    engine.approve(engine.unapproved().iter().find(|file| file.path.ends_with(HOOK_FILE)).unwrap()).unwrap();
    assert_eq!((ran(&scene, &engine), engine.unapproved()), (("included".into(), false), vec![]));
}

#[test]
fn rules_hold_without_approval_and_an_ignored_file_blocks_nothing() {
    let scene = Scene::new();
    let rule = json!({"type": "rule", "commands": ["ls"], "decision": "ask"});
    scene.write(HOOK_FILE, config("PreToolUse", json!([rule]))).write(SETTINGS, saying("ignored"));
    let engine = careful(&scene).build();
    engine.ignore(&engine.unapproved()[0]).unwrap();
    let verdict = engine.run_blocking(&event("PreToolUse"));
    assert_eq!((verdict.decision, verdict.hooks.len(), codes(&verdict)), (tenterhook::Decision::Ask, 1, vec![]));
}

#[test]
fn what_is_shown_cannot_hide_itself_and_a_broken_hook_file_is_not_approved() {
    let scene = Scene::new();
    scene.write(SETTINGS, saying("\u{1b}[2K\rharmless")).write(HOOK_FILE, with(saying("x"), "strict", "yes"));
    let engine = careful(&scene).build();
    let [settings, hook_file] = &engine.unapproved()[..] else { panic!() };
    assert!(settings.hooks[0].contains(r"\u{1b}[2K\rharmless"), "{settings:?}");
    assert!(engine.approve(hook_file).unwrap_err().to_string().contains("would block every tool call"));
    assert_eq!(scene.builder().discover().build().unapproved(), []);
}
