//! Loads tenterhook's own file, and what it includes.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::claude_code;
use super::document::child;
use super::fields::Malformed;
use super::flaw::{Cost, closest, did_you_mean};
use super::grammar::Include;
use super::hook::SourceKind;
use super::loader::Loader;
use super::reader::Reader;
use crate::base::limits;
use crate::event::table;
use crate::os::environment::Environment;

/// Where a project keeps it.
pub const PROJECT_FILE: &str = ".tenterhook/hooks.json";
const KEYS: [&str; 5] = ["$schema", "description", "hooks", "include", "strict"];

/// Where the user keeps it.
pub fn user_file(environment: &Environment) -> Option<PathBuf> {
    Some(environment.config_dir()?.join("hooks.json"))
}

impl Loader<'_> {
    /// Loads the user's own file, and those of the project and of the projects around it in its repository.
    pub fn hook_files(&mut self) {
        if let Some(file) = user_file(self.environment) {
            self.hook_file(&file, None);
        }
        let folders: Vec<&Path> = self.environment.project().ancestors().collect();
        let repository = folders.iter().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        for folder in folders[..=repository].iter().rev() {
            self.hook_file(&folder.join(PROJECT_FILE), Some(folder));
        }
    }

    /// Loads one own file, whose hooks know `project` as theirs.
    pub fn hook_file(&mut self, file: &Path, project: Option<&Path>) {
        let before = self.hooks.len();
        self.file(file, SourceKind::HookFile, true);
        let project = project.filter(|project| *project != self.environment.project());
        self.hooks[before..].iter_mut().for_each(|hook| hook.project = project.map(Path::to_owned));
    }

    pub(super) fn own(&mut self, mut reader: Reader, root: &Value) {
        let Some(keys) = root.as_object() else {
            let help = r#"a file without hooks holds {"hooks": {}}"#.to_owned();
            reader.flaw("invalid-syntax", Cost::Hooks, "", "the file is empty".to_owned(), Some(help));
            return self.keep(reader, true);
        };
        // Whatever a misspelt key holds would be off in silence.
        for key in keys.keys().filter(|key| !KEYS.contains(&key.as_str()) && !key.starts_with('_')) {
            if table::find(key).is_none() && closest(key, ["hooks"]).is_none_or(|_| keys.contains_key("hooks")) {
                let message = format!("`{key}` is no key of this file, so what it holds is ignored");
                reader.flaw("unknown-key", Cost::Hooks, &child("", key), message, did_you_mean(closest(key, KEYS)));
            }
        }
        let strict = keys.get("strict").map_or(Some(true), Value::as_bool).unwrap_or_else(|| {
            reader.malformed("", Malformed::new("/strict", "`strict` must be true or false"));
            true
        });
        match keys.get("include") {
            Some(Value::Array(includes)) => {
                for (index, include) in includes.iter().enumerate() {
                    if let Err(cause) = self.include(&reader.source.document.path, include) {
                        reader.malformed("", Malformed::new(format!("/include/{index}"), cause));
                    }
                }
            }
            Some(_) => reader.malformed("", Malformed::new("/include", "`include` must be a list")),
            None => {}
        }
        claude_code::wrapped(&mut reader, root, "");
        self.keep(reader, strict);
    }

    fn include(&mut self, from: &Path, include: &Value) -> Result<(), String> {
        let (written, strict) = match Include::deserialize(include).map_err(|error| error.to_string())? {
            Include::Path(path) => (path, false),
            Include::Detailed { path, strict } => (path, strict),
        };
        let folder = from.parent().unwrap_or(from);
        let base = folder.parent().filter(|_| folder.ends_with(".tenterhook")).unwrap_or(folder);
        let path: PathBuf = match (written.strip_prefix("~/"), self.environment.home()) {
            (Some(in_home), Some(home)) => home.join(in_home),
            _ => base.join(&written).components().collect(),
        };
        if self.depth >= limits::INCLUDES {
            return Err(format!("includes go more than {} deep", limits::INCLUDES));
        }
        if !self.files.is_dir(&path) && matches!(self.files.read(&path), Ok(None)) {
            return Err(format!("there is no file or plugin `{written}` to include"));
        }
        self.depth += 1;
        self.named(&path, strict);
        self.depth -= 1;
        Ok(())
    }
}
