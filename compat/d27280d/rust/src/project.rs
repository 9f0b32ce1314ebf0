//! A scratch project with a scratch home.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use tenterhook::{Builder, Engine, Environment, Event};

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.path("home")).unwrap();
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl ToString) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content.to_string()).unwrap();
        path
    }

    pub fn environment(&self) -> Environment {
        Environment::new(self.0.path()).with_home(self.path("home")).with_vars([("PATH", "/usr/bin:/bin")])
    }

    pub fn builder(&self) -> Builder {
        Engine::builder(self.environment())
    }
}

pub fn settings(event: &str, handler: Value) -> Value {
    json!({"hooks": {event: [{"hooks": [handler]}]}})
}

pub fn command(line: &str) -> Value {
    json!({"type": "command", "command": line})
}

pub fn refusing(reason: &str) -> Value {
    settings("PreToolUse", command(&format!("echo {reason} >&2; exit 2")))
}

pub fn ls() -> Event {
    Event::pre_tool_use("Bash", json!({"command": "ls"})).with("tool_use_id", "toolu_1")
}
