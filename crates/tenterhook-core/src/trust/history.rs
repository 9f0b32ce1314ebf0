//! Asks git why a file is missing. Nothing else starts git, so `hook` does not while all files are in place.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::os::environment::Environment;

const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// Why a file is not in the working tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Absence {
    /// It is in the commit that is checked out, or in no commit at all; or git does not say.
    Deleted,
    /// A commit before the one that is checked out has removed or renamed it.
    RemovedByACommit,
    /// Only other commits have it, as on a branch from before it was added.
    NotYetAdded,
}

pub fn absence(root: &Path, file: &Path, environment: &Environment) -> Absence {
    ask(root, file, environment).unwrap_or(Absence::Deleted)
}

fn ask(root: &Path, file: &Path, environment: &Environment) -> Option<Absence> {
    let file = file.strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    let deadline = Instant::now() + LONGEST_WAIT;
    let finds = |args: &[&str]| prints_something(root, &[args, &["--", &file]].concat(), environment, deadline);
    Some(if finds(&["ls-tree", "HEAD"])? {
        Absence::Deleted
    } else if finds(&["rev-list", "-1", "HEAD"])? {
        Absence::RemovedByACommit
    // Not `--all`: a stash may hold a file that was never committed.
    } else if finds(&["rev-list", "-1", "--branches", "--tags", "--remotes"])? {
        Absence::NotYetAdded
    } else {
        Absence::Deleted
    })
}

/// None if git fails or takes too long. It must print no more than a pipe holds.
fn prints_something(root: &Path, args: &[&str], environment: &Environment, deadline: Instant) -> Option<bool> {
    let mut git = Command::new("git");
    // An agent that runs inside a git hook has variables that name another repository.
    git.env_clear().envs(environment.vars().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"GIT_")));
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_LITERAL_PATHSPECS", "1").arg("-C").arg(root).args(args);
    let mut child = git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    while child.try_wait().ok()?.is_none() {
        if Instant::now() > deadline {
            let _ = child.kill();
            let _ = child.wait();
            return None;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let output = child.wait_with_output().ok()?;
    output.status.success().then_some(!output.stdout.is_empty())
}
