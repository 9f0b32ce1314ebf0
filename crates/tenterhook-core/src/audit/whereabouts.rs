//! Where events happen, so that the logs of many people can be read as one.

use crate::os::environment::Environment;
use crate::os::identity;
use crate::policy::repository::Checkout;

#[derive(Default)]
pub struct Whereabouts {
    /// The project's directory.
    pub project: Option<String>,
    /// What is the same in every clone and worktree.
    pub repository: Option<String>,
    pub user: Option<String>,
    pub machine: Option<String>,
}

impl Whereabouts {
    pub fn of(environment: &Environment) -> Self {
        let origin = Checkout::around(environment.project()).and_then(|checkout| checkout.origin());
        Self {
            project: Some(environment.project().display().to_string()),
            repository: origin.as_deref().map(web_address),
            user: identity::user(environment),
            machine: identity::machine(environment),
        }
    }
}

/// A remote's URL without its login, which may be a token, and in one spelling for HTTPS and SSH.
pub fn web_address(url: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let rest = rest.rsplit_once('@').map_or(rest, |(_, after_login)| after_login);
    let rest = rest.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/').trim_end_matches(".git");
    match (scheme, rest.split_once(if scheme.is_empty() { ':' } else { '/' })) {
        ("http" | "https", _) => format!("{scheme}://{rest}"),
        // A single letter is a drive.
        ("" | "ssh" | "git" | "git+ssh", Some((host, path))) if host.len() > 1 && !host.contains('/') => {
            format!("https://{}/{}", host.split(':').next().unwrap_or(host), path.trim_start_matches('/'))
        }
        // `git clone .` leaves the dot in the path.
        _ => rest.trim_end_matches("/.").to_owned(),
    }
}
