//! `tenterhook init`: a commented starter file, with its schema and its tests.

mod adopt;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use tenterhook::Environment;
use tenterhook_core::config::schema;
use tenterhook_core::config::search::{self, PROJECT_FILE};
use tenterhook_core::os::state;

use crate::agents::profile::entry::Level;
use crate::ui::terminal::visible;
use crate::{agents, project};

const HOOKS: &str = include_str!("../../starter/hooks.jsonc");
const TESTS: &str = include_str!("../../starter/starter.yaml");

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tenterhook init
  tenterhook init --adopt --dry-run
  tenterhook init --user")]
pub struct Args {
    /// Write the user's hook file, for all projects, instead of this project's
    #[arg(long)]
    user: bool,
    /// Run the hooks, plugins and denials of Claude Code and OpenHands under every agent that is found
    #[arg(long)]
    adopt: bool,
    /// With --adopt: show the change, and change nothing
    #[arg(long, requires = "adopt")]
    dry_run: bool,
    /// With --adopt: do not ask, and also approve other changes to the hook file
    #[arg(long, requires = "adopt")]
    yes: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment_to_set_up()?;
    if !args.user {
        project::enter_project(&environment)?;
    }
    let file = if args.user {
        search::user_file(&environment).context("there is no home directory")?
    } else {
        environment.project().join(PROJECT_FILE)
    };
    if args.adopt {
        return adopt::run(&args, &file, &environment);
    }
    let out = &mut std::io::stdout().lock();
    // All but the schema is the user's from the moment that it exists.
    let is_new = file.symlink_metadata().is_err();
    if is_new {
        write(out, &file, &starter(), &environment)?;
    }
    write_schema(out, &file, &environment)?;
    let tests = file.with_file_name("tests").join("starter.yaml");
    if is_new && !args.user && !tests.exists() {
        write(out, &tests, TESTS, &environment)?;
    }
    if !is_new {
        writeln!(out, "{} is there already, and is left as it is.", visible(&environment.label(&file)))?;
    } else if args.user {
        writeln!(out, "\nNext: `tenterhook install --user` connects your agents to it.")?;
    } else {
        writeln!(out, "\nNext: `tenterhook test` tries it, and `tenterhook install` connects your agents to it.")?;
    }
    if adopt::has_work(&file, Level::from_user_flag(args.user), &environment) {
        writeln!(
            out,
            "\nThere are hooks, plugins or denials here that hold only under Claude Code or OpenHands.\n\
             `tenterhook init --adopt{}` puts them under every agent.",
            if args.user { " --user" } else { "" }
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The schema is ours, and follows the release.
fn write_schema(out: &mut impl Write, hook_file: &Path, environment: &Environment) -> anyhow::Result<()> {
    let schema = format!("{:#}\n", schema::hook_file().as_value());
    write(out, &hook_file.with_file_name("hooks.schema.json"), &schema, environment)
}

fn write(out: &mut impl Write, path: &Path, text: &str, environment: &Environment) -> anyhow::Result<()> {
    state::replace(path, text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(writeln!(out, "Wrote {}", visible(&environment.label(path)))?)
}

/// The starter hook file, with every agent's files among those that it protects.
fn starter() -> String {
    let files = || agents::all().flat_map(|agent| agent.protected).copied();
    let mut patterns = Vec::new();
    for pattern in files().map(str::to_owned).chain(files().filter_map(scripts_beside)) {
        let pattern = serde_json::json!(pattern).to_string();
        if !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    HOOKS.replace(r#""@AGENTS@""#, &patterns.join(",\n              "))
}

/// Hooks' scripts are usually kept in `hooks/`, in the directory of an agent's settings.
fn scripts_beside(file: &str) -> Option<String> {
    let (folder, _) = file.strip_prefix("**/")?.split_once('/')?;
    Some(format!("**/{folder}/hooks/"))
}
