//! What opencode's calls need beyond the table of tools, and what `test` sends in its place.

use serde_json::json;
use tenterhook::Event;
use tenterhook_core::base::json::Object;
use tenterhook_core::tools::ToolMap;
use tenterhook_core::tools::mcp::{self, UnsureName};

use crate::agents::profile::stand_in::own_call;
use crate::agents::profile::translate::run_in;
use crate::agents::profile::{Agent, plugin};

pub fn read(payload: &mut Object, tools: &ToolMap) {
    plugin::read(payload, tools);
    run_in(payload, "workdir");
}

/// An MCP tool is called `SERVER_TOOL`, and nothing else tells it from a plugin's tool.
pub fn resolve(event: Event, tools: &ToolMap) -> Event {
    let is_unknown = |name: &&str| tools.rows().iter().all(|row| row.name != *name && row.canonical != *name);
    match event.tool_name().filter(is_unknown).map(str::to_owned) {
        Some(text) => event.with_unsure_name(UnsureName { text, separator: "_", may_lack_server: false }),
        None => event,
    }
}

pub fn send(agent: &Agent, event: &Event) -> Object {
    let call = match event.tool_name().and_then(mcp::split) {
        Some((server, tool)) => json!({"tool_name": format!("{server}_{tool}")}),
        None => own_call(event, agent.tools),
    };
    plugin::send(agent, event, call)
}
