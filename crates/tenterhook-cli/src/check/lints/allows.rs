//! An `allow` that is printed to mean no objection.

use std::ops::Range;

use super::patterns::{self, IS};
use super::replies::{is_nested, wrapper};
use crate::agents::profile::own_hooks::DenialForm;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::flow::Reach;
use crate::check::script::Script;
use crate::check::target::Target;

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    if !target.hook.in_background() && !target.is_shared {
        findings.extend(blanket_allow(target));
    }
}

/// An `allow` that is reached when no condition held, in a hook that is there to refuse or that has no conditions.
fn blanket_allow(target: &Target) -> Option<Finding> {
    if target.hook.event != "PreToolUse"
        || !target.conventions.allow_skips_the_prompt
        || target.hook.condition.is_some()
    {
        return None;
    }
    let refuses = target.has(patterns::denial()) || target.has(patterns::exit_2());
    let covers_the_shell = target.hook.matcher.matches("Bash") == Some(true);
    if target.mentions("updatedInput")
        || !refuses && (!covers_the_shell || target.has(pattern!(r"\b(?:if|case|exit|return)\b|\|\|")))
    {
        return None;
    }
    let allows = pattern!(r"(?:permissionDecision", IS, r"allow|\bdecision", IS, r"approve)\b");
    let (script, span) = target.sites(allows).find(|(script, span)| {
        let is_read = if script.code[span.clone()].ends_with("approve") {
            target.conventions.denial == DenialForm::Nested
        } else if is_nested(script, span) {
            !target.written.is_camel_case
        } else {
            target.conventions.denial == DenialForm::Flat
        };
        let is_for_context = wrapper(script, span).is_some_and(|object| object.contains("additionalContext"));
        is_read
            && !is_for_context
            && !is_rejected(target, script, span)
            && script.reach(span.start) != Reach::Sometimes
            && !follows_a_way_out(script, span)
    })?;
    let message = "this approves the call, so whatever the hook does not refuse skips the permission prompt";
    Some(Finding::new(&codes::BLANKET_ALLOW, script.place(span), message, "for no objection, print nothing and exit 0"))
}

/// Whether the reply around `span` is spelt out, and is not a valid one.
fn is_rejected(target: &Target, script: &Script, span: &Range<usize>) -> bool {
    let lacks_its_event = |object: &str| !pattern!(r"hookEventName|\.\.\.\w|\*\*\w").is_match(object);
    target.is_canonical() && wrapper(script, span).is_some_and(lacks_its_event)
}

/// Whether calls that are not refused can leave after the last refusal and before this `allow`, as in an allow-list.
fn follows_a_way_out(script: &Script, allow: &Range<usize>) -> bool {
    let before = &script.code[..allow.start];
    let refuses = |code: &str| patterns::denial().is_match(code) || patterns::exit_2().is_match(code);
    pattern!(r"\bexit(?: 0\b|\(0?\))").find_iter(before).last().is_some_and(|exit| {
        let start = script.block_start(exit.start());
        refuses(&before[..start])
            && !pattern!(r"(?i)deny|block|refuse").is_match(&before[start..])
            && !refuses(&before[start..])
    })
}
