//! `Callbacks`, `Cancellation` and `OnFailure`.

use std::error::Error;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};
use tenterhook::{Callbacks, Cancellation, Event, OnFailure, block_on};

use crate::project::{Project, ls};

const _: fn(&str) -> Callbacks = Callbacks::on;
const _: fn(Callbacks, &str) -> Callbacks = Callbacks::matcher;
const _: fn(Callbacks, Duration) -> Callbacks = Callbacks::timeout;
const _: fn(Callbacks, OnFailure) -> Callbacks = Callbacks::on_failure;
const _: fn(&Cancellation) -> bool = Cancellation::is_cancelled;

pub fn check() {
    let project = Project::new();
    let run = |group| project.builder().callbacks(group).build().run_blocking(&ls());
    let on_bash = || Callbacks::on("PreToolUse").matcher("Bash");

    let echo = with_hook(on_bash(), "echo", |event, id, _| async move {
        Ok(json!({"decision": "block", "reason": format!("{} {}", event.name(), id.unwrap())}))
    });
    assert_eq!(run(echo).for_model, ["PreToolUse toolu_1"]);

    for word in ["continue", "block"] {
        let on_failure: OnFailure = serde_json::from_value(json!(word)).unwrap();
        let blocks = match on_failure {
            OnFailure::Continue => false,
            OnFailure::Block => true,
        };
        let broken = with_hook(on_bash().on_failure(on_failure), "broken", |_, _, _| async { Err("broken".into()) });
        assert_eq!((run(broken).is_blocked(), word == "block"), (blocks, blocks));
    }

    let (sender, signals) = mpsc::channel();
    let slow = with_hook(on_bash().timeout(Duration::from_millis(100)), "slow", move |_, _, cancellation| {
        sender.send(cancellation).unwrap();
        std::future::pending()
    });
    assert!(run(slow).is_blocked());
    let cancellation = signals.try_recv().unwrap();
    assert!(cancellation.is_cancelled());
    block_on::<()>(cancellation.cancelled());
}

fn with_hook<F, R>(group: Callbacks, name: &str, callback: F) -> Callbacks
where
    F: Fn(Event, Option<String>, Cancellation) -> R + Send + Sync + 'static,
    R: Future<Output = Result<Value, Box<dyn Error + Send + Sync>>> + Send + 'static,
{
    group.hook::<F, R>(name, callback)
}
