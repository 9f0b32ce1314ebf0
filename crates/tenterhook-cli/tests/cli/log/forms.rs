use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use tenterhook::Event;

use super::{FOLDER, Running, append, bash, blocked_by, lines, read_version_1, write, write_as};
use crate::support::{Stage, spawn};

fn ids(args: &[&str]) -> String {
    let calls = lines(&read_version_1(&[args, &["--json"]].concat()));
    calls
        .iter()
        .map(|call| call["tool_use_id"].as_str().unwrap().rsplit('_').next().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_version_1_log_is_read_in_full() {
    let done = read_version_1(&["--json"]);
    assert_eq!(done.stderr, "");
    let calls = lines(&done);
    let statuses: Vec<_> = calls.iter().map(|call| call["status"].as_str().unwrap()).collect();
    assert_eq!(
        statuses.join(" "),
        "finished finished succeeded succeeded succeeded blocked failed succeeded succeeded succeeded unfinished"
    );
    let expected = json!({
        "tool_use_id": "toolu_install", "session_id": "7c1e5b0a-52d4-4f0e-9a63-0b8f3e21d9c4", "host": "claude-code",
        "tool_name": "Bash", "tool_input": {"command": "npm install"}, "updated_input": {"command": "pnpm install"},
        "decision": "allow", "duration_ms": 8200.0, "result": {"stdout": "Done in 8.1s", "stderr": ""},
        "events": ["PreToolUse", "PermissionRequest", "PostToolUse"],
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&calls[7][key], value, "{key}");
    }
    let stats = read_version_1(&["--stats", "--json"]).json();
    let expected = json!({"succeeded": 6, "failed": 1, "finished": 2, "blocked": 1, "unfinished": 1});
    assert_eq!((&stats["statuses"], &stats["paused"], &stats["hooks"][1]["runs"]), (&expected, &json!(1), &json!(3)));
    // This call went past midnight, into another file, and its agent gives no duration.
    assert_eq!((&calls[3]["duration_ms"], &calls[3]["pairing_guessed"]), (&json!(2500.0), &json!(true)));
}

#[test]
fn the_table_shows_blocks_failing_hooks_and_pauses() {
    let expected = "\
TIME                 HOST         SESSION   ID        STATUS          TOOK  CALL
2026-03-02 09:00:02  claude-code  3e21d9c4  olu_read  succeeded      12 ms  Read /project/src/app.ts
2026-03-02 09:00:07  claude-code  3e21d9c4  olu_push  blocked               Bash git push --force
                                                      └ by no force push: Force pushes rewrite shared history.
2026-03-02 09:00:10  claude-code  3e21d9c4  olu_test  failed         3.4 s  Bash API_KEY=[masked] npm test
2026-03-02 09:00:16  claude-code  3e21d9c4  _install  succeeded      8.2 s  Bash pnpm install
                                                      └ rewritten by a hook
2026-03-02 09:00:30  claude-code  3e21d9c4  olu_edit  succeeded      25 ms  Edit /project/src/app.ts
                                                      └ the hook format.sh failed
2026-03-02 09:01:00  tenterhook                       pause                 Pause no hooks for 5 min in /project
2026-03-02 09:01:10  claude-code  3e21d9c4  u_paused  succeeded      1.2 s  Bash git push --force
                                                      └ hooks were paused
2026-03-02 09:10:00  claude-code  3e21d9c4  u_deploy  unfinished            Bash ./deploy.sh
";
    assert_eq!(read_version_1(&["--since", "2026-03-02 09:00"]).stdout, expected);
    assert!(read_version_1(&["--all"]).stdout.contains("UserPromptSubmit prompt: Fix the failing test"));
}

#[test]
fn filters_narrow_the_calls() {
    for (args, expected) in [
        (&["--status", "blocked,failed"][..], "push test"),
        (&["--host", "codex"], "outer inner"),
        (&["--tool", "read", "--tool", "Edit"], "read edit"),
        (&["--session", "3e21d9c4", "--last", "2"], "paused deploy"),
        (&["--session", "7c1e5b0a", "--until", "2026-03-02T10:00:06+01:00"], "read"),
        (&["--since", "2026-03-01 12:00", "--until", "2026-03-02"], "one two"),
        (&["--since", "2026-03-02", "--host", "gemini"], ""),
        (&["--since", "1h"], ""),
    ] {
        assert_eq!(ids(args), expected, "{args:?}");
    }
    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "a", "ls"));
    for age in ["30m", "2h", "7d", "1 week ago"] {
        assert_eq!(lines(&stage.run(&["log", "--json", "--since", age])).len(), 1);
    }
    let done = stage.run(&["log", "--since", "soon"]);
    assert!(done.code == 1 && done.stderr.contains("give an age such as"), "{}", done.stderr);
}

#[test]
fn one_call_is_shown_in_full_by_its_id_or_its_short_form() {
    let done = read_version_1(&["olu_push"]);
    for part in
        ["blocked  Bash git push --force", "id         toolu_push", "blocked by no force push", "shared history"]
    {
        assert!(done.stdout.contains(part), "{part}: {}", done.stdout);
    }
    assert!(read_version_1(&["nothing"]).stderr.contains("has the id `nothing`"));

    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "a", "ls"));
    write(&stage, &bash("PreToolUse", "a", "pwd").with("session_id", "t"));
    let done = stage.run(&["log", "a"]);
    assert!(done.code == 1 && done.stderr.contains("names several calls"), "{}", done.stderr);
    assert_eq!(stage.run(&["log", "a", "--session", "t", "--json"]).json()["subject"], "pwd");
}

#[test]
fn stats_put_the_failing_hook_first_and_give_percentiles() {
    let stage = Stage::new();
    let hook = |name, outcome, ms: u32| json!({"name": name, "source": "f", "outcome": outcome, "duration_ms": ms});
    for number in 1..=100 {
        let hooks = [hook("slow", "passed", 20 * number), hook("once", "skipped", 0)];
        write_as(&stage, "h", &bash("PreToolUse", &number.to_string(), "ls"), json!({"hooks": hooks}));
    }
    write_as(&stage, "h", &bash("PreToolUse", "x", "ls"), blocked_by("guard", "no"));
    write_as(&stage, "h", &Event::new("Stop"), json!({"hooks": [hook("notify", "failed", 3)]}));

    let stats = stage.run(&["log", "--stats", "--json"]).json();
    assert_eq!((&stats["calls"], &stats["statuses"]["blocked"]), (&json!(101), &json!(1)));
    let counts = |hook: &Value| json!([hook["name"], hook["runs"], hook["failures"], hook["blocks"]]);
    let counts: Value = stats["hooks"].as_array().unwrap().iter().map(counts).collect();
    assert_eq!(counts, json!([["notify", 1, 1, 0], ["slow", 100, 0, 0], ["guard", 1, 0, 1]]));
    for (key, exact) in [("p50_ms", 1000.0), ("p95_ms", 1900.0)] {
        assert!((stats["hooks"][1][key].as_f64().unwrap() / exact - 1.0).abs() < 0.01, "{stats}");
    }
    let text = stage.run(&["log", "--stats"]).stdout;
    assert!(text.contains("f  always fails\n") && text.contains("f  slow\n"), "{text}");
}

#[test]
fn control_characters_are_shown_and_not_obeyed() {
    let (stage, text) = (Stage::new(), "a\u{1b}[2J\r\u{9b}\u{202e}b");
    let event = bash("PreToolUse", text, text).with("session_id", text).with("tool_name", text).with("cwd", text);
    write_as(&stage, text, &event, blocked_by(text, text));
    for args in [&["log"][..], &["log", text], &["log", "--stats"]] {
        let shown = stage.run(args).stdout;
        assert!(shown.contains(r"a\u{1b}[2J\r\u{9b}\u{202e}b"), "{shown}");
        assert!(!shown.contains(['\u{1b}', '\r', '\u{9b}', '\u{202e}']), "{shown}");
    }
}

#[test]
fn an_empty_log_is_no_error_but_a_wrong_folder_is() {
    let stage = Stage::new();
    let done = stage.run(&["log"]);
    assert!(done.code == 0 && done.stdout.is_empty() && done.stderr.contains("Found no calls"), "{}", done.stderr);
    assert_eq!(stage.run(&["log", "--dir", "nowhere"]).code, 1);
}

#[test]
fn follow_shows_each_call_once_as_it_ends_also_in_a_new_file() {
    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "running", "ls"));
    write_as(&stage, "claude-code", &bash("PreToolUse", "earlier", "ls"), blocked_by("guard", "no"));
    let line = |id| {
        let time = jiff::Timestamp::now().to_string();
        json!({"v": 1, "time": time, "host": "h", "event": "PostToolUse", "tool_use_id": id, "ending": "finished"})
            .to_string()
            + "\n"
    };
    let slow = line("slow");
    append(&stage, &slow[..30]);

    let mut follower = Running(spawn(&mut stage.command(&["log", "--follow", "--json"])));
    let mut shown = BufReader::new(follower.0.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&shown.next().unwrap().unwrap()).unwrap();
    assert_eq!(next()["tool_use_id"], "earlier");
    append(&stage, &slow[30..]);
    assert_eq!(next()["tool_use_id"], "slow");
    write(&stage, &bash("PostToolUse", "running", "ls"));
    assert_eq!(next()["events"], json!(["PreToolUse", "PostToolUse"]));
    stage.write(&format!("{FOLDER}/2999-01-01.000.jsonl"), line("rotated"));
    assert_eq!(next()["tool_use_id"], "rotated");
}
