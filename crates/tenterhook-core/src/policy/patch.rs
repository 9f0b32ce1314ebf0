//! The `*** Begin Patch` format, in which an `apply_patch` call changes several files at once.
//!
//! The reader takes more than the agents do. A patch that they refuse changes nothing, but one that only they
//! understood would get past every hook.

use std::borrow::Cow;

use serde_json::{Value, json};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileChange {
    Add {
        path: String,
        content: String,
    },
    Delete {
        path: String,
    },
    /// `old` and `new` hold the lines of all the file's chunks, context included.
    Update {
        path: String,
        moved_to: Option<String>,
        old: String,
        new: String,
        /// The lines of `new` that are not context.
        added: String,
    },
}

impl FileChange {
    /// The Claude Code calls that amount to this change, with paths as written.
    pub fn as_calls(&self) -> Vec<(&'static str, Value)> {
        let write = |path: &str, content: &str| ("Write", json!({"file_path": path, "content": content}));
        match self {
            FileChange::Add { path, content } => vec![write(path, content)],
            FileChange::Delete { path } => vec![write(path, "")],
            FileChange::Update { path, moved_to, old, new, .. } => {
                let edit = ("Edit", json!({"file_path": path, "old_string": old, "new_string": new}));
                match moved_to {
                    Some(target) => vec![edit, write(target, new)],
                    None => vec![edit],
                }
            }
        }
    }

    /// The lines that it adds.
    pub fn added(&self) -> &str {
        match self {
            FileChange::Add { content: added, .. } | FileChange::Update { added, .. } => added,
            FileChange::Delete { .. } => "",
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let (path, moved_to) = match self {
            FileChange::Add { path, .. } | FileChange::Delete { path } => (path, None),
            FileChange::Update { path, moved_to, .. } => (path, moved_to.as_deref()),
        };
        std::iter::once(path.as_str()).chain(moved_to)
    }

    fn started_by(line: &str) -> Option<FileChange> {
        let (action, path) = line.trim().strip_prefix("*** ")?.split_once(" File:")?;
        let path = path.trim().to_owned();
        match action {
            "Add" => Some(FileChange::Add { path, content: String::new() }),
            "Delete" => Some(FileChange::Delete { path }),
            "Update" => {
                let (old, new, added) = Default::default();
                Some(FileChange::Update { path, moved_to: None, old, new, added })
            }
            _ => None,
        }
    }

    fn take(&mut self, line: &str) {
        let append = |text: &mut String, line: &str| text.extend([line, "\n"]);
        match self {
            FileChange::Add { content, .. } => {
                if let Some(added) = line.strip_prefix('+') {
                    append(content, added);
                }
            }
            FileChange::Delete { .. } => {}
            FileChange::Update { moved_to, old, new, added, .. } => {
                match line.split_at_checked(1).unwrap_or(("", line)) {
                    ("+", text) => {
                        append(new, text);
                        append(added, text);
                    }
                    ("-", removed) => append(old, removed),
                    (" ", context) | ("", context @ "") => {
                        append(old, context);
                        append(new, context);
                    }
                    _ if let Some(target) = line.trim().strip_prefix("*** Move to:") => {
                        moved_to.get_or_insert_with(|| target.trim().to_owned());
                    }
                    _ => {}
                }
            }
        }
    }
}

/// The patch in the input of an `apply_patch` call: a bare text, one under `command`, or the operations of OpenAI's
/// tool of that name, each `{type, path, diff}`.
pub fn text_in(input: &Value) -> Cow<'_, str> {
    let operations = input.get("operations").or(input.get("operation")).or(input.get("path").and(Some(input)));
    let Some(operations) = operations.filter(|operations| !operations.is_null()) else {
        return input.as_str().or(input["command"].as_str()).unwrap_or_default().into();
    };
    let operations = operations.as_array().map_or(std::slice::from_ref(operations), Vec::as_slice);
    // With one operation that cannot be read, the patch names no file, and so cannot be read either.
    let sections: Option<String> = operations.iter().map(section).collect();
    // Which of the two a tool goes by cannot be told, so a text beside the operations is judged too.
    let text = if sections.is_some() { input["command"].as_str().unwrap_or_default() } else { "" };
    format!("*** Begin Patch\n{}{text}", sections.unwrap_or_default()).into()
}

fn section(operation: &Value) -> Option<String> {
    let action = match operation["type"].as_str()? {
        "create_file" => "Add",
        "update_file" => "Update",
        "delete_file" => "Delete",
        _ => return None,
    };
    let one_line = |path: &Value| path.as_str().filter(|path| !path.contains('\n')).map(str::to_owned);
    let mut section = format!("*** {action} File: {}\n", one_line(&operation["path"])?);
    for target in ["move_to", "moveTo"].map(|key| &operation[key]).into_iter().filter(|target| !target.is_null()) {
        section += &format!("*** Move to: {}\n", one_line(target)?);
    }
    for line in operation["diff"].as_str().unwrap_or_default().lines() {
        section.extend([line, "\n"]);
    }
    Some(section)
}

pub fn read(text: &str) -> Result<Vec<FileChange>, String> {
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    // Some models wrap the patch in the markers of a here-document, and such a patch is still applied.
    if !lines.any(|line| line.trim() == "*** Begin Patch") {
        return Err("the patch has no `*** Begin Patch` line".to_owned());
    }
    let mut changes: Vec<FileChange> = Vec::new();
    for line in lines {
        // Markers may be indented, except in an update, where that makes a line of context.
        let is_context = line.starts_with(' ') && matches!(changes.last(), Some(FileChange::Update { .. }));
        if !is_context && let Some(change) = FileChange::started_by(line) {
            changes.push(change);
        } else if let Some(change) = changes.last_mut() {
            change.take(line);
        }
    }
    if changes.is_empty() {
        return Err("the patch names no file".to_owned());
    }
    Ok(changes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls(text: &str) -> Value {
        json!(read(text).unwrap().iter().flat_map(FileChange::as_calls).collect::<Vec<_>>())
    }

    #[test]
    fn each_change_becomes_calls() {
        let patch = "*** Begin Patch\n*** Add File: a b\n+1\n+*** Delete File: no\n*** Delete File: c\n\
            *** Update File: d\n*** Move to: e\n@@ fn main\n x\n-y\n+z\n\n@@\n *** Add File: no\n*** End of File\n\
            *** End Patch\n";
        let (old, new) = ("x\ny\n\n*** Add File: no\n", "x\nz\n\n*** Add File: no\n");
        let expected = json!([
            ["Write", {"file_path": "a b", "content": "1\n*** Delete File: no\n"}],
            ["Write", {"file_path": "c", "content": ""}],
            ["Edit", {"file_path": "d", "old_string": old, "new_string": new}],
            ["Write", {"file_path": "e", "content": new}],
        ]);
        assert_eq!(calls(patch), expected);
    }

    #[test]
    fn a_loosely_written_patch_is_read() {
        for patch in [
            "\n  *** Begin Patch \n  *** Add File: a \n+1\n *** End Patch \n\n",
            "*** Begin Patch\r\n*** Add File: a\r\n+1\r\n*** End Patch\r\n",
            "<<'EOF'\n*** Begin Patch\n*** Add File: a\n+1\n*** End Patch\nEOF\n",
            "*** Begin Patch\n*** Environment ID: remote\n*** Add File: a\n+1\n*** End Patch",
            "*** Begin Patch\n*** Add File: a\n+1",
        ] {
            assert_eq!(calls(patch), json!([["Write", {"file_path": "a", "content": "1\n"}]]), "{patch:?}");
        }
    }

    #[test]
    fn other_text_is_refused() {
        assert!(read("--- a\n+++ b\n").unwrap_err().contains("Begin Patch"));
        assert!(read("*** Begin Patch\n*** End Patch").unwrap_err().contains("no file"));
    }
}
