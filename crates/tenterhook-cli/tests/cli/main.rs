//! Tests of the `tenterhook` binary. They form one program, so that there is one thing to link.

mod adopt;
mod agreement;
#[cfg(unix)] // These run git from sh lines, and Wine has no git.
mod branches;
mod cases;
mod check;
mod conformance;
mod conversations;
mod doctor;
mod doors;
mod entry_edits;
mod entry_relay;
mod entry_shells;
#[cfg(unix)] // Windows has no such limits on a process.
mod exhaustion;
mod first_steps;
mod gemini_tools;
mod hook;
mod house;
mod includes;
mod install;
mod log;
mod managed_entry;
mod managed_level;
#[cfg(unix)] // These send signals.
mod mcp;
mod more_agents;
mod openhands_tools;
mod other_entries;
mod powershell;
mod processes;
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
#[cfg(windows)]
mod windows_paths;
#[cfg(windows)]
mod windows_shells;
