//! A hook's `if`: one of Claude Code's permission rules. It only saves a process, so what cannot be decided holds.

use crate::os::system::System;
use crate::policy::call::Call;
use crate::policy::path_form::below;
use crate::policy::path_pattern::{Anchor, Folders, PathPattern};
use crate::policy::shell::{Command, Line, UNKNOWN, Word};
use crate::policy::wildcard;
use crate::tools::claude_code::also_known_as;

/// Stands in for a `*` that is no wildcard, while a pattern and a text are compared.
const LITERAL_STAR: &str = "\0";

#[derive(Debug)]
pub struct Condition {
    tool: String,
    test: Test,
}

#[derive(Debug)]
enum Test {
    Always,
    Command(String),
    Path(PathPattern),
    /// A pattern for the input's field of this name.
    Field(&'static str, String),
}

impl Condition {
    pub fn parse(text: &str) -> Result<Condition, String> {
        let (tool, pattern) = match text.split_once('(') {
            Some((tool, rest)) => {
                (tool, rest.strip_suffix(')').ok_or_else(|| format!("`{text}` does not end in `)`"))?)
            }
            None => (text, ""),
        };
        if tool.is_empty() || tool.contains(|next: char| next.is_whitespace() || "|,)".contains(next)) {
            return Err(format!("`{text}` is not one permission rule, such as `Bash(git *)`"));
        }
        let pattern = pattern.trim().replace("\\(", "(").replace("\\)", ")");
        let test = match tool {
            _ if pattern.is_empty() || pattern == "*" => Test::Always,
            "Bash" | "Monitor" => Test::Command(pattern),
            "PowerShell" => Test::Command(pattern.to_lowercase().replace('\\', "/")),
            "Read" | "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Test::Path(PathPattern::new(&pattern)),
            "Grep" | "Glob" => Test::Field("pattern", pattern),
            "Skill" => Test::Field("skill", pattern),
            _ => return Err(format!("Claude Code matches no pattern on `{tool}` in an `if`, only the bare name")),
        };
        Ok(Condition { tool: tool.to_owned(), test })
    }

    pub fn tool(&self) -> &str {
        &self.tool
    }

    pub fn holds(&self, call: &Call) -> bool {
        self.names(call.tool_name)
            && match &self.test {
                Test::Always => true,
                Test::Command(pattern) => {
                    call.line_for_conditions().is_none_or(|line| line_matches(pattern, line, &self.tool))
                }
                Test::Path(pattern) => call.path().is_none_or(|path| path_matches(pattern, path, call)),
                Test::Field(name, pattern) => call.field(name).is_none_or(|value| text_matches(pattern, value)),
            }
    }

    pub fn names(&self, tool_name: &str) -> bool {
        match self.tool.strip_prefix("mcp__") {
            Some(server) if !server.contains("__") => {
                wildcard::matches(&format!("{}__*", self.tool), tool_name) || self.tool == tool_name
            }
            Some(_) => wildcard::matches(&self.tool, tool_name),
            None => self.tool == tool_name || also_known_as(tool_name) == Some(&self.tool),
        }
    }
}

fn path_matches(pattern: &PathPattern, written: &str, call: &Call) -> bool {
    let path = call.folders().resolve(&call.folders().cwd, written);
    let matches = |folders: &Folders| {
        let in_reach = pattern.anchor != Anchor::Anywhere || below(&folders.project, &path).is_some();
        in_reach && pattern.matches(&path, folders)
    };
    let is_on_windows = call.folders().system == System::Windows;
    let matches_as_text = |text: &str| wildcard::matches(&pattern.written, text);
    // Claude Code also tries the pattern as plain text on the whole path, which is all that reaches outside the project.
    !matches!(pattern.written.as_str(), "/" | ".") && call.all_folders().any(matches)
        || pattern.written != "/**"
            && (matches_as_text(written) || is_on_windows && matches_as_text(&written.replace('\\', "/")))
}

/// What stands before a final ` *` or `:*`.
fn prefix(pattern: &str) -> Option<&str> {
    pattern.strip_suffix(" *").or_else(|| pattern.strip_suffix(":*"))
}

fn text_matches(pattern: &str, text: &str) -> bool {
    let squeezed = |text: &str| text.split([' ', '\t']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    // An escaped star stands for itself, so both sides get another character for it.
    let (pattern, text) = (&squeezed(pattern).replace("\\*", LITERAL_STAR), &squeezed(text).replace('*', LITERAL_STAR));
    let starts_with =
        |prefix: &str| text.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    match pattern.strip_suffix(":*") {
        Some(prefix) => starts_with(&prefix.replace('*', LITERAL_STAR)),
        None => pattern.strip_suffix(" *") == Some(text) || wildcard::matches(pattern, text),
    }
}

fn line_matches(pattern: &str, line: &Line, tool: &str) -> bool {
    // A pattern such as `git *` asks only for the program, which a computed argument does not change.
    let program = prefix(pattern).unwrap_or(pattern.strip_suffix('*').unwrap_or("*"));
    let reads_arguments = program.contains([' ', '*']);
    let is_unknown =
        |word: &Word| word.is_computed() && word.after_variable("HOME").is_none_or(|rest| rest.contains(UNKNOWN));
    let matches = |text: String| {
        let text = if tool == "PowerShell" { text.to_lowercase() } else { text };
        text_matches(pattern, &text)
    };
    line.intricate
        || !line.doubts.is_empty()
        || line.commands.iter().any(|command| {
            reads_arguments && command.words.iter().any(is_unknown) || spellings(command).into_iter().any(matches)
        })
}

/// As written, without quotes and all that is not a word, and without the program's directory too.
fn spellings(command: &Command) -> Vec<String> {
    let Some(program) = command.words.first() else { return Vec::new() };
    let arguments: String = command.arguments().iter().flat_map(|word| [" ", &word.text]).collect();
    let name = program.text.rsplit('/').next().unwrap_or_default();
    let mut spellings = vec![format!("{}{arguments}", program.text), format!("{name}{arguments}")];
    if !command.source.is_empty() {
        spellings.push(command.source.clone());
    }
    if let Some((_, as_written)) =
        command.source.split_once(' ').filter(|(first, _)| first.starts_with(['"', '\'', '\\']))
    {
        spellings.push(format!("{} {as_written}", program.text));
    }
    if name == "["
        && let Some(test) = arguments.strip_suffix(" ]")
    {
        spellings.push(format!("[{test}"));
    }
    spellings
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;

    use super::*;
    use crate::policy::path_pattern::Places;

    #[test]
    fn holds_as_in_claude_code() {
        let places = Places {
            cwd: Path::new("/p"),
            project: Path::new("/p"),
            home: Some(Path::new("/h")),
            system: System::Linux,
        };
        for (text, tool, value, expected) in [
            ("Bash(touch a)", "Bash", "ls && A=1 nice \"touch\" a > b", true),
            ("Bash(touch a)", "Bash", "npx touch a", false),
            ("Bash(A=1 *)", "Bash", "A=1 touch a", true),
            ("Bash(touch:*)", "Bash", "touch", true),
            ("Bash(touch *)", "Bash", "touchy $X", false),
            ("Bash(touch a)", "Bash", "echo $X", true),
            ("Bash(touch a)", "Bash", "echo $HOME", false),
            ("Bash(touch *)", "Bash", "{ ls; }", true),
            ("Bash(*>*)", "Bash", "touch a > b", false),
            ("Bash(echo \\*)", "Bash", "echo '*'", true),
            ("Bash(echo \\*)", "Bash", "echo a", false),
            ("Read(*.env)", "Read", "/h/.env", true),
            ("Read(.env)", "Read", "/h/.env", false),
            ("Read(/h/.env)", "Read", "/h/.env", true),
            ("Bash( touch  a )", "Bash", "touch a", true),
            ("Bash(t*h:*)", "Bash", "touch a", false),
            ("Bash(t* a *)", "Bash", "touch a", false),
            ("Bash(touch \"a\")", "Bash", "\"touch\" \"a\"", true),
            ("Edit(*.ts)", "Write", "/p/a.ts", false),
            ("Read(*.TS)", "Read", "/p/src/a.ts", true),
            ("Read(*.{ts,js})", "Read", "/p/a.ts", false),
            ("Read(src/*)", "Read", "/p/src/deep/a", true),
            ("Read(src/**)", "Read", "/p/lib/src/a", false),
            ("Read(~/a)", "Read", "/h/a", true),
            ("mcp__a", "mcp__a__b", "", true),
            ("mcp__a", "mcp__ab__c", "", false),
        ] {
            let input = json!({"command": value, "file_path": value, "url": value});
            assert_eq!(
                Condition::parse(text).unwrap().holds(&Call::new(tool, &input, places)),
                expected,
                "{text} {value}"
            );
        }
    }
}
