//! An `if` that cannot match. The loader reports one that does not parse.

use serde_json::json;
use tenterhook::Event;
use tenterhook_core::policy::condition::Condition;
use tenterhook_core::select::Subject;
use tenterhook_core::tools::claude_code;

use super::matchers::{matches, meant_tool};
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::target::Target;

/// What is wrong, and how to fix it.
struct Fault {
    cause: String,
    help: String,
}

fn fault(cause: impl Into<String>, help: impl Into<String>) -> Option<Fault> {
    Some(Fault { cause: cause.into(), help: help.into() })
}

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    let Some(written) = target.hook.condition.as_ref().filter(|_| target.spec.is_about_a_tool()) else { return };
    let Some(condition) = &written.parsed else { return };
    let pattern = written.text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or_default().trim();
    let in_pattern = || match condition.tool() {
        _ if pattern!(r"\)\s*(?:[|,&;]+|\s(?i:or|and)\s|\s)\s*[A-Z]\w*\(").is_match(pattern) => {
            fault("an `if` takes one rule, and reads all this as one pattern", "give each rule a handler of its own")
        }
        "Bash" | "Monitor" => in_command_pattern(target, condition, pattern),
        "Read" | "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => in_path_pattern(pattern),
        _ => None,
    };
    let found = match in_tool(target, condition) {
        Some(fault) => Some((fault, "this hook never runs")),
        // A hook runs on any shell line that cannot be read.
        None => in_pattern().map(|fault| (fault, "this hook does not run on the calls that it is meant for")),
    };
    if let Some((Fault { cause, help }, effect)) = found {
        findings.push(Finding::new(&codes::INVALID_IF, target.place("if"), format!("{cause}, so {effect}"), help));
    }
}

fn in_tool(target: &Target, condition: &Condition) -> Option<Fault> {
    let tool = condition.tool();
    if let Some(meant) = meant_tool(target, tool) {
        return fault(format!("there is no tool `{tool}`"), format!("did you mean `{meant}`?"));
    }
    let is_mcp = tool.starts_with("mcp__");
    if !is_mcp && claude_code::find(tool).is_none() && !pattern!(r"^[A-Z][A-Za-z]+$").is_match(tool) {
        return fault(format!("there is no tool `{tool}`"), "write a tool and a pattern, as in `Edit(*.ts)`");
    }
    let is_matched = match target.hook.matcher.names() {
        Some(names) if is_mcp => names.iter().any(|name| condition.names(name)),
        _ if is_mcp => tool.contains('*') || tool.matches("__").count() < 2 || matches(target, tool),
        _ if matches!(tool, "Task" | "Agent") => matches(target, "Task") || matches(target, "Agent"),
        _ => {
            let mut known = claude_code::TOOLS.iter().map(|it| it.name).chain([tool]);
            known.any(|name| condition.names(name) && matches(target, name))
        }
    };
    if is_matched {
        None
    } else {
        fault(format!("the matcher does not match `{tool}`"), format!("add `{tool}` to the matcher"))
    }
}

const ONE_EACH: &str = "give each alternative a handler of its own, or let the hook choose";
const NO_REGEX: &str = "the pattern is not a regular expression";

fn in_path_pattern(pattern: &str) -> Option<Fault> {
    if pattern!(r"\{[^{}]*,[^{}]*\}|\||,\s*\*|\s\*\.").is_match(pattern) {
        fault("a path pattern has no alternatives", ONE_EACH)
    } else if pattern!(r"^\^|\$$|\.[*+]\\\.").is_match(pattern) {
        fault(NO_REGEX, "write it as in .gitignore, such as `*.ts`")
    } else if pattern!(r"\$\{?[A-Z]").is_match(pattern) {
        fault("no variable is filled in here", "start with `/` for the project, or `~/` for the home directory")
    } else if pattern.starts_with('!') {
        fault("a path pattern cannot be negated", "remove the `if`, and let the hook choose")
    } else if pattern!(r"^(?:file_)?path\s*[:=]").is_match(pattern) {
        fault("the pattern is tried on the path alone", "leave the field's name out")
    } else {
        None
    }
}

fn in_command_pattern(target: &Target, condition: &Condition, pattern: &str) -> Option<Fault> {
    if pattern!(r"^\^|^\.\*|\w\$$|\\[sbw]|\(\w+\|\w").is_match(pattern) {
        return fault(NO_REGEX, "use `*` for any text, as in `Bash(git push *)`");
    }
    if pattern!(r"(?:^|[^$])\{[^{}]*,[^{}]*\}").is_match(pattern) {
        return fault("a command pattern has no alternatives", ONE_EACH);
    }
    if pattern!(r"^command\s*[:=][^*]|:\*.").is_match(pattern) {
        return fault("the colon is taken as part of the command", "write it as in `Bash(git push *)`");
    }
    // The engine is asked about the line that the pattern itself spells.
    let line = pattern.strip_suffix(":*").unwrap_or(pattern).replace("\\*", "\0").replace('*', "x").replace('\0', "*");
    let event = Event::pre_tool_use(condition.tool(), json!({"command": line}));
    if line.is_empty()
        || Subject::new(&event, target.environment)
            .with_calls(target.hook, |calls| calls.iter().any(|call| condition.holds(call)))
    {
        None
    } else if pattern.contains(['|', '&', ';', '<', '>']) {
        fault("the pattern is tried on one command at a time, without pipes, lists or redirections", ONE_EACH)
    } else {
        fault("before a final `:*`, a `*` is no wildcard", "end the pattern with ` *`")
    }
}
