//! Fields that a hook reads and its event never has. The engine's schemas say which it has.

use std::sync::LazyLock;

use serde_json::Value;
use tenterhook_core::base::json::Object;
use tenterhook_core::config::flaw::closest;
use tenterhook_core::dialect::openhands::snake_case;
use tenterhook_core::dialect::{Dialect, schema};
use tenterhook_core::event::table::EVENTS;
use tenterhook_core::policy::shell::is_among;

use crate::check::codes::{self, Severity};
use crate::check::finding::Finding;
use crate::check::reads::FieldRead;
use crate::check::script::Script;
use crate::check::target::Target;

static SCHEMAS: LazyLock<Object> = LazyLock::new(schema::definitions);

/// The keys of the inputs of Claude Code's commonest tools.
const INPUTS: [(&str, &str); 5] = [
    ("Bash", "command description timeout run_in_background dangerouslyDisableSandbox"),
    ("Read", "file_path offset limit pages"),
    ("Write", "file_path content"),
    ("Edit", "file_path old_string new_string replace_all"),
    ("MultiEdit", "file_path edits"),
];

/// What authors look for in the result of `Bash`. A command that fails gets an event of its own.
const NOT_IN_A_SHELL_RESULT: &str = "exit_code exitCode returncode code status success output";

/// Names that authors and agents have for one thing.
const SYNONYMS: [&str; 10] = [
    "tool_response tool_result tool_output result output response",
    "tool_input tool_args input args arguments parameters params tool_parameters",
    "tool_name tool name",
    "prompt user_prompt message user_message user_input initial_prompt",
    "hook_event_name event_type event hook_event event_name hook_type hook_name type",
    "cwd working_dir working_directory project_dir workspace workspace_roots",
    "session_id conversation_id session",
    "agent_type agent_name subagent_type subagent_name agent",
    "last_assistant_message prompt_response assistant_message response",
    "file_path path file filename",
];

/// A script is judged once, against the events of all the hooks that start it.
pub fn check(targets: &[Target]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, target) in targets.iter().enumerate() {
        for script in target.all_scripts() {
            let starts_it = |other: &&Target| other.all_scripts().any(|it| std::ptr::eq(it, script));
            if !targets[..index].iter().any(|other| starts_it(&other)) {
                findings.extend(in_script(script, &targets[index..].iter().filter(starts_it).collect::<Vec<_>>()));
            }
        }
    }
    findings
}

fn in_script(script: &Script, hooks: &[&Target]) -> Vec<Finding> {
    let (reads, target) = (script.field_reads(), hooks[0]);
    if reads.is_empty() || hooks.iter().any(|it| it.spec.name.is_empty()) {
        return Vec::new();
    }
    let mut fields: Vec<String> = hooks.iter().flat_map(|it| fields_of(it, it.spec.name)).collect();
    let own_fields = fields.clone();
    // A script that asks which event it has may be written for more than it is given.
    if reads.iter().any(|read| matches!(&*read.name, "hook_event_name" | "event_type")) {
        let named = EVENTS.iter().filter(|spec| script.code.contains(spec.name));
        fields.extend(named.flat_map(|spec| fields_of(target, spec.name)));
    }
    let inputs: Option<Vec<Vec<String>>> = hooks.iter().map(|it| input_keys(it)).collect();
    let inputs = inputs.map(|keys| keys.concat());
    let known = |read: &FieldRead| match read.parent.as_deref() {
        None => Some(&fields),
        Some("tool_input") => inputs.as_ref(),
        Some(_) => None,
    };
    let is_shell_result = |read: &FieldRead| {
        let only_bash = |it: &&Target| it.is_canonical() && it.hook.matcher.text == "Bash";
        read.parent.as_deref() == Some("tool_response") && hooks.iter().all(only_bash)
    };
    let is_there = |read: &FieldRead| {
        known(read).is_none_or(|names| names.contains(&read.name))
            && !(is_shell_result(read) && is_among(&read.name, NOT_IN_A_SHELL_RESULT))
    };
    let reads_a_real_one = |parent: &Option<String>| reads.iter().any(|read| read.parent == *parent && is_there(read));

    let mut findings = Vec::new();
    let mut seen = Vec::new();
    for read in reads.iter().filter(|read| !is_there(read)) {
        let meant = meant(read, if read.parent.is_some() { known(read).unwrap_or(&fields) } else { &own_fields });
        // It serves several tools or agents, or has the right field beside the wrong one.
        let is_an_alternative = reads_a_real_one(&read.parent)
            && (read.parent.as_deref() == Some("tool_input") || target.names_another_agent())
            || meant.as_ref().is_some_and(|meant| reads_field(script, meant.split('.').next().unwrap_or_default()))
            || reads.iter().any(|other| {
                (other.parent.is_none() && read.parent.is_none() || other.parent.is_some())
                    && is_there(other)
                    && are_alternatives(script, read, other)
            });
        if is_an_alternative || seen.contains(&&read.name) {
            continue;
        }
        let is_second_choice =
            reads.iter().any(|other| seen.contains(&&other.name) && are_alternatives(script, read, other));
        seen.push(&read.name);
        if !is_second_choice {
            let is_blind = !reads_a_real_one(&read.parent) || target.spec.gate && meant.is_some();
            let severity = if is_blind { Severity::Error } else { Severity::Warning };
            findings.push(finding(script, target, read, meant).at_most(severity));
        }
    }
    findings
}

fn finding(script: &Script, target: &Target, read: &FieldRead, meant: Option<String>) -> Finding {
    let is_in_the_result = read.parent.as_deref() == Some("tool_response");
    let holder = match read.parent {
        Some(_) if is_in_the_result => "the result of `Bash`".to_owned(),
        Some(_) => format!("the input of `{}`", target.hook.matcher.text),
        None => format!("{}'s {} event", target.agent.title, target.event_key()),
    };
    let message = format!("{holder} has no `{}`, so the hook never finds a value there", read.name);
    let help = match meant {
        _ if is_in_the_result => {
            "it has `stdout` and `stderr`; a command that fails fires PostToolUseFailure".to_owned()
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None if read.parent.is_some() => format!("it has {}", input_keys(target).unwrap_or_default().join(", ")),
        None => {
            let mut own = fields_of(target, target.spec.name);
            own.retain(|field| {
                field != "hook_event_name" && SCHEMAS["BaseHookInput"]["properties"].get(field).is_none()
            });
            format!("besides the common fields, it may have: {}", own.join(", "))
        }
    };
    Finding::new(&codes::UNKNOWN_FIELD, script.place(read.span.clone()), message, help)
}

fn fields_of(target: &Target, event: &str) -> Vec<String> {
    let keys =
        |schema: &Value| schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect();
    if target.agent.dialect == Some(Dialect::OpenHands) {
        return keys(&SCHEMAS["HookEvent"]);
    }
    let mut fields: Vec<String> = keys(&SCHEMAS["BaseHookInput"]);
    fields.extend::<Vec<String>>(keys(&SCHEMAS[&format!("{event}HookInput")]["allOf"][1]));
    (target.conventions.fields)(&mut fields, event, target.written.is_camel_case);
    fields
}

/// `None` unless all the tools that the hook runs on are among the [`INPUTS`].
fn input_keys(target: &Target) -> Option<Vec<String>> {
    let tools =
        target.hook.matcher.names().filter(|_| target.spec.is_about_a_tool() && target.has_canonical_tools())?;
    let keys = tools.iter().map(|tool| match INPUTS.iter().find(|(name, _)| name == tool) {
        // A write is a patch there.
        Some((name, _)) if !target.is_canonical() && *name != "Bash" => Some("command"),
        found => found.map(|(_, keys)| *keys),
    });
    Some(keys.collect::<Option<Vec<_>>>()?.iter().flat_map(|keys| keys.split(' ')).map(str::to_owned).collect())
}

fn meant(read: &FieldRead, known: &[String]) -> Option<String> {
    let name = snake_case(&read.name);
    let spelt = |name: &str| known.iter().find(|field| snake_case(field) == name).cloned();
    let mut synonyms =
        SYNONYMS.iter().filter(|words| words.split(' ').any(|word| word == name)).flat_map(|it| it.split(' '));
    let in_input = || {
        let is_a_key = name == "path" || INPUTS.iter().any(|(_, keys)| keys.split(' ').any(|key| key == name));
        Some(format!("{}.{name}", spelt("tool_input").or_else(|| spelt("tool_args")).filter(|_| is_a_key)?))
    };
    let misspelt = || closest(&name, known.iter().map(String::as_str)).map(str::to_owned);
    spelt(&name).or_else(|| synonyms.find_map(spelt)).or_else(in_input).or_else(misspelt)
}

/// In any way, also one that `field_reads` does not follow.
fn reads_field(script: &Script, name: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    script.code.match_indices(name).any(|(at, _)| {
        let (before, after) = (&script.code[..at], &script.code[at + name.len()..]);
        !after.starts_with(is_word)
            && (before.ends_with('.') || before.ends_with(['"', '\'']) && !after.starts_with(' '))
    })
}

/// Whether one is read in case the other is not there.
fn are_alternatives(script: &Script, one: &FieldRead, other: &FieldRead) -> bool {
    let between = script.code.get(one.span.end.min(other.span.end)..one.span.start.max(other.span.start));
    let fallback = pattern!(r#"^[^\n;,]*(?://|\bor\b|\|\||\?\?)[^\n;,]*$|^["'],\s*\w+\.get\(["']$"#);
    between.is_some_and(|text| fallback.is_match(text))
}
