//! Copilot's names for MCP tools: `server-tool`, where both may have hyphens, or `server/tool` in a permission request.

use tenterhook::{Environment, Event};
use tenterhook_core::tools::mcp::{UnsureName, without_punctuation};

use super::AGENT;
use crate::agents::profile::settings::{self, mcp_servers};

const BUILT_IN: [&str; 2] = ["github-mcp-server", "githubiq"];

pub fn spell(server: &str, tool: &str) -> String {
    format!("{server}-{tool}")
}

/// Gives the tool Claude Code's name. None of Copilot's own tools has a hyphen.
pub fn resolve(event: Event, environment: &Environment) -> Event {
    let Some(name) = event.tool_name().filter(|name| name.contains(['-', '/']) && !name.starts_with("mcp__")) else {
        return event;
    };
    let name = name.to_owned();
    if let Some((server, tool)) = name.rsplit_once('/') {
        return event.with_mcp_name(server, tool);
    }
    let servers = servers(environment);
    let fitting: Vec<_> =
        servers.iter().filter_map(|server| Some((server.as_str(), tool_of(server, &name)?))).collect();
    let longest = fitting.iter().copied().max_by_key(|(server, _)| server.len());
    let Some((server, tool)) = longest.or_else(|| guess(&name)) else { return event };
    let event = event.with_mcp_name(server, tool);
    // A server from a flag or a plugin is in no file, and its name could end at a later hyphen.
    if longest.is_some() && !tool.contains('-') && fitting.iter().all(|(other, _)| *other == server) {
        return event;
    }
    event.with_unsure_name(UnsureName { text: name, separator: "-", may_lack_server: false })
}

fn tool_of<'a>(server: &str, name: &'a str) -> Option<&'a str> {
    let (head, rest) = name.split_at_checked(server.len())?;
    rest.strip_prefix('-').filter(|_| without_punctuation(head) == without_punctuation(server))
}

/// A tool's name seldom has both hyphens and underscores.
fn guess(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('-').filter(|(_, tool)| tool.contains('_')).or_else(|| name.split_once('-'))
}

fn servers(environment: &Environment) -> Vec<String> {
    let users = AGENT.user_dir(environment).map(|folder| folder.join("mcp-config.json"));
    let projects = [".mcp.json", ".github/mcp.json"].map(|file| environment.project().join(file));
    let named = users.iter().chain(&projects).flat_map(|file| mcp_servers(&settings::read(file)["mcpServers"]));
    named.chain(BUILT_IN.map(str::to_owned)).collect()
}
