//! Matchers that never hold. The engine's own matcher says what they match.

use tenterhook_core::config::flaw::closest;
use tenterhook_core::tools::Tool;

use crate::agents::profile::own_hooks::ToolNames;
use crate::agents::{self, Agent};
use crate::check::codes::{self, Severity};
use crate::check::finding::Finding;
use crate::check::target::Target;

const CLAUDE_CODE_TOOLS: &str = "Bash Read Write Edit Glob Grep WebFetch WebSearch Agent Task Skill PowerShell \
    MultiEdit NotebookEdit TodoWrite AskUserQuestion EnterPlanMode ExitPlanMode";

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    let matcher = &target.hook.matcher;
    if matches!(&*matcher.text, "" | "*" | ".*") || matcher.error().is_some() {
        return;
    }
    let event = &target.hook.event;
    let dead =
        |message: String, help: String| Finding::new(&codes::DEAD_MATCHER, target.matcher_place(), message, help);
    if target.spec.is_about_a_tool() && parts(&matcher.text).all(|part| target.conventions.lacks_tools.contains(&part))
    {
        let message = format!("{} does this work with the shell, so this hook never runs", target.agent.title);
        findings.push(dead(message, "match `Bash`, or write a rule with `paths` in .tenterhook/hooks.json".to_owned()));
    } else if target.spec.is_about_a_tool() {
        let is_alive = tool_names(target).iter().any(|tool| matches(target, tool));
        let (severity, effect) = if is_alive {
            (Severity::Warning, "that part of the matcher never matches")
        } else {
            (Severity::Error, "this hook never runs")
        };
        let fault = parts(&matcher.text).find_map(|part| dead_part(target, part, is_alive));
        if let Some(DeadPart { cause, help }) = fault {
            findings.push(dead(format!("{cause}, so {effect}"), help).at_most(severity));
        }
    } else if target.conventions.matcher_needs_a_tool {
        let message =
            format!("{event} is about no tool, so {} never runs a hook with a matcher on it", target.agent.title);
        findings.push(dead(message, "remove the matcher".to_owned()));
    } else if target.spec.matcher_field.is_none() && !target.spec.name.is_empty() {
        let message = format!("{event} takes no matcher, so this hook runs every time");
        let help = "remove the matcher, and let the hook look at the event itself";
        findings.push(Finding::new(&codes::IGNORED_MATCHER, target.matcher_place(), message, help));
    } else {
        let values: &[&str] = match &**event {
            "SessionStart" => &["startup", "resume", "clear", "compact"],
            "PreCompact" | "PostCompact" => &["manual", "auto"],
            _ => &[],
        };
        let misspelt = |part| Some((part, closest(part, values.iter().copied()).filter(|it| !matches(target, it))?));
        findings.extend(parts(&matcher.text).find_map(misspelt).map(|(part, meant)| {
            dead(format!("{event} never has `{part}`, so that never matches"), format!("did you mean `{meant}`?"))
        }));
    }
}

pub fn matches(target: &Target, name: &str) -> bool {
    target.hook.matcher.matches(name) != Some(false)
}

/// Whether one event can match both hooks.
pub fn overlap(one: &Target, other: &Target) -> bool {
    let (first, second) = (&one.hook.matcher, &other.hook.matcher);
    let mut names = CLAUDE_CODE_TOOLS.split(' ').chain(parts(&first.text)).chain(parts(&second.text));
    first.text == second.text || names.any(|name| matches(one, name) && matches(other, name))
}

/// A matcher's alternatives, without anchors and groups.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(['|', ',']).map(|part| part.trim().trim_start_matches(['^', '(']).trim_end_matches('$'));
    parts.map(|part| if part.contains('(') { part } else { part.trim_end_matches(')') })
}

/// What the hook's agent calls one of Claude Code's tools.
pub fn native_name(target: &Target, tool: &'static str) -> &'static str {
    match target.conventions.tool_names {
        ToolNames::Own => target.agent.tools.own_name(tool),
        ToolNames::ByEventCase if target.written.is_camel_case => {
            renamed_tools(target.agent).find(|row| row.canonical == tool).map_or(tool, |row| &row.name)
        }
        _ => tool,
    }
}

/// The tools that an agent calls otherwise than Claude Code does.
fn renamed_tools(agent: &'static Agent) -> impl Iterator<Item = &'static Tool> {
    agent.tools.rows().iter().filter(|row| row.name != row.canonical)
}

fn tool_names(target: &Target) -> Vec<&'static str> {
    let mut names: Vec<&str> = CLAUDE_CODE_TOOLS.split(' ').map(|tool| native_name(target, tool)).collect();
    match target.conventions.tool_names {
        ToolNames::Canonical { and } => names.extend(and),
        ToolNames::ByEventCase => names.extend(renamed_tools(target.agent).map(|row| row.name.as_str())),
        ToolNames::Own => names.retain(|name| name.starts_with(char::is_lowercase)),
    }
    names
}

/// The tool that a name which the agent never sends was meant to be.
pub fn meant_tool(target: &Target, name: &str) -> Option<&'static str> {
    let with_own_names = agents::all().filter(|agent| matches!(agent.conventions().tool_names, ToolNames::Own));
    let row = with_own_names.flat_map(renamed_tools).find(|row| row.name == name && !row.is_alias);
    let canonical = row.map(|row| row.canonical.as_str());
    let canonical = canonical.or(matches!(name, "execute_bash" | "shell" | "Shell").then_some("Bash"));
    let names = tool_names(target);
    let meant = canonical.or_else(|| closest(name, CLAUDE_CODE_TOOLS.split(' '))).map(|it| native_name(target, it));
    meant.or_else(|| closest(name, names.clone())).filter(|meant| !names.contains(&name) && names.contains(meant))
}

/// Why a part of the matcher matches no tool, and how to fix it.
struct DeadPart {
    cause: String,
    help: String,
}

fn dead_part(target: &Target, part: &str, is_alive: bool) -> Option<DeadPart> {
    let name = part.trim_end_matches(".*");
    if let Some(meant) = meant_tool(target, name) {
        let cause = format!("{} has no tool `{name}`", target.agent.title);
        return (!matches(target, meant)).then(|| DeadPart { cause, help: format!("did you mean `{meant}`?") });
    }
    let is_a_list = pattern!(r"^[\w|, ]*[, ][\w|, ]*$").is_match(&target.hook.matcher.text);
    if is_a_list && tool_names(target).contains(&part) && !matches(target, part) {
        let cause = format!("{} takes the commas and spaces in a matcher as part of a name", target.agent.title);
        return Some(DeadPart { cause, help: "put just `|` between the names".to_owned() });
    }
    let is_server = part.strip_prefix("mcp__").is_some_and(|rest| !rest.trim_end_matches('_').contains("__"));
    if is_server && pattern!(r"^[\w-]+$").is_match(part) && !matches(target, &format!("{part}__tool")) {
        let help = format!("write `{}__.*` for every tool that starts so", part.trim_end_matches('_'));
        return Some(DeadPart { cause: format!("`{part}` is only the start of a tool's name"), help });
    }
    let tool = pattern!(r"^([A-Z]\w+)[(:]").captures(part).and_then(|found| found.get(1)).map(|it| it.as_str());
    let has_arguments =
        tool.is_some_and(|tool| CLAUDE_CODE_TOOLS.split(' ').any(|it| it == tool) && !matches(target, tool));
    let is_no_name =
        !is_alive && !target.hook.matcher.text.contains("mcp") && pattern!(r#"[ ="/;&]|\\\."#).is_match(part);
    let help = match tool {
        Some(tool) if target.conventions.takes_if && part.ends_with(')') => {
            format!(r#"write `"matcher": "{tool}"`, and put `"if": "{part}"` on the handler"#)
        }
        _ => format!("name tools, as in `{}|{}`", native_name(target, "Bash"), native_name(target, "Edit")),
    };
    (has_arguments || is_no_name)
        .then(|| DeadPart { cause: "a matcher is tried on the tool's name alone".to_owned(), help })
}
