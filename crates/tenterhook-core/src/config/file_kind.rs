//! Tells which kind of source a named file is.

use std::path::{Path, PathBuf};

use super::document::{Document, Syntax};
use super::hook::SourceKind;
use super::openhands;

/// What a named file is. Its place says so; for a file in no known place, the keys that only one grammar has do.
pub(super) fn kind_of(path: &Path, text: &str) -> SourceKind {
    let in_folder = |name: &str| path.parent().is_some_and(|folder| folder.ends_with(name));
    if path.extension().is_some_and(|ending| ending == "md") {
        let is_subagent = !path.ends_with("SKILL.md") && path.ancestors().any(|folder| folder.ends_with("agents"));
        return if is_subagent { SourceKind::Subagent } else { SourceKind::Skill };
    }
    if in_folder(".openhands") {
        return SourceKind::OpenHands;
    }
    if in_folder(".tenterhook") || in_folder("tenterhook") && path.ends_with("hooks.json") {
        return SourceKind::HookFile;
    }
    if in_folder(".claude") {
        return SourceKind::Settings;
    }
    let root = Document::new(PathBuf::new(), String::new(), text.to_owned(), Syntax::Jsonc).parse().unwrap_or_default();
    let events = || root.get("hooks").unwrap_or(&root).as_object().into_iter().flatten();
    let groups = events().filter_map(|(_, groups)| groups.as_array()).flatten();
    let mut handlers = groups.filter_map(|group| group["hooks"].as_array()).flatten();
    let only_openhands = |key: &str| openhands::event_name(key).is_some_and(|name| name != key || root[key].is_array());
    if root.get("include").is_some() || root["strict"].is_boolean() || handlers.any(|it| it["type"] == "rule") {
        SourceKind::HookFile
    } else if events().any(|(key, _)| only_openhands(key)) {
        SourceKind::OpenHands
    } else {
        SourceKind::Settings
    }
}
