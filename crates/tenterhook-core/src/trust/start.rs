//! Where in git a conversation began, and which commands lead back there.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::policy::repository::{Checkout, Head};

/// Each command that undoes something, with the file that git keeps while there is something to undo.
const UNDOINGS: [(&str, &str); 7] = [
    ("bisect reset", "BISECT_START"),
    ("bisect skip", "BISECT_START"),
    ("rebase --abort", "rebase-merge"),
    ("rebase --abort", "rebase-apply"),
    ("merge --abort", "MERGE_HEAD"),
    ("cherry-pick --abort", "CHERRY_PICK_HEAD"),
    ("revert --abort", "REVERT_HEAD"),
];

const SHORTEST_COMMIT: usize = 7;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    root: PathBuf,
    branch: Option<String>,
    commit: Option<String>,
}

impl Start {
    pub(super) fn in_folder(folder: &Path) -> Option<Self> {
        let checkout = Checkout::around(folder)?;
        let branch = if let Head::Branch(name) = checkout.head() { Some(name) } else { None };
        Some(Self { branch, commit: checkout.commit(), root: checkout.root })
    }

    /// The branch on which it began, if that is no longer checked out.
    pub fn branch_left(&self) -> Option<&str> {
        let now = Self::in_folder(&self.root)?;
        self.branch.as_deref().filter(|_| now.branch != self.branch)
    }

    fn is_left(&self) -> bool {
        Self::in_folder(&self.root).is_some_and(|now| now != *self)
    }

    /// Whether the shell line does nothing but lead back.
    pub fn is_led_back_to_by(&self, line: &str) -> bool {
        let words = line.trim().split(' ').filter(|word| !["", "-q", "--quiet", "2>&1"].contains(word));
        let words: Vec<&str> = words.collect();
        let Some(checkout) = Checkout::around(&self.root) else { return false };
        match words[..] {
            ["git", "checkout" | "switch", target] | ["git", "checkout" | "switch", "--detach", target] => {
                self.is_left() && (target == "-" || self.is_named(target))
            }
            ["git", "stash", "pop" | "apply"] => checkout.has_ref("refs/stash"),
            ["git", command, action] => {
                let command = format!("{command} {action}");
                UNDOINGS.iter().any(|(undoing, sign)| *undoing == command && checkout.git_file(sign).exists())
            }
            _ => false,
        }
    }

    fn is_named(&self, target: &str) -> bool {
        // A branch's name may hold shell code.
        let is_plain = target.chars().all(|it| it.is_alphanumeric() || "-_./+@".contains(it));
        let is_the_commit = |commit: &String| target.len() >= SHORTEST_COMMIT && commit.starts_with(target);
        is_plain && (self.branch.as_deref() == Some(target) || self.commit.as_ref().is_some_and(is_the_commit))
    }
}
