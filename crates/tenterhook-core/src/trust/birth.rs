//! Tells a folder or a repository from a later one at the same path.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::os::environment::Environment;
use crate::policy::repository::Checkout;

/// When the folder was made, where the file system knows.
pub fn of_folder(folder: &Path) -> Option<SystemTime> {
    folder.metadata().ok()?.created().ok()
}

/// Whether the folder is known to be another than the one that was made `then`.
pub fn is_another_folder(then: Option<SystemTime>, folder: &Path) -> bool {
    then.is_some_and(|then| of_folder(folder).is_some_and(|now| now != then))
}

/// The checkout that holds a project. A home that is a repository does not count.
pub fn checkout_of(project: &Path, environment: &Environment) -> Option<Checkout> {
    Checkout::around(project).filter(|checkout| checkout.root == project || !environment.is_home(&checkout.root))
}

/// When a clone was made.
#[derive(Clone, Serialize, Deserialize)]
pub struct Repository {
    /// Of its git directory.
    created: Option<SystemTime>,
    /// When git wrote `description` there. A backup and a container's image keep that time, and not the other.
    described: Option<SystemTime>,
}

impl Repository {
    pub fn of(checkout: &Checkout) -> Self {
        let folder = checkout.common();
        Self { created: of_folder(&folder), described: described(&folder) }
    }

    pub fn is_that_of(&self, checkout: &Checkout) -> bool {
        let folder = checkout.common();
        let same_folder = self.created.zip(of_folder(&folder)).map(|(then, now)| then == now);
        if same_folder == Some(true) {
            return true;
        }
        match self.described.zip(described(&folder)) {
            Some((then, now)) => is_same_time(then, now),
            None => same_folder.is_none(),
        }
    }
}

fn described(git_dir: &Path) -> Option<SystemTime> {
    git_dir.join("description").metadata().ok()?.modified().ok()
}

/// Archives keep whole seconds.
fn is_same_time(then: SystemTime, now: SystemTime) -> bool {
    let [then, now] = [then, now].map(|time| time.duration_since(UNIX_EPOCH).unwrap_or_default());
    then == now || now.subsec_nanos() == 0 && now.as_secs() == then.as_secs()
}
