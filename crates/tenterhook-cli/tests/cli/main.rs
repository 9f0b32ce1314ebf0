//! Tests of the `tenterhook` binary. They form one program, so that there is one thing to link.

#![cfg(unix)]

mod adopt;
mod agreement;
mod branches;
mod cases;
mod check;
mod conformance;
mod conversations;
mod doctor;
mod doors;
mod exhaustion;
mod gemini_tools;
mod hook;
mod house;
mod includes;
mod install;
mod log;
mod managed_entry;
mod managed_level;
mod mcp;
mod more_agents;
mod openhands_tools;
mod other_entries;
mod quirks;
mod rules;
mod run;
mod shown;
mod static_link;
mod support;
mod teammate;
mod transcript;
mod trust;
mod two_entries;
mod uninstall;
mod unknown;
