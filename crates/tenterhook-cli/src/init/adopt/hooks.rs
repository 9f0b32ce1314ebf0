//! Which hooks of Claude Code's settings move into the hook file.

use std::path::Path;
use std::time::Duration;

use anyhow::bail;
use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::base::json::{Object, object};
use tenterhook_core::config::document::child;
use tenterhook_core::config::entry::starts_tenterhook;
use tenterhook_core::config::flaw::{Cost, Flaw};
use tenterhook_core::config::hook::{Handler, Hook, SourceKind};
use tenterhook_core::config::loader::Loader;
use tenterhook_core::config::mode::Mode;
use tenterhook_core::event::table;

use crate::agents::profile::settings;
use crate::entry;

/// `hook` ends its hooks this long before the agent would end it.
const TIME_TO_ANSWER: Duration = Duration::from_secs(5);

/// One handler, as it is written.
pub struct Written {
    pub event: String,
    /// Its group's keys other than `hooks`, such as `matcher`.
    pub group: Object,
    pub handler: Object,
    /// For people: what it runs.
    pub what: String,
}

impl Written {
    pub fn matcher(&self) -> &str {
        self.group.get("matcher").and_then(Value::as_str).unwrap_or_default()
    }

    /// The hook file is strict, and a moved hook is to fail as it did before.
    pub fn for_the_hook_file(&self) -> Value {
        let mut handler = self.handler.clone();
        handler.entry("onFailure").or_insert_with(|| "continue".into());
        handler.into()
    }

    /// Whether an earlier run has put it into this hook file. The user may have tightened or named it since.
    pub fn is_in(&self, hook_file: &Value) -> bool {
        let essence = |handler: &Value| {
            let mut handler = object(handler.clone());
            handler.retain(|key, _| key != "onFailure" && key != "name");
            handler
        };
        let own = essence(&self.handler.clone().into());
        let is_as_strict = |handler: &Value| {
            self.handler.get("onFailure").is_none_or(|own| own != "block" || handler["onFailure"] == "block")
        };
        settings::handlers(hook_file).iter().any(|found| {
            found.event == self.event
                && found.matcher.as_str().unwrap_or_default() == self.matcher()
                && essence(found.handler) == own
                && is_as_strict(found.handler)
        })
    }
}

#[derive(Default)]
pub struct Sorted {
    pub moved: Vec<Written>,
    /// Those that only Claude Code can run as they are meant to, each with the reason.
    pub staying: Vec<(Written, &'static str)>,
    /// What is wrong with those that run nowhere.
    pub broken: Vec<String>,
}

/// With `is_shared`, other projects use the same file, and would lose what is taken out of it.
pub fn sort(file: &Path, is_shared: bool, environment: &Environment) -> anyhow::Result<Sorted> {
    let mut loader = Loader::new(environment);
    loader.file(file, SourceKind::Settings, Mode::Faithful);
    let flaws: Vec<&Flaw> = loader.flaws.iter().filter(|flaw| flaw.cost == Cost::Hooks).collect();
    // Rewriting a file with a repeated key would lose what the first one holds.
    if let Some(flaw) = flaws.iter().find(|flaw| loader.hooks.is_empty() || flaw.code == "repeated-key") {
        bail!("{}", flaw.warning().message);
    }
    let mut sorted = Sorted { broken: flaws.iter().map(|flaw| flaw.warning().message).collect(), ..Sorted::default() };
    let Some(document) = loader.documents.first() else { return Ok(sorted) };
    let root = document.parse().unwrap_or_default();
    if root["disableAllHooks"] == true {
        bail!("`disableAllHooks` in {} switches its hooks off, and would switch the entry off too", document.label);
    }
    for hook in loader.hooks.iter().filter(|hook| !starts_tenterhook(hook, environment)) {
        let group_pointer = hook.pointer.rsplit_once("/hooks/").map_or("", |(group, _)| group);
        let (group, handlers) = (document.span(group_pointer), document.span(&child(group_pointer, "hooks")));
        let is_about_it = |flaw: &&Flaw| {
            let at = &flaw.span.start;
            document.span(&hook.pointer).contains(at) || group.contains(at) && !handlers.contains(at)
        };
        // In the hook file such a flaw would block every call.
        if flaws.iter().any(is_about_it) {
            continue;
        }
        let at = |pointer: &str| object(root.pointer(pointer).cloned().unwrap_or_default());
        let mut group = at(group_pointer);
        group.shift_remove("hooks");
        let written = Written { event: hook.event.clone(), group, handler: at(&hook.pointer), what: what(hook) };
        match why_it_stays(hook) {
            Some(reason) => sorted.staying.push((written, reason)),
            None if is_shared => sorted.staying.push((written, "the file is a symlink, and other projects may use it")),
            None => sorted.moved.push(written),
        }
    }
    Ok(sorted)
}

fn what(hook: &Hook) -> String {
    match &hook.handler {
        Handler::Command(command) => command.line(),
        Handler::Http(_) | Handler::McpTool(_) => format!("{}: {}", hook.handler.kind(), hook.name),
        _ => hook.name.clone(),
    }
}

/// What the hook would lose under Claude Code if the entry ran it.
fn why_it_stays(hook: &Hook) -> Option<&'static str> {
    let Some(spec) = table::find(&hook.event) else { return Some("tenterhook has no entry for this event") };
    let longest = Duration::from_secs(entry::usual_timeout(spec)) - TIME_TO_ANSWER;
    match hook.handler {
        Handler::Prompt(_) | Handler::Agent(_) => Some("it uses Claude Code's login; elsewhere it needs an API key"),
        Handler::McpTool(_) => Some("it uses Claude Code's connection to the server"),
        _ if hook.in_background() => Some("only Claude Code passes on what a background hook prints"),
        _ if hook.timeout > Some(longest) => Some("its timeout is longer than the entry's"),
        _ => None,
    }
}
