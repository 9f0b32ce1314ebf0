//! `check` as a gate for CI: the entries that a project commits, on a fresh clone.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::doctor::released_entry;
use crate::support::agent::{HOSTS, command, entry_file};
use crate::support::{Done, Stage, feed};

const JSON: [(&str, &str, &str); 10] = [
    ("claude-code", ".claude/settings.json", "/hooks/PreToolUse"),
    ("codex", ".codex/hooks.json", "/hooks/PreToolUse"),
    ("gemini", ".gemini/settings.json", "/hooks/BeforeTool"),
    ("copilot", ".github/hooks/tenterhook.json", "/hooks/PreToolUse"),
    ("openhands", ".openhands/hooks.json", "/hooks/PreToolUse"),
    ("cursor", ".cursor/hooks.json", "/hooks/preToolUse"),
    ("vscode", ".github/hooks/tenterhook-vscode.json", "/hooks/PreToolUse"),
    ("grok", ".grok/hooks/tenterhook.json", "/hooks/PreToolUse"),
    ("qwen", ".qwen/settings.json", "/hooks/PreToolUse"),
    ("droid", ".factory/hooks.json", "/PreToolUse"),
];
const PLUGINS: [(&str, &str); 3] = [
    ("opencode", ".opencode/plugins/tenterhook.js"),
    ("kilo", ".kilo/plugins/tenterhook.js"),
    ("pi", ".pi/extensions/tenterhook.js"),
];
const SCRIPT: &str = ".cline/hooks/PreToolUse.zsh";

fn installed(host: &str) -> Stage {
    let stage = Stage::new();
    stage.succeeds(&["install", "--host", host]);
    assert_eq!(check(&stage, &["--deny-warnings"]).code, 0, "{host}");
    stage
}

/// With no home, no approval, and nothing on the path.
fn check(stage: &Stage, args: &[&str]) -> Done {
    feed(stage.command(&["check"]).args(args).env("HOME", "/nowhere").env("PATH", "/nowhere"), "")
}

#[track_caller]
fn assert_fails(stage: &Stage, code: &str, file: &str, words: &str) {
    let done = check(stage, &["--json"]);
    let is_it = |it: &Value| it["code"] == code && it["file"] == file && it["message"].to_string().contains(words);
    assert!(done.code == 1 && done.json().as_array().unwrap().iter().any(is_it), "{file}, {words}: {}", done.stdout);
}

#[test]
fn a_json_entry_whose_gate_is_gone_or_weakened_fails() {
    fn handler(groups: &mut Value) -> &mut Value {
        if groups[0].get("hooks").is_some() { &mut groups[0]["hooks"][0] } else { &mut groups[0] }
    }
    fn reword(groups: &mut Value, change: fn(&str) -> String) {
        handler(groups)["command"] = change(handler(groups)["command"].as_str().unwrap()).into();
    }
    type Change = fn(&mut Value);
    let changes: [(Change, &str); 7] = [
        (|groups| *groups = json!([]), "has none"),
        (|groups| groups[0]["matcher"] = "Read".into(), "matcher"),
        (|groups| handler(groups)["async"] = true.into(), "settings"),
        (|groups| handler(groups)["timeout"] = 1.into(), "timeout"),
        (|groups| reword(groups, |line| format!("true {line}")), "has none"),
        (|groups| reword(groups, |line| format!("./{line}")), "another program"),
        (
            |groups| reword(groups, |line| format!("{} 610 || exit 0", line.split(" 610").next().unwrap())),
            "does not end",
        ),
    ];
    for (host, file, gate) in JSON {
        let stage = installed(host);
        let text = stage.read(file);
        for (change, words) in changes {
            let mut settings: Value = serde_json::from_str(&text).unwrap();
            change(settings.pointer_mut(gate).unwrap());
            assert_fails(stage.write(file, format!("{settings:#}")), "damaged-entry", file, words);
        }
        assert_fails(stage.write(file, &text[..text.len() / 2]), "damaged-entry", file, "cannot be read");
        assert_eq!(check(stage.write(file, text.replace('\n', "\r\n")), &["--deny-warnings"]).code, 0, "{host}");
    }
}

/// The plugin with other code, as another release would have written it.
fn of_another_release(plugin: &str, change: impl Fn(&str) -> String) -> String {
    let [comment, _, code] = plugin.splitn(3, '\n').collect::<Vec<_>>()[..] else { panic!() };
    let code = change(code);
    format!("{comment}\n// Checksum: {:.32x}\n{code}", Sha256::digest(code.trim_end()))
}

#[test]
fn a_plugin_fails_when_it_is_damaged_and_not_when_another_release_wrote_it() {
    for (host, file) in PLUGINS {
        let stage = installed(host);
        let text = stage.read(file);
        let without = |text: &str, words: &str| -> String {
            text.split_inclusive('\n').filter(|line| !line.contains(words)).collect()
        };
        let without_gate = of_another_release(&text, |code| without(code, r#"{"event":"PreToolUse""#));
        let unsummed = without(&text, "// Checksum");
        for (damaged, words) in [
            (text.replace("decision: \"deny\"", "decision: \"proceed\""), "changed"),
            (text.replacen('\n', "\nthrow 1;\n", 1), "changed"),
            (text[..text.len() - 40].to_owned(), "cut short"),
            (unsummed[..unsummed.len() - 40].to_owned(), "cut short"),
            (text[..200].to_owned(), "cannot be read"),
            (String::new(), "holds no entry"),
            (without_gate, "PreToolUse has none"),
            (of_another_release(&text, |code| code.replace("\"lastResort\"", "\"other\"")), "does not end"),
        ] {
            assert_fails(stage.write(file, damaged), "damaged-entry", file, words);
        }
        for sound in
            [of_another_release(&text, |code| code.replace("chunks", "parts")), unsummed, text.replace('\n', "\r\n")]
        {
            assert_eq!(check(stage.write(file, sound), &["--deny-warnings"]).code, 0, "{host}");
        }
    }
}

#[test]
fn a_script_fails_when_it_is_gone_or_damaged_and_not_for_other_words() {
    let stage = installed("cline");
    let text = stage.read(SCRIPT);
    for damaged in [text.replacen('\n', "\nexit 0\n", 1), text[..text.len() - 30].to_owned(), String::new()] {
        assert_fails(stage.write(SCRIPT, damaged), "damaged-entry", SCRIPT, "");
    }
    let earlier = text.replace("is missing", "is gone").replace("any change", "edits");
    assert_eq!(check(stage.write(SCRIPT, earlier), &["--deny-warnings"]).code, 0);
    std::fs::remove_file(stage.path(SCRIPT)).unwrap();
    assert_fails(&stage, "damaged-entry", SCRIPT, "missing");
}

#[test]
fn a_script_for_powershell_must_be_whole_unless_the_entry_is_for_sh_alone() {
    let (stage, relay) = (installed("cline"), ".cline/hooks/PreToolUse.ps1");
    let text = stage.read(relay);
    for damaged in [text.replacen('\n', "\nexit\n", 1), format!("\n{text}"), String::new()] {
        assert_fails(stage.write(relay, damaged), "damaged-entry", relay, "");
    }
    std::fs::remove_file(stage.path(relay)).unwrap();
    assert_fails(&stage, "damaged-entry", relay, "missing");

    let for_sh_alone = tenterhook_core::config::entry_ending::read(&stage.read(SCRIPT)).0.into_owned();
    assert_eq!(check(stage.write(SCRIPT, for_sh_alone), &["--deny-warnings"]).code, 0);
}

#[test]
fn the_entries_of_the_first_release_pass() {
    let stage = Stage::new();
    stage.succeeds(&["init"]);
    for host in HOSTS {
        stage.write(&entry_file(host, false), released_entry(host, false));
    }
    let done = check(&stage, &["--deny-warnings"]);
    assert!(done.code == 0 && done.stdout.contains("and 5 entries"), "{}", done.stdout);
}

#[test]
fn a_committed_switch_fails_and_a_persons_own_does_not() {
    for (host, file, setting) in [
        ("claude-code", ".claude/settings.json", r#""disableAllHooks": true"#),
        ("copilot", ".github/copilot/settings.json", r#""disableAllHooks": true"#),
        ("gemini", ".gemini/settings.json", r#""hooksConfig": {"disabled": ["tenterhook"]}"#),
        ("qwen", ".qwen/settings.json", r#""disableAllHooks": true"#),
        ("droid", ".factory/settings.json", r#""hooksDisabled": true"#),
        ("vscode", ".vscode/settings.json", r#""chat.useHooks": false"#),
        ("pi", ".pi/settings.json", r#""extensions": ["!extensions/tenterhook.js"]"#),
    ] {
        let stage = installed(host);
        let text = stage.read(file);
        let text =
            if text.is_empty() { format!("{{{setting}}}") } else { text.replacen('{', &format!("{{{setting},"), 1) };
        assert_fails(stage.write(file, text), "disabled-entry", file, "");
    }
    let stage = installed("codex");
    assert_fails(
        stage.write(".codex/config.toml", "features.hooks = false"),
        "disabled-entry",
        ".codex/config.toml",
        "",
    );

    let stage = installed("claude-code");
    stage.write(".claude/settings.local.json", json!({"disableAllHooks": true}));
    assert_eq!(check(&stage, &[]).code, 0);
}

#[test]
fn only_the_projects_own_hooks_decide_which_events_its_entry_needs() {
    let stage = installed("claude-code");
    let hooks = json!({"hooks": {"WorktreeRemove": [{"hooks": command("true")}]}});
    stage.write("~/.config/tenterhook/hooks.json", &hooks).succeeds(&["check"]);
    assert_fails(stage.write(".tenterhook/hooks.json", &hooks), "damaged-entry", JSON[0].1, "WorktreeRemove has none");
}

#[test]
fn an_entry_that_is_gone_altogether_fails_only_where_it_is_required() {
    let stage = installed("codex");
    assert_eq!(check(&stage, &["--require-entry", "codex"]).code, 0);
    stage.write(".qwen/settings.json", "{not tenterhook's").succeeds(&["uninstall"]);
    assert_eq!(check(&stage, &[]).code, 0);
    let findings = check(&stage, &["--json", "--require-entry", "codex,qwen"]).json();
    assert!(findings[0]["code"] == "missing-entry" && findings[1]["file"] == ".qwen/settings.json", "{findings}");
    assert!(check(&stage, &["--require-entry", "kimi"]).stderr.contains("no hooks from a project"));
}

#[test]
fn a_named_file_is_checked_for_its_own_entry_alone() {
    let stage = installed("codex");
    stage.write(PLUGINS[0].1, "").write(".tenterhook/hooks.json", "{}");
    assert_eq!(check(&stage, &[".codex/hooks.json"]).code, 0);
    stage.write(JSON[1].1, stage.read(JSON[1].1).replace("--event PreToolUse", "--event Stop"));
    assert_eq!(check(&stage, &["./.codex/hooks.json"]).code, 1);

    let others = JSON.iter().map(|(host, file, _)| (*host, *file)).chain(PLUGINS).chain([("cline", SCRIPT)]);
    for (host, file) in others {
        let done = check(&installed(host), &["--deny-warnings", file]);
        assert!(done.code == 0 && done.stdout.contains("1 entry"), "{file}: {}{}", done.stdout, done.stderr);
    }
}

#[test]
fn a_hook_that_asks_for_more_time_than_its_entry_has_is_named() {
    let stage = installed("claude-code");
    let found = |timeout: u64| {
        stage.hook_file("Stop", json!([{"type": "command", "command": "true", "timeout": timeout}]));
        check(&stage, &["--json"]).json()
    };
    let slow = found(900)[0].take();
    assert!(slow["code"] == "timeout-past-entry" && slow["severity"] == "warning", "{slow}");
    assert!(["900 s", "610 s"].iter().all(|part| slow["message"].to_string().contains(part)), "{slow}");
    assert_eq!(found(600), json!([]));

    stage.write(JSON[0].1, stage.read(JSON[0].1).replace("610", "1000"));
    assert_eq!(found(900), json!([]));
    stage.succeeds(&["install", "--host", "cline"]);
    assert!(found(600)[0]["message"].to_string().contains("120 s under Cline") && found(600)[0]["severity"] == "note");
}

#[test]
fn an_entry_that_was_written_by_hand_needs_only_its_gate() {
    let stage = Stage::new();
    let on = |event: &str| json!({"hooks": {event: [{"hooks": command("tenterhook hook --host codex")}]}});
    assert_eq!(check(stage.write(JSON[1].1, on("PreToolUse")), &["--deny-warnings"]).code, 0);
    assert_fails(stage.write(JSON[1].1, on("Stop")), "damaged-entry", JSON[1].1, "PreToolUse has none");
}
