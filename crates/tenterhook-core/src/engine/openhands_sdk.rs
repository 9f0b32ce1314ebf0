//! What the OpenHands SDK's own API asks of an engine: its checks, and each hook's result in its form.

use serde::Serialize;
use serde_json::Value;

use crate::base::json;
use crate::config::HookSet;
use crate::config::hook::{Handler, Hook, SourceKind};
use crate::config::loader::Loader;
pub use crate::config::openhands::event_name;
use crate::dialect::Dialect;
use crate::dialect::matcher::Matcher;
use crate::dialect::openhands::reply;
use crate::event::table;
use crate::os::environment::Environment;
use crate::verdict::{Decision, FailureKind, HookReport, Outcome};

/// Whether a group's matcher takes this tool, or an event without one.
pub fn matches(matcher: &str, tool_name: Option<&str>) -> bool {
    let matcher = Matcher::new(matcher, Dialect::OpenHands, table::spec("PreToolUse"));
    tool_name.map_or(matcher.matches_everything(), |name| matcher.matches(name).unwrap_or(true))
}

/// Why the SDK would refuse this handler, if it would.
pub fn refusal(handler: Value) -> Option<String> {
    let environment = Environment::new(".");
    let mut loader = Loader::new(&environment);
    loader.value("openhands", SourceKind::OpenHands, &serde_json::json!({"Stop": [{"hooks": [handler]}]}));
    let flaw = loader.flaws.iter().find(|flaw| flaw.code == "malformed-entry")?;
    Some(flaw.message.rsplit_once(", so ").map_or(&*flaw.message, |(cause, _)| cause).to_owned())
}

/// Whether a background hook may have more work for the agent. The SDK waits for none, and a stop need not otherwise.
pub fn can_be_woken(set: &HookSet) -> bool {
    set.hooks.iter().any(|hook| matches!(&hook.handler, Handler::Command(command) if command.async_rewake))
}

/// The SDK's `HookResult`, with the `hook_command` of its `HookExecutionEvent`.
#[derive(Debug, Serialize)]
pub struct HookResult<'a> {
    hook_command: &'a str,
    success: bool,
    blocked: bool,
    exit_code: i32,
    stdout: &'a str,
    stderr: &'a str,
    decision: Option<String>,
    reason: Option<String>,
    additional_context: Option<String>,
    error: Option<&'a str>,
    async_started: bool,
}

/// The result of each hook that ran.
pub fn results<'a>(reports: &'a [HookReport], set: &'a HookSet) -> Vec<HookResult<'a>> {
    let result = |report: &'a HookReport| {
        let place = (&report.pointer, &report.source, &report.name);
        let hook = set.hooks.iter().find(|hook| (&hook.pointer, &hook.source.document.label, &hook.name) == place)?;
        (report.outcome != Outcome::Skipped).then(|| result(report, hook))
    };
    reports.iter().filter_map(result).collect()
}

fn result<'a>(report: &'a HookReport, hook: &'a Hook) -> HookResult<'a> {
    let asks_a_model = matches!(hook.handler, Handler::Prompt(_) | Handler::Agent(_));
    let is_native = hook.dialect() == Dialect::OpenHands;
    let said = if asks_a_model {
        reply::first_object(&report.stdout)
    } else {
        json::parse(report.stdout.trim()).map(json::object).unwrap_or_default()
    };
    let blocked = report.decision == Some(Decision::Block);
    // The SDK takes a command's broken JSON for plain text.
    let is_overlooked = is_native && !asks_a_model && !blocked && report.failure == Some(FailureKind::InvalidOutput);
    let has_failed = report.outcome == Outcome::Failed && !is_overlooked;
    let error = if has_failed && report.exit_code.is_none() { report.reason.as_deref() } else { None };
    let decision = match report.decision {
        _ if is_native && !asks_a_model => reply::decision(&said).filter(|it| matches!(&**it, "allow" | "deny")),
        Some(Decision::Block) => Some("deny".to_owned()),
        other => (asks_a_model || other == Some(Decision::Allow)).then(|| "allow".to_owned()),
    };
    let is_the_engines = !is_native || has_failed && (blocked || asks_a_model);
    let context = match said.get("hookSpecificOutput") {
        Some(Value::Object(inner)) if !is_native => inner,
        _ => &said,
    };
    let (stdout, stderr) = if asks_a_model { ("", "") } else { (&*report.stdout, &*report.stderr) };
    HookResult {
        hook_command: match &hook.handler {
            Handler::Command(command) => &command.command,
            _ => &hook.name,
        },
        success: !has_failed && report.exit_code.is_none_or(|code| code == 0),
        blocked,
        exit_code: report.exit_code.unwrap_or(if has_failed && !asks_a_model { -1 } else { 0 }),
        stdout,
        stderr,
        decision,
        reason: if is_the_engines { report.reason.clone() } else { reply::text(&said, "reason") },
        additional_context: if asks_a_model { None } else { reply::text(context, "additionalContext") },
        error,
        async_started: report.outcome == Outcome::Background,
    }
}
