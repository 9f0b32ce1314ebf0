//! What a call of Gemini's is aimed at, where its input does not say so as Claude Code's would: files and URLs.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};
use tenterhook::Event;
use tenterhook_core::base::json;

use super::paths;
use crate::agents::profile::Agent;
use crate::agents::profile::translate::overlay;
use crate::agents::profile::wire::OwnCall;

/// The event's field for the files of an edit, where several could be meant.
const POSSIBLE_FILES: &str = "possible_file_paths";

/// Puts the path or URL that Gemini will use into a payload that has Claude Code's names.
pub fn spell_out(payload: &mut Value) {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let (tool, cwd) = (text(&payload["tool_name"]).unwrap_or_default(), text(&payload["cwd"]).unwrap_or_default());
    let (cwd, input) = (Path::new(&cwd), &payload["tool_input"]);
    let (key, found) = match (tool.as_str(), input["file_path"].as_str()) {
        // With nothing to replace, it creates the file.
        ("Edit", Some(path)) if input["old_string"] != "" => ("file_path", paths::files_to_edit(cwd, path)),
        ("Read" | "Write" | "Edit", Some(path)) => ("file_path", vec![paths::file(cwd, path)]),
        ("Grep" | "Glob", _) => {
            ("path", Vec::from_iter(input["path"].as_str().and_then(|path| paths::directory(cwd, path))))
        }
        ("list_directory", _) => {
            let path = input["dir_path"].as_str().filter(|path| path.starts_with('~'));
            ("dir_path", Vec::from_iter(path.map(|path| format!("./{path}"))))
        }
        ("WebFetch", _) if input["url"].is_null() => ("url", urls(input)),
        _ => return,
    };
    if let Some(first) = found.first() {
        payload["tool_input"][key] = first.as_str().into();
    }
    if key == "file_path" && found.len() > 1 {
        payload[POSSIBLE_FILES] = found.into();
    }
}

/// One call for each file or URL, if there are several.
pub fn split(event: &Event) -> Vec<Event> {
    let input = event.tool_input();
    let with = |key: &str, value: Value| {
        let mut input = json::object(input.clone());
        input.insert(key.to_owned(), value);
        event.rewritten(&input.into())
    };
    let parts: Vec<Event> = match event.tool_name().filter(|_| event.spec().gate) {
        Some("Edit") => {
            let files = event.get(POSSIBLE_FILES).and_then(Value::as_array);
            files.into_iter().flatten().map(|file| with("file_path", file.clone())).collect()
        }
        Some("WebFetch") => urls(input).into_iter().map(|url| with("url", url.into())).collect(),
        Some("read_many_files") => {
            let lists = ["include", "paths"].into_iter().filter_map(|key| input[key].as_array());
            let reads = lists.flatten().filter_map(Value::as_str).map(|pattern| reading(event, pattern));
            reads.chain([event.clone()]).collect()
        }
        _ => Vec::new(),
    };
    if parts.len() > 1 { parts } else { Vec::new() }
}

/// The call with which Claude Code would read what one pattern names.
fn reading(event: &Event, pattern: &str) -> Event {
    let pattern = pattern.replace('\\', "/");
    let (tool, input) = if pattern.contains(['*', '?', '[', '{']) {
        ("Grep", json!({"pattern": "", "glob": pattern}))
    } else {
        ("Read", json!({"file_path": pattern}))
    };
    event.rewritten(&input).with("tool_name", tool).with_absolute_path()
}

/// It fetches each word of the `prompt` that is a URL, or under one of its settings the `url`.
fn urls(input: &Value) -> Vec<String> {
    let in_prompt = words_with_a_scheme(input["prompt"].as_str().unwrap_or_default());
    let mut seen = HashSet::new();
    input["url"].as_str().into_iter().chain(in_prompt).map(normal).filter(|url| seen.insert(url.clone())).collect()
}

fn words_with_a_scheme(prompt: &str) -> impl Iterator<Item = &str> {
    // JavaScript's white space.
    let is_gap = |letter: char| letter == '\u{feff}' || letter.is_whitespace() && letter != '\u{85}';
    prompt.split(is_gap).filter(|word| word.contains("://"))
}

/// The URL as it is fetched, unless that only adds a slash.
fn normal(word: &str) -> String {
    match reqwest::Url::parse(word) {
        Ok(url) if url.as_str().strip_suffix('/') != Some(word) => url.into(),
        _ => word.to_owned(),
    }
}

/// A rewritten input in Gemini's form, such that it is aimed where the hook has aimed it.
pub fn rewrite(agent: &Agent, call: &OwnCall, rewritten: &Value) -> Value {
    let mut input = overlay(agent, call, rewritten);
    let decoded_key = match agent.tools.to_canonical(&call.name, &Value::Null).0 {
        "Read" | "Write" | "Edit" => "file_path",
        "Grep" | "Glob" => "dir_path",
        "WebFetch" if call.input["url"].is_null() => return with_url_in_prompt(input, &call.input),
        _ => return input,
    };
    if let Some(path) = input[decoded_key].as_str().filter(|path| call.input[decoded_key] != *path) {
        input[decoded_key] = path.replace('%', "%25").into();
    }
    input
}

fn with_url_in_prompt(input: Value, original: &Value) -> Value {
    let mut input = json::object(input);
    if let Some(Value::String(url)) = input.shift_remove("url") {
        let prompt = input.get("prompt").and_then(Value::as_str).unwrap_or_default();
        let old = words_with_a_scheme(original["prompt"].as_str().unwrap_or_default()).next();
        let prompt = match old {
            _ if words_with_a_scheme(prompt).all(|word| word == url) && prompt.contains(&url) => prompt.to_owned(),
            Some(old) if prompt.contains(old) => prompt.replace(old, &url),
            _ => format!("{prompt} {url}"),
        };
        input.insert("prompt".to_owned(), prompt.into());
    }
    input.into()
}
