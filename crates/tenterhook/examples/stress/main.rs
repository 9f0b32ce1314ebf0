//! Sends events through one session, 64 at a time, at hooks that misbehave. It fails on a wrong verdict, and on any
//! process, descriptor or memory that is left over.
//!
//! Usage: `cargo run --example stress -- [EVENTS]`

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod kinds;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod leftovers;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod traffic;

fn main() -> Result<(), tenterhook::BoxError> {
    std::cfg_select! {
        all(target_os = "linux", target_env = "gnu") => {
            traffic::run(std::env::args().nth(1).map_or(Ok(100_000), |count| count.parse())?)
        }
        _ => Err("this needs Linux with glibc, to count what is left over".into()),
    }
}
