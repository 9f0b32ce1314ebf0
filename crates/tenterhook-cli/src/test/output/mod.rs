//! The results, for people and for programs.

mod detail;
pub mod junit;
pub mod table;

use serde::Serialize;

use super::{Row, Status};

/// What `--json` prints.
#[derive(Serialize)]
pub struct Results {
    pub passed: bool,
    pub cases: Vec<Row>,
    pub notes: Vec<String>,
}

impl Row {
    /// The worst of the cells that were played, if any was.
    pub fn status(&self) -> Status {
        let occurs = |status: &Status| self.cells.iter().any(|cell| cell.status == *status);
        [Status::Failed, Status::Leaks, Status::Passed, Status::Unmodelled]
            .into_iter()
            .find(occurs)
            .unwrap_or(Status::Skipped)
    }
}
