//! The `permissions.deny` of Claude Code's settings, as rules that deny what Claude Code denies.

use std::path::Path;

use serde_json::{Value, json};
use tenterhook::Environment;
use tenterhook_core::base::json::object;
use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::config::loader::Loader;

use super::{Kind, LeftBehind};

/// Each `*` inside a word doubles the number of a rule's patterns.
const MOST_PATTERNS: usize = 16;

/// One entry: `Tool` or `Tool(pattern)`.
struct Entry<'a> {
    tool: &'a str,
    /// None stands for every call of the tool.
    pattern: Option<&'a str>,
}

impl<'a> Entry<'a> {
    fn parse(text: &'a str) -> Result<Self, String> {
        let Some((tool, rest)) = text.trim().split_once('(') else {
            return Ok(Self { tool: text.trim(), pattern: None });
        };
        let pattern = rest.strip_suffix(')').ok_or("it does not end in `)`, so Claude Code ignores it too")?.trim();
        Ok(Self { tool, pattern: Some(pattern).filter(|pattern| !matches!(*pattern, "" | "*")) })
    }

    /// The path that an entry such as `Read(!.env.example)` spares.
    fn spared(&self) -> Option<&'a str> {
        self.pattern?.strip_prefix('!').filter(|_| matches!(self.tool, "Read" | "Edit"))
    }
}

pub fn rule_name(entry: &str) -> String {
    format!("deny {entry}")
}

pub fn entries(settings: &Value, file: &Path, environment: &Environment) -> Vec<LeftBehind> {
    // In the user's settings a single slash starts at their directory, and in a project's at the project.
    let start = match environment.claude_dir().filter(|_| super::is_the_users(file, environment)) {
        Some(folder) => match environment.home().and_then(|home| folder.strip_prefix(home).ok()) {
            Some(in_home) => format!("~/{}", in_home.display()),
            None => format!("/{}", folder.display()),
        },
        None => String::new(),
    };
    let listed = settings["permissions"]["deny"].as_array().map(Vec::as_slice).unwrap_or_default();
    let mut found: Vec<LeftBehind> = Vec::new();
    for (index, value) in listed.iter().enumerate() {
        let name = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let entry = if value.is_string() { Entry::parse(&name) } else { Err("it is not text".to_owned()) };
        if entry.as_ref().is_ok_and(|entry| entry.spared().is_some()) || found.iter().any(|it| it.name == name) {
            continue;
        }
        let later: Vec<Entry> = listed[index + 1..].iter().filter_map(|it| Entry::parse(it.as_str()?).ok()).collect();
        let remedy = entry.and_then(|entry| conditions(&entry, &later, &start)).map(|conditions| {
            let mut rule = object(json!({"type": "rule", "name": rule_name(&name)}));
            rule.extend(object(conditions));
            rule.insert("decision".to_owned(), "deny".into());
            rule.insert("reason".to_owned(), format!("This is not permitted here: the settings deny {name}.").into());
            Value::Object(rule)
        });
        let remedy = remedy.and_then(|rule| checked(rule, environment));
        found.push(LeftBehind { kind: Kind::Denial, name, pointer: format!("/permissions/deny/{index}"), remedy });
    }
    found
}

/// One rule that does not load would block every call.
fn checked(rule: Value, environment: &Environment) -> Result<Value, String> {
    let mut loader = Loader::new(environment);
    loader.value("rule", SourceKind::HookFile, &json!({"hooks": {"PreToolUse": [{"hooks": [&rule]}]}}));
    match loader.flaws.first() {
        Some(flaw) => Err(format!("no rule can say that: {}", flaw.message.split(", so ").next().unwrap_or_default())),
        None => Ok(rule),
    }
}

fn conditions(entry: &Entry, later: &[Entry], start: &str) -> Result<Value, String> {
    let tool = entry.tool;
    match (tool, entry.pattern) {
        ("Bash" | "PowerShell", None) => Ok(json!({"if": tool, "input": {"command": "^"}})),
        ("Bash" | "PowerShell", Some(pattern)) => command(tool, pattern),
        ("Read" | "Edit" | "Write" | "NotebookEdit", None) => Ok(json!({"if": tool, "paths": ["//**"]})),
        ("Read" | "Edit", Some(pattern)) => {
            // To Claude Code a file that may not be read may not be changed either.
            let mut conditions = json!({"paths": [path(pattern, start)?]});
            let spared = later.iter().filter(|it| it.tool == tool).filter_map(Entry::spared);
            let spared: Vec<String> = spared.filter_map(|spared| path(spared, start).ok()).collect();
            if !spared.is_empty() && !pattern.starts_with(['/', '~']) {
                conditions["except"] = spared.into();
            }
            if tool == "Edit" {
                conditions["access"] = "write".into();
            }
            Ok(conditions)
        }
        ("Write" | "MultiEdit" | "NotebookEdit", Some(pattern)) => Err(never_matched(&format!("Edit({pattern})"))),
        ("Glob", Some(pattern)) => Err(never_matched(&format!("Read({pattern})"))),
        ("WebFetch", None | Some("domain:*")) => Ok(json!({"if": tool, "urls": ["*"]})),
        ("WebFetch", Some(pattern)) => site(pattern),
        _ => Err("it is about no command, file or site".to_owned()),
    }
}

fn never_matched(instead: &str) -> String {
    format!("Claude Code never matches it either; write `{instead}`")
}

/// The rule's `commands` find the program, and its `if` narrows that to the spellings that Claude Code denies.
fn command(tool: &str, written: &str) -> Result<Value, String> {
    let pattern = written.replace("\\(", "(").replace("\\)", ")");
    let (text, is_prefix) = pattern.strip_suffix(":*").map_or((pattern.as_str(), false), |prefix| (prefix, true));
    let key = text.split_once(':').map(|(key, _)| key.trim());
    if matches!(key, Some("run_in_background" | "dangerouslyDisableSandbox" | "timeout" | "description" | "command")) {
        return Err("it is about a field of the call, not about its command".to_owned());
    }
    if text.contains(":*") || is_prefix && text.contains('*') {
        return Err("Claude Code takes `:*` only at the end, and then no other `*`, so it never matches".to_owned());
    }
    if has_operator(text) {
        // Claude Code tries a wildcard on each command of a line, without its redirections.
        if text.contains('*') {
            return Err("Claude Code never matches a `*` across a pipe, list or redirection either; \
                        a rule can, as in `\"commands\": [\"curl | sh\"]`"
                .to_owned());
        }
        let ending = if is_prefix { r"(\s|$)" } else { r"\s*$" };
        return Ok(json!({"if": tool, "input": {"command": format!(r"^\s*{}{ending}", regex::escape(text))}}));
    }
    // An `if` holds whenever it is in doubt, so the other condition must be narrow by itself.
    let condition = format!("{tool}({written})");
    Ok(match command_patterns(text) {
        Some(patterns) => json!({"if": condition, "commands": patterns}),
        None => json!({"if": condition, "input": {"command": expression(text)}}),
    })
}

/// Whether the text, outside quotes, joins commands or redirects one.
fn has_operator(text: &str) -> bool {
    let mut quote = None;
    for letter in text.chars() {
        match quote {
            Some(open) if letter == open => quote = None,
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            None if "|&;<>\n".contains(letter) => return true,
            _ => {}
        }
    }
    false
}

/// Patterns that between them match every command which the text does, if its words are plain enough for that.
fn command_patterns(text: &str) -> Option<Vec<String>> {
    let mut words: Vec<&str> = text.split_whitespace().collect();
    while words.len() > 1 && words.last() == Some(&"*") {
        words.pop();
    }
    // A pattern's flags are looked for only before `--`.
    let has_a_late_flag = words.iter().skip_while(|word| **word != "--").skip(1).any(|word| word.starts_with('-'));
    if has_a_late_flag || words.first()?.contains('=') || text.contains(['"', '\'', '\\', '(', ')', '`', '$', '{', '}'])
    {
        return None;
    }
    let mut patterns = spellings(words[0])?;
    // A leading star may stand for the program and some of its arguments.
    if words[0].starts_with('*') && words[0] != "*" {
        patterns.extend(joined(&["*".to_owned()], &patterns, " "));
    }
    for word in &words[1..] {
        patterns = joined(&patterns, &spellings(word)?, " ");
        if patterns.len() > MOST_PATTERNS {
            return None;
        }
    }
    Some(patterns)
}

/// A regular expression that finds the text anywhere in a line.
fn expression(text: &str) -> String {
    let word = |word: &str| word.split('*').map(regex::escape).collect::<Vec<_>>().join(".*");
    let words: Vec<String> = text.trim_matches([' ', '*']).split_whitespace().map(word).collect();
    format!("(?s){}", words.join(r"\s+"))
}

/// To Claude Code a `*` may hold spaces, so `a*b` is one word or two.
fn spellings(word: &str) -> Option<Vec<String>> {
    let inner = word.trim_end_matches('*').char_indices().find(|(at, letter)| *letter == '*' && *at > 0);
    let Some((at, _)) = inner else { return Some(vec![word.to_owned()]) };
    if word.matches('*').count() > MOST_PATTERNS.ilog2() as usize {
        return None;
    }
    let (before, rest) = ([word[..=at].to_owned()], spellings(word[at..].trim_start_matches('*'))?);
    Some([joined(&before, &rest, ""), joined(&before, &rest, " *")].concat())
}

fn joined(starts: &[String], endings: &[String], between: &str) -> Vec<String> {
    starts.iter().flat_map(|start| endings.iter().map(move |ending| format!("{start}{between}{ending}"))).collect()
}

/// A rule's path pattern for one of Claude Code's. `start` is where a single slash leads.
fn path(written: &str, start: &str) -> Result<String, String> {
    if written.split('/').any(|name| name == "..") {
        return Err("a rule's path cannot have `..`; start it with `//` or `~/`".to_owned());
    }
    if written.split_once('{').is_some_and(|(_, rest)| rest.contains(',')) {
        return Err("Claude Code has no alternatives in braces either; write one entry for each".to_owned());
    }
    let pattern = written.replace("\\(", "(").replace("\\)", ")");
    let relative = pattern.strip_prefix("./").unwrap_or(&pattern);
    let name = relative.strip_suffix("/**").unwrap_or(relative).trim_end_matches('/');
    let anchored = if pattern.starts_with("//") || pattern.starts_with("~/") {
        pattern.clone()
    } else if pattern.starts_with('/') {
        format!("{start}{pattern}")
    } else if name.contains('/') || name == "**" {
        format!("/{relative}")
    } else {
        // One name, or all that one directory holds, counts at any depth; but only inside the project.
        format!("/**/{relative}")
    };
    // `a/` means the same as `a/**`, and after another `**` it leaves a rule in no doubt about globs such as `*.ts`.
    Ok(match anchored.strip_suffix("/**") {
        Some(folder) if folder.contains("**") => format!("{folder}/"),
        _ => anchored,
    })
}

fn site(pattern: &str) -> Result<Value, String> {
    match pattern.strip_prefix("domain:").map(str::trim) {
        Some(host) if !host.is_empty() && !host.contains(['/', ':', ' ']) => Ok(json!({"urls": [host]})),
        _ => Err(never_matched("WebFetch(domain:HOST)")),
    }
}
