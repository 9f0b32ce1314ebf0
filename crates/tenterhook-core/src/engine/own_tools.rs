//! Maps an embedding program's calls, and warns of the hooks that its tools slip past.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Engine, Options};
use crate::config::HookSet;
use crate::config::hook::Hook;
use crate::dialect::Dialect;
use crate::event::{Event, table};
use crate::tools::own::{OwnCall, Row, Tools};
use crate::tools::result::result_text;
use crate::tools::{claude_code, implied, mcp, openhands};
use crate::verdict::{Verdict, Warning};

/// Of an agent's tools, a warning names this many.
const MOST_NAMED: usize = 8;

/// All the tools of one agent.
#[derive(Default)]
pub(crate) struct AgentTools {
    pub tools: Tools,
    checked: Mutex<Option<Checked>>,
}

/// The warnings about one set's hooks that never run. They are worked out once.
struct Checked {
    set: Arc<HookSet>,
    warnings: Vec<Warning>,
}

impl AgentTools {
    pub fn new(tools: Tools) -> Self {
        Self { tools, checked: Mutex::default() }
    }
}

impl Options {
    /// The engine's own map comes first: the user wrote it, while a session's may be an adapter's.
    fn rows<'a>(&'a self, name: &str, agent: Option<&'a AgentTools>) -> &'a [Arc<Row>] {
        self.tools.tools.rows(name).or_else(|| agent?.tools.rows(name)).unwrap_or_default()
    }

    /// A warning for each hook that is for none of the agent's tools, if those are known.
    pub(crate) fn idle_hooks(&self, set: &Arc<HookSet>, agent: Option<&AgentTools>) -> Vec<Warning> {
        let listed = agent.unwrap_or(&self.tools);
        if agent.is_none() && listed.tools.is_empty() {
            return Vec::new();
        }
        let mut checked = listed.checked.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(checked) = checked.as_ref().filter(|checked| Arc::ptr_eq(&checked.set, set)) {
            return checked.warnings.clone();
        }
        let mut seen_as = Vec::new();
        let mut unmapped = Vec::new();
        for name in listed.tools.names() {
            let rows = self.rows(name, agent);
            if rows.is_empty() {
                unmapped.push(name);
            }
            seen_as.push(name);
            seen_as.extend(rows.iter().flat_map(|row| matched_as(&row.tool.canonical)));
        }
        let is_idle = |hook: &&Arc<Hook>| is_for_some_tools(hook) && !seen_as.iter().any(|name| is_for(hook, name));
        let mut warnings: Vec<Warning> = set.hooks.iter().filter(is_idle).map(|hook| idle(hook, &unmapped)).collect();
        warnings.dedup();
        *checked = Some(Checked { set: Arc::clone(set), warnings: warnings.clone() });
        warnings
    }
}

impl Engine {
    /// The event in Claude Code's terms, if it is about a tool that is mapped.
    pub(crate) fn as_hooks_see_it(&self, event: &Event, agent: Option<&AgentTools>) -> Option<Event> {
        let name = event.tool_name()?;
        let row = self.0.options.rows(name, agent).iter().find(|row| row.fits(event.tool_input()))?;
        let is_mapped = event.openhands.as_ref().is_some_and(|sent| sent.get("tool_name").is_none_or(|it| it != name));
        if is_mapped || event.own.is_some() {
            return None;
        }
        let environment = self.environment();
        let cwd = environment.working_dir().join(event.text("cwd").unwrap_or_default()).components().collect();
        let (input, home) = (event.tool_input().clone(), environment.home().map(PathBuf::from));
        Some(event.clone().seen_through(OwnCall { row: Arc::clone(row), input, cwd, home }))
    }

    /// Puts the verdict's result in the program's terms, and adds what is amiss with its tools.
    pub(super) fn answer_in_own_terms(
        &self,
        set: &Arc<HookSet>,
        event: &Event,
        agent: Option<&AgentTools>,
        verdict: &mut Verdict,
    ) {
        verdict.warnings.extend(self.0.options.idle_hooks(set, agent));
        let is_before_a_call = event.spec().call == Some(table::CallStep::Starts);
        let Some(own) = &event.own else {
            if is_before_a_call {
                verdict.warnings.extend(self.unmapped_call(set, event));
            }
            return;
        };
        if own.result_is_text
            && let Some(output) = &mut verdict.updated_output
        {
            *output = result_text(output).into();
        }
        if is_before_a_call && let Some(key) = own.call.missing_text(event.tool_input()) {
            let name = &own.call.row.tool.name;
            let message = format!("hooks cannot see what `{name}` writes: map one of its keys to `{key}` in `tools`");
            verdict.warnings.push(Warning::new("unmapped-key", message));
        }
    }

    /// Rules judge a tool that nobody has mapped by its input. Other hooks for the same kind of call miss it.
    fn unmapped_call(&self, set: &HookSet, event: &Event) -> Option<Warning> {
        let name = event.tool_name()?;
        let is_known = claude_code::find(name).is_some()
            || mcp::split(name).is_some()
            || event.tool_fields.is_some()
            || event.unsure_name.is_some()
            || self.0.options.tools.tools.rows(name).is_some_and(<[_]>::is_empty);
        if is_known {
            return None;
        }
        let calls = implied::calls(name, event.tool_input(), None).ok()?;
        let others = set.hooks.iter().filter(|hook| hook.event == event.name() && is_for_some_tools(hook));
        let (hook, like) = others.filter(|hook| !is_for(hook, name)).find_map(|hook| {
            calls.iter().find(|call| is_for(hook, call.tool_name)).map(|call| (hook, call.tool_name))
        })?;
        let message = format!(
            "this call of `{name}` looks like one of `{like}`, but the hook `{}` did not see it; map `{name}` in `tools`",
            hook.name
        );
        Some(Warning::new("unmapped-tool", message))
    }
}

/// The names by which hooks can take a call of this tool.
fn matched_as(tool: &str) -> Vec<&str> {
    if tool == "apply_patch" {
        return vec![tool, "Write", "Edit"];
    }
    std::iter::once(tool).chain(claude_code::also_known_as(tool)).collect()
}

/// Whether the hook runs only for the tools that it names. A rule judges others too.
fn is_for_some_tools(hook: &Hook) -> bool {
    table::spec(&hook.event).call.is_some()
        && !hook.is_rule()
        && (!hook.matcher.matches_everything() || hook.condition.is_some())
}

fn is_for(hook: &Hook, tool: &str) -> bool {
    let name = if hook.dialect() == Dialect::OpenHands { openhands::TOOLS.own_name(tool) } else { tool };
    let condition = hook.condition.as_ref().and_then(|condition| condition.parsed.as_ref());
    hook.matcher.matches(name) != Some(false) && condition.is_none_or(|condition| condition.names(tool))
}

fn idle(hook: &Hook, unmapped: &[&str]) -> Warning {
    let wanted = hook.condition.as_ref().map_or(&hook.matcher.text, |condition| &condition.text);
    let mut message = format!(
        "{}: the hook `{}` is for `{wanted}`, and this agent has no such tool, so it never runs; \
         if a tool does that job, map it in `tools`",
        hook.source.document.label, hook.name
    );
    if !unmapped.is_empty() {
        let more = if unmapped.len() > MOST_NAMED { ", …" } else { "" };
        message += &format!(" (not mapped: {}{more})", unmapped[..unmapped.len().min(MOST_NAMED)].join(", "));
    }
    Warning::new("no-such-tool", message)
}
