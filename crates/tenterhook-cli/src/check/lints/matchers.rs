//! Matchers and `if`s that never hold. The engine's own matcher says what they match.

use tenterhook::internal::config::flaw::closest;
use tenterhook::internal::dialect::tools::{self, GEMINI_TOOLS};

use crate::check::codes::{self, Severity};
use crate::check::entry::Entry;
use crate::check::finding::Finding;
use crate::hosts::Host;

const CLAUDE_CODE_TOOLS: &str = "Bash Read Write Edit Glob Grep WebFetch WebSearch Agent Task Skill PowerShell \
    MultiEdit NotebookEdit TodoWrite AskUserQuestion EnterPlanMode ExitPlanMode";
/// Claude Code's names for Copilot's tools, and its own.
const COPILOT_TOOLS: [(&str, &str); 4] = [("Bash", "bash"), ("Read", "view"), ("Write", "create"), ("Edit", "edit")];

pub fn check(entry: &Entry, findings: &mut Vec<Finding>) {
    findings.extend(condition(entry));
    let matcher = &entry.hook.matcher;
    if matches!(&*matcher.text, "" | "*" | ".*") || matcher.error().is_some() {
        return;
    }
    let event = &entry.hook.event;
    let dead = |message: String, help: String| Finding::new(&codes::DEAD_MATCHER, entry.matcher_place(), message, help);
    if entry.spec.is_about_a_tool() {
        let is_alive = tool_names(entry).iter().any(|tool| matches(entry, tool));
        let (severity, effect) = match is_alive {
            true => (Severity::Warning, "that part of the matcher never matches"),
            false => (Severity::Error, "this hook never runs"),
        };
        let fault = parts(&matcher.text).find_map(|part| dead_part(entry, part, is_alive));
        findings.extend(fault.map(|(cause, help)| dead(format!("{cause}, so {effect}"), help).at_most(severity)));
    } else if entry.host == Host::OpenHands {
        let message = format!("{event} is about no tool, so OpenHands never runs a hook with a matcher on it");
        findings.push(dead(message, "remove the matcher".to_owned()));
    } else if entry.spec.matcher_field.is_none() && !entry.spec.name.is_empty() {
        let message = format!("{event} takes no matcher, so this hook runs every time");
        let help = "remove the matcher, and let the hook look at the event itself";
        findings.push(Finding::new(&codes::IGNORED_MATCHER, entry.matcher_place(), message, help));
    } else {
        let values: &[&str] = match &**event {
            "SessionStart" => &["startup", "resume", "clear", "compact"],
            "PreCompact" | "PostCompact" => &["manual", "auto"],
            _ => &[],
        };
        let misspelt = |part| Some((part, closest(part, values.iter().copied()).filter(|it| !matches(entry, it))?));
        findings.extend(parts(&matcher.text).find_map(misspelt).map(|(part, meant)| {
            dead(format!("{event} never has `{part}`, so that never matches"), format!("did you mean `{meant}`?"))
        }));
    }
}

fn matches(entry: &Entry, name: &str) -> bool {
    entry.hook.matcher.matches(name) != Some(false)
}

/// Whether one event can match both hooks.
pub fn overlap(one: &Entry, other: &Entry) -> bool {
    let (first, second) = (&one.hook.matcher, &other.hook.matcher);
    let mut names = CLAUDE_CODE_TOOLS.split(' ').chain(parts(&first.text)).chain(parts(&second.text));
    first.text == second.text || names.any(|name| matches(one, name) && matches(other, name))
}

/// A matcher's alternatives, without anchors and groups.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(['|', ',']).map(|part| part.trim().trim_start_matches(['^', '(']).trim_end_matches('$'));
    parts.map(|part| if part.contains('(') { part } else { part.trim_end_matches(')') })
}

/// What the agent calls one of Claude Code's tools.
pub fn native_name(entry: &Entry, tool: &'static str) -> &'static str {
    let native = match entry.host {
        Host::OpenHands => Some(tools::native_name(tool)),
        Host::Gemini => GEMINI_TOOLS.iter().find(|it| it.canonical == tool).map(|it| it.native),
        Host::Copilot if entry.written.is_camel_case => COPILOT_TOOLS.iter().find(|it| it.0 == tool).map(|it| it.1),
        _ => None,
    };
    native.unwrap_or(tool)
}

fn tool_names(entry: &Entry) -> Vec<&'static str> {
    let mut names: Vec<&str> = CLAUDE_CODE_TOOLS.split(' ').map(|tool| native_name(entry, tool)).collect();
    match entry.host {
        Host::ClaudeCode => {}
        Host::Codex => names.push("apply_patch"),
        Host::Copilot => names.extend(COPILOT_TOOLS.map(|(_, native)| native)),
        Host::Gemini | Host::OpenHands => names.retain(|name| name.starts_with(char::is_lowercase)),
    }
    names
}

/// The tool that a name which the agent never sends was meant to be.
fn meant_tool(entry: &Entry, name: &str) -> Option<&'static str> {
    let canonical = GEMINI_TOOLS.iter().find(|it| it.native == name).map(|it| it.canonical);
    let canonical = canonical.or(matches!(name, "terminal" | "execute_bash" | "shell" | "Shell").then_some("Bash"));
    let names = tool_names(entry);
    let meant = canonical.or_else(|| closest(name, CLAUDE_CODE_TOOLS.split(' '))).map(|it| native_name(entry, it));
    meant.or_else(|| closest(name, names.clone())).filter(|meant| !names.contains(&name) && names.contains(meant))
}

/// Why a part of the matcher matches no tool, and the cure.
fn dead_part(entry: &Entry, part: &str, is_alive: bool) -> Option<(String, String)> {
    let name = part.trim_end_matches(".*");
    if let Some(meant) = meant_tool(entry, name) {
        let cause = format!("{} has no tool `{name}`", entry.host.profile().title);
        return (!matches(entry, meant)).then(|| (cause, format!("did you mean `{meant}`?")));
    }
    let is_server = part.strip_prefix("mcp__").is_some_and(|rest| !rest.trim_end_matches('_').contains("__"));
    if is_server && entry.hook.matcher.names().is_some() {
        let help = format!("write `{}__.*` for every tool that starts so", part.trim_end_matches('_'));
        return Some((format!("`{part}` is only the start of a tool's name"), help));
    }
    let tool = pattern!(r"^([A-Z]\w+)[(:]").captures(part).and_then(|found| found.get(1)).map(|it| it.as_str());
    let has_arguments =
        tool.is_some_and(|tool| CLAUDE_CODE_TOOLS.split(' ').any(|it| it == tool) && !matches(entry, tool));
    let is_no_name = !is_alive && !entry.hook.matcher.text.contains("mcp") && pattern!(r#"[ ="/]|\\\."#).is_match(part);
    let help = match tool {
        Some(tool) if entry.host == Host::ClaudeCode && part.ends_with(')') => {
            format!(r#"write `"matcher": "{tool}"`, and put `"if": "{part}"` on the handler"#)
        }
        _ => format!("name tools, as in `{}|{}`", native_name(entry, "Bash"), native_name(entry, "Edit")),
    };
    (has_arguments || is_no_name).then(|| ("a matcher is tried on the tool's name alone".to_owned(), help))
}

fn condition(entry: &Entry) -> Option<Finding> {
    let tool = entry.hook.condition.as_ref()?.1.as_ref().filter(|_| entry.spec.is_about_a_tool())?.tool();
    let (cause, help) = match meant_tool(entry, tool) {
        Some(meant) => (format!("there is no tool `{tool}`"), format!("did you mean `{meant}`?")),
        None if tool.starts_with("mcp__") || matches!(tool, "Task" | "Agent") || matches(entry, tool) => return None,
        None => (format!("the matcher does not match `{tool}`"), format!("add `{tool}` to the matcher")),
    };
    Some(Finding::new(&codes::INVALID_IF, entry.place("if"), format!("{cause}, so this hook never runs"), help))
}
