//! Which of a hook's processes end and which live on, and whose pipes they hold. The hooks are Python, so that the same
//! tests run on every system.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::agent::shell_call;
use crate::support::system::{PYTHON, path_with};
use crate::support::{Stage, feed};

const PATIENCE: Duration = Duration::from_secs(60);

/// `stay` connects to the test and echoes it. `child` starts one that stays, in a session of its own and with all the
/// handles that can be inherited.
const HOOK: &str = r#"
import socket, subprocess, sys

port, *steps = sys.argv[1:]
if "child" in steps:
    apart = {"creationflags": subprocess.DETACHED_PROCESS} if sys.platform == "win32" else {"start_new_session": True}
    subprocess.Popen([sys.executable, __file__, port, "stay"], close_fds=False, stdout=sys.stdout, **apart)
if "stay" in steps:
    test = socket.create_connection(("127.0.0.1", int(port)), timeout=120)
    while byte := test.recv(1):
        test.send(byte)
"#;

struct Scene {
    stage: Stage,
    listener: TcpListener,
}

impl Scene {
    fn new(steps: &[&str], mut handler: Value) -> Self {
        let (stage, listener) = (Stage::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port().to_string();
        (handler["type"], handler["command"]) = ("command".into(), PYTHON.into());
        handler["args"] = json!([&["hook.py", &port], steps].concat());
        stage.write("hook.py", HOOK).hook_file("PreToolUse", json!([handler])).succeeds(&["trust", "--yes"]);
        Self { stage, listener }
    }

    fn with_python(mut command: Command) -> Command {
        command.env("PATH", path_with(&[PYTHON]));
        command
    }

    fn hook(&self) -> Command {
        Self::with_python(self.stage.command(&["hook", "--host", "claude-code"]))
    }

    fn call(&self) -> String {
        shell_call(&self.stage, "claude-code", "ls").to_string()
    }

    /// The connection of the next process that stays.
    fn next_process(&self) -> TcpStream {
        let started = Instant::now();
        loop {
            if let Ok((stream, _)) = self.listener.accept() {
                stream.set_nonblocking(false).unwrap();
                stream.set_read_timeout(Some(PATIENCE)).unwrap();
                return stream;
            }
            assert!(started.elapsed() < PATIENCE, "no process has connected");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn answers(process: &mut TcpStream) -> bool {
    process.write_all(b"?").is_ok() && process.read(&mut [0]).is_ok_and(|count| count == 1)
}

#[track_caller]
fn assert_ends(process: &mut TcpStream) {
    let started = Instant::now();
    while answers(process) {
        assert!(started.elapsed() < PATIENCE, "the process lives on");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// `feed` returns only when nobody holds the command's pipes. A process that held them has given up by then.
#[test]
fn a_background_hook_and_a_child_that_outlives_its_hook_live_on_without_the_agents_pipes() {
    for (step, fields) in [("stay", json!({"async": true})), ("child", json!({}))] {
        let scene = Scene::new(&[step], fields);
        assert_eq!(feed(&mut scene.hook(), scene.call()).reply(), json!({}), "{step}");
        assert!(answers(&mut scene.next_process()), "{step}");
    }
}

#[test]
#[cfg(windows)]
fn copies_of_the_agents_pipes_that_a_shell_hands_down_are_not_passed_on_either() {
    const SHELL: &str = "import os, subprocess, sys
os.set_inheritable(os.dup(1), True)
sys.exit(subprocess.call(['tenterhook', 'hook', '--host', 'claude-code'], close_fds=False, stdin=0, stdout=1))";
    let scene = Scene::new(&["stay"], json!({"async": true}));
    let mut shell = Scene::with_python(scene.stage.program(PYTHON));
    assert_eq!(feed(shell.args(["-c", SHELL]), scene.call()).reply(), json!({}));
    assert!(answers(&mut scene.next_process()));
}

#[test]
fn a_child_that_outlives_its_hook_does_not_keep_an_embedding_programs_runtime_from_ending() {
    let scene = Scene::new(&["child"], json!({}));
    scene.stage.write(".claude/settings.json", scene.stage.read(".tenterhook/hooks.json"));
    let environment = tenterhook::Environment::new(&scene.stage.project).with_vars(scene.stage.vars());
    let engine = tenterhook::Engine::load(environment.with_vars([("PATH", path_with(&[PYTHON]))]));
    let event = tenterhook::Event::from_value(shell_call(&scene.stage, "claude-code", "ls")).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    assert!(!runtime.block_on(engine.run(&event)).is_blocked());
    drop(runtime);
    assert!(answers(&mut scene.next_process()));
}

#[test]
fn a_timeout_ends_the_hook_and_a_child_that_has_set_itself_apart() {
    let scene = Scene::new(&["child", "stay"], json!({"timeout": 10}));
    feed(&mut scene.hook(), scene.call()).denies_with("claude-code", &["timed out"]);
    for _ in 0..2 {
        assert_ends(&mut scene.next_process());
    }
}

#[test]
fn the_hook_and_its_child_end_when_the_command_is_terminated() {
    let scene = Scene::new(&["child", "stay"], json!({}));
    let mut command = crate::support::spawn(&mut scene.hook());
    command.stdin.take().unwrap().write_all(scene.call().as_bytes()).unwrap();
    let mut processes = [scene.next_process(), scene.next_process()];
    assert!(processes.iter_mut().all(answers));
    if cfg!(windows) {
        command.kill().unwrap();
    } else {
        assert_eq!(feed(&mut scene.stage.sh(&format!("kill {}", command.id())), "").code, 0);
    }
    command.wait().unwrap();
    processes.iter_mut().for_each(assert_ends);
}
