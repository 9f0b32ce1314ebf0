//! `Environment`.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use tenterhook::Environment;

use crate::project::Project;

const _: fn() -> io::Result<Environment> = Environment::current;
const _: fn(&Environment) -> &Path = Environment::project;
const _: fn(&Environment) -> &Path = Environment::working_dir;
const _: fn(&Environment) -> Option<&Path> = Environment::home;
const _: fn(&Environment) -> Option<&Path> = Environment::managed_dir;
const _: for<'a> fn(&'a Environment, &str) -> Option<&'a OsStr> = Environment::var;
const _: fn(&Environment) -> Option<PathBuf> = Environment::config_dir;
const _: fn(&Environment) -> Option<PathBuf> = Environment::state_dir;

pub fn check() {
    let project = Project::new();
    let (app, home, managed) = (project.path("app"), project.path("home"), project.path("managed"));
    let environment = assemble(project.path(""), "app", "src", &home, &managed, [("NAME", "value")]);
    assert_eq!((environment.project(), environment.working_dir()), (&*app, &*app.join("src")));
    assert_eq!((environment.home(), environment.managed_dir()), (Some(&*home), Some(&*managed)));
    assert_eq!(environment.config_dir(), Some(home.join(".config/tenterhook")));
    assert_eq!(environment.state_dir(), Some(home.join(".local/state/tenterhook")));
    assert_eq!(environment.var("NAME"), Some(OsStr::new("value")));
    assert!(vars(&environment).any(|(name, value)| name == "HOME" && value == home));

    project.write("app/.claude/settings.json", "{}");
    assert_eq!(current_in(app.join("src")).project(), app);
    assert_eq!(Environment::current().unwrap().working_dir(), std::env::current_dir().unwrap());
}

fn assemble(
    root: impl AsRef<Path>,
    project: impl AsRef<Path>,
    working_dir: impl AsRef<Path>,
    home: impl Into<PathBuf>,
    managed_dir: impl Into<PathBuf>,
    vars: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
) -> Environment {
    let environment = Environment::new(root).with_project(project).with_working_dir(working_dir);
    environment.with_home(home).with_managed_dir(managed_dir).with_vars(vars)
}

fn current_in(working_dir: impl AsRef<Path>) -> Environment {
    Environment::current_in(working_dir)
}

fn vars(environment: &Environment) -> impl Iterator<Item = (&OsStr, &OsStr)> + Send + Sync {
    environment.vars()
}
