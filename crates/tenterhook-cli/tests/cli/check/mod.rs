//! `tenterhook check`. Each fault is a project with the fault in it, and its twin with one piece of text mended.

mod command;
mod configs;
// These run sh lines that start other programs.
#[cfg(unix)]
mod consequences;
mod entries;
mod grammars;
mod left_behind;
mod other_agents;
mod reads;
mod scripts;

use serde_json::{Value, json};

use crate::support::Stage;

const SETTINGS: &str = ".claude/settings.json";
const GUARD: &str = r#""$CLAUDE_PROJECT_DIR"/guard"#;
const SOUND_GUARD: &str = "#!/bin/sh\nif grep -q force; then\n  echo no >&2\n  exit 2\nfi\n";

type Files = Vec<(&'static str, String)>;

fn config(event: &str, matcher: &str, handler: Value) -> String {
    let mut group = json!({"hooks": [handler]});
    if !matcher.is_empty() {
        group["matcher"] = matcher.into();
    }
    format!("{:#}", json!({"hooks": {event: [group]}}))
}

fn handler(command: &str) -> Value {
    json!({"type": "command", "command": command})
}

/// A project whose hook before a shell call is this command.
fn inline(command: &str) -> Files {
    vec![(SETTINGS, config("PreToolUse", "Bash", handler(command))), ("guard", SOUND_GUARD.into())]
}

/// A project whose hook on `event` is this script.
fn script(event: &str, text: &str) -> Files {
    vec![(SETTINGS, config(event, "", handler(GUARD))), ("guard", text.into())]
}

/// The programs that hooks name are there, and fail if anything runs them.
fn stage(files: &Files) -> Stage {
    let stage = Stage::new();
    for program in ["jq", "python3", "node", "bash", "sh", "grep", "cat", "git", "pwsh", "tenterhook"] {
        stage.write(&format!("~/bin/{program}"), "#!/bin/sh\nexit 99\n");
        if cfg!(windows) {
            stage.write(&format!("~/bin/{program}.cmd"), "@exit 99\r\n");
        }
    }
    files.iter().for_each(|(name, text)| _ = stage.write(name, text));
    stage
}

fn check(stage: &Stage, args: &[&str]) -> crate::support::Done {
    crate::support::feed(stage.command(&["check"]).args(args).env("PATH", stage.path("~/bin")), "")
}

/// The errors and warnings.
fn faults(stage: &Stage) -> Vec<Value> {
    let findings = check(stage, &["--json"]).json();
    findings.as_array().unwrap().iter().filter(|finding| finding["severity"] != "note").cloned().collect()
}

#[track_caller]
fn assert_sound(files: Files) {
    assert_eq!(faults(&stage(&files)), [] as [Value; 0], "{files:?}");
}

/// The project has just this fault, which starts at the text `at`.
#[track_caller]
fn assert_fault(stage: &Stage, code: &str, at: &str) -> Value {
    let found = faults(stage);
    assert_eq!(found.iter().map(|finding| &finding["code"]).collect::<Vec<_>>(), [code], "{found:#?}");
    let index = |key: &str| found[0][key].as_u64().unwrap() as usize - 1;
    let text = stage.read(found[0]["file"].as_str().unwrap());
    let marked: String = text.lines().nth(index("line")).unwrap().chars().skip(index("column")).collect();
    assert!(marked.starts_with(at), "`{marked}` is underlined: {found:#?}");
    found[0].clone()
}

/// The project has just this fault, at `at`, and none once `faulty` is replaced by `mended`. Gives the help.
#[track_caller]
fn twins(code: &str, at: &str, files: Files, (faulty, mended): (&str, &str)) -> String {
    let finding = assert_fault(&stage(&files), code, at);
    assert_sound(files.into_iter().map(|(name, text)| (name, text.replace(faulty, mended))).collect());
    finding["help"].as_str().unwrap().to_owned()
}
