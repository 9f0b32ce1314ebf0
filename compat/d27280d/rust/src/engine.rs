//! `Engine`, its `Builder`, `Progress` and `block_on`.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};
use tenterhook::{
    Builder, Callbacks, Engine, Environment, Event, FailureKind, HookReport, Progress, Verdict, Warning, block_on,
};

use crate::project::{Project, command, ls, refusing, settings};

const _: fn(Environment) -> Engine = Engine::load;
const _: fn(Environment) -> Builder = Engine::builder;
const _: fn(&Engine, &Event) -> Verdict = Engine::run_blocking;
const _: fn(&Engine) -> &[Warning] = Engine::warnings;
const _: fn(&Engine) -> &Environment = Engine::environment;
const _: fn(Builder) -> Builder = Builder::discover;
const _: fn(Builder, Value) -> Builder = Builder::settings;
const _: fn(Builder, Value) -> Builder = Builder::openhands;
const _: fn(Builder, Callbacks) -> Builder = Builder::callbacks;
const _: fn(Builder, bool) -> Builder = Builder::strict;
const _: fn(Builder, bool) -> Builder = Builder::desktop_defaults;
const _: fn(Builder, Duration) -> Builder = Builder::time_limit;
const _: fn(Builder) -> Engine = Builder::build;

pub fn check() {
    sources();
    options();
    progress();
}

fn sources() {
    let project = Project::new();
    project.write(".claude/settings.json", refusing("discovered"));
    project.write("named.json", refusing("named"));
    project.write("plugin/.claude-plugin/plugin.json", json!({"name": "guard"}));
    project.write("plugin/hooks/hooks.json", refusing("plugin"));

    let loaded = Engine::load(project.environment());
    assert_eq!(loaded.environment().project(), project.path(""));
    assert_eq!(loaded.warnings(), []);
    assert_eq!(wait(loaded.run(&ls())).for_model, ["discovered"]);

    let builder = with_files(project.builder().discover(), project.path("named.json"), "plugin");
    let verdict = builder.settings(refusing("given")).build().run_blocking(&ls());
    assert_eq!(verdict.for_model, ["discovered", "named", "plugin", "given"]);
    assert!(project.builder().openhands(refusing("no")).build().run_blocking(&ls()).is_blocked());
}

fn options() {
    let project = Project::new();
    let failing = |event| project.builder().settings(settings(event, command("exit 1")));
    let request = ls().with("hook_event_name", "PermissionRequest");
    for on in [false, true] {
        assert_eq!(failing("PreToolUse").strict(on).build().run_blocking(&ls()).is_blocked(), on);
        assert_eq!(failing("PermissionRequest").desktop_defaults(on).build().run_blocking(&request).is_blocked(), on);
    }
    let slow = project.builder().settings(settings("PreToolUse", command("sleep 60")));
    let verdict = slow.time_limit(Duration::from_millis(200)).build().run_blocking(&ls());
    assert_eq!(verdict.hooks[0].failure, Some(FailureKind::Timeout));
}

fn progress() {
    let project = Project::new();
    let hook = json!({"type": "command", "command": "true", "statusMessage": "Checking"});
    let (sender, heard) = mpsc::channel();
    let builder = project.builder().settings(settings("PreToolUse", hook));
    let verdict = observed(builder, move |progress| sender.send(progress.clone()).unwrap()).build().run_blocking(&ls());

    let [start, end]: [Progress; 2] = heard.try_iter().collect::<Vec<_>>().try_into().unwrap();
    let Progress { id, event, tool_use_id, name, status_message, report, .. } = start;
    let _: (&u64, &String, &String) = (&id, &event, &name);
    let _: (&Option<String>, &Option<String>, &Option<HookReport>) = (&tool_use_id, &status_message, &report);
    assert_eq!((id, &*event, &name), (end.id, "PreToolUse", &verdict.hooks[0].name));
    assert_eq!((tool_use_id.as_deref(), status_message.as_deref()), (Some("toolu_1"), Some("Checking")));
    assert_eq!((report.is_some(), end.report.is_some()), (false, true));
}

fn with_files(builder: Builder, config: impl Into<PathBuf>, plugin: impl Into<PathBuf>) -> Builder {
    builder.config(config).plugin(plugin)
}

fn observed(builder: Builder, observer: impl Fn(&Progress) + Send + Sync + 'static) -> Builder {
    builder.observer(observer)
}

/// Holds a future to being `Send` and to giving a verdict.
pub fn wait(future: impl Future<Output = Verdict> + Send) -> Verdict {
    block_on::<Verdict>(future)
}
