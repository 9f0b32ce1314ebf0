//! The audit log's writer: one line for each event. `docs/audit-log.md` describes what is stored.

pub mod line;
pub mod mask;
mod record;
mod scrub;
mod settings;
pub mod store;
#[cfg(test)]
mod tests;
pub mod whereabouts;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use self::mask::Secrets;
pub use self::record::Judged;
use self::settings::Settings;
use self::whereabouts::Whereabouts;
use crate::event::table;
use crate::os::environment::Environment;
use crate::verdict::{Verdict, Warning};

/// The code of the warning that an event is missing from a log that an administrator requires.
const REQUIRED: &str = "audit-log-required";

/// Where events and their verdicts are written down, for `tenterhook log` to read. Give it to
/// [`Session::log_to`](crate::session::Session::log_to).
///
/// It is cheap to make and to clone, and any number of threads and processes may write to one folder at once.
#[derive(Clone)]
pub struct AuditLog {
    folder: Option<PathBuf>,
    settings: Settings,
    secrets: Arc<Secrets>,
    whereabouts: Arc<Whereabouts>,
    has_unseen_hooks: bool,
}

impl AuditLog {
    /// The user's log, in the state folder and under the user's own `log.json`, which may switch it off unless
    /// an administrator's requires it. The values of the environment's secret-looking variables are masked.
    pub fn new(environment: &Environment) -> Self {
        let settings = Settings::load(environment);
        let secrets = Arc::new(if settings.enabled { Secrets::of(environment) } else { Secrets::default() });
        let whereabouts =
            Arc::new(if settings.enabled { Whereabouts::of(environment) } else { Whereabouts::default() });
        let folder = environment.state_dir().map(|state| state.join("log"));
        Self { folder, settings, secrets, whereabouts, has_unseen_hooks: false }
    }

    /// Notes in each line that the agent runs included hooks on the event by itself, with an outcome that we do not see.
    #[doc(hidden)]
    #[must_use]
    pub fn beside_unseen_hooks(self, has_unseen_hooks: bool) -> Self {
        Self { has_unseen_hooks, ..self }
    }

    /// Writes to `folder` instead, which `tenterhook log --dir` reads.
    #[must_use]
    pub fn with_folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.folder = Some(std::path::absolute(&folder).unwrap_or_else(|_| folder.as_ref().to_owned()));
        self
    }

    /// The folder of the log's files. There is none in an environment without a home.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Whether the user's settings leave the log on.
    pub fn is_enabled(&self) -> bool {
        self.settings.enabled
    }

    /// What is wrong with the user's settings.
    #[doc(hidden)]
    pub fn flaw(&self) -> Option<&Warning> {
        self.settings.flaw.as_ref()
    }

    /// Appends one line. The warning is for [`add_to_verdict`].
    #[doc(hidden)]
    pub fn record(&self, judged: Judged) -> Result<(), Warning> {
        if !self.settings.enabled {
            return Ok(());
        }
        let code = if self.settings.is_required { REQUIRED } else { "audit-log" };
        let unwritten = |cause: String| Warning::new(code, format!("this event is not in the audit log: {cause}"));
        let folder = self.folder().ok_or_else(|| unwritten("there is no home folder to keep it in".to_owned()))?;
        let now = Timestamp::now();
        let line = record::line(&judged, now, self);
        store::append(folder, now, &line, self.settings.retention_days)
            .map_err(|error| unwritten(format!("cannot write in {}: {error}", folder.display())))?;
        self.settings.flaw.clone().map_or(Ok(()), Err)
    }
}

/// Tells of what went wrong in writing a verdict down. A call that a required log lacks is not made.
pub fn add_to_verdict(written: Result<(), Warning>, verdict: &mut Verdict) {
    let Err(warning) = written else { return };
    if warning.code == REQUIRED && table::spec(&verdict.event).gate && !verdict.is_blocked() {
        verdict.refuse(format!("Blocked because an administrator requires the audit log, and {}.", warning.message));
    }
    verdict.warnings.push(warning);
}

impl std::fmt::Debug for AuditLog {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("AuditLog").field("folder", &self.folder).finish_non_exhaustive()
    }
}
