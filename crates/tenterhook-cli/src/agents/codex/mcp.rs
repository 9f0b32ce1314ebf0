//! Codex's names for MCP tools. They are Claude Code's, with `_` for all punctuation.

use tenterhook::{Environment, Event};
use tenterhook_core::tools::mcp::{self, UnsureName, without_punctuation};

use super::config::Config;
use crate::agents::profile::settings;

/// It ends a server's name with this many hexadecimal digits where two would be spelt alike.
const HASH_LENGTH: usize = 12;

pub fn spell(server: &str, tool: &str) -> String {
    mcp::name(&without_punctuation(server), &without_punctuation(tool))
}

/// Gives the server its hyphens back. Those of the tool are in no file, so the name stays unsure.
pub fn resolve(event: Event, environment: &Environment) -> Event {
    let Some((spelt, tool)) = event.tool_name().and_then(mcp::split) else { return event };
    let (spelt, tool) = (without_hash(spelt).to_owned(), tool.to_owned());
    let mut fitting = servers(environment);
    fitting.retain(|server| without_punctuation(server) == spelt);
    fitting.dedup();
    let event = event.with_mcp_name(if let [only] = fitting.as_slice() { only } else { &spelt }, &tool);
    event.with_unsure_name(UnsureName { text: format!("{spelt}__{tool}"), separator: "__", may_lack_server: false })
}

fn without_hash(server: &str) -> &str {
    match server.rsplit_once('_') {
        Some((name, hash)) if hash.len() == HASH_LENGTH && hash.bytes().all(|it| it.is_ascii_hexdigit()) => name,
        _ => server,
    }
}

fn servers(environment: &Environment) -> Vec<String> {
    let projects = settings::read(&environment.project().join(".codex/config.toml"));
    let mut servers = settings::mcp_servers(&projects["mcp_servers"]);
    servers.extend(Config::all(environment).iter().flat_map(Config::mcp_servers));
    servers
}
