//! `doctor` agrees with the agent.

use serde_json::{Value, json};

use crate::support::agent::{HOSTS, entry_file};
use crate::support::{BINARY, Stage, repository};

fn report(stage: &Stage, host: &str) -> Value {
    stage.run(&["doctor", "--json", "--host", host]).json()["agents"][0].take()
}

/// What the first release's `install` wrote.
fn released_entry(host: &str, is_users: bool) -> String {
    let name = format!("{host}{}.json", if is_users { "-user" } else { "" });
    let folder = repository().join("crates/tenterhook-cli/tests/fixtures/entries-d27280d");
    std::fs::read_to_string(folder.join(name)).unwrap().replace("@PROGRAM@", BINARY)
}

fn trusted_stage() -> Stage {
    let stage = Stage::new();
    stage.write("~/.gemini/trustedFolders.json", json!({stage.project.to_str().unwrap(): "TRUST_FOLDER"}));
    stage.write("~/.copilot/config.json", json!({"trustedFolders": [stage.project]}));
    stage.write("~/.codex/config.toml", format!("[projects.{:?}]\ntrust_level = \"trusted\"\n", stage.project));
    stage
}

#[test]
fn the_entries_of_the_first_release_are_guarded() {
    for host in ["claude-code", "codex", "gemini", "copilot", "openhands"] {
        for is_users in [false, true] {
            let stage = trusted_stage();
            stage.write(&entry_file(host, is_users), released_entry(host, is_users));
            let report = report(&stage, host);
            let problems = report["problems"].as_array().unwrap();
            if host == "codex" {
                assert!(problems.len() == 1 && problems[0].to_string().contains("/hooks"), "{report}");
            } else {
                assert!(report["guarded"] == true && problems.is_empty(), "{report}");
            }
        }
    }
}

#[test]
fn an_entry_that_lacks_part_of_its_job_is_a_problem() {
    let (stage, host) = (trusted_stage(), HOSTS[0]);
    let problems_after = |change: fn(&mut Value)| {
        let mut file: Value = serde_json::from_str(&released_entry(host, false)).unwrap();
        change(&mut file["hooks"]);
        let report = report(stage.write(&entry_file(host, false), &file), host);
        assert_eq!(report["guarded"] == true, report["problems"] == json!([]));
        report["problems"].to_string()
    };
    fn gate(hooks: &mut Value) -> &mut Value {
        &mut hooks["PreToolUse"][0]["hooks"][0]
    }
    fn reword(hooks: &mut Value, old: &str, new: &str) {
        gate(hooks)["command"] = gate(hooks)["command"].as_str().unwrap().replace(old, new).into();
    }
    type Change = fn(&mut Value);
    let changes: [(Change, &str); 11] = [
        (|hooks| hooks["Stop"] = json!([]), "Stop has none"),
        (|hooks| hooks["PreToolUse"] = json!([]), "PreToolUse has none"),
        (|hooks| hooks["PreToolUse"][0]["matcher"] = "Bash".into(), "matcher"),
        (|hooks| reword(hooks, "|| echo", "|| exit 0 # "), "does not end"),
        (|hooks| reword(hooks, "deny", "allow"), "does not end"),
        (|hooks| reword(hooks, "--event PreToolUse", "--event Stop"), "flags"),
        (|hooks| gate(hooks)["onFailure"] = "continue".into(), "settings"),
        (|hooks| gate(hooks)["async"] = true.into(), "settings"),
        (|hooks| gate(hooks)["timeout"] = 5.into(), "timeout"),
        (|hooks| gate(hooks)["timeout"] = 900.into(), "[]"),
        (|hooks| reword(hooks, "is missing", "is gone"), "[]"),
    ];
    for (change, expected) in changes {
        let problems = problems_after(change);
        assert!(problems.contains(expected), "{expected}: {problems}");
    }
}
