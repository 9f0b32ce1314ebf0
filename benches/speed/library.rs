//! The library, inside an agent's process.

use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tenterhook::{Engine, Environment, Event};

use crate::{Contender, compare, timed};

fn event() -> Event {
    Event::pre_tool_use("Bash", json!({"command": "git status"})).with("tool_use_id", "toolu_1")
}

fn config(groups: impl Iterator<Item = (String, String)>) -> Value {
    let group = |(matcher, command)| json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
    json!({"hooks": {"PreToolUse": groups.map(group).collect::<Vec<_>>()}})
}

/// The mean of `repeats` events, on which `hooks` hooks must run.
fn ours<'a>(name: &'a str, config: &Value, hooks: usize, repeats: u32) -> Contender<'a> {
    let environment = Environment::new(std::env::temp_dir()).with_vars(std::env::vars_os());
    let (engine, event) = (Engine::builder(environment).settings(config.clone()).build(), event());
    let run = move || (0..repeats).for_each(|_| assert_eq!(engine.run_blocking(black_box(&event)).hooks.len(), hooks));
    (name, Box::new(move || timed(&run) / repeats))
}

/// The same in the OpenHands SDK's manager, which times itself in a process of its own whenever it is its turn.
#[expect(clippy::zombie_processes, reason = "it ends when its stdin does")]
fn openhands<'a>(config: &Value, hooks: usize, repeats: u32) -> Option<Contender<'a>> {
    let mut command = Command::new(std::env::var_os("OPENHANDS")?);
    command.args([
        "-c",
        include_str!("openhands_manager.py"),
        &config.to_string(),
        &hooks.to_string(),
        &repeats.to_string(),
    ]);
    let home = tempfile::tempdir().unwrap();
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", home.path()).current_dir(home.path());
    let mut peer = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut turns, mut times) = (peer.stdin.take()?, BufReader::new(peer.stdout.take()?).lines());
    let run = move || {
        let _kept = &home;
        turns.write_all(b"\n").unwrap();
        Duration::from_secs_f64(times.next().unwrap().unwrap().parse().unwrap())
    };
    Some(("OpenHands SDK", Box::new(run)))
}

/// The floor: `count` shells side by side, with nothing but std.
fn bare<'a>(name: &'a str, line: &'a str, count: usize, repeats: u32) -> Contender<'a> {
    let payload = serde_json::to_vec(&event()).unwrap();
    let start = move |_| {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(&payload);
        child
    };
    let run = move || {
        let children: Vec<_> = (0..count).map(&start).collect();
        children.into_iter().for_each(|child| assert!(child.wait_with_output().unwrap().status.success()));
    };
    (name, Box::new(move || timed(|| (0..repeats).for_each(|_| run())) / repeats))
}

pub fn measure() {
    let matcher = |n: usize| match n % 10 {
        0 => format!("mcp__server{n}__.*"),
        1..=4 => format!("Tool{n}|Other{n}"),
        _ => format!("Tool{n}"),
    };
    let groups = |count| config((0..count).map(|n| (matcher(n), format!("echo {n}"))));
    let contenders = [Some(ours("tenterhook", &groups(50), 0, 10_000)), openhands(&groups(50), 0, 100)];
    compare("library, none of 50 groups matches", 50, contenders.into_iter().flatten().collect());
    let sizes = [("50 groups", 50), ("500 groups", 500), ("5,000 groups", 5000)];
    compare(
        "library, growing with the hook count",
        20,
        sizes.map(|(name, count)| ours(name, &groups(count), 0, 200)).into(),
    );

    let bare_spawn = || bare("a bare spawn with pipes", "true", 1, 5);
    let one = config([(String::new(), "true".to_owned())].into_iter());
    let contenders = [Some(bare_spawn()), Some(ours("tenterhook", &one, 1, 5)), openhands(&one, 1, 5)];
    compare("library, one `true` hook", 200, contenders.into_iter().flatten().collect());
    let ballast = black_box(vec![1_u8; 1 << 30]);
    compare("library, one `true` hook, with 1 GiB in use", 200, vec![bare_spawn(), ours("tenterhook", &one, 1, 5)]);
    drop(ballast);

    let sleepers = |count| config((0..count).map(|n| (String::new(), format!("sleep 0.05 # {n}"))));
    let contenders = [
        Some(ours("one of them", &sleepers(1), 1, 1)),
        Some(ours("tenterhook", &sleepers(8), 8, 1)),
        Some(bare("eight bare spawns", "sleep 0.05 # 0", 8, 1)),
        openhands(&sleepers(8), 8, 1),
    ];
    compare("library, eight 50 ms hooks", 20, contenders.into_iter().flatten().collect());
}
