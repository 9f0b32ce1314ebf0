//! Gitignore patterns for `if` and for rules.
//!
//! Every path here is in the form that `path_form` gives.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::os::environment::Environment;
use crate::os::paths;
use crate::os::system::System;
use crate::policy::path_form::{self, below, join};
use crate::policy::repository::Checkout;

/// What relative paths and patterns start from.
#[derive(Debug, Clone, Copy)]
pub struct Places<'a> {
    pub cwd: &'a Path,
    pub project: &'a Path,
    pub home: Option<&'a Path>,
    pub system: System,
}

impl<'a> Places<'a> {
    /// The environment's places, for an event that may name a `cwd` of its own.
    pub fn of(environment: &'a Environment, cwd: Option<&'a str>) -> Self {
        let cwd = cwd.map_or(environment.working_dir(), Path::new);
        Self { cwd, project: environment.project(), home: environment.home(), system: System::HERE }
    }
}

/// [`Places`] as paths.
#[derive(Clone, Debug)]
pub struct Folders {
    pub cwd: String,
    pub project: String,
    /// A name of its own when there is no home, so that `~/x` still matches `~/x`.
    pub home: String,
    /// What a pattern with `//` starts from. It is empty but in an alias.
    root: String,
    pub system: System,
}

impl Folders {
    pub fn new(places: Places) -> Folders {
        let Places { cwd, project, home, system } = places;
        let plain = |path| plain(system, path);
        let home = home.map_or("/~".into(), plain);
        Folders { cwd: plain(cwd), project: plain(project), home, root: String::new(), system }
    }

    /// The same places with the project or the home under another name, where a symlink leads to one of them or to
    /// `file`; with the project in each other worktree; and with the root's other name. A guard must hold however
    /// the agent spells them.
    pub fn aliases(&self, places: Places, file: Option<&Path>) -> Vec<Folders> {
        let named = [Some(places.cwd), Some(places.project), places.home, file].into_iter().flatten();
        let mut links: Vec<(&Path, PathBuf)> = Vec::new();
        let mut real: Vec<&Path> = Vec::new();
        for path in named.filter(|path| path.is_absolute()) {
            for folder in path.ancestors() {
                if real.iter().any(|known| known.starts_with(folder)) {
                    break;
                }
                match paths::real(folder) {
                    Ok(target) if target == folder => real.push(folder),
                    Ok(target) => links.push((folder, target)),
                    Err(_) => {}
                }
            }
        }
        let plain = |path: &Path| plain(self.system, path);
        let names = |anchor: &Path| -> BTreeSet<String> {
            let target = links.iter().find(|(link, _)| *link == anchor).map_or(anchor, |(_, target)| target);
            let through = links.iter().filter_map(|(link, to)| Some(link.join(target.strip_prefix(to).ok()?)));
            through.chain([target.to_owned()]).map(|path| plain(&path)).filter(|name| *name != plain(anchor)).collect()
        };
        let projects = names(places.project)
            .into_iter()
            .chain(in_other_worktrees(places.project).iter().map(|project| plain(project)).collect::<Vec<_>>())
            .map(|project| Folders { project, ..self.clone() });
        let homes = places.home.into_iter().flat_map(names).map(|home| Folders { home, ..self.clone() });
        let roots = self.other_root().map(|root| Folders { root: root.to_owned(), ..self.clone() });
        projects.chain(homes).chain(roots).collect()
    }

    /// `//etc` is also `/private/etc` on macOS, and `C:\etc` on Windows if the project is on that drive.
    fn other_root(&self) -> Option<&str> {
        match self.system {
            System::Linux => None,
            System::MacOs => Some(path_form::PRIVATE),
            System::Windows => paths::drive_of(&self.project),
        }
    }

    /// Whether [`Folders::aliases`] may give this anchor another name.
    pub fn may_have_aliases(&self, anchor: Anchor) -> bool {
        match anchor {
            Anchor::Anywhere => false,
            Anchor::Project | Anchor::Home => true,
            Anchor::Root => self.other_root().is_some(),
        }
    }

    /// Symlinks are not followed.
    pub fn resolve(&self, folder: &str, written: &str) -> String {
        let is_separator = |next| next == '/' || next == '\\' && self.system == System::Windows;
        match written.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(is_separator)) {
            Some(rest) => join(self.system, &self.home, rest.trim_start_matches(is_separator)),
            None => join(self.system, folder, written),
        }
    }
}

fn in_other_worktrees(project: &Path) -> Vec<PathBuf> {
    let Some(checkout) = Checkout::around(project) else { return Vec::new() };
    let inside = project.strip_prefix(&checkout.root).unwrap_or(Path::new(""));
    checkout.others().iter().map(|root| root.join(inside)).collect()
}

fn plain(system: System, path: &Path) -> String {
    join(system, "", &path.to_string_lossy())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Anywhere,
    Project,
    Home,
    Root,
}

#[derive(Debug)]
pub struct PathPattern {
    pub written: String,
    pub anchor: Anchor,
    /// From the anchor on, in lower case, with no slash at either end.
    pub glob: String,
    only_folders: bool,
    /// Building one costs more than all the rest of an event.
    set: OnceLock<Option<Gitignore>>,
}

impl PathPattern {
    pub fn new(written: &str) -> PathPattern {
        let text = path_form::fold(written.trim());
        let text = text.strip_prefix("./").unwrap_or(&text);
        let prefixes = [("//", Anchor::Root), ("~/", Anchor::Home), ("/", Anchor::Project), ("**/", Anchor::Anywhere)];
        let unmarked = if text.trim_end_matches('/').contains('/') { Anchor::Project } else { Anchor::Anywhere };
        let marked = prefixes.into_iter().find_map(|(prefix, anchor)| Some((anchor, text.strip_prefix(prefix)?)));
        let (anchor, glob) = marked.unwrap_or((unmarked, text));
        let glob = Some(glob.trim_matches('/')).filter(|glob| !matches!(*glob, "" | ".")).unwrap_or("**").to_owned();
        PathPattern {
            written: written.to_owned(),
            anchor,
            glob,
            only_folders: text.ends_with('/'),
            set: OnceLock::new(),
        }
    }

    /// Why this is no pattern, if it is none.
    pub fn fault(&self) -> Option<String> {
        self.glob.contains(['[', '\\']).then(|| self.builder().err()).flatten().map(|error| error.to_string())
    }

    /// The directory that the pattern starts from.
    pub fn base<'a>(&self, folders: &'a Folders) -> &'a str {
        match self.anchor {
            Anchor::Anywhere | Anchor::Project => &folders.project,
            Anchor::Home => &folders.home,
            Anchor::Root => &folders.root,
        }
    }

    /// The part of `path` that the pattern is tried on. An unanchored one reaches outside the project too.
    pub fn scope<'a>(&self, path: &'a str, folders: &Folders) -> Option<&'a str> {
        // A pattern for directories named `private` is not meant for all of `/tmp`.
        let whole = if folders.system == System::MacOs { path_form::without_private(path) } else { path };
        below(self.base(folders), path).or((self.anchor == Anchor::Anywhere).then_some(whole))
    }

    /// Whether it matches the file or a directory above it. A pattern that cannot be built matches.
    pub fn matches(&self, path: &str, folders: &Folders) -> bool {
        let Some(path) = self.scope(path, folders).filter(|path| self.literals().all(|text| path.contains(text)))
        else {
            return false;
        };
        if !self.glob.contains(['*', '?', '[', '\\']) {
            let path = if self.only_folders { path.to_owned() } else { format!("{path}/") };
            let names = format!("/{}/", self.glob);
            return if self.anchor == Anchor::Anywhere { path.contains(&names) } else { path.starts_with(&names) };
        }
        // All that a plain directory holds is common enough to do without the set.
        if let Some(folder) = self.glob.strip_suffix("**").filter(|it| it.is_empty() || it.ends_with('/'))
            && !folder.contains(['*', '?', '[', '\\'])
            && !self.only_folders
        {
            let names = format!("/{folder}");
            return if self.anchor == Anchor::Anywhere { path.contains(&names) } else { path.starts_with(&names) };
        }
        let set = self.set.get_or_init(|| self.builder().and_then(|builder| builder.build()).ok());
        let path = path.trim_start_matches('/');
        !path.is_empty() && set.as_ref().is_none_or(|set| set.matched(path, false).is_ignore())
    }

    /// Whether it could match a path that starts with `start`, whatever follows.
    pub fn may_follow(&self, start: &str, folders: &Folders) -> bool {
        let plain = self.glob.split(['*', '?', '[', '\\']).next().unwrap_or_default();
        let own = format!("{}/{plain}", self.base(folders));
        self.anchor == Anchor::Anywhere || own.starts_with(start) || start.starts_with(&own)
    }

    /// Texts that every matching path holds.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        let plain = self.glob.split('[').next().unwrap_or_default();
        plain.split(['*', '?', '/', '\\']).filter(|text| !text.is_empty())
    }

    fn builder(&self) -> Result<GitignoreBuilder, ignore::Error> {
        let start = if self.anchor == Anchor::Anywhere { "**/" } else { "/" };
        let line = format!("{start}{}", self.glob.replace('{', "[{]").replace('}', "[}]"));
        let mut builder = GitignoreBuilder::new(".");
        builder.add_line(None, &format!("{line}/**"))?;
        if !self.only_folders {
            builder.add_line(None, &line)?;
        }
        Ok(builder)
    }
}
