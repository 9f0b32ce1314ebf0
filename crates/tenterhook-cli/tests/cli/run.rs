//! `tenterhook run` as a person or a script meets it.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{BINARY, Stage, feed, spawn};

fn stage_with(handler: Value) -> Stage {
    let stage = Stage::new();
    stage.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}));
    stage
}

fn stage(command: &str) -> Stage {
    stage_with(json!({"type": "command", "name": "guard", "command": command}))
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn it_shows_what_each_hook_said_and_what_the_agent_would_do() {
    let stage = stage("if grep -q -- --force; then echo No force. >&2; exit 2; fi");
    stage.write(".openhands/hooks.json", json!({"pre_tool_use": [{"hooks": [{"command": "exit 1"}]}]}));
    stage.write("src/file", "");
    let done = feed(stage.command(&["run", "--bash", "git push --force"]).current_dir(stage.path("src")), "");
    assert_eq!(done.code, 2);
    for text in
        ["guard  .claude/settings.json, exit 2", "No force.", ".openhands/hooks.json, exit 1", "block: the agent"]
    {
        assert!(done.stdout.contains(text), "{}", done.stdout);
    }
    let done = stage.run(&["run", "--bash", "git push"]);
    assert!(done.code == 0 && done.stdout.contains("exit 1 does not block"), "{}", done.stdout);
}

#[test]
fn the_verdict_has_the_promised_keys() {
    let verdict = stage("exit 1").run(&["run", "--json", "--read", ".env"]).json();
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(
        keys(&verdict),
        "event tool_use_id decision reason halt for_model for_user updated_input updated_output extras hooks warnings"
    );
    assert_eq!(keys(&verdict["hooks"][0]), "name source outcome failure decision reason exit_code duration_ms");
    assert_eq!(keys(&verdict["warnings"][0]), "code message");
}

fn call(input: &str) -> String {
    format!("{{\"hook_event_name\": \"PreToolUse\",\r\n\"tool_name\": \"Bash\", \"tool_input\": {input}}}")
}

#[test]
fn an_unreadable_event_gives_one_line_and_exit_1() {
    let stage = stage("exit 2");
    for (payload, cause) in [
        (String::new(), "empty"),
        ("{\"hook_event_name\": ".into(), "not valid JSON"),
        ("[]".into(), "not a JSON object"),
        ("{}".into(), "has no name"),
        (r#"{"event_type": "PreToolUse"}"#.into(), "`tool_name`"),
        (call(&("[".repeat(127) + &"]".repeat(127))), "limit of 127 levels"),
        (" ".repeat((64 << 20) + 1), "limit of 64 MiB"),
    ] {
        let done = feed(&mut stage.command(&["run", "--json"]), payload);
        assert_eq!((done.code, done.stdout.as_str(), done.stderr.lines().count()), (1, "", 1), "{}", done.stderr);
        assert!(done.stderr.contains(cause), "{}", done.stderr);
    }
    for flags in [&["--nonsense"][..], &["--event", "PreToolUse"], &["--event", "Stop", "--config", "missing.json"]] {
        assert_eq!(stage.run(&[&["run"], flags].concat()).code, 1, "{flags:?}");
    }
}

#[test]
fn an_event_within_the_limits_is_judged_however_it_was_written() {
    let stage = stage("exit 2");
    let deep = call(&("[".repeat(126) + &"]".repeat(126)));
    let large = call(&format!("\"{}\"", "x".repeat((64 << 20) - 100)));
    for payload in [format!("\u{feff}{}", call(r#"{"command": "\ud83d"}"#)), deep, large] {
        assert_eq!(feed(&mut stage.command(&["run", "--json"]), payload).code, 2);
    }
}

#[test]
fn control_characters_are_shown_and_not_obeyed() {
    let stage = stage(r"printf '\033]0;out\007'; printf 'a\033[2J\rb\302\233' >&2; exit 2");
    stage.write(".claude/settings.local.json", json!({"hooks": {"Stop": [{"hooks": [{"type": "\u{1b}[1A"}]}]}}));
    let shown = feed(stage.command(&["run", "--bash", "ls \u{1b}[8m\u{202e}"]).env("CLICOLOR_FORCE", "1"), "").stdout;
    for text in [r"\u{1b}]0;out\u{7}", r"a\u{1b}[2J\rb\u{9b}", r"ls \u{1b}[8m\u{202e}", r"\u{1b}[1A"] {
        assert!(shown.contains(text), "{shown}");
    }
}

#[test]
fn colour_is_for_terminals_and_no_color_ends_it() {
    let stage = stage("exit 2");
    let is_coloured = |vars: &[&str]| {
        let mut command = stage.command(&["run", "--bash", "ls"]);
        feed(command.envs(vars.iter().map(|name| (name, "1"))), "").stdout.contains('\u{1b}')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured), [false, true, false]);
}

#[test]
#[cfg(unix)] // Signals.
fn ctrl_c_and_its_kin_end_the_hooks_tree() {
    for (signal, code) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        let stage = stage("trap '' INT TERM HUP; sleep 600 & echo $$ $! >pids; wait");
        let mut child = spawn(&mut stage.command(&["run", "--bash", "ls"]));
        let kill = |args: String| feed(stage.program("sh").args(["-c", &format!("kill {args}")]), "").code == 0;
        eventually(|| stage.read("pids").ends_with('\n'));
        assert!(kill(format!("-{signal} {}", child.id())));
        assert_eq!(child.wait().unwrap().code(), Some(code));
        for pid in stage.read("pids").split_whitespace() {
            eventually(|| stage.read(&format!("/proc/{pid}/stat")).contains(") Z ") || !kill(format!("-0 {pid}")));
        }
    }
}

#[test]
#[expect(unsafe_code, reason = "std cannot set a signal's disposition")]
#[cfg(unix)] // Signals.
fn a_parent_that_ignores_sigchld_costs_no_exit_code() {
    use std::os::unix::process::CommandExt;
    let stage = stage("exit 2");
    let mut command = stage.command(&["run", "--bash", "ls"]);
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            Ok(())
        })
    };
    assert_eq!(feed(&mut command, "").code, 2);
}

#[test]
fn an_async_hook_finishes_after_the_command_has_gone() {
    let command = "n=0; until [ -e go ] || [ $((n += 1)) = 600 ]; do sleep 0.1; done; echo unheard; cat >event";
    let stage = stage_with(json!({"type": "command", "command": command, "async": true}));
    assert_eq!(stage.run(&["run", "--json", "--bash", "ls"]).json()["hooks"][0]["outcome"], "background");
    assert_eq!(stage.read("event"), "");
    stage.write("go", "");
    eventually(|| stage.read("event").contains(r#""command":"ls""#));
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash cannot start a child")]
fn hooks_that_start_agents_are_refused_past_a_small_depth() {
    let stage = stage(&format!("echo >>levels; [ $(wc -l <levels) -gt 9 ] || '{BINARY}' run --json --bash ls >>inner"));
    assert_eq!(stage.run(&["run", "--bash", "ls"]).code, 0);
    assert_eq!(stage.read("levels").len(), 4);
    assert!(stage.read("inner").lines().next().unwrap().contains("4 levels deep"));
}

#[test]
fn entries_that_start_tenterhook_are_skipped() {
    let verdict = stage("tenterhook hook --host claude-code").run(&["run", "--json", "--bash", "ls"]).json();
    assert_eq!(verdict["hooks"], json!([]));
}

#[test]
fn a_reader_that_has_gone_does_not_turn_a_block_into_a_success() {
    let stage = stage("until [ -e go ]; do sleep 0.01; done; exit 2");
    let mut child = spawn(&mut stage.command(&["run", "--bash", "ls"]));
    drop(child.stdout.take());
    stage.write("go", "");
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, bash puts a warning of its own into the reason")]
fn the_readmes_first_command_shows_a_block_by_the_example_project() {
    let (stage, example) = (Stage::new(), crate::support::repository().join("examples/existing-hooks"));
    let done = feed(stage.command(&["run", "--bash", "git push --force"]).current_dir(example), "");
    assert_eq!(done.code, 2);
    for line in ["block      guard.sh", "passed     no sudo", "to model   Force pushes rewrite shared history."] {
        assert!(done.stdout.contains(line), "{}", done.stdout);
    }
}

#[test]
fn every_command_has_examples_in_its_help_and_is_completed() {
    let stage = Stage::new();
    let (help, completions) = (stage.succeeds(&["--help"]), stage.succeeds(&["completions", "bash"]));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|command| *command != "help").collect();
    assert!(commands.len() > 10);
    for command in commands {
        assert!(stage.succeeds(&[command, "--help"]).contains("Example"), "{command}");
        assert!(completions.contains(command), "{command}");
    }
}
