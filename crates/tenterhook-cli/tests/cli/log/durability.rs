use std::collections::BTreeSet;

use serde_json::json;
use tenterhook_core::audit::store::FULL;

use super::{FOLDER, append, bash, calls, files, lines, write};
use crate::support::{Done, Stage, feed};

fn hook(stage: &Stage, name: &str, id: &str, command: &str) -> Done {
    let payload = json!(bash(name, id, command).with("cwd", stage.project.to_str()));
    feed(&mut stage.command(&["hook", "--host", "claude-code", "--event", name]), payload.to_string())
}

#[test]
fn sixteen_processes_at_once_keep_every_call_across_a_rotation() {
    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "first", "ls"));
    append(&stage, (" ".repeat(1023) + "\n").repeat(FULL as usize / 1024 - 200));
    std::thread::scope(|scope| {
        for writer in 0..16 {
            let stage = &stage;
            scope.spawn(move || {
                for (number, name) in (0..4).flat_map(|number| [(number, "PreToolUse"), (number, "PostToolUse")]) {
                    let done = hook(stage, name, &format!("{writer}-{number}"), &"echo x; ".repeat(500));
                    assert_eq!((done.code, &*done.stderr), (0, ""));
                }
            });
        }
    });
    write(&stage, &bash("PostToolUse", "first", "ls"));

    assert!(files(&stage).len() > 1);
    let done = stage.run(&["log", "--json", "--status", "succeeded"]);
    assert_eq!(done.stderr, "");
    let calls = lines(&done);
    assert!(calls.iter().all(|call| call["events"] == json!(["PreToolUse", "PostToolUse"])));
    assert_eq!(calls.iter().map(|call| call["tool_use_id"].to_string()).collect::<BTreeSet<_>>().len(), 65);
}

#[test]
fn a_torn_line_costs_that_line_alone_and_is_reported() {
    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "a", "ls"));
    append(&stage, b"{\"v\":1,\"time\":\"2026-01-01T00:00:00Z\",\"host\":\"caf\xc3");
    let done = stage.run(&["log", "--json"]);
    assert_eq!(lines(&done).len(), 1);
    assert!(done.stderr.contains(".jsonl:2: this line is left out. It is incomplete"), "{}", done.stderr);

    write(&stage, &bash("PostToolUse", "a", "ls"));
    append(&stage, "{\"v\":2,\"when\":0}\n");
    assert_eq!(calls(&stage, &["tool_use_id", "status"]), json!([["a", "succeeded"]]));
    let done = stage.run(&["log", "--stats", "--json"]);
    assert_eq!(done.json()["unreadable_lines"], 2);
    assert!(done.stderr.contains("It is damaged") && done.stderr.contains("newer format"), "{}", done.stderr);
}

#[test]
fn a_log_that_an_editor_has_saved_reads_the_same() {
    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "a", "ls"));
    write(&stage, &bash("PostToolUse", "a", "ls"));
    let (before, file) = (stage.run(&["log", "--json"]).stdout, &files(&stage)[0]);
    let text = std::fs::read_to_string(file).unwrap();
    std::fs::write(file, format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))).unwrap();
    let after = stage.run(&["log", "--json"]);
    assert_eq!((after.stdout, &*after.stderr), (before, ""));
}

#[test]
fn a_log_that_cannot_be_written_warns_and_leaves_the_verdict() {
    let rule = json!({"type": "rule", "commands": ["rm"], "decision": "deny", "reason": "Not that."});
    let not_a_folder = |stage: &Stage| _ = stage.write(FOLDER, "");
    #[cfg(target_os = "linux")]
    let full_disk = |stage: &Stage| {
        write(stage, &bash("PreToolUse", "first", "ls"));
        let file = &files(stage)[0];
        std::fs::remove_file(file).and_then(|()| std::os::unix::fs::symlink("/dev/full", file)).unwrap();
    };
    let troubles: &[&dyn Fn(&Stage)] = &[
        &not_a_folder,
        #[cfg(target_os = "linux")]
        &full_disk,
    ];
    for trouble in troubles {
        let stage = Stage::new();
        stage.write(".tenterhook/hooks.json", json!({"hooks": {"PreToolUse": [{"hooks": [rule]}]}}));
        trouble(&stage);
        for (command, decision) in [("rm x", json!("deny")), ("ls", json!(null))] {
            let done = hook(&stage, "PreToolUse", command, command);
            assert_eq!((done.code, &done.json()["hookSpecificOutput"]["permissionDecision"]), (0, &decision));
            assert!(done.stdout.contains("not in the audit log"), "{}", done.stdout);
        }
    }
}

#[test]
#[cfg(unix)] // ulimit.
fn a_limit_on_the_size_of_files_does_not_kill_the_writer() {
    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "a", "ls"));
    append(&stage, "\n".repeat(100_000));
    let script = "ulimit -f 64; exec tenterhook hook --host claude-code --event PreToolUse";
    let done = feed(stage.program("sh").args(["-c", script]), json!(bash("PreToolUse", "b", "ls")).to_string());
    assert!(done.code == 0 && done.stdout.contains("not in the audit log"), "{}: {}", done.code, done.stdout);
}

#[test]
fn a_writer_that_never_lets_go_of_the_lock_holds_nobody_up() {
    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "a", "ls"));
    let held = std::fs::File::open(&files(&stage)[0]).unwrap();
    held.lock().unwrap();
    append(&stage, "{\"v\":1,");
    write(&stage, &bash("PostToolUse", "a", "ls"));
    assert_eq!(calls(&stage, &["status"]), json!([["succeeded"]]));
}

#[test]
#[cfg(unix)] // Modes.
fn only_the_owner_can_read_the_log() {
    use std::os::unix::fs::PermissionsExt;

    let stage = Stage::new();
    hook(&stage, "PreToolUse", "a", "ls");
    stage.run(&["log", "--html", "page.html"]);
    let modes = [stage.path(FOLDER), files(&stage).remove(0), stage.path("page.html")];
    assert_eq!(modes.map(|path| path.metadata().unwrap().permissions().mode() & 0o777), [0o700, 0o600, 0o600]);
}

#[test]
fn the_user_can_switch_the_log_off_and_a_project_cannot() {
    let stage = Stage::new();
    stage.write(".tenterhook/log.json", r#"{"enabled": false}"#);
    hook(&stage, "PreToolUse", "a", "ls");
    stage.write("~/.config/tenterhook/log.json", "\u{feff}// quiet\r\n{\"enabled\": false,}");
    hook(&stage, "PreToolUse", "b", "ls");
    assert_eq!(calls(&stage, &["tool_use_id"]), json!([["a"]]));
    assert!(stage.run(&["log"]).stderr.contains("switched off"));
}

#[test]
fn old_files_go_unless_the_settings_keep_them_or_are_flawed() {
    let days_ago = |days: i64| (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days)).strftime("%F");
    let names = [5, 20, 40].map(|days| format!("{FOLDER}/{}.000.jsonl", days_ago(days)));
    for (settings, kept, warning) in [
        ("", [true, true, false], ""),
        (r#"{"retentionDays": 10}"#, [true, false, false], ""),
        (r#"{"retentionDays": null}"#, [true; 3], ""),
        (r#"{"retentionDays": "90"}"#, [true; 3], "must be a whole number"),
        (r#"{"retention": 90}"#, [true; 3], "`retention` is no setting"),
        ("{\n\"retentionDays\" 90}", [true; 3], "log.json: line 2"),
    ] {
        let stage = Stage::new();
        stage.write("~/.config/tenterhook/log.json", settings).write(&format!("{FOLDER}/2001-01-01.jsonl"), "mine");
        names.iter().for_each(|name| _ = stage.write(name, ""));
        let done = hook(&stage, "PreToolUse", "a", "ls");
        assert!(done.stdout.contains(warning), "{settings}: {}", done.stdout);
        assert_eq!(names.each_ref().map(|name| stage.path(name).exists()), kept, "{settings}");
        assert_eq!(stage.read(&format!("{FOLDER}/2001-01-01.jsonl")), "mine");
        assert_eq!(calls(&stage, &["tool_use_id"]), json!([["a"]]));
    }
}

#[test]
fn stats_pair_calls_across_the_parts_that_threads_read() {
    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "the-id", &"x".repeat(2000)));
    write(&stage, &bash("PostToolUse", "the-id", &"x".repeat(2000)));
    let text = std::fs::read_to_string(&files(&stage)[0]).unwrap();
    let (call, result) = text.split_at(text.find('\n').unwrap() + 1);
    let numbered = |line: &str, number: u32| line.replace("the-id", &number.to_string());
    let lagging = (200..3000).flat_map(|number| [numbered(call, number), numbered(result, number - 200)]);
    append(&stage, (0..200).map(|number| numbered(call, number)).chain(lagging).collect::<String>());
    let stats = stage.run(&["log", "--stats", "--json"]).json();
    assert_eq!([&stats["calls"], &stats["statuses"]["unfinished"], &stats["unreadable_lines"]], [3001, 200, 0]);
}
