//! Finds and opens the hook files of Codex, Gemini CLI and Copilot CLI, which the engine does not run.

mod reader;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::document::{Document, Syntax};
use tenterhook_core::config::hook::{Source, SourceKind};
use tenterhook_core::os::files;

use self::reader::Reader;
use super::codes;
use super::finding::{Finding, Place};
use super::sources::{Loaded, children};
use crate::agents::Host;

/// The hook files of these agents that apply in the project.
pub fn files(environment: &Environment) -> Vec<PathBuf> {
    let project = environment.project();
    let mut files = Vec::new();
    for (host, folder, names) in [
        (Host::Codex, ".codex", &["hooks.json", "config.toml"][..]),
        (Host::Gemini, ".gemini", &["settings.json"]),
        (Host::Copilot, ".github/copilot", &["settings.json", "settings.local.json"]),
    ] {
        for folder in host.user_dir(environment).into_iter().chain([project.join(folder)]) {
            files.extend(names.iter().map(|name| folder.join(name)));
        }
    }
    let users = Host::Copilot.user_dir(environment).map(|folder| folder.join("hooks"));
    files.extend(users.into_iter().chain([project.join(".github/hooks")]).flat_map(|folder| children(&folder)));
    files.dedup();
    files.retain(|file| file.exists() && host_of(file, environment).is_some());
    files
}

/// Whose file this is, by the folder that it is in.
pub fn host_of(file: &Path, environment: &Environment) -> Option<Host> {
    let folder = file.parent()?;
    let is_in = |host: Host, names: &[&str]| {
        let is_users = host.user_dir(environment).is_some_and(|it| folder == it || folder == it.join("hooks"));
        is_users || names.iter().any(|name| folder.ends_with(name))
    };
    match file.extension()?.to_str()? {
        "json" | "toml" if is_in(Host::Codex, &[".codex"]) => Some(Host::Codex),
        "json" if is_in(Host::Gemini, &[".gemini"]) => Some(Host::Gemini),
        "json" if is_in(Host::Copilot, &[".github/hooks", ".github/copilot"]) => Some(Host::Copilot),
        _ => None,
    }
}

fn is_toml(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "toml")
}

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
    (Arc::clone(document), span)
}

pub fn read(file: &Path, environment: &Environment, loaded: &mut Loaded) {
    let Some(host) = host_of(file, environment) else { return };
    let text = files::read(file).map(Option::unwrap_or_default);
    let syntax = if host == Host::Gemini { Syntax::Jsonc } else { Syntax::Json };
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
            Reader { host, source, loaded }.file(&root);
        }
        Err((code, cause, at)) => {
            let message = format!("{cause}, so no hook of this file is loaded");
            loaded.findings.push(Finding::new(code, (document, at..at), message, "mend the file"));
        }
    }
}
