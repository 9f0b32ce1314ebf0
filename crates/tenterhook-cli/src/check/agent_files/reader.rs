//! Reads another agent's events, groups and handlers into the engine's hooks.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tenterhook::OnFailure;
use tenterhook_core::config::document::child;
use tenterhook_core::config::flaw::{closest, did_you_mean};
use tenterhook_core::config::grammar::CommandFields;
use tenterhook_core::config::hook::{Handler, Hook, Source};
use tenterhook_core::dialect::Dialect;
use tenterhook_core::dialect::matcher::Matcher;
use tenterhook_core::event::table;

use super::place;
use crate::agents::Agent;
use crate::agents::profile::own_hooks::{BadMatcher, FileGrammar};
use crate::agents::profile::settings::is_toml;
use crate::check::codes::{self, Code, Severity};
use crate::check::finding::{Finding, Place};
use crate::check::sources::{Loaded, Written};

pub struct Reader<'a> {
    pub agent: &'static Agent,
    pub grammar: &'static FileGrammar,
    pub source: Arc<Source>,
    pub is_elsewhere: bool,
    pub loaded: &'a mut Loaded,
}

/// One event, by the agent's own name and by Claude Code's.
#[derive(Clone, Copy)]
struct EventName {
    native: &'static str,
    canonical: &'static str,
}

impl Reader<'_> {
    fn report(&mut self, code: &'static Code, severity: Severity, pointer: &str, message: String, help: &str) {
        let document = &self.source.document;
        let is_about_the_key = code.name.starts_with("unknown-") && !is_toml(&document.path);
        let place = if is_about_the_key {
            Place { document: Arc::clone(document), span: document.key_span(pointer) }
        } else {
            place(document, pointer)
        };
        self.loaded.findings.push(Finding::new(code, place, message, help).at_most(severity));
    }

    pub fn file(&mut self, root: &Value) {
        if let Some(known) = self.grammar.only_keys
            && !is_toml(&self.source.document.path)
        {
            for (key, _) in fields(root).filter(|(key, _)| !known.contains(&key.as_str())) {
                let title = self.agent.title;
                let message = format!("{title} drops a file that has `{key}` at its top, so none of these hooks load");
                let help = format!("keep only `{}` there", known.join("` and `"));
                self.report(&codes::UNKNOWN_KEY, Severity::Error, &child("", key), message, &help);
            }
        }
        if let Some(cause) = (self.grammar.flaw_that_drops)(&json!({"hooks": root["hooks"]})) {
            let (cause, help) = cause.split_once("; ").unwrap_or((&cause, "fix the hook"));
            let message = format!("{} drops this file, because {cause}", self.agent.title);
            self.report(&codes::MALFORMED_ENTRY, Severity::Error, "/hooks", message, help);
        }
        for (name, groups) in fields(&root["hooks"]) {
            // Beside the events stand trust records and switches.
            let Some(groups) = groups.as_array().filter(|groups| groups.iter().any(Value::is_object)) else { continue };
            let pointer = child("/hooks", name);
            match self.events().find(|event| event.native == name) {
                Some(event) => {
                    for (index, group) in groups.iter().enumerate() {
                        self.group(event, group, &format!("{pointer}/{index}"));
                    }
                }
                None => self.unknown_event(name, &pointer),
            }
        }
    }

    /// The keys that the file takes, each with Claude Code's event.
    fn events(&self) -> impl Iterator<Item = EventName> + use<> {
        let agent = self.agent;
        agent.hook_events().map(move |native| EventName { native, canonical: agent.canonical_name(native) })
    }

    fn unknown_event(&mut self, name: &str, pointer: &str) {
        let counterpart = self.events().find(|event| event.canonical == name).map(|event| event.native);
        let meant = counterpart.or_else(|| closest(name, self.events().map(|event| event.native)));
        let severity = if meant.is_some() { Severity::Error } else { Severity::Note };
        let message = format!("{} is not known to send `{name}`, so these hooks never run", self.agent.title);
        let help = did_you_mean(meant).unwrap_or_else(|| "use one of that agent's events".to_owned());
        self.report(&codes::UNKNOWN_EVENT, severity, pointer, message, &help);
    }

    fn group(&mut self, event: EventName, group: &Value, pointer: &str) {
        let matcher = Arc::new(self.matcher(event, &group["matcher"], &child(pointer, "matcher")));
        match group["hooks"].as_array() {
            Some(handlers) => {
                for (index, handler) in handlers.iter().enumerate() {
                    self.handler(event, &matcher, handler, format!("{pointer}/hooks/{index}"));
                }
            }
            None if self.grammar.takes_bare_handlers => self.handler(event, &matcher, group, pointer.to_owned()),
            None => {
                let message = "this group has no `hooks` list, so it does nothing".to_owned();
                let help = r#"put handlers inside a group: {"hooks": [{"type": ...}]}"#;
                self.report(&codes::MALFORMED_ENTRY, Severity::Error, pointer, message, help);
            }
        }
    }

    fn matcher(&mut self, event: EventName, written: &Value, pointer: &str) -> Matcher {
        let (text, spec) = (written.as_str().unwrap_or_default(), table::spec(event.canonical));
        let title = self.agent.title;
        let everything = || Matcher::new("", Dialect::ClaudeCode, spec);
        if self.agent.conventions().empty_matcher_drops_the_hook && written == "" {
            let message = format!("{title} drops an entry whose matcher is empty");
            self.report(
                &codes::DEAD_MATCHER,
                Severity::Error,
                pointer,
                message,
                "leave `matcher` out to match everything",
            );
        }
        (self.grammar.matcher)(text, event.native, spec).unwrap_or_else(|BadMatcher { cause, help }| {
            let message = format!("{title} does not take this matcher ({cause}), so its hooks never run");
            self.report(&codes::INVALID_MATCHER, Severity::Error, pointer, message, help);
            everything()
        })
    }

    fn handler(&mut self, event: EventName, matcher: &Arc<Matcher>, handler: &Value, pointer: String) {
        let conventions = self.agent.conventions();
        let if_it_reads = |key: &'static str| self.grammar.telling_keys.contains(&key).then_some(key);
        let (bash_key, seconds_key) = (if_it_reads("bash"), if_it_reads("timeoutSec"));
        let own_key = if self.loaded.system.is_windows { self.agent.entry.on_windows.key } else { bash_key };
        let Some(command_key) = own_key.into_iter().chain(["command", "exec"]).find(|key| handler[key].is_string())
        else {
            if let (Some(key), true) = (own_key, handler["bash"].is_string()) {
                let message = "this hook has no command for Windows, so it does not run here".to_owned();
                self.report(&codes::CANNOT_START, Severity::Error, &pointer, message, &format!("add `{key}`"));
            }
            return;
        };
        let words = || handler["args"].as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned);
        let command = CommandFields {
            command: handler[command_key].as_str().unwrap_or_default().to_owned(),
            args: (command_key == "exec").then(|| words().collect()),
            r#async: self.grammar.takes_async && handler["async"] == true,
            ..CommandFields::default()
        };
        for (key, is_taken) in [("if", conventions.takes_if), ("onFailure", conventions.takes_on_failure)] {
            if is_taken || handler.get(key).is_none() {
                continue;
            }
            let message = format!("{} ignores `{key}`", self.agent.title);
            let help = "move the hook to .tenterhook/hooks.json, where it holds under every agent";
            self.report(&codes::UNKNOWN_KEY, Severity::Warning, &child(&pointer, key), message, help);
        }
        // A `cwd` moves the command, so that its files cannot be found from here.
        if handler["cwd"].as_str().is_some_and(|folder| !matches!(folder, "." | "./")) {
            return;
        }
        let unit = self.agent.timeout_unit.per_second() as f64;
        let timeout = seconds_key.and_then(|key| handler[key].as_f64()).or(handler["timeout"].as_f64());
        let hook = Hook {
            timeout: timeout.and_then(|it| Duration::try_from_secs_f64(it / unit).ok()),
            on_failure: (conventions.takes_on_failure && handler["onFailure"] == "block").then_some(OnFailure::Block),
            pointer,
            ..Hook::new(event.canonical, Arc::clone(matcher), Handler::Command(command), &self.source)
        };
        let is_camel_case = event.native.starts_with(char::is_lowercase);
        let variables = fields(&handler["env"]).map(|(name, _)| name.clone()).collect();
        let (hook, agent, is_elsewhere) = (Arc::new(hook), self.agent, self.is_elsewhere);
        self.loaded.hooks.push(Written { hook, agent, command_key, is_camel_case, is_elsewhere, variables });
    }
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
