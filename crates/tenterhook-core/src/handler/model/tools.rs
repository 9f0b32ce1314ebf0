//! An agent hook's tools. They only read, and only inside the project.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::base::{json, limits};
use crate::os::paths;
use crate::supplied::BoxError;
use crate::supplied::model::{Tool, ToolUse};

/// How much of one line is shown, in characters.
const LINE: usize = 2000;

pub fn offered() -> Vec<Tool> {
    let tool = |name: &str, description: &str, required: &str, properties: Value| Tool {
        name: name.to_owned(),
        description: description.to_owned(),
        input_schema: json!({"type": "object", "properties": properties, "required": [required]}),
    };
    let text = |description: &str| json!({"type": "string", "description": description});
    let number = |description: &str| json!({"type": "integer", "description": description});
    let place = text("Where to look. The whole project by default.");
    let read = json!({
        "file_path": text("Absolute, or from the project."),
        "offset": number("The first line, counted from 1."),
        "limit": number("How many lines."),
    });
    let grep = json!({"pattern": text("A regular expression."), "path": place, "glob": text("Only files like *.py.")});
    let glob = json!({"pattern": text("Such as src/**/*.py."), "path": place});
    vec![
        tool("Read", "Reads a text file, with line numbers.", "file_path", read),
        tool("Grep", "Finds lines in the files that git does not ignore.", "pattern", grep),
        tool("Glob", "Lists the matching files that git does not ignore.", "pattern", glob),
    ]
}

#[derive(Deserialize)]
#[serde(tag = "name", content = "input")]
enum Use {
    Read { file_path: PathBuf, offset: Option<usize>, limit: Option<usize> },
    Grep { pattern: String, path: Option<PathBuf>, glob: Option<String> },
    Glob { pattern: String, path: Option<PathBuf> },
}

/// What the model is told, an error too. The work is on a thread of its own, and stops when the future is dropped.
pub async fn run(tool_use: ToolUse, project: &Path) -> String {
    let (project, dropped) = (project.to_owned(), CancellationToken::new());
    let _guard = dropped.clone().drop_guard();
    let work = move || {
        let wanted = Use::deserialize(json!({"name": tool_use.name, "input": tool_use.input}))?;
        Project { root: paths::real(&project)?, dropped }.carry_out(wanted)
    };
    let result = tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| Err(error.into()));
    result.unwrap_or_else(|error| format!("Error: {error}"))
}

struct Project {
    root: PathBuf,
    dropped: CancellationToken,
}

impl Project {
    fn carry_out(&self, wanted: Use) -> Result<String, BoxError> {
        Ok(match wanted {
            Use::Read { file_path, offset, limit } => {
                let lines = self.lines(&self.inside(&file_path)?)?;
                let chosen = lines.skip(offset.unwrap_or(1).saturating_sub(1)).take(limit.unwrap_or(usize::MAX));
                listing(chosen.map(|(number, line)| format!("{number}\t{line}")))
            }
            Use::Glob { pattern, path } => listing(self.files(path, Some(&pattern))?.map(|file| self.name(&file))),
            Use::Grep { pattern, path, glob } => {
                let regex = &fancy_regex::Regex::new(&pattern)?;
                listing(self.files(path, glob.as_deref())?.flat_map(|file| {
                    let (name, lines) = (self.name(&file), self.lines(&file).into_iter().flatten());
                    // A line that is too hard to decide is shown rather than missed.
                    let found = lines.filter(|(_, line)| regex.is_match(line).unwrap_or(true));
                    found.map(move |(number, line)| format!("{name}:{number}:{line}"))
                }))
            }
        })
    }

    /// The real path, with symlinks followed. One message serves both faults, so it tells nothing of the outside.
    fn inside(&self, path: &Path) -> Result<PathBuf, String> {
        let real = paths::real(&self.root.join(path)).ok().filter(|real| real.starts_with(&self.root));
        real.ok_or_else(|| format!("{} does not exist inside the project", path.display()))
    }

    fn name(&self, file: &Path) -> String {
        file.strip_prefix(&self.root).unwrap_or(file).display().to_string()
    }

    /// The regular files under `path`, by name. Symlinks are not followed.
    fn files(&self, path: Option<PathBuf>, glob: Option<&str>) -> Result<impl Iterator<Item = PathBuf>, BoxError> {
        let start = self.inside(&path.unwrap_or_default())?;
        let mut wanted = OverrideBuilder::new(&start);
        if let Some(glob) = glob {
            wanted.add(glob.strip_prefix(&*start.to_string_lossy()).unwrap_or(glob).trim_start_matches("./"))?;
        }
        let wanted = wanted.build()?;
        let mut walk = WalkBuilder::new(&start);
        walk.hidden(false).git_global(false).filter_entry(|entry| entry.file_name() != ".git");
        let entries = walk.sort_by_file_name(Ord::cmp).build().take_while(|_| !self.dropped.is_cancelled()).flatten();
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        Ok(files
            .filter(move |file| file.depth() == 0 || !wanted.matched(file.path(), false).is_ignore())
            .map(ignore::DirEntry::into_path))
    }

    fn lines<'a>(&'a self, file: &Path) -> Result<impl Iterator<Item = (usize, String)> + use<'a>, BoxError> {
        // Opening a named pipe would wait for ever.
        let size = Some(file.metadata()?).filter(|found| found.is_file()).ok_or("it is not a regular file")?.len();
        if size > limits::EVENT as u64 {
            return Err(format!("it is larger than the limit of {} MiB", limits::EVENT >> 20).into());
        }
        let mut reader = BufReader::new(File::open(file)?.take(size));
        if reader.fill_buf()?.contains(&0) {
            return Err("it is not a text file".into());
        }
        let lines = reader.split(b'\n').map_while(Result::ok).take_while(|_| !self.dropped.is_cancelled());
        Ok((1..).zip(lines.map(|line| json::decode(&line).trim_end_matches('\r').to_owned())))
    }
}

/// As many of the lines as a model should be given at once.
fn listing(lines: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for line in lines {
        if text.len() > limits::TOOL_RESULT {
            return text + "(There is more. Ask for a smaller part.)";
        }
        match line.char_indices().nth(LINE) {
            Some((end, _)) => text.extend([&line[..end], "…\n"]),
            None => text.extend([&line, "\n"]),
        }
    }
    if text.is_empty() { "(Nothing.)".to_owned() } else { text }
}
