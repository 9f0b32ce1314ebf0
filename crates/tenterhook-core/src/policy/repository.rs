//! What rules read of a git repository: its worktrees and their branches. No process is started.

use std::path::{Path, PathBuf};

use crate::os::{files, paths};

/// So many of a repository's worktrees are looked at.
const MAX_WORKTREES: usize = 256;

/// What is checked out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Head {
    Branch(String),
    /// A detached HEAD, or no repository.
    NoBranch,
    Unknown,
}

/// One worktree of a repository, which may be the main one.
pub struct Checkout {
    pub root: PathBuf,
    /// Holds its HEAD.
    private: PathBuf,
}

impl Checkout {
    pub fn around(folder: &Path) -> Option<Checkout> {
        folder.ancestors().find_map(|root| {
            let link = root.join(".git");
            let is_folder = link.metadata().ok()?.is_dir();
            let private = if is_folder { link } else { root.join(line(&link)?.strip_prefix("gitdir:")?.trim()) };
            Some(Checkout { root: root.to_owned(), private })
        })
    }

    pub fn head(&self) -> Head {
        let text = line(&self.private.join("HEAD")).unwrap_or_default();
        match text.strip_prefix("ref:").and_then(|name| name.trim().strip_prefix("refs/heads/")) {
            // The reftable format keeps the real HEAD in a binary file.
            Some(".invalid") => Head::Unknown,
            Some(branch) => Head::Branch(branch.to_owned()),
            None => Head::NoBranch,
        }
    }

    /// `name` is whole, such as `refs/tags/v1`.
    pub fn has_ref(&self, name: &str) -> bool {
        self.target_of(name).is_some()
    }

    fn target_of(&self, name: &str) -> Option<String> {
        let common = self.common();
        line(&common.join(name)).or_else(|| {
            let packed = line(&common.join("packed-refs"))?;
            let (target, _) = packed.lines().filter_map(|line| line.split_once(' ')).find(|(_, it)| *it == name)?;
            Some(target.to_owned())
        })
    }

    /// The id of the commit that is checked out, if it can be told.
    pub fn commit(&self) -> Option<String> {
        let head = line(&self.private.join("HEAD"))?;
        head.strip_prefix("ref:").map_or(Some(head.clone()), |name| self.target_of(name.trim()))
    }

    /// One of the files that git keeps for this worktree, such as `index`.
    pub fn git_file(&self, name: &str) -> PathBuf {
        self.private.join(name)
    }

    /// The URL of the remote `origin`, as the repository's own config has it.
    pub fn origin(&self) -> Option<String> {
        let config = line(&self.common().join("config"))?;
        let section = config.lines().map(str::trim).skip_while(|line| *line != r#"[remote "origin"]"#).skip(1);
        let mut settings = section.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
        settings.find(|(key, _)| key.trim() == "url").map(|(_, url)| url.trim().trim_matches('"').to_owned())
    }

    /// The roots of the repository's other worktrees.
    pub fn others(&self) -> Vec<PathBuf> {
        let common = self.common();
        let linked = common.join("worktrees").read_dir().into_iter().flatten().flatten().take(MAX_WORKTREES);
        let mut links: Vec<PathBuf> =
            linked.filter_map(|entry| Some(entry.path().join(line(&entry.path().join("gitdir"))?))).collect();
        if common != self.private && common.ends_with(".git") {
            links.push(common);
        }
        let roots = links.iter().filter_map(|link| paths::real(link.parent()?).ok());
        roots.filter(|root| !paths::same(root, &self.root)).collect()
    }

    /// The directory that all worktrees share.
    pub fn common(&self) -> PathBuf {
        let shared = self.private.parent().filter(|folder| folder.ends_with("worktrees")).and_then(Path::parent);
        shared.and_then(|folder| paths::real(folder).ok()).unwrap_or_else(|| self.private.clone())
    }
}

fn line(file: &Path) -> Option<String> {
    Some(files::read(file).ok()??.trim().to_owned())
}
