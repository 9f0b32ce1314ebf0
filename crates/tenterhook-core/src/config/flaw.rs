//! What is wrong with a config, where, and what that costs.

use std::ops::Range;
use std::sync::Arc;

use super::document::Document;
use crate::verdict::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cost {
    /// Nothing that a verdict need mention.
    Nothing,
    /// The config does not do what it seems to say. Verdicts warn of it.
    Meaning,
    /// Hooks are lost. Verdicts warn of it, and in strict mode gates block.
    Hooks,
}

#[derive(Clone, Debug)]
pub struct Flaw {
    pub code: &'static str,
    pub cost: Cost,
    /// What is wrong, and what follows from it.
    pub message: String,
    /// What to change.
    pub help: Option<String>,
    pub document: Arc<Document>,
    pub span: Range<usize>,
    pub strict: bool,
    /// Only an administrator can mend it.
    pub is_managed: bool,
}

impl Flaw {
    pub fn new(code: &'static str, cost: Cost, document: &Arc<Document>, span: Range<usize>, message: String) -> Self {
        Self { code, cost, message, help: None, document: Arc::clone(document), span, strict: false, is_managed: false }
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help = help.into();
        self
    }

    pub fn closes_gates(&self) -> bool {
        self.strict && self.cost == Cost::Hooks
    }

    pub fn warning(&self) -> Warning {
        let (line, column) = self.document.position(self.span.start);
        let help = self.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        Warning::new(self.code, format!("{}:{line}:{column}: {}{help}", self.document.label, self.message))
    }
}

/// The known name that `given` is most likely a misspelling of.
pub fn closest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let given = Some(plain(given)).filter(|given| given.len() < 64)?;
    let distances = known.into_iter().map(|name| (strsim::osa_distance(&given, &plain(name)), name));
    distances.filter(|(distance, name)| *distance <= (name.len() / 4).min(2)).min().map(|(_, name)| name)
}

pub fn did_you_mean(name: Option<&str>) -> Option<String> {
    name.map(|name| format!("did you mean `{name}`?"))
}
