//! A transcript in Claude Code's form, for its plugins and settings where another agent runs them.

use tenterhook::{Engine, Event};
use tenterhook_core::dialect::Dialect;
use tenterhook_core::os::state;
use tenterhook_core::session::transcript::{self, Transcript};

use crate::agents::Agent;

/// None unless an included hook could read it. It lies beside the conversation's memory, and is swept with that.
pub fn of(agent: &Agent, engine: &Engine, event: &Event) -> Option<Transcript> {
    let mut hooks = engine.hook_set().hooks.iter();
    let is_read = hooks.any(|hook| hook.is_from_claude_code() && transcript::could_read(hook));
    if !is_read || agent.dialect == Some(Dialect::ClaudeCode) {
        return None;
    }
    let environment = engine.environment();
    let (session, project) = (event.text("session_id").unwrap_or_default(), environment.project().display());
    let name = state::file_name(format!("{} {session} {project}", agent.name).as_bytes());
    let path = state::folder(environment).ok()?.join(state::SESSIONS).join(name).with_extension("jsonl");
    Some(Transcript::new(path, environment))
}
