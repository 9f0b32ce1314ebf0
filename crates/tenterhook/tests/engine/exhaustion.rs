//! The library in a process that has run out of descriptors, processes or room for files.

#![expect(unsafe_code, reason = "std cannot set limits")]

use std::fs::File;

use serde_json::json;
use tenterhook::{AuditLog, Callbacks, Decision, Engine, FailureKind, Verdict, block_on};

use crate::scene::{Scene, alone, codes, config, event, sh, with};

const GATE: &str = "PreToolUse";

fn limit(resource: i32, most: libc::rlim_t) {
    // SAFETY: the pointer is valid for the call.
    assert_eq!(unsafe { libc::setrlimit(resource as _, &libc::rlimit { rlim_cur: most, rlim_max: most }) }, 0);
}

/// A strict guard that has no objection, and a callback that needs timers.
fn guarded(scene: &Scene) -> Engine {
    let callback = Callbacks::on(GATE).hook("patient", |_, _, _| async {
        tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        Ok(json!({}))
    });
    scene.builder().settings(config(GATE, json!([sh("exit 0")]))).callbacks(callback).strict(true).build()
}

#[track_caller]
fn assert_blocked_by(error: i32, verdict: &Verdict) {
    assert!(verdict.is_blocked() && verdict.for_model[0].contains(&format!("(os error {error})")), "{verdict:?}");
    assert_eq!([verdict.hooks[0].failure, verdict.hooks[1].failure], [Some(FailureKind::NotStarted), None]);
}

#[test]
fn without_descriptors_a_gate_blocks_with_the_cause_until_enough_are_free_again() {
    alone(|| {
        let scene = Scene::new();
        let session = guarded(&scene).session();
        limit(libc::RLIMIT_NOFILE as _, 64);
        let mut hoard: Vec<File> = std::iter::from_fn(|| File::open("/dev/null").ok()).collect();
        let blocked = std::iter::repeat_with(|| {
            let verdict = block_on(session.run(event(GATE)));
            hoard.pop().unwrap();
            verdict
        });
        let blocked: Vec<Verdict> = blocked.take_while(Verdict::is_blocked).collect();
        assert!(blocked.len() > 6, "a process takes six descriptors");
        blocked.iter().for_each(|verdict| assert_blocked_by(libc::EMFILE, verdict));
    });
}

#[test]
fn without_processes_a_gate_blocks_with_the_cause() {
    alone(|| {
        // SAFETY: takes no pointers. The limit does not bind root; for anyone else this fails, and need not succeed.
        unsafe { libc::setuid(65534) };
        let scene = Scene::new();
        limit(libc::RLIMIT_NPROC as _, 0);
        assert_blocked_by(libc::EAGAIN, &guarded(&scene).run_blocking(&event(GATE)));
    });
}

#[test]
fn without_room_for_files_the_verdict_stands_and_says_what_was_not_written() {
    alone(|| {
        let scene = Scene::new();
        let hooks = json!([sh("printf %020000d 0"), with(sh("true"), "async", true)]);
        let engine = scene.engine("UserPromptSubmit", hooks);
        limit(libc::RLIMIT_FSIZE as _, 0);
        let verdict = engine.run_blocking(&event("UserPromptSubmit"));
        assert!(verdict.for_model[0].contains("could not be saved: file too large"), "{verdict:?}");
        assert_eq!((verdict.decision, verdict.hooks[1].failure), (Decision::Proceed, Some(FailureKind::NotStarted)));

        let session = guarded(&scene).session();
        session.log_to(AuditLog::new(&scene.environment()).with_folder(scene.path("log")), "agent");
        let verdict = block_on(session.run(event(GATE)));
        assert_eq!((verdict.decision, codes(&verdict)), (Decision::Proceed, vec!["transcript", "audit-log"]));
    });
}

#[test]
fn without_a_home_the_verdict_stands_and_none_is_created() {
    let scene = Scene::new();
    let session = guarded(&scene).session();
    session.log_to(AuditLog::new(&scene.environment()), "agent");
    let verdict = block_on(session.run(event(GATE)));
    assert_eq!((verdict.decision, codes(&verdict)), (Decision::Proceed, vec!["audit-log"]));
    assert!(!scene.path("~/").exists());
}

#[test]
fn five_hundred_calls_at_once_wait_their_turn_without_using_up_their_time() {
    alone(|| {
        limit(libc::RLIMIT_NOFILE as _, 1024);
        let scene = Scene::new();
        // All the calls together take longer than one hook may.
        let guard = with(sh("sleep 2; exit 2"), "timeout", 10);
        let session = scene.engine(GATE, json!([guard, with(sh("sleep 0.5"), "async", true)])).session();
        let verdicts = block_on(futures_util::future::join_all((0..500).map(|_| session.run(event(GATE)))));
        for verdict in verdicts {
            assert_eq!((verdict.hooks[0].exit_code, codes(&verdict)), (Some(2), vec![]), "{verdict:?}");
        }
    });
}
