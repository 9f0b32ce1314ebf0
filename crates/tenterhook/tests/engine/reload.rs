//! An engine that follows its hook files.

use serde_json::{Value, json};
use tenterhook::{Engine, block_on};

use crate::scene::{Scene, codes, config, event, names, sh, with};

const SETTINGS: &str = ".claude/settings.json";

fn named(name: &str) -> Value {
    config("PreToolUse", json!([with(sh(&format!(": {name}")), "name", name)]))
}

fn running(engine: &Engine) -> String {
    names(&engine.run_blocking(&event("PreToolUse"))).join(" ")
}

#[test]
fn a_file_that_comes_changes_or_goes_counts_from_the_next_event() {
    let scene = Scene::new();
    let builder = || scene.builder().discover().settings(named("own"));
    let (engine, fixed) = (builder().reload(true).build(), builder().build());
    let session = engine.session();
    scene.write(SETTINGS, named("one"));
    assert_eq!((running(&engine), running(&fixed)), ("one own".into(), "own".into()));
    scene.write(SETTINGS, named("two")).write(".tenterhook/hooks.json", named("more"));
    assert_eq!(names(&block_on(session.run(event("PreToolUse")))), ["two", "more", "own"]);
    std::fs::remove_file(scene.path(SETTINGS)).unwrap();
    assert_eq!(running(&engine), "more own");
}

#[test]
fn a_broken_file_leaves_the_earlier_hooks_in_force_and_says_so() {
    let scene = Scene::new();
    let engine = scene.write(SETTINGS, named("one")).builder().discover().reload(true).build();
    scene.write(SETTINGS, "{\"hooks\": ");
    let verdict = engine.run_blocking(&event("PreToolUse"));
    assert_eq!((names(&verdict), codes(&verdict)), (vec!["one"], vec!["not-reloaded"]));
    assert!(engine.current_warnings()[0].message.contains(SETTINGS));
    scene.write(SETTINGS, named("two"));
    assert_eq!((running(&engine), engine.current_warnings()), ("two".into(), vec![]));
}

#[test]
fn a_config_change_hook_can_refuse_a_change_and_is_asked_once() {
    let scene = Scene::new();
    scene.write(
        "~/.claude/settings.json",
        config("ConfigChange", json!([sh("cat >>changes; echo Frozen. >&2; exit 2")])),
    );
    let engine = scene.write(SETTINGS, named("guard")).builder().discover().reload(true).build();
    scene.write(SETTINGS, "{}");
    assert_eq!([running(&engine), running(&engine)], ["guard", "guard"]);
    assert!(engine.current_warnings()[0].message.ends_with("Frozen."));
    let change = scene.json("changes");
    assert_eq!((&change["source"], &change["file_path"]), (&json!("project_settings"), &json!(scene.path(SETTINGS))));
}
