//! Reads another agent's events, groups and handlers into the engine's hooks.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tenterhook::OnFailure;
use tenterhook_core::config::document::child;
use tenterhook_core::config::flaw::{closest, did_you_mean};
use tenterhook_core::config::grammar::CommandFields;
use tenterhook_core::config::hook::{Handler, Hook, Source};
use tenterhook_core::dialect::Dialect;
use tenterhook_core::dialect::matcher::Matcher;
use tenterhook_core::event::table;

use super::{is_toml, place};
use crate::agents::Host;
use crate::check::codes::{self, Code, Severity};
use crate::check::finding::Finding;
use crate::check::sources::{Loaded, Written};

pub struct Reader<'a> {
    pub host: Host,
    pub source: Arc<Source>,
    pub loaded: &'a mut Loaded,
}

impl Reader<'_> {
    fn report(&mut self, code: &'static Code, severity: Severity, pointer: &str, message: String, help: &str) {
        let document = &self.source.document;
        let is_about_the_key = code.name.starts_with("unknown-") && !is_toml(&document.path);
        let place = if is_about_the_key {
            (Arc::clone(document), document.key_span(pointer))
        } else {
            place(document, pointer)
        };
        self.loaded.findings.push(Finding::new(code, place, message, help).at_most(severity));
    }

    pub fn file(&mut self, root: &Value) {
        if self.host == Host::Codex && !is_toml(&self.source.document.path) {
            for (key, _) in fields(root).filter(|(key, _)| !matches!(key.as_str(), "hooks" | "description")) {
                let message = format!("Codex drops a file that has `{key}` at its top, so none of these hooks load");
                let help = "keep only `hooks` and `description` there";
                self.report(&codes::UNKNOWN_KEY, Severity::Error, &child("", key), message, help);
            }
        }
        for (name, groups) in fields(&root["hooks"]) {
            // Beside the events stand Codex's trust records and Gemini's switches.
            let Some(groups) = groups.as_array().filter(|groups| groups.iter().any(Value::is_object)) else { continue };
            let pointer = child("/hooks", name);
            match events(self.host).find(|(native, _)| native == name) {
                Some(event) => {
                    groups
                        .iter()
                        .enumerate()
                        .for_each(|(n, group)| self.group(event, group, &format!("{pointer}/{n}")));
                }
                None => self.unknown_event(name, &pointer),
            }
        }
    }

    fn unknown_event(&mut self, name: &str, pointer: &str) {
        let counterpart = events(self.host).find(|(_, canonical)| *canonical == name).map(|(native, _)| native);
        let meant = counterpart.or_else(|| closest(name, events(self.host).map(|(native, _)| native)));
        let severity = if meant.is_some() { Severity::Error } else { Severity::Note };
        let message = format!("{} is not known to send `{name}`, so these hooks never run", self.host.profile().title);
        let help = did_you_mean(meant).unwrap_or_else(|| "use one of that agent's events".to_owned());
        self.report(&codes::UNKNOWN_EVENT, severity, pointer, message, &help);
    }

    fn group(&mut self, event: (&str, &str), group: &Value, pointer: &str) {
        let matcher = Arc::new(self.matcher(event, &group["matcher"], &child(pointer, "matcher")));
        match group["hooks"].as_array() {
            Some(handlers) => {
                for (index, handler) in handlers.iter().enumerate() {
                    self.handler(event, &matcher, handler, format!("{pointer}/hooks/{index}"));
                }
            }
            None if self.host == Host::Copilot => self.handler(event, &matcher, group, pointer.to_owned()),
            None => {
                let message = "this group has no `hooks` list, so it does nothing".to_owned();
                let help = r#"put handlers inside a group: {"hooks": [{"type": ...}]}"#;
                self.report(&codes::MALFORMED_ENTRY, Severity::Error, pointer, message, help);
            }
        }
    }

    /// Gemini's matchers are always regular expressions, and Copilot's are anchored ones, as OpenHands' are.
    fn matcher(&mut self, (_, event): (&str, &str), written: &Value, pointer: &str) -> Matcher {
        let (text, spec) = (written.as_str().unwrap_or_default(), table::spec(event));
        let mut matcher = match self.host {
            _ if matches!(text, "" | "*") || !spec.is_about_a_tool() => Matcher::new("", Dialect::ClaudeCode, spec),
            Host::Gemini => Matcher::new(&format!("(?:{text})"), Dialect::ClaudeCode, spec),
            Host::Copilot => Matcher::new(text, Dialect::OpenHands, spec),
            _ => Matcher::new(text, Dialect::ClaudeCode, spec),
        };
        if let Some(cause) = matcher.error() {
            let message = format!("the matcher is not a valid regular expression ({cause}), so its hooks never run");
            self.report(
                &codes::INVALID_MATCHER,
                Severity::Error,
                pointer,
                message,
                "name tools, with `|` between them",
            );
        } else if self.host == Host::Copilot && written == "" {
            let message = "Copilot CLI drops an entry whose matcher is empty".to_owned();
            self.report(
                &codes::DEAD_MATCHER,
                Severity::Error,
                pointer,
                message,
                "leave `matcher` out to match everything",
            );
        } else if !matcher.matches_everything() {
            text.clone_into(&mut matcher.text);
        }
        matcher
    }

    fn handler(&mut self, (native, event): (&str, &str), matcher: &Arc<Matcher>, handler: &Value, pointer: String) {
        let Some(command_key) = ["bash", "command", "exec"].into_iter().find(|key| handler[key].is_string()) else {
            return;
        };
        let words = || handler["args"].as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned);
        let command = CommandFields {
            command: handler[command_key].as_str().unwrap_or_default().to_owned(),
            args: (command_key == "exec").then(|| words().collect()),
            r#async: self.host == Host::Codex && handler["async"] == true,
            ..CommandFields::default()
        };
        let ignored: &[&str] = if self.host == Host::Codex { &["if"] } else { &["if", "onFailure"] };
        for key in ignored.iter().filter(|key| handler.get(key).is_some()) {
            let message = format!("{} ignores `{key}`", self.host.profile().title);
            let help = "move the hook to .tenterhook/hooks.json, where it holds under every agent";
            self.report(&codes::UNKNOWN_KEY, Severity::Warning, &child(&pointer, key), message, help);
        }
        // Copilot's `cwd` moves the command, so that its files cannot be found from here.
        if handler["cwd"].as_str().is_some_and(|folder| !matches!(folder, "." | "./")) {
            return;
        }
        let unit = if self.host == Host::Gemini { 1000.0 } else { 1.0 };
        let timeout = handler["timeoutSec"].as_f64().or(handler["timeout"].as_f64());
        let hook = Hook {
            timeout: timeout.and_then(|it| Duration::try_from_secs_f64(it / unit).ok()),
            on_failure: (self.host == Host::Codex && handler["onFailure"] == "block").then_some(OnFailure::Block),
            pointer,
            ..Hook::new(event, Arc::clone(matcher), Handler::Command(command), &self.source)
        };
        let is_camel_case = native.starts_with(char::is_lowercase);
        self.loaded.hooks.push(Written { hook: Arc::new(hook), host: self.host, command_key, is_camel_case });
    }
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The events of an agent's own file that its profile lacks, as `tenterhook hook` is never started on them.
fn other_events(host: Host) -> &'static str {
    match host {
        Host::Gemini => "BeforeModel AfterModel BeforeToolSelection",
        Host::Copilot => {
            "preToolUse postToolUse postToolUseFailure permissionRequest userPromptSubmitted agentStop sessionStart \
             sessionEnd subagentStart subagentStop preCompact notification errorOccurred ErrorOccurred \
             userPromptTransformed"
        }
        _ => "PreModelRequest PostModelRequest",
    }
}

/// The keys that an agent's own file takes, each with Claude Code's event.
fn events(host: Host) -> impl Iterator<Item = (&'static str, &'static str)> {
    let names = (host.profile().events)().into_iter().map(|(_, own)| own).chain(other_events(host).split(' '));
    names.map(move |own| (own, host.canonical_name(own)))
}
