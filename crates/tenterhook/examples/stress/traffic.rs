//! Sends the events, and draws up the account.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tenterhook::{AuditLog, BoxError, Engine, Environment, Session, block_on};

use crate::kinds::{self, Expected, Hook, KINDS, Kind};
use crate::leftovers::Held;

const THREADS: usize = 4;
const AT_ONCE: usize = 64;
/// These events build what is built once. What is held after them is the baseline.
const WARM_UP: usize = 200;
/// Room for lists that have grown to their working size: under 3 bytes for each of 100,000 events.
const HEAP_SLACK: usize = 256 * 1024;

pub fn run(events: usize) -> Result<(), BoxError> {
    if events <= WARM_UP {
        return Err(format!("give more events than the {WARM_UP} that only warm up").into());
    }
    let scratch = tempfile::tempdir()?;
    let project = &scratch.path().canonicalize()?;
    let (session, started) = (session(project)?, Instant::now());

    let mut wrong = send(&session, 0..WARM_UP);
    let before = Held::when_settled(project);
    wrong += send(&session, WARM_UP..events);
    let after = Held::when_settled(project);
    block_on(session.stop("This starts a hook in the background, which the session's end must take along."));
    block_on(session.end("other"));
    let ended = Held::when_settled(project);
    ended.end_processes();

    println!("{events} events, {AT_ONCE} at a time, in {:.0} s", started.elapsed().as_secs_f64());
    for kind in &KINDS {
        println!("{:>9} {}", (0..events).filter(|number| Kind::of(*number).name == kind.name).count(), kind.name);
    }
    let verdicts = 2 + (0..events).filter(|number| Kind::of(*number).expected != Expected::Cancelled).count();
    let account = [
        ("wrong verdicts", wrong, 0),
        ("verdicts without exactly one line in the log", verdicts.abs_diff(lines_in(&project.join("log"))?), 0),
        ("processes left", after.processes.len().max(ended.processes.len()), 0),
        ("descriptors left", after.descriptors.max(ended.descriptors).saturating_sub(before.descriptors), 0),
        ("bytes of heap left", after.heap.max(ended.heap).saturating_sub(before.heap), HEAP_SLACK),
    ];
    account.iter().for_each(|(what, count, most)| println!("{count:>9} {what} (at most {most})"));
    match account.iter().find(|(_, count, most)| count > most) {
        Some((what, ..)) => Err(format!("too many {what}").into()),
        None => Ok(()),
    }
}

fn session(project: &Path) -> io::Result<Session> {
    fs::create_dir(project.join(".tenterhook"))?;
    fs::write(project.join(".tenterhook/hooks.json"), kinds::hook_file().to_string())?;
    let environment = Environment::new(project).with_vars(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let log = AuditLog::new(&environment).with_folder(project.join("log"));
    let builder = Engine::builder(environment).config(".tenterhook/hooks.json");
    let callbacks = KINDS.iter().filter(|kind| matches!(kind.hook, Hook::Callback));
    let session = callbacks.fold(builder, |builder, kind| builder.callbacks(kind.callbacks())).build().session();
    session.log_to(log, "stress");
    Ok(session)
}

/// Gives the number of wrong verdicts.
fn send(session: &Session, numbers: Range<usize>) -> usize {
    let (next, wrong) = (AtomicUsize::new(numbers.start), AtomicUsize::new(0));
    let lane = async || {
        while let Some(number) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|it| numbers.contains(it)) {
            wrong.fetch_add(usize::from(!gets_its_verdict(session, number).await), Ordering::Relaxed);
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| block_on(join_all((0..AT_ONCE / THREADS).map(|_| lane()))));
        }
    });
    wrong.into_inner()
}

async fn gets_its_verdict(session: &Session, number: usize) -> bool {
    let (kind, id) = (Kind::of(number), format!("call-{number}-end"));
    // Cancellations fall at every stage of a hook's start.
    let patience = if kind.expected == Expected::Cancelled { number as u64 / 100 % 40 } else { 400_000 };
    match tokio::time::timeout(Duration::from_millis(patience), session.run(kind.event(&id))).await {
        Ok(verdict) if kind.accepts(&id, &verdict) => return true,
        Err(_) if kind.expected == Expected::Cancelled => return true,
        Ok(verdict) => eprintln!("{id}, {}: {:.600}", kind.name, serde_json::json!(verdict).to_string()),
        Err(_) => eprintln!("{id}, {}: no verdict", kind.name),
    }
    false
}

fn lines_in(folder: &Path) -> io::Result<usize> {
    fs::read_dir(folder)?.map(|entry| Ok(BufReader::new(fs::File::open(entry?.path())?).split(b'\n').count())).sum()
}
