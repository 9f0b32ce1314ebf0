//! The plain calls that any other call amounts to: a `Bash` for each command, a `Write` for each file that it changes.
//! Rules are tried on those, so they need know no other tool.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};

use super::written::Texts;
use super::{Field, Role, claude_code, unknown};
use crate::base::limits;

/// In the input of an implied `Write`: the path goes away with all that it holds.
pub const REMOVES: &str = "removes_tree";

/// One text of an input, and what the tool does with it.
pub(super) struct Use {
    pub role: Role,
    pub text: String,
}

pub struct ImpliedCall {
    pub tool_name: &'static str,
    pub input: Value,
    /// The directory of a command, as the input names it.
    pub directory: Option<String>,
}

/// `described` is what the sender's own row says of the tool. The error says why the input cannot be judged.
pub fn calls(tool_name: &str, input: &Value, described: Option<&[Field]>) -> Result<Vec<ImpliedCall>, String> {
    let builtin = claude_code::find(tool_name);
    if let Some(fault) = builtin.and_then(|tool| tool.fault(input)) {
        return Err(fault);
    }
    if tool_name == "Glob" && described.is_none() {
        return Ok(listed_folder(input).into_iter().collect());
    }
    let uses = match described.or(builtin.map(|tool| tool.fields)) {
        Some([]) => return Ok(Vec::new()),
        Some(fields) => known_uses(fields, input)?,
        None => unknown::uses(tool_name, input),
    };
    if uses.len() > limits::IMPLIED_CALLS {
        return Err(format!("it names more than the limit of {} commands, paths and URLs", limits::IMPLIED_CALLS));
    }
    let directory = uses.iter().find(|it| it.role == Role::RunsIn).map(|it| &it.text);
    let mut seen = HashSet::new();
    let mut calls = Vec::new();
    let (mut texts, mut copied) = (None, 0);
    for Use { role, text } in uses.iter().filter(|it| !it.text.is_empty() && seen.insert((it.role, &it.text))) {
        let (tool_name, input) = match role {
            Role::Runs => ("Bash", json!({"command": text})),
            Role::Reads => ("Read", json!({"file_path": text})),
            Role::Writes => {
                let content = texts.get_or_insert_with(|| Texts::of(input)).for_path(text);
                copied += content.len();
                if copied > limits::EVENT {
                    return Err("it writes too much text into too many files".to_owned());
                }
                ("Write", json!({"file_path": text, "content": content}))
            }
            Role::Removes => ("Write", json!({"file_path": text, REMOVES: true})),
            Role::Fetches if let Some(path) = file_in(text) => ("Read", json!({"file_path": path})),
            Role::Fetches => ("WebFetch", json!({"url": text})),
            Role::RunsIn => continue,
        };
        calls.push(ImpliedCall { tool_name, input, directory: directory.filter(|_| *role == Role::Runs).cloned() });
    }
    Ok(calls)
}

/// The path in a `file:` URL, which may stand behind a prefix such as `view-source:`.
fn file_in(url: &str) -> Option<String> {
    let (schemes, rest) = url.split_at(url.find('/')?);
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let is_file = schemes.to_lowercase().rsplit(':').take(2).eq(["", "file"]);
    is_file.then(|| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
}

/// A pattern such as `secrets/*` lists the folder that it starts with, as if that were its `path`.
fn listed_folder(input: &Value) -> Option<ImpliedCall> {
    let before_wildcards = input["pattern"].as_str()?.split(['*', '?', '[', '{']).next()?;
    let folder = &before_wildcards[..=before_wildcards.rfind(std::path::is_separator)?];
    let path = Path::new(input["path"].as_str().unwrap_or_default()).join(folder);
    let input = json!({"pattern": "*", "path": path.to_string_lossy()});
    Some(ImpliedCall { tool_name: "Glob", input, directory: None })
}

fn known_uses(fields: &[Field], input: &Value) -> Result<Vec<Use>, String> {
    if !input.is_object() {
        return Err("it is not an object".to_owned());
    }
    let mut uses = Vec::new();
    for field in fields {
        // A text may have an object in its place, if another field says what that holds.
        let has_parts =
            fields.iter().any(|it| it.key.strip_prefix(&*field.key).is_some_and(|rest| rest.starts_with('.')));
        for value in field.values(input).into_iter().filter(|value| !(has_parts && value.is_object())) {
            let text = value.as_str().ok_or_else(|| format!("its `{}` is not text", field.key))?;
            uses.push(Use { role: field.role, text: text.to_owned() });
        }
    }
    Ok(uses)
}
