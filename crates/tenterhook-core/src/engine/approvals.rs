//! Lists and approves the project's files, for an engine that runs only approved hooks.

use std::io;

use super::Engine;
use crate::trust::embedded::{ProjectFiles, Unapproved};

impl Engine {
    /// Under [`Builder::approved_only`](super::Builder::approved_only), the project's files whose hooks wait. Show each
    /// to the user, and then approve or ignore it.
    pub fn unapproved(&self) -> Vec<Unapproved> {
        if !self.0.current.sources.needs_approvals() {
            return Vec::new();
        }
        ProjectFiles::find(self.environment()).unapproved()
    }

    /// Approves the texts in `file`, whatever has been written to the disk since. Its hooks run from the next event.
    pub fn approve(&self, file: &Unapproved) -> io::Result<()> {
        ProjectFiles::find(self.environment()).approve(file)?;
        self.load_again();
        Ok(())
    }

    /// Leaves the file out, so that its guards no longer block calls for want of approval.
    pub fn ignore(&self, file: &Unapproved) -> io::Result<()> {
        ProjectFiles::find(self.environment()).ignore(file)?;
        self.load_again();
        Ok(())
    }
}
