//! Opens the hook files that agents run by themselves and the engine does not read.

pub mod owner;
mod reader;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::document::{Document, Syntax};
use tenterhook_core::config::hook::{Source, SourceKind};
use tenterhook_core::os::files;

use self::owner::Owner;
use self::reader::Reader;
use super::codes;
use super::finding::{Finding, Place};
use super::sources::Loaded;
use crate::agents::Agent;
use crate::agents::profile::settings::is_toml;

/// The value at `pointer`, in any agent's config.
pub fn place(document: &Arc<Document>, pointer: &str) -> Place {
    let in_toml = || {
        let root = toml::de::DeValue::Table(toml::de::DeTable::parse(&document.text).ok()?.into_inner());
        let (mut value, mut span) = (&root, None);
        for step in pointer.split('/').skip(1) {
            let Some(inner) = step.parse::<usize>().map_or_else(|_| value.get(step), |index| value.get(index)) else {
                break;
            };
            (value, span) = (inner.get_ref(), Some(inner.span()));
        }
        span
    };
    let span = if is_toml(&document.path) { in_toml().unwrap_or_default() } else { document.span(pointer) };
    Place { document: Arc::clone(document), span }
}

pub fn read(file: &Path, environment: &Environment, loaded: &mut Loaded) {
    let agent = match owner::of(file, environment) {
        Owner::Agent(agent) => agent,
        Owner::Other(agent) => return loaded.findings.push(declined(file, agent, environment)),
        Owner::Engine => return,
    };
    let Some(grammar) = agent.file_grammar() else { return };
    let text = files::read(file).map(Option::unwrap_or_default);
    let syntax = grammar.syntax;
    let document =
        Document::new(file.to_owned(), environment.label(file), text.as_deref().unwrap_or("").to_owned(), syntax);
    let document = Arc::new(document);
    let root = match text {
        Err(error) => Err((&codes::UNREADABLE_CONFIG, error.to_string(), 0)),
        Ok(text) if is_toml(file) => toml::from_str::<Value>(&text).map_err(|error| {
            (&codes::INVALID_SYNTAX, error.message().to_owned(), error.span().unwrap_or_default().start)
        }),
        Ok(_) => document.parse().map_err(|error| (&codes::INVALID_SYNTAX, error.cause, error.offset)),
    };
    match root {
        Ok(root) => {
            let source = Arc::new(Source { kind: SourceKind::Code, document, plugin: None });
            let is_elsewhere = !agent.owns(file, environment);
            Reader { agent, grammar, source, is_elsewhere, loaded }.file(&root);
        }
        Err((code, cause, at)) => {
            let message = format!("{cause}, so no hook of this file is loaded");
            loaded.findings.push(Finding::new(code, Place { document, span: at..at }, message, "fix the file"));
        }
    }
}

fn declined(file: &Path, agent: Option<&Agent>, environment: &Environment) -> Finding {
    let text = files::read(file).ok().flatten().unwrap_or_default();
    let document = Arc::new(Document::new(file.to_owned(), environment.label(file), text, Syntax::Jsonc));
    let whose = agent.map_or("another agent", |agent| agent.title);
    let message =
        format!("this file is for {whose}, whose hook format `check` does not know, so its hooks are not checked");
    let help = "hooks in .tenterhook/hooks.json are checked, and run under every agent";
    Finding::new(&codes::UNREAD_CONFIG, Place { document, span: 0..0 }, message, help)
}
