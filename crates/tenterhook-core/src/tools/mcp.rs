//! The names that Claude Code could have for an MCP tool whose server another agent's name for it does not tell.

/// Of the places where a server's name could end, this many are tried.
const MOST_SPLITS: usize = 8;

/// An MCP tool as an agent has named it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsureName {
    /// The server's name and the tool's. The agent may have changed the punctuation in both.
    pub text: String,
    /// What it puts between the two.
    pub separator: &'static str,
    /// It leaves the server out when there is only one.
    pub may_lack_server: bool,
}

pub fn name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}

/// The server and the tool in one of Claude Code's names.
pub fn split(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("mcp__")?.split_once("__")
}

pub fn without_punctuation(text: &str) -> String {
    text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

impl UnsureName {
    /// What the tool may be called in Claude Code, the likeliest first. `patterns` are the hooks' matchers and `if`s,
    /// which say what servers are worth trying.
    pub fn candidates<'a>(&self, patterns: impl Iterator<Item = &'a str>) -> Vec<String> {
        let is_in_a_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        let words = patterns.filter(|text| text.contains("mcp__")).flat_map(|text| text.split(|it| !is_in_a_name(it)));
        let mut found = Vec::new();
        for word in words {
            let word = word.strip_prefix("mcp__").unwrap_or(word);
            let (server, named_tool) = word.split_once("__").unwrap_or((word, ""));
            for tool in self.tools_of(server) {
                if without_punctuation(tool) == without_punctuation(named_tool) {
                    found.push(name(server, named_tool));
                }
                found.extend([name(server, tool), name(server, &tool.replace('_', "-"))]);
            }
        }
        for (at, separator) in self.text.match_indices(self.separator).take(MOST_SPLITS) {
            found.push(name(&self.text[..at], &self.text[at + separator.len()..]));
        }
        if self.may_lack_server {
            found.push(name("unknown", &self.text));
        }
        let mut seen = std::collections::HashSet::new();
        found.retain(|name| seen.insert(name.clone()));
        found
    }

    /// What the tool may be called if it is this server's.
    fn tools_of(&self, server: &str) -> Vec<&str> {
        let mut tools = Vec::new();
        if server.is_empty() {
            return tools;
        }
        let start = format!("{server}{}", self.separator);
        if let Some((head, tool)) = self.text.split_at_checked(start.len())
            && without_punctuation(head) == without_punctuation(&start)
        {
            tools.push(tool);
        }
        if self.may_lack_server {
            tools.push(&self.text);
        }
        tools
    }
}
