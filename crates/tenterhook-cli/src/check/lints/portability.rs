//! What will not carry over to the other agents that the project uses. Their profiles say what each can do.

use tenterhook::Decision;
use tenterhook_core::config::hook::{Handler, SourceKind};

use super::patterns::IS;
use crate::agents::Agent;
use crate::check::codes::{self, Severity};
use crate::check::finding::{Finding, Place};
use crate::check::target::Target;

type Ability = fn(&'static Agent) -> bool;

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    let source = &target.hook.source;
    let is_own = source.kind == SourceKind::HookFile;
    let is_included = target.loaded.included.contains(&source.document.path);
    let is_projects = matches!(source.kind, SourceKind::Settings | SourceKind::OpenHands)
        && source.document.path.starts_with(target.environment.project());
    if !is_own && !is_included && !is_projects {
        return;
    }
    let others: Vec<&'static Agent> =
        target.loaded.agents.iter().copied().filter(|agent| is_own || *agent != target.agent).collect();
    let mut note = |place: Place, lacks: &dyn Fn(&'static Agent) -> bool, effect: &str, help: &str| {
        let titles: Vec<&str> = others.iter().filter(|agent| lacks(agent)).map(|agent| agent.title).collect();
        if !titles.is_empty() {
            let message = format!("under {}, {effect}", titles.join(" and "));
            findings.push(Finding::new(&codes::NOT_PORTABLE, place, message, help).at_most(Severity::Note));
        }
    };
    let (event, document) = (&*target.hook.event, &source.document);
    let label = target.loaded.system.with_slashes(&document.label);
    let key = |pointer: &str| Place { document: document.clone(), span: document.key_span(pointer) };
    let runs_itself = |agent: &'static Agent| agent.running().borrowed_files.contains(&label.as_str());
    let has_event = |agent: &'static Agent| agent.own_name(event).is_some();

    if !is_own && !is_included {
        let help = format!(
            "add `\"include\": [{}]` to .tenterhook/hooks.json, and run `tenterhook install`",
            serde_json::Value::from(label.as_str())
        );
        note(key("/hooks"), &|agent| !runs_itself(agent), "the hooks of this file do not run", &help);
    }
    let event_pointer =
        &target.hook.pointer[..target.hook.pointer.find(target.event_key()).unwrap_or(0) + target.event_key().len()];
    let help = "do not count on these hooks there";
    note(key(event_pointer), &|agent| !has_event(agent), &format!("there is no {event} event"), help);

    let site = |pattern| target.sites(pattern).next().map(|(script, span)| script.place(span));
    let is_carried = |agent: &'static Agent| has_event(agent) && (is_own || is_included);
    if event == "PreToolUse" {
        let asks = match &target.hook.handler {
            Handler::Rule(rule) if rule.decision == Decision::Ask => Some(target.place("decision")),
            _ => site(pattern!("permissionDecision", IS, r"ask\b")),
        };
        let defers = site(pattern!("permissionDecision", IS, r"defer\b"));
        let wishes: [(_, Ability, _); 3] = [
            (asks, |agent| agent.can.ask, "the user cannot be asked, so the call is refused"),
            (defers, |agent| agent.can.defer, "a call cannot be put off, so it is refused"),
            (
                site(pattern!(r"\bupdatedInput\b")),
                |agent| agent.can.rewrite,
                "a call cannot be rewritten, so it is refused",
            ),
        ];
        for (place, can, effect) in wishes {
            if let Some(place) = place {
                note(
                    place,
                    &|agent| is_carried(agent) && !can(agent),
                    effect,
                    "give a reason that also reads well as a refusal",
                );
            }
        }
    }
    for tool in ["Read", "Grep", "Glob"] {
        note(
            target.matcher_place(),
            &|agent| is_carried(agent) && agent.tool_hidden_from(target.hook) == Some(tool),
            &format!("the shell does the work of `{tool}`, so this hook cannot judge that"),
            "guard the files with a rule that has `paths`, or have the hook judge `Bash` too",
        );
    }
    if !target.is_shared
        && let Some(place) = site(pattern!(r"\badditionalContext\b"))
    {
        let effect = format!("context from {event} does not reach the model");
        note(
            place,
            &|agent| is_carried(agent) && !agent.habits.takes_context_on(event),
            &effect,
            "give it on UserPromptSubmit or SessionStart",
        );
    }

    if target.spec.is_about_a_tool()
        && let Some(place) = site(pattern!(r"\bfile_path\b"))
    {
        let effect = "which runs this file too, the field is `path`, so the hook sees no file";
        let reads_path = target.has(pattern!(r#"\.path\b[^.]|["']path["']"#));
        note(
            place,
            &|agent| runs_itself(agent) && agent.path_key() == "path" && !reads_path && !is_included,
            effect,
            "read `path` where there is no `file_path`",
        );
    }
    let matcher = target.matcher_place().span;
    if document.text.get(matcher) == Some(r#""""#) {
        for agent in
            others.iter().filter(|agent| runs_itself(agent) && agent.conventions().empty_matcher_drops_the_hook)
        {
            let message =
                format!("{} runs this file too, and drops all of its hooks when a matcher is empty", agent.title);
            let help = "leave `matcher` out to match everything";
            findings.push(Finding::new(&codes::NOT_PORTABLE, target.matcher_place(), message, help));
        }
    }
}
