//! Reads hooks in Claude Code's grammar, which tenterhook's hook file shares.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::document::child;
use super::fields::{Fields, Malformed};
use super::flaw::{Cost, closest, did_you_mean};
use super::grammar::{CommonFields, FailureFields, HttpFields, PromptFields};
use super::hook::{Handler, Hook, If, SourceKind};
use super::reader::Reader;
use crate::dialect::Question;
use crate::dialect::matcher::Matcher;
use crate::event::table::{self, EVENTS};
use crate::policy::condition::Condition;

const AGENT_TURNS: u32 = 50;

/// Reads the `hooks` key of the object at `pointer`.
pub fn wrapped(reader: &mut Reader, root: &Value, pointer: &str) {
    reader.repeated_keys();
    let keys = || root.as_object().into_iter().flat_map(|fields| fields.keys());
    let help = |event: &str| Some(format!(r#"write {{"hooks": {{"{event}": [...]}}}}"#));
    // Claude Code would rather load nothing than run beside a guard that is off.
    if let Some(StrayGate { event, pointer }) = stray_gate(root, pointer, &child(pointer, "hooks")) {
        let entry = Malformed::new(pointer, format!("`{event}` is not directly inside `hooks`"));
        reader.malformed(event, Malformed { help: help(event), ..entry });
    } else if let Some(event) = keys().find(|key| table::find(key).is_some() && root[key].get(0).is_some()) {
        let message = format!("`{event}` is outside `hooks`, so its hooks are not loaded");
        reader.flaw("missing-wrapper", Cost::Hooks, &child(pointer, event), message, help(event));
    }
    match root.get("hooks") {
        Some(hooks) => events(reader, hooks, &child(pointer, "hooks")),
        None => {
            for key in keys().filter(|key| closest(key, ["hooks"]).is_some()) {
                reader.unknown_key(pointer, key, &["hooks"], Cost::Hooks);
            }
        }
    }
}

struct StrayGate<'a> {
    event: &'a str,
    pointer: String,
}

/// A gate with hooks that stands anywhere but in the object at `proper`.
fn stray_gate<'a>(value: &'a Value, pointer: &str, proper: &str) -> Option<StrayGate<'a>> {
    let inner = |key: &str, value: &'a Value| stray_gate(value, &child(pointer, key), proper);
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .filter(|(_, item)| item.is_object())
            .find_map(|(n, item)| inner(&n.to_string(), item)),
        Value::Object(fields) => {
            fields.iter().filter(|(_, value)| value.is_object() || value.is_array()).find_map(|(key, value)| {
                match (table::spec(key).gate, pointer == proper) {
                    (true, true) => None,
                    (true, false) if value.get(0).is_some() => {
                        Some(StrayGate { event: key, pointer: child(pointer, key) })
                    }
                    _ => inner(key, value),
                }
            })
        }
        _ => None,
    }
}

/// Reads `{Event: [group]}`.
pub fn events(reader: &mut Reader, events: &Value, pointer: &str) {
    let events = match events {
        Value::Object(events) => events,
        Value::Null => return,
        Value::Array(items) if items.is_empty() => return,
        _ => {
            return reader
                .malformed("", Malformed::new(pointer, "`hooks` must be an object with a list for each event"));
        }
    };
    for (name, groups) in events {
        let pointer = child(pointer, name);
        if table::find(name).is_none() {
            if groups.is_array() || groups.get("hooks").is_some() {
                unknown_event(reader, name, &pointer);
            } else if name == "type" {
                let help = r#"put it under an event: {"PreToolUse": [{"hooks": [...]}]}"#.to_owned();
                reader.flaw("misplaced-key", Cost::Hooks, &pointer, "this handler is on no event".into(), Some(help));
            }
            if !groups.is_array() {
                continue;
            }
        }
        let in_subagent = reader.source.kind == SourceKind::Subagent;
        reader.groups(if in_subagent && name == "Stop" { "SubagentStop" } else { name }, groups, &pointer);
    }
}

fn unknown_event(reader: &mut Reader, name: &str, pointer: &str) {
    let plain = name.to_lowercase().replace('_', "");
    let is_before_a_call = plain.starts_with("beforetool") || plain.starts_with("pretool");
    let meant = closest(name, EVENTS.iter().map(|spec| spec.name)).or(is_before_a_call.then_some("PreToolUse"));
    let cost = match meant {
        Some(meant) if table::spec(meant).gate => Cost::Hooks,
        Some(_) => Cost::Meaning,
        None => Cost::Nothing,
    };
    reader.flaw("unknown-event", cost, pointer, format!("Claude Code has no event `{name}`"), did_you_mean(meant));
}

pub fn hook(reader: &mut Reader, event: &str, matcher: &Arc<Matcher>, fields: &mut Fields) -> Result<Hook, Malformed> {
    let common: CommonFields = fields.read()?;
    let (handler, label) = handler(reader.source.kind, event, fields)?;
    fields.refuse_nulls()?;
    // Only tenterhook knows `onFailure` on the other handlers, so there a bad value must not cost the agent's file.
    let is_checked =
        reader.source.kind == SourceKind::HookFile || matches!(handler, Handler::Command(_) | Handler::Http(_));
    let on_failure = match fields.read::<FailureFields>().and_then(|it| fields.refuse_nulls().map(|()| it.on_failure)) {
        Err(entry) if !is_checked => {
            reader.flaw(
                "malformed-entry",
                Cost::Meaning,
                &entry.pointer,
                format!("{}, so it is ignored", entry.cause),
                None,
            );
            None
        }
        read => read?,
    };

    let spec = table::spec(event);
    let never_runs = if spec.gate { Cost::Hooks } else { Cost::Meaning };
    if handler.needs() > spec.takes {
        let effect = if spec.is_blocked_by_kind(handler.needs()) { "blocks all that it matches" } else { "never runs" };
        let message = format!("{event} takes no {} hook, so this one {effect}", handler.kind());
        reader.flaw("unsupported-handler", never_runs, fields.pointer, message, Some("use a command".to_owned()));
    }
    let mut hook = Hook::new(event, Arc::clone(matcher), handler, &reader.source);
    if let Some(text) = common.r#if.filter(|text| !text.is_empty()) {
        let pointer = child(fields.pointer, "if");
        let condition = Condition::parse(&text);
        if !spec.is_about_a_tool() {
            let message = format!("{event} is about no tool call, so a hook with `if` never runs on it");
            reader.flaw("invalid-if", never_runs, &pointer, message, Some("remove the `if`".to_owned()));
        } else if let Err(cause) = &condition {
            let help = "write one rule, such as `Bash(git push *)`".to_owned();
            reader.flaw("invalid-if", never_runs, &pointer, format!("{cause}, so this hook never runs"), Some(help));
        }
        hook.condition = Some(If { text, parsed: condition.ok() });
    }
    let name = common.name.as_ref().and_then(Value::as_str).map(str::to_owned);
    Ok(Hook {
        name: name.or(label).unwrap_or(hook.name),
        timeout: common.timeout.map(|seconds| seconds.0),
        on_failure,
        status_message: common.status_message,
        once: (common.once && reader.source.kind == SourceKind::Skill).then(Default::default),
        ..hook
    })
}

/// The handler, and a name for it if its fields give a better one than it would give itself.
fn handler(source: SourceKind, event: &str, fields: &mut Fields) -> Result<(Handler, Option<String>), Malformed> {
    #[derive(Deserialize)]
    struct Kind {
        r#type: String,
    }
    let question = |it: PromptFields, turns| Question {
        prompt: it.prompt,
        model: it.model,
        continue_on_block: it.continue_on_block || turns > 1,
        turns,
    };
    let handler = match fields.read::<Kind>()?.r#type.as_str() {
        "command" => Handler::Command(fields.read()?),
        "http" => match fields.read::<HttpFields>()? {
            http if http.url.contains(':') => Handler::Http(http),
            _ => return Err(fields.malformed("url", "expected a URL, such as https://example.com/hook")),
        },
        "mcp_tool" => Handler::McpTool(fields.read()?),
        "prompt" => Handler::Prompt(question(fields.read()?, 1)),
        "agent" => Handler::Agent(question(fields.read()?, AGENT_TURNS)),
        "rule" if source == SourceKind::HookFile => return super::rule::read(event, fields),
        other => {
            let help = match other {
                "rule" => Some("rules belong in .tenterhook/hooks.json".to_owned()),
                _ => did_you_mean(closest(other, ["command", "http", "mcp_tool", "prompt", "agent", "rule"])),
            };
            return Err(Malformed { help, ..fields.malformed("type", format!("there is no handler `{other}`")) });
        }
    };
    Ok((handler, None))
}
