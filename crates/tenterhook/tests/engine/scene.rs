//! A scratch home and project, and short ways to write hooks and events.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tenterhook::{Builder, Engine, Environment, Event, Verdict};

pub struct Scene {
    root: tempfile::TempDir,
}

impl Scene {
    pub fn new() -> Self {
        let scene = Self { root: tempfile::tempdir().unwrap() };
        fs::create_dir_all(scene.path("")).unwrap();
        scene
    }

    /// A path in the project, with `~/` in the home, or with `managed/` in the administrator's folder.
    pub fn path(&self, name: &str) -> PathBuf {
        let root = self.root.path().canonicalize().unwrap();
        let path = match name.strip_prefix("~/") {
            Some(name) => root.join("home").join(name),
            None if name.starts_with("managed/") => root.join(name),
            None => root.join("a project").join(name),
        };
        path.components().collect()
    }

    pub fn write(&self, name: &str, content: impl ToString) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content.to_string()).unwrap();
        self
    }

    /// A file's text, once a hook has written a whole line to it.
    #[track_caller]
    pub fn await_line(&self, name: &str) -> String {
        let read = || fs::read_to_string(self.path(name)).unwrap_or_default();
        eventually(name, || read().ends_with('\n'));
        read().trim().to_owned()
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    pub fn environment(&self) -> Environment {
        let environment = Environment::new(self.path("")).with_home(self.path("~/"));
        environment.with_managed_dir(self.path("managed/")).with_vars([("PATH", std::env::var("PATH").unwrap())])
    }

    pub fn builder(&self) -> Builder {
        Engine::builder(self.environment())
    }

    /// An engine with these handlers on one event, in Claude Code's dialect.
    pub fn engine(&self, event: &str, handlers: Value) -> Engine {
        self.builder().settings(config(event, handlers)).build()
    }

    /// The verdict of one such handler on an event of this name.
    pub fn verdict(&self, name: &str, handler: Value) -> Verdict {
        self.engine(name, json!([handler])).run_blocking(&event(name))
    }

    /// The verdict of every file in the scene on a shell call.
    pub fn discovered(&self) -> Verdict {
        Engine::load(self.environment()).run_blocking(&event("PreToolUse"))
    }
}

pub fn config(event: &str, handlers: Value) -> Value {
    json!({"hooks": {event: [{"hooks": handlers}]}})
}

pub fn sh(command: &str) -> Value {
    json!({"type": "command", "command": command})
}

pub fn with(mut handler: Value, key: &str, value: impl Into<Value>) -> Value {
    handler[key] = value.into();
    handler
}

/// A command that prints this.
pub fn print(text: impl ToString) -> String {
    format!("printf '%s\\n' '{}'", text.to_string().replace('\'', r"'\''"))
}

/// A reply with these fields in its `hookSpecificOutput`.
pub fn specific(event: &str, fields: Value) -> Value {
    json!({"hookSpecificOutput": with(fields, "hookEventName", event)})
}

/// An event of this name. One that is about a tool is about `ls`.
pub fn event(name: &str) -> Event {
    match tenterhook_core::event::table::spec(name).is_about_a_tool() {
        true => Event::pre_tool_use("Bash", json!({"command": "ls"})).with("hook_event_name", name),
        false => Event::new(name),
    }
}

pub fn codes(verdict: &Verdict) -> Vec<&str> {
    verdict.warnings.iter().map(|warning| warning.code.as_str()).collect()
}

pub fn names(verdict: &Verdict) -> Vec<&str> {
    verdict.hooks.iter().map(|hook| hook.name.as_str()).collect()
}

/// Waits far longer than a loaded machine needs, and far less than the hooks here sleep.
#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Runs `test` in a process of its own, for what concerns a whole process.
pub fn alone(test: impl FnOnce()) {
    if std::env::var_os("ALONE").is_some() {
        return test();
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let output = again.args(["--exact", std::thread::current().name().unwrap()]).env("ALONE", "1").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("1 passed"), "{}\n{said}", output.status);
}
