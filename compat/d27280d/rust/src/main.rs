//! Uses every public item and feature of `tenterhook` as it was released.

mod audit;
mod callbacks;
mod engine;
mod environment;
mod event;
mod features;
mod project;
mod services;
mod session;
mod traits;
mod verdict;

fn main() {
    traits::check();
    environment::check();
    event::check();
    engine::check();
    verdict::check();
    callbacks::check();
    services::check();
    session::check();
    audit::check();
    features::check();
    println!("The Rust API of d27280d holds.");
}
