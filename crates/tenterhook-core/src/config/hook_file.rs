//! Loads tenterhook's hook files, and what they include.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::claude_code;
use super::document::child;
use super::fields::Malformed;
use super::flaw::{Cost, Flaw, closest, did_you_mean};
use super::grammar::Include;
use super::hook::{Hook, SourceKind};
use super::loader::Loader;
use super::mode::Mode;
use super::reader::Reader;
use super::search::{self, Level, Location};
use crate::base::limits;
use crate::event::table;
use crate::os::environment::Environment;
use crate::os::owner;

const KEYS: [&str; 5] = ["$schema", "description", "hooks", "include", "strict"];

impl Loader<'_> {
    /// Loads the hook files that bear on the project, as they are now.
    pub fn hook_files(&mut self) {
        let project = self.environment.project();
        let found = search::find(self.environment, &[project], |location| location.exists().then(|| location.clone()));
        let innermost = found.last().and_then(|location| location.project.as_deref());
        let repository = project.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(project);
        for Location { level, path, project: folder, .. } in &found {
            match folder {
                None if *level == Level::Managed => self.managed_file(path, innermost),
                None => self.hook_file(path, innermost),
                // Anyone can leave a file in a shared directory such as /tmp.
                Some(folder) if !folder.starts_with(repository) && !owner::is_the_same(path, project) => {
                    self.strangers_file(path, folder);
                }
                Some(folder) => self.hook_file(path, Some(folder)),
            }
        }
    }

    /// Loads the managed hook file from the disk, apart from all others, so that none of their settings reach its hooks.
    pub fn managed_file(&mut self, file: &Path, project: Option<&Path>) {
        let mut apart = Loader::new(self.environment);
        apart.hook_file(file, project);
        apart.drop_what_is_off();
        let settings = Arc::new(apart.settings.clone());
        for hook in &mut apart.hooks {
            hook.managed = true;
            hook.own_settings = Some(Arc::clone(&settings));
        }
        apart.find_mcp_servers();
        self.hooks.extend(apart.hooks);
        self.flaws.extend(apart.flaws.into_iter().map(|flaw| Flaw { is_managed: true, ..flaw }));
        self.documents.extend(apart.documents);
    }

    /// Takes only the file's rules, which start nothing.
    fn strangers_file(&mut self, file: &Path, project: &Path) {
        let mut apart = Loader::new(self.environment);
        apart.hook_file(file, Some(project));
        if let Some(document) = apart.documents.first()
            && !apart.hooks.iter().all(Hook::is_rule)
        {
            let message = "this file is above the repository and not known to be its owner's, so only its rules run";
            self.flaws.push(Flaw::new("foreign-owner", Cost::Meaning, document, 0..0, message.to_owned()));
        }
        self.hooks.extend(apart.hooks.into_iter().filter(Hook::is_rule));
        self.flaws.extend(apart.flaws);
    }

    /// Loads one hook file, whose hooks know `project` as theirs.
    pub fn hook_file(&mut self, file: &Path, project: Option<&Path>) {
        let before = self.hooks.len();
        self.file(file, SourceKind::HookFile, Mode::Strict);
        let project = project.filter(|project| *project != self.environment.project());
        for hook in &mut self.hooks[before..] {
            hook.project = project.map(Path::to_owned);
        }
    }

    pub(super) fn read_hook_file(&mut self, mut reader: Reader, root: &Value) {
        let Some(keys) = root.as_object() else {
            let help = r#"a file without hooks holds {"hooks": {}}"#.to_owned();
            reader.flaw("invalid-syntax", Cost::Hooks, "", "the file is empty".to_owned(), Some(help));
            return self.keep(reader, Mode::Strict);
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
                    let pointer = format!("/include/{index}");
                    if let Err(cause) = self.include(&mut reader, &pointer, include) {
                        reader.malformed("", Malformed::new(pointer, cause));
                    }
                }
            }
            Some(_) => reader.malformed("", Malformed::new("/include", "`include` must be a list")),
            None => {}
        }
        claude_code::wrapped(&mut reader, root, "");
        self.keep(reader, Mode::strict_if(strict));
    }

    fn include(&mut self, reader: &mut Reader, pointer: &str, include: &Value) -> Result<(), String> {
        let from = &reader.source.document.path;
        match Include::deserialize(include).map_err(|error| error.to_string())? {
            Include::Path(path) => self.include_path(from, &path, Mode::Faithful),
            Include::Detailed { path, strict } => self.include_path(from, &path, Mode::strict_if(strict)),
            Include::Installed { plugin, .. } if !plugin.contains('@') => {
                Err(format!("`{plugin}` is no plugin's id, such as `name@marketplace`"))
            }
            Include::Installed { plugin, strict, optional } => {
                if !self.installed_plugin(&plugin, Mode::strict_if(strict)) && !optional {
                    // A teammate who lacks the plugin is warned, and not locked out, unless the file asks for that.
                    let cost = if strict { Cost::Hooks } else { Cost::Meaning };
                    let message = format!("the plugin `{plugin}` is not installed here, so its hooks do not run");
                    let help = format!("run `claude plugin install {plugin}`");
                    reader.flaw("unreadable-config", cost, pointer, message, Some(help));
                }
                Ok(())
            }
        }
    }

    fn include_path(&mut self, from: &Path, written: &str, mode: Mode) -> Result<(), String> {
        let path = included_path(from, written, self.environment);
        if self.depth >= limits::INCLUDES {
            return Err(format!("includes go more than {} deep", limits::INCLUDES));
        }
        if !self.files.is_dir(&path) && matches!(self.files.read(&path), Ok(None)) {
            return Err(format!("there is no file or plugin `{written}` to include"));
        }
        self.depth += 1;
        self.named(&path, mode);
        self.depth -= 1;
        Ok(())
    }
}

/// What the path of an include in the hook file `from` names.
pub fn included_path(from: &Path, written: &str, environment: &Environment) -> PathBuf {
    let folder = from.parent().unwrap_or(from);
    let base = if folder.ends_with(".tenterhook") { folder.parent().unwrap_or(folder) } else { folder };
    match (written.strip_prefix("~/"), environment.home()) {
        (Some(in_home), Some(home)) => home.join(in_home),
        _ => base.join(written).components().collect(),
    }
}
