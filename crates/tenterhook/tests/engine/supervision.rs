//! What goes wrong with hooks' processes in other engines. No test here times anything: a hook that must not be waited
//! for sleeps for ten minutes, and is then seen to be alive or gone.

#![expect(unsafe_code, reason = "signals and fork handlers have no safe interface")]

use std::time::Duration;

use serde_json::json;
use tenterhook::{Decision, Engine, Event, FailureKind, Outcome, block_on};

use crate::scene::{Scene, alone, codes, config, event, eventually, print, sh, specific, with};

const GATE: &str = "PreToolUse";

fn large_event() -> Event {
    Event::pre_tool_use("Write", json!({"file_path": "a", "content": "x".repeat(1 << 20)}))
}

/// Whether the process runs. An orphan that its new parent has not reaped does not.
pub fn is_alive(pid: &str) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    // SAFETY: takes no pointers, and signal 0 is only a question.
    !stat.contains(") Z ") && unsafe { libc::kill(pid.parse().unwrap(), 0) == 0 }
}

fn end(pid: &str) {
    // SAFETY: takes no pointers.
    unsafe { libc::kill(pid.parse().unwrap(), libc::SIGKILL) };
}

/// A hook that ignores TERM, with a child, an orphan and, where there is `setsid`, a child in a session of its own.
const STUBBORN: &str = r#"trap '' TERM; sleep 600 & all="$$ $! $(sleep 600 >/dev/null & echo $!)"
    if command -v setsid; then setsid sh -c 'echo $$ >left; exec sleep 600' & until [ -s left ]; do sleep 0.01; done; all="$all $(cat left)"; fi
    echo $all >pids; wait"#;

fn assert_all_end(scene: &Scene) {
    scene.await_line("pids").split(' ').for_each(|pid| eventually("a process to end", || !is_alive(pid)));
}

fn has_grown(scene: &Scene) -> bool {
    scene.path("pids").metadata().is_ok_and(|file| file.len() > 0)
}

async fn until_started(scene: &Scene) {
    while !has_grown(scene) {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

#[test]
fn one_deadline_covers_an_event_that_is_never_read() {
    let scene = Scene::new();
    let verdict = scene.engine(GATE, json!([with(sh("sleep 600"), "timeout", 0.2)])).run_blocking(&large_event());
    assert_eq!((verdict.hooks[0].failure, verdict.decision), (Some(FailureKind::Timeout), Decision::Proceed));
}

#[test]
fn a_closed_stdin_is_no_failure_and_raises_no_sigpipe() {
    alone(|| {
        // SAFETY: takes no pointers. A program in C starts with this disposition, under which SIGPIPE ends it.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        let scene = Scene::new();
        let verdict = scene.engine(GATE, json!([sh("exit 0"), sh("exec <&-; sleep 0.2")])).run_blocking(&large_event());
        assert_eq!([verdict.hooks[0].outcome, verdict.hooks[1].outcome], [Outcome::Passed; 2]);
    });
}

#[test]
fn a_hook_gets_sigpipe_though_its_parent_ignores_it() {
    assert_eq!(Scene::new().verdict(GATE, sh("kill -PIPE $$")).hooks[0].failure, Some(FailureKind::Signal));
}

#[test]
fn all_three_pipes_are_served_together() {
    let scene = Scene::new();
    let hook = sh("yes | head -c 3000000 >&2; yes | head -c 300000; cat >event; exit 2");
    let verdict = scene.engine(GATE, json!([hook])).run_blocking(&large_event());
    assert!(verdict.is_blocked());
    assert_eq!((verdict.hooks[0].stdout.len(), verdict.hooks[0].stderr.len()), (300_000, 1 << 20));
    assert_eq!(&scene.json("event")["tool_input"], large_event().tool_input());
}

#[test]
fn a_child_that_keeps_stdout_is_not_waited_for_and_lives_on() {
    let scene = Scene::new();
    let verdict = scene.verdict(GATE, sh("sleep 600 & echo $! >pids; echo no >&2; exit 2"));
    let child = scene.await_line("pids");
    assert!(is_alive(&child));
    end(&child);
    assert_eq!(verdict.for_model, ["no"]);
}

#[test]
fn a_timeout_ends_the_whole_tree_in_both_dialects() {
    for add in [tenterhook::Builder::settings, tenterhook::Builder::openhands] {
        // On a loaded machine the time may be over before the tree has grown.
        let grown = [1, 4, 16, 64].into_iter().find_map(|seconds| {
            let scene = Scene::new();
            let engine = add(scene.builder(), config(GATE, json!([with(sh(STUBBORN), "timeout", seconds)]))).build();
            assert_eq!(engine.run_blocking(&event(GATE)).hooks[0].failure, Some(FailureKind::Timeout));
            has_grown(&scene).then_some(scene)
        });
        assert_all_end(&grown.unwrap());
    }
}

#[test]
fn dropping_a_run_ends_the_whole_tree() {
    let scene = Scene::new();
    let (engine, event) = (scene.engine(GATE, json!([sh(STUBBORN)])), event(GATE));
    block_on(async {
        tokio::select! {
            verdict = engine.run(&event) => panic!("{verdict:?}"),
            () = until_started(&scene) => {}
        }
    });
    assert_all_end(&scene);
}

#[tokio::test]
async fn aborting_a_task_ends_the_whole_tree() {
    let scene = Scene::new();
    let engine = scene.engine(GATE, json!([sh(STUBBORN)]));
    let task = tokio::spawn(async move { engine.run(&event(GATE)).await });
    until_started(&scene).await;
    task.abort();
    assert!(task.await.unwrap_err().is_cancelled());
    assert_all_end(&scene);
}

#[test]
#[cfg(target_os = "linux")]
fn no_zombie_and_no_descriptor_is_left() {
    alone(|| {
        let scene = Scene::new();
        let missing = with(sh("./missing"), "args", json!([]));
        let timed_out = with(sh("trap '' TERM; sleep 600"), "timeout", 0.05);
        let hooks = json!([sh("true"), sh("kill -KILL $$"), missing, timed_out, with(sh(":"), "async", true)]);
        let engine = scene.engine(GATE, hooks);
        let open = || std::fs::read_dir("/proc/self/fd").unwrap().count();
        block_on(async {});
        let before = open();
        for _ in 0..5 {
            assert_eq!(engine.run_blocking(&large_event()).hooks.len(), 5);
            let _ = block_on(async { tokio::time::timeout(Duration::from_millis(5), engine.run(&event(GATE))).await });
        }
        assert_eq!(open(), before);
        // SAFETY: all zeros is a valid `siginfo_t`. With these flags the call reaps nothing, and fails if there is no child.
        eventually("no child", || unsafe {
            libc::waitid(libc::P_ALL, 0, &mut std::mem::zeroed(), libc::WEXITED | libc::WNOHANG | libc::WNOWAIT) == -1
        });
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_timeout_also_ends_the_children_that_are_being_started_at_that_moment() {
    let scene = Scene::new();
    let forks = "for i in $(seq 500); do setsid sh -c 'echo $$ >>pids; exec sleep 600' & sleep 0.001; done; wait";
    for _ in 0..5 {
        assert_eq!(scene.verdict(GATE, with(sh(forks), "timeout", 0.1)).hooks[0].failure, Some(FailureKind::Timeout));
    }
    let pids = std::fs::read_to_string(scene.path("pids")).unwrap_or_default();
    pids.lines().for_each(|pid| eventually("a process to end", || !is_alive(pid)));
}

/// Reads stdin to its end, and then waits until `count` hooks have done so.
fn meet(count: usize) -> String {
    format!("cat >/dev/null; echo >>met; until [ $(wc -l <met) -ge {count} ]; do sleep 0.05; done")
}

#[test]
fn hooks_side_by_side_each_see_the_end_of_stdin() {
    let hooks = (0..20).map(|number| with(sh(&format!("{} # {number}", meet(20))), "timeout", 60)).collect();
    let verdict = Scene::new().engine(GATE, hooks).run_blocking(&large_event());
    assert_eq!(verdict.hooks.iter().map(|hook| hook.outcome).collect::<Vec<_>>(), [Outcome::Passed; 20]);
}

#[test]
fn many_events_run_at_once() {
    let scene = Scene::new();
    let (engine, event) = (scene.engine(GATE, json!([with(sh(&meet(20)), "timeout", 60)])), event(GATE));
    let verdicts = block_on(futures_util::future::join_all((0..20).map(|_| engine.run(&event))));
    assert!(verdicts.iter().all(|verdict| verdict.hooks[0].outcome == Outcome::Passed));
}

#[test]
fn a_timeout_starts_when_its_hook_starts() {
    let scene = Scene::new();
    let chain = config(GATE, json!([sh("sleep 1.2"), with(sh("sleep 600"), "timeout", 1)]));
    let verdict = scene.builder().openhands(chain).build().run_blocking(&event(GATE));
    assert!(verdict.hooks[1].duration_ms >= 1000.0, "{verdict:?}");
}

#[test]
fn a_signal_is_a_failure_with_its_name() {
    let hook = &Scene::new().verdict(GATE, sh("kill -KILL $$")).hooks[0];
    assert_eq!((hook.outcome, hook.failure, hook.exit_code), (Outcome::Failed, Some(FailureKind::Signal), None));
    assert!(hook.reason.as_ref().unwrap().contains("SIGKILL"));
}

#[test]
fn bad_text_changes_no_decision() {
    let scene = Scene::new();
    let payload = b"{\"hook_event_name\": \"PreToolUse\", \"tool_name\": \"Bash\", \"tool_input\": {\"command\": \"\\ud83d \xff\"}}";
    for command in [
        r"printf 'no \377' >&2; exit 2".to_owned(),
        r#"printf '{"decision": "block", "reason": "no \377"}'"#.to_owned(),
        print(r#"{"decision": "block", "reason": "no \ud83d"}"#),
    ] {
        let engine = scene.engine(GATE, json!([sh(&format!("cat >event; {command}"))]));
        let verdict = engine.run_blocking(&Event::from_json(payload).unwrap());
        assert_eq!((verdict.decision, verdict.reason.as_deref()), (Decision::Block, Some("no \u{fffd}")));
        assert_eq!(scene.json("event")["tool_input"]["command"], "\u{fffd} \u{fffd}");
    }
}

#[test]
fn a_deleted_directory_gives_way_to_the_next_that_exists() {
    let scene = Scene::new();
    let engine = scene.write("~/file", "").engine(GATE, json!([sh("pwd >&2; exit 2")]));
    for folder in ["", "~/"] {
        let verdict = engine.run_blocking(&event(GATE).with("cwd", scene.path("gone").to_str()));
        assert_eq!(verdict.reason.as_deref(), scene.path(folder).to_str());
        assert_eq!(codes(&verdict), ["missing-directory"]);
        std::fs::remove_dir_all(scene.path(folder)).unwrap();
    }
}

#[test]
fn the_later_rewrite_wins_though_it_ends_first_and_survives_silence_and_ask() {
    let rewrite = |to: &str| print(specific(GATE, json!({"updatedInput": {"command": to}})));
    let hooks = json!([
        sh(&format!("until [ -e done ]; do sleep 0.01; done; sleep 0.1; {}", rewrite("first"))),
        sh(&format!("{}; : >done", rewrite("second"))),
        sh("true"),
        sh(&print(specific(GATE, json!({"permissionDecision": "ask"})))),
    ]);
    let verdict = Scene::new().engine(GATE, hooks).run_blocking(&event(GATE));
    assert_eq!(codes(&verdict), ["competing-rewrites"]);
    assert_eq!((verdict.decision, verdict.updated_input), (Decision::Ask, Some(json!({"command": "second"}))));
}

#[test]
fn a_matcher_cannot_stall_the_engine_and_an_undecided_one_matches() {
    let scene = Scene::new();
    let run = |matcher: &str| {
        let settings = json!({"hooks": {GATE: [{"matcher": matcher, "hooks": [sh("exit 2")]}]}});
        let event = Event::pre_tool_use(&("a".repeat(100) + "!"), json!({}));
        scene.builder().settings(settings).build().run_blocking(&event)
    };
    assert!(run("^(a+)+$").hooks.is_empty());
    let undecided = run(r"^(a|aa?)+\1(?=b)$");
    assert_eq!((undecided.decision, codes(&undecided)), (Decision::Block, vec!["undecided-matcher"]));
}

#[test]
fn a_time_limit_bounds_the_whole_event() {
    let scene = Scene::new();
    let hooks = config(GATE, json!([sh("sleep 600")]));
    let builder = scene.builder().settings(hooks.clone()).openhands(hooks).time_limit(Duration::from_millis(100));
    let verdict = builder.build().run_blocking(&event(GATE));
    assert_eq!([verdict.hooks[0].failure, verdict.hooks[1].failure], [Some(FailureKind::Timeout); 2]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_hook_that_prints_2_gb_runs_in_under_50_mib() {
    alone(|| {
        let flood = sh("head -c 1900000000 /dev/zero & head -c 100000000 /dev/zero >&2; wait; exit 2");
        assert!(Scene::new().verdict(GATE, flood).is_blocked());
        assert!(peak_mib() < 50, "{} MiB", peak_mib());
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_flood_of_bad_bytes_that_becomes_context_runs_in_under_45_mib() {
    alone(|| {
        let scene = Scene::new();
        let flood = sh(r"head -c 20000000 /dev/zero | LC_ALL=C tr '\0' '\377' | tee /dev/stderr");
        let verdict = scene.verdict("UserPromptSubmit", flood);
        assert!(peak_mib() < 45, "{} MiB", peak_mib());
        assert_eq!(verdict.hooks[0].stdout.len(), (4_usize << 20).next_multiple_of(3));
        let file = verdict.for_model[0].split_once("All of it is in ").unwrap().1.split_once(". It").unwrap().0;
        std::fs::remove_file(file).unwrap();
        assert!(verdict.for_model[0].ends_with(&"\u{fffd}".repeat(2000)));
    });
}

#[cfg(target_os = "linux")]
fn peak_mib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<usize>().unwrap() / 1024
}

#[test]
fn bad_bytes_that_outgrow_the_limit_as_text_are_a_cut_that_strict_gates_refuse() {
    let scene = Scene::new();
    let run = |bytes: usize| {
        let hook = sh(&format!(r"head -c {bytes} /dev/zero | LC_ALL=C tr '\0' '\377'"));
        scene.builder().settings(config(GATE, json!([hook]))).strict(true).build().run_blocking(&event(GATE))
    };
    assert_eq!((run(1).decision, run(1).hooks[0].stdout.as_str()), (Decision::Proceed, "\u{fffd}"));
    assert_eq!(run(2 << 20).decision, Decision::Block);
}

#[test]
fn a_parent_with_1_gib_in_use_does_not_fork() {
    extern "C" fn on_fork() {
        std::process::abort();
    }
    alone(|| {
        let ballast = vec![1_u8; 1 << 30];
        // SAFETY: the handler lives as long as the program. `fork` runs it, and `vfork` does not.
        unsafe { libc::pthread_atfork(Some(on_fork), None, None) };
        let scene = Scene::new();
        let hooks = json!([sh("exit 2"), with(sh("true"), "args", json!([])), with(sh(":"), "async", true)]);
        let engine: Engine = scene.builder().settings(config(GATE, hooks)).build();
        let outcomes: Vec<_> = engine.run_blocking(&event(GATE)).hooks.iter().map(|hook| hook.outcome).collect();
        assert_eq!(outcomes, [Outcome::Decided, Outcome::Passed, Outcome::Background]);
        std::hint::black_box(ballast);
    });
}

#[test]
#[ignore = "needs pwsh"]
fn powershell_hooks_read_the_event_and_the_placeholders_and_can_block() {
    let scene = Scene::new();
    let run = |command: &str| scene.verdict(GATE, with(sh(command), "shell", "powershell"));
    let reply = "$event = [Console]::In.ReadToEnd() | ConvertFrom-Json
        @{decision = 'block'; reason = \"$($event.tool_input.command) é ${CLAUDE_PROJECT_DIR}\"} | ConvertTo-Json";
    assert_eq!(run(reply).for_model, [format!("ls é {}", scene.path("").display())]);

    scene.write("guard.ps1", "[Console]::Error.WriteLine('no'); exit 2");
    assert_eq!(run("& \"${CLAUDE_PROJECT_DIR}/guard.ps1\"; exit $LASTEXITCODE").for_model, ["no"]);
    for command in ["& ./guard.ps1", "& ./guard.ps1 # A comment.", "sh -c 'echo no >&2; exit 2'"] {
        assert_eq!(run(command).for_model, ["no"], "{command}");
    }
    assert_eq!(codes(&run("sh -c 'exit 1'")), ["exit-1-does-not-block"]);
    assert_eq!(run("& ./guard.ps1; 'It goes on.'").hooks[0].exit_code, Some(0));
}
