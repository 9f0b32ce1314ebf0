//! Which agents are here, and which of them the user has chosen to guard.
//!
//! The first five count as soon as their folder does. A later one counts once it has an entry, so that a release which
//! knows one more agent makes nobody's `test`, `check` or `doctor` fail.

use std::path::{Path, PathBuf};

use tenterhook::Environment;
use tenterhook_core::os::files;

use super::profile::entry::{Level, has_its_name};
use super::profile::settings::children;
use super::{Agent, TESTED_BY_DEFAULT, all};

/// The agents that have left their files in the project, and that count.
pub fn used_in(environment: &Environment) -> Vec<&'static Agent> {
    all().filter(|agent| has_project_files(agent, environment) && counts(agent, environment)).collect()
}

/// The agents that have files in the project, that are on the `PATH`, or that the user has settings for.
pub fn found(environment: &Environment) -> Vec<&'static Agent> {
    let is_here = |agent: &&Agent| {
        has_project_files(agent, environment)
            || has_user_files(agent, environment)
            || which::which_in(agent.program, environment.var("PATH"), environment.working_dir()).is_ok()
    };
    all().filter(is_here).collect()
}

/// What to say when [`found`] has none.
pub fn none_found(level: Level) -> String {
    let install = super::ALL[0].install_command(level);
    format!("no agent was found on the PATH, in the project or in your home; name one, as in `{install}`")
}

/// Whether a fault in its setup fails a command that was not asked about it by name.
pub fn counts(agent: &Agent, environment: &Environment) -> bool {
    TESTED_BY_DEFAULT.contains(&agent) || Level::BOTH.into_iter().any(|level| has_entry(agent, level, environment))
}

/// This goes by the file's text, so it also holds for a file that no longer parses.
pub fn has_entry(agent: &Agent, level: Level, environment: &Environment) -> bool {
    let Some(file) = agent.entry_file(level, environment) else { return false };
    let text = files::read(&file).ok().flatten();
    text.is_some_and(|text| has_its_name(&file) || text.contains(&format!("hook --host {} ", agent.name)))
}

fn has_project_files(agent: &Agent, environment: &Environment) -> bool {
    let project = environment.project();
    if environment.is_home(project) {
        return false;
    }
    match agent.entry.own_folder {
        Some(folder) => project.join(folder).is_dir() || has_entry(agent, Level::Project, environment),
        None => {
            let file = project.join(agent.entry.project_file);
            // Generated files stand in a subfolder of the agent's.
            let folder = file.ancestors().nth(if agent.entry.kind.is_generated() { 2 } else { 1 });
            folder.is_some_and(|folder| is_its_folder(folder, agent, Level::Project, environment))
        }
    }
}

fn has_user_files(agent: &Agent, environment: &Environment) -> bool {
    match agent.entry.own_folder {
        Some(folder) => {
            environment.home().is_some_and(|home| home.join(folder).is_dir())
                || has_entry(agent, Level::User, environment)
        }
        None => agent.user_dir(environment).is_some_and(|it| is_its_folder(&it, agent, Level::User, environment)),
    }
}

/// A folder that is only there for another agent's entry says nothing of this one.
fn is_its_folder(folder: &Path, agent: &Agent, level: Level, environment: &Environment) -> bool {
    let others = all().filter(|other| *other != agent).filter_map(|other| other.entry_file(level, environment));
    folder.is_dir() && !holds_only(folder, &others.collect::<Vec<_>>())
}

fn holds_only(path: &Path, files: &[PathBuf]) -> bool {
    if !files.iter().any(|file| file.starts_with(path)) {
        return false;
    }
    let inside = children(path);
    path.is_file() || !inside.is_empty() && inside.iter().all(|child| holds_only(child, files))
}
