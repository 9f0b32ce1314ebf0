//! Tests of the library. They form one program, so that there is one thing to link.

#![cfg(unix)]

mod dialects;
mod events;
mod failures;
mod properties;
mod scene;
mod sources;
mod supervision;
