//! `log.json`: the user's, and over it an administrator's. A project has no say in it.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::config::document::{Document, Syntax};
use crate::config::search::{self, Level};
use crate::os::environment::Environment;
use crate::os::files;
use crate::verdict::{OnFailure, Warning};

const FILE: &str = "log.json";

#[derive(Clone)]
pub struct Settings {
    pub enabled: bool,
    /// A tool call that cannot be logged is blocked.
    pub is_required: bool,
    /// None keeps every file.
    pub retention_days: Option<u64>,
    pub flaw: Option<Warning>,
}

/// What one file sets.
#[derive(Default)]
struct Written {
    enabled: Option<bool>,
    retention_days: Option<Option<u64>>,
    on_failure: Option<OnFailure>,
    flaw: Option<Warning>,
}

impl Settings {
    pub fn load(environment: &Environment) -> Self {
        let read = |folder: &Path, level| Written::read(&folder.join(FILE), level, environment);
        let users = environment.config_dir().map(|folder| read(&folder, Level::User)).unwrap_or_default();
        let mut managed = Written::default();
        if environment.has_managed_level {
            managed = read(search::managed_dir(), Level::Managed);
        }
        if managed.flaw.is_some() {
            // A file that cannot be read cannot say that it requires nothing.
            managed.enabled.get_or_insert(true);
        }
        Self {
            enabled: managed.enabled.or(users.enabled).unwrap_or(true),
            is_required: managed.enabled == Some(true) && managed.on_failure != Some(OnFailure::Continue),
            retention_days: managed.retention_days.or(users.retention_days).unwrap_or(Some(30)),
            flaw: managed.flaw.or(users.flaw),
        }
    }
}

impl Written {
    fn read(path: &Path, level: Level, environment: &Environment) -> Self {
        let mut written = Self::default();
        if let Err(cause) = written.set_all(path, level) {
            // Its author may have meant a longer time, and what is deleted is gone.
            written.retention_days = Some(None);
            let message = format!("{}: {cause}; until that is fixed, no old log is deleted", environment.label(path));
            written.flaw = Some(Warning::new("audit-log-settings", message));
        }
        written
    }

    fn set_all(&mut self, path: &Path, level: Level) -> Result<(), String> {
        let Some(text) = files::read(path).map_err(|error| error.to_string())? else { return Ok(()) };
        let document = Document::new(path.to_owned(), String::new(), text, Syntax::Jsonc);
        let fields = match document.parse() {
            Ok(Value::Object(fields)) => fields,
            Ok(Value::Null) => return Ok(()),
            Ok(_) => return Err("it is not a JSON object".to_owned()),
            Err(error) => return Err(format!("line {}: {}", document.position(error.offset).0, error.cause)),
        };
        // Every key is tried, so that a flaw in another does not undo the off switch.
        fields.iter().map(|(key, value)| self.set(key, value, level)).fold(Ok(()), Result::and)
    }

    fn set(&mut self, key: &str, value: &Value, level: Level) -> Result<(), String> {
        let is_managed = level == Level::Managed;
        match key {
            "enabled" => self.enabled = Some(value.as_bool().ok_or("`enabled` must be true or false")?),
            "retentionDays" if value.is_null() => self.retention_days = Some(None),
            "retentionDays" => {
                let days = value.as_u64().filter(|days| *days > 0);
                let days = days.ok_or("`retentionDays` must be a whole number from 1, or null")?;
                self.retention_days = Some(Some(days));
            }
            "onFailure" if is_managed => {
                let choice = OnFailure::deserialize(value).map_err(|_| "`onFailure` must be \"block\" or \"continue\"");
                self.on_failure = Some(choice?);
            }
            _ if is_managed => {
                return Err(format!("`{key}` is no setting: there are `enabled`, `retentionDays` and `onFailure`"));
            }
            _ => return Err(format!("`{key}` is no setting: there are `enabled` and `retentionDays`")),
        }
        Ok(())
    }
}
