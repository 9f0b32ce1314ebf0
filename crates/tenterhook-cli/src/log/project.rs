//! How people name a project: by its directory, or by a name that holds on every machine.

use std::path::{Path, PathBuf};

use tenterhook_core::audit::whereabouts::{Whereabouts, web_address};
use tenterhook_core::os::paths;
use tenterhook_core::policy::repository::Checkout;

use super::detail::Detail;
use super::record::Record;

/// The value of `--project`.
#[derive(Clone)]
pub struct Wanted {
    given: String,
    /// The directory that it names here, in each spelling and each worktree.
    folders: Vec<PathBuf>,
}

impl Wanted {
    pub fn parse(given: &str) -> Result<Self, std::io::Error> {
        let mut folders = Vec::new();
        if given.starts_with('.') || given.contains(['/', '\\']) {
            folders.push(std::path::absolute(given)?);
            // To Windows, a path from a Unix machine's log would be one on the present drive.
            if Path::new(given).has_root() {
                folders.push(given.into());
            }
            if let Ok(real) = paths::real(Path::new(given)) {
                // Run in a subdirectory, `.` is still the project.
                let is_here = given == ".";
                let project =
                    if is_here { tenterhook::Environment::current_in(&real).project().to_owned() } else { real };
                if let Some(checkout) = Checkout::around(&project) {
                    let inside = project.strip_prefix(&checkout.root).unwrap_or(Path::new(""));
                    folders.extend(checkout.others().iter().map(|root| root.join(inside)));
                }
                folders.push(project);
            }
        }
        Ok(Self { given: given.trim_end_matches(['/', '\\']).to_owned(), folders })
    }

    pub fn admits(&self, record: &Record) -> bool {
        let is_named = |name: &str| name.eq_ignore_ascii_case(&self.given);
        let is_inside = |path: &str| self.folders.iter().any(|folder| Path::new(path).starts_with(folder));
        let Some(project) = &record.whereabouts.project else {
            // The lines of earlier releases have only the working directory.
            let detail = Detail::load(record).ok();
            let cwd = detail.as_ref().and_then(|detail| detail.data.get("cwd")?.as_str());
            return cwd.is_some_and(|cwd| is_inside(cwd) || cwd.split(['/', '\\']).any(is_named));
        };
        is_inside(project)
            || is_named(project)
            || is_named(last_name(project))
            || record.whereabouts.repository.as_deref().is_some_and(|repository| self.names_repository(repository))
    }

    /// By its URL, or by the end of that, such as `shop` or `acme/shop`.
    fn names_repository(&self, repository: &str) -> bool {
        let (repository, given) = (repository.to_lowercase(), web_address(&self.given).to_lowercase());
        repository.strip_suffix(&given).is_some_and(|start| start.is_empty() || start.ends_with('/'))
    }
}

/// The repository's name, or else the directory's.
pub fn name(whereabouts: &Whereabouts) -> Option<&str> {
    whereabouts.repository.as_deref().or(whereabouts.project.as_deref()).map(last_name)
}

/// A log may come from another system, so both separators count.
pub fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}
