//! Reads a reply as Claude Code does.

use serde_json::Value;

use crate::base::json::{self, Object};
use crate::dialect::{Question, Reply, Said, object_in};
use crate::event::table::{self, BlockBy, Field, Spec, Type};
use crate::verdict::Decision;

pub const FIELDS: [Field; 8] = [
    ("continue", Type::Flag),
    ("suppressOutput", Type::Flag),
    ("stopReason", Type::Text),
    ("decision", Type::Word(&["approve", "block"])),
    ("reason", Type::Text),
    ("systemMessage", Type::Text),
    ("terminalSequence", Type::Text),
    ("hookSpecificOutput", Type::Object),
];

/// The fields of a `PermissionRequest`'s `decision`, by its `behavior`.
pub const ALLOWING: [Field; 2] = [("updatedInput", Type::Object), ("updatedPermissions", Type::List)];
pub const DENYING: [Field; 2] = [("message", Type::Text), ("interrupt", Type::Flag)];

pub fn read(stdout: &str, spec: &Spec) -> Said {
    if goes_to_background(trim(stdout).lines().next().unwrap_or_default()) {
        return Reply::default().into();
    }
    object_in(trim(stdout), &FIELDS.map(|(key, _)| key), &[])
        .map_or_else(|said| said, |object| from_object(object, spec))
}

pub fn from_object(object: Object, spec: &Spec) -> Said {
    reply(object, spec).map_or_else(Said::Invalid, Said::from)
}

/// Trims as JavaScript does, for which a BOM is white space.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
}

/// Whether a hook's first line says that it goes on in the background.
pub fn goes_to_background(first_line: &str) -> bool {
    first_line.contains("\"async\"") && json::parse(trim(first_line)).is_ok_and(|reply| reply["async"] == true)
}

fn reply(mut outer: Object, spec: &Spec) -> Result<Reply, String> {
    if outer.get("async") == Some(&Value::Bool(true)) {
        return Ok(Reply::default());
    }
    check(&outer, &FIELDS)?;
    let written_decision = take_text(&mut outer, "decision");
    let outer_decision = if spec.block_by.takes_decision() { written_decision } else { None };
    let blocks = outer_decision.as_deref() == Some("block");
    let mut inner = match outer.shift_remove("hookSpecificOutput").map(json::object) {
        None => Object::new(),
        Some(inner) => match inner.get("hookEventName").and_then(Value::as_str) {
            Some(name) if name == spec.name || spec.name.is_empty() => inner,
            Some(name) if table::find(name).is_none() => return Err(format!("there is no event `{name}`")),
            Some(_) if blocks => {
                let reason = take_text(&mut outer, "reason");
                return Ok(Reply { decision: Some(Decision::Block), reason, explains_exit: true, ..Reply::default() });
            }
            Some(name) => return Err(format!("{OTHER_EVENT} `{name}`, not `{}`", spec.name)),
            None => return Err(format!("`hookSpecificOutput` lacks `\"hookEventName\": \"{}\"`", spec.name)),
        },
    };
    if spec.block_by == BlockBy::Behavior && !inner.is_empty() && !inner.contains_key("decision") {
        return Err("`hookSpecificOutput` lacks `decision`".to_owned());
    }
    check(&inner, spec.returns)?;
    inner.retain(|key, _| spec.returns(key));

    let decides_permission = spec.returns("permissionDecision");
    let outer_reason = take_text(&mut outer, "reason");
    let inner_reason = take_text(&mut inner, "permissionDecisionReason");
    let (decision, reason) = match take_text(&mut inner, "permissionDecision").as_deref() {
        Some("deny") => (Some(Decision::Block), inner_reason.or(outer_reason)),
        _ if blocks => (Some(Decision::Block), outer_reason),
        Some("ask") => (Some(Decision::Ask), inner_reason),
        Some("defer") => (Some(Decision::Defer), inner_reason),
        Some(_) => (Some(Decision::Allow), inner_reason),
        None if outer_decision.is_some() && decides_permission => (Some(Decision::Allow), outer_reason),
        None => (None, None),
    };
    let wants_to_halt = outer.get("continue") == Some(&Value::Bool(false));
    let mut reply = Reply {
        decision,
        reason,
        halt: spec.halts && wants_to_halt,
        halt_reason: take_text(&mut outer, "stopReason"),
        context: take_text(&mut inner, "additionalContext").filter(|_| !spec.drops_context),
        message: take_text(&mut outer, "systemMessage"),
        updated_input: inner.shift_remove("updatedInput"),
        updated_output: inner.shift_remove("updatedToolOutput").filter(|output| !output.is_null()),
        updated_mcp_output: inner.shift_remove("updatedMCPToolOutput").filter(|output| !output.is_null()),
        ..Reply::default()
    };
    if let Some(behavior) = inner.shift_remove("decision") {
        permission(json::object(behavior), &mut reply)?;
    }
    if inner.get("action").is_some_and(|action| action == "decline") {
        reply.decision = Some(Decision::Block);
    }
    if spec.block_by == BlockBy::AnyObjection && wants_to_halt && reply.decision != Some(Decision::Block) {
        (reply.decision, reply.reason) = (Some(Decision::Block), reply.halt_reason.take());
    }
    reply.explains_exit = reply.decision == Some(Decision::Block);
    reply.extras.extend(inner);
    if let Some(sequence) = take_text(&mut outer, "terminalSequence").filter(|sequence| only_notifies(sequence)) {
        reply.extras.insert("terminalSequence".into(), sequence.into());
    }
    Ok(reply)
}

/// How the cause begins when a reply names another event.
pub const OTHER_EVENT: &str = "its `hookEventName` is";

/// Reads the `decision` of a `PermissionRequest`.
fn permission(mut decision: Object, reply: &mut Reply) -> Result<(), String> {
    match decision.get("behavior").and_then(Value::as_str) {
        Some("allow") => {
            check(&decision, &ALLOWING)?;
            reply.decision = Some(Decision::Allow);
            reply.updated_input = decision.shift_remove("updatedInput");
            if let Some(updates) = decision.shift_remove("updatedPermissions") {
                const KINDS: &[&str] =
                    &["addRules", "replaceRules", "removeRules", "setMode", "addDirectories", "removeDirectories"];
                if !updates.as_array().into_iter().flatten().all(|update| fits(&update["type"], Type::Word(KINDS))) {
                    return Err(format!("each of `updatedPermissions` needs a `type` among {}", KINDS.join(", ")));
                }
                reply.extras.insert("updatedPermissions".into(), updates);
            }
        }
        Some("deny") => {
            check(&decision, &DENYING)?;
            reply.decision = Some(Decision::Block);
            reply.reason = take_text(&mut decision, "message");
            reply.halt = decision.get("interrupt") == Some(&Value::Bool(true));
        }
        _ => return Err("`decision.behavior` must be one of allow, deny".to_owned()),
    }
    Ok(())
}

/// Reads a model's answer to a prompt or agent hook: `{"ok", "reason", "impossible"}`, in a code fence or not.
pub fn answer(text: &str, question: &Question, spec: &Spec) -> Said {
    let text = trim(text);
    let fenced = text.strip_prefix("```").and_then(|text| text.strip_suffix("```"));
    let text = fenced.map_or(text, |text| text.trim_start_matches(char::is_alphabetic));
    let mut answer = json::parse(text).map(json::object).unwrap_or_default();
    let well_typed = check(&answer, &[("reason", Type::Text), ("impossible", Type::Flag)]).is_ok();
    let ok = if well_typed { answer.get("ok").and_then(Value::as_bool) } else { None };
    let Some(ok) = ok else {
        return Said::Invalid(r#"the model did not answer {"ok": true} or {"ok": false, "reason": "..."}"#.to_owned());
    };
    let given_up = spec.is_stop() && answer.get("impossible") == Some(&Value::Bool(true));
    if ok || given_up || spec.block_by == BlockBy::Behavior {
        return Reply::default().into();
    }
    Reply {
        decision: Some(Decision::Block),
        reason: take_text(&mut answer, "reason"),
        halt: spec.halts && spec.is_about_a_tool() && !question.continue_on_block,
        ..Reply::default()
    }
    .into()
}

fn take_text(object: &mut Object, key: &str) -> Option<String> {
    match object.shift_remove(key)? {
        Value::String(text) if !text.is_empty() => Some(text),
        _ => None,
    }
}

fn check(object: &Object, fields: &[Field]) -> Result<(), String> {
    let wrong = fields.iter().find(|(key, wanted)| object.get(*key).is_some_and(|value| !fits(value, *wanted)));
    let Some((key, wanted)) = wrong else { return Ok(()) };
    let wanted = match wanted {
        Type::Text => "text",
        Type::Flag => "true or false",
        Type::Object | Type::Any => "an object",
        Type::List => "a list",
        Type::Texts => "a list of texts",
        Type::Word(words) => &format!("one of {}", words.join(", ")),
    };
    Err(format!("`{key}` must be {wanted}"))
}

fn fits(value: &Value, wanted: Type) -> bool {
    match wanted {
        Type::Text => value.is_string(),
        Type::Flag => value.is_boolean(),
        Type::Object => value.is_object(),
        Type::List => value.is_array(),
        Type::Texts => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
        Type::Any => true,
        Type::Word(words) => words.iter().any(|word| value == word),
    }
}

/// Whether a terminal sequence is nothing but bells, titles and notifications.
fn only_notifies(mut sequence: &str) -> bool {
    loop {
        sequence = sequence.trim_start_matches('\x07');
        let Some(command) = sequence.strip_prefix("\x1b]") else { return sequence.is_empty() };
        let (body, end) = command.split_at(command.find(char::is_control).unwrap_or(command.len()));
        match (body.split(';').next(), end.strip_prefix('\x07').or(end.strip_prefix("\x1b\\"))) {
            (Some("0" | "1" | "2" | "9" | "99" | "777"), Some(rest)) => sequence = rest,
            _ => return false,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_terminal_sequence_may_only_notify() {
        for allowed in ["\x07", "\x1b]0;title\x07", "\x1b]777;notify;a;b\x1b\\\x07"] {
            assert!(super::only_notifies(allowed), "{allowed:?}");
        }
        for refused in ["\x1b]52;c;aGk=\x07", "\x1b[2J", "\x1b]0;open", "\x1b]0;a\x07text", "\x1b]9;a\x1b[2J\x07"] {
            assert!(!super::only_notifies(refused), "{refused:?}");
        }
    }
}
