//! What somebody without tenterhook is told, in the default words and in the team's.

use serde_json::Value;

use crate::other_entries::through_plugin;
use crate::support::{Stage, feed, files_in};

/// Each agent with an entry of its own, and the file with its gate.
const GATES: [(&str, &str); 15] = [
    ("claude-code", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("copilot", ".github/hooks/tenterhook.json"),
    ("openhands", ".openhands/hooks.json"),
    ("cursor", ".cursor/hooks.json"),
    ("vscode", ".github/hooks/tenterhook-vscode.json"),
    ("grok", ".grok/hooks/tenterhook.json"),
    ("qwen", ".qwen/settings.json"),
    ("droid", ".factory/hooks.json"),
    ("opencode", ".opencode/plugins/tenterhook.js"),
    ("kilo", ".kilo/plugins/tenterhook.js"),
    ("pi", ".pi/extensions/tenterhook.js"),
    ("cline", ".cline/hooks/PreToolUse.zsh"),
    ("kimi", "~/.kimi-code/config.toml"),
];

const PLAIN: &str = "Run `brew install acme/tap/tenterhook`; it's at https://wiki.example/a, or in #tools.";
const ODD: &str = "'; touch ran; ' \"$(touch ran)\" `touch ran` $HOME ${HOME} %s \\n \\\\srv\\c /* ’ */ ''' \"\"\"\n];\n\u{2028}é || --event Stop #";

fn install(stage: &Stage, more: &[&str]) {
    let hosts: Vec<String> = GATES[..14].iter().map(|(host, _)| format!("--host={host}")).collect();
    let hosts: Vec<&str> = hosts.iter().map(String::as_str).collect();
    stage.succeeds(&[&["install"], hosts.as_slice(), more].concat());
    stage.succeeds(&[&["install", "--user", "--host=kimi"], more].concat());
}

fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values().flat_map(strings_in).collect(),
        _ => value.as_str().into_iter().collect(),
    }
}

/// All that the agent gets from its gate where there is no tenterhook.
fn told(stage: &Stage, host: &str, file: &str, shell: &str) -> String {
    let text = stage.read(file).replace(crate::support::BINARY, "tenterhook");
    if file.ends_with(".js") {
        let copy = stage.write("~/plugin.mjs", text.replace("[\"tenterhook\"", "[\"/nowhere/tenterhook\""));
        return through_plugin(copy, if host == "pi" { host } else { "opencode" }, "~/plugin.mjs", "ls")["refusal"]
            .as_str()
            .unwrap()
            .to_owned();
    }
    let settings = match host {
        "cline" => Value::from(text),
        "kimi" => toml::from_str(&text).unwrap(),
        _ => serde_json::from_str(&text).unwrap(),
    };
    let is_gate = |line: &&str| {
        ["PreToolUse", "preToolUse", "BeforeTool"].iter().any(|it| line.contains(&format!("--event {it} ")))
    };
    let line = strings_in(&settings).into_iter().find(is_gate).unwrap();
    assert!(!line.contains("$H") && !line.contains("${") && !line.contains("//"), "an agent would rewrite {line}");
    if host == "cursor" {
        // It quotes the command of a hook that failed.
        return shlex::split(line).unwrap().pop().unwrap();
    }
    let reply = feed(stage.program(shell).args(["-c", line]).env("PATH", "/nowhere"), "{}").reply();
    strings_in(&reply).join("\n")
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn the_teams_words_reach_a_teammate_as_they_were_written() {
    for words in [PLAIN, ODD] {
        let stage = Stage::new();
        install(&stage, &["--how-to-get", words]);
        for (host, file) in GATES {
            for shell in ["/bin/sh", "/bin/bash"] {
                let told = told(&stage, host, file, shell);
                assert!(
                    told.contains(words) && told.contains("is missing") && !told.contains("cargo"),
                    "{host}: {told}"
                );
            }
        }
        assert!(!stage.path("ran").exists());
        assert!(stage.succeeds(&["check", "--deny-warnings"]).contains("14 entries: no faults"));
        let report = stage.run(&["doctor"]).stdout;
        assert!(!report.contains("not the newest") && !report.contains("out of date"), "{report}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn the_words_stay_until_they_are_taken_back_and_a_new_entry_gets_them() {
    let stage = Stage::new();
    let files = || files_in(&stage.project).iter().map(|file| std::fs::read(file).unwrap()).collect::<Vec<_>>();
    install(&stage, &[]);
    let with_the_default_words = files();
    for (host, file) in GATES {
        assert!(told(&stage, host, file, "/bin/sh").contains("cargo install --path crates/tenterhook-cli in a clone"));
    }

    install(&stage, &["--how-to-get", ODD]);
    let with_the_teams = files();
    install(&stage, &[]);
    assert!(files() == with_the_teams && told(&stage, "kimi", GATES[14].1, "/bin/sh").contains(ODD));
    stage.succeeds(&["uninstall", "--host=codex"]);
    stage.succeeds(&["install", "--host=codex"]);
    assert!(told(&stage, "codex", GATES[1].1, "/bin/sh").contains(ODD));

    install(&stage, &["--how-to-get", ""]);
    let sorted = |mut files: Vec<Vec<u8>>| {
        files.sort();
        files
    };
    assert!(sorted(files()) == sorted(with_the_default_words));
}

#[test]
fn words_that_cannot_stand_in_a_command_are_refused() {
    let stage = Stage::new();
    for (words, cause) in [("a".repeat(501), "at most 500"), ("\x1b[2J".to_owned(), "control character")] {
        let done = stage.run(&["install", "--host", "codex", "--how-to-get", &words]);
        assert!(done.code != 0 && done.stderr.contains(cause) && !stage.path(".codex").exists(), "{}", done.stderr);
    }
}
