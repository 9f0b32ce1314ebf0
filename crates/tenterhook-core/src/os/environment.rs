//! The directories and variables that hooks are loaded from and run with.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use super::paths;

/// Everything that the engine knows of the machine. It reads no variable and no directory that is not named here.
#[derive(Clone)]
pub struct Environment {
    working_dir: PathBuf,
    project: PathBuf,
    home: Option<PathBuf>,
    pub(crate) managed_dir: Option<PathBuf>,
    /// Whether tenterhook's own managed level applies. Its place is fixed.
    pub(crate) has_managed_level: bool,
    pub(crate) temp_dir: PathBuf,
    /// Each name and value, under [`canonical_name`]. Windows ignores the case of a name, but Git Bash does not.
    vars: BTreeMap<OsString, (OsString, OsString)>,
    /// Where set, no variable moves these.
    config_dir: Option<PathBuf>,
    state_dir: Option<PathBuf>,
}

impl Environment {
    /// A project and nothing else: no home, no managed settings and no variables.
    pub fn new(project: impl AsRef<Path>) -> Self {
        let project = std::path::absolute(&project).unwrap_or_else(|_| project.as_ref().to_owned());
        Self {
            working_dir: project.clone(),
            project,
            home: None,
            managed_dir: None,
            has_managed_level: false,
            temp_dir: std::env::temp_dir(),
            vars: BTreeMap::new(),
            config_dir: None,
            state_dir: None,
        }
    }

    /// This process's variables and home, and the project around its working directory.
    pub fn current() -> io::Result<Self> {
        Ok(Self::current_in(paths::one_spelling(&std::env::current_dir()?)))
    }

    /// This process's variables and home, and the project around `working_dir`.
    pub fn current_in(working_dir: impl AsRef<Path>) -> Self {
        let mut environment = Self::new(working_dir).with_vars(std::env::vars_os()).with_managed_dir(MANAGED_DIR);
        environment.has_managed_level = true;
        environment.home = std::env::home_dir().filter(|home| home.is_absolute());
        environment.project = find_project(&environment.working_dir, environment.home());
        environment
    }

    /// Sets the project, which hooks see as `CLAUDE_PROJECT_DIR` and `OPENHANDS_PROJECT_DIR`.
    #[must_use]
    pub fn with_project(mut self, project: impl AsRef<Path>) -> Self {
        self.project = self.working_dir.join(project).components().collect();
        self
    }

    /// Sets the directory of events that name none.
    #[must_use]
    pub fn with_working_dir(mut self, working_dir: impl AsRef<Path>) -> Self {
        self.working_dir = self.project.join(working_dir).components().collect();
        self
    }

    /// Sets the directory of the user's own settings, and `HOME` for the hooks.
    #[must_use]
    pub fn with_home(mut self, home: impl Into<PathBuf>) -> Self {
        let home = home.into();
        self.vars.insert("HOME".into(), ("HOME".into(), home.clone().into()));
        self.home = Some(home);
        self
    }

    /// Sets the directory that holds an administrator's `managed-settings.json`.
    #[must_use]
    pub fn with_managed_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.managed_dir = Some(folder.into());
        self
    }

    /// Sets tenterhook's own directories, and leaves the variables that hooks inherit as they are.
    #[doc(hidden)]
    #[must_use]
    pub fn with_own_dirs(self, config_dir: Option<PathBuf>, state_dir: Option<PathBuf>) -> Self {
        Self { config_dir, state_dir, ..self }
    }

    /// Adds variables for hooks to inherit.
    #[must_use]
    pub fn with_vars(mut self, vars: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Self {
        for (name, value) in vars {
            let name: OsString = name.into();
            self.vars.insert(canonical_name(name.clone()), (name, value.into()));
        }
        self
    }

    /// The project's directory.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// The directory of events that name none.
    pub fn working_dir(&self) -> &Path {
        &self.working_dir
    }

    /// The user's home, if there is one.
    pub fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }

    /// Whether this directory is the user's home.
    #[doc(hidden)]
    pub fn is_home(&self, directory: &Path) -> bool {
        self.home().is_some_and(|home| paths::same(home, directory))
    }

    /// The directory of an administrator's settings, if there is one.
    pub fn managed_dir(&self) -> Option<&Path> {
        self.managed_dir.as_deref()
    }

    /// A variable's value. An empty one counts as unset.
    pub fn var(&self, name: &str) -> Option<&OsStr> {
        self.vars
            .get(&canonical_name(name.into()))
            .map(|(_, value)| value.as_os_str())
            .filter(|value| !value.is_empty())
    }

    /// Every variable.
    pub fn vars(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.vars.values().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// The directory of the user's hook file.
    pub fn config_dir(&self) -> Option<PathBuf> {
        let (variable, usual) =
            if cfg!(windows) { ("APPDATA", r"AppData\Roaming") } else { ("XDG_CONFIG_HOME", ".config") };
        self.config_dir.clone().or_else(|| Some(self.user_dir(variable, usual)?.join("tenterhook")))
    }

    /// The directory of the audit log and the approvals. A home that is missing has none, and so is never created.
    pub fn state_dir(&self) -> Option<PathBuf> {
        let (variable, usual) =
            if cfg!(windows) { ("LOCALAPPDATA", r"AppData\Local") } else { ("XDG_STATE_HOME", ".local/state") };
        let is_in_missing_home = |folder: &Path| self.home().is_some_and(|it| folder.starts_with(it) && !it.is_dir());
        let folder = self.state_dir.clone().or_else(|| Some(self.user_dir(variable, usual)?.join("tenterhook")));
        folder.filter(|folder| !is_in_missing_home(folder))
    }

    /// The absolute directory that `variable` names, or else the one at `in_home`.
    #[doc(hidden)]
    pub fn user_dir(&self, variable: &str, in_home: &str) -> Option<PathBuf> {
        let named = self.var(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
        named.or_else(|| Some(self.home()?.join(in_home)))
    }

    /// A path as people know it: from the project, or from `~`.
    #[doc(hidden)]
    pub fn label(&self, path: &Path) -> String {
        let in_project = path.strip_prefix(&self.project).ok().filter(|inner| !inner.as_os_str().is_empty());
        let in_home = || Some(Path::new("~").join(path.strip_prefix(self.home()?).ok()?));
        match in_project.map(Path::to_owned).or_else(in_home) {
            // As a hook file names it, so that it reads the same on every system and can be pasted into JSON.
            Some(short) => short.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            None => path.display().to_string(),
        }
    }

    /// The directory of the user's own settings for Claude Code.
    #[doc(hidden)]
    pub fn claude_dir(&self) -> Option<PathBuf> {
        self.user_dir("CLAUDE_CONFIG_DIR", ".claude")
    }
}

// Variables often hold secrets, so they are left out.
impl std::fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Environment");
        fields.field("project", &self.project).field("home", &self.home).finish_non_exhaustive()
    }
}

const MANAGED_DIR: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

fn canonical_name(name: OsString) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name }
}

/// The nearest directory with hook files; else the git root; else `start`. Home is never the project of a folder in it.
fn find_project(start: &Path, home: Option<&Path>) -> PathBuf {
    let is_home =
        |folder: &Path| home.is_some_and(|home| folder == home || paths::real(home).is_ok_and(|real| real == folder));
    let has_hooks =
        |folder: &Path| [".tenterhook", ".claude", ".openhands"].iter().any(|name| folder.join(name).is_dir());
    let with_hooks = start.ancestors().find(|folder| has_hooks(folder) && !is_home(folder));
    let repository = || start.ancestors().find(|folder| folder.join(".git").exists() && !is_home(folder));
    with_hooks.or_else(repository).unwrap_or(start).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(windows)]
    fn an_agent_that_withholds_the_variables_does_not_hide_the_users_hook_file() {
        let environment = Environment::new(r"C:\project").with_home(r"C:\Users\me");
        assert_eq!(environment.config_dir().unwrap(), Path::new(r"C:\Users\me\AppData\Roaming\tenterhook"));
    }

    #[test]
    fn a_variable_keeps_its_spelling_and_on_windows_is_found_by_any() {
        let environment = Environment::new(".").with_vars([("http_proxy", "proxy")]);
        assert_eq!(environment.vars().next().unwrap().0, "http_proxy");
        assert_eq!(environment.var("HTTP_PROXY").is_some(), cfg!(windows));
    }

    #[test]
    fn the_project_is_the_nearest_folder_with_hooks_then_the_git_root_and_never_home() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        for folder in [".claude", ".git", "repo/.git", "repo/app/.openhands", "repo/app/src", "repo/lib", "loose"] {
            std::fs::create_dir_all(home.join(folder)).unwrap();
        }
        for (start, project) in [("repo/app/src", "repo/app"), ("repo/lib", "repo"), ("loose", "loose")] {
            assert_eq!(find_project(&home.join(start), Some(home)), home.join(project));
        }
    }
}
