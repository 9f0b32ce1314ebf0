//! Rules that can never fire, and guards that no rule protects.

use std::path::Path;

use serde_json::json;
use tenterhook::Event;
use tenterhook_core::config::grammar::{RuleAccess, RuleConditions, RuleFields};
use tenterhook_core::config::hook::{Handler, SourceKind};
use tenterhook_core::policy::shell::is_among;
use tenterhook_core::select::Subject;
use tenterhook_core::tools::claude_code;

use crate::check::codes::{self, Severity};
use crate::check::finding::Finding;
use crate::check::target::Target;

const SHELLS: &str = "Bash PowerShell Monitor";
const WRITERS: &str = "Write Edit MultiEdit NotebookEdit apply_patch";
const READERS: &str = "Read Grep Glob";

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    let Handler::Rule(handler) = &target.hook.handler else { return };
    findings.extend(under_other_tools(target, &handler.written));
    findings.extend(cancelled(target, &handler.written));
}

/// Whether a condition can hold for a tool. Any can for a tool that is judged by what its input implies.
fn can_hold(condition: &str, access: Option<RuleAccess>, tool: &str) -> bool {
    let is_plain = claude_code::find(tool).is_some_and(|tool| tool.fields.is_empty());
    !is_plain
        || is_among(tool, SHELLS)
        || match condition {
            "commands" => false,
            "paths" => is_among(tool, WRITERS) || is_among(tool, READERS) && access != Some(RuleAccess::Write),
            "urls" => tool == "WebFetch",
            "content" => is_among(tool, WRITERS),
            _ => true,
        }
}

/// The tools that the hook runs on, if they can be listed.
fn tools<'a>(target: &Target<'a>) -> Option<Vec<&'a str>> {
    let hook = target.hook;
    if let Some(condition) = hook.condition.as_ref().and_then(|it| it.parsed.as_ref()) {
        return Some(vec![condition.tool()]);
    }
    // An expression such as `^(Read|Grep)$` is a list too.
    let names = hook.matcher.text.trim_start_matches(['^', '(']).trim_end_matches(['$', ')']).split(['|', ',']);
    let names: Vec<&str> = names.map(str::trim).collect();
    names.iter().all(|name| claude_code::find(name).is_some()).then_some(names)
}

fn own_conditions(rule: &RuleFields) -> Vec<&'static str> {
    let lists =
        [("commands", &rule.commands), ("paths", &rule.paths), ("urls", &rule.urls), ("content", &rule.content)];
    let keys = lists.into_iter().filter(|(_, patterns)| !patterns.is_empty()).map(|(key, _)| key);
    keys.chain((!rule.input.is_empty()).then_some("input")).collect()
}

fn lists(conditions: &RuleConditions) -> [(&'static str, &Option<Vec<String>>); 4] {
    let RuleConditions { commands, paths, urls, content, .. } = conditions;
    [("commands", commands), ("paths", paths), ("urls", urls), ("content", content)]
}

fn under_other_tools(target: &Target, rule: &RuleFields) -> Vec<Finding> {
    let Some(tools) = tools(target) else { return Vec::new() };
    let is_dead = |key: &str, access| !tools.iter().any(|tool| can_hold(key, access, tool));
    let finding = |key: &str, pointer: &str, consequence: &str| {
        let message = format!("`{key}` never holds for {}, so {consequence}", tools.join(" or "));
        let help = "remove the matcher or the `if`: a rule finds its tools by itself";
        Finding::new(&codes::DEAD_RULE, target.place(pointer), message, help)
    };
    let own = own_conditions(rule);
    let dead: Vec<&str> = own.iter().copied().filter(|key| is_dead(key, rule.access)).collect();
    let of_own = |key: &&str| {
        if dead.len() == own.len() {
            finding(key, key, "this rule can never fire")
        } else {
            finding(key, key, "this part of the rule can never fire").at_most(Severity::Warning)
        }
    };
    let mut findings: Vec<Finding> = dead.iter().map(of_own).collect();
    if let Some(when) = &rule.when {
        let given =
            lists(when).into_iter().filter(|(key, it)| it.is_some() && is_dead(key, when.access.or(rule.access)));
        findings.extend(given.map(|(key, _)| finding(key, &format!("when/{key}"), "this rule can never fire")));
    }
    findings
}

/// The rule spares all that it matches.
fn cancelled(target: &Target, rule: &RuleFields) -> Option<Finding> {
    let takes_in = |wider: &[String], patterns: &[String]| {
        wider.iter().any(|it| is_among(it, "* ** //**")) || patterns.iter().all(|pattern| wider.contains(pattern))
    };
    let own = own_conditions(rule);
    let key = if own == ["paths"] && takes_in(&rule.except, &rule.paths) {
        "except"
    } else {
        let unless = rule.unless.as_deref()?;
        let given: Vec<_> = lists(unless).into_iter().filter_map(|(key, it)| Some((key, it.as_deref()?))).collect();
        let is_plain = unless.except.is_none() && unless.input.is_none();
        // Under `unless`, `paths` and `urls` must cover all that is named, so the same patterns may not be enough.
        let repeats_own = match (given.as_slice(), own.as_slice()) {
            _ if !is_plain || unless.branches.is_some() => false,
            ([("commands", wider)], ["commands"]) => takes_in(wider, &rule.commands),
            ([("content", wider)], ["content"]) => rule.content.iter().all(|it| wider.contains(it)),
            ([("urls", wider)], ["urls"]) => takes_in(wider, &rule.urls),
            ([("paths", wider)], ["paths"]) => takes_in(wider, &rule.paths),
            _ => false,
        };
        (repeats_own || rule.when.as_deref() == Some(unless)).then_some("unless")?
    };
    let message = format!("`{key}` spares what the rule matches, so it can never fire as meant");
    Some(Finding::new(&codes::DEAD_RULE, target.place(key), message, format!("make `{key}` narrower than the rule")))
}

/// An agent that may write a guard's script can empty it.
pub fn unprotected_scripts(targets: &[Target]) -> Vec<Finding> {
    let rules: Vec<&Target> = targets.iter().filter(|it| it.hook.is_rule() && !it.hook.only_warns()).collect();
    let is_protected = |path: &Path| {
        rules.iter().any(|target| {
            let event = Event::pre_tool_use("Write", json!({"file_path": path, "content": ""}));
            let Handler::Rule(handler) = &target.hook.handler else { return false };
            let sees_writes = ["Write", "Edit"].iter().any(|tool| target.hook.matcher.matches(tool) != Some(false));
            sees_writes && Subject::new(&event, target.environment).try_rule(target.hook, &handler.rule).is_some()
        })
    };
    // Without a hook file there is no place for the cure.
    let has_hook_file = targets.iter().any(|target| target.hook.source.kind == SourceKind::HookFile);
    let mut findings = Vec::new();
    for target in targets.iter().filter(|it| has_hook_file && it.spec.gate && !it.hook.in_background()) {
        for launch in target.launches.iter().filter(|launch| launch.path.is_file()) {
            let environment = target.environment;
            let in_project = launch.path.strip_prefix(environment.project()).map(|rest| ("/", rest));
            let at_home = || Some(("~/", launch.path.strip_prefix(environment.home()?).ok()?));
            let Some((anchor, rest)) = in_project.ok().or_else(at_home) else { continue };
            if !is_protected(&launch.path) {
                let pattern = json!(format!("{anchor}{}", target.loaded.system.with_slashes(&rest.to_string_lossy())));
                let message = format!(
                    "no rule protects `{}`, so the agent can rewrite this guard",
                    environment.label(&launch.path)
                );
                let help = format!(r#"add {pattern} to the `paths` of a rule with "access": "write""#);
                findings.push(Finding::new(&codes::UNPROTECTED_SCRIPT, target.launch_place(launch), message, help));
            }
        }
    }
    findings
}
