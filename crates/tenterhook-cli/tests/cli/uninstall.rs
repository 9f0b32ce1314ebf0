//! `uninstall` gives a file its own bytes back, with nothing to go by but the file.

use serde_json::{Value, json};

use crate::support::Stage;

/// Each agent with a project's JSON file, and its name for the gate.
const JSON_FILES: [(&str, &str, &str); 10] = [
    ("claude-code", ".claude/settings.json", "PreToolUse"),
    ("codex", ".codex/hooks.json", "PreToolUse"),
    ("gemini", ".gemini/settings.json", "BeforeTool"),
    ("copilot", ".github/hooks/tenterhook.json", "PreToolUse"),
    ("openhands", ".openhands/hooks.json", "PreToolUse"),
    ("cursor", ".cursor/hooks.json", "preToolUse"),
    ("vscode", ".github/hooks/tenterhook-vscode.json", "PreToolUse"),
    ("grok", ".grok/hooks/tenterhook.json", "PreToolUse"),
    ("qwen", ".qwen/settings.json", "PreToolUse"),
    ("droid", ".factory/hooks.json", "PreToolUse"),
];

const SHAPES: &[&str] = &[
    "",
    "\n",
    "\u{feff}",
    "// nothing yet",
    "{}",
    "{}\n",
    "{ }",
    "{\n}\n",
    "{\n}\n\n",
    "{\n\n}\n",
    "{\r\n}\r\n",
    "{ // mine\n}\n",
    "{\n  \"version\": 1\n}\n",
    r#"{"hooks":{}}"#,
    "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n",
    "{\n    \"hooks\": {\n    }\n}\n",
    "{\n  \"hooks\": {\n    \"GATE\": [],\n    \"Stop\": [ ]\n  }\n}\n",
    r#"{"hooks":{"GATE":[GROUP]},"a":[1,2]}"#,
    "{\n  \"allow\": [\"a\", \"b\"],\n  \"hooks\": { \"GATE\": [GROUP, GROUP] }\n}\n",
    "{\n\t\"a\": 1, // one\n\t\"b\": [ 2 ] // two\n}",
    "{\n  \"hooks\": {\n    \"GATE\": [\n      GROUP, /* mine */\n    ],\n  },\n}\n",
    "\u{feff}{\r\n  \"é\": \"}\" // note\r\n  // last\r\n\r\n}\r\n",
    "{\n  \"a\": 1}",
];

#[test]
fn a_json_file_comes_back_in_any_shape_under_every_agent() {
    let hosts = JSON_FILES.map(|(host, ..)| format!("--host={host}"));
    let hosts = hosts.each_ref().map(String::as_str);
    for shape in SHAPES {
        let stage = Stage::new();
        let original = |gate| shape.replace("GATE", gate).replace("GROUP", r#"{"hooks": [{"command": "mine"}]}"#);
        for (_, file, gate) in JSON_FILES {
            stage.write(file, original(gate));
        }
        stage.succeeds(&[&["install"], hosts.as_slice()].concat());
        for (host, file, gate) in JSON_FILES {
            let installed = stage.read(file);
            assert!(installed.contains(&format!("--host {host} --event {gate} ")), "{shape:?}: {installed}");
            let is_plain = |text: &str| serde_json::from_str::<Value>(text).is_ok();
            assert!(is_plain(&installed) || !is_plain(&original(gate)), "{shape:?}: {installed}");
        }
        // Somebody else may be the one to uninstall.
        std::fs::remove_dir_all(&stage.home).unwrap();
        stage.succeeds(&["uninstall"]);
        for (_, file, gate) in JSON_FILES {
            assert_eq!(std::fs::read_to_string(stage.path(file)).ok(), Some(original(gate)), "{file}");
        }
    }
}

#[test]
fn what_was_changed_meanwhile_stays_and_a_renewal_changes_nothing_of_that() {
    let (stage, file) = (Stage::new(), ".claude/settings.json");
    stage.write(file, "{\n  \"allow\": [\"a\"],\n  \"hooks\": {}\n}\n").succeeds(&["install"]);
    stage.write(file, stage.read(file).replace("[\"a\"]", "[\"a\", \"b\"]"));
    stage.succeeds(&["install", "--how-to-get", "Ask."]);
    stage.succeeds(&["uninstall"]);
    assert_eq!(stage.read(file), "{\n  \"allow\": [\"a\", \"b\"],\n  \"hooks\": {}\n}\n");
}

#[test]
fn nothing_of_the_entry_is_left_in_a_file_that_was_formatted_meanwhile() {
    let (stage, file) = (Stage::new(), ".claude/settings.json");
    stage.succeeds(&["install", "--host", "claude-code"]);
    let mut settings: Value = serde_json::from_str(&stage.read(file)).unwrap();
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(json!({"hooks": []}));
    settings["model"] = "a".into();
    for text in [settings.to_string(), format!("{settings:#}")] {
        stage.write(file, text).succeeds(&["uninstall"]);
        let left: Value = serde_json::from_str(&stage.read(file)).unwrap();
        assert_eq!(left, json!({"hooks": {"Stop": [{"hooks": []}]}, "model": "a"}));
    }
}

#[test]
fn the_entries_of_the_first_release_leave_no_file() {
    let stage = Stage::new();
    for (host, file, _) in &JSON_FILES[..5] {
        stage.write(file, crate::doctor::released_entry(host, false));
    }
    stage.succeeds(&["uninstall"]);
    assert_eq!(stage.project.read_dir().unwrap().count(), 1);
}

#[test]
fn an_empty_toml_file_stays() {
    for original in ["", "\n", "\u{feff}", "# mine"] {
        let (stage, file) = (Stage::new(), "~/.kimi-code/config.toml");
        stage.write(file, original).succeeds(&["install", "--user", "--host", "kimi"]);
        stage.succeeds(&["install", "--user", "--host", "kimi", "--how-to-get", "Ask."]);
        stage.succeeds(&["uninstall", "--user"]);
        assert_eq!(std::fs::read_to_string(stage.path(file)).ok().as_deref(), Some(original));
    }
}
