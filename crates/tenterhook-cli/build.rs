//! Keeps the function that starts hooks in a statically linked command.
//!
//! The standard library declares it weak. Link-time optimization merges that declaration with ours, and a weak name
//! takes nothing from `libc.a`, so the function would be null, and hooks would be started by forking.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg=-Wl,--undefined=posix_spawn_file_actions_addchdir_np");
    }
}
