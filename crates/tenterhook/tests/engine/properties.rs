//! What holds for all inputs: of the fold, and of the readers. The seed is fixed, so a failure repeats.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tenterhook::{Callbacks, Engine, Environment, Event, OnFailure, Verdict};
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::dialect::{Dialect, denial};
use tenterhook_core::event::table::{self, Block, EVENTS};
use tenterhook_core::os::files::Files;
use tokio::sync::watch;

use crate::scene::{event, specific};

/// Replies of every kind, and null for a failure.
fn replies(name: &str) -> Vec<Value> {
    let outer = json!([null, {}, {"decision": "approve"}, {"decision": "block", "reason": "a"}, {"decision": "deny"},
        {"continue": false, "stopReason": "b"}, {"systemMessage": "c"}]);
    let inner = json!([{"permissionDecision": "allow"}, {"permissionDecision": "ask", "permissionDecisionReason": "d"},
        {"permissionDecision": "defer"}, {"permissionDecision": "deny", "permissionDecisionReason": "e"},
        {"updatedInput": {"command": "f"}}, {"updatedInput": {"command": "g"}}, {"additionalContext": "h"},
        {"updatedToolOutput": "i"}, {"updatedToolOutput": "j"}, {"action": "accept"}, {"action": "decline"},
        {"decision": {"behavior": "allow"}}, {"decision": {"behavior": "deny"}}]);
    let inner = inner.as_array().unwrap().iter().map(|fields| specific(name, fields.clone()));
    outer.as_array().unwrap().iter().cloned().chain(inner).collect()
}

/// A hook's reply, whether its failure blocks, and its turn to finish.
type Hook = (Value, bool, usize);

fn hook_sets() -> impl Strategy<Value = (&'static str, Vec<Hook>)> {
    let any_event = select(EVENTS.iter().map(|spec| spec.name).collect::<Vec<_>>());
    let name = prop_oneof![any_event, select(&["PreToolUse", "PermissionRequest", "Stop", "UserPromptSubmit"][..])];
    name.prop_flat_map(|name| {
        (Just(name), prop::collection::vec((select(replies(name)), any::<bool>(), 0..100_usize), 1..7))
    })
}

fn verdict(name: &str, hooks: &[Hook], strict: bool) -> Verdict {
    let mut order: Vec<usize> = (0..hooks.len()).collect();
    order.sort_by_key(|place| hooks[*place].2);
    let finished = Arc::new(watch::Sender::new(0));
    let mut builder = Engine::builder(Environment::new("/project")).strict(strict);
    for (place, (reply, fails_closed, _)) in hooks.iter().cloned().enumerate() {
        let (finished, turn) = (Arc::clone(&finished), order.iter().position(|it| *it == place).unwrap());
        let group = Callbacks::on(name).timeout(std::time::Duration::from_secs(60));
        let group = if fails_closed { group.on_failure(OnFailure::Block) } else { group };
        builder = builder.callbacks(group.hook(&place.to_string(), move |_, _, _| {
            let (finished, reply) = (Arc::clone(&finished), reply.clone());
            async move {
                drop(finished.subscribe().wait_for(|count| *count == turn).await);
                finished.send_replace(turn + 1);
                if reply.is_null() { Err("broken".into()) } else { Ok(reply) }
            }
        }));
    }
    let mut verdict = builder.build().run_blocking(&event(name));
    verdict.hooks.iter_mut().for_each(|hook| hook.duration_ms = 0.0);
    verdict
}

/// Any bytes, or a sample with pieces cut out and put in, which gets further into a reader.
fn mangled(samples: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    const PIECES: [&str; 20] = [
        "", "{", "}", "[", "]", "\"", ":", ",", "\\", "\\ud83d", "null", "-1e999", "é", "😀", "\u{feff}", "\r", "\n",
        "\0", "//", "---\n",
    ];
    let piece = prop_oneof![4 => select(&PIECES[..]).prop_map(Vec::from), 1 => any::<[u8; 1]>().prop_map(Vec::from)];
    let edits = prop::collection::vec((any::<Index>(), 0..4_usize, piece), 0..4);
    let edited = (select(samples), edits).prop_map(|(sample, edits)| {
        edits.into_iter().fold(Vec::from(sample), |mut bytes, (at, length, piece)| {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), piece);
            bytes
        })
    });
    prop_oneof![1 => any::<Vec<u8>>(), 9 => edited]
}

const CONFIGS: &[&str] = &[
    r#"{"hooks": {"PreToolUse": [{"matcher": "(Ba).*", "hooks": [{"type": "command", "command": "é", "if": "Bash(a *)", "timeout": 1}]}]}}"#,
    r#"{"pre_tool_use": [{"matcher": "/t.*/", "hooks": [{"command": "a", "timeout": "5", "async": "yes"}]}]}"#,
    r#"{"include": ["a"], "hooks": {"PreToolUse": [{"hooks": [{"type": "rule", "paths": ["*.é"], "decision": "deny"}]}]}}"#,
    r#"{"name": "a", "hooks": ["./é", {"Stop": [{"hooks": [{"type": "http", "url": "é://a@b?c"}]}]}]}"#,
    "---\nname: é: a\nhooks:\n  Stop:\n    - hooks: [{type: command, command: &a é, once: 5, name: *a}]\n---\n",
];
const CONFIG_FILES: [&str; 5] = [
    ".claude/settings.json",
    ".openhands/hooks.json",
    ".tenterhook/hooks.json",
    ".claude-plugin/plugin.json",
    "SKILL.md",
];
const PAYLOADS: &[&str] = &[
    r#"{"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"file_path": "é"}, "cwd": "/"}"#,
    r#"{"event_type": "PostToolUse", "tool_name": "terminal", "tool_input": [], "tool_response": {"exit_code": 1}}"#,
    r#"{"event_type": "PreToolUse", "tool_name": "apply_patch", "tool_input": {"patch": "*** Begin Patch\n*** Add File: é\n+a"}}"#,
];
const REPLIES: &[&str] = &[
    r#"{"decision": "block", "reason": "é\n", "continue": false, "terminalSequence": "\u001b]0;é\u0007"}"#,
    r#"{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny", "message": "é"}}}"#,
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn finishing_order_never_matters((name, hooks) in hook_sets(), strict: bool) {
        let in_order: Vec<Hook> = hooks.iter().map(|(reply, closed, _)| (reply.clone(), *closed, 0)).collect();
        prop_assert_eq!(verdict(name, &hooks, strict), verdict(name, &in_order, strict));
    }

    /// The contract has one exception: on `Stop` and its kin a block means "keep working", and `continue: false` beats it.
    #[test]
    fn another_hook_never_lifts_a_block((name, hooks) in hook_sets(), added: Index, strict: bool) {
        let mut fewer = hooks.clone();
        let (reply, ..) = fewer.remove(added.index(hooks.len()));
        let is_the_exception = table::spec(name).block == Block::KeepsWorking && reply["continue"] == false;
        if verdict(name, &fewer, strict).is_blocked() {
            prop_assert_eq!(verdict(name, &hooks, strict).is_blocked(), !is_the_exception);
        }
    }

    #[test]
    fn any_config_loads_or_has_its_flaws_placed(bytes in mangled(CONFIGS)) {
        let environment = Environment::new("/project");
        for file in CONFIG_FILES {
            let (path, mut loader) = (environment.project().join(file), Loader::new(&environment));
            loader.files = Files::Copies([(path.clone(), tenterhook_core::base::json::decode(&bytes).into())].into());
            loader.named(&path, Mode::Faithful);
            for flaw in loader.finish(Mode::Faithful).flaws {
                prop_assert!(flaw.document.text.get(flaw.span.clone()).is_some(), "{:?}", flaw);
                prop_assert!(flaw.warning().message.starts_with(&flaw.document.label));
            }
        }
    }

    #[test]
    fn any_payload_is_an_event_for_both_dialects_or_an_error_of_one_line(bytes in mangled(PAYLOADS)) {
        let environment = Environment::new("/project");
        match Event::from_json(bytes) {
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
            Ok(event) => {
                let _ = tenterhook_core::select::Views::of(&event, [].into_iter());
                let subject = tenterhook_core::select::Subject::new(&event, &environment);
                for dialect in [Dialect::ClaudeCode, Dialect::OpenHands] {
                    prop_assert!(Event::from_json(subject.payload(dialect).as_slice()).is_ok());
                }
            }
        }
    }

    #[test]
    fn any_output_is_read_without_a_panic(bytes in mangled(REPLIES), spec in select(EVENTS.iter().collect::<Vec<_>>())) {
        let text = String::from_utf8_lossy(&bytes);
        let _ = (Dialect::ClaudeCode.read(&text, spec), Dialect::OpenHands.read(&text, spec), denial::find(&text));
    }
}
