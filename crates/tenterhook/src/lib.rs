//! One engine for the hooks of coding agents.
