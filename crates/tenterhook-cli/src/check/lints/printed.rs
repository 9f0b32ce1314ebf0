//! The replies that a hook spells out in full. Each is handed to the agent's own reading of a reply.

use serde_json::{Value, json};
use tenterhook_core::dialect::claude_code::reply::FIELDS;
use tenterhook_core::dialect::{Said, denial, foreign_denial};
use tenterhook_core::event::table::Type;

use super::patterns;
use crate::check::codes::{self, Severity};
use crate::check::consequence::{Ending, Often};
use crate::check::finding::Finding;
use crate::check::literal::Literal;
use crate::check::script::Script;
use crate::check::target::Target;

/// A reply, with a sample for each value that is computed, and the exit code that follows it.
struct Reply<'a> {
    script: &'a Script,
    literal: Literal,
    code: i32,
}

impl Reply<'_> {
    fn ending(&self) -> Ending {
        Ending::printing(self.code, self.literal.value.to_string())
    }

    fn is_a_denial(&self) -> bool {
        let text = self.literal.value.to_string();
        denial::find(&text).or_else(|| foreign_denial::find(&text)).is_some()
    }

    fn finding(&self, code: &'static codes::Code, message: String, help: &str) -> Finding {
        Finding::new(code, self.script.place(self.literal.span.clone()), message, help)
    }
}

pub fn check(target: &Target) -> Option<Finding> {
    if target.is_shared || target.spec.name.is_empty() || target.hook.in_background() {
        return None;
    }
    let mut replies = Vec::new();
    for script in &target.scripts {
        replies.extend(script.literals().into_iter().filter_map(|literal| reply(target, script, literal)));
    }
    // A script for several agents has a reply for each.
    if target.names_another_agent() || target.serves_several_agents {
        return None;
    }
    lost_denial(target, &replies)
        .or_else(|| replies.iter().find_map(|reply| rejected(target, reply)))
        .or_else(|| lost_context(target, &replies))
}

fn reply<'a>(target: &Target, script: &'a Script, mut literal: Literal) -> Option<Reply<'a>> {
    let end = script.printed_until(&literal)?;
    let next_exit =
        pattern!(r"^[^\n;]*[\s;&]*(?:\w+\n\s*)?(?:sys\.|process\.)?exit[ (]+(\w+)").captures(script.code.get(end..)?);
    let code = match next_exit {
        Some(found) => found[1].parse().ok()?,
        None if target.has(patterns::possible_exit_2()) && target.sites(patterns::exit_2()).next().is_none() => {
            return None;
        }
        None if pattern!(r"\bexit[ (]+[12]|\breturn [12]").is_match(script.code.get(end..)?) => return None,
        None => 0,
    };
    fill(target, &mut literal.value)?;
    Some(Reply { script, literal, code })
}

/// `None` if what the reply decides is computed.
fn fill(target: &Target, object: &mut Value) -> Option<()> {
    for (key, value) in object.as_object_mut()? {
        let kind = FIELDS.iter().chain(target.spec.returns).find(|(name, _)| name == key).map(|(_, kind)| *kind);
        match (key.as_str(), kind) {
            _ if value.is_object() => fill(target, value)?,
            _ if !value.is_null() => {}
            ("hookEventName", _) => *value = target.spec.name.into(),
            ("hookSpecificOutput" | "decision" | "behavior" | "permission" | "permissionDecision", _) => return None,
            (_, Some(Type::Word(_) | Type::Flag)) => return None,
            (_, Some(Type::Object)) => *value = json!({}),
            (_, Some(Type::List | Type::Texts)) => *value = json!([]),
            _ => *value = "text".into(),
        }
    }
    Some(())
}

/// Why the agent takes nothing of this reply.
fn flaw(target: &Target, reply: &Reply) -> Option<String> {
    match (target.conventions.reply_flaw, target.agent.dialect) {
        (Some(flaw), _) => flaw(target.spec, &reply.literal.value),
        (None, Some(dialect)) => match dialect.read(&reply.literal.value.to_string(), target.spec) {
            Said::Invalid(cause) => Some(cause),
            _ => None,
        },
        (None, None) => None,
    }
}

/// Every denial in the hook is spelt out, and none of them blocks.
fn lost_denial(target: &Target, replies: &[Reply]) -> Option<Finding> {
    let denials: Vec<&Reply> = replies.iter().filter(|reply| reply.is_a_denial()).collect();
    let is_spelt_out = |(script, span): (&Script, std::ops::Range<usize>)| {
        denials.iter().any(|reply| std::ptr::eq(reply.script, script) && reply.literal.span.contains(&span.start))
    };
    let is_heard = |reply: &&Reply| target.effect(&reply.ending()).blocks;
    let is_an_alternative = denials.iter().any(is_heard) || !target.sites(patterns::denial()).all(is_spelt_out);
    let reply =
        denials.iter().find(|reply| !is_heard(reply) && (!is_an_alternative || flaw(target, reply).is_some()))?;
    if !target.spec.block.decides() || target.is_partly_read() && flaw(target, reply).is_none() {
        return None;
    }
    let cause = match flaw(target, reply) {
        Some(cause) => format!(" ({cause})"),
        None if reply.code != 0 => format!(" with exit code {}", reply.code),
        None => String::new(),
    };
    let message = format!("{} does not take this denial{cause}, so it blocks nothing", target.agent.title);
    let code = if target.is_canonical() { &codes::LOST_DENIAL } else { &codes::FOREIGN_REPLY };
    Some(reply.finding(code, message, &format!("print just {}, and exit 0", super::replies::proper_denial(target))))
}

fn rejected(target: &Target, reply: &Reply) -> Option<Finding> {
    let cause = flaw(target, reply).filter(|_| reply.code == 0)?;
    let blocks = target.effect(&reply.ending()).blocks;
    let effect =
        if blocks { target.consequence(&reply.ending(), Often::Sometimes) } else { "nothing in it counts".to_owned() };
    let message = format!("{} rejects this reply ({cause}), so the hook has failed and {effect}", target.agent.title);
    let finding = reply.finding(&codes::INVALID_REPLY, message, "fix the reply; for no objection, print nothing");
    Some(finding.at_most(if blocks && !reply.is_a_denial() { Severity::Error } else { Severity::Warning }))
}

/// Every text for the model is spelt out, and none arrives.
fn lost_context(target: &Target, replies: &[Reply]) -> Option<Finding> {
    let has_context = |reply: &&Reply| {
        let value = &reply.literal.value;
        [value, &value["hookSpecificOutput"]]
            .iter()
            .any(|it| it["additionalContext"].as_str().is_some_and(|it| !it.is_empty()))
    };
    let with_context: Vec<&Reply> = replies.iter().filter(has_context).collect();
    let is_lost =
        |reply: &&Reply| reply.code == 0 && !reply.is_a_denial() && !target.effect(&reply.ending()).tells_the_model;
    if !with_context.iter().all(is_lost) || target.sites(pattern!("additionalContext")).count() > with_context.len() {
        return None;
    }
    let (title, event) = (target.agent.title, target.event_key());
    let message =
        format!("{title} does not read `additionalContext` in this reply to {event}, so the model never gets the text");
    let nested = json!({"hookSpecificOutput": {"hookEventName": target.spec.name, "additionalContext": "..."}});
    let mut forms = [nested, json!({"additionalContext": "..."})].into_iter();
    let help = match forms.find(|form| target.effect(&Ending::printing(0, form.to_string())).tells_the_model) {
        Some(form) => format!("print {form}"),
        None => "this event takes none; give it on UserPromptSubmit or SessionStart".to_owned(),
    };
    Some(with_context.first()?.finding(&codes::INVALID_REPLY, message, &help).at_most(Severity::Warning))
}
