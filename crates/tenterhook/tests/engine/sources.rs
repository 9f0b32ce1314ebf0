//! Where hooks come from, and what a flaw costs.

use serde_json::{Value, json};

use crate::scene::{Scene, codes, config, event, names, sh, with};

fn named(name: &str) -> Value {
    config("PreToolUse", json!([with(sh(&format!(": {name}")), "name", name)]))
}

const ALL: [&str; 8] = ["user", "project", "local", "managed", "drop-in", "openhands", "own user", "own project"];
const FILES: [&str; 8] = [
    "~/.claude/settings.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    "managed/managed-settings.json",
    "managed/managed-settings.d/10-team.json",
    ".openhands/hooks.json",
    "~/.config/tenterhook/hooks.json",
    ".tenterhook/hooks.json",
];

/// The hooks that run when every file has one, a plugin has another, and these files have these switches.
fn running(switches: &[(&str, &str, bool)]) -> Vec<String> {
    let scene = Scene::new();
    for (name, file) in ALL.into_iter().zip(FILES) {
        let own = switches.iter().filter(|switch| switch.0 == name);
        scene.write(file, own.fold(named(name), |settings, (_, key, value)| with(settings, key, *value)));
    }
    scene.write("~/.openhands/hooks.json", named("hidden")).write("plugin/hooks/hooks.json", named("plugin"));
    let verdict = scene.builder().discover().plugin("plugin").build().run_blocking(&event("PreToolUse"));
    assert_eq!(codes(&verdict), Vec::from_iter((verdict.hooks.len() < 9).then_some("hooks-disabled")));
    verdict.hooks.into_iter().map(|hook| hook.name).collect()
}

#[test]
fn sources_add_up_and_the_switches_follow_precedence() {
    const OFF: &str = "disableAllHooks";
    const ONLY: &str = "allowManagedHooksOnly";
    let everything = [&ALL[..], &["plugin"]].concat();
    assert_eq!(running(&[]), everything);
    assert_eq!(running(&[("project", OFF, true)]), ALL[3..]);
    assert_eq!(running(&[("user", OFF, true), ("project", OFF, false)]), ALL[3..]);
    assert_eq!(running(&[("project", OFF, true), ("local", OFF, false)]), everything);
    assert_eq!(running(&[("local", OFF, true), ("managed", OFF, false)]), everything);
    assert_eq!(running(&[("local", OFF, false), ("managed", OFF, true)]), ALL[5..]);
    assert_eq!(running(&[("managed", ONLY, true)]), ALL[3..]);
    assert_eq!(running(&[("project", ONLY, true)]), everything);
}

#[test]
fn a_later_copy_replaces_the_earlier_with_a_warning_if_that_disarms_it() {
    let scene = Scene::new();
    scene.write(FILES[0], config("PreToolUse", json!([with(sh("exit 3"), "onFailure", "block")])));
    let verdict = scene.write(FILES[1], config("PreToolUse", json!([sh("exit 3")]))).discovered();
    assert_eq!((verdict.hooks.len(), verdict.is_blocked(), codes(&verdict)), (1, false, vec!["disarmed-duplicate"]));
}

const SKILL: &str = "---\nname: é\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: |\n            echo no >&2\n            exit 2\n---\nText\n";

/// The text as editors save it.
fn saved(text: &str) -> [String; 3] {
    [text.to_owned(), text.replace('\n', "\r\n"), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
}

#[test]
fn frontmatter_loads_however_it_was_saved_and_a_subagents_stop_is_its_own() {
    let scene = Scene::new();
    for text in saved(SKILL) {
        for (file, name) in [("skills/a/SKILL.md", "Stop"), ("agents/a.md", "SubagentStop")] {
            let engine = scene.write(file, &text).builder().config(file).build();
            assert_eq!(engine.run_blocking(&event(name)).for_model, ["no"], "{text:?}");
        }
    }
}

#[test]
fn frontmatter_that_is_no_yaml_loads_where_claude_code_loads_it() {
    let scene = Scene::new();
    for (from, to) in [
        ("name: é", "description: Use when: it's \"late\""),
        ("name: é", "argument-hint: [file] [more]"),
        ("name: é", "name: a\nname: b"),
        ("  ", "\t"),
    ] {
        let engine = scene.write("SKILL.md", SKILL.replace(from, to)).builder().config("SKILL.md").build();
        assert_eq!((engine.warnings(), engine.run_blocking(&event("Stop")).is_blocked()), (&[][..], true), "{to}");
    }
}

#[test]
fn once_counts_only_in_a_skill() {
    let scene = Scene::new();
    let text = SKILL.replace("exit 2", "true\n          once: true");
    for (file, name, second) in [("skills/a/SKILL.md", "Stop", "skipped"), ("agents/a.md", "SubagentStop", "passed")] {
        let engine = scene.write(file, &text).builder().config(file).build();
        assert_eq!(
            [(); 2].map(|()| engine.run_blocking(&event(name)).hooks[0].outcome.to_string()),
            ["passed", second]
        );
    }
}

#[test]
fn a_flaw_is_named_with_file_line_column_and_cause_however_the_file_was_saved() {
    let handler = |fields: &str| format!("{{\"hooks\": {{\"PreToolUse\": [{{\"hooks\": [\n  {{{fields}}}\n]}}]}}}}");
    for (file, text, expected) in [
        (FILES[1], "{\n  \"é\": 1 // note\n}".to_owned(), "2:10: a comment"),
        (FILES[1], "{\n  \"hooks\": {\n".to_owned(), "3:1: EOF"),
        (FILES[1], handler(r#""type": "command", "command": "é", "timeout": "5""#), "2:50: `timeout`"),
        (FILES[1], handler(r#""type": "comand""#), "2:12: `type`: there is no handler `comand`"),
        (FILES[1], handler(r#""type": "command", "command": "x", "if": "Bash(""#), "2:45: "),
        (FILES[1], "{\"hooks\": {\n \"PreTooluse\": []}}".to_owned(), "2:2: no known agent sends"),
        (FILES[1], "{\"hooks\": {\"Stop\": [{\"hooks\": [],\n\"onFailure\": 1}]}}".to_owned(), "2:1: `onFailure`"),
        (FILES[5], "{\n\"pre_tool\": []}".to_owned(), "2:13: OpenHands has no event"),
        (FILES[7], "{\n// note\n\"hooks\": {,}}".to_owned(), "3:11: "),
        ("SKILL.md", SKILL.replace("type: command", "type: comand"), "6:17: `type`"),
        ("SKILL.md", SKILL.replace("type: command", "type: a: b"), "6:"),
    ] {
        for text in saved(&text) {
            let scene = Scene::new();
            let engine = scene.write(file, &text).builder().config(file).build();
            let message = &engine.warnings()[0].message;
            assert!(message.starts_with(&format!("{file}:{expected}")), "{message}");
        }
    }
}

#[test]
fn a_flaw_under_a_gate_costs_the_file_and_elsewhere_only_itself() {
    let scene = Scene::new();
    for (name, left) in [("PermissionRequest", 0), ("Stop", 1)] {
        let mut settings = named("good");
        settings["hooks"][name] = json!([{"hooks": [{"type": "command"}]}]);
        let verdict = scene.write(FILES[1], settings).discovered();
        assert_eq!((verdict.hooks.len(), codes(&verdict)), (left, vec!["malformed-entry"]));
    }
}

#[test]
fn a_config_at_the_limit_loads_and_a_larger_one_is_refused() {
    let (scene, settings) = (Scene::new(), named("good").to_string());
    let padded = |size: usize| settings.clone() + &" ".repeat(size - settings.len());
    assert_eq!(names(&scene.write(FILES[1], padded(4 << 20)).discovered()), ["good"]);
    assert!(scene.write(FILES[1], padded((4 << 20) + 1)).discovered().warnings[0].message.contains("limit of 4 MiB"));
}

#[test]
fn endless_nesting_is_a_flaw_and_no_crash() {
    let deep = "[".repeat(100_000);
    let matcher =
        json!({"hooks": {"PreToolUse": [{"matcher": "(".repeat(50_000) + &")".repeat(50_000), "hooks": []}]}});
    let aliases: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    for (file, text) in [
        (FILES[1], deep.clone()),
        (FILES[7], deep.clone()),
        (FILES[1], matcher.to_string()),
        (FILES[5], matcher.to_string()),
        ("SKILL.md", format!("---\nhooks: {deep}\n---\n")),
        ("SKILL.md", format!("---\nhooks:\n  {}x\n---\n", "- ".repeat(100_000))),
        ("SKILL.md", format!("---\na0: &a0 x\n{aliases}hooks: *a39\n---\n")),
    ] {
        assert_eq!(Scene::new().write(file, text).builder().config(file).build().warnings().len(), 1, "{file}");
    }
}
