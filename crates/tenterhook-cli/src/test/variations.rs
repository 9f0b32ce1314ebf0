//! The same event, in another place or with another shape of input.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempDir;
use tenterhook::Event;

/// More than fits in a pipe, in one argument on Linux, or in all arguments on macOS.
const LARGE: usize = 1 << 20;

/// An existing subdirectory, so that nothing is created in the user's project.
pub fn subdirectory(folder: &Path) -> Option<PathBuf> {
    let folders = folder.read_dir().ok()?.flatten().filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
    let rank = |name: String| (name == ".git", name.starts_with('.'), name);
    folders.min_by_key(|entry| rank(entry.file_name().to_string_lossy().into_owned())).map(|entry| entry.path())
}

/// Changes the event's command, prompt or new content. An event without one stays as it is.
pub fn text(event: &Event, change: impl Fn(&str) -> String) -> Event {
    if let Some(prompt) = event.text("prompt") {
        return event.clone().with("prompt", change(prompt));
    }
    let key = match event.tool_name() {
        Some("Bash") => "command",
        Some("Write") => "content",
        Some("Edit") => "new_string",
        _ => return event.clone(),
    };
    let Some(mut input) = event.tool_input().as_object().cloned() else { return event.clone() };
    input.insert(key.to_owned(), change(event.tool_input()[key].as_str().unwrap_or_default()).into());
    event.clone().with("tool_input", input)
}

pub fn multi_line(event: &Event) -> Event {
    text(event, |text| format!("echo one\n{text}\necho two"))
}

pub fn large(event: &Event) -> Event {
    let line = format!("# {}\n", "padding ".repeat(127));
    text(event, |text| format!("{text}\n{}", line.repeat(LARGE.div_ceil(line.len()))))
}

/// The event as it would be if the project were at `to`.
pub fn moved(event: &Event, from: &Path, to: &Path) -> Event {
    let moved = |path: Option<&str>| {
        let path: PathBuf = to.join(Path::new(path?).strip_prefix(from).ok()?).components().collect();
        Some(path.to_string_lossy().into_owned())
    };
    let mut event = event.clone();
    if let Some(cwd) = moved(event.text("cwd")) {
        event = event.with("cwd", cwd);
    }
    if let Some(path) = moved(event.tool_input()["file_path"].as_str()) {
        let mut input = event.tool_input().clone();
        input["file_path"] = path.into();
        event = event.with("tool_input", input);
    }
    event
}

/// Two symlinks to a project, one with a space in its path. They are removed when this is dropped.
pub struct Symlinks {
    pub plain: PathBuf,
    pub spaced: PathBuf,
    _folder: TempDir,
}

impl Symlinks {
    pub fn to(project: &Path) -> anyhow::Result<Self> {
        let make = || {
            let folder = tempfile::Builder::new().prefix("tenterhook-").tempdir()?;
            let (root, name) = (folder.path(), project.file_name().unwrap_or("project".as_ref()));
            // Split at its space, this is two paths into the temporary folder. So a script that
            // makes or removes files by an unquoted path cannot reach the user's.
            let spaced = match root.strip_prefix("/") {
                Ok(again) => root.join("space ").join(again).join("half"),
                Err(_) => root.join("with space"),
            };
            let [plain, spaced] = [root.join("plain"), spaced].map(|folder| folder.join(name));
            for link in [&plain, &spaced] {
                std::fs::create_dir_all(link.parent().unwrap_or(root))?;
                #[cfg(unix)]
                std::os::unix::fs::symlink(project, link)?;
                #[cfg(windows)]
                std::os::windows::fs::symlink_dir(project, link)?;
            }
            std::io::Result::Ok(Self { plain, spaced, _folder: folder })
        };
        make().context("cannot link to the project from the temporary folder")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_input_that_is_no_object_stays_as_it_is() {
        let event = Event::pre_tool_use("Bash", json!(["ls"]));
        assert_eq!(multi_line(&event).tool_input(), &json!(["ls"]));
    }
}
