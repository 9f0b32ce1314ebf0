//! Cline's calls as Claude Code's, and back. Several of its tools take a list, and take it in many shapes.

use serde_json::{Value, json};
use tenterhook::Event;
use tenterhook_core::tools::{Tool, mcp};

use super::TOOLS;

/// A tool that does one of Claude Code's for each item of a list.
struct Batch {
    canonical: &'static str,
    /// Where hooks find one item, and where they find all if there are several.
    key: &'static str,
    list_key: &'static str,
    /// The keys under which Cline looks for items, at any depth. It takes the first that fits, and we take all.
    own_keys: &'static [&'static str],
    own_form: fn(&Value) -> Value,
}

const BATCHES: &[Batch] = &[
    Batch {
        canonical: "Bash",
        key: "command",
        list_key: "commands",
        own_keys: &["commands", "command", "cmd"],
        own_form: |input| json!({"commands": [input["command"]]}),
    },
    Batch {
        canonical: "Read",
        key: "file_path",
        list_key: "file_paths",
        own_keys: &["files", "file_paths", "paths", "path", "file_path", "filePath"],
        own_form: |input| json!({"files": [{"path": input["file_path"]}]}),
    },
    Batch {
        canonical: "WebFetch",
        key: "url",
        list_key: "urls",
        own_keys: &["requests", "url"],
        own_form: |input| json!({"requests": [{"url": input["url"], "prompt": input["prompt"].as_str().unwrap_or("Read it.")}]}),
    },
];

fn batch(canonical: &str) -> Option<&'static Batch> {
    BATCHES.iter().find(|batch| batch.canonical == canonical)
}

impl Batch {
    fn items(&self, input: &Value) -> Vec<String> {
        match input {
            Value::String(item) => vec![item.clone()],
            Value::Array(items) => items.iter().flat_map(|item| self.items(item)).collect(),
            _ => self
                .own_keys
                .iter()
                .filter_map(|key| Some((*key, input.get(key)?)))
                .flat_map(|(key, value)| match (key, value.as_str(), input["args"].as_array()) {
                    ("command", Some(program), Some(arguments)) => vec![line(program, arguments)],
                    _ => self.items(value),
                })
                .collect(),
        }
    }

    fn to_canonical(&self, input: &Value) -> Value {
        match self.items(input).as_slice() {
            // Rules say that they cannot read this.
            [] => input.clone(),
            [only] => json!({self.key: only}),
            items if self.canonical == "Bash" => json!({self.key: items.join("\n"), self.list_key: items}),
            items => json!({self.key: items[0], self.list_key: items}),
        }
    }
}

fn line(program: &str, arguments: &[Value]) -> String {
    let quoted = arguments.iter().filter_map(|word| shlex::try_quote(word.as_str()?).ok());
    [program.into()].into_iter().chain(quoted).collect::<Vec<_>>().join(" ")
}

pub fn row(name: &str, input: &Value) -> Option<&'static Tool> {
    let makes_a_file = name == "editor" && input["old_text"].is_null() && input["insert_line"].is_null();
    if makes_a_file { TOOLS.counterpart("Write") } else { TOOLS.find(name, input) }
}

pub fn to_canonical(name: &str, input: &Value) -> (String, Value) {
    let Some(row) = row(name, input) else {
        let name = name.split_once("__").map_or(name.to_owned(), |(server, tool)| mcp::name(server, tool));
        return (name, input.clone());
    };
    let input = match batch(&row.canonical) {
        Some(batch) => batch.to_canonical(input),
        None if name == "apply_patch" && input.is_string() => json!({"command": input}),
        None => row.to_canonical(input),
    };
    (row.canonical.clone(), input)
}

pub fn to_own(row: &Tool, input: &Value) -> Value {
    batch(&row.canonical).map_or_else(|| row.to_own(input), |batch| (batch.own_form)(input))
}

/// A call with several items as one call for each. Each command gets a shell of its own.
pub fn split(event: &Event) -> Vec<Event> {
    let Some(batch) = event.tool_name().and_then(batch).filter(|_| event.name() == "PreToolUse") else {
        return Vec::new();
    };
    let input = event.tool_input();
    let mut items: Vec<&Value> = input[batch.list_key].as_array().into_iter().flatten().collect();
    // But Cline joins the items that make up a here-document.
    if batch.canonical == "Bash" && items.iter().any(|item| item.as_str().is_some_and(|line| line.contains("<<"))) {
        items.push(&input[batch.key]);
    }
    items.into_iter().map(|item| event.rewritten(&json!({batch.key: item})).with_absolute_path()).collect()
}
