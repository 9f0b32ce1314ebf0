//! Reads the groups under each event of one document. The two dialects differ only in their handlers and in what a
//! malformed entry costs.

use std::sync::Arc;

use serde_json::Value;

use super::document::child;
use super::fields::{Fields, Malformed};
use super::flaw::{Cost, Flaw, closest, did_you_mean};
use super::hook::{Hook, Source, SourceKind};
use super::{claude_code, openhands};
use crate::dialect::Dialect;
use crate::dialect::matcher::Matcher;
use crate::event::table;

/// Past this many flaws of one cost in one file, more would tell the author nothing new.
const MOST_FLAWS: usize = 100;

pub struct Reader {
    pub source: Arc<Source>,
    pub hooks: Vec<Hook>,
    pub flaws: Vec<Flaw>,
    /// The agent drops the whole file.
    pub lost: bool,
}

impl Reader {
    pub fn new(source: Source) -> Self {
        Self { source: Arc::new(source), hooks: Vec::new(), flaws: Vec::new(), lost: false }
    }

    pub fn flaw(&mut self, code: &'static str, cost: Cost, pointer: &str, message: String, help: Option<String>) {
        if self.flaws.iter().filter(|flaw| flaw.cost == cost).count() < MOST_FLAWS {
            let document = &self.source.document;
            let about_the_key = matches!(code, "unknown-event" | "unknown-key" | "misplaced-key" | "missing-wrapper");
            let span = if about_the_key { document.key_span(pointer) } else { document.span(pointer) };
            self.flaws.push(Flaw::new(code, cost, document, span, message).help(help));
        }
    }

    /// Notes an entry that cannot be used, which may cost the whole file. Outside any event, `event` is empty.
    pub fn malformed(&mut self, event: &str, entry: Malformed) {
        let loses_file = match self.source.kind {
            SourceKind::OpenHands => true,
            SourceKind::HookFile => false,
            _ => event.is_empty() || table::spec(event).gate,
        };
        self.lost |= loses_file;
        let effect = match (loses_file, self.source.kind) {
            (true, SourceKind::Plugin) => "no hook of this plugin is loaded",
            (true, _) => "no hook of this file is loaded",
            (false, _) => "this entry is left out",
        };
        self.flaw("malformed-entry", Cost::Hooks, &entry.pointer, format!("{}, so {effect}", entry.cause), entry.help);
    }

    /// Notes the keys that come twice where hooks are, as after pasting a second snippet. Only the last one counts.
    pub fn repeated_keys(&mut self) {
        let (document, is_hook_file) = (&self.source.document, self.source.kind == SourceKind::HookFile);
        let is_note = |key: &str| !key.starts_with(char::is_alphabetic) || matches!(key, "comment" | "description");
        let is_about_hooks = |top: &str| is_hook_file || top == "hooks" || openhands::event_name(top).is_some();
        for lost in
            document.shadowed().iter().filter(|it| is_about_hooks(&it.top) && !is_note(&it.key)).take(MOST_FLAWS)
        {
            let cost = if lost.holds_more || is_hook_file { Cost::Hooks } else { Cost::Meaning };
            let message = format!("`{}` comes again further down, so what it holds here is ignored", lost.key);
            let flaw = Flaw::new("repeated-key", cost, document, lost.span.clone(), message);
            self.flaws.push(flaw.help("join the two into one".to_owned()));
        }
    }

    /// Reads the list of groups at `pointer`.
    pub fn groups(&mut self, event: &str, groups: &Value, pointer: &str) {
        if groups.is_null() && self.source.kind != SourceKind::OpenHands {
            return;
        }
        let Some(groups) = groups.as_array() else {
            return self.malformed(event, Malformed::new(pointer, format!("`{event}` must hold a list of groups")));
        };
        for (index, group) in groups.iter().enumerate() {
            if let Err(entry) = self.group(event, group, &format!("{pointer}/{index}")) {
                self.malformed(event, entry);
            }
        }
    }

    fn group(&mut self, event: &str, group: &Value, pointer: &str) -> Result<(), Malformed> {
        let dialect = self.source.kind.dialect();
        let keys = group.as_object().ok_or_else(|| Malformed::new(pointer, "a group must be an object"))?;
        let handlers = match keys.get("hooks") {
            Some(Value::Array(handlers)) => handlers,
            Some(_) => return Err(Malformed::new(child(pointer, "hooks"), "`hooks` must be a list")),
            None => {
                let help = Some(r#"put handlers inside a group: {"hooks": [{"type": ...}]}"#.to_owned());
                if dialect == Dialect::ClaudeCode {
                    return Err(Malformed { help, ..Malformed::new(pointer, "this group has no `hooks` list") });
                }
                let cost = if keys.keys().all(|key| key == "matcher") { Cost::Nothing } else { Cost::Hooks };
                self.flaw(
                    "malformed-entry",
                    cost,
                    pointer,
                    "this group has no `hooks` list, so it does nothing".into(),
                    help,
                );
                return Ok(());
            }
        };
        let matcher = Arc::new(self.matcher(event, keys.get("matcher"), &child(pointer, "matcher"))?);
        for key in keys.keys().filter(|key| !matches!(key.as_str(), "hooks" | "matcher")) {
            if matches!(key.as_str(), "if" | "onFailure" | "timeout" | "async") {
                let (message, help) =
                    (format!("`{key}` does nothing on a group"), "move it to each handler".to_owned());
                self.flaw("misplaced-key", Cost::Meaning, &child(pointer, key), message, Some(help));
            } else if matches!(key.as_str(), "command" | "commands" | "paths" | "url") {
                let (message, help) =
                    (format!("`{key}` does nothing on a group"), "put the handler in its `hooks` list");
                self.flaw("misplaced-key", Cost::Hooks, &child(pointer, key), message, Some(help.to_owned()));
            } else {
                self.unknown_key(pointer, key, &["hooks", "matcher"], Cost::Meaning);
            }
        }
        for (index, handler) in handlers.iter().enumerate() {
            let pointer = format!("{pointer}/hooks/{index}");
            let mut fields = Fields::new(handler, &pointer);
            let read = match dialect {
                _ if !handler.is_object() => Err(Malformed::new(&pointer, "a handler must be an object")),
                Dialect::ClaudeCode => claude_code::hook(self, event, &matcher, &mut fields),
                Dialect::OpenHands => openhands::hook(self, event, &matcher, &mut fields),
            };
            match read {
                Ok(hook) => {
                    for key in fields.unknown() {
                        self.unknown_key(&pointer, key, &fields.known, Cost::Meaning);
                    }
                    self.hooks.push(Hook { pointer, ..hook });
                }
                Err(mut entry) => {
                    let typo = fields.unknown().find_map(|key| Some((key, closest(key, fields.known.clone())?)));
                    entry.help = entry.help.or(typo.map(|(key, meant)| format!("did you mean `{meant}` for `{key}`?")));
                    self.malformed(event, entry);
                }
            }
        }
        Ok(())
    }

    fn matcher(&mut self, event: &str, written: Option<&Value>, pointer: &str) -> Result<Matcher, Malformed> {
        let text = written.map_or(Some(""), Value::as_str);
        let text = text.ok_or_else(|| Malformed::new(pointer, "`matcher` must be text, such as \"Edit|Write\""))?;
        let matcher = Matcher::new(text, self.source.kind.dialect(), table::spec(event));
        if let Some(cause) = matcher.error() {
            let message = format!("the matcher is not a valid regular expression ({cause}), so its hooks never run");
            let help = "name tools, as in `Bash|Edit`; a pattern for the command goes in a handler's `if`";
            self.flaw("invalid-matcher", Cost::Hooks, pointer, message, Some(help.to_owned()));
        }
        Ok(matcher)
    }

    /// A key that looks like a misspelt one has `cost`. Any other is taken for a note, and costs nothing.
    pub fn unknown_key(&mut self, pointer: &str, key: &str, known: &[&str], cost: Cost) {
        let meant = closest(key, known.iter().copied());
        let cost = if meant.is_some() { cost } else { Cost::Nothing };
        self.flaw("unknown-key", cost, &child(pointer, key), format!("`{key}` is ignored"), did_you_mean(meant));
    }
}
