//! One fault: where it is, what will happen, and how to fix it.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Value, json};
use tenterhook_core::config::document::{Document, Syntax};
use tenterhook_core::config::flaw::{Cost, Flaw};

use super::codes::{self, Code, Severity};

/// Some bytes of a file.
#[derive(Clone)]
pub struct Place {
    pub document: Arc<Document>,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub struct Finding {
    pub code: &'static Code,
    pub severity: Severity,
    /// What is wrong, and what will happen.
    pub message: String,
    /// How to fix it.
    pub help: String,
    pub document: Arc<Document>,
    pub span: Range<usize>,
}

impl Finding {
    pub fn new(code: &'static Code, place: Place, message: impl Into<String>, help: impl Into<String>) -> Self {
        let Place { document, span } = place;
        Self { code, severity: code.severity, message: message.into(), help: help.into(), document, span }
    }

    #[must_use]
    pub fn at_most(self, severity: Severity) -> Self {
        Self { severity: self.severity.max(severity), ..self }
    }

    pub fn sort_key(&self) -> (&str, usize) {
        (&self.document.label, self.span.start)
    }

    pub fn to_json(&self) -> Value {
        let (line, column) = self.document.position(self.span.start);
        json!({
            "code": self.code.name, "severity": self.severity, "message": self.message, "help": self.help,
            "file": self.document.label, "line": line, "column": column,
        })
    }
}

impl From<&Flaw> for Finding {
    fn from(flaw: &Flaw) -> Self {
        let code = codes::find(flaw.code).unwrap_or(&codes::MALFORMED_ENTRY);
        let help = flaw.help.as_deref().unwrap_or(match flaw.code {
            "invalid-syntax" if matches!(flaw.document.syntax, Syntax::Jsonc) => "fix the syntax here",
            "invalid-syntax" => "fix the syntax here; an agent's JSON takes no comments and no trailing commas",
            "unreadable-config" => "make it a readable file, or stop naming it",
            "unknown-event" => "use one of the agent's events, or remove these hooks",
            "unknown-key" => "remove it, unless it is a note for people",
            "hooks-disabled" => "remove the setting to let hooks run",
            _ => "fix this or remove it",
        });
        let severity = match flaw.cost {
            Cost::Hooks => Severity::Error,
            Cost::Meaning => Severity::Warning,
            Cost::Nothing => Severity::Note,
        };
        let place = Place { document: Arc::clone(&flaw.document), span: flaw.span.clone() };
        Self::new(code, place, &flaw.message, help).at_most(severity)
    }
}
