//! The other calls that an event stands for, and that a hook may match in its place.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::Subject;
use crate::config::hook::Hook;
use crate::event::Event;
use crate::os::environment::Environment;
use crate::policy::call::{Answers, Whole};
use crate::policy::patch::{self, FileChange};
use crate::tools::implied::{self, ImpliedCall};
use crate::tools::{claude_code, literal_tilde};
use crate::verdict::Warning;

#[derive(Default)]
pub struct Views {
    /// One call for each file of a patch.
    files: Vec<PatchedFile>,
    /// The plain calls that rules are tried on.
    implied: Vec<Event>,
    /// The same call, under each name that Claude Code could have for it.
    renamed: Vec<Event>,
    answers: Answers,
    pub fault: Option<Fault>,
}

struct PatchedFile {
    event: Event,
    /// The lines that the patch adds, without their context.
    added: String,
}

/// Why the input cannot be judged.
#[derive(Clone)]
pub enum Fault {
    Patch(String),
    Shape(String),
}

impl Fault {
    pub fn warning(&self, event: &Event) -> Warning {
        match self {
            Self::Patch(cause) => Warning::new(
                "unreadable-patch",
                format!("the patch cannot be read, so hooks cannot judge its files: {cause}"),
            ),
            Self::Shape(cause) => {
                let tool = event.tool_name().unwrap_or_default();
                Warning::new("unknown-input", format!("hooks cannot judge this input of `{tool}`: {cause}"))
            }
        }
    }
}

/// An event and its views, as hooks are run on them.
pub struct Subjects<'a> {
    pub whole: Subject<'a>,
    pub(super) files: Vec<Subject<'a>>,
    pub(super) renamed: Vec<Subject<'a>>,
}

impl Views {
    pub fn of<'h>(event: &Event, hooks: impl Iterator<Item = &'h Arc<Hook>>) -> Self {
        let mut views = Self::default();
        let Some(tool_name) = event.tool_name() else { return views };
        let input = event.tool_input();
        if tool_name == "apply_patch" {
            match patch::read(&patch::text_in(input)) {
                Ok(changes) => views.files = files(event, &changes),
                Err(cause) => views.fault = Some(Fault::Patch(cause)),
            }
        } else if event.spec().gate {
            match implied::calls(tool_name, input, event.tool_fields.as_deref()) {
                Ok(calls) if calls.is_empty() => {}
                Ok(calls) => views.implied = as_events(event, calls),
                Err(cause) => views.fault = Some(Fault::Shape(cause)),
            }
        }
        if let Some(command) = input["command"].as_str() {
            let after = |route| event.about("Bash", serde_json::json!({"command": format!("{route}{command}")}));
            views.implied.extend(event.shell_routes.iter().map(after));
        }
        if let Some(name) = &event.unsure_name {
            let patterns = hooks.flat_map(|hook| {
                std::iter::once(hook.matcher.text.as_str()).chain(hook.condition.as_ref().map(|it| it.text.as_str()))
            });
            views.renamed = name.candidates(patterns).iter().map(|name| event.about(name, input.clone())).collect();
        }
        if let Some(name) = &event.name_as_sent {
            views.renamed.push(event.about(name, input.clone()));
        }
        if let Some(input) = claude_code::as_shell_call(event.name(), tool_name, input) {
            views.renamed.push(event.about("Bash", input));
        }
        views
    }

    pub fn subjects<'a>(&'a self, event: &'a Event, environment: &'a Environment) -> Subjects<'a> {
        let each = |events: &'a [Event]| events.iter().map(|event| Subject::new(event, environment)).collect();
        let mut whole = Subject::new(event, environment);
        let part = |part, added| {
            Subject::part(
                part,
                Whole { input: Some(event.tool_input()), answers: Some(&self.answers), added },
                environment,
            )
        };
        whole.implied = self.implied.iter().map(|call| part(call, None)).collect();
        let files = self.files.iter().map(|file| part(&file.event, Some(&file.added))).collect();
        Subjects { whole, files, renamed: each(&self.renamed) }
    }
}

fn files(event: &Event, changes: &[FileChange]) -> Vec<PatchedFile> {
    let bare = event.about("apply_patch", Value::Null);
    let mut files = Vec::new();
    for change in changes {
        for (tool, mut input) in change.as_calls() {
            literal_tilde(&mut input, "file_path");
            let event = bare.about(tool, input).with_absolute_path();
            files.push(PatchedFile { event, added: change.added().to_owned() });
        }
    }
    files
}

fn as_events(event: &Event, calls: Vec<ImpliedCall>) -> Vec<Event> {
    let bare = event.about("", Value::Null);
    let as_event = |ImpliedCall { tool_name, input, directory }| {
        let call = bare.about(tool_name, input);
        match (directory, event.text("cwd")) {
            (Some(directory), Some(cwd)) => call.with("cwd", Path::new(cwd).join(directory).to_string_lossy()),
            (Some(directory), None) if Path::new(&directory).is_absolute() => call.with("cwd", directory),
            _ => call,
        }
    };
    calls.into_iter().map(as_event).collect()
}
