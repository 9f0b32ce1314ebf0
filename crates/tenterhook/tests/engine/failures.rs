//! Exit codes, `onFailure`, and the table of faithful and strict mode.

use serde_json::{Value, json};
use tenterhook::Decision::{Block, Proceed};
use tenterhook::{Builder, FailureKind, Outcome, Verdict};

use crate::scene::{Scene, codes, config, event, print, sh, specific, with};

const GATES: [&str; 3] = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"];
type Dialect = fn(Builder, Value) -> Builder;
const DIALECTS: [Dialect; 2] = [Builder::settings, Builder::openhands];

fn run(dialect: Dialect, name: &str, handler: &Value, strict: bool) -> Verdict {
    let scene = Scene::new();
    dialect(scene.builder(), config(name, json!([handler]))).strict(strict).build().run_blocking(&event(name))
}

fn failures() -> [(Value, FailureKind); 7] {
    [
        (sh("a NUL \0 cannot be passed on"), FailureKind::NotStarted),
        (sh("echo broken >&2; exit 1"), FailureKind::ExitCode),
        (sh("./missing.sh"), FailureKind::ExitCode),
        (sh(&format!("{}; exit 3", print("{}"))), FailureKind::ExitCode),
        (sh("kill -SEGV $$"), FailureKind::Signal),
        (with(sh("sleep 600"), "timeout", 1), FailureKind::Timeout),
        (sh(&print("{oops}")), FailureKind::InvalidOutput),
    ]
}

#[test]
fn on_failure_and_then_the_mode_say_whether_a_failure_blocks_a_call() {
    let rows =
        [(None, false, Proceed), (None, true, Block), (Some("block"), false, Block), (Some("continue"), true, Proceed)];
    std::thread::scope(|scope| {
        for (dialect, (on_failure, strict, decision)) in DIALECTS.into_iter().flat_map(|it| rows.map(|row| (it, row))) {
            scope.spawn(move || {
                for (handler, kind) in failures() {
                    let handler = on_failure.into_iter().fold(handler, |it, word| with(it, "onFailure", word));
                    let verdict = run(dialect, "PreToolUse", &handler, strict);
                    let hook = &verdict.hooks[0];
                    let seen = (verdict.decision, hook.outcome, hook.failure);
                    assert_eq!(seen, (decision, Outcome::Failed, Some(kind)), "{handler} {strict}");
                    let told = if decision == Block { &verdict.for_model } else { &verdict.for_user };
                    assert_eq!(told[0].contains("timed out"), kind == FailureKind::Timeout, "{told:?}");
                    assert!(told[0].contains(hook.stderr.trim()));
                }
            });
        }
    });
}

#[test]
fn plain_text_is_no_failure() {
    for dialect in DIALECTS {
        let verdict = run(dialect, "PreToolUse", &with(sh("echo hello"), "onFailure", "block"), true);
        assert_eq!((verdict.decision, verdict.hooks[0].outcome), (Proceed, Outcome::Passed));
    }
}

#[test]
fn strict_mode_closes_the_gates_and_nothing_else() {
    for spec in &tenterhook_core::event::table::EVENTS {
        let blocks = GATES.contains(&spec.name) || spec.name.starts_with("Worktree");
        assert_eq!(run(Builder::settings, spec.name, &sh("exit 1"), true).is_blocked(), blocks, "{}", spec.name);
    }
}

#[test]
fn a_failure_never_keeps_an_agent_working() {
    let failing = with(sh("exit 1"), "onFailure", "block");
    for name in ["Stop", "SubagentStop", "TaskCompleted", "TeammateIdle"] {
        assert_eq!(run(Builder::settings, name, &failing, true).decision, Proceed, "{name}");
    }
    assert_eq!(run(Builder::openhands, "Stop", &failing, true).decision, Proceed);
    for dialect in DIALECTS {
        assert_eq!(run(dialect, "UserPromptSubmit", &failing, false).decision, Block);
        let verdict = run(dialect, "PreToolUse", &with(failing.clone(), "async", true), true);
        assert_eq!((verdict.decision, verdict.hooks[0].outcome), (Proceed, Outcome::Background));
    }
}

#[test]
fn a_timeout_stops_a_model_switch() {
    assert!(run(Builder::settings, "PreModelSwitch", &with(sh("sleep 600"), "timeout", 0.05), false).is_blocked());
}

#[test]
fn exit_1_on_a_gate_warns_exactly_when_the_call_goes_ahead() {
    let (scene, failing) = (Scene::new(), sh("exit 1"));
    for (dialect, name) in GATES.map(|name| (DIALECTS[0], name)).into_iter().chain([(DIALECTS[1], GATES[0])]) {
        assert_eq!(codes(&run(dialect, name, &failing, false)), ["exit-1-does-not-block"]);
        assert_eq!(run(dialect, name, &failing, true).warnings, []);
    }
    assert_eq!(scene.verdict("Stop", failing.clone()).warnings, []);
    assert_eq!(scene.engine(GATES[0], json!([failing, sh("exit 2")])).run_blocking(&event(GATES[0])).warnings, []);
    scene.write(".claude/settings.json", config(GATES[0], json!([failing]))).write(".tenterhook/hooks.json", "{");
    assert_eq!(codes(&scene.discovered()), ["invalid-syntax"]);
}

#[test]
fn a_lost_denial_warns_and_in_strict_mode_blocks() {
    let denial = specific("PreToolUse", json!({"permissionDecision": "deny", "permissionDecisionReason": "No."}));
    let openhands_denial = json!({"decision": "deny", "reason": "No."});
    for (dialect, command) in [
        (DIALECTS[0], format!("echo hello; {}", print(&denial))),
        (DIALECTS[0], print(denial.to_string().split(",\"hookEventName").next().unwrap())),
        (DIALECTS[0], print(&denial["hookSpecificOutput"])),
        (DIALECTS[0], format!("{} >&2", print(&denial))),
        (DIALECTS[0], print(&openhands_denial)),
        (DIALECTS[1], print(&denial)),
        (DIALECTS[1], print(json!({"decision": "block", "reason": "No."}))),
        (DIALECTS[1], format!("echo hello; {}", print(&openhands_denial))),
    ] {
        let handler = with(sh(&command), "onFailure", "continue");
        let [faithful, strict] = [false, true].map(|strict| run(dialect, "PreToolUse", &handler, strict));
        assert_eq!((faithful.decision, codes(&faithful)), (Proceed, vec!["lost-denial"]), "{command}");
        assert_eq!((strict.decision, strict.reason.as_deref()), (Block, Some("No.")), "{command}");
        assert_eq!(strict.warnings, faithful.warnings);
    }
}

#[test]
fn a_hook_that_echoes_the_event_has_denied_nothing() {
    let scene = Scene::new();
    let event = tenterhook::Event::pre_tool_use("mcp__review__vote", json!({"decision": "deny"}));
    let engine = scene.builder().settings(config("PreToolUse", json!([sh("tee /dev/stderr")]))).strict(true).build();
    let verdict = engine.run_blocking(&event);
    assert_eq!((verdict.decision, verdict.warnings), (Proceed, vec![]));
}

#[test]
fn what_an_agent_overlooks_on_a_gate_blocks_only_in_strict_mode() {
    let halt = print(json!({"continue": false}));
    let grant = print(specific(GATES[1], json!({"decision": {"behavior": "allow", "updatedInput": {}}})));
    for (name, command, code) in [
        (GATES[1], "exit 2", "exit-2-ignored"),
        (GATES[1], &format!("sleep 5 & {grant}; exit 2"), "exit-2-ignored"),
        (GATES[0], &halt, "halt-without-block"),
        (GATES[1], &halt, "halt-without-block"),
    ] {
        let [faithful, strict] = [false, true].map(|strict| run(Builder::settings, name, &sh(command), strict));
        assert_eq!(
            (faithful.is_blocked(), strict.is_blocked(), codes(&strict)),
            (false, true, vec![code]),
            "{command}"
        );
    }
}

#[test]
fn a_reply_past_the_limit_loses_no_denial() {
    let flood = "yes | head -c 5000000";
    let opening = print(r#"{"decision": "block", "reason": "No.", "more": ""#);
    assert_eq!(run(Builder::settings, GATES[0], &sh(&format!("{opening}; {flood}")), false).for_model, ["No."]);
    let verdict = run(Builder::settings, GATES[0], &sh(flood), true);
    assert!(verdict.is_blocked() && verdict.for_model[0].contains("4 MiB"));
}

#[test]
fn a_flawed_config_blocks_gates_only_in_strict_mode() {
    let scene = Scene::new();
    scene.write(".claude/settings.json", "{\n  \"hooks\": {},\n}");
    assert_eq!((scene.discovered().decision, codes(&scene.discovered())), (Proceed, vec!["invalid-syntax"]));
    let strict = scene.builder().discover().strict(true).build();
    for gate in GATES {
        assert!(strict.run_blocking(&event(gate)).for_model[0].contains(".claude/settings.json:3:1: trailing comma"));
    }
    assert_eq!(strict.run_blocking(&event("Stop")).decision, Proceed);
}

#[test]
fn the_own_file_is_strict_and_what_it_includes_is_not_unless_it_says_so() {
    let (scene, failing) = (Scene::new(), config(GATES[0], json!([sh("exit 1")])));
    scene.write("vendor/settings.json", &failing);
    for (own, decision) in [
        (failing.clone(), Block),
        (with(failing, "strict", false), Proceed),
        (json!({"include": ["vendor/settings.json"]}), Proceed),
        (json!({"include": [{"path": "vendor/settings.json", "strict": true}]}), Block),
    ] {
        assert_eq!(scene.write(".tenterhook/hooks.json", &own).discovered().decision, decision, "{own}");
    }
}

#[test]
fn claude_desktops_default_denies_when_a_shell_form_permission_hook_fails() {
    let scene = Scene::new();
    let blocks = |on: bool, name: &str, handler: Value| {
        let builder = scene.builder().settings(config(name, json!([handler])));
        builder.desktop_defaults(on).build().run_blocking(&event(name)).is_blocked()
    };
    assert!(blocks(true, GATES[1], sh("false")));
    assert!(!blocks(false, GATES[1], sh("false")) && !scene.verdict(GATES[1], sh("false")).is_blocked());
    assert!(!blocks(true, GATES[0], sh("false")));
    assert!(!blocks(true, GATES[1], with(sh("false"), "args", json!([]))));
    assert!(!blocks(true, GATES[1], with(sh("false"), "onFailure", "continue")));
}
