//! `Verdict` and all that it holds.

use serde_json::{Map, Value, json};
use tenterhook::{Decision, FailureKind, HookReport, Outcome, Verdict, Warning};

use crate::project::{Project, command, ls, settings};

const _: fn(&Verdict) -> bool = Verdict::is_blocked;

pub fn check() {
    let project = Project::new();
    let run = |line| project.builder().settings(settings("PreToolUse", command(line))).build().run_blocking(&ls());
    let verdict = run("printf no >&2; exit 2");
    assert!(verdict.is_blocked());
    assert_eq!(serde_json::from_value::<Verdict>(json!(verdict)).unwrap().for_model, verdict.for_model);
    refusal(verdict);

    let Warning { code, message, .. } = run("exit 1").warnings.remove(0);
    let _: (&String, &String) = (&code, &message);
    assert_eq!((&*code, message.is_empty()), ("exit-1-does-not-block", false));
    words();
}

fn refusal(verdict: Verdict) {
    let Verdict { event, tool_use_id, decision, reason, halt, for_model, for_user, .. } = verdict;
    let _: (&String, &Option<String>, &Decision, &Option<String>) = (&event, &tool_use_id, &decision, &reason);
    let _: (&bool, &Vec<String>, &Vec<String>) = (&halt, &for_model, &for_user);
    assert_eq!((&*event, tool_use_id.as_deref(), decision), ("PreToolUse", Some("toolu_1"), Decision::Block));
    assert_eq!((reason.as_deref(), halt, for_model, for_user), (Some("no"), false, vec!["no".to_owned()], vec![]));

    let Verdict { updated_input, updated_output, extras, mut hooks, warnings, .. } = verdict;
    let _: (&Option<Value>, &Option<Value>, &Map<String, Value>) = (&updated_input, &updated_output, &extras);
    let _: (&Vec<HookReport>, &Vec<Warning>) = (&hooks, &warnings);
    assert_eq!((updated_input, updated_output, extras, warnings), (None, None, Map::new(), vec![]));

    let HookReport { name, source, outcome, failure, decision, reason, exit_code, duration_ms, stdout, stderr, .. } =
        hooks.remove(0);
    let _: (&String, &String, &String, &String) = (&name, &source, &stdout, &stderr);
    let _: (&Outcome, &Option<FailureKind>, &Option<Decision>) = (&outcome, &failure, &decision);
    let _: (&Option<String>, &Option<i32>, &f64) = (&reason, &exit_code, &duration_ms);
    assert_eq!((outcome, failure, decision, exit_code), (Outcome::Decided, None, Some(Decision::Block), Some(2)));
    assert_eq!((&*source, reason.as_deref(), &*stdout, &*stderr), ("settings", Some("no"), "", "no"));
    assert!(!name.is_empty() && duration_ms > 0.0);
}

fn words() {
    let decisions = [Decision::Proceed, Decision::Allow, Decision::Ask, Decision::Defer, Decision::Block];
    assert!(decisions.is_sorted());
    for decision in decisions {
        let word = match decision {
            Decision::Proceed => "proceed",
            Decision::Allow => "allow",
            Decision::Ask => "ask",
            Decision::Defer => "defer",
            Decision::Block => "block",
        };
        assert_eq!((json!(decision), &*decision.to_string()), (json!(word), word));
    }

    let outcomes = [Outcome::Passed, Outcome::Decided, Outcome::Failed, Outcome::Background, Outcome::Skipped];
    assert_eq!(outcomes.map(|it| it.to_string()), ["passed", "decided", "failed", "background", "skipped"]);
    assert_eq!((Decision::default(), Outcome::default()), (Decision::Proceed, Outcome::Passed));

    use FailureKind::{ExitCode, InvalidOutput, NotStarted, Signal, Timeout, Transport};
    assert_eq!(
        [NotStarted, ExitCode, Signal, Timeout, InvalidOutput, Transport].map(|it| it.to_string()),
        ["not_started", "exit_code", "signal", "timeout", "invalid_output", "transport"]
    );
}
