//! One fuzzer for each reader, in one program so that there is one link. `FUZZ_TARGET` chooses; `./run` sets it.
//!
//! No hook is ever started: commands in the input are only text.

#![no_main]

mod approval;
mod audit;
mod config;
mod event;
mod log;
mod patch;
mod reply;
mod rule;
mod scene;
mod shell;
mod tools;
mod windows;
#[allow(dead_code, reason = "only what the log needs is used")]
#[path = "../../crates/tenterhook-cli/src/ui"]
mod ui {
    pub mod terminal;
}

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("approval") => approval::fuzz,
    Ok("audit") => audit::fuzz,
    Ok("config") => config::fuzz,
    Ok("event") => event::fuzz,
    Ok("patch") => patch::fuzz,
    Ok("reply") => reply::fuzz,
    Ok("rule") => rule::fuzz,
    Ok("shell") => shell::fuzz,
    Ok("tools") => tools::fuzz,
    Ok("windows") => windows::fuzz,
    _ => panic!("FUZZ_TARGET must name one of the targets in `./run`"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
