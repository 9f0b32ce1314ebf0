//! Reads the `rule` handler.

use serde_json::Value;

use super::document::child;
use super::fields::{Fields, Malformed};
use super::flaw::{closest, did_you_mean};
use super::grammar::{RuleAccess, RuleConditions, RuleDecision, RuleFields};
use super::hook::{Handler, RuleHandler, shorten};
use crate::event::table;
use crate::policy::rule::{Access, Patterns, Rule};
use crate::verdict::Decision;

const CONDITIONS: [&str; 8] = ["commands", "paths", "except", "access", "urls", "content", "input", "branches"];

/// The handler, and a name for it.
pub fn read(event: &str, fields: &mut Fields) -> Result<(Handler, Option<String>), Malformed> {
    for key in ["when", "unless"] {
        check_keys(&fields.value[key], || child(fields.pointer, key))?;
    }
    if fields.value["decision"] == "block" {
        let help = Some("did you mean `deny`?".to_owned());
        return Err(Malformed {
            help,
            ..fields.malformed("decision", "`block` is a verdict's word, and not a rule's")
        });
    }
    let written: RuleFields = fields.read().map_err(|entry| with_shape(entry, fields.pointer))?;
    // A misspelt `paths` beside good `commands` would leave half of the guard off.
    if let Some(key) =
        fields.unknown().find(|key| !key.starts_with(['_', '$']) && !matches!(*key, "description" | "onFailure"))
    {
        let help = (key == "branches").then(|| r#"write "when": {"branches": [...]}"#.to_owned());
        return Err(Malformed { help, ..fields.malformed(key, "a rule has no such field") });
    }
    if !table::spec(event).gate {
        return Err(Malformed::new(fields.pointer, format!("a rule cannot stop anything on {event}")));
    }
    let own = Patterns {
        commands: &written.commands,
        paths: &written.paths,
        except: &written.except,
        access: access(written.access),
        urls: &written.urls,
        content: &written.content,
        input: Some(&written.input),
        branches: &[],
    };
    let [when, unless] = [&written.when, &written.unless].map(|it| Some(patterns(it.as_ref()?, written.access)));
    let rule = Rule::new(own, when, unless).map_err(|mistake| {
        let (cause, cure) = mistake.cause.rsplit_once("; ").unwrap_or((&mistake.cause, ""));
        let help = (!cure.is_empty()).then(|| cure.to_owned());
        Malformed { help, ..Malformed::new(format!("{}{}", fields.pointer, mistake.pointer), cause) }
    })?;
    let lists = [&written.commands, &written.paths, &written.urls, &written.content];
    let label =
        lists.into_iter().flatten().chain(written.input.keys()).next().map(|it| shorten(&format!("rule: {it}")));
    let decision = match written.decision {
        RuleDecision::Deny => Decision::Block,
        RuleDecision::Ask => Decision::Ask,
        RuleDecision::Warn => Decision::Proceed,
    };
    Ok((Handler::Rule(RuleHandler { rule, decision, written }), label))
}

/// A condition that is misspelt or empty would be left out, and an `unless` would then spare too much.
fn check_keys(conditions: &Value, pointer: impl Fn() -> String) -> Result<(), Malformed> {
    if conditions.is_array() {
        let help = Some(r#"write an object, such as {"paths": ["/**"]}"#.to_owned());
        return Err(Malformed { help, ..Malformed::new(pointer(), "conditions do not go in a list") });
    }
    for (key, value) in conditions.as_object().into_iter().flatten() {
        let is_empty = value.is_null()
            || value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(|it| it.is_empty());
        let (cause, help) = if !CONDITIONS.contains(&key.as_str()) {
            let listed = || format!("use one of {}", CONDITIONS.join(", "));
            (format!("there is no condition `{key}`"), did_you_mean(closest(key, CONDITIONS)).unwrap_or_else(listed))
        } else if is_empty && key != "except" {
            (format!("`{key}` is empty"), "give it a pattern, or remove it".to_owned())
        } else {
            continue;
        };
        return Err(Malformed { help: Some(help), ..Malformed::new(child(&pointer(), key), cause) });
    }
    Ok(())
}

/// Adds how a field of the wrong type is written.
fn with_shape(entry: Malformed, rule: &str) -> Malformed {
    let help = match entry.pointer.strip_prefix(rule) {
        Some("/commands" | "/paths" | "/except" | "/urls" | "/content") => r#"write a list of texts: ["..."]"#,
        Some("/input") => r#"write one regular expression for each field: {"sql": "..."}"#,
        Some("/when" | "/unless") => r#"write an object of conditions, such as {"paths": ["/**"]}"#,
        _ => return entry,
    };
    Malformed { help: Some(help.to_owned()), ..entry }
}

fn access(written: Option<RuleAccess>) -> Access {
    if written == Some(RuleAccess::Write) { Access::Write } else { Access::Any }
}

fn patterns(conditions: &RuleConditions, of_rule: Option<RuleAccess>) -> Patterns<'_> {
    Patterns {
        commands: conditions.commands.as_deref().unwrap_or_default(),
        paths: conditions.paths.as_deref().unwrap_or_default(),
        except: conditions.except.as_deref().unwrap_or_default(),
        access: access(conditions.access.or(of_rule)),
        urls: conditions.urls.as_deref().unwrap_or_default(),
        content: conditions.content.as_deref().unwrap_or_default(),
        input: conditions.input.as_ref(),
        branches: conditions.branches.as_deref().unwrap_or_default(),
    }
}
