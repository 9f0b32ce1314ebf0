//! Measures each row of `docs/performance.md`, interleaved with its baseline and its peers. Start it with `benches/run`.

#[cfg(unix)]
mod command;
#[cfg(unix)]
mod library;

use std::time::{Duration, Instant};

fn main() {
    #[cfg(unix)]
    match std::env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [flag, words @ ..] if flag == command::PEAK => command::print_peak(words),
        _ => {
            command::measure();
            library::measure();
        }
    }
}

/// Something to measure: its name, and one try that gives the time it took.
type Contender<'a> = (&'a str, Box<dyn FnMut() -> Duration + 'a>);

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Runs the contenders in turns, in a rotating order, and prints each median as a multiple of the first one's.
fn compare(title: &str, rounds: usize, mut contenders: Vec<Contender>) {
    let mut times = vec![Vec::new(); contenders.len()];
    for round in 0..rounds + 2 {
        for place in (0..contenders.len()).map(|turn| (turn + round) % times.len()).collect::<Vec<_>>() {
            let time = contenders[place].1();
            times[place].extend((round >= 2).then_some(time));
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    println!("\n{title} (median of {rounds})");
    for ((name, _), own) in contenders.iter().zip(&times) {
        let median = own[rounds / 2];
        println!("  {name:<44} {median:>10.2?} {:>9.2} times", median.div_duration_f64(times[0][rounds / 2]));
    }
}
