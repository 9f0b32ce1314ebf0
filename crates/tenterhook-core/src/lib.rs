//! What the `tenterhook` crate, the command and the bindings share. **This is not public API**: it changes without
//! notice, so depend on `tenterhook`.
//!
//! Each folder imports only those above it in this list. `docs/contributing/architecture.md` says what each is for.

pub mod base;

pub mod os;

pub mod tools;

pub mod event;

pub mod verdict;

pub mod supplied;

pub mod policy;

pub mod dialect;

pub mod config;

pub mod trust;

pub mod select;

pub mod handler;

pub mod judge;

pub mod engine;

pub mod audit;

pub mod session;
