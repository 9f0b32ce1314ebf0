//! Where hooks come from, and what a flaw costs.

use serde_json::{Value, json};
use tenterhook::{Engine, Event};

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

/// The hooks that run when every file has one, the program passes a plugin in, and these files have these switches.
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
    assert_eq!(running(&[("project", OFF, true)]), everything[3..]);
    assert_eq!(running(&[("user", OFF, true), ("project", OFF, false)]), everything[3..]);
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
        (FILES[1], "{\"hooks\": {\n \"PreTooluse\": []}}".to_owned(), "2:2: Claude Code has no event"),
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

#[test]
fn a_mistake_that_loses_a_guard_is_a_warning_and_in_strict_mode_a_block() {
    let group = json!([{"hooks": [sh("exit 2")]}]);
    let twice = format!(r#"{{"hooks": {{"PreToolUse": {group}, "PreToolUse": []}}}}"#);
    for (file, text, code) in [
        (FILES[1], twice.clone(), "repeated-key"),
        (FILES[5], twice.clone(), "repeated-key"),
        (FILES[7], twice, "repeated-key"),
        (FILES[7], format!(r#"{{"hooks": {{"PreToolUse": {group}}}, "hooks": {{}}}}"#), "repeated-key"),
        (FILES[5], json!({"pre_tool_use": group, "hooks": {}}).to_string(), "missing-wrapper"),
        (FILES[7], json!({"hooks": {"BeforeTool": group}}).to_string(), "unknown-event"),
        (FILES[7], json!({"hooks": {"pre_tool_use": group[0]}}).to_string(), "unknown-event"),
        (FILES[7], json!({"hooks": sh("exit 2")}).to_string(), "misplaced-key"),
        (FILES[7], json!({"hooks": {"PreToolUse": [{"command": "exit 2", "hooks": []}]}}).to_string(), "misplaced-key"),
        (FILES[7], json!({"include": [".tenterhook"]}).to_string(), "unreadable-config"),
        ("SKILL.md", format!("\n{SKILL}"), "invalid-syntax"),
        ("SKILL.md", SKILL.replace('\n', "\r"), "invalid-syntax"),
    ] {
        let scene = Scene::new();
        let verdict =
            scene.write(file, &text).builder().config(file).strict(true).build().run_blocking(&event("PreToolUse"));
        assert_eq!((codes(&verdict), verdict.is_blocked()), (vec![code], true), "{text}");
    }
}

#[test]
fn a_folder_that_is_no_plugin_is_named() {
    let scene = Scene::new();
    scene.write("p/hooks/hooks.json", named("a")).write("skills-only/skills/a/SKILL.md", "");
    let warnings = |folder| scene.builder().plugin(folder).build().warnings().len();
    assert_eq!(["p", "skills-only", "p/hooks"].map(warnings), [0, 0, 1]);
}

#[test]
fn a_later_copy_in_the_background_does_not_disarm_a_strict_guard() {
    let scene = Scene::new();
    let settings = config("PreToolUse", json!([sh("exit 2"), with(sh("exit 2"), "async", true)]));
    for strict in [false, true] {
        let verdict =
            scene.builder().settings(settings.clone()).strict(strict).build().run_blocking(&event("PreToolUse"));
        assert_eq!((codes(&verdict), verdict.is_blocked()), (vec!["disarmed-duplicate"], strict));
    }
}

#[test]
fn a_plugins_skill_gets_its_variables_and_the_users_options_count_at_home() {
    let scene = Scene::new();
    let skill = SKILL.replace("echo no", "echo ${CLAUDE_PLUGIN_ROOT##*/} $CLAUDE_PLUGIN_OPTION_MODE");
    scene.write("~/p/.claude-plugin/plugin.json", json!({"name": "p"})).write("~/p/skills/a/SKILL.md", skill);
    scene.write(FILES[0], json!({"pluginConfigs": {"p@inline": {"options": {"mode": "on"}}}}));
    let builder = Engine::builder(scene.environment().with_project(scene.path("~/"))).discover();
    let engine = builder.config(scene.path("~/p/skills/a/SKILL.md")).build();
    assert_eq!(engine.run_blocking(&event("Stop")).for_model, ["p on"]);
}

#[cfg(unix)]
#[test]
fn anchored_paths_hold_when_the_project_or_the_home_is_reached_through_a_link() {
    let scene = Scene::new();
    let rule = json!({"type": "rule", "paths": ["config/prod.yml", "~/.ssh/**"], "decision": "deny"});
    let by_if = with(sh("exit 2"), "if", "Write(src/**)");
    scene.write(FILES[7], config("PreToolUse", json!([rule, by_if]))).write("~/.ssh/id", "").write("src/a", "");
    let [project, home] = ["", "~/"].map(|name| {
        let link = scene.path(name).with_extension("link");
        std::os::unix::fs::symlink(scene.path(name), &link).unwrap();
        link
    });
    let engine = Engine::load(scene.environment().with_home(home));
    for (tool, input, cwd, is_blocked) in [
        ("Bash", json!({"command": "cat config/prod.yml"}), project.clone(), true),
        ("Bash", json!({"command": "cat ../config/prod.yml"}), project.join("src"), true),
        ("Bash", json!({"command": "cat config/prod.yml"}), project.join("src"), false),
        ("Bash", json!({"command": "cat ../home/.ssh/id"}), scene.path(""), true),
        ("Read", json!({"file_path": project.join("config/prod.yml")}), scene.path(""), true),
        ("Write", json!({"file_path": project.join("src/new")}), project.clone(), true),
    ] {
        let event = Event::pre_tool_use(tool, input).with("cwd", cwd.to_str());
        assert_eq!(engine.run_blocking(&event).is_blocked(), is_blocked, "{event:?}");
    }
}

#[test]
fn disable_all_hooks_does_not_reach_what_the_program_passed_in() {
    let left = |file: &str, own_switch: bool| {
        let scene = Scene::new();
        scene.write(file, with(named("found"), "disableAllHooks", true));
        scene.write("plugin/hooks/hooks.json", named("plugin")).write("named.json", named("config"));
        let settings = if own_switch { with(named("settings"), "disableAllHooks", true) } else { named("settings") };
        let engine = scene.builder().discover().settings(settings).plugin("plugin").config("named.json").build();
        names(&engine.run_blocking(&event("PreToolUse"))).join(" ")
    };
    for file in [".claude/settings.json", ".claude/settings.local.json", "~/.claude/settings.json"] {
        assert_eq!(left(file, false), "settings plugin config", "{file}");
    }
    assert_eq!(left("managed/managed-settings.json", false), "");
    assert_eq!(left(".claude/settings.json", true), "");
}
