//! Tests of the library. They form one program, so that there is one thing to link.

#![cfg(unix)]

mod approvals;
mod dialects;
mod events;
#[cfg(feature = "http")]
mod example;
mod exhaustion;
mod failures;
mod handlers;
mod loops;
mod own_tools;
mod properties;
mod reload;
mod rounds;
mod scene;
mod session;
mod sources;
mod supervision;
mod transcript;
