//! The command handler: what to start, where, and with which variables.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;

use super::machine::{Machine, ThisMachine};
use super::{Context, Failure, Notes, Output, shell};
use crate::base::limits;
use crate::config::grammar::{CommandFields, Shell};
use crate::config::hook::{Hook, Plugin};
use crate::dialect::{Dialect, claude_code, openhands};
use crate::os::environment::Environment;
use crate::os::files;
use crate::os::paths;
use crate::os::process::{self, Launch, Process, Stage};
use crate::verdict::{FailureKind, Warning};

/// Counts how deep hooks have started agents that fire hooks.
const DEPTH: &str = "TENTERHOOK_DEPTH";
const ENV_FILE: &str = "CLAUDE_ENV_FILE";
const ENV_FILE_NAME: &str = "env.sh";

pub async fn run(command: &CommandFields, context: Context<'_, '_>, notes: &mut Notes) -> Result<Output, Failure> {
    let Context { job, environment, timeout, .. } = context;
    let (hook, is_claude_code) = (job.hook, job.hook.dialect() == Dialect::ClaudeCode);
    let mut launch = prepare(command, context, notes).map_err(Failure::not_started)?;
    let payload = job.subject.payload(hook.dialect());
    let cannot_start = |launch: &Launch, error| Failure::not_started(format!("{}: {error}", launch.program.display()));
    let wants_env_file = is_claude_code && job.subject.spec.exports.is_some() && environment.var(ENV_FILE).is_none();

    if hook.in_background() && !context.in_session {
        launch
            .vars
            .extend(wants_env_file.then(|| (ENV_FILE.into(), if cfg!(windows) { "NUL" } else { "/dev/null" }.into())));
        process::detach(&launch, payload, &environment.temp_dir).map_err(|error| cannot_start(&launch, error))?;
        return Ok(Output::Background(None));
    }
    let env_folder = wants_env_file.then(|| TempDir::new_in(&environment.temp_dir).ok()).flatten();
    launch.vars.extend(env_folder.iter().map(|folder| (ENV_FILE.into(), folder.path().join(ENV_FILE_NAME).into())));
    let is_unbounded = is_claude_code && command.r#async && !command.async_rewake;
    let start = |launch: &Launch| Process::start(launch, Arc::clone(payload), (!is_unbounded).then_some(timeout));
    // What cannot be started directly is left to the shell, with its exit codes and its way with a bare script.
    let process =
        without_shell(command, &launch).and_then(|direct| start(&direct).ok()).map_or_else(|| start(&launch), Ok);
    let running =
        Box::new(Running { process: process.map_err(|error| cannot_start(&launch, error))?, env_folder, timeout });
    if hook.in_background() {
        return Ok(Output::Background(Some(running)));
    }
    // A guard that must not fail open is waited for, whatever it announces.
    let may_leave = is_claude_code
        && !(hook.strict && job.subject.spec.gate)
        && hook.on_failure != Some(crate::verdict::OnFailure::Block);
    running.supervise(may_leave.then_some(claude_code::reply::goes_to_background), notes).await
}

/// A command that has been started. Dropping it ends its process tree.
pub struct Running {
    process: Process,
    env_folder: Option<TempDir>,
    timeout: Duration,
}

impl Running {
    pub async fn finish(self: Box<Self>, notes: &mut Notes) -> Result<Output, Failure> {
        self.supervise(None, notes).await
    }

    pub fn abandon(self) {
        self.process.abandon();
    }

    async fn supervise(
        mut self: Box<Self>,
        watch: Option<fn(&str) -> bool>,
        notes: &mut Notes,
    ) -> Result<Output, Failure> {
        match self.process.supervise(watch).await {
            Ok(Stage::Finished(finished)) => {
                notes.exports = self
                    .env_folder
                    .and_then(|folder| files::read(&folder.path().join(ENV_FILE_NAME)).ok()?)
                    .filter(|text| !text.is_empty());
                Ok(Output::Printed(finished))
            }
            Ok(Stage::Announced) => Ok(Output::Background(Some(self))),
            Ok(Stage::TimedOut) => Err(Failure::timeout(self.timeout)),
            Err(error) => {
                Err(Failure::new(FailureKind::ExitCode, format!("failed: its exit code is unknown: {error}")))
            }
        }
    }
}

fn prepare(command: &CommandFields, context: Context, notes: &mut Notes) -> Result<Launch, String> {
    let Context { job, environment, .. } = context;
    let depth = one_level_deeper(environment)?;
    if command.command.is_empty() {
        return Err("its command is empty".to_owned());
    }
    let mut vars = variables(context);
    vars.push(depth);
    let machine = ThisMachine { vars: &vars };
    let mut launch = match &command.args {
        Some(args) => {
            let fill = |text: &String| substitute(text, job.hook, environment).map(OsString::from);
            let found = program(fill(&command.command)?.into(), &vars);
            let program = found.ok_or_else(|| format!("there is no program `{}` on the path", command.command))?;
            Launch { program, args: args.iter().map(fill).collect::<Result<_, _>>()?, ..Launch::default() }
        }
        None if job.hook.source.plugin.is_some() && command.command.contains("${user_config.") => {
            return Err(
                "`${user_config.*}` would become shell code; use `args` or `$CLAUDE_PLUGIN_OPTION_*`".to_owned()
            );
        }
        None => {
            // Only for its errors: the shell itself expands the variables, so that a path stays text.
            substitute(&command.command, job.hook, environment)?;
            shell::launch(&command.command, command.shell, job.hook.dialect(), &machine)?
        }
    };
    if let Some(plugin) = &job.hook.source.plugin {
        // A guard that never uses the directory must not fail for want of it.
        let _ = std::fs::create_dir_all(&plugin.data);
    }
    vars.retain(|(name, _)| launch.vars.iter().all(|(respelled, _)| respelled != name));
    vars.append(&mut launch.vars);
    Ok(Launch { dir: directory(context, notes), vars, ..launch })
}

/// The variable that tells a new process how deep it is.
pub fn one_level_deeper(environment: &Environment) -> Result<(OsString, OsString), String> {
    let depth: u32 = environment.var(DEPTH).and_then(|depth| depth.to_str()?.parse().ok()).unwrap_or(0);
    if depth >= limits::NESTING {
        return Err(format!("hooks have started agents that fire hooks {depth} levels deep"));
    }
    Ok((DEPTH.into(), (depth + 1).to_string().into()))
}

/// A path as it is, or a bare name as found on the `PATH` of these variables.
pub fn program(named: PathBuf, vars: &[(OsString, OsString)]) -> Option<PathBuf> {
    if named.components().count() > 1 { Some(named) } else { ThisMachine { vars }.find(&named.to_string_lossy()) }
}

/// What the shell would start, with the one variable that it would set, if it has nothing else to do.
fn without_shell(command: &CommandFields, launch: &Launch) -> Option<Launch> {
    let is_for_sh = command.args.is_none() && command.shell != Some(Shell::PowerShell);
    if !is_for_sh {
        return None;
    }
    let program = shell::only_starts(&command.command, &ThisMachine { vars: &launch.vars })?;
    let others = launch.vars.iter().filter(|(name, _)| name != "PWD").cloned();
    let vars = others.chain([("PWD".into(), paths::real(&launch.dir).ok()?.into())]).collect();
    Some(Launch { program, dir: launch.dir.clone(), vars, ..Launch::default() })
}

/// Fills in the placeholders that Claude Code knows.
pub fn substitute(text: &str, hook: &Hook, environment: &Environment) -> Result<String, String> {
    let plugin = hook.source.plugin.as_deref();
    let value = |name: &str| {
        let path = |path: &Path| path.to_string_lossy().into_owned();
        Ok(Some(match (name, name.strip_prefix("user_config."), plugin) {
            _ if hook.dialect() == Dialect::OpenHands => return Ok(None),
            ("CLAUDE_PROJECT_DIR", ..) => path(hook.project(environment)),
            ("CLAUDE_PLUGIN_ROOT", _, Some(plugin)) => path(&plugin.root),
            ("CLAUDE_PLUGIN_DATA", _, Some(plugin)) => path(&plugin.data),
            ("CLAUDE_PLUGIN_ROOT" | "CLAUDE_PLUGIN_DATA", ..) => {
                return Err(format!("it uses ${{{name}}} outside a plugin"));
            }
            (_, Some(key), Some(Plugin { options, .. })) => {
                options.get(key).ok_or_else(|| format!("the plugin's option `{key}` is not set"))?.clone()
            }
            _ => return Ok(None),
        }))
    };
    expand(text, value)
}

/// Replaces each `${name}` that has a value, in one pass, so that a value is never read as a placeholder.
pub fn expand<E>(text: &str, value: impl Fn(&str) -> Result<Option<String>, E>) -> Result<String, E> {
    let mut pieces = text.split("${");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or(("", piece));
        match value(name)? {
            Some(value) => filled.extend([&value, rest]),
            None => filled.extend(["${", piece]),
        }
    }
    Ok(filled)
}

fn directory(context: Context, notes: &mut Notes) -> PathBuf {
    let Context { job, environment, .. } = context;
    let wanted = match job.hook.dialect() {
        Dialect::ClaudeCode => job.subject.event.text("cwd").map_or(environment.working_dir(), Path::new),
        Dialect::OpenHands => job.hook.project(environment),
    };
    if wanted.is_dir() {
        return wanted.to_owned();
    }
    let others = [Some(environment.project()), environment.home()];
    let instead = others.into_iter().flatten().find(|folder| folder.is_dir()).unwrap_or(&environment.temp_dir);
    let message = format!("{} is gone, so hooks run in {}", wanted.display(), instead.display());
    notes.warnings.push(Warning::new("missing-directory", message));
    instead.to_owned()
}

fn variables(context: Context) -> Vec<(OsString, OsString)> {
    let Context { job, environment, settings, .. } = context;
    let mut added: Vec<(OsString, OsString)> = Vec::new();
    let mut set = |name: &str, value: &dyn AsRef<OsStr>| {
        added.retain(|(earlier, _)| earlier != name);
        added.push((name.into(), value.into()));
    };
    let (event, project) = (job.subject.event, job.hook.project(environment));
    let withholds = match job.hook.dialect() {
        Dialect::ClaudeCode => {
            for (name, value) in &settings.env {
                set(name, value);
            }
            set("CLAUDE_PROJECT_DIR", &project);
            // An inherited one would name the session that started this agent.
            set("CLAUDE_CODE_SESSION_ID", &event.text("session_id").unwrap_or_default());
            if let Some(plugin) = &job.hook.source.plugin {
                set("CLAUDE_PLUGIN_ROOT", &plugin.root);
                set("CLAUDE_PLUGIN_DATA", &plugin.data);
                for (key, value) in &plugin.options {
                    let key = key.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_").to_uppercase();
                    set(&format!("CLAUDE_PLUGIN_OPTION_{key}"), value);
                }
            }
            claude_code::withholds
        }
        Dialect::OpenHands => {
            set("OPENHANDS_PROJECT_DIR", &project);
            set("OPENHANDS_SESSION_ID", &event.text("session_id").unwrap_or_default());
            set("OPENHANDS_EVENT_TYPE", &job.hook.event);
            set("AI_AGENT", &environment.var("AI_AGENT").unwrap_or(OsStr::new("openhands")));
            if let Some(tool_name) = openhands::payload::tool_name(event) {
                set("OPENHANDS_TOOL_NAME", &tool_name);
            }
            openhands::withholds
        }
    };
    let inherited =
        environment.vars().filter(|(name, _)| *name != DEPTH && added.iter().all(|(other, _)| other != name));
    let all = inherited.chain(added.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str())));
    all.filter(|(name, _)| !name.to_str().is_some_and(withholds))
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}
