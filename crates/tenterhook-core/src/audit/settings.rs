//! `log.json` in the user's config directory. A project has no say in it.

use std::path::Path;

use serde_json::Value;

use crate::config::document::{Document, Syntax};
use crate::os::environment::Environment;
use crate::os::files;
use crate::verdict::Warning;

#[derive(Clone)]
pub struct Settings {
    pub enabled: bool,
    /// None keeps every file.
    pub retention_days: Option<u64>,
    pub flaw: Option<Warning>,
}

impl Settings {
    pub fn load(environment: &Environment) -> Self {
        let mut settings = Self { enabled: true, retention_days: Some(30), flaw: None };
        let Some(path) = environment.config_dir().map(|folder| folder.join("log.json")) else { return settings };
        if let Err(cause) = settings.read(&path) {
            // The user may have meant a longer time, and what is deleted is gone.
            settings.retention_days = None;
            let message = format!("{}: {cause}; until that is mended, no old log is deleted", environment.label(&path));
            settings.flaw = Some(Warning::new("audit-log-settings", message));
        }
        settings
    }

    fn read(&mut self, path: &Path) -> Result<(), String> {
        let Some(text) = files::read(path).map_err(|error| error.to_string())? else { return Ok(()) };
        let document = Document::new(path.to_owned(), String::new(), text, Syntax::Jsonc);
        let fields = match document.parse() {
            Ok(Value::Object(fields)) => fields,
            Ok(Value::Null) => return Ok(()),
            Ok(_) => return Err("it is not a JSON object".to_owned()),
            Err(error) => return Err(format!("line {}: {}", document.position(error.offset).0, error.cause)),
        };
        // Every key is tried, so that a flaw in another does not undo the off switch.
        fields.iter().map(|(key, value)| self.set(key, value)).fold(Ok(()), Result::and)
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        match key {
            "enabled" => self.enabled = value.as_bool().ok_or("`enabled` must be true or false")?,
            "retentionDays" if value.is_null() => self.retention_days = None,
            "retentionDays" => {
                let days = value.as_u64().filter(|days| *days > 0);
                self.retention_days = Some(days.ok_or("`retentionDays` must be a whole number from 1, or null")?);
            }
            _ => return Err(format!("`{key}` is no setting: there are `enabled` and `retentionDays`")),
        }
        Ok(())
    }
}
